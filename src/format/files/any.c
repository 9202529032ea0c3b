/* any.c: chooses between the text formats and those with types of their own. */
#include "format/files/any.h"

#include "column/ascii.h"

#define FORMAT_NAMES "csv, tsv, json, jsonl, parquet, avro or orc"

static bool take_suffix(cn_bytes *name, const char *suffix) {
    size_t size = strlen(suffix);
    if (name->size <= size || name->data[name->size - size - 1] != '.' ||
        !cn_equal_ignoring_case((cn_bytes){name->data + name->size - size, size}, suffix))
        return false;
    name->size -= size + 1;
    return true;
}

const char *cn_any_format_of_name(const char *path) {
    static const char *const extensions[][2] = {
        {"csv", "csv"},      {"tsv", "tsv"},   {"tab", "tsv"}, {"json", "json"},       {"jsonl", "jsonl"},
        {"ndjson", "jsonl"}, {"avro", "avro"}, {"orc", "orc"}, {"parquet", "parquet"}, {"pq", "parquet"}};
    cn_bytes name = cn_bytes_of(path);
    if (!take_suffix(&name, "gz")) take_suffix(&name, "zst");
    for (size_t i = 0; i < CN_COUNT(extensions); i++)
        if (take_suffix(&name, extensions[i][0])) return extensions[i][1];
    return NULL;
}

static cenote_status unknown_format(const char *format, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "unknown format '%s': expected " FORMAT_NAMES, format);
}

/* A header such as "ORCID,name" starts as ORC does, but goes on as text. */
static bool is_printable(cn_bytes head) {
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i] < ' ' && !strchr("\t\r\n", head.data[i] ? head.data[i] : 1)) return false;
    return true;
}

static cenote_status detect_format(cn_source *source, const char **out, cenote_error *err) {
    uint8_t head[64];
    size_t size;
    CN_TRY(cn_source_read(source, head, sizeof head, &size, err));
    cn_source_rewind(source);
    const cn_format *typed = is_printable((cn_bytes){head, size}) ? NULL : cn_format_detect((cn_bytes){head, size});
    *out = typed ? typed->name : cn_any_format_of_name(source->name);
    return CENOTE_OK;
}

cenote_status cn_any_reader_open(cenote_context *context, cn_source *source, const char *format,
                                 const cn_text_read_options *text_options, cn_reader **out, cenote_error *err) {
    if (!format) CN_TRY(detect_format(source, &format, err));
    cn_text_format text;
    if (!format || cn_text_format_find(format, &text))
        return cn_text_reader_open(context, source, format ? &text : NULL, text_options, out, err);
    const cn_format *typed = cn_format_find(format);
    if (!typed) return unknown_format(format, err);
    bool is_pipe = !source->file;
    CN_TRY(cn_source_spool(source, err));
    cenote_status status = typed->open_reader(context, source->file, out, err);
    return is_pipe ? cn_context(status, err, "%s", source->name) : status;
}

cenote_status cn_any_writer_open(cenote_context *context, const char *format, const cn_write_spec *spec,
                                 cn_output output, cn_writer **out, cenote_error *err) {
    cn_text_format text;
    if (cn_text_format_find(format, &text) && text != CN_TEXT_DEBEZIUM)
        return cn_text_writer_open(context, text, spec, output, out, err);
    const cn_format *typed = cn_format_find(format);
    if (!typed) return unknown_format(format, err);
    if (!typed->open_writer) return cn_fail(err, CENOTE_UNSUPPORTED, "%s files can be read but not written", format);
    return typed->open_writer(context, spec, output, out, err);
}
