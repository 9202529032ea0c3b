/* cat.c: `cenote cat`. */
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/selection.h"

static const cn_flag cat_flags[] = {
    {"fill-missing", CN_FLAG_SWITCH, NULL, "give nulls to a column that only some of the files have"},
    {0},
};

static cenote_status run_cat(cn_session *session) {
    CN_CLI_TRY(cn_input_check(session, 0));
    __attribute__((cleanup(cn_rejects_close))) cn_rejects rejects = {0};
    CN_CLI_TRY(cn_rejects_open(session, &rejects));
    __attribute__((cleanup(cn_input_close))) struct ArrowArrayStream rows = {0};
    CN_CLI_TRY(cn_input_open(session, session->arguments.operands, NULL, &rejects, &rows));
    CN_CLI_TRY(cn_output_converted(session, &rows));
    return cn_rejects_finish(session, &rejects);
}

const cn_command cn_cat_command = {
    .name = "cat",
    .operands = "FILE...",
    .summary = "Prints or converts data files and manifests, outside any table",
    .details = "FILE is CSV, TSV, JSON, JSON Lines, Parquet, ORC or Avro; - is standard input.\n"
               "It may be a directory or a glob. The columns of several files are joined by name.\n"
               "--delimiter, --null and --no-header describe the input. For the output, use --set\n"
               "with delimiter=CHARACTER, null=TEXT or header=false.",
    .example = "cenote cat orders.csv --where 'total > 100' --output large.parquet",
    .flags = {cn_selection_flags, cat_flags, cn_input_flags, cn_output_flags, cn_conversion_flags},
    .run = run_cat,
};
