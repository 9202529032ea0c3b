/* plain.c: the text files of format tables, and blob files. The first byte chooses a kind with its low two bits, and
 * the options or the column's type with the others. */
#include "base/compress.h"
#include "column/type_text.h"
#include "format/blob/blob.h"
#include "fuzz.h"
#include "table/plain/dialect.h"

#define PATH "/input"
enum { BATCH_ROWS = 50, MAX_BLOB_ROWS = 500 };
enum { KIND_CSV, KIND_JSON, KIND_TEXT, KIND_BLOB, KIND_COUNT };

static const char *const formats[] = {"csv", "json", "text"};
static const cenote_option dialects[][6] = {
    {{NULL, NULL}},
    {{"csv.mode", "failfast"}, {"json.ignore-parse-errors", "true"}},
    {{"csv.mode", "dropmalformed"}, {"csv.include-header", "true"}, {"csv.null-literal", "NULL"}},
    {{"delimiter", ";"}, {"quote", "'"}, {"escape", "^"}, {"lineSep", "||"}, {"json.ignore-parse-errors", "true"}},
    {{"csv.field-delimiter", "\t"}, {"csv.quote-character", ""}, {"lineSep", "\r\n"}},
    {{"csv.escape-character", ""}, {"header", "true"}, {"mode", "failfast"}, {"lineSep", "é"}},
    {{"csv.field-delimiter", " "}, {"quote", ""}, {"escape", ""}, {"nullvalue", "\\N"}},
    {{"csv.field-delimiter", "\n"}, {"csv.line-delimiter", ","}, {"text.line-delimiter", "aa"}},
};
static const char *const blob_columns[] = {
    "v BLOB",
    "v ARRAY<BLOB>",
    "v MAP<STRING, BLOB>",
    "v MAP<INT, BLOB>",
    "v MAP<BOOLEAN, BLOB>",
    "v MAP<DECIMAL(9, 2), BLOB>",
    "v MAP<DECIMAL(38, 10), BLOB>",
    "v MAP<TIME(3), BLOB>",
    "v MAP<DATE, BLOB>",
    "v MAP<TINYINT, BLOB>",
    "v MAP<BYTES, BLOB>",
    "v MAP<DOUBLE, BLOB>",
    "v MAP<TIMESTAMP(9), BLOB>",
    "v ARRAY<ARRAY<BLOB>>",
    "v STRING",
    "v ROW<b BLOB>",
};

static const cn_type *parse_columns(fuzz_trial *trial, const char *columns) {
    const cn_type *row;
    CN_ASSERT(cn_type_parse_columns(columns, &trial->arena, &row, NULL) == CENOTE_OK);
    return row;
}

static const cn_type *columns_for(fuzz_trial *trial, size_t kind, bool nested) {
    if (kind == KIND_TEXT) return parse_columns(trial, "line STRING");
    if (kind == KIND_CSV || !nested) return fuzz_scalars();
    return parse_columns(trial, "i INT NOT NULL, a ARRAY<ARRAY<STRING>>, m MAP<INT, BYTES>, k MAP<BYTES, DATE>, "
                                "r ROW<x DOUBLE, y ARRAY<ROW<z BOOLEAN>>>, u MULTISET<STRING>, c CHAR(2)");
}

