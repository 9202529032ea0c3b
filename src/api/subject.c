/* subject.c: checks that a handle still stands for a table whose history can be worked on. */
#include "api/history.h"

/* A name can pass to another table while a handle is open. As for a commit, that shows in the handle's schema. */
static cenote_status confirm_table(const cn_table *ours, const cn_site *site, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_schema stored;
    bool is_other = strcmp(ours->site.root, site->root) != 0;
    if (!is_other && !cn_schema_is_plain(&ours->schema)) {
        cenote_status status = cn_schema_load(site, ours->schema.id, &scratch, &stored, err);
        if (status == CENOTE_OK)
            is_other = !cn_schema_same_layout(&stored, &ours->schema);
        else /* With no table there at all, the work itself says what is missing. */
            CN_TRY(status == CENOTE_NOT_FOUND ? cn_site_id_exists(site, "schema", 0, &is_other, err) : status);
    }
    if (!is_other) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT, "the table at %s was dropped, renamed or replaced after it was opened",
                   ours->site.root);
}

cenote_status cn_api_reopen_same(cenote_table *table, cenote_table **out, cenote_error *err) {
    CN_AUTO(cn_api_table_ref) latest = NULL;
    CN_TRY(cenote_table_reopen(table, NULL, NULL, &latest, err));
    const cn_table *ours = table->table, *theirs = latest->table;
    if (strcmp(ours->site.root, theirs->site.root) != 0 || !cn_schema_same_layout(&ours->schema, &theirs->schema))
        CN_TRY(confirm_table(ours, &theirs->site, err));
    if (out) *out = CN_MOVE(latest);
    return CENOTE_OK;
}

cenote_status cn_api_subject(const cenote_table *table, cn_subject *out, cenote_error *err) {
    if (table->system)
        return cn_fail(err, CENOTE_INVALID, "$%s is a system table, which has no history", table->system->name);
    if (cn_api_table_is_staged(table))
        return cn_fail(err, CENOTE_INVALID, "the table is created only with its first commit, so it has no history");
    if (!cn_api_history(table)->on_server) CN_TRY(confirm_table(table->table, &table->table->site, err));
    *out = (cn_subject){table->catalog, &table->identifier, table->table};
    return CENOTE_OK;
}
