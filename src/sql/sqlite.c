/* sqlite.c: the driver for SQLite. It leaves the file's journal mode as other programs have set it. */
#include "net/loader.h"
#include "sql/driver.h"

#include <pthread.h>
#include <sqlite3.h>

#define BUSY_TIMEOUT_MS 60000
#define KEPT_STATEMENTS 32

/* clang-format off */
#define FUNCTIONS(X) \
    X(open_v2) X(close_v2) X(db_filename) X(busy_timeout) X(get_autocommit) X(errmsg) X(extended_errcode) \
    X(total_changes) X(prepare_v2) X(finalize) X(step) X(bind_parameter_count) X(bind_parameter_name) X(bind_text) \
    X(column_count) X(column_type) X(column_text) X(reset) X(clear_bindings) X(sql)
/* clang-format on */
#define AS_POINTER(name) __typeof__(sqlite3_##name) *(name);
#define AS_SYMBOL(name) {"sqlite3_" #name, &lib.name},

static struct { FUNCTIONS(AS_POINTER) } lib;
static cenote_error load_result;

/* Compiling a look-up costs several times as much as running it, so the latest statements are kept. */
typedef struct {
    sqlite3 *database;
    sqlite3_stmt *kept[KEPT_STATEMENTS];
    size_t oldest;
} session;

static void load(void) {
    static const cn_symbol symbols[] = {FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libsqlite3.so.0", "libsqlite3.so", NULL};
    load_result.code = cn_context(cn_library_load(files, symbols, CN_COUNT(symbols), &load_result), &load_result,
                                  "SQLite (Debian's libsqlite3-0)");
}

static cenote_status status_of(int code) {
    if (code == SQLITE_CONSTRAINT_PRIMARYKEY || code == SQLITE_CONSTRAINT_UNIQUE) return CENOTE_EXISTS;
    switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED: return CENOTE_CONFLICT;
    case SQLITE_PERM:
    case SQLITE_READONLY: return CENOTE_DENIED;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: return CENOTE_CORRUPT;
    case SQLITE_NOMEM: return CENOTE_NO_MEMORY;
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_TOOBIG: return CENOTE_INVALID;
    default: return CENOTE_IO;
    }
}

static cenote_status fail(sqlite3 *database, const char *file, cenote_error *err) {
    cenote_status status = status_of(lib.extended_errcode(database));
    return cn_fail(err, status, "SQLite database %s: %s", file ? file : lib.db_filename(database, "main"),
                   lib.errmsg(database));
}

static void disconnect(void *connection) {
    session *self = connection;
    for (size_t i = 0; i < KEPT_STATEMENTS; i++) lib.finalize(self->kept[i]);
    lib.close_v2(self->database);
    free(self);
}

static cenote_status check_opened(sqlite3 *database, int code, const char *file, cenote_error *err) {
    if (code != SQLITE_OK) return fail(database, file, err);
    const char *path = lib.db_filename(database, "main");
    if (path && *path) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "a SQLite database must be a file: no other writer could see one in memory");
}

static cenote_status connect_to(const char *address, const cn_options *properties, void **out, cenote_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)properties;
    pthread_once(&once, load);
    if (load_result.code != CENOTE_OK) return cn_error_forward(&load_result, err);
    /* What follows "?" is for Java's driver, and in a "file:" URI for SQLite too. */
    CN_AUTO_FREE char *file = NULL;
    CN_SET(file, strndup(address, strcspn(address, "?")), err);
    session *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    int code = lib.open_v2(cn_starts_with(address, "file:") ? address : file, &self->database,
                           SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    cenote_status status = self->database ? check_opened(self->database, code, file, err) : cn_no_memory(err);
    if (status != CENOTE_OK) {
        disconnect(self);
        return status;
    }
    lib.busy_timeout(self->database, BUSY_TIMEOUT_MS);
    *out = self;
    return CENOTE_OK;
}

