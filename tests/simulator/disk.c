/* disk.c: flat keys in memory, as on an object store, and in some histories a lock, as on a directory. Any call of an
 * operation can fail, lose its reply, or be the last before a crash. */
#include "world.h"

#include <xxhash.h>

typedef struct {
    bool runs, fails, is_unknown;
} fate;

static fate draw_fate(sim_operation *operation, bool is_change) {
    store_fault fault = operation->fault;
    bool is_crash = fault == FAULT_CRASH || fault == FAULT_CRASH_AFTER;
    operation->calls++;
    operation->changes += is_change;
    if (operation->fault_fired) return (fate){!is_crash, is_crash, false};
    size_t count = operation->counts_only_changes ? operation->changes : operation->calls;
    if (fault == FAULT_NONE || count != operation->fault_at) return (fate){.runs = true};
    operation->fault_fired = true;
    world.totals.faults++;
    bool lands = fault == FAULT_LOST_REPLY || fault == FAULT_CRASH_AFTER;
    return (fate){lands, true, lands || fault == FAULT_LOST_SEND};
}

static fate begin_call(const sim_process *process, const char *call, const char *path, bool is_change) {
    if (!process->operation) return (fate){.runs = true};
    sim_before_call(is_change);
    fate drawn = draw_fate(process->operation, is_change);
    world.now_ms++;
    world.totals.calls++;
    world.totals.digest = XXH3_64bits_withSeed(path, strlen(path), world.totals.digest);
    sim_trace("  %td %s %s%s", process - world.processes, call, path,
              !drawn.fails ? ""
              : drawn.runs ? " (reply lost)"
                           : " (fails)");
    return drawn;
}

static cenote_status injected(cenote_status status, const char *path, cenote_error *err) {
    return cn_fail(err, status, "injected fault at %s", path);
}

static sim_file *find(const char *path) {
    ptrdiff_t number = cn_map_find(&world.paths, cn_bytes_of(path));
    return number >= 0 && world.files[number].content.data ? &world.files[number] : NULL;
}

static cenote_status fetch(const sim_process *process, const char *call, const char *path, sim_file **out,
                           cenote_error *err) {
    if (begin_call(process, call, path, false).fails) return injected(CENOTE_IO, path, err);
    *out = find(path);
    if (!*out) return cn_fail(err, CENOTE_NOT_FOUND, "%s does not exist", path);
    sim_operation *operation = process->operation;
    if (!operation) return CN_VEC_PUSH(&world.touched, *out, err);
    /* Names are reused, so an operation means what it finds there. */
    if (*out == operation->target && !operation->landed) operation->target_commit = (*out)->commit;
    return CENOTE_OK;
}

static void note_change(sim_file *file) {
    file->changed_at = ++world.tick;
    if (file->branch >= 0 && file->kind != SIM_TAG) world.branches[file->branch].changed_at = world.tick;
}

static void keep(const sim_process *process, const char *path, cn_bytes bytes) {
    size_t number;
    bool added;
    SIM_MUST(cn_map_add(&world.paths, cn_bytes_of(path), &number, &added, NULL));
    CN_ASSERT(number < SIM_MAX_FILES);
    sim_file *file = &world.files[number];
    file->path = (const char *)world.paths.keys.items[number].data;
    if (added) sim_model_classify(file);
    cn_bytes content = {cn_arena_copy(&world.arena, bytes.size ? bytes.data : (const uint8_t *)"", bytes.size),
                        bytes.size};
    CN_ASSERT(content.data);
    if (process->operation) sim_model_write(process->operation, file, content);
    world.totals.digest = XXH3_64bits_withSeed(content.data, content.size, world.totals.digest);
    file->content = content;
    file->modified_ms = world.now_ms;
    note_change(file);
}

void sim_disk_remove(sim_file *file) {
    file->content = (cn_bytes){0};
    file->is_doubtful = false;
    note_change(file);
}

static cenote_status disk_stat(void *process, const char *path, cenote_file_info *out, cenote_error *err) {
    sim_file *file;
    CN_TRY(fetch(process, "stat", path, &file, err));
    *out = (cenote_file_info){file->content.size, file->modified_ms};
    return CENOTE_OK;
}

