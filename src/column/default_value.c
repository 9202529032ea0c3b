/* default_value.c: parses "7", "[1, 2]", "{a -> 1}" and "{1, a}", and the forms ARRAY(..), MAP(..) and STRUCT(..).
 * Without a builder, the functions only check. */
#include "column/default_value.h"

#include "column/builder.h"
#include "column/coerce.h"
#include "column/java_text.h"
#include "column/type_text.h"
#include "column/value_text.h"

#include <strings.h>

static cenote_status parse(const cn_type *type, cn_bytes text, cn_builder *builder, cenote_error *err);

static cenote_status refuse(const cn_type *type, cn_bytes text, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "'%s' is not a value of %s", cn_text_excerpt(text).text,
                   cn_type_name(type).text);
}

static cn_bytes trimmed(const uint8_t *start, const uint8_t *end) {
    while (start < end && *start <= ' ') start++;
    while (start < end && end[-1] <= ' ') end--;
    return (cn_bytes){start, (size_t)(end - start)};
}

static bool strip(cn_bytes *text, const char *prefix, const char *suffix) {
    size_t head = strlen(prefix), tail = strlen(suffix);
    if (text->size < head + tail || strncasecmp((const char *)text->data, prefix, head) != 0 ||
        memcmp(text->data + text->size - tail, suffix, tail) != 0)
        return false;
    *text = trimmed(text->data + head, text->data + text->size - tail);
    return true;
}

/* Takes the text before the first `separator` that is outside brackets and double quotes. */
static cn_bytes take_part(cn_bytes *text, const char *separator) {
    const uint8_t *start = text->data, *end = start + text->size;
    size_t depth = 0, size = strlen(separator);
    bool quoted = false;
    for (const uint8_t *at = start; at < end; at++) {
        if (!quoted && !depth && (size_t)(end - at) >= size && memcmp(at, separator, size) == 0) {
            *text = trimmed(at + size, end);
            return trimmed(start, at);
        }
        quoted ^= *at == '"';
        if (!quoted && strchr("[{(", *at)) depth++;
        if (!quoted && depth && strchr("]})", *at)) depth--;
    }
    *text = (cn_bytes){end, 0};
    return trimmed(start, end);
}

static cenote_status parse_child(const cn_type *type, size_t index, cn_bytes text, cn_builder *builder,
                                 cenote_error *err) {
    const cn_type *child = type->fields[index].type;
    if (!cn_bytes_equal(text, cn_bytes_of("null")))
        return parse(child, text, builder ? &builder->children[index] : NULL, err);
    if (!child->nullable) return refuse(child, text, err);
    return builder ? cn_builder_append_null(&builder->children[index], err) : CENOTE_OK;
}

static cenote_status parse_entries(const cn_type *entry, cn_bytes text, bool has_arrows, cn_builder *builder,
                                   cenote_error *err) {
    while (text.size) {
        cn_bytes key = take_part(&text, has_arrows ? "->" : ",");
        if (!text.size) return cn_fail(err, CENOTE_INVALID, "the key '%s' has no value", cn_text_excerpt(key).text);
        CN_TRY(parse_child(entry, 0, key, builder, err));
        CN_TRY(parse_child(entry, 1, take_part(&text, ","), builder, err));
        if (builder) CN_TRY(cn_builder_end(builder, err));
    }
    return CENOTE_OK;
}

static cenote_status parse_fields(const cn_type *type, cn_bytes text, cn_builder *builder, cenote_error *err) {
    cn_bytes rest = text;
    for (size_t i = 0; i < type->field_count; i++) {
        if (text.size && !rest.size) return refuse(type, text, err);
        CN_TRY(parse_child(type, i, text.size ? take_part(&rest, ",") : cn_bytes_of("null"), builder, err));
    }
    return rest.size ? refuse(type, text, err) : CENOTE_OK;
}

static cenote_status parse_nested(const cn_type *type, cn_bytes text, cn_builder *builder, cenote_error *err) {
    bool is_array = type->id == CN_TYPE_ARRAY, is_map = type->id == CN_TYPE_MAP;
    cn_bytes inside = trimmed(text.data, text.data + text.size);
    bool bracketed = strip(&inside, is_array ? "[" : "{", is_array ? "]" : "}");
    if (!bracketed && !(strip(&inside, is_array ? "array" : is_map ? "map" : "struct", ")") && strip(&inside, "(", "")))
        return refuse(type, text, err);
    /* Java drops the quotes and backslashes of a map's text, and keeps those of the others. */
    if (memchr(inside.data, '\\', inside.size) || (is_map && memchr(inside.data, '"', inside.size)))
        return cn_fail(err, CENOTE_UNSUPPORTED, "escapes in a value of %s are not supported", cn_type_name(type).text);
    if (is_map) CN_TRY(parse_entries(type->fields[0].type, inside, bracketed, builder ? builder->children : NULL, err));
    if (type->id == CN_TYPE_ROW) CN_TRY(parse_fields(type, inside, builder, err));
    while (is_array && inside.size) CN_TRY(parse_child(type, 0, take_part(&inside, ","), builder, err));
    return builder ? cn_builder_end(builder, err) : CENOTE_OK;
}

static cenote_status parse(const cn_type *type, cn_bytes text, cn_builder *builder, cenote_error *err) {
    if (type->id == CN_TYPE_ARRAY || type->id == CN_TYPE_MAP || type->id == CN_TYPE_ROW)
        return parse_nested(type, text, builder, err);
    if (type->id > CN_TYPE_VARBINARY)
        return cn_fail(err, CENOTE_UNSUPPORTED, "%s takes no default", cn_type_name(type).text);
    cn_value value;
    CN_AUTO(cn_buffer) fitted = {0};
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) {
        cn_buffer_append(&fitted, text.data, text.size);
        cn_coerce_length(type, &fitted);
        CN_TRY(cn_buffer_check(&fitted, err));
        value = (cn_value){.bytes = cn_buffer_bytes(&fitted)};
    } else if (!cn_java_parse(type, text, &value) || value.is_null) {
        return refuse(type, text, err);
    }
    return builder ? cn_builder_append(builder, value, err) : CENOTE_OK;
}

static cenote_status parse_default(const cn_field *field, cn_builder *builder, cenote_error *err) {
    cn_bytes text = cn_bytes_of(field->default_value);
    if (text.size >= 2 && text.data[0] == '\'' && text.data[text.size - 1] == '\'')
        text = (cn_bytes){text.data + 1, text.size - 2};
    if (field->type->id == CN_TYPE_MAP && field->type->nullable && strcasecmp(field->default_value, "null") == 0)
        return builder ? cn_builder_append_null(builder, err) : CENOTE_OK;
    return cn_context(parse(field->type, text, builder, err), err, "default value");
}

cenote_status cn_default_check(const cn_field *field, cenote_error *err) { return parse_default(field, NULL, err); }

cenote_status cn_default_column(cenote_context *context, const cn_field *field, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_builder) builder = {0};
    CN_TRY(cn_builder_init(context, field->type, &builder, err));
    CN_TRY(parse_default(field, &builder, err));
    return cn_builder_finish(&builder, out, err);
}
