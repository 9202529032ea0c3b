/* The SQL layer and the catalog's lock, on a SQLite file. The command's tests run both on PostgreSQL too. */
#include "catalog/jdbc/lock.h"
#include "catalog/jdbc/names.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

#define OK(call) assert_int_equal((call), CENOTE_OK)

static struct {
    char path[64];
    _Atomic int64_t now_ms;
    cenote_context *context;
    cn_sql *sql;
    cn_commit_lock *locks[2];
    cn_arena arena;
    cenote_error err;
} the;

static int64_t clock_ms(void *unused) {
    (void)unused;
    return the.now_ms;
}

/* Both locks have the id "t" and a lease of 100 s; the second also takes "u". */
static int set_up(void **state) {
    (void)state;
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.now_ms = clock_ms;
    snprintf(the.path, sizeof the.path, "/tmp/cenote-sql-XXXXXX");
    close(mkstemp(the.path));
    OK(cenote_context_open(&options, &the.context, NULL));
    OK(cn_sql_open(cn_arena_printf(&the.arena, "jdbc:sqlite:file:%s?busy_timeout=1", the.path), NULL, &the.sql, NULL));
    OK(cn_registry_prepare(&(cn_registry){the.sql, "jdbc"}, 255, NULL));
    for (size_t i = 0; i < 2; i++)
        OK(cn_jdbc_lock_open(the.context, the.sql, (cn_jdbc_lock_settings){100000, 2}, "t", i ? "u" : NULL,
                             &the.locks[i], NULL));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    for (size_t i = 0; i < 2; i++) cn_jdbc_lock_close(the.locks[i]);
    cn_sql_release(the.sql);
    cenote_context_close(the.context);
    cn_arena_clear(&the.arena);
    return unlink(the.path);
}

/* The cells of the result, as "a,b". */
static const char *query(const char *text) {
    cn_sql_result found;
    const char *cells = "";
    OK(cn_sql_run(the.sql, (cn_statement){.text = text}, &the.arena, &found, NULL));
    for (size_t i = 0; i < found.row_count * found.column_count; i++)
        cells = cn_arena_printf(&the.arena, "%s%s%s", cells, i ? "," : "", found.cells[i] ? found.cells[i] : "NULL");
    return cells;
}

static void parameters_go_by_number_and_a_transaction_by_its_commit(void **state) {
    (void)state;
    cn_sql_result result;
    query("CREATE TABLE t (a TEXT PRIMARY KEY, b TEXT, c TEXT)");
    cn_statement insert = CN_STATEMENT("INSERT INTO t VALUES ($2, $1, $2)", NULL, "it's");
    for (int commits = 0; commits < 2; commits++) {
        CN_AUTO(cn_transaction) transaction = {0};
        OK(cn_transaction_begin(the.sql, &transaction, NULL));
        OK(cn_transaction_run(&transaction, insert, NULL, &result, NULL));
        assert_int_equal(result.changed_rows, 1);
        assert_string_equal(query("SELECT * FROM t"), "");
        if (commits) OK(cn_transaction_commit(&transaction, NULL));
    }
    assert_string_equal(query("SELECT * FROM t"), "it's,NULL,it's");
    assert_int_equal(cn_sql_run(the.sql, insert, NULL, NULL, NULL), CENOTE_EXISTS);
    assert_int_equal(cn_sql_run(the.sql, (cn_statement){.text = "SELECT * FROM u"}, NULL, NULL, &the.err),
                     CENOTE_INVALID);
    assert_non_null(strstr(the.err.message, "no such table"));
}

static void every_lease_is_renewed_once_a_quarter_has_passed(void **state) {
    (void)state;
    cn_commit_lock *lock = the.locks[1];
    OK(lock->acquire(lock, NULL));
    query("UPDATE paimon_distributed_locks SET expire_time_seconds = 75");
    the.now_ms += 24000;
    OK(lock->confirm(lock, NULL));
    assert_string_equal(query("SELECT lock_id, expire_time_seconds FROM paimon_distributed_locks"), "t,75,u,75");
    the.now_ms += 1000;
    OK(lock->confirm(lock, NULL));
    assert_string_equal(query("SELECT expire_time_seconds > 100 FROM paimon_distributed_locks"), "1,1");
    lock->release(lock);
    assert_string_equal(query("SELECT * FROM paimon_distributed_locks"), "");
}

