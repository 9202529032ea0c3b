/* search.c: puts each leaf of a filter to the indexes of its column. The container is a magic number, a version, the
 * header's size, and for each column its name and each index's kind, offset and size. */
#include "column/coerce.h"
#include "meta/file_index/kinds.h"
#include "meta/stats.h"

#define FIXED_HEAD_BYTES 16

static bool is_point(const cn_predicate *leaf) { return leaf->op == CN_PREDICATE_EQUAL || leaf->op == CN_PREDICATE_IN; }
/* Other leaves keep most rows, so an index would cost more than it saves. */
static bool is_selective(const cn_predicate *leaf) {
    return leaf->op != CN_PREDICATE_IS_NOT_NULL && leaf->op != CN_PREDICATE_NOT_LIKE;
}
static bool is_on_numbers(const cn_predicate *leaf) {
    return is_selective(leaf) && cn_type_layout(leaf->type) == CN_LAYOUT_FIXED && !cn_type_is_float(leaf->type);
}

static const struct {
    const char *name;
    bool (*answers)(const cn_predicate *leaf);
    cenote_status (*search)(cn_probe *probe, cn_candidates *out);
} kinds[] = {
    {"bloom-filter", is_point, cn_bloom_search},
    {"bitmap", is_selective, cn_value_bitmaps_search},
    {"range-bitmap", is_selective, cn_range_bitmap_search},
    {"bsi", is_on_numbers, cn_bsi_search},
};

typedef struct {
    int64_t offset, size; /* a size of 0: there is none */
    const uint8_t *data;  /* once it is loaded */
} body;

typedef struct {
    const cn_index_query *query;
    cn_file *file;
    body (*bodies)[CN_COUNT(kinds)]; /* for each column of the file's schema */
    cn_arena *arena;
    cenote_error *err;
} search;

static void search_clear(search *self) { cn_file_close(self->file); }

static cenote_status load(search *self, body *part) {
    if (part->data) return CENOTE_OK;
    cn_bytes embedded = self->query->file->embedded_index;
    uint64_t total = self->file ? cn_file_size(self->file) : embedded.size;
    if ((uint64_t)part->offset > total || (uint64_t)part->size > total - (uint64_t)part->offset)
        return cn_fail(self->err, CENOTE_CORRUPT, "a part passes its end");
    uint8_t *data;
    CN_NEW(data, self->arena, (size_t)part->size + CN_PADDING, self->err);
    part->data = data;
    if (self->file) return cn_file_read(self->file, (uint64_t)part->offset, data, (size_t)part->size, self->err);
    memcpy(data, embedded.data + part->offset, (size_t)part->size);
    return CENOTE_OK;
}

static cenote_status take_name(search *self, cn_cursor *input, const char **out) {
    const uint8_t *bytes;
    CN_TRY(cn_cursor_take(input, 2, &bytes, self->err));
    size_t size = cn_load_be16(bytes);
    CN_TRY(cn_cursor_take(input, size, &bytes, self->err));
    CN_SET(*out, cn_arena_copy(self->arena, bytes, size), self->err);
    return CENOTE_OK;
}

static cenote_status take_column(search *self, cn_cursor *input) {
    const char *name;
    int64_t count;
    CN_TRY(take_name(self, input, &name));
    CN_TRY(cn_index_number(input, 4, &count, self->err));
    ptrdiff_t column = cn_type_find_name(self->query->written, name);
    for (int64_t i = 0; i < count; i++) {
        body found = {0};
        CN_TRY(take_name(self, input, &name));
        CN_TRY(cn_index_number(input, 4, &found.offset, self->err));
        CN_TRY(cn_index_number(input, 4, &found.size, self->err));
        for (size_t kind = 0; column >= 0 && kind < CN_COUNT(kinds); kind++)
            if (strcmp(kinds[kind].name, name) == 0) self->bodies[column][kind] = found;
    }
    return CENOTE_OK;
}

static cenote_status read_header(search *self) {
    body head = {.size = FIXED_HEAD_BYTES};
    CN_TRY(load(self, &head));
    if (cn_load_be64(head.data) != CN_INDEX_MAGIC || cn_load_be32(head.data + 8) != CN_INDEX_VERSION)
        return cn_fail(self->err, CENOTE_UNSUPPORTED, "it is not of version %d", CN_INDEX_VERSION);
    head = (body){FIXED_HEAD_BYTES, (int64_t)cn_load_be32(head.data + 12) - FIXED_HEAD_BYTES, NULL};
    CN_TRY(load(self, &head));
    CN_NEW(self->bodies, self->arena, self->query->written->field_count, self->err);
    cn_cursor input = {head.data, (size_t)head.size, 0};
    int64_t count;
    CN_TRY(cn_index_number(&input, 4, &count, self->err));
    for (int64_t i = 0; i < count; i++) CN_TRY(take_column(self, &input));
    return CENOTE_OK;
}

