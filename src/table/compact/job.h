/* job.h: the compaction of one bucket, as tasks that can run side by side. */
#ifndef CN_TABLE_COMPACT_JOB_H
#define CN_TABLE_COMPACT_JOB_H

#include "merge/picks.h"
#include "table/file_write.h"
#include "table/records.h"
#include "table/vector_edit.h"

typedef struct {
    const cn_split *bucket;
    cn_effort effort;
    cn_run_pick pick;      /* all-zero in an append table */
    cn_data_files settled; /* the files of the runs that the pick leaves out */
    cn_changelog_producer producer;
    const cn_bucket_view *view;
    const cn_record_reader *reader;
    cn_file_target *target;
    cn_vector_edit *vectors;
    size_t first_task, task_count;
} cn_compaction_job;

/* Files whose keys are in no other task of the job; or with a range, some of their keys. */
typedef struct {
    const cn_compaction_job *job;
    cn_data_files files;
    const cn_predicate *range; /* as in cn_sources */
    bool is_continuation;      /* an earlier task has the same files */
    bool upgrades;             /* its one file only changes its level; running it may find that this will not do */
    double size_bytes;
    cn_rolling_writer output, changelog;
} cn_compaction_task;
typedef CN_VEC(cn_compaction_task) cn_compaction_tasks;

/* Picks among the files of job->bucket, which it reorders, and appends the tasks; there may be none. The job needs its
 * bucket, effort and view, and must not move afterwards. */
CN_CHECKED cenote_status cn_compaction_job_divide(cn_compaction_job *job, cn_arena *arena, cn_compaction_tasks *tasks,
                                                  cenote_error *err);
/* Needs the rest of its job, and the first fields of its writers. After a failure they name the files that exist. */
CN_CHECKED cenote_status cn_compaction_task_run(cn_compaction_task *task, cenote_error *err);

#endif
