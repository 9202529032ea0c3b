/* message.h: what a writer has staged in one bucket and a commit is to publish. Messages live in an arena. */
#ifndef CN_TABLE_MESSAGE_H
#define CN_TABLE_MESSAGE_H

#include "meta/entry.h"

/* Index files of deletion vectors, as cn_vector_edit_finish gives them. */
typedef struct {
    cn_index_entries removed, added;
} cn_vector_change;

typedef struct {
    cn_bytes partition;
    int32_t bucket;
    int32_t total_buckets; /* the count that the rows were routed by; negative if it is not fixed */
    cn_data_files new_files, changelog_files;
    /* Either of these makes the snapshot an OVERWRITE, which is CENOTE_CONFLICT if one of the files is gone or its
     * vector has changed. Entries must be whole, with their statistics. */
    cn_data_files removed_files;
    cn_vector_change vectors;
    cn_data_files compact_before, compact_after, compact_changelog;
    cn_vector_change compact_vectors;
    /* Each replaces this bucket's hash index. */
    cn_index_entries new_indexes;
    /* The hash index entries that the writer started from. The messages of a partition must between them list those of
     * all its buckets, written or not; any one message may hold them all. */
    cn_index_entries base_indexes;
    int64_t base_snapshot_id; /* the latest when the writer started; if it did not look, when it handed over */
    int64_t base_run_count;   /* the bucket's sorted runs then, or in an append table its files; a hint */
    /* That snapshot's base manifest list, which tells it from another that is given its id; or NULL. */
    const char *base_list_name;
} cn_message;
typedef struct {
    cn_message *items;
    size_t count;
} cn_messages;

/* Whether a snapshot has taken in the files of some messages. It is unknown if snapshots that may have are gone. */
typedef enum { CN_STAGED_UNCOMMITTED, CN_STAGED_COMMITTED, CN_STAGED_UNKNOWN } cn_staged_fate;

/* Appends versioned, checksummed bytes. */
CN_CHECKED cenote_status cn_messages_serialize(cn_messages messages, cn_buffer *out, cenote_error *err);
/* The result borrows nothing from `bytes`. Damage is CENOTE_CORRUPT, and a newer version CENOTE_UNSUPPORTED. */
CN_CHECKED cenote_status cn_messages_parse(cn_bytes bytes, cn_arena *arena, cn_messages *out, cenote_error *err);

#endif
