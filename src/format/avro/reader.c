/* reader.c: reads an Avro file as batches. The file is cut into chunks of whole blocks, which decode in parallel.
 * Avro has no statistics, so every row is decoded, though only in the columns that are needed. */
#include "column/gather.h"
#include "format/avro/avro.h"
#include "format/avro/container.h"
#include "format/avro/values.h"

#define CHUNK_BYTES ((size_t)512 << 10)
#define MAX_HEADER_BYTES ((size_t)64 << 20)
#define MAX_BLOCK_START_BYTES 20

typedef struct {
    cn_reader base;
    cenote_context *context;
    cn_file *file;
    cn_arena arena;
    cn_avro_header header;
    uint64_t data_offset;
} avro_reader;

/* One read. Chunks share it, and use only its first three fields. */
typedef struct {
    const avro_reader *reader;
    cn_read_spec spec;
    bool *needed;
    uint64_t offset, position;
    cn_buffer unread; /* the bytes before `offset` that no chunk has taken */
} scan;

typedef struct {
    cn_stream base;
    const scan *scan;
    cn_buffer bytes;
    cn_cursor blocks;
    cn_avro_unpacker unpacker;
    cn_avro_input input;
    uint64_t left_in_block, position;
    cn_builder rows; /* only the needed children are filled */
} chunk;

static cenote_status decode_row(chunk *self, cenote_error *err) {
    const avro_reader *reader = self->scan->reader;
    const cn_avro_node *schema = reader->header.schema, *record = cn_avro_unwrap(schema);
    const cn_avro_node *const *fields = &schema;
    if (record->kind == CN_AVRO_RECORD) {
        size_t branch = 0;
        if (record != schema) CN_TRY(cn_avro_read_choice(&self->input, schema, &branch, err));
        if (record != schema && schema->children[branch] != record)
            return cn_fail(err, CENOTE_UNSUPPORTED, "a whole record is null");
        fields = record->children;
    }
    for (size_t i = 0; i < reader->base.type->field_count; i++) {
        cenote_status status = self->scan->needed[i]
                                   ? cn_avro_decode(&self->input, fields[i], &self->rows.children[i], err)
                                   : cn_avro_skip(&self->input, fields[i], err);
        CN_TRY(cn_context(status, err, "row %" PRIu64 ", column %s", self->position + 1,
                          reader->base.type->fields[i].name));
    }
    return CENOTE_OK;
}

static cenote_status decode_rows(chunk *self, size_t *row_count, cenote_error *err) {
    const cn_avro_header *header = &self->scan->reader->header;
    size_t limit = self->scan->spec.batch_rows ? self->scan->spec.batch_rows : CN_BATCH_ROWS, decoded_bytes = 0;
    for (*row_count = 0; *row_count < limit && decoded_bytes < CN_BATCH_BYTES;) {
        if (self->left_in_block == 0) {
            CN_TRY(cn_avro_block_finish(&self->input, err));
            if (cn_cursor_left(&self->blocks) == 0) break;
            cn_avro_block block;
            CN_TRY(cn_avro_block_read(&self->blocks, header, &block, err));
            CN_TRY(cn_avro_unpack(&self->unpacker, header, block, &self->input, err));
            self->left_in_block = block.record_count;
            continue;
        }
        cn_avro_input before = self->input;
        CN_TRY(decode_row(self, err));
        /* Nulls take room in columns but hardly any in the file. */
        decoded_bytes += self->input.cursor.pos - before.cursor.pos + header->schema->weight + before.value_budget -
                         self->input.value_budget;
        self->left_in_block--;
        self->position++;
        ++*row_count;
    }
    return CENOTE_OK;
}

/* Moves the decoded columns out, with the rows' positions after them. */
static cenote_status finish_columns(chunk *self, size_t row_count, cn_batch *out, cenote_error *err) {
    const avro_reader *reader = self->scan->reader;
    size_t width = reader->base.type->field_count;
    CN_TRY(cn_column_new_struct(row_count, width + 1, out, err));
    for (size_t i = 0; i < width; i++)
        if (self->scan->needed[i]) CN_TRY(cn_builder_finish(&self->rows.children[i], &out->children[i], err));
    if (!self->scan->spec.positions) return CENOTE_OK;
    CN_TRY(cn_column_new_fixed(reader->context, sizeof(int64_t), row_count, &out->children[width], err));
    int64_t *positions = out->children[width].values;
    for (size_t i = 0; i < row_count; i++) positions[i] = (int64_t)(self->position - row_count + i);
    return CENOTE_OK;
}

