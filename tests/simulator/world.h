/* world.h: one simulated history: a table on a disk in memory, the processes that use it, and a model of its rows.
 * I1. Everything follows from the seed: the clock, the library's random numbers, the order of calls and the faults.
 * I2. The model never reads a manifest or a data file. It learns of a commit when its snapshot file appears, and works
 *     out its rows from its parent's and from what the process that wrote it was asked to do. */
#ifndef TESTS_SIMULATOR_WORLD_H
#define TESTS_SIMULATOR_WORLD_H

#include "base/map.h"
#include "cenote/cenote.h"
#include "support/faulty_store.h"

#define SIM_ROOT "/t"
#define SIM_HOUR_MS ((int64_t)60 * 60 * 1000)
enum { SIM_IDS = 120, SIM_PARTITIONS = 2, SIM_BRANCHES = 4, SIM_PROCESSES = 3, SIM_MAX_FILES = 8192 };

/* By id; 0 where there is no row. A row's partition is its id modulo SIM_PARTITIONS. */
typedef struct {
    uint16_t values[SIM_IDS];
} sim_rows;

typedef struct sim_commit {
    const struct sim_commit *parent;
    sim_rows rows;
    int stamp; /* each change of the schema renames the value column to "v<stamp>" */
} sim_commit;

typedef enum { SIM_OTHER, SIM_SNAPSHOT, SIM_TAG, SIM_SCHEMA } sim_file_kind;

typedef struct sim_file {
    const char *path;
    cn_bytes content; /* NULL data: it does not exist */
    int64_t modified_ms;
    uint64_t changed_at; /* a tick of the world */

    sim_file_kind kind;
    int branch; /* in whose own directories it is, or -1 */
    const char *name;
    int64_t id;
    const sim_commit *commit;
    const struct sim_operation *maker; /* until that has ended */
    bool is_doubtful;                  /* a race may have taken its files, and its maker did not report success */
    uint64_t read_at;                  /* when its rows were last checked, and the files that this read */
    struct sim_file **sources;
    size_t source_count;
} sim_file;

// clang-format off
#define SIM_OPERATIONS(X) \
    X(write) X(overwrite) X(delete) X(restore) X(compact) X(alter) X(tag) X(drop_tag) X(branch) X(drop_branch) \
    X(rename_branch) X(fast_forward) X(rollback) X(expire) X(vacuum)
// clang-format on
#define SIM_KIND(name) SIM_DO_##name,
typedef enum { SIM_OPERATIONS(SIM_KIND) SIM_KINDS } sim_kind;

typedef struct sim_operation {
    sim_kind kind;
    int branch, other; /* `other` is the branch that is made, dropped or copied; a rename makes it from `renamed` */
    int renamed;
    const char *tag;  /* to make or to drop */
    sim_file *target; /* a snapshot or a tag to start from or go back to; or NULL */
    const sim_commit *target_commit;
    int64_t target_id;
    sim_rows rows;
    bool deleted[SIM_IDS];
    int partition;   /* that an overwrite replaces, or -1 for all */
    uint64_t number; /* the snapshots to keep, or the new stamp */
    bool option;     /* discard, compact fully, add a column, retain for an hour or fork at the latest */

    store_fault fault;
    size_t fault_at;
    bool counts_only_changes, fault_fired;
    size_t calls, changes;
    bool landed, strayed; /* its snapshot was put at the end of the history; or elsewhere */
    size_t snapshots_before;
    cenote_commit_result result;
} sim_operation;

static inline bool sim_changes_branches(const sim_operation *operation) {
    return operation->kind >= SIM_DO_branch && operation->kind <= SIM_DO_rename_branch;
}

typedef struct {
    cenote_store *store;
    sim_operation *operation; /* NULL for the checker, which meets no faults */
} sim_process;

typedef struct {
    uint64_t histories, steps, calls, faults, races, reads, digest;
    uint64_t done[SIM_KINDS];
} sim_totals;

