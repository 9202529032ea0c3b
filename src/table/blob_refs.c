/* blob_refs.c: a descriptor is a version byte, a magic number, the URI after its i32 size, and two i64, all LE. */
#include "table/blob_refs.h"

#include "base/cursor.h"
#include "column/builder.h"

#define DESCRIPTOR_MAGIC 0x424c4f4244455343
#define VIEW_MAGIC 0x424c4f4256494557
#define HEAD_BYTES 9
#define DESCRIPTOR_VERSION 2

bool cn_type_has_blob(const cn_type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (cn_type_has_blob(type->fields[i].type)) return true;
    return type->id == CN_TYPE_BLOB;
}

/* Neighbouring rows mostly name one file, so the last stays open. */
typedef struct {
    cn_file *file;
    cn_buffer uri, content;
} fetcher;

static void fetcher_clear(fetcher *self) {
    cn_file_close(self->file);
    cn_buffer_clear(&self->uri);
    cn_buffer_clear(&self->content);
}

static cenote_status fetch(fetcher *self, cenote_store *store, cn_bytes *value, cenote_error *err) {
    cn_cursor input = {value->data, value->size, HEAD_BYTES};
    const uint8_t *field;
    CN_TRY(cn_cursor_take(&input, 4, &field, err));
    cn_bytes uri = {NULL, cn_load_le32(field)};
    CN_TRY(cn_cursor_take(&input, uri.size, &uri.data, err));
    CN_TRY(cn_cursor_take(&input, 16, &field, err));
    if (!self->file || !cn_bytes_equal(uri, cn_buffer_bytes(&self->uri))) {
        cn_file_ref_clear(&self->file);
        self->uri.size = 0;
        cn_buffer_append(&self->uri, uri.data, uri.size);
        CN_TRY(cn_file_open(store, cn_buffer_text(&self->uri), -1, &self->file, err));
    }
    uint64_t file_size = cn_file_size(self->file), offset = cn_load_le64(field), size = cn_load_le64(field + 8);
    if (size == UINT64_MAX) size = file_size - offset; /* to the end */
    if (offset > file_size || size > file_size - offset)
        return cn_fail(err, CENOTE_CORRUPT, "it passes the end of %s", cn_file_path(self->file));
    if (size > INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "a BLOB of over 2 GiB is not supported");
    uint8_t *content;
    CN_SET(content, cn_buffer_reserve(&self->content, (size_t)size), err);
    *value = (cn_bytes){content, (size_t)size};
    return cn_file_read(self->file, offset, content, (size_t)size, err);
}

cenote_status cn_blobs_resolve(const cn_site *site, const cn_type *type, cn_column *column, cenote_error *err) {
    for (size_t i = 0; i < type->field_count; i++)
        CN_TRY(cn_blobs_resolve(site, type->fields[i].type, &column->children[i], err));
    if (type->id != CN_TYPE_BLOB) return CENOTE_OK;
    CN_AUTO(fetcher) self = {0};
    CN_AUTO(cn_builder) builder = {0};
    CN_TRY(cn_builder_init(site->context, type, &builder, err));
    for (size_t row = 0; row < column->length; row++) {
        cn_value value = cn_value_at(type, column, row);
        bool has_head = !value.is_null && value.bytes.size >= HEAD_BYTES && *value.bytes.data <= DESCRIPTOR_VERSION;
        uint64_t magic = has_head ? cn_load_le64(value.bytes.data + 1) : 0;
        if (magic == VIEW_MAGIC)
            return cn_fail(err, CENOTE_UNSUPPORTED, "a BLOB that is a view of another table is not supported");
        if (magic == DESCRIPTOR_MAGIC)
            CN_TRY(cn_context(fetch(&self, site->store, &value.bytes, err), err, "BLOB descriptor"));
        CN_TRY(cn_builder_append(&builder, value, err));
    }
    cn_column_clear(column);
    return cn_builder_finish(&builder, column, err);
}
