/* options.c: turns the string options of the text formats into values, and refuses unknown ones. */
#include "format/text/options.h"

#include "base/nearest.h"
#include "column/type_text.h"
#include "format/text/spelling.h"

#define CHUNK_BYTES ((size_t)1 << 20)

bool cn_text_format_find(const char *name, cn_text_format *out) {
    static const struct {
        const char *name;
        cn_text_format format;
    } names[] = {{"csv", CN_TEXT_CSV},
                 {"tsv", CN_TEXT_TSV},
                 {"json", CN_TEXT_JSON},
                 {"jsonl", CN_TEXT_JSON_LINES},
                 {"ndjson", CN_TEXT_JSON_LINES},
                 {"table", CN_TEXT_TABLE},
                 {"debezium-json", CN_TEXT_DEBEZIUM}};
    for (size_t i = 0; i < CN_COUNT(names); i++) {
        if (!cn_equal_ignoring_case(cn_bytes_of(name), names[i].name)) continue;
        *out = names[i].format;
        return true;
    }
    return false;
}

static cenote_status check_keys(const cn_options *options, const char *known, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_names names;
    CN_TRY(cn_names_split(known, ',', &arena, &names, err));
    for (size_t i = 0; options && i < options->count; i++)
        if (cn_names_find(names, options->items[i].key) < 0)
            return cn_suggest(cn_fail(err, CENOTE_INVALID, "unknown text option '%s': expected one of %s",
                                      options->items[i].key, known),
                              cn_nearest_name(names, options->items[i].key), err);
    return CENOTE_OK;
}

static cenote_status parse_delimiter(const cn_options *options, char fallback, char *out, cenote_error *err) {
    const char *text = cn_options_text(options, "delimiter", NULL);
    if (text && (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0)) text = "\t";
    if (text && (strlen(text) != 1 || (uint8_t)text[0] > 0x7f || strchr("\r\n\"", text[0])))
        return cn_fail(err, CENOTE_INVALID,
                       "the delimiter '%s' must be 'tab' or one ASCII character, and no quote or line end", text);
    *out = *(text ? text : &fallback);
    return CENOTE_OK;
}

/* The text for null is never quoted, so it cannot hold what would need quotes. */
static cenote_status parse_null_text(const cn_options *options, char delimiter, const char **out, cenote_error *err) {
    *out = cn_options_text(options, "null", NULL);
    if (*out && (strpbrk(*out, "\r\n\"") || (delimiter && strchr(*out, delimiter))))
        return cn_fail(err, CENOTE_INVALID, "the text for null cannot hold a quote, a line end or the delimiter");
    return CENOTE_OK;
}

static cenote_status parse_count(const cn_options *options, const char *key, int64_t fallback, int64_t *out,
                                 cenote_error *err) {
    CN_TRY(cn_options_int(options, key, fallback, out, err));
    if (*out < 0 && cn_options_text(options, key, NULL))
        return cn_fail(err, CENOTE_INVALID, "the option %s cannot be negative", key);
    return CENOTE_OK;
}

static cenote_status parse_marks(const cn_options *options, cn_text_read_options *out, cenote_error *err) {
    int decimal, quote;
    CN_TRY(cn_options_choice(options, "decimal", (const char *const[]){"auto", ".", ",", NULL}, &decimal, err));
    CN_TRY(cn_options_choice(options, "quote", (const char *const[]){"\"", "'", "none", NULL}, &quote, err));
    out->decimal_mark = "\0.,"[decimal];
    out->quote = "\"'"[quote];
    CN_TRY(parse_delimiter(options, 0, &out->delimiter, err));
    if (out->delimiter && out->delimiter == out->quote)
        return cn_fail(err, CENOTE_INVALID, "the delimiter and the quote must differ");
    return parse_null_text(options, out->delimiter, &out->null_text, err);
}

cenote_status cn_text_read_options_parse(const cn_options *options, cn_arena *arena, cn_text_read_options *out,
                                         cenote_error *err) {
    CN_TRY(check_keys(
        options,
        "delimiter, quote, encoding, header, skip-lines, keep-empty-rows, null, date-format, decimal, types, not-null",
        err));
    *out = (cn_text_read_options){.encoding = cn_options_text(options, "encoding", NULL),
                                  .date_format = cn_options_text(options, "date-format", NULL),
                                  .chunk_bytes = CHUNK_BYTES};
    CN_TRY(parse_marks(options, out, err));
    if (out->date_format) CN_TRY(cn_date_format_check(out->date_format, err));
    bool header;
    CN_TRY(cn_options_bool(options, "header", true, &header, err));
    if (cn_options_text(options, "header", NULL)) out->header = header ? CN_HEADER_PRESENT : CN_HEADER_ABSENT;
    CN_TRY(parse_count(options, "skip-lines", -1, &out->skip_lines, err));
    CN_TRY(cn_options_bool(options, "keep-empty-rows", false, &out->keep_empty_rows, err));
    const char *not_null = cn_options_text(options, "not-null", NULL);
    if (not_null) CN_TRY(cn_names_split(not_null, ',', arena, &out->not_null, err));
    const char *types = cn_options_text(options, "types", NULL);
    return types ? cn_context(cn_type_parse_columns(types, arena, &out->types, err), err, "--types") : CENOTE_OK;
}

cenote_status cn_text_write_options_parse(const cn_options *options, cn_text_format format, cn_text_write_options *out,
                                          cenote_error *err) {
    CN_TRY(check_keys(options, "delimiter, header, null, escape-formulas, width", err));
    CN_TRY(parse_delimiter(options, format == CN_TEXT_TSV ? '\t' : ',', &out->delimiter, err));
    CN_TRY(parse_null_text(options, out->delimiter, &out->null_text, err));
    if (!out->null_text) out->null_text = format == CN_TEXT_TABLE ? "NULL" : "";
    CN_TRY(cn_options_bool(options, "header", true, &out->header, err));
    CN_TRY(cn_options_bool(options, "escape-formulas", false, &out->escape_formulas, err));
    int64_t width;
    CN_TRY(parse_count(options, "width", 0, &width, err));
    out->width = (size_t)width;
    return CENOTE_OK;
}
