/* state.c: the tables of the state, their migrations, and statements on them. */
#include "server/catalog/state/state.h"

#include <stdio.h>

enum { MAX_QUERIES = 12, MAX_LOCKS = 20 };

#define AUDIT_COLUMNS \
    "owner TEXT, created_by TEXT, created_ms BIGINT NOT NULL, updated_by TEXT, updated_ms BIGINT NOT NULL"

/* Step N leads from version N to N + 1. A step that has been released never changes. */
static const char *const *const migrations[] = {
    (const char *const[]){
        "CREATE TABLE cenote_databases (name TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE, options TEXT NOT NULL, "
        "" AUDIT_COLUMNS ")",
        "CREATE TABLE cenote_objects (id TEXT PRIMARY KEY, database_name TEXT NOT NULL, kind TEXT NOT NULL, "
        "name TEXT NOT NULL, path TEXT UNIQUE, is_external INTEGER NOT NULL, body TEXT, " AUDIT_COLUMNS ", "
        "UNIQUE (database_name, kind, name))",
        "CREATE TABLE cenote_retired_paths (path TEXT PRIMARY KEY, until_ms BIGINT NOT NULL)",
        "CREATE TABLE cenote_partitions (table_id TEXT NOT NULL, branch TEXT NOT NULL, name TEXT NOT NULL, "
        "body TEXT NOT NULL, PRIMARY KEY (table_id, branch, name))",
        "CREATE TABLE cenote_users (name TEXT PRIMARY KEY, is_admin INTEGER NOT NULL, key_id TEXT NOT NULL UNIQUE, "
        "key_secret TEXT, token_hash TEXT NOT NULL UNIQUE, issued_ms BIGINT NOT NULL)",
        "CREATE TABLE cenote_grants (principal TEXT NOT NULL, resource_id TEXT NOT NULL, resource_type TEXT NOT NULL, "
        "access TEXT NOT NULL, expires_ms BIGINT NOT NULL, "
        "PRIMARY KEY (principal, resource_id, resource_type, access))",
        "CREATE INDEX cenote_grants_by_resource ON cenote_grants (resource_id)",
        NULL,
    },
};

cn_state_number cn_state_number_of(int64_t value) {
    cn_state_number number;
    (void)snprintf(number.text, sizeof number.text, "%" PRId64, value);
    return number;
}

int64_t cn_state_number_in(const char *cell) {
    int64_t value;
    return cell && cn_parse_int(cell, &value) ? value : 0;
}

static cenote_status run_plain(cn_transaction *transaction, const char *text, cenote_error *err) {
    return cn_transaction_run(transaction, (cn_statement){.text = text}, NULL, NULL, err);
}

static cenote_status migrate(cn_sql *sql, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_transaction) transaction = {0};
    cn_sql_result found;
    CN_TRY(cn_transaction_begin(sql, &transaction, err));
    if (cn_sql_dialect_of(sql) == CN_SQL_POSTGRESQL) {
        CN_TRY(run_plain(&transaction, "SET LOCAL client_min_messages = warning", err));
        CN_TRY(run_plain(&transaction, "SELECT pg_advisory_xact_lock(hashtextextended('cenote_version', 0))", err));
    }
    CN_TRY(run_plain(&transaction, "CREATE TABLE IF NOT EXISTS cenote_version (version INTEGER PRIMARY KEY)", err));
    CN_TRY(cn_transaction_run(&transaction, (cn_statement){.text = "SELECT MAX(version) FROM cenote_version"}, &arena,
                              &found, err));
    int64_t version = cn_state_number_in(found.row_count ? found.cells[0] : NULL), newest = CN_COUNT(migrations);
    if (version < 0 || version > newest)
        return cn_fail(err, CENOTE_UNSUPPORTED, "its version is %" PRId64 ", and this Cenote knows up to %" PRId64,
                       version, newest);
    for (; version < newest; version++) {
        for (const char *const *text = migrations[version]; *text; text++) CN_TRY(run_plain(&transaction, *text, err));
        cn_state_number next = cn_state_number_of(version + 1);
        CN_TRY(cn_transaction_run(&transaction, CN_STATEMENT("INSERT INTO cenote_version VALUES ($1)", next.text), NULL,
                                  NULL, err));
    }
    return cn_transaction_commit(&transaction, err);
}

cenote_status cn_state_open(cenote_context *context, const char *uri, cn_state *out, cenote_error *err) {
    *out = (cn_state){context, .mutex = PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER};
    sem_init(&out->query_slots, 0, MAX_QUERIES);
    sem_init(&out->lock_slots, 0, MAX_LOCKS);
    CN_TRY(cn_sql_open(uri, NULL, &out->sql, err));
    if (cn_sql_dialect_of(out->sql) == CN_SQL_SQLITE) /* so that readers never wait for a writer */
        CN_TRY(cn_sql_run(out->sql, (cn_statement){.text = "PRAGMA journal_mode = WAL"}, NULL, NULL, err));
    return cn_context(migrate(out->sql, err), err, "the server's state");
}

void cn_state_clear(cn_state *state) {
    if (!state->context) return;
    cn_sql_release(state->sql);
    sem_destroy(&state->query_slots);
    sem_destroy(&state->lock_slots);
    state->context = NULL;
}

static cenote_status end_query(cn_state *state, cenote_status status, cenote_error *err) {
    sem_post(&state->query_slots);
    if (status == CENOTE_OK || status == CENOTE_EXISTS) return status;
    if (err) err->code = CENOTE_IO;
    return CENOTE_IO;
}

cenote_status cn_state_run(cn_state *state, cn_statement statement, cn_arena *arena, cn_sql_result *out,
                           cenote_error *err) {
    while (sem_wait(&state->query_slots) != 0) continue;
    return end_query(state, cn_sql_run(state->sql, statement, arena, out, err), err);
}

cenote_status cn_state_select(cn_state *state, cn_statement statement, size_t item_size,
                              void (*fill)(const char *const *cells, void *item), cn_arena *arena, cn_state_rows *out,
                              cenote_error *err) {
    cn_sql_result found;
    uint8_t *items;
    CN_TRY(cn_state_run(state, statement, arena, &found, err));
    CN_SET(items, cn_arena_alloc(arena, found.row_count + 1, item_size), err);
    for (size_t i = 0; i < found.row_count; i++) fill(cn_state_row(&found, i), items + i * item_size);
    *out = (cn_state_rows){items, found.row_count};
    return CENOTE_OK;
}

static cenote_status run_transaction(cn_sql *sql, const cn_statement *statements, size_t count, cenote_error *err) {
    CN_AUTO(cn_transaction) transaction = {0};
    CN_TRY(cn_transaction_begin(sql, &transaction, err));
    for (size_t i = 0; i < count; i++) CN_TRY(cn_transaction_run(&transaction, statements[i], NULL, NULL, err));
    return cn_transaction_commit(&transaction, err);
}

cenote_status cn_state_run_all(cn_state *state, const cn_statement *statements, size_t count, cenote_error *err) {
    while (sem_wait(&state->query_slots) != 0) continue;
    return end_query(state, run_transaction(state->sql, statements, count, err), err);
}
