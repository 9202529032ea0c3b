/* jdbc.c: keeps the database's names and the warehouse's directories in step.
 * I1. The directory changes first and the rows second, and running the same command again finishes the work.
 * I2. A directory that the catalog does not list is never overwritten or deleted. */
#include "catalog/jdbc/jdbc.h"

#include "catalog/filesystem.h"
#include "catalog/jdbc/lock.h"
#include "catalog/jdbc/names.h"
#include "catalog/table_directory.h"
#include "meta/hold.h"
#include "store/uri.h"

#include <strings.h>

#define PROPERTY_PREFIX "jdbc."

typedef struct {
    cn_registry registry;
    bool locks, copies_properties;
    cn_jdbc_lock_settings lock_settings;
    cn_catalog_ops ops;
    cn_history_ops history;
} jdbc_catalog;

static const jdbc_catalog *state_of(const cenote_catalog *catalog) { return catalog->state; }
static const cn_registry *registry_of(const cenote_catalog *catalog) { return &state_of(catalog)->registry; }

static const char *lock_id(const cenote_catalog *catalog, const cn_identifier *table, cn_arena *arena) {
    return cn_arena_printf(arena, "%s.%s.%s%s%s", registry_of(catalog)->key, table->database, table->table,
                           table->branch ? "$branch_" : "", table->branch ? table->branch : "");
}

/* Gives NULL if locking is off. `second` may be NULL. */
static cenote_status open_lock(const cenote_catalog *catalog, const cn_identifier *first, const cn_identifier *second,
                               cn_commit_lock **out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const jdbc_catalog *self = state_of(catalog);
    const char *first_id, *second_id = NULL;
    *out = NULL;
    if (!self->locks) return CENOTE_OK;
    CN_SET(first_id, lock_id(catalog, first, &arena), err);
    if (second) CN_SET(second_id, lock_id(catalog, second, &arena), err);
    return cn_jdbc_lock_open(catalog->context, self->registry.sql, self->lock_settings, first_id, second_id, out, err);
}

typedef struct {
    cn_commit_lock *lock;
    cn_hold hold;
} name_lock;

static void name_lock_clear(name_lock *self) {
    cn_hold_clear(&self->hold);
    cn_jdbc_lock_close(self->lock);
}

static cenote_status lock_names(const cenote_catalog *catalog, const cn_identifier *first, const cn_identifier *second,
                                name_lock *out, cenote_error *err) {
    CN_TRY(open_lock(catalog, first, second, &out->lock, err));
    if (out->lock) CN_TRY(out->lock->acquire(out->lock, err));
    out->hold.lock = out->lock;
    return CENOTE_OK;
}

static cenote_status list_databases(cenote_catalog *catalog, cn_arena *arena, cn_names *out, cenote_error *err) {
    return cn_registry_list_databases(registry_of(catalog), arena, out, err);
}

static cenote_status list_tables(cenote_catalog *catalog, const char *database, cn_arena *arena, cn_names *out,
                                 cenote_error *err) {
    return cn_registry_list_tables(registry_of(catalog), database, arena, out, err);
}

static cenote_status check_database(cenote_catalog *catalog, const char *database, cenote_error *err) {
    return cn_registry_check_database(registry_of(catalog), database, err);
}

static cenote_status create_database(cenote_catalog *catalog, const char *database, const cenote_option *properties,
                                     cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_options all = {0};
    const char *path;
    CN_SET(path, cn_filesystem_database_path(catalog, database, &arena), err);
    CN_TRY(cn_options_set_all(&all, &arena, (const cenote_option[]){{"exists", "true"}, {"location", path}, {0}}, err));
    CN_TRY(cn_options_set_all(&all, &arena, properties, err));
    return cn_registry_add_database(registry_of(catalog), database, &all, err);
}

static cenote_status drop_database(cenote_catalog *catalog, const char *database, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_SET(path, cn_filesystem_database_path(catalog, database, &arena), err);
    CN_TRY(cn_registry_remove_database(registry_of(catalog), database, err));
    cn_store_prune_directory(catalog->store, path);
    return CENOTE_OK;
}

static cenote_status refuse_missing(const cenote_catalog *catalog, const cn_identifier *identifier, cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT,
                   "the catalog lists table %s, but %s does not have it; check the warehouse, or repeat the drop or "
                   "rename that was cut short",
                   cn_identifier_name(identifier).text, catalog->warehouse);
}

static cenote_status load_table(cenote_catalog *catalog, const cn_identifier *identifier, cn_arena *arena,
                                cn_table_place *place, cn_schema *schema, cenote_error *err) {
    CN_TRY(cn_registry_check_table(registry_of(catalog), identifier, err));
    cenote_status status = cn_filesystem_ops.load_table(catalog, identifier, arena, place, schema, err);
    if (status != CENOTE_NOT_FOUND || identifier->branch) return status;
    CN_TRY(cn_registry_check_table(registry_of(catalog), identifier, err));
    return refuse_missing(catalog, identifier, err);
}