typedef struct {
    sqlite3_stmt *prepared;
    bool is_kept;
    CN_VEC(const char *) cells;
} execution;

static void execution_clear(execution *self) {
    if (self->is_kept) {
        lib.reset(self->prepared);
        lib.clear_bindings(self->prepared);
    } else {
        lib.finalize(self->prepared);
    }
    free((void *)self->cells.items);
}

/* Only statements with parameters are kept. The others are rare, and a PRAGMA may act while it is compiled. */
static bool prepare(session *self, cn_statement statement, execution *out) {
    for (size_t i = 0; i < KEPT_STATEMENTS && self->kept[i]; i++) {
        if (strcmp(lib.sql(self->kept[i]), statement.text) != 0) continue;
        out->prepared = self->kept[i];
        return out->is_kept = true;
    }
    if (lib.prepare_v2(self->database, statement.text, -1, &out->prepared, NULL) != SQLITE_OK) return false;
    out->is_kept = out->prepared && statement.parameter_count > 0;
    if (out->is_kept) {
        lib.finalize(self->kept[self->oldest]);
        self->kept[self->oldest] = out->prepared;
        self->oldest = (self->oldest + 1) % KEPT_STATEMENTS;
    }
    return true;
}

/* SQLite takes "$2" for a name, and numbers names as they first appear. */
static bool bind_parameters(sqlite3_stmt *prepared, cn_statement statement) {
    for (int place = 1; place <= lib.bind_parameter_count(prepared); place++) {
        const char *name = lib.bind_parameter_name(prepared, place);
        int64_t number;
        CN_ASSERT(name && cn_parse_int(name + 1, &number) && number >= 1 &&
                  (size_t)number <= statement.parameter_count);
        if (lib.bind_text(prepared, place, statement.parameters[number - 1], -1, SQLITE_STATIC) != SQLITE_OK)
            return false;
    }
    return true;
}

static cenote_status keep_row(execution *self, size_t column_count, cn_arena *arena, cenote_error *err) {
    for (int column = 0; (size_t)column < column_count; column++) {
        const char *cell = NULL;
        if (lib.column_type(self->prepared, column) != SQLITE_NULL) {
            CN_SET(cell, (const char *)lib.column_text(self->prepared, column), err);
            CN_SET(cell, cn_arena_text(arena, cell), err);
        }
        CN_TRY(CN_VEC_PUSH(&self->cells, cell, err));
    }
    return CENOTE_OK;
}

static cenote_status run(void *connection, cn_statement statement, cn_arena *arena, cn_sql_result *out,
                         cenote_error *err) {
    CN_AUTO(execution) self = {0};
    sqlite3 *database = ((session *)connection)->database;
    unsigned changes_before = (unsigned)lib.total_changes(database);
    if (!prepare(connection, statement, &self) || !bind_parameters(self.prepared, statement))
        return fail(database, NULL, err);
    int code = lib.step(self.prepared); /* which compiles it again if its tables have changed */
    out->column_count = (size_t)lib.column_count(self.prepared);
    for (; code == SQLITE_ROW; code = lib.step(self.prepared), out->row_count++)
        if (arena) CN_TRY(keep_row(&self, out->column_count, arena, err));
    if (code != SQLITE_DONE) return fail(database, NULL, err);
    out->changed_rows = (unsigned)lib.total_changes(database) - changes_before;
    if (arena) CN_NEW(out->cells, arena, self.cells.count, err);
    for (size_t i = 0; arena && i < self.cells.count; i++) out->cells[i] = self.cells.items[i];
    return CENOTE_OK;
}

static bool is_ready(void *connection) { return lib.get_autocommit(((session *)connection)->database); }

const cn_sql_driver cn_sqlite_driver = {"jdbc:sqlite:", CN_SQL_SQLITE, "BEGIN IMMEDIATE", connect_to, run,
                                        is_ready,       disconnect};