static cenote_status search_leaf(search *self, const cn_predicate *leaf, cn_candidates *out) {
    const cn_index_query *query = self->query;
    ptrdiff_t column = cn_type_find_id(query->written, query->row->fields[leaf->column].id);
    if (column < 0 || leaf->type->id > CN_TYPE_VARBINARY || !cn_leaf_holds_as_written(query->file, leaf))
        return CENOTE_OK;
    const cn_type *type = query->written->fields[column].type;
    if (!cn_coercion_keeps_values(type, leaf->type)) return CENOTE_OK;
    for (size_t kind = 0; kind < CN_COUNT(kinds) && !out->none && !out->bits; kind++) {
        body *part = &self->bodies[column][kind];
        if (!part->size || !kinds[kind].answers(leaf)) continue;
        CN_TRY(load(self, part));
        cn_probe probe = {*leaf,       type,     (size_t)query->file->row_count, {part->data, (size_t)part->size, 0},
                          self->arena, self->err};
        probe.leaf.column = 0;
        CN_TRY(cn_context(kinds[kind].search(&probe, out), self->err, "%s", kinds[kind].name));
    }
    return CENOTE_OK;
}

static cenote_status search_node(search *self, const cn_predicate *node, cn_candidates *out) {
    size_t row_count = (size_t)self->query->file->row_count, size = cn_bits_size(row_count);
    bool is_or = node->op == CN_PREDICATE_OR;
    *out = (cn_candidates){.none = is_or};
    if (cn_predicate_is_leaf(node)) CN_TRY(search_leaf(self, node, out));
    for (size_t i = 0; !cn_predicate_is_leaf(node) && i < node->child_count; i++) {
        cn_candidates child;
        CN_TRY(search_node(self, node->children[i], &child));
        if (!child.bits && child.none == is_or) continue;
        if (!child.bits || !out->bits) {
            *out = child;
            if (!child.bits) break;
            continue;
        }
        for (size_t at = 0; at < size; at++)
            out->bits[at] = is_or ? out->bits[at] | child.bits[at] : out->bits[at] & child.bits[at];
    }
    if (out->bits && !cn_bits_count(out->bits, 0, row_count)) *out = (cn_candidates){.none = true};
    return CENOTE_OK;
}

static cenote_status search_file(search *self, cn_candidates *out) {
    const cn_index_query *query = self->query;
    if (!query->file->embedded_index.size)
        CN_TRY(cn_file_open(query->site->store, query->sidecar_path, -1, &self->file, self->err));
    CN_TRY(read_header(self));
    return search_node(self, query->filter, out);
}

const char *cn_file_index_sidecar(const cn_data_file *file) {
    for (size_t i = 0; i < file->extra_files.count; i++)
        if (cn_ends_with(file->extra_files.items[i], CN_FILE_INDEX_SUFFIX)) return file->extra_files.items[i];
    return NULL;
}

cenote_status cn_file_index_search(const cn_index_query *query, cn_arena *arena, cn_candidates *out,
                                   cenote_error *err) {
    *out = (cn_candidates){0};
    if (!query->file->embedded_index.size && !query->sidecar_path) return CENOTE_OK;
    cenote_error fault;
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(search) self = {.query = query, .arena = &scratch, .err = &fault};
    cn_candidates found;
    cenote_status status = search_file(&self, &found);
    if (status == CENOTE_CORRUPT || status == CENOTE_UNSUPPORTED || status == CENOTE_NOT_FOUND) {
        cn_log(query->site->context, CENOTE_LOG_WARNING, "the index of %s is not used: %s", query->file->name,
               fault.message);
        return CENOTE_OK;
    }
    if (status != CENOTE_OK) return cn_error_forward(&fault, err);
    out->none = found.none;
    size_t size = cn_bits_size((size_t)query->file->row_count) + CN_PADDING;
    if (found.bits) CN_SET(out->bits, cn_arena_copy(arena, found.bits, size), err);
    return CENOTE_OK;
}
