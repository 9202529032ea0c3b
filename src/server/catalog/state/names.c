/* names.c: the statements for databases, objects and retired paths. */
#include "server/catalog/state/names.h"

#define AUDIT "owner, created_by, updated_by, created_ms, updated_ms"
#define DATABASES "SELECT id, name, options, " AUDIT " FROM cenote_databases"
#define OBJECTS "SELECT id, database_name, kind, name, path, is_external, body, " AUDIT " FROM cenote_objects"

static cn_state_number now(const cn_state *state) { return cn_state_number_of(cn_now_ms(state->context)); }

cn_audit cn_audit_now(const cn_state *state, const char *user) {
    int64_t now_ms = cn_now_ms(state->context);
    return (cn_audit){user, user, user, now_ms, now_ms};
}

static cn_audit audit_in(const char *const *cells) {
    return (cn_audit){cells[0], cells[1], cells[2], cn_state_number_in(cells[3]), cn_state_number_in(cells[4])};
}

static void fill_database(const char *const *cells, void *item) {
    *(cn_database_row *)item = (cn_database_row){cells[0], cells[1], cells[2], audit_in(cells + 3)};
}

static cenote_status select_databases(cn_state *state, cn_statement statement, cn_arena *arena, cn_database_rows *out,
                                      cenote_error *err) {
    cn_state_rows rows;
    CN_TRY(cn_state_select(state, statement, sizeof *out->items, fill_database, arena, &rows, err));
    *out = (cn_database_rows){rows.items, rows.count};
    return CENOTE_OK;
}

cenote_status cn_database_find(cn_state *state, const char *name, cn_arena *arena, cn_database_row *out,
                               cenote_error *err) {
    cn_database_rows found;
    CN_TRY(select_databases(state, CN_STATEMENT(DATABASES " WHERE name = $1", name), arena, &found, err));
    *out = found.items[0];
    return CENOTE_OK;
}

cenote_status cn_databases_list(cn_state *state, cn_arena *arena, cn_database_rows *out, cenote_error *err) {
    return select_databases(state, (cn_statement){.text = DATABASES}, arena, out, err);
}

static const char *new_id(const cn_state *state, cn_arena *arena) {
    cn_uuid uuid = cn_uuid_new(state->context);
    return cn_arena_text(arena, uuid.text);
}

cenote_status cn_database_insert(cn_state *state, cn_database_row *row, cn_arena *arena, cenote_error *err) {
    cn_state_number time = cn_state_number_of(row->audit.created_ms);
    CN_SET(row->id, new_id(state, arena), err);
    return cn_state_run(state,
                        CN_STATEMENT("INSERT INTO cenote_databases (id, name, options, " AUDIT
                                     ") VALUES ($1, $2, $3, $4, $4, $4, $5, $5)",
                                     row->id, row->name, row->options, row->audit.owner, time.text),
                        NULL, NULL, err);
}

cenote_status cn_database_update(cn_state *state, const cn_database_row *row, const char *user, cenote_error *err) {
    cn_state_number time = now(state);
    return cn_state_run(state,
                        CN_STATEMENT("UPDATE cenote_databases SET options = $2, updated_by = $3, updated_ms = $4 "
                                     "WHERE id = $1",
                                     row->id, row->options, user, time.text),
                        NULL, NULL, err);
}

cenote_status cn_database_delete(cn_state *state, const cn_database_row *row, cenote_error *err) {
    const cn_statement statements[] = {CN_STATEMENT("DELETE FROM cenote_databases WHERE id = $1", row->id),
                                       CN_STATEMENT("DELETE FROM cenote_grants WHERE resource_id = $1", row->id)};
    return cn_state_run_all(state, statements, CN_COUNT(statements), err);
}

static void fill_object(const char *const *cells, void *item) {
    *(cn_object_row *)item =
        (cn_object_row){cells[0], cells[1],           cells[2], cells[3], cells[4], cn_state_number_in(cells[5]) != 0,
                        cells[6], audit_in(cells + 7)};
}

static cenote_status select_objects(cn_state *state, cn_statement statement, cn_arena *arena, cn_object_rows *out,
                                    cenote_error *err) {
    cn_state_rows rows;
    CN_TRY(cn_state_select(state, statement, sizeof *out->items, fill_object, arena, &rows, err));
    *out = (cn_object_rows){rows.items, rows.count};
    return CENOTE_OK;
}

cenote_status cn_object_find(cn_state *state, cn_object_row key, cn_arena *arena, cn_object_row *out,
                             cenote_error *err) {
    cn_object_rows found;
    CN_TRY(select_objects(state,
                          key.id     ? CN_STATEMENT(OBJECTS " WHERE id = $1", key.id)
                          : key.path ? CN_STATEMENT(OBJECTS " WHERE path = $1", key.path)
                                     : CN_STATEMENT(OBJECTS " WHERE database_name = $1 AND kind = $2 AND name = $3",
                                                    key.database, key.kind, key.name),
                          arena, &found, err));
    *out = found.items[0];
    return CENOTE_OK;
}

