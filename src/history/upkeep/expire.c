/* expire.c: removes what is due, and then the files that only it needed.
 * I1. Nothing is removed until all the roots that stay have been read.
 * I2. Roots go before their files, and snapshots oldest first, so an interruption leaves only unused files.
 * I3. Roots go under an exclusive hold, so no rollback, fast-forward or commit builds on one that is going. */
#include "history/upkeep/sweep.h"

#include "base/monitor.h"
#include "history/editor.h"
#include "history/upkeep/condemn.h"
#include "history/upkeep/due.h"
#include "history/upkeep/partitions.h"
#include "history/upkeep/reach.h"

#include <stdio.h>

#define MAX_ATTEMPTS 5

typedef struct {
    cn_sweep *sweep;
    const cn_site *site;
    cenote_expire_options request;
    cn_retention retention;
    bool is_routine;
} expiry;

static cenote_status note(cn_sweep *sweep, const char *kind, const char *name, uint64_t *count, cenote_error *err) {
    ++*count;
    return CN_ROWS_ADD(&sweep->removed, err, {.bytes = cn_bytes_of(kind)}, {.bytes = cn_bytes_of(name)});
}

static cenote_status note_ids(cn_sweep *sweep, const char *kind, cn_snapshots gone, uint64_t *count,
                              cenote_error *err) {
    for (size_t i = 0; i < gone.count; i++) {
        char id[24];
        snprintf(id, sizeof id, "%" PRId64, gone.items[i].id);
        CN_TRY(note(sweep, kind, id, count, err));
    }
    return CENOTE_OK;
}

static cenote_status note_due(cn_sweep *sweep, const cn_due *due, cenote_error *err) {
    cenote_upkeep_result *result = &sweep->result;
    for (size_t i = 0; i < due->tags.count; i++)
        CN_TRY(note(sweep, "tag", due->tags.items[i].name, &result->tags, err));
    for (size_t i = 0; i < due->consumers.count; i++)
        CN_TRY(note(sweep, "consumer", due->consumers.items[i].name, &result->consumers, err));
    CN_TRY(note_ids(sweep, "snapshot", due->snapshots, &result->snapshots, err));
    return note_ids(sweep, "changelog", due->changelogs, &result->changelogs, err);
}

static cenote_status leave_out(cn_reach *reach, const char *path, bool is_saved, cenote_error *err) {
    CN_TRY(cn_monitor_check(reach->monitor, err));
    return path ? cn_reach_leave_out(reach, path, is_saved, err) : cn_no_memory(err);
}

static cenote_status condemn(const cn_site *site, const cn_due *due, cn_reach *reach, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_garbage *garbage = reach->needs.garbage;
    for (const cn_tag *tag = due->tags.items; tag != due->tags.items + due->tags.count; tag++) {
        CN_TRY(leave_out(reach, cn_site_name_path(site, "tag", tag->name, &scratch), false, err));
        CN_TRY(cn_condemn_all(garbage, &tag->snapshot, err));
    }
    for (size_t i = 0; i < due->snapshots.count; i++) {
        const cn_snapshot *snapshot = &due->snapshots.items[i];
        const char *path = cn_site_id_path(site, "snapshot", snapshot->id, &scratch);
        CN_TRY(leave_out(reach, path, i >= due->first_saved, err));
        CN_TRY(
            cn_condemn_expired(garbage, snapshot, i + 1 < due->snapshots.count ? snapshot + 1 : due->successor, err));
    }
    for (size_t i = 0; i < due->changelogs.count; i++) {
        const cn_snapshot *changelog = &due->changelogs.items[i];
        CN_TRY(leave_out(reach, cn_site_id_path(site, "changelog", changelog->id, &scratch), false, err));
        CN_TRY(cn_condemn_changelog(garbage, changelog, err));
    }
    return CENOTE_OK;
}

static cenote_status remove_ids(cn_editor *self, const char *kind, cn_snapshots gone, cenote_error *err) {
    for (size_t i = 0; i < gone.count; i++)
        CN_TRY(cn_editor_delete(self, cn_site_id_path(self->site, kind, gone.items[i].id, &self->arena), err));
    return CENOTE_OK;
}

/* An id of 0 deletes the hint. Writing one durably also makes the deletions in its directory durable. */
static cenote_status set_hint(cn_editor *self, const char *name, int64_t id, cenote_error *err) {
    const char *path = cn_arena_printf(&self->arena, "%s/%s", self->site->branch_root, name);
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, id);
    return id ? cn_editor_replace(self, path, cn_bytes_of(text), err) : cn_editor_delete(self, path, err);
}

