/* trial.c: the list of targets, and what they share. */
#include "base/utf8.h"
#include "column/type_text.h"
#include "format/text/render.h"
#include "fuzz.h"
#include "meta/schema.h"
#include "support/memory_store.h"

/* A small file may rightly hold billions of equal values. */
enum { MAX_BATCHES = 12, MAX_PRINTED_BYTES = 1 << 16 };

const fuzz_target fuzz_targets[] = {
    {"parquet", fuzz_parquet},
    {"orc", fuzz_orc},
    {"avro", fuzz_avro},
    {"csv", fuzz_csv},
    {"json", fuzz_json},
    {"plain", fuzz_plain},
    {"predicate", fuzz_predicate},
    {"type", fuzz_type},
    {"row", fuzz_row},
    {"variant", fuzz_variant},
    {"schema", fuzz_schema},
    {"snapshot", fuzz_snapshot},
    {"manifest", fuzz_manifest},
    {"file-index", fuzz_file_index},
    {"vector", fuzz_vector},
    {"message", fuzz_message},
    {"table", fuzz_table},
#if CENOTE_WITH_SERVER
    {"gateway", fuzz_gateway},
    {"catalog", fuzz_catalog},
#endif
    {NULL, NULL},
};

cenote_status fuzz_try(const fuzz_target *target, cn_bytes input, cenote_error *err) {
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = 1;
    options.disable_simd = input.size % 2;
    fuzz_trial trial = {.input = input, .err = err};
    *err = (cenote_error){0};
    CN_ASSERT(cenote_context_open(&options, &trial.context, err) == CENOTE_OK);
    trial.store = memory_store_open(trial.context);
    cenote_status status = target->run(&trial);
    CN_ASSERT(status == CENOTE_OK || (err->code == status && err->message[0]));
    cn_arena_clear(&trial.arena);
    cn_store_release(trial.store);
    cenote_context_close(trial.context);
    return status;
}

size_t fuzz_choose(fuzz_trial *trial, size_t count) {
    if (trial->input.size == 0) return 0;
    trial->input.size--;
    return *trial->input.data++ % count;
}

cn_bytes fuzz_take_until(fuzz_trial *trial, const char *separator) {
    cn_bytes taken = trial->input;
    if (taken.size == 0) return taken;
    const uint8_t *found = memmem(taken.data, taken.size, separator, strlen(separator));
    if (found) taken.size = (size_t)(found - taken.data);
    size_t used = taken.size + (found ? strlen(separator) : 0);
    trial->input = (cn_bytes){taken.data + used, trial->input.size - used};
    return taken;
}

char *fuzz_copy(fuzz_trial *trial, cn_bytes bytes) {
    char *copy = (char *)cn_arena_copy(&trial->arena, bytes.data, bytes.size);
    CN_ASSERT(copy);
    return copy;
}

const cn_type *fuzz_scalars(void) {
    static const char columns[] = "i INT, s STRING, l BIGINT, b BOOLEAN, t TINYINT, f FLOAT, d DOUBLE, "
                                  "m DECIMAL(9, 2), w DECIMAL(38, 10), y BYTES, day DATE, clock TIME(3), "
                                  "ms TIMESTAMP(3), ns TIMESTAMP(9), z TIMESTAMP(6) WITH LOCAL TIME ZONE";
    static cn_arena arena;
    static cn_schema schema;
    if (schema.type) return schema.type;
    cn_table_definition definition = {0};
    CN_ASSERT(cn_type_parse_columns(columns, &arena, &definition.type, NULL) == CENOTE_OK);
    CN_ASSERT(cn_schema_define(&definition, 0, &arena, &schema, NULL) == CENOTE_OK);
    return schema.type;
}

static void check_column(const cn_type *type, const cn_column *column) {
    CN_ASSERT(column->layout == cn_type_layout(type));
    if (column->null_count)
        CN_ASSERT(column->length - column->null_count == cn_bits_count(column->validity, 0, column->length));
    for (size_t row = 0; column->offsets && row < column->length; row++) {
        CN_ASSERT(0 <= column->offsets[row] && column->offsets[row] <= column->offsets[row + 1]);
        if (column->layout == CN_LAYOUT_LIST) {
            CN_ASSERT((size_t)column->offsets[row + 1] <= column->children->length);
        } else if (cn_type_is_string(type) && !cn_column_is_null(column, row)) {
            cn_bytes value = cn_column_bytes_at(column, row);
            CN_ASSERT(cn_utf8_valid_size(value) == value.size);
        }
    }
    CN_ASSERT(column->child_count == type->field_count);
    for (size_t i = 0; i < column->child_count; i++) {
        CN_ASSERT(column->layout != CN_LAYOUT_STRUCT || column->children[i].length == column->length);
        check_column(type->fields[i].type, &column->children[i]);
    }
}

void fuzz_use_batch(const cn_type *type, const cn_batch *batch, cn_buffer *text) {
    check_column(type, batch);
    for (size_t row = 0; row < batch->length && text->size < MAX_PRINTED_BYTES; row++)
        cn_render_json(type, batch, row, text);
}

cenote_status fuzz_drain(fuzz_trial *trial, const cn_type *type, cn_stream *stream) {
    CN_AUTO(cn_batch) batch = {0};
    CN_AUTO(cn_buffer) text = {0};
    for (int count = 0; count < MAX_BATCHES; count++) {
        CN_TRY(cn_stream_next(stream, &batch, trial->err));
        if (batch.length == 0) break;
        fuzz_use_batch(type, &batch, &text);
    }
    return CENOTE_OK;
}
