/* consumer.c: `cenote consumer list`, `consumer set` and `consumer drop`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"
#include "cli/quantities.h"

static cenote_status run_list(cn_session *session) { return cn_output_listing(session, cenote_table_list_consumers); }

const cn_command cn_consumer_list_command = {
    .name = "consumer list",
    .operands = "TABLE",
    .summary = "Lists the saved positions of a table's readers",
    .example = "cenote consumer list shop.orders",
    .flags = {cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

static cenote_status run_set(cn_session *session) {
    const char *const *operands = session->arguments.operands;
    int64_t next_id;
    if (!cn_cli_parse_number(operands[2], &next_id) || next_id == 0)
        return cn_session_misuse(session, "NEXT is a snapshot id, from 1, not '%s'", operands[2]);
    CN_CLI_TRY(cn_session_open_table(session));
    return cenote_table_set_consumer(session->table, operands[1], next_id, &session->error);
}

const cn_command cn_consumer_set_command = {
    .name = "consumer set",
    .operands = "TABLE NAME NEXT",
    .summary = "Saves the snapshot that a reader takes next",
    .details = "Snapshots from NEXT on do not expire.",
    .example = "cenote consumer set shop.orders billing 12",
    .flags = {cn_branch_flags},
    .run = run_set,
};

static cenote_status run_drop(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_session_open_table(session));
    return cenote_table_drop_consumer(session->table, arguments->operands[1],
                                      cn_flag_given(arguments, "if-exists") ? CENOTE_IF_EXISTS : 0, &session->error);
}

const cn_command cn_consumer_drop_command = {
    .name = "consumer drop",
    .operands = "TABLE NAME",
    .summary = "Forgets a reader's position",
    .example = "cenote consumer drop shop.orders billing",
    .flags = {cn_branch_flags, cn_drop_flags},
    .run = run_drop,
};