typedef struct {
    cenote_context *context;
    uint64_t random_state, tick, step_began_at;
    int64_t now_ms;
    bool traces;
    char failure[1400]; /* the first */
    sim_totals totals;

    bool has_locks, has_key, is_partitioned, hides_level_0;
    sim_kind favourites[3]; /* half of what this history's rivals do, so that rare kinds meet each other */
    bool is_alone;          /* this step has one process */
    int readers, writers;   /* holders of the lock */
    int turns;              /* and of the one on a schema directory, by which writers take turns */
    sim_process processes[SIM_PROCESSES], checker;

    cn_map paths, commit_names;
    sim_file files[SIM_MAX_FILES]; /* by path */
    CN_VEC(sim_commit *) commits;  /* by name */
    CN_VEC(sim_file *) touched;    /* by the checker's current read */
    struct {
        bool is_whole, is_reserved;
        uint64_t changed_at, read_at;
    } branches[SIM_BRANCHES];
    int next_id, next_value, next_stamp;
    cn_arena arena;
} sim_world;

extern sim_world world;
extern const char *const sim_branch_names[SIM_BRANCHES], *const sim_kind_names[SIM_KINDS];

#define SIM_EACH_FILE(file) \
    for (sim_file * (file) = world.files; (file) != world.files + world.paths.keys.count; (file)++) \
        if ((file)->content.data)
#define SIM_MUST(call) CN_ASSERT((call) == CENOTE_OK)
/* The linker sends the library's own calls of a function to wrap_NAME, if cmake/tests.cmake names it. */
#define SIM_WRAP(name) \
    __typeof__(name) real_##name __asm__("__real_" #name); \
    __typeof__(name) wrap_##name __asm__("__wrap_" #name)

/* world.c */
uint64_t sim_below(uint64_t limit);
static inline bool sim_one_in(uint64_t count) { return sim_below(count) == 0; }
void *sim_allocate(size_t count, size_t size);
void sim_fail(const char *format, ...) CN_PRINTF(1, 2);
void sim_trace(const char *format, ...) CN_PRINTF(1, 2);
void sim_world_open(void);
void sim_world_close(void);
/* Plays one history. It passed if `world.failure` is empty. */
void sim_play(uint64_t seed);

/* disk.c */
cenote_store *sim_disk_open(sim_process *process);
void sim_disk_remove(sim_file *file);

/* schedule.c: runs the processes side by side, switching between them at calls to the disk. */
void sim_run_processes(size_t count, void (*run)(sim_process *process));
void sim_before_call(bool is_change);
void sim_wait(void);

/* model.c: hears of each change before it is made. */
void sim_model_classify(sim_file *file);
void sim_model_write(sim_operation *operation, sim_file *file, cn_bytes content);
void sim_model_remove(const sim_operation *operation, const sim_file *file);
void sim_model_apply(const sim_operation *operation, sim_rows *rows);
/* The one with the highest id, or NULL. */
sim_file *sim_latest(int branch, sim_file_kind kind);
sim_file *sim_find_tag(int branch, const char *name);
size_t sim_count(int branch, sim_file_kind kind);
int sim_stamp_of(const sim_file *schema);
bool sim_branch_exists(int branch);
bool sim_has_gap(int branch);
bool sim_has_broken_branch(void);
/* Whether a fast-forward of `branch` to `source` would only append. */
bool sim_only_extends(int source, int branch);

/* choices.c, calls.c and outcomes.c: the three parts of an operation. */
void sim_choose(sim_operation *out);
cenote_status sim_call(sim_process *process, cenote_error *err);
cenote_status sim_open_branch(const sim_process *process, int branch, cenote_table **out, cenote_error *err);
void sim_judge(sim_operation *operation, cenote_status status, const cenote_error *err);

/* check.c */
void sim_check_reads(void);
void sim_check_clean_end(void);

/* memo.c */
void sim_memo_forget(void);

/* bugs.c: false for an unknown name. */
bool sim_plant(const char *bug);

#endif
