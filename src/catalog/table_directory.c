/* table_directory.c: creates and deletes a table on a store.
 * I1. A table may have been created in a directory that holds other things. Deleting it spares them.
 * I2. History goes first and schemas last, so an interrupted drop can be run again, and a table that is later created
 *     under the same name inherits no snapshot. */
#include "catalog/table_directory.h"

#include "history/forward_trace.h"

/* In the order of deletion. Data directories go between these and "schema". */
static const char *const metadata_directories[] = {"branch",   "tag",   "consumer",   "snapshot", "changelog",
                                                   "manifest", "index", "statistics", "service",  CN_FORWARD_TRACES};

static cenote_status has_numbered_file(const cn_site *site, const char *kind, bool *out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, kind, &arena, &ids, err));
    *out = ids.count > 0;
    return CENOTE_OK;
}

cenote_status cn_table_directory_exists(const cn_site *site, bool *out, cenote_error *err) {
    return has_numbered_file(site, "schema", out, err);
}

cenote_status cn_table_directory_has_remains(const cn_site *site, bool *out, cenote_error *err) {
    CN_TRY(cn_table_directory_exists(site, out, err));
    return *out ? CENOTE_OK : has_numbered_file(site, "snapshot", out, err);
}

cenote_status cn_table_directory_create(const cn_site *site, const cn_schema *schema, cenote_error *err) {
    /* Snapshots are looked for first: a rival's appear only after its schema, so they cannot pass for remains. */
    bool has_snapshots, exists;
    CN_TRY(has_numbered_file(site, "snapshot", &has_snapshots, err));
    CN_TRY(cn_table_directory_exists(site, &exists, err));
    if (exists) return cn_fail(err, CENOTE_EXISTS, "%s is already a table", site->root);
    if (has_snapshots)
        return cn_fail(err, CENOTE_CORRUPT, "%s has snapshots but no schema: drop these remains of a table first",
                       site->root);
    return cn_schema_create(site, schema, err);
}

static cenote_status delete_child(const cn_site *site, const char *name, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_SET(path, cn_arena_printf(&arena, "%s/%s", site->root, name), err);
    return cn_store_delete_tree(site->store, path, err);
}

/* `schema` is NULL if it cannot be read; then any partition column's directory counts. */
static bool is_data_directory(const char *name, const cn_schema *schema) {
    if (cn_starts_with(name, "bucket-")) return true;
    if (!schema) return strchr(name, '=') != NULL;
    if (strcmp(name, cn_options_text(&schema->options, "data-file.path-directory", "")) == 0) return true;
    return schema->partition_keys.count > 0 && strchr(name, '=');
}

static cenote_status delete_children(const cn_site *site, const cn_schema *schema, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    for (size_t i = 0; i < CN_COUNT(metadata_directories); i++)
        CN_TRY(delete_child(site, metadata_directories[i], err));
    cn_listing listing;
    CN_TRY(cn_store_list(site->store, site->root, false, &arena, &listing, err));
    const char *kept = NULL;
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++) {
        if (entry->is_directory && is_data_directory(entry->name, schema))
            CN_TRY(delete_child(site, entry->name, err));
        else if (strcmp(entry->name, "schema") != 0)
            kept = entry->name;
    }
    CN_TRY(delete_child(site, "schema", err));
    if (kept)
        cn_log(site->context, CENOTE_LOG_WARNING, "kept %s, because %s in it was not the table's", site->root, kept);
    else
        cn_store_prune_directory(site->store, site->root);
    return CENOTE_OK;
}

cenote_status cn_table_directory_delete(const cn_site *site, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_schema schema;
    cenote_status status = cn_schema_latest(site, &arena, &schema, err);
    if (status == CENOTE_IO || status == CENOTE_DENIED || status == CENOTE_NO_MEMORY) return status;
    return cn_context(delete_children(site, status == CENOTE_OK ? &schema : NULL, err), err,
                      "the drop stopped part way; run it again");
}
