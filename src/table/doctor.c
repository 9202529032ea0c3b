/* doctor.c: tries what a commit needs of a store, and looks for writers that could undo one.
 * I1. Only fresh hidden names are written, and each is deleted again. */
#include "table/doctor.h"

#include "store/race.h"

#include <stdarg.h>
#include <stdio.h>

enum { RACE_ROUNDS = 8, RECENT_SNAPSHOTS = 20 };

static const char reachable[] = "reachable", credentials[] = "credentials", atomic_create[] = "atomic create",
                  other_writers[] = "other writers";

cenote_status cn_diagnosis_init(cenote_context *context, cn_diagnosis *out, cenote_error *err) {
    out->context = context;
    return cn_rows_init(context, "`check` STRING NOT NULL, `result` STRING NOT NULL, detail STRING NOT NULL",
                        &out->rows, err);
}

cenote_status cn_diagnosis_add(cn_diagnosis *diagnosis, const char *check, cn_finding finding, cenote_error *err,
                               const char *format, ...) {
    static const char *const words[] = {"ok", "warning", "failed", "skipped"};
    char detail[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    diagnosis->failures += finding == CN_FINDING_FAILED;
    return CN_ROWS_ADD(&diagnosis->rows, err, cn_value_text(check), cn_value_text(words[finding]),
                       cn_value_text(detail));
}

static const char *hidden_path(cn_diagnosis *self, const char *directory) {
    return cn_arena_printf(&self->rows.arena, "%s/.doctor-%s", directory, cn_uuid_new(self->context).text);
}

/* On a failure, `step` says what could not be done. */
static cenote_status try_access(cenote_store *store, const char *path, const char **step, cenote_error *err) {
    cn_bytes content = cn_bytes_of("doctor");
    CN_AUTO(cn_buffer) stored = {0};
    bool exists;
    *step = "tell that a file is missing";
    CN_TRY(cn_store_exists(store, path, &exists, err));
    *step = "write";
    CN_TRY(cn_store_put(store, path, content, CN_PUT_FRESH, err));
    *step = "read";
    cenote_status status = cn_store_read_all(store, path, &stored, err);
    if (status == CENOTE_OK && !cn_bytes_equal(cn_buffer_bytes(&stored), content))
        status = cn_fail(err, CENOTE_CORRUPT, "%s does not hold what was written", path);
    if (status == CENOTE_OK) *step = "delete";
    cenote_status deleted = cn_store_delete(store, &path, 1, status == CENOTE_OK ? err : NULL);
    return status == CENOTE_OK ? deleted : status;
}

static cenote_status check_race(cn_diagnosis *self, cenote_store *store, const char *directory, cenote_error *err) {
    static const char advice[] = "Writers that commit at the same time can lose commits here: use one at a time, or "
                                 "a catalog that orders them.";
    bool exclusive = true;
    for (int round = 0; round < RACE_ROUNDS; round++) {
        const char *path;
        CN_SET(path, hidden_path(self, directory), err);
        cn_race_result result;
        cenote_error cause = {0};
        cenote_status status = cn_store_race(store, path, &result, &cause);
        cenote_status deleted = cn_store_delete(store, &path, 1, status == CENOTE_OK ? &cause : NULL);
        if (status != CENOTE_OK || deleted != CENOTE_OK)
            return cn_diagnosis_add(self, atomic_create, CN_FINDING_FAILED, err, "The race did not finish: %s",
                                    cause.message);
        if (result.winners != 1 || !result.winner_is_stored)
            return cn_diagnosis_add(self, atomic_create, CN_FINDING_FAILED, err,
                                    "%zu of %d racers were told that they had created one file%s. %s", result.winners,
                                    CN_RACERS, result.winner_is_stored ? "" : ", and it holds a loser's bytes", advice);
        exclusive &= result.exclusive;
    }
    if (!exclusive)
        return cn_diagnosis_add(self, atomic_create, CN_FINDING_FAILED, err,
                                "The store is not known to enforce create-if-absent. %s", advice);
    return cn_diagnosis_add(
        self, atomic_create, CN_FINDING_OK, err,
        "%d writers raced for one name %d times. Each time exactly one won, and its bytes were kept.", CN_RACERS,
        RACE_ROUNDS);
}

/* A local directory that is missing is tried where it would be made, so that the checks leave nothing behind. */
static cenote_status find_testing_ground(cenote_store *store, const char *directory, cn_arena *arena, const char **out,
                                         bool *exists, cenote_error *err) {
    CN_TRY(cn_store_directory_exists(store, directory, exists, err));
    for (bool found = *exists; !found && directory[0] == '/' && strrchr(directory, '/') != directory;) {
        CN_SET(directory, cn_arena_copy(arena, directory, (size_t)(strrchr(directory, '/') - directory)), err);
        CN_TRY(cn_store_directory_exists(store, directory, &found, err));
    }
    *out = directory;
    return CENOTE_OK;
}

static cenote_status skip(cn_diagnosis *self, const char *check, cenote_error *err) {
    return cn_diagnosis_add(self, check, CN_FINDING_SKIPPED, err, "An earlier check failed.");
}

static cenote_status report_no_listing(cn_diagnosis *self, const char *directory, const cenote_error *cause,
                                       cenote_error *err) {
    if (cause->code != CENOTE_DENIED) {
        CN_TRY(cn_diagnosis_add(self, reachable, CN_FINDING_FAILED, err, "%s cannot be reached: %s", directory,
                                cause->message));
        CN_TRY(skip(self, credentials, err));
    } else {
        CN_TRY(cause->http_status
                   ? cn_diagnosis_add(self, reachable, CN_FINDING_OK, err, "The server of %s answers.", directory)
                   : cn_diagnosis_add(self, reachable, CN_FINDING_SKIPPED, err, "It takes credentials to find out."));
        CN_TRY(cn_diagnosis_add(self, credentials, CN_FINDING_FAILED, err, "Cannot list: %s", cause->message));
    }
    return skip(self, atomic_create, err);
}

cenote_status cn_diagnose_store(cn_diagnosis *diagnosis, cenote_store *store, const char *directory,
                                cenote_error *err) {
    cenote_error cause = {0};
    const char *ground, *path, *step;
    bool exists;
    cause.code = find_testing_ground(store, directory, &diagnosis->rows.arena, &ground, &exists, &cause);
    if (cause.code != CENOTE_OK) return report_no_listing(diagnosis, directory, &cause, err);
    CN_TRY(cn_diagnosis_add(diagnosis, reachable, CN_FINDING_OK, err, "%s can be reached%s.", directory,
                            exists ? "" : ", and holds nothing yet"));
    CN_SET(path, hidden_path(diagnosis, ground), err);
    if (try_access(store, path, &step, &cause) != CENOTE_OK) {
        CN_TRY(cn_diagnosis_add(diagnosis, credentials, CN_FINDING_FAILED, err, "Cannot %s: %s", step, cause.message));
        return skip(diagnosis, atomic_create, err);
    }
    CN_TRY(cn_diagnosis_add(diagnosis, credentials, CN_FINDING_OK, err, "They can list, write, read and delete."));
    return check_race(diagnosis, store, ground, err);
}

typedef struct {
    size_t examined, foreign;
    const cn_snapshot *newest_foreign;
} census;

static cenote_status take_census(const cn_table *table, cn_arena *arena, census *out, cenote_error *err) {
    const cn_snapshot *snapshot;
    CN_TRY(table->ledger->latest(table->ledger, NULL, arena, &snapshot, err));
    while (snapshot) {
        if (!cn_snapshot_is_ours(snapshot) && out->foreign++ == 0) out->newest_foreign = snapshot;
        if (++out->examined == RECENT_SNAPSHOTS || snapshot->id <= 1) break;
        CN_TRY(cn_snapshot_find(&table->site, snapshot->id - 1, arena, &snapshot, err));
    }
    return CENOTE_OK;
}

cenote_status cn_diagnose_writers(cn_diagnosis *diagnosis, const cn_table *table, cenote_error *err) {
    census found = {0};
    cenote_error cause = {0};
    if (take_census(table, &diagnosis->rows.arena, &found, &cause) != CENOTE_OK)
        return cn_diagnosis_add(diagnosis, other_writers, CN_FINDING_FAILED, err, "The snapshots cannot be read: %s",
                                cause.message);
    if (found.foreign == 0)
        return cn_diagnosis_add(diagnosis, other_writers, CN_FINDING_OK, err, "%s",
                                found.examined ? "Cenote wrote every recent snapshot." : "There is no snapshot yet.");
    static const char risk[] =
        "No lock is shared with it. Most other clients test that a snapshot's name is free and then write it, so one "
        "that commits at the same moment as Cenote can replace an acknowledged snapshot, and that commit's rows are "
        "lost without an error. Take turns, or have all writers use one catalog that orders commits.";
    if (table->ledger->on_server)
        return cn_diagnosis_add(diagnosis, other_writers, CN_FINDING_OK, err,
                                "The catalog server orders the commits of every implementation.");
    const cn_snapshot *newest = found.newest_foreign;
    bool is_locked = table->ledger->lock != NULL;
    int64_t age_hours = (int64_t)CN_MAX((cn_now_ms(diagnosis->context) / 1000 - newest->time_ms / 1000) / 3600, 0);
    return cn_diagnosis_add(
        diagnosis, other_writers, is_locked ? CN_FINDING_OK : CN_FINDING_WARNING, err,
        "Another implementation wrote %zu of the last %zu snapshots, most recently snapshot %" PRId64 ", %" PRId64
        " h ago. %s",
        found.foreign, found.examined, newest->id, age_hours,
        is_locked ? "That is safe as long as it takes this catalog's lock too." : risk);
}
