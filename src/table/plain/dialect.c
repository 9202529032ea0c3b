/* dialect.c: reads a format table's options, and single values from text. */
#include "table/plain/dialect.h"

#include "base/base64.h"
#include "column/ascii.h"
#include "column/java_text.h"
#include "column/type_text.h"
#include "column/value_text.h"

#include <strings.h>

static cenote_status choose_columns(const cn_table_config *config, cn_arena *arena, cn_column_set *out,
                                    cenote_error *err) {
    const cn_type *row = config->schema->type;
    size_t *indexes, count = 0;
    CN_NEW(indexes, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++)
        if (cn_type_find_name(config->partition.type, row->fields[i].name) < 0) indexes[count++] = i;
    if (cn_table_has_key(config) || count == 0)
        return cn_fail(err, CENOTE_INVALID, "a format table has no primary key, and a column besides its partitions");
    *out = (cn_column_set){indexes, count, NULL};
    CN_SET(out->type, cn_type_project(arena, row, indexes, count), err);
    return CENOTE_OK;
}

/* Each CSV option also has an older name. */
static cenote_status csv_character(const cn_options *options, const char *key, const char *older_key,
                                   const char *fallback, char *out, cenote_error *err) {
    const char *text = cn_options_text(options, key, cn_options_text(options, older_key, fallback));
    *out = *text;
    if (strlen(text) <= 1 && (uint8_t)*text < 0x80) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s=%s is not supported: it must be one ASCII character", key, text);
}

static cenote_status read_csv_options(const cn_options *options, cn_plain_dialect *out, cenote_error *err) {
    static const char *const modes[] = {"permissive", "dropmalformed", "failfast", NULL};
    const char *delimiter = cn_options_text(options, "seq", cn_options_text(options, "delimiter", ","));
    int mode;
    CN_TRY(csv_character(options, "csv.field-delimiter", "field-delimiter", delimiter, &out->delimiter, err));
    CN_TRY(csv_character(options, "csv.quote-character", "quote", "\"", &out->quote, err));
    CN_TRY(csv_character(options, "csv.escape-character", "escape", "\\", &out->escape, err));
    CN_TRY(cn_options_bool(options, "header", false, &out->has_header, err));
    CN_TRY(cn_options_bool(options, "csv.include-header", out->has_header, &out->has_header, err));
    CN_TRY(cn_options_choice(options, cn_options_text(options, "csv.mode", NULL) ? "csv.mode" : "mode", modes, &mode,
                             err));
    out->on_malformed = (cn_malformed)mode;
    out->null_text =
        cn_bytes_of(cn_options_text(options, "csv.null-literal", cn_options_text(options, "nullvalue", "")));
    if (!out->delimiter || out->delimiter == out->quote || out->delimiter == out->escape ||
        (out->quote && out->quote == out->escape))
        return cn_fail(err, CENOTE_INVALID, "a CSV table's delimiter, quote and escape character must all differ");
    for (const cn_field *field = out->columns.type->fields; field < out->columns.type->fields + out->columns.count;
         field++)
        if (cn_type_is_nested(field->type))
            return cn_fail(err, CENOTE_UNSUPPORTED, "CSV cannot hold %s, in column %s", cn_type_name(field->type).text,
                           field->name);
    return CENOTE_OK;
}

static cenote_status read_line_options(const cn_options *options, const char *name, cn_arena *arena,
                                       cn_plain_dialect *out, cenote_error *err) {
    const char *key;
    CN_SET(key, cn_arena_printf(arena, "%s.line-delimiter", name), err);
    out->line_end = cn_bytes_of(cn_options_text(options, key, cn_options_text(options, "lineSep", "\n")));
    if (out->line_end.size == 0) return cn_fail(err, CENOTE_INVALID, "option %s is empty", key);
    if (strcmp(name, "csv") == 0) return read_csv_options(options, out, err);
    if (strcmp(name, "json") == 0) {
        bool lenient;
        CN_TRY(cn_options_bool(options, "json.ignore-parse-errors", false, &lenient, err));
        out->kind = CN_LINES_JSON;
        out->on_malformed = lenient ? CN_MALFORMED_NULL : CN_MALFORMED_FAIL;
        return CENOTE_OK;
    }
    out->kind = CN_LINES_TEXT;
    if (out->columns.count == 1 && cn_type_is_string(out->columns.type->fields->type)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "file.format=text needs one STRING column besides the partitions");
}

