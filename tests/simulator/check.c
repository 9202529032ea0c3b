/* check.c: reads every branch, snapshot and tag through the public API, and compares with the model. Reads are
 * deterministic, so one is repeated only if a file that it touched has changed since. */
#include "world.h"

#include "api/table.h"
#include "column/arrow.h"

static cenote_status read_rows(cenote_table *table, const cenote_scan_options *options, sim_rows *out, int *stamp,
                               cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_AUTO(cn_batch) batch = {0};
    struct ArrowArrayStream rows;
    const cn_type *type;
    CN_TRY(cenote_table_read(table, options, &rows, err));
    CN_TRY(cn_arrow_import_stream(world.context, &rows, &arena, &type, &stream, err));
    *stamp = (int)strtol(type->fields[2].name + 1, NULL, 10);
    do {
        CN_TRY(cn_stream_next(stream, &batch, err));
        for (size_t row = 0; row < batch.length; row++) {
            int64_t id = cn_column_int_at(&batch.children[0], row);
            if (id < 0 || id >= SIM_IDS || out->values[id] || cn_column_is_null(&batch.children[2], row) ||
                cn_column_int_at(&batch.children[1], row) != id % SIM_PARTITIONS)
                return cn_fail(err, CENOTE_CORRUPT, "row %" PRId64 " is wrong, or there twice", id);
            out->values[id] = (uint16_t)cn_column_int_at(&batch.children[2], row);
        }
    } while (batch.length > 0);
    return CENOTE_OK;
}

static void expect(cenote_table *table, const cenote_scan_options *options, const char *what, const sim_commit *commit,
                   int stamp) {
    sim_rows found = {0}, expected = commit ? commit->rows : found;
    cenote_error err;
    int found_stamp = stamp;
    world.totals.reads++;
    if (read_rows(table, options, &found, &found_stamp, &err) != CENOTE_OK)
        sim_fail("%s cannot be read: %s: %s", what, err.context, err.message);
    if (found_stamp != stamp) sim_fail("%s has the column v%d instead of v%d", what, found_stamp, stamp);
    for (int id = 0; id < SIM_IDS; id++)
        if (found.values[id] != expected.values[id])
            sim_fail("%s has %d for row %d instead of %d", what, found.values[id], id, expected.values[id]);
}

static bool is_current(const sim_file *root) {
    for (size_t i = 0; i < root->source_count; i++)
        if (root->sources[i]->changed_at > root->read_at) return false;
    return root->read_at >= root->changed_at;
}

/* The hints, which change with every commit, have no bearing on a snapshot that is asked for by its id. */
static void remember_sources(sim_file *root) {
    root->read_at = world.tick;
    root->source_count = 0;
    root->sources = sim_allocate(world.touched.count, sizeof(sim_file *));
    for (size_t i = 0; i < world.touched.count; i++) {
        sim_file *source = world.touched.items[i];
        if (source->kind != SIM_OTHER || source->branch < 0) root->sources[root->source_count++] = source;
    }
}

static cenote_status open_once(int branch, cenote_table **table) {
    static const cenote_option with_level_0[] = {{"deletion-vectors.merge-on-read", "true"}, {0}};
    CN_AUTO(cn_api_table_ref) plain = NULL;
    cenote_error err;
    if (*table) return CENOTE_OK;
    cenote_status status = sim_open_branch(&world.checker, branch, world.hides_level_0 ? &plain : table, &err);
    if (plain) status = cenote_table_reopen(plain, NULL, with_level_0, table, &err);
    if (status != CENOTE_OK) sim_fail("%s cannot be opened: %s", sim_branch_names[branch], err.message);
    return status;
}

/* A fast-forward that was cut short can leave a branch with only this sign that it had snapshots. */
static bool has_earliest_hint(int branch) {
    SIM_EACH_FILE(file) {
        if (file->branch == branch && cn_ends_with(file->path, "/EARLIEST")) return true;
    }
    return false;
}

