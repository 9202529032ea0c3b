/* world.c: the clock, the dice, and the course of one history. */
#include "world.h"

#include <stdarg.h>
#include <stdio.h>

#define START_MS ((int64_t)1700000000 * 1000)
#define SIM_NAME(name) #name,

sim_world world;
const char *const sim_branch_names[SIM_BRANCHES] = {"main", "a", "b", "c"};
const char *const sim_kind_names[SIM_KINDS] = {SIM_OPERATIONS(SIM_NAME)};

/* SplitMix64. */
static uint64_t next_random(void) {
    uint64_t bits = world.random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

uint64_t sim_below(uint64_t limit) { return next_random() % limit; }

void *sim_allocate(size_t count, size_t size) {
    void *memory = cn_arena_alloc(&world.arena, count, size);
    CN_ASSERT(memory);
    return memory;
}

void sim_fail(const char *format, ...) {
    if (world.failure[0]) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(world.failure, sizeof world.failure, format, arguments);
    va_end(arguments);
    sim_trace("FAILED: %s", world.failure);
}

void sim_trace(const char *format, ...) {
    if (!world.traces) return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static int64_t tell_time(void *unused) {
    (void)unused;
    return world.now_ms;
}

static void fill_random(void *unused, void *out, size_t size) {
    (void)unused;
    for (size_t i = 0; i < size; i++) ((uint8_t *)out)[i] = (uint8_t)next_random();
}

static void pass_time(void *unused, int64_t duration_ms) {
    (void)unused;
    world.now_ms += duration_ms;
    sim_wait();
}

static void trace_log(void *unused, cenote_log_level level, const char *message) {
    (void)unused;
    (void)level;
    sim_trace("    log: %s", message);
}

void sim_world_open(void) {
    cenote_context_options options = {sizeof options, .threads = 1, .now_ms = tell_time, .log = trace_log};
    SIM_MUST(cenote_context_open(&options, &world.context, NULL));
    world.context->random = fill_random;
    world.context->sleep_ms = pass_time;
    for (size_t i = 0; i < SIM_PROCESSES; i++) world.processes[i].store = sim_disk_open(&world.processes[i]);
    world.checker.store = sim_disk_open(&world.checker);
}

static void forget_history(void) {
    memset(world.files, 0, world.paths.keys.count * sizeof *world.files);
    memset(world.branches, 0, sizeof world.branches);
    sim_memo_forget();
    cn_map_clear(&world.paths);
    cn_map_clear(&world.commit_names);
    cn_arena_clear(&world.arena);
    world.commits.count = 0;
    world.next_id = world.next_value = world.next_stamp = 0;
    world.failure[0] = '\0';
}

void sim_world_close(void) {
    forget_history();
    free((void *)world.commits.items);
    free((void *)world.touched.items);
    for (size_t i = 0; i < SIM_PROCESSES; i++) cenote_store_close(world.processes[i].store);
    cenote_store_close(world.checker.store);
    cenote_context_close(world.context);
}

static void set(cn_options *options, const char *key, const char *value) {
    sim_trace("option %s=%s", key, value);
    SIM_MUST(cn_options_set(options, &world.arena, key, value, NULL));
}

static void choose_options(cn_options *options) {
    static const char *const buckets[] = {"1", "1", "2", "-1"}, *const counts[] = {"1", "2", "3"};
    bool has_vectors = sim_one_in(3);
    world.hides_level_0 = world.has_key && has_vectors;
    set(options, "file.compression", "none");
    set(options, "manifest.compression", "null");
    set(options, "manifest.merge-min-count", sim_one_in(2) ? "3" : "30");
    if (has_vectors) set(options, "deletion-vectors.enabled", "true");
    if (world.has_key) set(options, "bucket", buckets[sim_below(CN_COUNT(buckets))]);
    if (world.has_key) set(options, "num-sorted-run.compaction-trigger", sim_one_in(2) ? "2" : "5");
    if (world.has_key && sim_one_in(4)) set(options, "changelog-producer", "input");
    if (!world.has_key) set(options, "compaction.min.file-num", "2");
    if (sim_one_in(3)) {
        set(options, "snapshot.num-retained.min", "1");
        set(options, "snapshot.num-retained.max", counts[sim_below(CN_COUNT(counts))]);
        if (sim_one_in(3)) set(options, "changelog.num-retained.max", "5");
    }
}

static void create_table(void) {
    static const char *const key[] = {"id", "part", NULL}, *const partition[] = {"part", NULL};
    cn_options options = {0};
    world.has_locks = sim_one_in(2);
    world.has_key = sim_one_in(2);
    world.is_partitioned = sim_one_in(3);
    sim_trace("locks: %d, key: %d, partitions: %d", world.has_locks, world.has_key, world.is_partitioned);
    for (size_t i = 0; i < CN_COUNT(world.favourites); i++) world.favourites[i] = (sim_kind)sim_below(SIM_KINDS);
    choose_options(&options);
    cenote_open_options access = {sizeof access, .store = world.checker.store};
    cenote_table_definition definition = {sizeof definition, "id INT, part INT, v0 INT", .options = options.items,
                                          .primary_key = world.has_key ? key : NULL,
                                          .partition_by = world.is_partitioned ? partition : NULL};
    cenote_error err;
    if (cenote_table_create(world.context, SIM_ROOT, &access, &definition, 0, NULL, &err) != CENOTE_OK)
        sim_fail("the table was not created: %s", err.message);
    world.branches[0].is_whole = true;
}

/* The first process does one thing. Its rivals may do several, so that much can happen between two of its calls. */
static void run_process(sim_process *process) {
    uint64_t count = process == world.processes ? 1 : 1 + sim_below(3);
    for (uint64_t i = 0; i < count && !world.failure[0]; i++) {
        sim_operation operation;
        cenote_error err = {0};
        sim_choose(&operation);
        sim_trace("%td: %s on %s (other %s, tag %s, target %s, number %" PRIu64 ", option %d)",
                  process - world.processes, sim_kind_names[operation.kind], sim_branch_names[operation.branch],
                  sim_branch_names[operation.other], operation.tag ? operation.tag : "-",
                  operation.target ? operation.target->path : "-", operation.number, operation.option);
        process->operation = &operation;
        cenote_status status = sim_call(process, &err);
        process->operation = NULL;
        sim_trace("%td: %s %s", process - world.processes, cenote_status_name(status), status ? err.message : "");
        sim_judge(&operation, status, &err);
    }
}

static void take_step(void) {
    world.now_ms += sim_one_in(4) ? 2 * SIM_HOUR_MS : 1000;
    world.is_alone = !sim_one_in(3);
    world.step_began_at = world.tick;
    world.totals.steps++;
    world.totals.races += !world.is_alone;
    sim_trace("--- step");
    sim_run_processes(world.is_alone ? 1 : 2 + sim_one_in(4), run_process);
    /* As a person would, told by the failure that it may be there. */
    SIM_EACH_FILE(file) {
        if (file->is_doubtful) sim_disk_remove(file);
    }
    if (!world.failure[0]) sim_check_reads();
}

void sim_play(uint64_t seed) {
    forget_history();
    world.random_state = seed;
    world.random_state = next_random();
    world.now_ms = START_MS;
    world.totals.histories++;
    create_table();
    for (uint64_t steps = 6 + sim_below(sim_one_in(8) ? 40 : 12); steps > 0 && !world.failure[0]; steps--) take_step();
    if (!world.failure[0] && sim_one_in(4)) sim_check_clean_end();
}