/* A commit to a branch takes main's id too: Java takes only that one if the branch is chosen by an option. */
static cenote_status open_ledger(cenote_catalog *catalog, const cn_identifier *identifier, const cn_site *site,
                                 cn_ledger **out, cenote_error *err) {
    cn_identifier main_branch = {.database = identifier->database, .table = identifier->table};
    cn_commit_lock *lock;
    CN_TRY(open_lock(catalog, &main_branch, identifier->branch ? identifier : NULL, &lock, err));
    return cn_store_ledger_adopt(site, lock, cn_jdbc_lock_close, out, err);
}

static cenote_status try_to_copy_properties(const cenote_catalog *catalog, const cn_identifier *identifier,
                                            cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_site site;
    cn_schema schema;
    CN_TRY(cn_filesystem_site(catalog, identifier, &arena, &site, err));
    CN_TRY(cn_schema_latest(&site, &arena, &schema, err));
    return cn_registry_copy_properties(registry_of(catalog), identifier, &schema, err);
}

/* The change has been made, and nothing reads the copy, so a failure is only logged. */
static void copy_properties(const cenote_catalog *catalog, const cn_identifier *identifier) {
    cenote_error problem;
    if (state_of(catalog)->copies_properties && !identifier->branch &&
        try_to_copy_properties(catalog, identifier, &problem) != CENOTE_OK)
        cn_log(catalog->context, CENOTE_LOG_WARNING, "paimon_table_properties is out of date for %s: %s",
               cn_identifier_name(identifier).text, problem.message);
}

static cenote_status refuse_unlisted(const cn_site *site, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID,
                   "%s is in use, though this catalog does not list it; move it, or drop it by its path", site->root);
}

/* What a creation that was cut short has left is taken over, if it is the same table. */
static cenote_status make_directory(const cn_site *site, const cn_schema *schema, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_schema stored;
    cn_ids snapshots;
    bool same;
    cenote_status status = cn_table_directory_create(site, schema, err);
    if (status != CENOTE_EXISTS) return status;
    CN_TRY(cn_schema_latest(site, &arena, &stored, err));
    CN_TRY(cn_schemas_equal(schema, &stored, &same, err));
    CN_TRY(cn_site_list_ids(site, "snapshot", &arena, &snapshots, err));
    return same && snapshots.count == 0 ? CENOTE_OK : refuse_unlisted(site, err);
}

static cenote_status create_table(cenote_catalog *catalog, const cn_identifier *identifier, const cn_schema *schema,
                                  cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(name_lock) locked = {0};
    CN_AUTO(cn_transaction) claim = {0};
    cn_site site;
    CN_TRY(cn_filesystem_site(catalog, identifier, &arena, &site, err));
    CN_TRY(lock_names(catalog, identifier, NULL, &locked, err));
    CN_TRY(cn_registry_check_free(registry_of(catalog), identifier, err));
    CN_TRY(cn_registry_claim_table(registry_of(catalog), identifier, &claim, err));
    CN_TRY(make_directory(&site, schema, err));
    CN_TRY(cn_transaction_commit(&claim, err));
    copy_properties(catalog, identifier);
    return CENOTE_OK;
}

static cenote_status move_directory(cenote_catalog *catalog, const cn_identifier *from, const cn_identifier *to,
                                    bool dry_run, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_site source, target;
    bool has_source, has_target;
    const char *parent;
    CN_TRY(cn_filesystem_site(catalog, from, &arena, &source, err));
    CN_TRY(cn_filesystem_site(catalog, to, &arena, &target, err));
    CN_TRY(cn_table_directory_has_remains(&source, &has_source, err));
    CN_TRY(cn_store_directory_exists(catalog->store, target.root, &has_target, err));
    if (!has_source) return has_target ? CENOTE_OK : refuse_missing(catalog, from, err); /* an earlier run moved it */
    if (has_target) return refuse_unlisted(&target, err);
    if (dry_run) return CENOTE_OK;
    CN_SET(parent, cn_filesystem_database_path(catalog, to->database, &arena), err);
    CN_TRY(cn_store_make_directory(catalog->store, parent, err));
    return cn_store_rename_directory(catalog->store, source.root, target.root, err);
}

static cenote_status rename_table(cenote_catalog *catalog, const cn_identifier *from, const cn_identifier *to,
                                  uint64_t flags, cenote_error *err) {
    CN_AUTO(name_lock) locked = {0};
    bool dry_run = flags & CENOTE_DRY_RUN;
    /* Java takes the two in this order as well. */
    int order = strcmp(from->database, to->database) != 0 ? strcmp(from->database, to->database)
                                                          : strcmp(from->table, to->table);
    if (!dry_run && order != 0) CN_TRY(lock_names(catalog, order < 0 ? from : to, order < 0 ? to : from, &locked, err));
    CN_TRY(cn_registry_check_table(registry_of(catalog), from, err));
    CN_TRY(cn_registry_check_free(registry_of(catalog), to, err));
    CN_TRY(cn_registry_check_rights(registry_of(catalog), false, err));
    CN_TRY(cn_hold_confirm(&locked.hold, err));
    CN_TRY(move_directory(catalog, from, to, dry_run, err));
    if (dry_run) return CENOTE_OK;
    return cn_context(cn_registry_rename_table(registry_of(catalog), from, to, err), err,
                      "the files have moved, but the name has not; run the rename again");
}

