/* json_shape.c: infers nested types from JSON values. Depth and the keys of one object are bounded. */
#include "format/text/json_shape.h"

#include "column/value_text.h"

/* Deeper values are kept as text. This leaves room in a type for the levels that a map adds. */
#define MAX_DEPTH (CN_MAX_TYPE_DEPTH / 2)
/* An object with more distinct keys than this has data for keys, such as ids. */
#define MAX_ROW_FIELDS 1024

static void drop_members(cn_json_shape *shape) {
    for (size_t i = 0; i < shape->members.count; i++) cn_json_shape_clear(&shape->members.items[i]);
    free(shape->members.items);
    memset(&shape->members, 0, sizeof shape->members);
    cn_map_clear(&shape->keys);
}

void cn_json_shape_clear(cn_json_shape *shape) {
    if (shape->element) cn_json_shape_clear(shape->element);
    free(shape->element);
    drop_members(shape);
    *shape = (cn_json_shape){0};
}

static cenote_status find_member(cn_json_shape *shape, cn_bytes key, size_t *index, cenote_error *err) {
    bool added;
    CN_TRY(CN_VEC_RESERVE(&shape->members, shape->members.count + 1, err));
    CN_TRY(cn_map_add(&shape->keys, key, index, &added, err));
    if (!added) return CENOTE_OK;
    shape->members.items[shape->members.count++] = (cn_json_shape){0};
    if (shape->members.count > CN_MAX_TEXT_COLUMNS)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the rows have more than %d different keys", CN_MAX_TEXT_COLUMNS);
    return CENOTE_OK;
}

static void limit_keys(cn_json_shape *shape, bool is_map) {
    shape->is_map |= is_map || shape->members.count > MAX_ROW_FIELDS;
    if (shape->is_map) drop_members(shape);
}

typedef struct {
    cn_json_lexer *lexer;
    const cn_text_read_options *options;
} walk;

static cenote_status add_value(const walk *self, cn_json_shape *shape, size_t depth, cenote_error *err);

static cenote_status add_members(const walk *self, cn_json_shape *shape, size_t depth, cenote_error *err) {
    shape->has_objects = true;
    for (size_t count = 0, index = 0;; count++, index++) {
        bool found;
        cn_bytes key;
        CN_TRY(cn_json_lex_member(self->lexer, count, &found, &key, err));
        if (!found) return CENOTE_OK;
        if (index >= shape->keys.keys.count || !cn_bytes_equal(shape->keys.keys.items[index], key)) {
            size_t known = shape->members.count;
            CN_TRY(find_member(shape, key, &index, err));
            if (depth == 0 && index == known)
                shape->members.items[index].given = cn_text_column_given(self->options, key).type;
        }
        CN_TRY(add_value(self, &shape->members.items[index], depth + 1, err));
        if (depth > 0) limit_keys(shape, false);
    }
}

static cenote_status add_elements(const walk *self, cn_json_shape *shape, size_t depth, cenote_error *err) {
    if (!shape->element) CN_SET(shape->element, calloc(1, sizeof *shape->element), err);
    for (size_t count = 0;; count++) {
        bool found;
        CN_TRY(cn_json_lex_element(self->lexer, count, &found, err));
        if (!found) return CENOTE_OK;
        CN_TRY(add_value(self, shape->element, depth + 1, err));
    }
}

static cenote_status add_value(const walk *self, cn_json_shape *shape, size_t depth, cenote_error *err) {
    const char *date_format = self->options->date_format;
    cn_json_token token;
    CN_TRY(cn_json_lex_value(self->lexer, &token, err));
    if (shape->given) {
        if (token.kind == CN_TOKEN_JSON_STRING && cn_type_has_spellings(shape->given))
            cn_evidence_add_cell(&shape->scalars, token.text, date_format);
        return cn_json_lex_finish(self->lexer, &token, err);
    }
    switch (token.kind) {
    case CN_TOKEN_JSON_NULL: return CENOTE_OK;
    case CN_TOKEN_JSON_BOOLEAN: shape->scalars.seen |= CN_SEEN_BOOLEAN; return CENOTE_OK;
    case CN_TOKEN_JSON_NUMBER: cn_evidence_add_number(&shape->scalars, token.text); return CENOTE_OK;
    case CN_TOKEN_JSON_STRING: cn_evidence_add_string(&shape->scalars, token.text, date_format); return CENOTE_OK;
    default: break;
    }
    if (depth >= MAX_DEPTH) shape->scalars.seen |= CN_SEEN_TEXT;
    bool is_object = token.kind == CN_TOKEN_JSON_OBJECT;
    if (shape->scalars.seen) shape->scalars.seen |= CN_SEEN_TEXT;
    if (shape->scalars.seen || (is_object && shape->is_map)) return cn_json_lex_finish(self->lexer, &token, err);
    return (is_object ? add_members : add_elements)(self, shape, depth, err);
}

