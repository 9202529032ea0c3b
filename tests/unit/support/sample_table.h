/* sample_table.h: a table's metadata on a store in memory, and short ways to commit to it and look at it.
 * Data files are only named, never written. What is returned lives until the test's tear-down. */
#ifndef TESTS_SUPPORT_SAMPLE_TABLE_H
#define TESTS_SUPPORT_SAMPLE_TABLE_H

#include "meta/manifest.h"
#include "support/faulty_store.h"
#include "support/sample_columns.h"
#include "table/commit.h"

extern struct sample_table {
    cn_schema schema;
    cn_table_config config;
    cenote_store *memory;
    faulty_store faulty;
    cn_site site, direct; /* through `faulty`, and past it */
    cn_ledger *ledger, *direct_ledger;
    cn_commit_result result;
} table;
int sample_table_tear_down(void **state);
#define TABLE_TEST(name) cmocka_unit_test_setup_teardown(name, sample_set_up, sample_table_tear_down)

/* Sets table.schema and table.config. Options are "key=value;key=value", and keys are given as options too. */
cenote_status sample_define(const char *columns, const char *options);
/* Also starts a new store, with the schema on it. */
void sample_table_create(const char *columns, const char *options);

/* Texts are separated by "|", and "~" is null. */
cn_value *sample_values(const cn_type *row, const char *texts);
cn_bytes sample_row(const cn_type *row, const char *texts);
/* A file of ten rows. */
cn_data_files sample_file(const char *name);
/* One new file. The partition is as for sample_row. */
cn_message sample_message(const char *partition, int32_t bucket, const char *name);

/* Of fresh files, through `faulty`, into table.result. A NULL message is none. */
cenote_status sample_commit(cn_commit_spec spec, cn_message *message);
/* Past `faulty`; it must succeed. */
void sample_append(const char *partition, int32_t bucket, const char *name);
const cn_snapshot *sample_latest(void);
cn_manifests sample_manifests(void);
/* The names of the live files in manifest order, each followed by a space. */
const char *sample_live_files(void);
/* How many files in manifest/ no snapshot reaches. Fails if one that is reached is missing. */
size_t sample_orphan_count(void);
/* Paths are relative to the table. NULL text deletes the file. */
void sample_put(const char *path, const char *text);
cn_bytes sample_get(const char *path);

#endif
