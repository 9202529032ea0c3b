/* model.c: what each snapshot and tag must read, and who may remove one. */
#include "world.h"

#include "meta/snapshot.h"

#include <ctype.h>

void sim_model_classify(sim_file *file) {
    static const char *const prefixes[] = {"snapshot/", "snapshot/snapshot-", "tag/tag-", "schema/schema-"};
    const char *rest = file->path + strlen(SIM_ROOT "/");
    file->branch = -1;
    for (int branch = 1; branch < SIM_BRANCHES && cn_starts_with(rest, "branch/branch-"); branch++)
        if (rest[strlen("branch/branch-")] == sim_branch_names[branch][0]) file->branch = branch;
    if (file->branch > 0) rest += strlen("branch/branch-a/");
    for (size_t kind = 0; kind < CN_COUNT(prefixes); kind++) {
        if (!cn_starts_with(rest, prefixes[kind])) continue;
        file->kind = (sim_file_kind)kind;
        file->branch = CN_MAX(file->branch, 0);
        file->name = rest + strlen(prefixes[kind]);
        file->id = strtoll(file->name, NULL, 10);
    }
}

static sim_file *find_numbered(int branch, sim_file_kind kind, int64_t highest_id) {
    sim_file *found = NULL;
    SIM_EACH_FILE(file) {
        if (file->branch == branch && file->kind == kind && file->id <= highest_id && (!found || file->id > found->id))
            found = file;
    }
    return found;
}

sim_file *sim_latest(int branch, sim_file_kind kind) { return find_numbered(branch, kind, INT64_MAX); }

sim_file *sim_find_tag(int branch, const char *name) {
    SIM_EACH_FILE(file) {
        if (file->branch == branch && file->kind == SIM_TAG && strcmp(file->name, name) == 0) return file;
    }
    return NULL;
}

size_t sim_count(int branch, sim_file_kind kind) {
    size_t count = 0;
    SIM_EACH_FILE(file) { count += file->branch == branch && file->kind == kind; }
    return count;
}

bool sim_branch_exists(int branch) {
    SIM_EACH_FILE(file) {
        if (file->branch == branch) return true;
    }
    return false;
}

bool sim_has_gap(int branch) {
    const sim_file *latest = sim_latest(branch, SIM_SNAPSHOT);
    return latest && find_numbered(branch, SIM_SNAPSHOT, latest->id - (int64_t)sim_count(branch, SIM_SNAPSHOT));
}

bool sim_has_broken_branch(void) {
    for (int branch = 1; branch < SIM_BRANCHES; branch++)
        if (!world.branches[branch].is_whole && sim_branch_exists(branch)) return true;
    return false;
}

static bool has_twin(const sim_file *file, int branch) {
    const sim_file *twin = file ? find_numbered(branch, file->kind, file->id) : NULL;
    return twin && cn_bytes_equal(twin->content, file->content);
}

bool sim_only_extends(int source, int branch) {
    return has_twin(sim_latest(branch, SIM_SNAPSHOT), source) && has_twin(sim_latest(branch, SIM_SCHEMA), source) &&
           !sim_has_gap(branch);
}

int sim_stamp_of(const sim_file *schema) {
    const char *at = (const char *)schema->content.data;
    do at = strstr(at + 1, "\"v");
    while (at && !isdigit((unsigned char)at[2]));
    return at ? (int)strtol(at + 2, NULL, 10) : -1;
}

void sim_model_apply(const sim_operation *operation, sim_rows *rows) {
    if (operation->kind == SIM_DO_restore) *rows = operation->target_commit->rows;
    for (int id = 0; id < SIM_IDS; id++) {
        bool is_replaced = operation->partition < 0 || operation->partition == id % SIM_PARTITIONS;
        if (operation->deleted[id] || (operation->kind == SIM_DO_overwrite && is_replaced)) rows->values[id] = 0;
        if (operation->rows.values[id]) rows->values[id] = operation->rows.values[id];
    }
}

static void learn_commit(sim_operation *operation, sim_file *file, const cn_snapshot *snapshot, sim_commit *out) {
    const sim_file *latest = sim_latest(file->branch, SIM_SNAPSHOT);
    const sim_file *schema = find_numbered(file->branch, SIM_SCHEMA, snapshot->schema_id);
    bool is_compaction = snapshot->commit_kind == CN_COMMIT_COMPACT;
    if (file->id != (latest ? latest->id + 1 : 1) || !sim_branch_exists(file->branch)) {
        file->is_doubtful = true;
        operation->strayed = true;
        return;
    }
    if (latest) *out = (sim_commit){.parent = latest->commit, .rows = latest->commit->rows};
    out->stamp = schema ? sim_stamp_of(schema) : -1;
    if (is_compaction && operation->kind != SIM_DO_compact) return;
    if (operation->kind > SIM_DO_compact) sim_fail("%s made a commit", sim_kind_names[operation->kind]);
    if (operation->landed) sim_fail("%s was committed twice", sim_kind_names[operation->kind]);
    operation->landed = true;
    sim_model_apply(operation, &out->rows);
}

