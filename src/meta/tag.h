/* tag.h: the two kinds of file that hold on to history: tags and consumers.
 * List them with cn_site_list_names(site, "tag" or "consumer", ...). */
#ifndef CN_META_TAG_H
#define CN_META_TAG_H

#include "meta/snapshot.h"

typedef struct {
    const char *name;
    cn_snapshot snapshot; /* its `json` is the tag file */
    int64_t created_ms;   /* the creator's wall clock taken as UTC, or CN_ABSENT */
    int64_t retained_ms;  /* or CN_ABSENT */
} cn_tag;
typedef struct {
    cn_tag *items;
    size_t count;
} cn_tags;

typedef struct {
    const char *name;
    int64_t next_snapshot_id;
} cn_consumer;
typedef struct {
    cn_consumer *items;
    size_t count;
} cn_consumers;

/* CENOTE_NOT_FOUND if there is no such tag. */
CN_CHECKED cenote_status cn_tag_load(const cn_site *site, const char *name, cn_arena *arena, cn_tag *out,
                                     cenote_error *err);
/* All of them, by name. One that does not parse fails the call. */
CN_CHECKED cenote_status cn_tags_load(const cn_site *site, cn_arena *arena, cn_tags *out, cenote_error *err);
/* Appends the snapshot file that a tag's snapshot was made from. */
CN_CHECKED cenote_status cn_tag_snapshot_json(const cn_snapshot *snapshot, cn_buffer *out, cenote_error *err);
/* Tags a loaded snapshot for `retained_ms`, or for good if that is CN_ABSENT. Ends as cn_store_create_or_share does. */
CN_CHECKED cenote_status cn_tag_create(const cn_site *site, const char *name, const cn_snapshot *snapshot,
                                       int64_t retained_ms, bool *is_shared, cenote_error *err);

/* CENOTE_NOT_FOUND if there is no such consumer. */
CN_CHECKED cenote_status cn_consumer_load(const cn_site *site, const char *name, int64_t *next_snapshot_id,
                                          cenote_error *err);
/* All of them, by name. */
CN_CHECKED cenote_status cn_consumers_load(const cn_site *site, cn_arena *arena, cn_consumers *out, cenote_error *err);
/* CN_ABSENT deletes the consumer, which must exist. */
CN_CHECKED cenote_status cn_consumer_save(const cn_site *site, const char *name, int64_t next_snapshot_id,
                                          cenote_error *err);

#endif