static cenote_status choose_rows(const chunk *self, cn_batch *all, cn_batch *out, cenote_error *err) {
    const cn_read_spec *spec = &self->scan->spec;
    cenote_context *context = self->scan->reader->context;
    CN_AUTO_FREE uint8_t *keep = malloc(cn_bits_size(all->length) + CN_PADDING);
    if (!keep) return cn_no_memory(err);
    memset(keep, 0xff, cn_bits_size(all->length) + CN_PADDING);
    if (spec->filter) CN_TRY(cn_predicate_evaluate(context, spec->filter, all->children, all->length, keep, err));
    for (size_t i = 0; spec->selection && i < all->length; i++)
        if (!cn_bit_get(spec->selection, self->position - all->length + i)) cn_bit_unset(keep, i);

    CN_AUTO(cn_batch) chosen = {0};
    CN_TRY(cn_column_new_struct(all->length, spec->column_count + spec->positions, &chosen, err));
    for (size_t i = 0; i < chosen.child_count; i++)
        chosen.children[i] = CN_MOVE(all->children[i < spec->column_count ? spec->columns[i] : all->child_count - 1]);
    return cn_column_filter(context, &chosen, keep, out, err);
}

static cenote_status chunk_pull(chunk *self, cn_batch *out, cenote_error *err) {
    while (out->length == 0) {
        size_t row_count;
        cn_batch_clear(out);
        CN_TRY(decode_rows(self, &row_count, err));
        if (row_count == 0) break;
        CN_AUTO(cn_batch) all = {0};
        CN_TRY(finish_columns(self, row_count, &all, err));
        CN_TRY(choose_rows(self, &all, out, err));
    }
    return CENOTE_OK;
}

static cenote_status chunk_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    chunk *self = (chunk *)stream;
    return cn_context(chunk_pull(self, out, err), err, "%s", cn_file_path(self->scan->reader->file));
}

static void chunk_close(cn_stream *stream) {
    chunk *self = (chunk *)stream;
    cn_builder_clear(&self->rows);
    cn_avro_unpacker_clear(&self->unpacker);
    cn_buffer_clear(&self->bytes);
    free(self);
}

/* Extends `bytes`, which ends at `*offset` in the file, to `wanted` bytes or to the end of the file. */
static cenote_status fill(cn_file *file, uint64_t *offset, cn_buffer *bytes, uint64_t wanted, cenote_error *err) {
    if (bytes->size >= wanted) return CENOTE_OK;
    size_t size = (size_t)CN_MIN(wanted - bytes->size, cn_file_size(file) - *offset);
    uint8_t *end;
    CN_SET(end, cn_buffer_reserve(bytes, size), err);
    if (size > 0) CN_TRY(cn_file_read(file, *offset, end, size, err));
    bytes->size += size;
    *offset += size;
    return CENOTE_OK;
}

/* Reads on until `unread` starts with a chunk's worth of whole blocks, and gives their size. */
static cenote_status gather_blocks(scan *self, size_t *size_bytes, cenote_error *err) {
    cn_file *file = self->reader->file;
    CN_TRY(fill(file, &self->offset, &self->unread, CHUNK_BYTES + MAX_BLOCK_START_BYTES, err));
    for (*size_bytes = 0; *size_bytes < CN_MIN(self->unread.size, CHUNK_BYTES);) {
        uint64_t record_count, block_bytes;
        cn_bytes rest = {self->unread.data + *size_bytes, self->unread.size - *size_bytes};
        CN_TRY(cn_avro_block_measure(rest, &record_count, &block_bytes, err));
        *size_bytes += (size_t)block_bytes;
        CN_TRY(fill(file, &self->offset, &self->unread, *size_bytes, err));
        if (self->unread.size < *size_bytes) return cn_fail(err, CENOTE_CORRUPT, "the file ends inside an Avro block");
        self->position += record_count;
    }
    return CENOTE_OK;
}

