/* files.c: data files and text files. The input of a text format starts with a byte that chooses its options. */
#include "column/expression.h"
#include "column/type_text.h"
#include "format/files/any.h"
#include "format/text/render.h"
#include "fuzz.h"

#define PATH "/input"
enum { BATCH_ROWS = 50, MAX_SELECTED_ROWS = 1 << 16 };

static cenote_status read_rows(fuzz_trial *trial, cn_reader *reader, cn_read_spec spec, cn_batch *first) {
    CN_AUTO(cn_stream_ref) stream = NULL;
    size_t *columns;
    CN_NEW(columns, &trial->arena, reader->type->field_count, trial->err);
    for (size_t i = 0; i < reader->type->field_count; i++) columns[i] = i;
    spec.columns = columns;
    spec.column_count = reader->type->field_count;
    spec.batch_rows = BATCH_ROWS;
    CN_TRY(reader->read(reader, &spec, &stream, trial->err));
    return first ? cn_stream_next(stream, first, trial->err) : fuzz_drain(trial, reader->type, stream);
}

/* A filter on a value that the file has brings in its statistics and indexes. */
static const cn_predicate *filter_from(fuzz_trial *trial, const cn_type *type, const cn_batch *rows) {
    static const cn_predicate_op ops[] = {CN_PREDICATE_EQUAL, CN_PREDICATE_GREATER, CN_PREDICATE_LESS_EQUAL};
    if (rows->length == 0 || type->field_count == 0) return NULL;
    size_t choice = 0;
    for (size_t i = 0; i < trial->input.size; i += 16) choice += trial->input.data[i];
    size_t column = choice % type->field_count, row = rows->length - 1;
    const cn_field *field = &type->fields[column];
    const cn_expression *leaf = cn_expression_leaf(&trial->arena, CN_PREDICATE_IS_NULL, field->name, NULL, 0);
    if (!cn_column_is_null(&rows->children[column], row)) {
        CN_AUTO(cn_buffer) text = {0};
        cn_render_plain(field->type, &rows->children[column], row, &text);
        cn_literal value = cn_literal_text(&trial->arena, cn_buffer_bytes(&text));
        leaf = cn_expression_leaf(&trial->arena, ops[choice / 7 % CN_COUNT(ops)], field->name, &value, 1);
    }
    const cn_predicate *filter;
    return cn_expression_bind(leaf, type, &trial->arena, &filter, NULL) == CENOTE_OK ? filter : NULL;
}

static cenote_status read_data_file(fuzz_trial *trial, const char *format) {
    CN_AUTO(cn_file_ref) file = NULL;
    CN_AUTO(cn_reader_ref) reader = NULL;
    CN_AUTO(cn_batch) first = {0};
    CN_TRY(cn_store_put(trial->store, PATH, trial->input, CN_PUT_FRESH, trial->err));
    CN_TRY(cn_file_open(trial->store, PATH, -1, &file, trial->err));
    CN_TRY(cn_format_find(format)->open_reader(trial->context, file, &reader, trial->err));
    CN_TRY(read_rows(trial, reader, (cn_read_spec){0}, &first));
    cenote_status whole = read_rows(trial, reader, (cn_read_spec){0}, NULL);
    if (reader->row_count < 0 || reader->row_count > MAX_SELECTED_ROWS) return whole;
    cenote_error first_failure = *trial->err;
    cn_read_spec spec = {.filter = filter_from(trial, reader->type, &first)};
    if (trial->input.size % 3 == 0) {
        size_t size = cn_bits_size((size_t)reader->row_count);
        uint8_t *bits;
        CN_NEW(bits, &trial->arena, size + CN_PADDING, trial->err);
        for (size_t i = size / 2; i < size; i++) bits[i] = 0x75;
        spec.selection = bits;
    }
    CN_TRY(read_rows(trial, reader, spec, NULL));
    *trial->err = first_failure;
    return whole;
}

cenote_status fuzz_parquet(fuzz_trial *trial) { return read_data_file(trial, "parquet"); }
cenote_status fuzz_orc(fuzz_trial *trial) { return read_data_file(trial, "orc"); }
cenote_status fuzz_avro(fuzz_trial *trial) { return read_data_file(trial, "avro"); }

static cenote_status skip_row(void *user_data, const cenote_rejected_row *row, cenote_error *err) {
    (void)err;
    fuzz_copy(user_data, row->text);
    return CENOTE_OK;
}

static cenote_status read_text_file(fuzz_trial *trial, const char *format, size_t choice) {
    CN_AUTO(cn_source) source = {0};
    CN_AUTO(cn_reader_ref) reader = NULL;
    cn_text_read_options options;
    CN_TRY(cn_text_read_options_parse(&(cn_options){0}, &trial->arena, &options, trial->err));
    if (choice & 1) options.schema = fuzz_scalars();
    if (choice & 2) options.chunk_bytes = 64;
    if (choice & 4) {
        options.reject = skip_row;
        options.reject_data = trial;
    }
    if (choice & 8) options.date_format = "%d/%m/%Y";
    CN_TRY(cn_store_put(trial->store, PATH, trial->input, CN_PUT_FRESH, trial->err));
    CN_TRY(cn_source_open(trial->store, PATH, NULL, &trial->arena, &source, trial->err));
    CN_TRY(cn_any_reader_open(trial->context, &source, format, &options, &reader, trial->err));
    return read_rows(trial, reader, (cn_read_spec){0}, NULL);
}

cenote_status fuzz_csv(fuzz_trial *trial) {
    size_t choice = fuzz_choose(trial, 32);
    return read_text_file(trial, choice < 16 ? "csv" : NULL, choice);
}

cenote_status fuzz_json(fuzz_trial *trial) {
    size_t choice = fuzz_choose(trial, 32);
    return read_text_file(trial, choice < 16 ? "json" : "debezium-json", choice);
}