static void a_lapsed_holder_neither_renews_nor_releases_its_successors_row(void **state) {
    (void)state;
    cn_commit_lock *lapsed = the.locks[0], *successor = the.locks[1];
    OK(lapsed->acquire(lapsed, NULL));
    query("UPDATE paimon_distributed_locks SET expire_time_seconds = -1");
    assert_int_equal(lapsed->confirm(lapsed, NULL), CENOTE_CONFLICT);
    OK(successor->acquire(successor, NULL));
    assert_int_equal(lapsed->confirm(lapsed, NULL), CENOTE_CONFLICT);
    the.now_ms += 50000;
    assert_int_equal(lapsed->confirm(lapsed, NULL), CENOTE_CONFLICT);
    lapsed->release(lapsed);
    OK(successor->confirm(successor, NULL));
    successor->release(successor);
}

static atomic_int holders, overlaps, turns;

static void *take_turns(void *argument) {
    cn_commit_lock *lock = argument;
    for (int turn = 0; turn < 5 && lock->acquire(lock, NULL) == CENOTE_OK; turn++) {
        overlaps += holders++ != 0;
        usleep(2000);
        turns += lock->confirm(lock, NULL) == CENOTE_OK;
        holders--;
        lock->release(lock);
    }
    return NULL;
}

static void threads_take_turns_whether_or_not_they_share_a_lock(void **state) {
    (void)state;
    pthread_t threads[4];
    for (size_t i = 0; i < CN_COUNT(threads); i++) pthread_create(&threads[i], NULL, take_turns, the.locks[i % 2]);
    for (size_t i = 0; i < CN_COUNT(threads); i++) pthread_join(threads[i], NULL);
    assert_int_equal(overlaps, 0);
    assert_int_equal(turns, 20);
}

static void a_repeated_statement_sees_new_values_and_new_columns(void **state) {
    (void)state;
    const char *insert = "INSERT INTO kept (a) VALUES ($1)", *select = "SELECT * FROM kept WHERE a = $1";
    cn_sql_result found;
    query("CREATE TABLE kept (a TEXT PRIMARY KEY)");
    OK(cn_sql_run(the.sql, CN_STATEMENT(insert, "x"), NULL, NULL, NULL));
    assert_int_equal(cn_sql_run(the.sql, CN_STATEMENT(insert, "x"), NULL, NULL, NULL), CENOTE_EXISTS);
    OK(cn_sql_run(the.sql, CN_STATEMENT(insert, "y"), NULL, NULL, NULL));
    OK(cn_sql_run(the.sql, CN_STATEMENT(select, "x"), &the.arena, &found, NULL));
    query("ALTER TABLE kept ADD COLUMN b TEXT DEFAULT 'new'");
    OK(cn_sql_run(the.sql, CN_STATEMENT(select, "y"), &the.arena, &found, NULL));
    assert_int_equal(found.row_count * found.column_count, 2);
    assert_string_equal(found.cells[0], "y");
    assert_string_equal(found.cells[1], "new");
    /* More statements than a connection keeps. */
    for (int i = 0; i < 300; i++) {
        const char *text = cn_arena_printf(&the.arena, "SELECT $1 || %d", i / 2 % 50);
        OK(cn_sql_run(the.sql, CN_STATEMENT(text, i % 2 ? "odd " : "even "), &the.arena, &found, NULL));
        assert_string_equal(found.cells[0], cn_arena_printf(&the.arena, "%s %d", i % 2 ? "odd" : "even", i / 2 % 50));
    }
}

#define SQL_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        SQL_TEST(parameters_go_by_number_and_a_transaction_by_its_commit),
        SQL_TEST(a_repeated_statement_sees_new_values_and_new_columns),
        SQL_TEST(every_lease_is_renewed_once_a_quarter_has_passed),
        SQL_TEST(a_lapsed_holder_neither_renews_nor_releases_its_successors_row),
        SQL_TEST(threads_take_turns_whether_or_not_they_share_a_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