static cenote_status scan_next_part(void *state, cn_stream **out, cenote_error *err) {
    scan *self = state;
    uint64_t position = self->position;
    size_t size_bytes;
    CN_TRY(cn_context(gather_blocks(self, &size_bytes, err), err, "%s", cn_file_path(self->reader->file)));
    if (size_bytes == 0) return CENOTE_OK;
    chunk *part;
    CN_SET(part, calloc(1, sizeof *part), err);
    *part = (chunk){{chunk_next, chunk_close}, .scan = self, .bytes = CN_MOVE(self->unread), .position = position};
    CN_AUTO(cn_stream_ref) stream = &part->base;
    part->blocks = cn_cursor_over((cn_bytes){part->bytes.data, size_bytes});
    cn_buffer_append(&self->unread, part->bytes.data + size_bytes, part->bytes.size - size_bytes);
    CN_TRY(cn_buffer_check(&self->unread, err));
    CN_TRY(cn_builder_init(self->reader->context, self->reader->base.type, &part->rows, err));
    *out = CN_MOVE(stream);
    return CENOTE_OK;
}

static void scan_release(void *state) {
    scan *self = state;
    cn_buffer_clear(&self->unread);
    free(self->needed);
    free(self);
}

static cenote_status reader_read(cn_reader *base, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    const avro_reader *reader = (avro_reader *)base;
    CN_AUTO_FREE bool *needed = calloc(base->type->field_count + 1, sizeof *needed);
    scan *self;
    CN_SET(self, needed ? calloc(1, sizeof *self) : NULL, err);
    for (size_t i = 0; i < spec->column_count; i++) needed[spec->columns[i]] = true;
    if (spec->filter) cn_predicate_columns(spec->filter, needed);
    *self = (scan){.reader = reader, .spec = *spec, .needed = CN_MOVE(needed), .offset = reader->data_offset};
    cn_file_prefetch(reader->file, &(cn_range){self->offset, cn_file_size(reader->file) - self->offset}, 1);
    return cn_stream_concat(reader->context, (cn_parts){scan_next_part, scan_release, self}, 0, out, err);
}

static void reader_close(cn_reader *base) {
    cn_arena_clear(&((avro_reader *)base)->arena);
    free(base);
}

/* The header does not give its size, so more of the file is read until it ends. */
static cenote_status read_header(avro_reader *self, cenote_error *err) {
    CN_AUTO(cn_buffer) head = {0};
    uint64_t offset = 0;
    for (size_t wanted = (size_t)64 << 10;; wanted *= 32) {
        CN_TRY(fill(self->file, &offset, &head, wanted, err));
        if (head.size < wanted || !cn_avro_header_is_unfinished(cn_buffer_bytes(&head))) break;
        if (wanted >= MAX_HEADER_BYTES)
            return cn_fail(err, CENOTE_CORRUPT, "the Avro header runs past the limit of %zu MiB",
                           MAX_HEADER_BYTES >> 20);
    }
    cn_cursor cursor = cn_cursor_over(cn_buffer_bytes(&head));
    CN_TRY(cn_avro_header_read(&cursor, &self->arena, &self->header, err));
    self->data_offset = cursor.pos;
    return CENOTE_OK;
}

cenote_status cn_avro_open_reader(cenote_context *context, cn_file *file, cn_reader **out, cenote_error *err) {
    avro_reader *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    *self = (avro_reader){{.row_count = -1, .read = reader_read, .close = reader_close}, context, .file = file};
    CN_AUTO(cn_reader_ref) reader = &self->base;
    CN_TRY(cn_context(read_header(self, err), err, "%s", cn_file_path(file)));
    CN_TRY(cn_context(cn_avro_file_type(self->header.schema, &self->arena, &self->base.type, err), err, "%s",
                      cn_file_path(file)));
    *out = CN_MOVE(reader);
    return CENOTE_OK;
}
