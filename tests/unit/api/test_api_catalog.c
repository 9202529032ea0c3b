/* test_api_catalog.c: the filesystem catalog on a store of flat keys, and tables that are made by their first commit.
 */
#include "support/lake.h"

static const char *tables(lake *self, const char *database) {
    struct ArrowArrayStream rows;
    LAKE_OK(cenote_catalog_list_tables(self->catalog, database, &rows, &self->err));
    return lake_text(self, &rows);
}

static cenote_status create(lake *self, const char *name, const char *columns, uint64_t flags, cenote_table **out) {
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = columns;
    return cenote_catalog_create_table(self->catalog, NULL, name, &definition, flags, out, &self->err);
}

static void databases_and_tables_come_and_go(void **state) {
    lake *self = *state;
    cenote_catalog *catalog = self->catalog;
    LAKE_FAILS(create(self, "a.t", "x INT", 0, NULL), CENOTE_NOT_FOUND, "database a");
    assert_string_equal(self->err.resource_type, "DATABASE");
    LAKE_OK(cenote_catalog_create_database(catalog, "a", NULL, 0, &self->err));
    LAKE_FAILS(cenote_catalog_create_database(catalog, "a", NULL, 0, &self->err), CENOTE_EXISTS, "database a");
    LAKE_OK(cenote_catalog_create_database(catalog, "a", NULL, CENOTE_IF_MISSING, &self->err));
    LAKE_OK(create(self, "b.t", "x INT", CENOTE_WITH_DATABASE, NULL));
    LAKE_FAILS(create(self, "b.t", "x INT", 0, NULL), CENOTE_EXISTS, "table b.t");
    assert_string_equal(self->err.resource_type, "TABLE");
    assert_string_equal(self->err.resource_name, "b.t");
    assert_string_equal(tables(self, NULL), "a,;b,t");
    assert_string_equal(tables(self, "a"), "");

    LAKE_OK(cenote_catalog_rename_table(catalog, NULL, "b.t", NULL, "u", 0, &self->err));
    LAKE_OK(cenote_catalog_rename_table(catalog, "b", "u", "a", "x.y", 0, &self->err));
    assert_string_equal(tables(self, NULL), "a,x.y;b,");
    LAKE_FAILS(cenote_catalog_drop_database(catalog, "a", 0, &self->err), CENOTE_INVALID, "not empty");
    LAKE_OK(cenote_catalog_drop_database(catalog, "a", CENOTE_CASCADE, &self->err));
    LAKE_OK(cenote_catalog_drop_database(catalog, "b", 0, &self->err));
    LAKE_FAILS(cenote_catalog_drop_database(catalog, "b", 0, &self->err), CENOTE_NOT_FOUND, "database b");
    LAKE_OK(cenote_catalog_drop_database(catalog, "b", CENOTE_IF_EXISTS, &self->err));
    LAKE_OK(cenote_catalog_drop_table(catalog, "b", "t", CENOTE_IF_EXISTS, &self->err));
    assert_string_equal(tables(self, NULL), "");
}

static void info_gives_back_the_definition(void **state) {
    lake *self = *state;
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = "id INT, `a b` DECIMAL(9, 2) COMMENT 'price', day DATE";
    definition.primary_key = (const char *const[]){"id", "day", NULL};
    definition.partition_by = (const char *const[]){"day", NULL};
    definition.options = (const cenote_option[]){{"bucket", "3"}, {0}};
    definition.comment = "sales";
    LAKE_OK(cenote_table_create(self->context, "/lake/t", &self->access, &definition, 0, NULL, &self->err));
    LAKE_OK(cenote_table_open(self->context, "/lake/t", &self->access, &self->table, &self->err));
    cenote_table_info info = CENOTE_TABLE_INFO_INIT;
    LAKE_OK(cenote_table_get_info(self->table, &info, &self->err));
    assert_string_equal(info.location, "/lake/t");
    assert_null(info.database);
    assert_string_equal(info.branch, "main");
    assert_string_equal(info.columns, "`id` INT NOT NULL, `a b` DECIMAL(9, 2) COMMENT 'price', `day` DATE NOT NULL");
    assert_string_equal(info.primary_key[1], "day");
    assert_null(info.partition_by[1]);
    assert_string_equal(info.options[0].value, "3");
    assert_string_equal(info.comment, "sales");
    assert_false(info.is_new);

    definition.columns = info.columns;
    LAKE_OK(
        cenote_table_create(self->context, "/lake/t", &self->access, &definition, CENOTE_IF_MISSING, NULL, &self->err));
}

