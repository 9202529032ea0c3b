/* definition.c: creates a table from flags, by its path or through the catalog. */
#include "cli/definition.h"

const cn_flag cn_definition_flags[] = {
    {"schema", CN_FLAG_TEXT, "COLUMNS", "such as 'id BIGINT, name STRING'; backticks quote a name"},
    {"primary-key", CN_FLAG_NAMES, "A,B", "the columns that identify a row"},
    {"partition-by", CN_FLAG_NAMES, "A,B", "the columns that divide the table into directories"},
    {"comment", CN_FLAG_TEXT, "TEXT", "what the table is for"},
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "a table option, such as bucket=4; repeats"},
    {0},
};

cenote_status cn_definition_create(cn_session *session, const struct ArrowSchema *schema, uint64_t flags) {
    const cn_arguments *arguments = &session->arguments;
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = cn_flag_text(arguments, "schema");
    definition.schema = schema;
    definition.primary_key = cn_flag_names(arguments, "primary-key");
    definition.partition_by = cn_flag_names(arguments, "partition-by");
    definition.options = cn_flag_pairs(arguments, "set");
    definition.comment = cn_flag_text(arguments, "comment");

    const char *name = arguments->operands[0];
    cenote_table *table;
    if (cn_is_table_path(name)) {
        CN_CLI_TRY(
            cenote_table_create(session->context, name, &session->access, &definition, flags, &table, &session->error));
    } else {
        CN_CLI_TRY(cn_session_open_catalog(session));
        flags |= CENOTE_WITH_DATABASE;
        cenote_status status =
            cenote_catalog_create_table(session->catalog, NULL, name, &definition, flags, &table, &session->error);
        /* A catalog server decides where a table goes, so there it must exist before its files can be written. */
        if (status == CENOTE_UNSUPPORTED && (flags & CENOTE_ON_COMMIT) && !cn_flag_given(arguments, "dry-run"))
            status = cenote_catalog_create_table(session->catalog, NULL, name, &definition,
                                                 flags & ~(uint64_t)CENOTE_ON_COMMIT, &table, &session->error);
        CN_CLI_TRY(status);
    }
    return cn_session_use_table(session, table);
}