static void expect_refusal(cenote_table *table, int branch) {
    if (read_rows(table, NULL, &(sim_rows){0}, &(int){0}, NULL) != CENOTE_CORRUPT)
        sim_fail("%s has lost its snapshots, and is not refused", sim_branch_names[branch]);
}

static void check_latest(cenote_table *table, int branch) {
    sim_file *latest = sim_latest(branch, SIM_SNAPSHOT), *schema = sim_latest(branch, SIM_SCHEMA);
    world.touched.count = 0;
    if (!latest && has_earliest_hint(branch))
        expect_refusal(table, branch);
    else
        expect(table, NULL, sim_branch_names[branch], latest ? latest->commit : NULL, sim_stamp_of(schema));
    world.branches[branch].read_at = world.tick;
    if (!latest || latest->commit->stamp != sim_stamp_of(schema)) return;
    SIM_MUST(CN_VEC_PUSH(&world.touched, schema, NULL));
    remember_sources(latest);
}

static void check_branch(int branch) {
    CN_AUTO(cn_api_table_ref) table = NULL;
    if (world.branches[branch].changed_at > world.branches[branch].read_at && open_once(branch, &table) == CENOTE_OK)
        check_latest(table, branch);
    SIM_EACH_FILE(root) {
        bool is_tag = root->kind == SIM_TAG;
        if (root->branch != branch || !(is_tag || root->kind == SIM_SNAPSHOT) || is_current(root)) continue;
        if (open_once(branch, &table) != CENOTE_OK) return;
        cenote_scan_options options = {sizeof options, .snapshot_id = is_tag ? 0 : root->id,
                                       .tag = is_tag ? root->name : NULL};
        world.touched.count = 0;
        expect(table, &options, root->path, root->commit, root->commit->stamp);
        SIM_MUST(CN_VEC_PUSH(&world.touched, sim_latest(branch, SIM_SCHEMA), NULL));
        remember_sources(root);
    }
}

void sim_check_reads(void) {
    for (int branch = 0; branch < SIM_BRANCHES; branch++)
        if (world.branches[branch].is_whole) check_branch(branch);
}

static cenote_status verify(cenote_table *table, cenote_verify_result *result, cenote_error *err) {
    cenote_verify_options options = {sizeof options, .deep = 1};
    *result = (cenote_verify_result)CENOTE_VERIFY_RESULT_INIT;
    CN_TRY(cenote_table_verify(table, &options, result, NULL, err));
    bool has_gap = false;
    for (int branch = 0; branch < SIM_BRANCHES; branch++) has_gap |= sim_has_gap(branch);
    if ((result->errors > 0) == has_gap) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "verify found %" PRIu64 " errors", result->errors);
}

/* Verify counts the files that are needed, by other code than vacuum's. It leaves out what only a changelog keeps. */
static cenote_status clean_up(cenote_error *err) {
    CN_AUTO(cn_api_table_ref) table = NULL;
    cenote_vacuum_options vacuum = {sizeof vacuum, CENOTE_ANY_AGE, .allow_recent = 1};
    cenote_verify_result result;
    uint64_t shared = 0;
    bool has_changelogs = false;
    CN_TRY(sim_open_branch(&world.checker, 0, &table, err));
    for (int branch = 1; branch < SIM_BRANCHES; branch++)
        if (!world.branches[branch].is_whole)
            CN_TRY(cenote_table_drop_branch(table, sim_branch_names[branch], CENOTE_IF_EXISTS, err));
    CN_TRY(cenote_table_vacuum(table, &vacuum, NULL, NULL, err));
    CN_TRY(verify(table, &result, err));
    SIM_EACH_FILE(file) {
        has_changelogs |= strstr(file->path, "/changelog/") != NULL;
        shared += file->branch < 0 && !cn_ends_with(file->path, "/") && !strstr(file->path, "/forward/");
    }
    if (has_changelogs || shared == result.files) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "%" PRIu64 " files are left, and %" PRIu64 " are needed", shared, result.files);
}

void sim_check_clean_end(void) {
    cenote_error err;
    if (clean_up(&err) != CENOTE_OK) sim_fail("the last clean-up failed: %s: %s", err.context, err.message);
    sim_check_reads();
}