void sim_model_write(sim_operation *operation, sim_file *file, cn_bytes content) {
    if (file->content.data && file->kind != SIM_OTHER) sim_model_remove(operation, file);
    if (file->kind != SIM_SNAPSHOT && file->kind != SIM_TAG) return;
    CN_AUTO(cn_arena) scratch = {0};
    cn_snapshot snapshot;
    size_t number;
    bool is_new;
    SIM_MUST(cn_snapshot_parse(content, &scratch, &snapshot, NULL));
    SIM_MUST(cn_map_add(&world.commit_names, cn_bytes_of(snapshot.base_list.name), &number, &is_new, NULL));
    if (is_new) SIM_MUST(CN_VEC_PUSH(&world.commits, sim_allocate(1, sizeof(sim_commit)), NULL));
    file->id = snapshot.id;
    file->maker = operation;
    file->commit = world.commits.items[number];
    if (is_new && file->kind == SIM_TAG) sim_fail("%s names a commit that nobody made", file->path);
    /* A commit may offer its snapshot again. */
    if (file->kind == SIM_SNAPSHOT && (is_new || operation->kind <= SIM_DO_compact))
        learn_commit(operation, file, &snapshot, world.commits.items[number]);
    if (file->kind == SIM_TAG && operation->kind == SIM_DO_tag) operation->landed = true;
}

static bool descends_from(const sim_file *latest, const sim_commit *ancestor) {
    const sim_commit *commit = latest ? latest->commit : NULL;
    while (commit && commit != ancestor) commit = commit->parent;
    return commit != NULL;
}

/* A tag counts even if it is left from a history that the branch has since replaced, as it goes with the branch's. */
static bool lives_on_in(int branch, const sim_commit *commit) {
    SIM_EACH_FILE(file) {
        if (file->branch == branch && file->kind == SIM_TAG && descends_from(file, commit)) return true;
    }
    return descends_from(sim_latest(branch, SIM_SNAPSHOT), commit);
}

/* Its maker is forgotten if the branch is renamed and back meanwhile. */
static bool is_guard_of(const sim_operation *operation, const sim_file *file) {
    return operation->kind == SIM_DO_restore && file->kind == SIM_TAG && file->commit == operation->target_commit &&
           cn_starts_with(file->name, "cenote-restore-");
}

static bool may_expire(const sim_file *file) {
    if (file->kind == SIM_SNAPSHOT) return file != sim_latest(file->branch, SIM_SNAPSHOT);
    return file->kind == SIM_TAG && strstr((const char *)file->content.data, "tagTimeRetained");
}

static bool may_remove(const sim_operation *operation, const sim_file *file) {
    bool is_own = file->branch == operation->branch;
    if (file->maker == operation && (file->kind == SIM_TAG || file->is_doubtful)) return true;
    if (is_own && is_guard_of(operation, file)) return true;
    switch (operation->kind) {
    case SIM_DO_drop_tag: return is_own && file->kind == SIM_TAG && strcmp(file->name, operation->tag) == 0;
    case SIM_DO_branch:
    case SIM_DO_drop_branch:
    case SIM_DO_rename_branch:
        return !world.branches[file->branch].is_whole ||
               (file->kind == SIM_TAG && cn_starts_with(file->name, "cenote-fork-"));
    case SIM_DO_fast_forward:
        return is_own &&
               (operation->option || file->kind != SIM_SNAPSHOT || lives_on_in(operation->other, file->commit));
    case SIM_DO_rollback: return is_own && file->kind != SIM_SCHEMA && file->id > operation->target->id;
    case SIM_DO_expire: return is_own && may_expire(file);
    default: return operation->kind <= SIM_DO_compact && is_own && may_expire(file);
    }
}

void sim_model_remove(const sim_operation *operation, const sim_file *file) {
    bool is_dropped = operation->kind == SIM_DO_drop_branch && file->branch == operation->other;
    bool is_renamed = operation->kind == SIM_DO_rename_branch && file->branch == operation->renamed;
    /* A rename copies everything before it deletes anything. */
    if (is_renamed && world.branches[file->branch].is_whole) world.branches[operation->other].is_whole = true;
    if (is_dropped || is_renamed) world.branches[file->branch].is_whole = false;
    if (file->kind != SIM_OTHER && world.branches[file->branch].is_whole && !may_remove(operation, file))
        sim_fail("%s removed %s", sim_kind_names[operation->kind], file->path);
}
