/* table.h: the inside of cenote_table. Only `settled` ever changes, so any thread may use it. */
#ifndef CN_API_TABLE_H
#define CN_API_TABLE_H

#include "api/api.h"
#include "catalog/tables.h"
#include "table/system/system.h"

struct cenote_table {
    cenote_catalog *catalog; /* for a table opened by its path, one without a warehouse */
    cn_identifier identifier;
    cn_table *table;
    const cn_system_table *system; /* or NULL */
    const cn_type *type;           /* the table's, or the system table's */
    cn_birth birth;
    atomic_bool settled; /* a staged table has since been created */
    cenote_table_info info;
    cn_arena arena;
    atomic_size_t references;
};

CN_CHECKED cenote_status cn_api_open_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                           const cenote_option *overrides, cenote_table **out, cenote_error *err);
/* `out` may be NULL. */
CN_CHECKED cenote_status cn_api_create_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                             const cenote_table_definition *definition, uint64_t flags,
                                             cenote_table **out, cenote_error *err);
/* Opens the catalog that `options` describe. `warehouse` is NULL for tables known by their paths. */
CN_CHECKED cenote_status cn_api_open_catalog(cenote_context *context, const char *warehouse,
                                             const cenote_open_options *options, cenote_catalog **out,
                                             cenote_error *err);
cenote_table *cn_api_retain_table(cenote_table *table);

static inline bool cn_api_table_is_staged(const cenote_table *table) {
    return table->birth.staged && !atomic_load(&table->settled);
}

typedef cenote_table *cn_api_table_ref;
static inline void cn_api_table_ref_clear(cn_api_table_ref *table) { cenote_table_close(CN_MOVE(*table)); }

#endif
