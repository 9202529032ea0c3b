/* writer.c: writes batches as an Avro data file of a Paimon table, and keeps their statistics. */
#include "format/avro/avro.h"
#include "format/avro/container.h"
#include "format/avro/values.h"

typedef struct {
    cn_writer base;
    const cn_type *type;
    cn_output output;
    cn_avro_packer packer;
    cn_written written;
    cn_arena arena;
    cn_stats *stats;
    cn_buffer *bounds; /* two for each column: the bytes of its least and greatest string */
} avro_writer;

static cenote_status hold_bound(const cn_type *type, cn_value *bound, cn_buffer *storage, cenote_error *err) {
    if (bound->is_null || cn_type_layout(type) != CN_LAYOUT_BYTES || bound->bytes.data == storage->data)
        return CENOTE_OK;
    storage->size = 0;
    cn_buffer_append(storage, bound->bytes.data, bound->bytes.size);
    bound->bytes = cn_buffer_bytes(storage);
    return cn_buffer_check(storage, err);
}

static cenote_status update_stats(avro_writer *self, size_t index, const cn_column *column, cenote_error *err) {
    const cn_type *type = self->type->fields[index].type;
    cn_stats *stats = &self->stats[index];
    stats->null_count += (int64_t)column->null_count;
    if (cn_type_is_nested(type)) return CENOTE_OK;
    for (size_t row = 0; row < column->length; row++) {
        if (cn_column_is_null(column, row)) continue;
        cn_value value = cn_value_at(type, column, row);
        if (stats->min.is_null || cn_value_compare(type, &value, &stats->min) < 0) stats->min = value;
        if (stats->max.is_null || cn_value_compare(type, &value, &stats->max) > 0) stats->max = value;
    }
    CN_TRY(hold_bound(type, &stats->min, &self->bounds[2 * index], err));
    return hold_bound(type, &stats->max, &self->bounds[2 * index + 1], err);
}

static cenote_status drain(avro_writer *self, cenote_error *err) {
    cn_buffer *file = &self->packer.file;
    if (file->size == 0) return CENOTE_OK;
    CN_TRY(self->output.write(self->output.state, cn_buffer_bytes(file), err));
    self->written.size_bytes += file->size;
    file->size = 0;
    return CENOTE_OK;
}

static cenote_status writer_write(cn_writer *base, const cn_batch *batch, cenote_error *err) {
    avro_writer *self = (avro_writer *)base;
    for (size_t row = 0; row < batch->length; row++) {
        CN_TRY(cn_avro_encode_record(self->type, batch, row, &self->packer.block, err));
        CN_TRY(cn_avro_packer_add(&self->packer, err));
    }
    for (size_t i = 0; i < self->type->field_count; i++) CN_TRY(update_stats(self, i, &batch->children[i], err));
    self->written.row_count += (int64_t)batch->length;
    return drain(self, err);
}

static cenote_status writer_flush(cn_writer *base, cenote_error *err) {
    avro_writer *self = (avro_writer *)base;
    CN_TRY(cn_avro_packer_flush(&self->packer, err));
    CN_TRY(drain(self, err));
    cn_avro_packer_clear(&self->packer);
    return CENOTE_OK;
}

static uint64_t writer_size_bytes(const cn_writer *base) {
    const avro_writer *self = (const avro_writer *)base;
    return self->written.size_bytes + self->packer.file.size + self->packer.block.size;
}

static cenote_status writer_finish(cn_writer *base, cn_written *out, cenote_error *err) {
    CN_TRY(writer_flush(base, err));
    *out = ((avro_writer *)base)->written;
    return CENOTE_OK;
}

static void writer_close(cn_writer *base) {
    avro_writer *self = (avro_writer *)base;
    for (size_t i = 0; self->bounds && i < 2 * self->type->field_count; i++) cn_buffer_clear(&self->bounds[i]);
    cn_avro_packer_clear(&self->packer);
    cn_arena_clear(&self->arena);
    free(self);
}

/* A schema past the reader's limits would make a file that cannot be read back. */
static cenote_status check_readable(cn_bytes schema, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_avro_node *parsed;
    return cn_avro_schema_parse(schema, &arena, &parsed, err);
}

cenote_status cn_avro_open_writer(cenote_context *context, const cn_write_spec *spec, cn_output output, cn_writer **out,
                                  cenote_error *err) {
    CN_AUTO(cn_buffer) schema = {0};
    CN_TRY(cn_avro_schema_format(spec->type, &schema, err));
    CN_TRY(check_readable(cn_buffer_bytes(&schema), err));
    int64_t level;
    CN_TRY(cn_options_int(spec->options, "file.compression.zstd-level", 1, &level, err));

    avro_writer *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->base = (cn_writer){writer_write, writer_flush, writer_size_bytes, writer_finish, writer_close};
    self->type = spec->type;
    self->output = output;
    CN_AUTO(cn_writer_ref) writer = &self->base;
    CN_NEW(self->stats, &self->arena, spec->type->field_count, err);
    CN_NEW(self->bounds, &self->arena, 2 * spec->type->field_count, err);
    for (size_t i = 0; i < spec->type->field_count; i++) self->stats[i] = (cn_stats){CN_NULL_VALUE, CN_NULL_VALUE, 0};
    self->written.stats = self->stats;
    CN_TRY(cn_avro_packer_start(&self->packer, context, cn_buffer_bytes(&schema), cn_avro_codec_option(spec->options),
                                (int)level, err));
    *out = CN_MOVE(writer);
    return CENOTE_OK;
}