static void a_staged_table_appears_with_its_first_commit(void **state) {
    lake *self = *state;
    LAKE_OK(create(self, "d.t", LAKE_COLUMNS, CENOTE_WITH_DATABASE | CENOTE_ON_COMMIT, &self->table));
    assert_string_equal(lake_read(self, self->table, NULL), "");
    LAKE_FAILS(
        cenote_table_write(self->table, lake_rows(self, "id STRING, name STRING", "x,a"), NULL, NULL, &self->err),
        CENOTE_INVALID, "id");
    assert_string_equal(tables(self, NULL), "");
    assert_int_equal(lake_write(self, "1,a"), 1);
    assert_int_equal(lake_write(self, "2,b"), 2);
    assert_string_equal(tables(self, NULL), "d,t");
}

static void racing_creators_share_a_table_only_if_they_agree(void **state) {
    lake *self = *state;
    const uint64_t flags = CENOTE_WITH_DATABASE | CENOTE_ON_COMMIT;
    cenote_table *same, *other;
    LAKE_OK(create(self, "d.t", LAKE_COLUMNS, flags, &self->table));
    LAKE_OK(create(self, "d.t", LAKE_COLUMNS, flags, &same));
    LAKE_OK(create(self, "d.t", "name STRING, id BIGINT", flags, &other));
    lake_write(self, "1,a");
    LAKE_OK(cenote_table_write(same, lake_rows(self, LAKE_COLUMNS, "2,b"), NULL, NULL, &self->err));
    LAKE_FAILS(cenote_table_write(other, lake_rows(self, LAKE_COLUMNS, "3,c"), NULL, NULL, &self->err), CENOTE_CONFLICT,
               "another definition");
    cenote_table_close(same);
    cenote_table_close(other);
    assert_string_equal(lake_read(self, self->table, NULL), "1,a;2,b");
    assert_int_equal(lake_count_files(self, ".parquet"), 2);
}

static void a_drop_that_crashes_anywhere_can_be_run_again(void **state) {
    lake *self = *state;
    for (size_t call = 1, fired = true; fired; call++) {
        lake_create_orders(self, "2");
        assert_int_equal(lake_write(self, "1,a;2,b;3,c"), 1);
        cenote_table_close(CN_MOVE(self->table));
        faulty_store_arm(&self->faulty, FAULT_CRASH, call);
        cenote_status status = cenote_catalog_drop_table(self->catalog, "shop", "orders", 0, &self->err);
        fired = self->faulty.fired;
        faulty_store_arm(&self->faulty, FAULT_NONE, 0);
        if (status != CENOTE_OK)
            LAKE_OK(cenote_catalog_drop_table(self->catalog, "shop", "orders", CENOTE_IF_EXISTS, &self->err));
        assert_int_equal(lake_count_files(self, ""), 0);
    }
}

static void the_remains_of_a_table_are_not_adopted(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    lake_write(self, "1,a");
    LAKE_OK(cn_store_delete_tree(self->memory, "/lake/shop.db/orders/schema", &self->err));
    LAKE_FAILS(create(self, "shop.orders", "x INT", 0, NULL), CENOTE_CORRUPT, "snapshots but no schema");
    LAKE_OK(cenote_catalog_drop_table(self->catalog, "shop", "orders", 0, &self->err));
    assert_int_equal(lake_count_files(self, ""), 0);
}

static void a_handle_cannot_commit_to_its_tables_successor(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    LAKE_OK(cenote_catalog_drop_table(self->catalog, "shop", "orders", 0, &self->err));
    LAKE_FAILS(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), NULL, NULL, &self->err),
               CENOTE_CONFLICT, "dropped");
    LAKE_OK(create(self, "shop.orders", "price BIGINT, town STRING", 0, NULL));
    LAKE_FAILS(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), NULL, NULL, &self->err),
               CENOTE_CONFLICT, "dropped");
    assert_int_equal(lake_count_files(self, ""), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(databases_and_tables_come_and_go),
        LAKE_TEST(info_gives_back_the_definition),
        LAKE_TEST(a_staged_table_appears_with_its_first_commit),
        LAKE_TEST(racing_creators_share_a_table_only_if_they_agree),
        LAKE_TEST(a_drop_that_crashes_anywhere_can_be_run_again),
        LAKE_TEST(the_remains_of_a_table_are_not_adopted),
        LAKE_TEST(a_handle_cannot_commit_to_its_tables_successor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
