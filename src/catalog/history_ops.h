/* history_ops.h: what a catalog does about a table's schemas, tags, branches, consumers and partitions. For a server
 * each slot is one request, or one paged listing; catalogs that keep history on the store share cn_store_history. */
#ifndef CN_CATALOG_HISTORY_OPS_H
#define CN_CATALOG_HISTORY_OPS_H

#include "catalog/identifier.h"
#include "cenote/catalog.h"
#include "history/fast_forward.h"
#include "history/rollback.h"
#include "history/tags.h"
#include "meta/schema_change.h"
#include "table/table.h"

/* One open branch of a table, and its name in its catalog. All is borrowed. */
typedef struct {
    cenote_catalog *catalog;
    const cn_identifier *identifier;
    const cn_table *table;
} cn_subject;

/* The slots judge tag, branch and consumer names themselves. A dry run never reaches one. */
typedef struct {
    /* If set, a fast-forward that must keep commits is first tried as a dry run on the store. */
    bool on_server;

    cenote_status (*alter)(const cn_subject *subject, cn_schema_changes changes, cenote_error *err);

    cenote_status (*list_tags)(const cn_subject *subject, cn_arena *arena, cn_names *out, cenote_error *err);
    cenote_status (*load_tag)(const cn_subject *subject, const char *name, cn_arena *arena, cn_tag *out,
                              cenote_error *err);
    cenote_status (*create_tag)(const cn_subject *subject, const cn_tag_request *request, cenote_error *err);
    cenote_status (*drop_tag)(const cn_subject *subject, const char *name, cenote_error *err);

    cenote_status (*list_branches)(const cn_subject *subject, cn_arena *arena, cn_branches *out, cenote_error *err);
    /* `tag` may be NULL. */
    cenote_status (*create_branch)(const cn_subject *subject, const char *name, const char *tag, cenote_error *err);
    cenote_status (*rename_branch)(const cn_subject *subject, const char *name, const char *new_name,
                                   cenote_error *err);
    cenote_status (*drop_branch)(const cn_subject *subject, const char *name, cenote_error *err);
    /* In both, `out` comes filled with "the server did not say", and may be left so. */
    cenote_status (*fast_forward)(const cn_subject *subject, const cn_forward_request *request, cn_arena *arena,
                                  cn_forward_result *out, cenote_error *err);
    cenote_status (*rollback)(const cn_subject *subject, const cn_rollback_request *request, cn_arena *arena,
                              cn_rollback_result *out, cenote_error *err);

    cenote_status (*list_consumers)(const cn_subject *subject, cn_arena *arena, cn_consumers *out, cenote_error *err);
    /* CN_ABSENT drops the consumer. */
    cenote_status (*reset_consumer)(const cn_subject *subject, const char *name, int64_t next_snapshot_id,
                                    cenote_error *err);

    /* NULL in a catalog that keeps no partitions: a table then has those that its manifests name. The last three use
     * only each `spec`. Flags: CENOTE_IF_MISSING to create, CENOTE_IF_EXISTS to drop. */
    cenote_status (*list_partitions)(const cn_subject *subject, cn_arena *arena, cn_partitions *out, cenote_error *err);
    cenote_status (*create_partitions)(const cn_subject *subject, cn_partitions partitions, uint64_t flags,
                                       cenote_error *err);
    cenote_status (*drop_partitions)(const cn_subject *subject, cn_partitions partitions, uint64_t flags,
                                     cenote_error *err);
    cenote_status (*mark_partitions_done)(const cn_subject *subject, cn_partitions partitions, cenote_error *err);
} cn_history_ops;

extern const cn_history_ops cn_store_history;

#endif
