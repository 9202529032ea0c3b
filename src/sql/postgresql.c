/* postgresql.c: the driver for PostgreSQL, on libpq. */
#include "net/loader.h"
#include "sql/driver.h"
#include "sql/postgresql_uri.h"

#include <libpq-fe.h>
#include <poll.h>
#include <pthread.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(connectdbParams) X(finish) X(status) X(transactionStatus) X(socket) X(errorMessage) X(setNoticeProcessor) \
    X(execParams) X(clear) X(resultStatus) X(resultErrorField) X(ntuples) X(nfields) X(getisnull) X(getvalue) \
    X(cmdTuples)
/* clang-format on */
#define AS_POINTER(name) __typeof__(PQ##name) *(name);
#define AS_SYMBOL(name) {"PQ" #name, &lib.name},

static struct { FUNCTIONS(AS_POINTER) } lib;
static cenote_error load_result;

static void load(void) {
    static const cn_symbol symbols[] = {FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libpq.so.5", "libpq.so", NULL};
    load_result.code = cn_context(cn_library_load(files, symbols, CN_COUNT(symbols), &load_result), &load_result,
                                  "PostgreSQL (Debian's libpq5)");
}

/* By SQLSTATE, or by the class that it starts with. */
static cenote_status status_of(const char *state) {
    static const struct {
        const char *prefix;
        cenote_status status;
    } known[] = {
        {"23505", CENOTE_EXISTS},   {"42P07", CENOTE_EXISTS},   {"42710", CENOTE_EXISTS}, {"40001", CENOTE_CONFLICT},
        {"40P01", CENOTE_CONFLICT}, {"55P03", CENOTE_CONFLICT}, {"42501", CENOTE_DENIED}, {"25006", CENOTE_DENIED},
        {"22", CENOTE_INVALID},     {"23", CENOTE_INVALID},     {"42", CENOTE_INVALID},   {"3F", CENOTE_INVALID},
    };
    for (size_t i = 0; state && i < CN_COUNT(known); i++)
        if (cn_starts_with(state, known[i].prefix)) return known[i].status;
    return CENOTE_IO;
}

/* A message has a line for each server that was tried, and indented hints, which are left out. */
static cenote_status fail(cenote_status status, const char *message, cenote_error *err) {
    CN_AUTO(cn_buffer) lines = {0};
    for (size_t size; *message; message += size + (message[size] == '\n')) {
        size = strcspn(message, "\n");
        if (*message != '\t') cn_buffer_printf(&lines, "%s%.*s", lines.size ? "; " : "", (int)size, message);
    }
    return cn_fail(err, status, "PostgreSQL: %s", cn_buffer_text(&lines));
}

typedef PGresult *reply_ref;
static void reply_ref_clear(reply_ref *reply) { lib.clear(*reply); }

static cenote_status keep_rows(const PGresult *reply, cn_arena *arena, cn_sql_result *out, cenote_error *err) {
    CN_NEW(out->cells, arena, out->row_count * out->column_count, err);
    const char **cell = out->cells;
    for (int row = 0; (size_t)row < out->row_count; row++)
        for (int column = 0; (size_t)column < out->column_count; column++, cell++)
            if (!lib.getisnull(reply, row, column))
                CN_SET(*cell, cn_arena_text(arena, lib.getvalue(reply, row, column)), err);
    return CENOTE_OK;
}

static cenote_status run(void *connection, cn_statement statement, cn_arena *arena, cn_sql_result *out,
                         cenote_error *err) {
    CN_AUTO(reply_ref)
    reply = lib.execParams(connection, statement.text, (int)statement.parameter_count, NULL, statement.parameters, NULL,
                           NULL, 0);
    ExecStatusType outcome = lib.resultStatus(reply);
    if (outcome != PGRES_COMMAND_OK && outcome != PGRES_TUPLES_OK) {
        const char *message = lib.resultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
        return fail(status_of(lib.resultErrorField(reply, PG_DIAG_SQLSTATE)),
                    message ? message : lib.errorMessage(connection), err);
    }
    int64_t changed_rows;
    out->row_count = (size_t)lib.ntuples(reply);
    out->column_count = (size_t)lib.nfields(reply);
    if (!cn_starts_with(statement.text, "SELECT") && cn_parse_int(lib.cmdTuples(reply), &changed_rows))
        out->changed_rows = (size_t)changed_rows;
    return arena ? keep_rows(reply, arena, out, err) : CENOTE_OK;
}

/* An idle connection has nothing to read, unless the server has ended it. */
static bool is_ready(void *connection) {
    struct pollfd socket = {.fd = lib.socket(connection), .events = POLLIN};
    return lib.transactionStatus(connection) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

static void disconnect(void *connection) { lib.finish(connection); }

/* libpq would print them. */
static void ignore_notice(void *argument, const char *message) { (void)argument, (void)message; }

static cenote_status start_session(PGconn *connection, const cn_postgresql_settings *settings, cenote_error *err) {
    if (lib.status(connection) != CONNECTION_OK) {
        const char *message = lib.errorMessage(connection);
        return fail(strstr(message, "password") ? CENOTE_DENIED : CENOTE_IO, message, err);
    }
    lib.setNoticeProcessor(connection, ignore_notice, NULL);
    return run(connection,
               CN_STATEMENT("SELECT set_config('TimeZone', $1, false), "
                            "set_config('search_path', coalesce($2, current_setting('search_path')), false), "
                            "set_config('DateStyle', 'ISO', false)",
                            settings->time_zone, settings->search_path),
               NULL, &(cn_sql_result){0}, err);
}

static cenote_status connect_to(const char *address, const cn_options *properties, void **out, cenote_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CN_AUTO(cn_arena) arena = {0};
    cn_postgresql_settings settings;
    const char **keys, **values;
    CN_TRY(cn_postgresql_settings_of(address, properties, &arena, &settings, err));
    pthread_once(&once, load);
    if (load_result.code != CENOTE_OK) return cn_error_forward(&load_result, err);
    CN_NEW(keys, &arena, settings.keywords.count + 1, err);
    CN_NEW(values, &arena, settings.keywords.count + 1, err);
    for (size_t i = 0; i < settings.keywords.count; i++) {
        keys[i] = settings.keywords.items[i].key;
        values[i] = settings.keywords.items[i].value;
    }
    PGconn *connection;
    CN_SET(connection, lib.connectdbParams(keys, values, 0), err);
    cenote_status status = start_session(connection, &settings, err);
    if (status == CENOTE_OK)
        *out = connection;
    else
        disconnect(connection);
    return status;
}

const cn_sql_driver cn_postgresql_driver = {"jdbc:postgresql:", CN_SQL_POSTGRESQL, "BEGIN", connect_to, run,
                                            is_ready,           disconnect};
