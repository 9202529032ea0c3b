/* subject.c: checks that a handle still stands for a table whose history can be worked on. */
#include "api/history.h"

#include "meta/stored_schema.h"

/* A name can pass to another table while a handle is open. As for a commit, that shows in the handle's schema. */
static cenote_status confirm_table(const cn_table *ours, const cn_site *site, cenote_error *err) {
    cn_schema_fate fate = CN_SCHEMA_STANDS;
    bool is_other = strcmp(ours->site.root, site->root) != 0;
    if (!is_other && !cn_schema_is_plain(&ours->schema)) CN_TRY(cn_schema_find_fate(site, &ours->schema, &fate, err));
    is_other |= fate == CN_SCHEMA_REPLACED;
    /* With no table there at all, the work itself says what is missing. */
    if (fate == CN_SCHEMA_GONE) CN_TRY(cn_site_id_exists(site, "schema", 0, &is_other, err));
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
