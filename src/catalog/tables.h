/* tables.h: opening and creating tables in a catalog of any kind. */
#ifndef CN_CATALOG_TABLES_H
#define CN_CATALOG_TABLES_H

#include "catalog/catalog.h"
#include "table/table.h"

/* `overrides` may be NULL. */
CN_CHECKED cenote_status cn_catalog_open_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                               const cenote_option *overrides, cn_table **out, cenote_error *err);

typedef struct {
    cn_table_definition definition; /* without a type, nothing is created */
    bool type_is_a_guess;           /* so a table that exists need not have it */
    uint64_t flags;                 /* those of cenote_catalog_create_table */
} cn_creation;

/* All-zero is a table that was already there. */
typedef struct {
    bool is_new;
    bool staged; /* it is not in the catalog until cn_catalog_settle_table */
    bool with_database;
    unsigned missing_directories; /* of a staged table: how many, from its own upwards, writing will make */
} cn_birth;

CN_CHECKED cenote_status cn_catalog_make_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                               const cn_creation *creation, cn_table **out, cn_birth *birth,
                                               cenote_error *err);
/* Creates a staged table. If it has been created meanwhile, by anyone, with another schema: CENOTE_CONFLICT. */
CN_CHECKED cenote_status cn_catalog_settle_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                                 const cn_table *table, cn_birth birth, cenote_error *err);
/* For when a staged table may have been created, and its first commit has failed. */
void cn_catalog_warn_of_empty_table(const cenote_catalog *catalog);
/* Removes the directories that an abandoned write to a staged table has left empty. */
void cn_catalog_tidy_table(const cn_table *table, cn_birth birth);

#endif
