/* draft.h: one attempt at a snapshot: checked against its parent, with its metadata files encoded. */
#ifndef CN_TABLE_COMMIT_DRAFT_H
#define CN_TABLE_COMMIT_DRAFT_H

#include "meta/manifest.h"
#include "table/commit/change.h"

/* What all attempts at one snapshot share. */
typedef struct {
    cn_manifest_writer writer;
    const cn_commit_spec *spec;
    const cn_change *change;
    const char *user;
    cn_commit_result *result;

    /* Files that do not depend on the parent, encoded by the first attempt that gets that far. */
    cn_arena arena;
    cn_pending_files files;
    bool encoded;
    cn_manifests added_manifests;
    cn_list_file delta_list, changelog_list; /* a replacement's delta depends on the parent, so it has none here */
} cn_commit_job;
void cn_commit_job_clear(cn_commit_job *job);

typedef struct {
    cn_arena arena;
    cn_pending_files files;   /* this attempt's own */
    cn_manifest_entries live; /* the parent's files in scope, if the checks needed them */
    cn_snapshot snapshot;
    cn_publication publication;
} cn_draft;
void cn_draft_clear(cn_draft *draft);

/* Fills in a draft whose `publication.parent` is set. Stores nothing. A dry run stops after the checks, with only the
 * snapshot's id and the delta. `is_retry` puts off merging manifests, which would make the next race harder to win. */
CN_CHECKED cenote_status cn_draft_prepare(cn_commit_job *job, bool is_retry, cn_draft *draft, cenote_error *err);
/* The delta, the lists and the index manifest of a commit that has `spec->restored`. */
CN_CHECKED cenote_status cn_draft_restore(const cn_commit_job *job, cn_manifests inherited, cn_draft *draft,
                                          cenote_error *err);

#endif
