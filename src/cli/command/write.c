/* write.c: `cenote write`. All files go through one writer, so they make one commit or none. */
#include "cli/commands.h"
#include "cli/commit.h"
#include "cli/definition.h"
#include "cli/guard.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/terminal.h"

static const cn_flag write_flags[] = {
    {"overwrite", CN_FLAG_OPTIONAL, "all|dynamic",
     "replace the table or --partition; dynamic: partitions that get rows"},
    {"partition", CN_FLAG_PAIR, "KEY=VALUE", "the partition to write; rows outside it are refused; repeats"},
    {"fill-missing", CN_FLAG_SWITCH, NULL, "give a column that the input lacks its default, or null"},
    {"ignore-extra", CN_FLAG_SWITCH, NULL, "leave out a column that the table lacks"},
    {"row-kind-column", CN_FLAG_TEXT, "NAME", "an input column of +I, -U, +U and -D"},
    {"create", CN_FLAG_SWITCH, NULL, "make the table if it is missing, from the input and the next five flags"},
    {0},
};

static void close_writer(cenote_writer **writer) { cenote_writer_close(*writer); }

static const char *kind_column(const cn_arguments *arguments) {
    const char *named = cn_flag_text(arguments, "row-kind-column"), *format = cn_flag_text(arguments, "input-format");
    return !named && format && strcmp(format, "debezium-json") == 0 ? CENOTE_ROW_KIND_COLUMN : named;
}

static cenote_status read_flags(cn_session *session, cenote_write_options *options) {
    static const char *const defining[] = {"schema", "primary-key", "partition-by", "comment"};
    const cn_arguments *arguments = &session->arguments;
    for (size_t i = 0; i < CN_CLI_COUNT(defining); i++) CN_CLI_TRY(cn_session_needs(session, defining[i], "create"));
    CN_CLI_TRY(cn_input_check(session, 1));
    CN_CLI_TRY(cn_commit_options(session, options));
    const char *overwrite = cn_flag_text(arguments, "overwrite");
    options->partition = cn_flag_pairs(arguments, "partition");
    if (overwrite && *overwrite && options->partition)
        return cn_session_misuse(session, "--overwrite=%s and --partition cannot be used together", overwrite);
    if (overwrite) options->mode = strcmp(overwrite, "dynamic") == 0 ? CENOTE_OVERWRITE_DYNAMIC : CENOTE_OVERWRITE;
    options->fill_missing = cn_flag_given(arguments, "fill-missing");
    options->ignore_extra = cn_flag_given(arguments, "ignore-extra");
    options->row_kind_column = kind_column(arguments);
    return CENOTE_OK;
}

static cenote_status check_overwrite(cn_session *session) {
    const char *overwrite = cn_flag_text(&session->arguments, "overwrite");
    if (!overwrite || *overwrite || cn_flag_given(&session->arguments, "partition") || !session->info.partition_by[0])
        return CENOTE_OK;
    return cn_session_misuse(session, "the table is partitioned, so say what to replace: --partition KEY=VALUE, "
                                      "--overwrite=dynamic (the partitions that get rows) or --overwrite=all");
}

/* A view of `schema` that owns nothing, without the column of row kinds. */
static struct ArrowSchema stored_columns(cn_session *session, struct ArrowSchema schema) {
    const char *kinds = kind_column(&session->arguments);
    struct ArrowSchema **kept =
        (struct ArrowSchema **)cn_cli_alloc(&session->heap, (size_t)schema.n_children, sizeof(struct ArrowSchema *));
    int64_t count = 0;
    for (int64_t i = 0; i < schema.n_children; i++)
        if (!kinds || strcmp(schema.children[i]->name, kinds) != 0) kept[count++] = schema.children[i];
    schema.children = kept;
    schema.n_children = count;
    return schema;
}

/* If the columns must come from the input, all of that is left open in `rows`: standard input cannot be read twice. */
static cenote_status open_or_create(cn_session *session, cn_rejects *rejects, struct ArrowArrayStream *rows) {
    const uint64_t flags = CENOTE_IF_MISSING | CENOTE_ON_COMMIT;
    cenote_status status = cn_definition_create(session, NULL, flags);
    if (status == CENOTE_NOT_FOUND && !cn_flag_given(&session->arguments, "schema")) {
        __attribute__((cleanup(cn_input_release_schema))) struct ArrowSchema schema = {0};
        CN_CLI_TRY(cn_input_open(session, session->arguments.operands + 1, NULL, rejects, rows));
        CN_CLI_TRY(cn_input_schema(session, rows, &schema));
        struct ArrowSchema columns = stored_columns(session, schema);
        status = cn_definition_create(session, &columns, flags);
    }
    CN_CLI_TRY(status);
    CN_CLI_TRY(cn_session_adjust_table(session, NULL));
    if (session->info.is_new) cn_terminal_say("Schema of the new table: %s", session->info.columns);
    return CENOTE_OK;
}