static cenote_status update_changelogs(cn_editor *self, const cn_due *due, cenote_error *err) {
    if (due->first_saved == due->snapshots.count && due->changelogs.count == 0) return CENOTE_OK;
    for (size_t i = due->first_saved; i < due->snapshots.count; i++) {
        const cn_snapshot *saved = &due->snapshots.items[i];
        CN_TRY(cn_editor_replace(self, cn_site_id_path(self->site, "changelog", saved->id, &self->arena), saved->json,
                                 err));
    }
    CN_TRY(set_hint(self, "changelog/LATEST", due->latest_changelog_id, err));
    CN_TRY(remove_ids(self, "changelog", due->changelogs, err));
    return set_hint(self, "changelog/EARLIEST", due->earliest_changelog_id, err);
}

/* Sets `started` once the first change may have been made. */
static cenote_status remove_roots(const expiry *run, const cn_due *due, bool *started, cenote_error *err) {
    const cn_site *site = run->site;
    CN_AUTO(cn_editor) self = {0};
    CN_TRY(cn_editor_open(site, run->sweep->table->ledger->lock, false, &self, err));
    CN_TRY(cn_due_confirm(site, &run->retention, due, err));
    *started = true;
    for (size_t i = 0; i < due->tags.count; i++)
        CN_TRY(cn_editor_delete(&self, cn_site_name_path(site, "tag", due->tags.items[i].name, &self.arena), err));
    for (size_t i = 0; i < due->consumers.count; i++)
        CN_TRY(cn_editor_delete(&self, cn_site_name_path(site, "consumer", due->consumers.items[i].name, &self.arena),
                                err));
    CN_TRY(update_changelogs(&self, due, err));
    CN_TRY(remove_ids(&self, "snapshot", due->snapshots, err));
    return due->successor ? set_hint(&self, "snapshot/EARLIEST", due->successor->id, err) : CENOTE_OK;
}

static cenote_status attempt(const expiry *self, bool *started, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_due due;
    CN_TRY(cn_context(cn_due_find(self->site, &self->retention, self->request.only, &scratch, &due, err), err,
                      "nothing was deleted"));
    if (cn_due_is_empty(&due)) return CENOTE_OK;
    CN_AUTO(cn_garbage) garbage = {0};
    CN_TRY(cn_garbage_init(self->site, self->sweep->config, &garbage, err));
    CN_AUTO(cn_reach) reach = cn_reach_of(&garbage, self->is_routine, self->request.monitor);
    CN_TRY(condemn(self->site, &due, &reach, err));
    CN_TRY(cn_reach_preview(&reach, err));
    if (!self->request.dry_run) {
        CN_TRY(remove_roots(self, &due, started, err));
        CN_TRY(cn_reach_conclude(&reach, err));
    }
    CN_TRY(cn_garbage_settle(&garbage, err));
    if (!self->request.dry_run)
        CN_TRY(cn_garbage_delete(&garbage, self->retention.prunes_directories, self->request.monitor, err));
    self->sweep->result.files = garbage.files.count;
    self->sweep->result.size_bytes = cn_garbage_size_bytes(&garbage);
    return note_due(self->sweep, &due, err);
}

static cenote_status expire_history(const expiry *self, cenote_error *err) {
    bool started = false;
    cenote_status status = CENOTE_CONFLICT;
    for (int attempts = 0; status == CENOTE_CONFLICT && !started && attempts < MAX_ATTEMPTS; attempts++)
        status = attempt(self, &started, err);
    return status;
}

static cenote_status expire_partitions(const expiry *self, cenote_error *err) {
    cn_sweep *sweep = self->sweep;
    cn_names names;
    if (!(self->request.only & CENOTE_EXPIRE_PARTITIONS) || self->retention.partition_age_ms == CN_ABSENT)
        return CENOTE_OK;
    CN_TRY(cn_partitions_expire(sweep->table, sweep->config, self->retention.partition_age_ms, self->request.dry_run,
                                self->request.monitor, &sweep->arena, &names, err));
    for (size_t i = 0; i < names.count; i++)
        CN_TRY(note(sweep, "partition", names.items[i], &sweep->result.partitions, err));
    return CENOTE_OK;
}

static cenote_status run(const cn_table *table, expiry *self, cenote_error *err) {
    CN_TRY(cn_sweep_start(table, "kind STRING NOT NULL, name STRING NOT NULL", self->sweep, err));
    const cn_table_config *config = self->sweep->config;
    if (self->is_routine && config->write_only) return CENOTE_OK;
    CN_TRY(cn_retention_parse(&config->options, self->is_routine ? NULL : &self->request, &self->retention, err));
    CN_TRY(expire_partitions(self, err));
    return expire_history(self, err);
}

cenote_status cn_expire(const cn_table *table, const cenote_expire_options *request, cn_sweep *out, cenote_error *err) {
    expiry self = {out, &table->site, .request = *request};
    if (!self.request.only) self.request.only = UINT64_MAX;
    return run(table, &self, err);
}

cenote_status cn_expire_routinely(const cn_table *table, uint64_t kinds, cenote_error *err) {
    CN_AUTO(cn_sweep) sweep = {0};
    return run(table, &(expiry){&sweep, &table->site, {.only = kinds}, .is_routine = true}, err);
}
