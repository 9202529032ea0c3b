/* table.c: table handles: opening, creating and dropping by path, and what a handle tells. */
#include "api/table.h"

#include "catalog/suggest.h"
#include "column/arrow.h"
#include "column/type_text.h"
#include "meta/option_names.h"
#include "table/audit.h"
#include "table/system/listing.h"

static const char *const *terminated(cn_names names, cn_arena *arena) {
    const char **list = (const char **)cn_arena_alloc(arena, names.count + 1, sizeof *list);
    for (size_t i = 0; list && i < names.count; i++) list[i] = names.items[i];
    return list;
}

static cenote_status columns_text(const cn_type *row, cn_arena *arena, const char **out, cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    cn_type_format_columns(row, &text);
    const char *columns = cn_buffer_text(&text);
    CN_TRY(cn_buffer_check(&text, err));
    CN_SET(*out, cn_arena_text(arena, columns), err);
    return CENOTE_OK;
}

static cenote_status fill_info(cenote_table *self, cenote_error *err) {
    static const cenote_option no_options[] = {{NULL, NULL}};
    static const cn_schema no_keys;
    const cn_schema *schema = self->system ? &no_keys : &self->table->schema;
    self->info = (cenote_table_info){
        .location = self->table->site.root,
        .database = self->identifier.database,
        .name = self->identifier.database ? self->identifier.table : NULL,
        .branch = self->table->site.branch,
        .system_table = self->system ? self->system->name : NULL,
        .schema_id = schema->id,
        .options = schema->options.items ? schema->options.items : no_options,
        .comment = schema->comment,
        .is_new = self->birth.is_new,
    };
    CN_SET(self->info.primary_key, terminated(schema->primary_keys, &self->arena), err);
    CN_SET(self->info.partition_by, terminated(schema->partition_keys, &self->arena), err);
    return columns_text(self->type, &self->arena, &self->info.columns, err);
}

static cenote_status new_handle(cenote_catalog *catalog, const cn_identifier *identifier, cn_table *table,
                                cn_birth birth, cenote_table **out, cenote_error *err) {
    CN_AUTO(cn_api_table_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    atomic_init(&self->references, 1);
    atomic_init(&self->settled, false);
    self->catalog = cn_catalog_retain(catalog);
    self->table = cn_table_retain(table);
    self->type = table->schema.type;
    self->birth = birth;
    self->identifier = *identifier;
    CN_TRY(cn_identifier_keep(&self->identifier, &self->arena, err));
    if (identifier->system_table) {
        CN_TRY(cn_system_table_find(identifier->system_table, &self->system, err));
        if (self->system->kinds) CN_TRY(cn_audit_row(self->type, &self->arena, &self->type, err));
        if (self->system->columns) CN_TRY(cn_type_parse_columns(self->system->columns, &self->arena, &self->type, err));
    }
    CN_TRY(fill_info(self, err));
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

cenote_table *cn_api_retain_table(cenote_table *table) {
    atomic_fetch_add(&table->references, 1);
    return table;
}

void cenote_table_close(cenote_table *table) {
    if (!table || atomic_fetch_sub(&table->references, 1) != 1) return;
    cn_table_release(table->table);
    cn_catalog_release(table->catalog);
    cn_arena_clear(&table->arena);
    free(table);
}

cenote_status cn_api_open_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                const cenote_option *overrides, cenote_table **out, cenote_error *err) {
    CN_AUTO(cn_table_ref) table = NULL;
    CN_TRY(cn_catalog_open_table(catalog, identifier, overrides, &table, err));
    return new_handle(catalog, identifier, table, (cn_birth){0}, out, err);
}

static cn_names counted(const char *const *list) {
    cn_names names = {.items = (const char **)list};
    while (list && list[names.count]) names.count++;
    return names;
}

static cenote_status read_definition(const cenote_table_definition *user, cn_arena *arena, cn_creation *out,
                                     cenote_error *err) {
    cenote_table_definition given;
    CN_TRY(cn_sized_struct_read(user, "cenote_table_definition", &given, sizeof given, err));
    if ((given.columns && given.schema) || (!given.columns && !given.schema && !(out->flags & CENOTE_IF_MISSING)))
        return cn_fail(err, CENOTE_INVALID, "a table's definition needs either `columns` or `schema`");
    out->definition = (cn_table_definition){.partition_keys = counted(given.partition_by),
                                            .primary_keys = counted(given.primary_key),
                                            .options = given.options,
                                            .comment = given.comment};
    out->type_is_a_guess = !given.columns;
    if (given.schema) return cn_arrow_import_schema(given.schema, arena, &out->definition.type, err);
    return given.columns ? cn_type_parse_columns(given.columns, arena, &out->definition.type, err) : CENOTE_OK;
}

cenote_status cn_api_create_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                  const cenote_table_definition *definition, uint64_t flags, cenote_table **out,
                                  cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_creation creation = {.flags = flags};
    CN_TRY(read_definition(definition, &arena, &creation, err));
    CN_AUTO(cn_table_ref) table = NULL;
    cn_birth birth;
    cenote_status status = cn_catalog_make_table(catalog, identifier, &creation, &table, &birth, err);
    /* A caller that only looked for the table will ask again, with its columns. */
    if (status != CENOTE_NOT_FOUND) cn_warn_of_table_options(catalog->context, creation.definition.options);
    CN_TRY(status);
    return out ? new_handle(catalog, identifier, table, birth, out, err) : CENOTE_OK;
}

