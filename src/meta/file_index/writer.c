/* writer.c: reads which indexes a table asks for, feeds them, and puts them in the container that search.c reads. */
#include "column/lookup.h"
#include "column/type_text.h"
#include "meta/file_index/kinds.h"

#define DEFAULT_ITEMS 1000000
#define DEFAULT_FPP 0.1
#define DEFAULT_BLOCK_BYTES 16384
#define DEFAULT_EMBEDDED_BYTES 500

enum { BLOOM, BITMAP, KIND_COUNT };
static const char *const kind_names[] = {"bloom-filter", "bitmap"};

typedef struct {
    size_t column;
    int kind;
    int64_t items, version, block_bytes;
    double fpp;
    cn_index_draft draft;
} column_index;

struct cn_index_writer {
    const cn_type *row;
    CN_VEC(column_index) indexes; /* by column */
    int64_t embedded_bytes, row_count;
};

static void cn_index_writer_clear(cn_index_writer *self) {
    for (size_t i = 0; i < self->indexes.count; i++) {
        cn_index_draft *draft = &self->indexes.items[i].draft;
        cn_buffer_clear(&draft->body);
        cn_map_clear(&draft->keys);
        free(draft->key_of_row.items);
    }
    free(self->indexes.items);
}

void cn_index_writer_close(cn_index_writer *writer) {
    if (writer) cn_index_writer_clear(writer);
    free(writer);
}

static cenote_status read_settings(const cn_options *options, const char *name, cn_arena *arena, column_index *out,
                                   cenote_error *err) {
    const char *first, *second, *kind = kind_names[out->kind];
    bool is_bloom = out->kind == BLOOM;
    CN_SET(first, cn_arena_printf(arena, "file-index.%s.%s.%s", kind, name, is_bloom ? "items" : "version"), err);
    CN_SET(second, cn_arena_printf(arena, "file-index.%s.%s.%s", kind, name, is_bloom ? "fpp" : "index-block-size"),
           err);
    if (!is_bloom) {
        CN_TRY(cn_options_int(options, first, 2, &out->version, err));
        if (out->version < 1 || out->version > 2)
            return cn_fail(err, CENOTE_INVALID, "option %s must be 1 or 2", first);
        return cn_options_size(options, second, DEFAULT_BLOCK_BYTES, &out->block_bytes, err);
    }
    CN_TRY(cn_options_int(options, first, DEFAULT_ITEMS, &out->items, err));
    CN_TRY(cn_options_double(options, second, DEFAULT_FPP, &out->fpp, err));
    if (out->items < 1 || out->items > INT32_MAX)
        return cn_fail(err, CENOTE_INVALID, "option %s must be from 1 to %d", first, INT32_MAX);
    if (!(out->fpp > 0 && out->fpp < 1))
        return cn_fail(err, CENOTE_INVALID, "option %s must be between 0 and 1", second);
    return CENOTE_OK;
}

/* Java reads names in its own form of UTF-8, which differs beyond U+FFFF. */
static bool is_portable(const char *name) {
    for (const char *at = name; *at; at++)
        if ((uint8_t)*at >= 0xf0) return false;
    return strlen(name) <= UINT16_MAX;
}

/* The index of a map's key, "column[key]", is left out. */
static cenote_status list_columns(const cn_table_config *config, int kind, cn_arena *arena, cn_names *out,
                                  cenote_error *err) {
    const char *key;
    CN_SET(key, cn_arena_printf(arena, "file-index.%s.columns", kind_names[kind]), err);
    CN_TRY(cn_names_split(cn_options_text(&config->options, key, NULL), ',', arena, out, err));
    for (size_t i = 0; i < out->count; i++) {
        const char *name = out->items[i];
        ptrdiff_t column = cn_type_find_name(config->schema->type, name);
        if (column < 0 && cn_ends_with(name, "]")) continue;
        if (column < 0)
            return cn_suggest_column(
                cn_fail(err, CENOTE_INVALID, "option %s names '%s', which is not a column", key, name),
                config->schema->type, name, err);
        const cn_type *type = config->schema->type->fields[column].type;
        if (type->id == CN_TYPE_DECIMAL || type->id > (kind == BLOOM ? CN_TYPE_VARBINARY : CN_TYPE_VARCHAR) ||
            (kind == BLOOM && type->id == CN_TYPE_BOOLEAN))
            return cn_fail(err, CENOTE_INVALID, "option %s names '%s', but %s cannot have that index", key, name,
                           cn_type_name(type).text);
    }
    return CENOTE_OK;
}