static cenote_status disk_list(void *process, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                               void *listing, cenote_error *err) {
    size_t size = strlen(directory);
    if (begin_call(process, "list", directory, false).fails) return injected(CENOTE_IO, directory, err);
    SIM_EACH_FILE(file) {
        if (strncmp(file->path, directory, size) != 0 || file->path[size] != '/') continue;
        CN_TRY(visit(listing, file->path + size + 1, &(cenote_file_info){file->content.size, file->modified_ms}, err));
        if (depth == CENOTE_LIST_ANY) break;
    }
    return CENOTE_OK;
}

static cenote_status disk_read(void *process, const char *path, uint64_t offset, uint8_t *out, size_t size,
                               cenote_error *err) {
    sim_file *file;
    CN_TRY(fetch(process, "read", path, &file, err));
    if (offset + size > file->content.size) return cn_fail(err, CENOTE_CORRUPT, "%s is too short", path);
    memcpy(out, file->content.data + offset, size);
    return CENOTE_OK;
}

static cenote_status disk_read_all(void *process, const char *path, uint8_t **out, size_t *size, cenote_error *err) {
    sim_file *file;
    CN_TRY(fetch(process, "read", path, &file, err));
    CN_SET(*out, malloc(file->content.size + 1), err);
    *size = file->content.size;
    memcpy(*out, file->content.data, *size);
    return CENOTE_OK;
}

static cenote_status disk_put(void *process, const char *path, cn_bytes bytes, cenote_put_mode mode,
                              cenote_error *err) {
    (void)mode;
    fate drawn = begin_call(process, "put", path, true);
    if (drawn.runs) keep(process, path, bytes);
    return drawn.fails ? injected(CENOTE_IO, path, err) : CENOTE_OK;
}

static cenote_status disk_create(void *process, const char *path, cn_bytes bytes, int *exclusive, cenote_error *err) {
    fate drawn = begin_call(process, "create", path, true);
    bool is_taken = find(path) != NULL;
    *exclusive = 1;
    if (drawn.runs && !is_taken) keep(process, path, bytes);
    if (drawn.fails) return injected(drawn.is_unknown ? CENOTE_OUTCOME_UNKNOWN : CENOTE_IO, path, err);
    return is_taken ? cn_fail(err, CENOTE_EXISTS, "%s already exists", path) : CENOTE_OK;
}

static cenote_status disk_remove(void *state, const char *const *paths, size_t count, cenote_error *err) {
    const sim_process *process = state;
    for (size_t i = 0; i < count; i++) {
        fate drawn = begin_call(process, "remove", paths[i], true);
        sim_file *file = drawn.runs ? find(paths[i]) : NULL;
        if (file && process->operation) sim_model_remove(process->operation, file);
        if (file) sim_disk_remove(file);
        if (drawn.fails) return injected(CENOTE_IO, paths[i], err);
    }
    return CENOTE_OK;
}

/* A lock ends with its process, so no fault can leave it held. */
static cenote_status disk_try_lock(void *process, const char *directory, int exclusive, void **out, cenote_error *err) {
    (void)process;
    if (!world.has_locks) return cn_fail(err, CENOTE_UNSUPPORTED, "cannot lock %s", directory);
    sim_before_call(false);
    int *holders = cn_ends_with(directory, "/schema") ? &world.turns : exclusive ? &world.writers : &world.readers;
    if (holders == &world.turns ? world.turns > 0 : world.writers > 0 || (exclusive && world.readers > 0))
        return cn_fail(err, CENOTE_CONFLICT, "it is locked");
    ++*holders;
    *out = holders;
    return CENOTE_OK;
}

static void disk_unlock(void *holders) { --*(int *)holders; }

cenote_store *sim_disk_open(sim_process *process) {
    static const cenote_store_ops ops = {
        .struct_size = sizeof ops,
        .stat = disk_stat,
        .list = disk_list,
        .read = disk_read,
        .put = disk_put,
        .create = disk_create,
        .remove = disk_remove,
        .read_all = disk_read_all,
        .try_lock = disk_try_lock,
        .unlock = disk_unlock,
    };
    cenote_store *store;
    SIM_MUST(cenote_store_wrap(world.context, &ops, process, &store, NULL));
    return store;
}
