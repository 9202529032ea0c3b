/* partition.c: `cenote partition list`, `register`, `unregister` and `done`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"

static cenote_status run_list(cn_session *session) { return cn_output_listing(session, cenote_table_list_partitions); }

const cn_command cn_partition_list_command = {
    .name = "partition list",
    .operands = "TABLE",
    .summary = "Lists a table's partitions, as its catalog or else its files have them",
    .example = "cenote partition list shop.orders",
    .flags = {cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

/* Opens the table, and reads the operands after it. */
static cenote_status begin(cn_session *session, const cenote_option **out) {
    const cn_arguments *arguments = &session->arguments;
    cn_cli_options values = {0};
    for (size_t i = 1; i < arguments->operand_count; i++) {
        char *value = cn_cli_printf(&session->heap, "%s", arguments->operands[i]), *column = strsep(&value, "=");
        if (!value) return cn_session_misuse(session, "'%s' is not COLUMN=VALUE", column);
        cn_cli_options_set(&values, &session->heap, column, value);
    }
    *out = values.items;
    return cn_session_open_table(session);
}

static const cn_flag register_flags[] = {
    {"if-missing", CN_FLAG_SWITCH, NULL, "accept a partition that is already registered"},
    {0},
};

static cenote_status run_register(cn_session *session) {
    const cenote_option *values;
    CN_CLI_TRY(begin(session, &values));
    uint64_t flags = cn_flag_given(&session->arguments, "if-missing") ? CENOTE_IF_MISSING : 0;
    return cenote_table_register_partition(session->table, values, flags, &session->error);
}

const cn_command cn_partition_register_command = {
    .name = "partition register",
    .operands = "TABLE COLUMN=VALUE...",
    .summary = "Adds a partition to a REST catalog's list",
    .example = "cenote partition register logs.raw day=2026-01-02",
    .flags = {register_flags},
    .run = run_register,
};

static cenote_status run_unregister(cn_session *session) {
    const cenote_option *values;
    CN_CLI_TRY(begin(session, &values));
    uint64_t flags = cn_flag_given(&session->arguments, "if-exists") ? CENOTE_IF_EXISTS : 0;
    return cenote_table_unregister_partition(session->table, values, flags, &session->error);
}

const cn_command cn_partition_unregister_command = {
    .name = "partition unregister",
    .operands = "TABLE COLUMN=VALUE...",
    .summary = "Takes a partition off a REST catalog's list, and leaves its files",
    .example = "cenote partition unregister logs.raw day=2026-01-02",
    .flags = {cn_drop_flags},
    .run = run_unregister,
};

static cenote_status run_done(cn_session *session) {
    const cenote_option *values;
    CN_CLI_TRY(begin(session, &values));
    return cenote_table_mark_partition_done(session->table, values, &session->error);
}

const cn_command cn_partition_done_command = {
    .name = "partition done",
    .operands = "TABLE COLUMN=VALUE...",
    .summary = "Marks a partition in a REST catalog as complete",
    .example = "cenote partition done shop.orders day=2026-01-02",
    .flags = {cn_branch_flags},
    .run = run_done,
};
