/* output.c: chooses the format and the destination of a command's rows. The library does the printing. */
#include "cli/output.h"

#include "cli/terminal.h"

#include <errno.h>
#include <unistd.h>

const cn_flag cn_output_flags[] = {
    {"format", CN_FLAG_TEXT, "table|csv|tsv|json|jsonl|parquet|avro", "default: table on a terminal, else csv"},
    {"output", CN_FLAG_TEXT, "FILE", "write the rows here, in the format of its extension"},
    {0},
};

#define ESCAPE_FORMULAS_FLAG \
    { "escape-formulas", CN_FLAG_SWITCH, NULL, "put ' before CSV text that a spreadsheet would run" }

const cn_flag cn_text_output_flags[] = {
    {"delimiter", CN_FLAG_TEXT, "CHARACTER", "what separates the output's CSV cells, or 'tab'"},
    {"null", CN_FLAG_TEXT, "TEXT", "the output text that stands for null"},
    {"no-header", CN_FLAG_SWITCH, NULL, "leave the column names out of the output"},
    ESCAPE_FORMULAS_FLAG,
    {0},
};

const cn_flag cn_conversion_flags[] = {
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "an option of the output format, such as file.compression=snappy; repeats"},
    ESCAPE_FORMULAS_FLAG,
    {0},
};

void cn_output_text_options(cn_session *session, cn_cli_options *options) {
    const cn_arguments *arguments = &session->arguments;
    cn_cli_options_set(options, &session->heap, "delimiter", cn_flag_text(arguments, "delimiter"));
    cn_cli_options_set(options, &session->heap, "null", cn_flag_text(arguments, "null"));
    if (cn_flag_given(arguments, "no-header")) cn_cli_options_set(options, &session->heap, "header", "false");
}

static bool is_format(const char *format, const char *name) { return format && strcmp(format, name) == 0; }

static cenote_status send_rows(cn_session *session, struct ArrowArrayStream *rows, cn_cli_options chosen,
                               cenote_monitor *monitor, const char *terminal_format) {
    if (cn_flag_given(&session->arguments, "escape-formulas"))
        cn_cli_options_set(&chosen, &session->heap, "escape-formulas", "true");
    cenote_file_write_options options = CENOTE_FILE_WRITE_OPTIONS_INIT;
    options.format = cn_flag_text(&session->arguments, "format");
    options.format_options = chosen.items;
    options.store_options = session->access.options;
    options.monitor = monitor;
    const char *file = cn_flag_text(&session->arguments, "output");
    if (file && strcmp(file, "-") != 0)
        return cenote_file_write(session->context, file, rows, &options, NULL, &session->error);

    if (isatty(STDOUT_FILENO)) {
        cn_terminal_stop_progress();
        if (is_format(options.format, "parquet") || is_format(options.format, "avro")) {
            rows->release(rows);
            return cn_session_misuse(session, "%s is not for a terminal: add --output FILE", options.format);
        }
        if (!options.format) options.format = terminal_format;
        unsigned width = cn_terminal_width(STDOUT_FILENO);
        if (width && is_format(options.format, "table"))
            cn_cli_options_set(&chosen, &session->heap, "width", cn_cli_printf(&session->heap, "%u", width));
        options.format_options = chosen.items;
    }
    return cenote_file_write_descriptor(session->context, STDOUT_FILENO, rows, &options, NULL, &session->error);
}

static cenote_status forgive_closed_pipe(cenote_status status) {
    return status == CENOTE_CANCELLED && !cn_terminal_signal() ? CENOTE_OK : status;
}

static cenote_status print(cn_session *session, struct ArrowArrayStream *rows, cn_cli_options chosen,
                           cenote_monitor *monitor) {
    return forgive_closed_pipe(send_rows(session, rows, chosen, monitor, "table"));
}

cenote_status cn_output_check_live(cn_session *session, const char *flag) {
    const char *format = cn_flag_text(&session->arguments, "format"),
               *file = cn_flag_text(&session->arguments, "output");
    if ((!file || strcmp(file, "-") == 0) &&
        (!format || is_format(format, "csv") || is_format(format, "tsv") || is_format(format, "jsonl")))
        return CENOTE_OK;
    return cn_session_misuse(session, "%s prints to standard output, as csv, tsv or jsonl", flag);
}

cenote_status cn_output_changes(cn_session *session, struct ArrowArrayStream *rows, bool live, bool *complete) {
    cn_cli_options chosen = {0};
    cn_output_text_options(session, &chosen);
    cenote_status status = send_rows(session, rows, chosen, session->monitor, live ? "csv" : "table");
    *complete = status == CENOTE_OK;
    return forgive_closed_pipe(status);
}

cenote_status cn_output_rows(cn_session *session, struct ArrowArrayStream *rows) {
    cn_cli_options chosen = {0};
    cn_output_text_options(session, &chosen);
    return print(session, rows, chosen, session->monitor);
}

cenote_status cn_output_converted(cn_session *session, struct ArrowArrayStream *rows) {
    cn_cli_options chosen = {0};
    cn_cli_options_set_all(&chosen, &session->heap, cn_flag_pairs(&session->arguments, "set"));
    return print(session, rows, chosen, session->monitor);
}

cenote_status cn_output_listing(cn_session *session,
                                cenote_status (*list)(cenote_table *, struct ArrowArrayStream *, cenote_error *)) {
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(list(session->table, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

cenote_status cn_output_row(cn_session *session, const cn_cell *cells, size_t count) {
    struct ArrowArrayStream rows;
    cn_cells_stream(&session->heap, cells, count, 1, &rows);
    return print(session, &rows, (cn_cli_options){0}, NULL);
}

cenote_status cn_output_number(cn_session *session, uint64_t number) {
    cn_terminal_stop_progress();
    if ((printf("%" PRIu64 "\n", number) > 0 && fflush(stdout) == 0) || errno == EPIPE) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_IO, "cannot write standard output: %s", strerror(errno));
}

cenote_status cn_output_text(cn_session *session, char *text) {
    size_t size = strlen(text);
    cn_terminal_stop_progress();
    cn_terminal_print(text);
    if (size && text[size - 1] != '\n') putchar('\n');
    bool done = fflush(stdout) == 0 && !ferror(stdout);
    int number = errno;
    cenote_free(text);
    if (done || number == EPIPE) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_IO, "cannot write standard output: %s", strerror(number));
}