static cenote_status drop_table(cenote_catalog *catalog, const cn_identifier *identifier, uint64_t flags,
                                cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(name_lock) locked = {0};
    cn_site site;
    if (!(flags & CENOTE_DRY_RUN)) CN_TRY(lock_names(catalog, identifier, NULL, &locked, err));
    CN_TRY(cn_registry_check_table(registry_of(catalog), identifier, err));
    CN_TRY(cn_registry_check_rights(registry_of(catalog), true, err));
    if (flags & CENOTE_DRY_RUN) return CENOTE_OK;
    CN_TRY(cn_filesystem_site(catalog, identifier, &arena, &site, err));
    CN_TRY(cn_table_directory_delete(&site, err));
    return cn_registry_remove_table(registry_of(catalog), identifier, err);
}

static cenote_status alter(const cn_subject *subject, cn_schema_changes changes, cenote_error *err) {
    CN_TRY(cn_store_history.alter(subject, changes, err));
    copy_properties(subject->catalog, subject->identifier);
    return CENOTE_OK;
}

static cenote_status fast_forward(const cn_subject *subject, const cn_forward_request *request, cn_arena *arena,
                                  cn_forward_result *out, cenote_error *err) {
    CN_TRY(cn_store_history.fast_forward(subject, request, arena, out, err));
    copy_properties(subject->catalog, subject->identifier);
    return CENOTE_OK;
}

static void close_catalog(cenote_catalog *catalog) { cn_sql_release(registry_of(catalog)->sql); }

static cenote_status read_lock_options(const cenote_catalog *catalog, jdbc_catalog *self, int64_t *id_length,
                                       cenote_error *err) {
    const cn_options *options = &catalog->options;
    const char *type = cn_options_text(options, "lock.type", "jdbc");
    CN_TRY(cn_options_bool(options, "lock.enabled", cn_uri_scheme_size(catalog->warehouse) > 0, &self->locks, err));
    if (self->locks && strcasecmp(type, "jdbc") != 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "lock.type=%s is not supported", type);
    CN_TRY(cn_options_duration(options, "lock-acquire-timeout", (int64_t)8 * 60 * 1000, &self->lock_settings.timeout_ms,
                               err));
    CN_TRY(cn_options_duration(options, "lock-check-max-sleep", 8000, &self->lock_settings.max_sleep_ms, err));
    CN_TRY(cn_options_int(options, "lock-key-max-length", 255, id_length, err));
    return *id_length > 0 ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "lock-key-max-length must be at least 1");
}

static cenote_status open_database(const cn_options *options, cn_sql **out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_options properties = {0};
    const char *uri = cn_options_text(options, "uri", NULL);
    if (!uri)
        return cn_fail(err, CENOTE_INVALID, "metastore=jdbc needs the option uri, such as jdbc:sqlite:catalog.db");
    for (const cenote_option *option = options->items; option->key; option++)
        if (cn_starts_with(option->key, PROPERTY_PREFIX))
            CN_TRY(cn_options_set(&properties, &arena, option->key + strlen(PROPERTY_PREFIX), option->value, err));
    return cn_sql_open(uri, &properties, out, err);
}

cenote_status cn_jdbc_attach(cenote_catalog *catalog, cenote_error *err) {
    jdbc_catalog *self;
    int64_t lock_id_length;
    CN_NEW(self, &catalog->arena, 1, err);
    self->history = cn_store_history;
    self->history.alter = alter;
    self->history.fast_forward = fast_forward;
    self->ops = (cn_catalog_ops){
        .list_databases = list_databases,
        .list_tables = list_tables,
        .check_database = check_database,
        .create_database = create_database,
        .drop_database = drop_database,
        .load_table = load_table,
        .place_table = cn_filesystem_ops.place_table,
        .open_ledger = open_ledger,
        .create_table = create_table,
        .rename_table = rename_table,
        .drop_table = drop_table,
        .history = &self->history,
        .close = close_catalog,
    };
    catalog->state = self;
    catalog->ops = &self->ops;
    self->registry.key = cn_options_text(&catalog->options, "catalog-key", "jdbc");
    CN_TRY(cn_store_resolve(catalog->warehouse, &catalog->arena, &catalog->warehouse, err));
    CN_TRY(read_lock_options(catalog, self, &lock_id_length, err));
    CN_TRY(cn_options_bool(&catalog->options, "sync-all-properties", true, &self->copies_properties, err));
    CN_TRY(open_database(&catalog->options, &self->registry.sql, err));
    return cn_registry_prepare(&self->registry, self->locks ? lock_id_length : 0, err);
}