static cenote_status choose_codec(const char *compression, cn_arena *arena, cn_plain_dialect *out, cenote_error *err) {
    bool is_gzip = strcasecmp(compression, "gzip") == 0;
    if (strcasecmp(compression, "none") == 0) return CENOTE_OK;
    if (!is_gzip && strcasecmp(compression, "zstd") != 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "writing %s with file.compression=%s is not supported", out->extension,
                       compression);
    out->codec = is_gzip ? CN_CODEC_GZIP : CN_CODEC_ZSTD;
    CN_SET(out->extension, cn_arena_printf(arena, "%s.%s", out->extension, is_gzip ? "gz" : "zst"), err);
    return CENOTE_OK;
}

cenote_status cn_plain_dialect_of(const cn_table_config *config, bool to_write, cn_arena *arena, cn_plain_dialect *out,
                                  cenote_error *err) {
    const cn_options *options = &config->options;
    const char *name;
    CN_TRY(cn_option_at_level(options, "file.format", 0, "parquet", arena, &name, err));
    *out = (cn_plain_dialect){.format = cn_format_find(name), .extension = name};
    CN_TRY(choose_columns(config, arena, &out->columns, err));
    bool is_lines = strcmp(name, "csv") == 0 || strcmp(name, "json") == 0 || strcmp(name, "text") == 0;
    if (!is_lines && (!out->format || (to_write && !out->format->open_writer)))
        return cn_fail(err, CENOTE_UNSUPPORTED, "%s a format table with file.format=%s is not supported",
                       to_write ? "writing" : "reading", name);
    if (is_lines) CN_TRY(read_line_options(options, name, arena, out, err));
    if (!to_write) return CENOTE_OK;
    const char *compression = is_lines ? "none" : strcmp(name, "parquet") == 0 ? "snappy" : "zstd";
    static const char *const keys[] = {"compression", "format-table.file.compression", "file.compression"};
    for (size_t i = 0; i < CN_COUNT(keys); i++) compression = cn_options_text(options, keys[i], compression);
    if (is_lines) return choose_codec(compression, arena, out, err);
    CN_TRY(cn_options_set_all(&out->write_options, arena, options->items, err));
    return cn_options_set(&out->write_options, arena, "file.compression", compression, err);
}

static bool parse_binary(cn_bytes text, cn_buffer *scratch, cn_value *out) {
    size_t start = scratch->size;
    bool parsed = cn_base64_decode(text, scratch);
    out->bytes = (cn_bytes){scratch->data + start, scratch->size - start};
    return parsed;
}

bool cn_plain_parse_scalar(const cn_type *type, cn_bytes text, cn_buffer *scratch, cn_value *out) {
    *out = (cn_value){.bytes = text};
    if (cn_type_is_string(type)) return true;
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) return parse_binary(text, scratch, out);
    if (type->id == CN_TYPE_BOOLEAN) {
        out->integer = cn_equal_ignoring_case(text, "true");
        return out->integer || cn_equal_ignoring_case(text, "false");
    }
    if (type->id == CN_TYPE_DOUBLE && cn_text_to_double(text, &out->real)) return true;
    if (!cn_type_is_integer(type)) return cn_java_parse(type, text, out);
    int64_t limit = INT64_MAX >> (64 - 8 * cn_type_width(type));
    return cn_text_to_int(text, &out->integer) && out->integer <= limit && out->integer >= -limit - 1;
}
