/* tables.c: the steps of opening and creating a table.
 * I1. A table is never created and then dropped again, since another writer may have committed to it in between.
 *     Instead a staged table's data files are written first, and its schema only when they are ready to commit. */
#include "catalog/tables.h"

#include "catalog/definition.h"
#include "store/uri.h"
#include "table/plain/plain.h"

typedef struct {
    cenote_catalog *catalog;
    const cn_identifier *identifier;
} named_table;

static cenote_status open_ledger(void *state, const cn_site *site, cn_ledger **out, cenote_error *err) {
    const named_table *name = state;
    return name->catalog->ops->open_ledger(name->catalog, name->identifier, site, out, err);
}

static cenote_status open_at(named_table name, const cn_table_place *place, const cn_schema *schema,
                             const cenote_option *overrides, cn_table **out, cenote_error *err) {
    cn_table_spec spec = {.store = place->store,
                          .root = place->location,
                          .branch = name.identifier->branch,
                          .schema = schema,
                          .overrides = overrides,
                          .open_ledger = place->open_ledger ? place->open_ledger : open_ledger,
                          .ledger_state = place->open_ledger ? place->ledger_state : &name};
    return cn_table_open(name.catalog->context, &spec, out, err);
}

cenote_status cn_catalog_open_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                    const cenote_option *overrides, cn_table **out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_table_place) place = {0};
    cn_schema schema;
    CN_TRY(catalog->ops->load_table(catalog, identifier, &arena, &place, &schema, err));
    return open_at((named_table){catalog, identifier}, &place, &schema, overrides, out, err);
}

static cenote_status open_existing(named_table name, const cn_creation *creation, cn_table **out, cenote_error *err) {
    CN_AUTO(cn_table_ref) table = NULL;
    CN_TRY(cn_catalog_open_table(name.catalog, name.identifier, NULL, &table, err));
    cn_identifier_label label = cn_identifier_name(name.identifier);
    if (!(creation->flags & CENOTE_IF_MISSING)) return cn_catalog_fail(err, CENOTE_EXISTS, "table", label.text);
    cn_table_definition definition = creation->definition;
    if (creation->type_is_a_guess) definition.type = NULL;
    CN_TRY(cn_context(cn_definition_check(&definition, &table->schema, err), err,
                      "table %s already exists, with another definition", label.text));
    *out = CN_MOVE(table);
    return CENOTE_OK;
}

static bool cut_last_part(char *path) {
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
    return slash && slash != path;
}

/* Writing to an object store makes no directories. */
static cenote_status count_missing_directories(const cn_table_place *place, cn_arena *arena, unsigned *out,
                                               cenote_error *err) {
    if (cn_uri_scheme_size(place->location) > 0) return CENOTE_OK;
    char *path;
    CN_SET(path, cn_arena_text(arena, place->location), err);
    do {
        bool exists;
        CN_TRY(cn_store_directory_exists(place->store, path, &exists, err));
        if (exists) break;
        ++*out;
    } while (cut_last_part(path));
    return CENOTE_OK;
}

static cenote_status stage(named_table name, const cn_schema *schema, cn_table **out, cn_birth *birth,
                           cenote_error *err) {
    cenote_catalog *catalog = name.catalog;
    const char *database = name.identifier->database;
    if (database)
        CN_TRY(birth->with_database ? cn_catalog_check_new_database(database, err)
                                    : catalog->ops->check_database(catalog, database, err));
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_table_place) place = {0};
    CN_TRY(catalog->ops->place_table(catalog, name.identifier, &arena, &place, err));
    CN_TRY(count_missing_directories(&place, &arena, &birth->missing_directories, err));
    birth->staged = true;
    return open_at(name, &place, schema, NULL, out, err);
}

cenote_status cn_catalog_make_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                    const cn_creation *creation, cn_table **out, cn_birth *birth, cenote_error *err) {
    named_table name = {catalog, identifier};
    *birth = (cn_birth){0};
    /* A branch is never created here, but one that exists may be opened. */
    bool may_open = (creation->flags & CENOTE_IF_MISSING) && !identifier->system_table;
    if (!may_open) CN_TRY(cn_identifier_check_plain(identifier, "create", err));
    cenote_status status = open_existing(name, creation, out, err);
    if (status != CENOTE_NOT_FOUND || !creation->definition.type || identifier->branch) return status;

    CN_AUTO(cn_arena) arena = {0};
    cn_schema schema;
    bool is_plain = catalog->ops->remote && cn_definition_is_plain(&creation->definition);
    CN_TRY((is_plain ? cn_plain_schema_define : cn_schema_define)(&creation->definition, cn_now_ms(catalog->context),
                                                                  &arena, &schema, err));
    *birth = (cn_birth){.is_new = true, .with_database = creation->flags & CENOTE_WITH_DATABASE};
    if (creation->flags & CENOTE_ON_COMMIT) {
        if (catalog->ops->place_table) return stage(name, &schema, out, birth, err);
        return cn_fail(err, CENOTE_UNSUPPORTED, "this catalog cannot create a table with its first commit");
    }
    status = cn_catalog_create_table(catalog, identifier, &schema, creation->flags, err);
    if (status == CENOTE_OK) return cn_catalog_open_table(catalog, identifier, NULL, out, err);
    *birth = (cn_birth){0};
    return status == CENOTE_EXISTS && may_open ? open_existing(name, creation, out, err) : status;
}

void cn_catalog_warn_of_empty_table(const cenote_catalog *catalog) {
    cn_log(catalog->context, CENOTE_LOG_WARNING, "the new table may stay, without these rows");
}

cenote_status cn_catalog_settle_table(cenote_catalog *catalog, const cn_identifier *identifier, const cn_table *table,
                                      cn_birth birth, cenote_error *err) {
    uint64_t flags = birth.with_database ? CENOTE_WITH_DATABASE : 0;
    cenote_status status = cn_catalog_create_table(catalog, identifier, &table->schema, flags, err);
    /* Whatever became of the schema, the rows are certainly not committed. */
    if (status == CENOTE_OUTCOME_UNKNOWN) cn_catalog_warn_of_empty_table(catalog);
    if (status == CENOTE_OUTCOME_UNKNOWN && err) err->code = CENOTE_IO;
    if (status != CENOTE_EXISTS) return status == CENOTE_OUTCOME_UNKNOWN ? CENOTE_IO : status;
    CN_AUTO(cn_table_ref) rival = NULL;
    CN_TRY(cn_catalog_open_table(catalog, identifier, NULL, &rival, err));
    bool equal;
    CN_TRY(cn_schemas_equal(&table->schema, &rival->schema, &equal, err));
    if (equal) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT, "another writer has just created table %s, with another definition",
                   cn_identifier_name(identifier).text);
}

void cn_catalog_tidy_table(const cn_table *table, cn_birth birth) {
    CN_AUTO_FREE char *path = strdup(table->site.root);
    for (unsigned i = 0; path && i < birth.missing_directories; i++) {
        cn_store_prune_directory(table->site.store, path);
        cut_last_part(path);
    }
}