static cenote_status open_existing(cn_session *session) {
    cenote_error *error = &session->error;
    cenote_status status = cn_session_open_table(session);
    bool is_plain_miss = status == CENOTE_NOT_FOUND && strcmp(error->resource_type, "TABLE") == 0 && !session->table &&
                         !strchr(session->arguments.operands[0], '$');
    if (is_plain_miss && !strstr(error->message, "did you mean")) cn_cli_extend_error(error, "; --create makes it");
    return status;
}

/* The writer does not know where its rows come from, so its complaints about them get the file's name here. */
static cenote_status name_file(cn_session *session, cenote_status status, const char *file) {
    cenote_error *error = &session->error;
    const char *name = strcmp(file, "-") == 0 ? "standard input" : file;
    if (status != CENOTE_INVALID || strstr(error->context, name) || strstr(error->message, name)) return status;
    const char *context = cn_cli_printf(&session->heap, "%s%s%s", name, *error->context ? ": " : "", error->context);
    snprintf(error->context, sizeof error->context, "%s", context);
    return status;
}

static cenote_status write_rows(cn_session *session, cenote_writer *writer, cn_rejects *rejects,
                                struct ArrowArrayStream *rows) {
    if (rejects->path && cn_flag_given(&session->arguments, "overwrite")) cn_rejects_watch(rejects, rows);
    return cenote_writer_write(writer, rows, &session->error);
}

/* `rows` is all the input, if that is already open. */
static cenote_status write_files(cn_session *session, cenote_writer *writer, cn_rejects *rejects,
                                 struct ArrowArrayStream *rows) {
    const char **files = session->arguments.operands + 1;
    if (rows->release) {
        cenote_status status = write_rows(session, writer, rejects, rows);
        return files[1] ? status : name_file(session, status, *files);
    }
    __attribute__((cleanup(cn_input_release_schema))) struct ArrowSchema schema = {0};
    CN_CLI_TRY(cenote_table_schema(session->table, &schema, &session->error));
    for (const char **file = files; *file; file++) {
        CN_CLI_TRY(cn_input_open(session, (const char *[]){*file, NULL}, &schema, rejects, rows));
        CN_CLI_TRY(name_file(session, write_rows(session, writer, rejects, rows), *file));
    }
    return CENOTE_OK;
}

static cenote_status run_write(cn_session *session) {
    cenote_write_options options;
    CN_CLI_TRY(read_flags(session, &options));
    __attribute__((cleanup(cn_rejects_close))) cn_rejects rejects = {0};
    CN_CLI_TRY(cn_rejects_open(session, &rejects));
    __attribute__((cleanup(cn_input_close))) struct ArrowArrayStream rows = {0};
    bool create = cn_flag_given(&session->arguments, "create");
    CN_CLI_TRY(create ? open_or_create(session, &rejects, &rows) : open_existing(session));
    CN_CLI_TRY(check_overwrite(session));

    __attribute__((cleanup(close_writer))) cenote_writer *writer = NULL;
    CN_CLI_TRY(cenote_writer_open(session->table, &options, &writer, &session->error));
    CN_CLI_TRY(write_files(session, writer, &rejects, &rows));
    CN_CLI_TRY(cn_rejects_finish(session, &rejects));
    if (options.mode != CENOTE_APPEND && rejects.count && !rejects.has_good_rows)
        return cn_cli_fail(&session->error, CENOTE_INVALID, "every row is bad, so nothing is overwritten");
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_CLI_TRY(cenote_writer_commit(writer, &result, &session->error));
    return cn_commit_report(session, &result, NULL);
}

const cn_command cn_write_command = {
    .name = "write",
    .operands = "TABLE FILE...",
    .summary = "Loads files into a table, as one commit",
    .details = "FILE is CSV, TSV, JSON, JSON Lines, Parquet, ORC or Avro; - is standard input. It may be a directory "
               "or a glob.\n"
               "Columns match by name, and folders named KEY=VALUE give columns too.\n"
               "On a primary key this upserts: files apply in order, and the last row of a key wins.\n"
               "Without --create, --set changes an option for this write only.",
    .example = "cenote write shop.orders orders.csv --create --primary-key id",
    .flags = {write_flags, cn_definition_flags, cn_branch_flags, cn_commit_flags, cn_dry_run_flags, cn_input_flags,
              cn_output_flags},
    .run = run_write,
};