static cenote_status read_lines(fuzz_trial *trial, size_t kind, size_t choice) {
    bool is_projected = choice & 8, is_nested = choice & 16;
    cn_schema schema = {.type = columns_for(trial, kind, is_nested)};
    cn_table_config config = {.schema = &schema, .partition.type = &(cn_type){.id = CN_TYPE_ROW}};
    cn_plain_dialect dialect;
    CN_TRY(cn_options_set_all(&config.options, &trial->arena, dialects[choice % CN_COUNT(dialects)], trial->err));
    CN_TRY(cn_options_set(&config.options, &trial->arena, "file.format", formats[kind], trial->err));
    CN_TRY(cn_plain_dialect_of(&config, false, &trial->arena, &dialect, trial->err));

    size_t *columns, count = 0;
    CN_NEW(columns, &trial->arena, dialect.columns.count, trial->err);
    for (size_t i = is_projected; i < dialect.columns.count; i += is_projected ? 4 : 1) columns[count++] = i;
    cn_read_spec spec = {.columns = columns, .column_count = count, .batch_rows = BATCH_ROWS};
    const cn_type *type;
    CN_SET(type, cn_type_project(&trial->arena, dialect.columns.type, columns, count), trial->err);

    CN_AUTO(cn_file_ref) file = NULL;
    CN_AUTO(cn_reader_ref) reader = NULL;
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_TRY(cn_store_put(trial->store, PATH, trial->input, CN_PUT_FRESH, trial->err));
    CN_TRY(cn_file_open(trial->store, PATH, -1, &file, trial->err));
    CN_TRY(cn_lines_reader_open(trial->context, &dialect, file, &reader, trial->err));
    CN_TRY(reader->read(reader, &spec, &stream, trial->err));
    return fuzz_drain(trial, type, stream);
}

/* Damage would otherwise never get past a record's checksum. */
static cn_bytes with_right_checksums(fuzz_trial *trial, const cn_blob_file *blobs) {
    uint8_t *content = (uint8_t *)fuzz_copy(trial, trial->input);
    for (size_t row = 0; row < blobs->row_count; row++) {
        if (blobs->sizes[row] < 0) continue;
        uint8_t *record = content + blobs->offsets[row];
        size_t size = (size_t)blobs->sizes[row] - sizeof(uint32_t);
        cn_store_le32(record + size, cn_crc32(0, (cn_bytes){record, size}));
    }
    return (cn_bytes){content, trial->input.size};
}

static cenote_status read_blobs(fuzz_trial *trial, size_t choice) {
    bool mends_checksums = choice & 16;
    const cn_type *row_type = parse_columns(trial, blob_columns[choice % CN_COUNT(blob_columns)]);
    CN_AUTO(cn_file_ref) file = NULL;
    CN_AUTO(cn_file_ref) mended = NULL;
    cn_blob_file blobs;
    CN_TRY(cn_store_put(trial->store, PATH, trial->input, CN_PUT_FRESH, trial->err));
    CN_TRY(cn_file_open(trial->store, PATH, -1, &file, trial->err));
    CN_TRY(cn_blob_file_open(file, &trial->arena, &blobs, trial->err));
    if (mends_checksums) {
        CN_TRY(cn_store_put(trial->store, "/mended", with_right_checksums(trial, &blobs), CN_PUT_FRESH, trial->err));
        CN_TRY(cn_file_open(trial->store, "/mended", -1, &mended, trial->err));
        blobs.file = mended;
    }
    CN_AUTO(cn_buffer) scratch = {0};
    CN_AUTO(cn_builder) rows = {0};
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_builder_init(trial->context, row_type, &rows, trial->err));
    for (size_t row = 0; row < CN_MIN(blobs.row_count, (size_t)MAX_BLOB_ROWS); row++) {
        if (!cn_blob_file_sets(&blobs, row)) continue;
        CN_TRY(cn_blob_file_append(&blobs, row, &scratch, rows.children, trial->err));
        CN_TRY(cn_builder_end(&rows, trial->err));
    }
    CN_TRY(cn_builder_finish(&rows, &batch, trial->err));
    scratch.size = 0;
    fuzz_use_batch(row_type, &batch, &scratch);
    return CENOTE_OK;
}

cenote_status fuzz_plain(fuzz_trial *trial) {
    size_t choice = fuzz_choose(trial, 128), kind = choice % KIND_COUNT;
    return kind == KIND_BLOB ? read_blobs(trial, choice / KIND_COUNT) : read_lines(trial, kind, choice / KIND_COUNT);
}
