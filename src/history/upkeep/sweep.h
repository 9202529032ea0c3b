/* sweep.h: what expiry and vacuum have in common: the options that are in force, and the account of what went. */
#ifndef CN_HISTORY_UPKEEP_SWEEP_H
#define CN_HISTORY_UPKEEP_SWEEP_H

#include "cenote/upkeep.h"
#include "table/system/rows.h"
#include "table/table.h"

typedef struct {
    const cn_table *table;
    /* Of the latest schema, since a handle may be older than a change that tells clean-up to keep more. */
    const cn_table_config *config;
    cenote_upkeep_result result;
    cn_rows removed;
    cn_arena arena;
} cn_sweep;
void cn_sweep_clear(cn_sweep *sweep);

/* `columns` are those of `removed`. CENOTE_UNSUPPORTED if the table's catalog knows a snapshot that is not on the
 * store, where clean-up would not see what it needs. `out` is all-zero, and is to be cleared after a failure too. */
CN_CHECKED cenote_status cn_sweep_start(const cn_table *table, const char *columns, cn_sweep *out, cenote_error *err);

/* Each starts `out`. */
CN_CHECKED cenote_status cn_expire(const cn_table *table, const cenote_expire_options *request, cn_sweep *out,
                                   cenote_error *err);
CN_CHECKED cenote_status cn_vacuum(const cn_table *table, const cenote_vacuum_options *request, cn_sweep *out,
                                   cenote_error *err);
/* Expires these kinds, a sum of CENOTE_EXPIRE_ values, as the table's options say and with as few reads as it can. */
CN_CHECKED cenote_status cn_expire_routinely(const cn_table *table, uint64_t kinds, cenote_error *err);

#endif
