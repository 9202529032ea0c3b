/* merge_base.h: how much of a branch a target already has: up to their fork, or up to the last merge. A merge is
 * remembered by a tag on the branch, which also keeps that snapshot's files for the next one. */
#ifndef CN_CATALOG_MERGE_BASE_H
#define CN_CATALOG_MERGE_BASE_H

#include "catalog/history_ops.h"

typedef struct {
    cn_subject source, target;
} cn_merge_pair;

typedef struct {
    const cn_snapshot *snapshot; /* NULL for a branch that started empty and has not been merged */
    int64_t unconfirmed_id;      /* 0, or the commit that merged it, if that is still to be confirmed */
} cn_merge_base;

/* `latest` is the target's, and may be NULL. */
CN_CHECKED cenote_status cn_merge_base_find(const cn_merge_pair *pair, const cn_snapshot *latest, cn_arena *arena,
                                            cn_merge_base *out, cenote_error *err);
/* The user that must commit a merge of this snapshot. NULL without memory. */
const char *cn_merge_user(const cn_snapshot *head, cn_arena *arena);
/* Comes before the commit, which must then get a higher id than `latest_id`. `tag` is set even on failure. */
CN_CHECKED cenote_status cn_merge_base_announce(const cn_merge_pair *pair, int64_t head_id, int64_t latest_id,
                                                cn_arena *arena, const char **tag, cenote_error *err);
/* For an announcement, or NULL, whose commit has certainly not landed. A tag that stays is logged. */
void cn_merge_base_withdraw(const cn_merge_pair *pair, const char *tag);
/* Comes after the commit, and drops the tags that it makes needless. */
CN_CHECKED cenote_status cn_merge_base_confirm(const cn_merge_pair *pair, int64_t head_id, int64_t commit_id,
                                               cenote_error *err);

#endif
