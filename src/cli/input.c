/* input.c: passes the input flags on to the library's file reader. */
#include "cli/input.h"

#include "cli/output.h"

const cn_flag cn_input_flags[] = {
    {"input-format", CN_FLAG_TEXT, "csv|tsv|json|jsonl|parquet|avro|orc|debezium-json", "default: told from the file"},
    {"delimiter", CN_FLAG_TEXT, "CHARACTER", "what separates the input's cells, or 'tab'"},
    {"encoding", CN_FLAG_TEXT, "NAME", "utf-8, utf-16le, windows-1252 or any other that iconv knows"},
    {"quote", CN_FLAG_TEXT, "CHARACTER", "what quotes the input's cells: \", ' or 'none'"},
    {"header", CN_FLAG_SWITCH, NULL, "the input's first row holds names, though they look like values"},
    {"no-header", CN_FLAG_SWITCH, NULL, "the input's first row holds values"},
    {"skip-lines", CN_FLAG_NUMBER, "N", "ignore this many lines above the header"},
    {"null", CN_FLAG_TEXT, "TEXT", "the unquoted input text that means null"},
    {"date-format", CN_FLAG_TEXT, "FORMAT", "how dates are spelled, such as %d/%m/%Y"},
    {"decimal", CN_FLAG_TEXT, ".|,", "the decimal mark"},
    {"types", CN_FLAG_TEXT, "COLUMNS", "types in place of inferred ones, such as 'zip STRING'"},
    {"keep-empty-rows", CN_FLAG_SWITCH, NULL, "read a row of bare delimiters as nulls"},
    {"reject-file", CN_FLAG_TEXT, "FILE", "list bad rows of text here as CSV, and go on without them"},
    {0},
};

cenote_status cn_input_check(cn_session *session, size_t first) {
    CN_CLI_TRY(cn_session_at_most_one(session, (const char *const[]){"header", "no-header", NULL}));
    size_t uses = 0;
    for (size_t i = first; i < session->arguments.operand_count; i++)
        uses += strcmp(session->arguments.operands[i], "-") == 0;
    return uses > 1 ? cn_session_misuse(session, "standard input can be read only once") : CENOTE_OK;
}

cenote_status cn_input_open(cn_session *session, const char *const *files, const struct ArrowSchema *schema,
                            cn_rejects *rejects, struct ArrowArrayStream *out) {
    static const char *const passed_on[] = {"encoding", "quote", "skip-lines", "date-format", "decimal", "types"};
    const cn_arguments *arguments = &session->arguments;
    cn_cli_options format_options = {0};
    cn_output_text_options(session, &format_options);
    for (size_t i = 0; i < CN_CLI_COUNT(passed_on); i++)
        cn_cli_options_set(&format_options, &session->heap, passed_on[i], cn_flag_text(arguments, passed_on[i]));
    if (cn_flag_given(arguments, "header")) cn_cli_options_set(&format_options, &session->heap, "header", "true");
    if (cn_flag_given(arguments, "keep-empty-rows"))
        cn_cli_options_set(&format_options, &session->heap, "keep-empty-rows", "true");

    /* The key of a table that is yet to be made from this input. */
    if (!schema)
        cn_cli_options_set(&format_options, &session->heap, "not-null", cn_flag_text(arguments, "primary-key"));

    cenote_file_read_options options = CENOTE_FILE_READ_OPTIONS_INIT;
    options.format = cn_flag_text(arguments, "input-format");
    options.format_options = format_options.items;
    options.store_options = session->access.options;
    options.schema = schema;
    options.columns = cn_flag_names(arguments, "columns");
    options.where = cn_flag_text(arguments, "where");
    options.has_limit = cn_flag_given(arguments, "limit");
    options.limit = (uint64_t)cn_flag_number(arguments, "limit");
    options.monitor = session->monitor;
    options.fill_missing = cn_flag_given(arguments, "fill-missing");
    options.reject = rejects->path ? cn_rejects_add : NULL;
    options.user_data = rejects;
    return cenote_file_read_many(session->context, files, &options, out, &session->error);
}

cenote_status cn_input_schema(cn_session *session, struct ArrowArrayStream *rows, struct ArrowSchema *out) {
    int code = rows->get_schema(rows, out);
    return code == 0 ? CENOTE_OK : cenote_stream_error(rows, code, &session->error);
}