cenote_status cn_objects_list(cn_state *state, const char *database, const char *kind, cn_arena *arena,
                              cn_object_rows *out, cenote_error *err) {
    return select_objects(state, CN_STATEMENT(OBJECTS " WHERE database_name = $1 AND kind = $2", database, kind), arena,
                          out, err);
}

cenote_status cn_external_tables_list(cn_state *state, cn_arena *arena, cn_object_rows *out, cenote_error *err) {
    return select_objects(state, (cn_statement){.text = OBJECTS " WHERE is_external = 1"}, arena, out, err);
}

static cenote_status make_insert(const cn_state *state, cn_object_row *row, cn_arena *arena, cn_statement *out,
                                 cenote_error *err) {
    const char *time, **parameters;
    CN_SET(time, cn_arena_printf(arena, "%" PRId64, row->audit.created_ms), err);
    CN_SET(row->id, new_id(state, arena), err);
    *out = CN_STATEMENT("INSERT INTO cenote_objects (id, database_name, kind, name, path, is_external, body, " AUDIT
                        ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $8, $9, $9)",
                        row->id, row->database, row->kind, row->name, row->path, row->is_external ? "1" : "0",
                        row->body, row->audit.owner, time);
    CN_NEW(parameters, arena, out->parameter_count, err);
    for (size_t i = 0; i < out->parameter_count; i++) parameters[i] = out->parameters[i];
    out->parameters = parameters;
    return CENOTE_OK;
}

cenote_status cn_object_insert(cn_state *state, cn_object_row *row, cn_arena *arena, cenote_error *err) {
    cn_statement statement;
    CN_TRY(make_insert(state, row, arena, &statement, err));
    return cn_state_run(state, statement, NULL, NULL, err);
}

cenote_status cn_objects_insert(cn_state *state, cn_object_rows rows, cn_arena *arena, cenote_error *err) {
    cn_statement *statements;
    if (rows.count == 0) return CENOTE_OK;
    CN_NEW(statements, arena, rows.count, err);
    for (size_t i = 0; i < rows.count; i++) CN_TRY(make_insert(state, &rows.items[i], arena, &statements[i], err));
    return cn_state_run_all(state, statements, rows.count, err);
}

cenote_status cn_object_update(cn_state *state, const cn_object_row *row, const char *user, cenote_error *err) {
    cn_state_number time = now(state);
    return cn_state_run(
        state,
        CN_STATEMENT("UPDATE cenote_objects SET body = $2, updated_by = $3, updated_ms = $4 WHERE id = $1", row->id,
                     row->body, user, time.text),
        NULL, NULL, err);
}

cenote_status cn_object_rename(cn_state *state, const cn_object_row *row, const char *user, cenote_error *err) {
    cn_state_number time = now(state);
    return cn_state_run(state,
                        CN_STATEMENT("UPDATE cenote_objects SET database_name = $2, name = $3, updated_by = $4, "
                                     "updated_ms = $5 WHERE id = $1",
                                     row->id, row->database, row->name, user, time.text),
                        NULL, NULL, err);
}

cenote_status cn_object_delete(cn_state *state, const cn_object_row *row, cenote_error *err) {
    const cn_statement statements[] = {CN_STATEMENT("DELETE FROM cenote_objects WHERE id = $1", row->id),
                                       CN_STATEMENT("DELETE FROM cenote_grants WHERE resource_id = $1", row->id),
                                       CN_STATEMENT("DELETE FROM cenote_partitions WHERE table_id = $1", row->id)};
    return cn_state_run_all(state, statements, CN_COUNT(statements), err);
}

cenote_status cn_path_retire(cn_state *state, const char *path, int64_t until_ms, cenote_error *err) {
    cn_state_number until = cn_state_number_of(until_ms), time = now(state);
    const cn_statement statements[] = {
        CN_STATEMENT("INSERT INTO cenote_retired_paths VALUES ($1, $2) ON CONFLICT (path) DO UPDATE SET until_ms = $2",
                     path, until.text),
        CN_STATEMENT("DELETE FROM cenote_retired_paths WHERE until_ms <= $1", time.text)};
    return cn_state_run_all(state, statements, CN_COUNT(statements), err);
}

cenote_status cn_path_is_retired(cn_state *state, const char *path, bool *out, cenote_error *err) {
    cn_state_number time = now(state);
    cn_sql_result found;
    CN_TRY(cn_state_run(
        state, CN_STATEMENT("SELECT 1 FROM cenote_retired_paths WHERE path = $1 AND until_ms > $2", path, time.text),
        NULL, &found, err));
    *out = found.row_count > 0;
    return CENOTE_OK;
}