/* A table that is known by its path. */
typedef struct {
    cenote_catalog *catalog;
    cn_identifier identifier;
    cn_arena arena;
} located_table;

static void located_table_clear(located_table *located) {
    cn_catalog_release(located->catalog);
    cn_arena_clear(&located->arena);
}

/* A directory may have "$" in its own name, so that is a suffix only where no such directory is. */
static cenote_status locate(cenote_context *context, const char *location, const cenote_open_options *options,
                            located_table *out, cenote_error *err) {
    CN_TRY(cn_api_open_catalog(context, NULL, options, &out->catalog, err));
    CN_TRY(cn_identifier_of_location(location, false, &out->arena, &out->identifier, err));
    bool is_literal = !strchr(strrchr(out->identifier.table, '/'), '$');
    if (!is_literal) CN_TRY(cn_store_directory_exists(out->catalog->store, out->identifier.table, &is_literal, err));
    return is_literal ? CENOTE_OK : cn_identifier_of_location(location, true, &out->arena, &out->identifier, err);
}

cenote_status cenote_table_open(cenote_context *context, const char *location, const cenote_open_options *options,
                                cenote_table **out, cenote_error *err) {
    CN_REQUIRE(err, context, location, out);
    CN_AUTO(located_table) located = {0};
    CN_TRY(locate(context, location, options, &located, err));
    cenote_status status = cn_api_open_table(located.catalog, &located.identifier, NULL, out, err);
    return cn_suggest_table(status, located.catalog, &located.identifier, err);
}

cenote_status cenote_table_create(cenote_context *context, const char *location, const cenote_open_options *options,
                                  const cenote_table_definition *definition, uint64_t flags, cenote_table **out,
                                  cenote_error *err) {
    CN_REQUIRE(err, context, location);
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING | CENOTE_ON_COMMIT, err));
    CN_AUTO(located_table) located = {0};
    CN_TRY(locate(context, location, options, &located, err));
    return cn_api_create_table(located.catalog, &located.identifier, definition, flags, out, err);
}

cenote_status cenote_table_drop(cenote_context *context, const char *location, const cenote_open_options *options,
                                uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, context, location);
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS | CENOTE_DRY_RUN, err));
    CN_AUTO(located_table) located = {0};
    CN_TRY(locate(context, location, options, &located, err));
    cenote_status status = cn_catalog_drop_table(located.catalog, &located.identifier, flags, err);
    return cn_suggest_table(status, located.catalog, &located.identifier, err);
}

cenote_status cenote_table_reopen(cenote_table *table, const char *branch, const cenote_option *options,
                                  cenote_table **out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    cn_identifier identifier = table->identifier;
    CN_AUTO(cn_arena) arena = {0};
    cn_options overrides = {0};
    CN_TRY(cn_options_set_all(&overrides, &arena, table->table->overrides.items, err));
    CN_TRY(cn_options_set_all(&overrides, &arena, options, err));
    /* Paimon's other way to choose a branch. Ignoring it would send a write to the wrong one. */
    const char *by_option = cn_options_text(&overrides, "branch", branch);
    if (branch && strcmp(branch, by_option) != 0)
        return cn_fail(err, CENOTE_INVALID, "the branch is given as both %s and %s", branch, by_option);
    if (by_option) CN_TRY(cn_identifier_set_branch(&identifier, by_option, err));
    CN_TRY(cn_options_set(&overrides, &arena, "branch", NULL, err));
    cn_warn_of_table_options(table->catalog->context, options);
    cenote_status status = cn_api_open_table(table->catalog, &identifier, overrides.items, out, err);
    return by_option ? cn_suggest_table(status, table->catalog, &identifier, err) : status;
}

cenote_status cenote_table_open_system(cenote_table *table, const char *name, cenote_table **out, cenote_error *err) {
    CN_REQUIRE(err, table, name, out);
    if (table->system) return cn_fail(err, CENOTE_INVALID, "$%s is itself a system table", table->system->name);
    cn_identifier identifier = table->identifier;
    identifier.system_table = name;
    return new_handle(table->catalog, &identifier, table->table, (cn_birth){0}, out, err);
}

cenote_status cenote_table_get_info(cenote_table *table, cenote_table_info *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    return cn_api_fill_struct(out, "cenote_table_info", &table->info, sizeof table->info, err);
}

cenote_status cenote_table_schema(cenote_table *table, struct ArrowSchema *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    return cn_arrow_export_schema(table->type, out, err);
}

cenote_status cenote_table_describe(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    cenote_context *context = table->catalog->context;
    if (table->system) {
        CN_AUTO(cn_rows) rows = {0};
        CN_TRY(cn_rows_init(context, cn_summary_table.columns, &rows, err));
        CN_TRY(cn_summary_add_columns(table->type, &rows, err));
        return cn_api_export_rows(&rows, out, err);
    }
    CN_AUTO(cn_system_scan_ref) scan = NULL;
    CN_TRY(cn_system_scan_open(table->table, &cn_summary_table, &(cn_scan_spec){0}, &scan, err));
    cn_stream *stream;
    CN_TRY(cn_system_scan_read(scan, &stream, err));
    return cn_arrow_export_stream(context, scan->columns.type, stream, out, err);
}