static cenote_status plan(const cn_table_config *config, cn_index_writer *self, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_names names[KIND_COUNT];
    self->row = config->schema->type;
    for (int kind = 0; kind < KIND_COUNT; kind++) CN_TRY(list_columns(config, kind, &arena, &names[kind], err));
    for (size_t column = 0; column < self->row->field_count; column++)
        for (int kind = 0; kind < KIND_COUNT; kind++) {
            const cn_field *field = &self->row->fields[column];
            if (cn_names_find(names[kind], field->name) < 0 || !is_portable(field->name)) continue;
            column_index added = {column, kind, .draft.type = field->type};
            CN_TRY(read_settings(&config->options, field->name, &arena, &added, err));
            CN_TRY(CN_VEC_PUSH(&self->indexes, added, err));
        }
    return cn_options_size(&config->options, "file-index.in-manifest-threshold", DEFAULT_EMBEDDED_BYTES,
                           &self->embedded_bytes, err);
}

cenote_status cn_file_index_check(const cn_table_config *config, cenote_error *err) {
    CN_AUTO(cn_index_writer) self = {0};
    return plan(config, &self, err);
}

cenote_status cn_index_writer_open(const cn_table_config *config, cn_index_writer **out, cenote_error *err) {
    CN_AUTO(cn_index_writer) self = {0};
    CN_TRY(plan(config, &self, err));
    if (!self.indexes.count) return CENOTE_OK;
    for (column_index *at = self.indexes.items; at < self.indexes.items + self.indexes.count; at++)
        if (at->kind == BLOOM) CN_TRY(cn_bloom_start(&at->draft, at->items, at->fpp, err));
    CN_SET(*out, malloc(sizeof self), err);
    **out = CN_MOVE(self);
    return CENOTE_OK;
}

cenote_status cn_index_writer_add(cn_index_writer *writer, const cn_batch *batch, cenote_error *err) {
    writer->row_count += (int64_t)batch->length;
    if (writer->row_count > INT32_MAX) return CENOTE_OK;
    for (column_index *at = writer->indexes.items; at < writer->indexes.items + writer->indexes.count; at++) {
        if (at->kind == BLOOM)
            cn_bloom_add(&at->draft, &batch->children[at->column]);
        else
            CN_TRY(cn_value_bitmaps_add(&at->draft, &batch->children[at->column], err));
    }
    return CENOTE_OK;
}

static void put_name(const char *name, cn_buffer *out) {
    cn_index_put_number((int64_t)strlen(name), 2, out);
    cn_buffer_append_text(out, name);
}

/* Its size does not depend on `header_size`. */
static void put_header(const cn_index_writer *self, size_t header_size, cn_buffer *out) {
    const column_index *first = self->indexes.items, *end = first + self->indexes.count;
    int64_t column_count = 0, offset = (int64_t)header_size;
    for (const column_index *at = first; at < end; at++) column_count += at == first || at[-1].column != at->column;
    out->size = 0;
    cn_index_put_number(CN_INDEX_MAGIC, 8, out);
    cn_index_put_number(CN_INDEX_VERSION, 4, out);
    cn_index_put_number(offset, 4, out);
    cn_index_put_number(column_count, 4, out);
    for (const column_index *at = first; at < end; at++) {
        if (at == first || at[-1].column != at->column) {
            put_name(self->row->fields[at->column].name, out);
            cn_index_put_number(at + 1 < end && at[1].column == at->column ? KIND_COUNT : 1, 4, out);
        }
        put_name(kind_names[at->kind], out);
        cn_index_put_number(offset, 4, out);
        cn_index_put_number((int64_t)at->draft.body.size, 4, out);
        offset += (int64_t)at->draft.body.size;
    }
    cn_index_put_number(0, 4, out); /* no reserved bytes */
}

/* A file that is too large for the format's 32-bit numbers gets no index. */
cenote_status cn_index_writer_finish(cn_index_writer *writer, cn_data_file *file, cn_arena *arena, cn_buffer *sidecar,
                                     cenote_error *err) {
    if (writer->row_count > INT32_MAX) return CENOTE_OK;
    column_index *first = writer->indexes.items, *end = first + writer->indexes.count;
    for (column_index *at = first; at < end; at++)
        if (at->kind == BITMAP) CN_TRY(cn_value_bitmaps_finish(&at->draft, at->version, (size_t)at->block_bytes, err));
    CN_AUTO(cn_buffer) all = {0};
    put_header(writer, 0, &all);
    put_header(writer, all.size, &all);
    for (const column_index *at = first; at < end; at++)
        cn_buffer_append(&all, at->draft.body.data, at->draft.body.size);
    CN_TRY(cn_buffer_check(&all, err));
    if (all.size > INT32_MAX) return CENOTE_OK;
    if ((int64_t)all.size <= writer->embedded_bytes) {
        CN_SET(file->embedded_index.data, cn_arena_copy(arena, all.data, all.size), err);
        file->embedded_index.size = all.size;
        return CENOTE_OK;
    }
    CN_NEW(file->extra_files.items, arena, 1, err);
    CN_SET(*file->extra_files.items, cn_arena_printf(arena, "%s" CN_FILE_INDEX_SUFFIX, file->name), err);
    file->extra_files.count = 1;
    *sidecar = CN_MOVE(all);
    return CENOTE_OK;
}
