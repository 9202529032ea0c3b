/* bucket_view.h: some buckets as of the latest snapshot, with all that rewriting their files needs. */
#ifndef CN_TABLE_BUCKET_VIEW_H
#define CN_TABLE_BUCKET_VIEW_H

#include "meta/compaction_rules.h"
#include "table/commit/change.h"
#include "table/schemas.h"
#include "table/split.h"
#include "table/table.h"

/* All-zero chooses every bucket. */
typedef struct {
    const cn_messages *written;     /* the buckets that these add files to; then the rest is ignored */
    const cn_predicate *partitions; /* on config->partition.type */
    size_t shard, shard_count;      /* as in share.h */
} cn_bucket_choice;

/* It must not move once it is loaded. All-zero is empty. */
typedef struct {
    const cn_table *table;
    const cn_snapshot *snapshot; /* or NULL */
    /* The table's; or those of the latest schema, if any file may have been written with a later one than its. */
    const cn_table_config *config;
    cn_compaction_rules rules;
    cn_schemas *schemas;
    cn_manifests manifests;
    cn_index_entries indexes;    /* all the snapshot's */
    cn_manifest_entries entries; /* whole, and with their deletion vectors */
    cn_splits buckets;           /* of the entries */

    cn_bucket_choice choice;
    cn_change scope;
    cn_map places;
    cn_arena arena;
} cn_bucket_view;

/* Refuses a table that cannot be written. Borrows the table and what the choice points to. */
CN_CHECKED cenote_status cn_bucket_view_load(const cn_table *table, cn_bucket_choice choice, cn_bucket_view *out,
                                             cenote_error *err);
/* A view of nothing but the new files of the messages. */
CN_CHECKED cenote_status cn_bucket_view_of_staged(const cn_table *table, cn_messages messages, cn_bucket_view *out,
                                                  cenote_error *err);
void cn_bucket_view_clear(cn_bucket_view *self);

/* In a view of written buckets: a bucket's number among them, which is below the number of messages; or -1. */
CN_CHECKED cenote_status cn_bucket_view_place(const cn_bucket_view *view, cn_bytes partition, int32_t bucket,
                                              ptrdiff_t *out, cenote_error *err);
/* Whether `status` may mean only that others have committed since: a conflict, or a file that they have expired. */
bool cn_bucket_view_lost_race(const cn_bucket_view *view, cenote_status status);

#endif