cenote_status cn_json_shape_add_row(cn_json_shape *shape, cn_json_lexer *lexer, const cn_text_read_options *options,
                                    cenote_error *err) {
    if (!cn_json_lex_accept(lexer, '{')) return cn_json_lex_fail(lexer, "a row, which is an object,", err);
    return add_members(&(walk){lexer, options}, shape, 0, err);
}

static cenote_status merge_nested(cn_json_shape *shape, const cn_json_shape *other, cenote_error *err) {
    CN_TRY(cn_json_shape_merge(shape, other, err));
    limit_keys(shape, other->is_map);
    return CENOTE_OK;
}

cenote_status cn_json_shape_merge_member(cn_json_shape *shape, cn_bytes key, const cn_json_shape *other,
                                         const cn_json_shape **member, cenote_error *err) {
    size_t index;
    CN_TRY(find_member(shape, key, &index, err));
    *member = &shape->members.items[index];
    return merge_nested(&shape->members.items[index], other, err);
}

cenote_status cn_json_shape_merge(cn_json_shape *shape, const cn_json_shape *other, cenote_error *err) {
    cn_evidence_merge(&shape->scalars, &other->scalars);
    shape->has_objects |= other->has_objects;
    shape->given = other->given;
    if (other->element && !shape->element) CN_SET(shape->element, calloc(1, sizeof *shape->element), err);
    if (other->element) CN_TRY(merge_nested(shape->element, other->element, err));
    const cn_json_shape *member;
    for (size_t i = 0; i < other->members.count; i++)
        CN_TRY(cn_json_shape_merge_member(shape, other->keys.keys.items[i], &other->members.items[i], &member, err));
    return CENOTE_OK;
}

static cenote_status row_type(const cn_json_shape *shape, cn_arena *arena, const cn_type **out, cenote_error *err) {
    cn_field *fields;
    CN_NEW(fields, arena, shape->members.count, err);
    for (size_t i = 0; i < shape->members.count; i++) {
        cn_bytes key = shape->keys.keys.items[i];
        fields[i].id = CN_NO_FIELD_ID;
        CN_SET(fields[i].name, cn_arena_copy(arena, key.data, key.size), err);
        CN_TRY(cn_json_shape_type(&shape->members.items[i], arena, &fields[i].type, err));
    }
    CN_SET(*out, cn_type_row(arena, fields, shape->members.count, true), err);
    return CENOTE_OK;
}

static bool keys_are_names(const cn_json_shape *shape) {
    for (size_t i = 0; i < shape->members.count; i++) {
        cn_bytes key = shape->keys.keys.items[i];
        if (key.size == 0 || memchr(key.data, 0, key.size)) return false;
    }
    return !shape->is_map;
}

cenote_status cn_json_shape_type(const cn_json_shape *shape, cn_arena *arena, const cn_type **out, cenote_error *err) {
    const cn_type *text = cn_type_simple(CN_TYPE_VARCHAR, true), *element;
    if ((shape->scalars.seen != 0) + (shape->element != NULL) + shape->has_objects != 1) {
        *out = text;
    } else if (shape->element) {
        CN_TRY(cn_json_shape_type(shape->element, arena, &element, err));
        *out = cn_type_array(arena, element, true);
    } else if (!shape->has_objects) {
        *out = cn_evidence_type(&shape->scalars, '.', arena);
    } else if (!keys_are_names(shape)) {
        *out = cn_type_map(arena, cn_type_simple(CN_TYPE_VARCHAR, false), text, true);
    } else {
        *out = text;
        if (shape->members.count) CN_TRY(row_type(shape, arena, out, err));
    }
    return *out ? CENOTE_OK : cn_no_memory(err);
}
