/* doctor.c: `cenote doctor`. */
#include "cli/commands.h"
#include "cli/output.h"

static cenote_status print_findings(cn_session *session, struct ArrowArrayStream *rows, uint64_t failures) {
    CN_CLI_TRY(cn_output_rows(session, rows));
    if (failures == 0) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_IO, "%" PRIu64 " check%s failed", failures, failures == 1 ? "" : "s");
}

static cenote_status check_warehouse(cn_session *session) {
    struct ArrowArrayStream rows;
    uint64_t failures;
    if (!session->catalog) CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(cenote_catalog_doctor(session->catalog, &rows, &failures, &session->error));
    return print_findings(session, &rows, failures);
}

static cenote_status run_doctor(cn_session *session) {
    if (session->arguments.operand_count == 0) {
        if (cn_flag_given(&session->arguments, "branch")) return cn_session_misuse(session, "--branch needs a TABLE");
        return check_warehouse(session);
    }
    cenote_status opened = cn_session_open_table(session);
    if (session->catalog && (opened == CENOTE_IO || opened == CENOTE_DENIED)) {
        /* The warehouse's findings say why the table could not be opened. */
        cenote_error cause = session->error;
        if (check_warehouse(session) == CENOTE_OK) session->error = cause;
    }
    CN_CLI_TRY(opened);
    struct ArrowArrayStream rows;
    uint64_t failures;
    CN_CLI_TRY(cenote_table_doctor(session->table, &rows, &failures, &session->error));
    return print_findings(session, &rows, failures);
}

const cn_command cn_doctor_command = {
    .name = "doctor",
    .operands = "[TABLE]",
    .summary = "Checks access, atomic create, and whether other writers make a table unsafe",
    .details = "It writes, races for and deletes a few hidden files. The exit status is 1 if a check fails.",
    .example = "cenote -w s3://lake/warehouse doctor shop.orders",
    .flags = {cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_doctor,
};
