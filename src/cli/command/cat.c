/* cat.c: `cenote cat`. Several files are joined into one stream, so that they make one output with one header. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/selection.h"

#include <errno.h>

typedef struct {
    cn_session *session;
    const char **file; /* the one that `rows` reads */
    struct ArrowArrayStream rows;
    struct ArrowSchema schema; /* of the first file */
    int64_t rows_left;         /* of --limit */
    cenote_error failure;
} joined_files;

static bool same_text(const char *a, const char *b) { return strcmp(a ? a : "", b ? b : "") == 0; }

/* Rows that may be null cannot join columns that promise not to be. */
static bool fits(const struct ArrowSchema *first, const struct ArrowSchema *later) {
    if (!same_text(first->format, later->format) || !same_text(first->name, later->name) ||
        first->n_children != later->n_children || (later->flags & ~first->flags & ARROW_FLAG_NULLABLE))
        return false;
    for (int64_t i = 0; i < first->n_children; i++)
        if (!fits(first->children[i], later->children[i])) return false;
    return true;
}

static cenote_status open_next_file(joined_files *joined) {
    cn_session *session = joined->session;
    cn_input_close(&joined->rows);
    CN_CLI_TRY(cn_input_open(session, *++joined->file, &joined->schema, &joined->rows));
    __attribute__((cleanup(cn_input_release_schema))) struct ArrowSchema schema = {0};
    CN_CLI_TRY(cn_input_schema(session, &joined->rows, &schema));
    if (fits(&joined->schema, &schema)) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_INVALID, "%s has other columns or types than %s", *joined->file,
                       session->arguments.operands[0]);
}

static cenote_status next_batch(joined_files *joined, struct ArrowArray *out) {
    for (out->release = NULL; joined->rows_left > 0;) {
        int code = joined->rows.get_next(&joined->rows, out);
        if (code != 0) return cenote_stream_error(&joined->rows, code, &joined->session->error);
        if (out->release) {
            if (out->length > joined->rows_left) out->length = joined->rows_left;
            joined->rows_left -= out->length;
            break;
        }
        if (!joined->file[1]) break;
        CN_CLI_TRY(open_next_file(joined));
    }
    return CENOTE_OK;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    joined_files *joined = stream->private_data;
    if (next_batch(joined, out) == CENOTE_OK) return 0;
    joined->failure = joined->session->error;
    return EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    joined_files *joined = stream->private_data;
    return joined->rows.release ? joined->rows.get_schema(&joined->rows, out) : EIO;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((joined_files *)stream->private_data)->failure.message;
}

static void release(struct ArrowArrayStream *stream) { stream->release = NULL; }

static void close_files(joined_files *joined) {
    cn_input_close(&joined->rows);
    cn_input_release_schema(&joined->schema);
}

static cenote_status run_cat(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_input_check(session, 0));
    __attribute__((cleanup(close_files))) joined_files joined = {.session = session, .file = arguments->operands};
    CN_CLI_TRY(cn_input_open(session, *joined.file, NULL, &joined.rows));
    if (arguments->operand_count == 1) return cn_output_converted(session, &joined.rows);

    CN_CLI_TRY(cn_input_schema(session, &joined.rows, &joined.schema));
    joined.rows_left = cn_flag_given(arguments, "limit") ? cn_flag_number(arguments, "limit") : INT64_MAX;
    struct ArrowArrayStream rows = {get_schema, get_next, get_last_error, release, &joined};
    cenote_status status = cn_output_converted(session, &rows);
    if (joined.failure.code == CENOTE_OK) return status;
    session->error = joined.failure;
    return joined.failure.code;
}

const cn_command cn_cat_command = {
    .name = "cat",
    .operands = "FILE...",
    .summary = "Prints or converts data files and manifests, outside any table",
    .details = "FILE is CSV, TSV, JSON, JSON Lines, Parquet, ORC or Avro; - is standard input.\n"
               "Several files must have the same columns.",
    .example = "cenote cat orders.csv --where 'total > 100' --output large.parquet",
    .flags = {cn_selection_flags, cn_input_flags, cn_output_flags, cn_conversion_flags},
    .run = run_cat,
};
