/* root_check.c: neighbouring snapshots share most manifests, so each is read once and kept while roots go on naming it.
 * I1. A root's files go only after the root does. So damage is reported only if the root is still there afterwards. */
#include "history/verify/root_check.h"

#include "table/buckets.h"

typedef struct cn_checked_manifest {
    cn_manifest manifest;
    cn_manifest_entries entries;
    size_t *identities; /* by entry; NULL unless it is loaded */
    size_t used_in;     /* the last round */
    cn_arena arena;
} checked_manifest;

typedef struct cn_identity_state {
    size_t deleted_in, added_in; /* the last round of each */
    bool is_wanted;
} identity_state;

typedef struct {
    const char *subject;
    cn_severity severity;
    cenote_error cause;
} fault;

typedef struct {
    cn_root_check *check;
    const cn_site *site;
    const cn_root *root;
    const cn_snapshot *snapshot;
    cn_manifests lists[CN_LIST_KINDS];
    bool is_whole;                  /* its base and its delta could be read */
    CN_VEC(cn_manifest_entry) live; /* only in a deep check of the latest */
    CN_VEC(fault) faults;
    cn_arena arena;
} visit;

static void visit_clear(visit *self) {
    free(self->live.items);
    free(self->faults.items);
    cn_arena_clear(&self->arena);
}

void cn_root_check_clear(cn_root_check *check) {
    for (size_t i = 0; i < check->manifests.count; i++) cn_arena_clear(&check->manifests.items[i].arena);
    free(check->manifests.items);
    free(check->states.items);
    cn_map_clear(&check->manifest_names);
    cn_map_clear(&check->identities);
    cn_map_clear(&check->reported);
    *check = (cn_root_check){0};
}

static cenote_status add_fault(visit *self, const char *subject, cn_severity severity, const cenote_error *cause,
                               cenote_error *err) {
    if (!cn_is_damage(cause->code)) return cn_error_forward(cause, err);
    if (!subject) return cn_no_memory(err);
    return CN_VEC_PUSH(&self->faults, ((fault){subject, severity, *cause}), err);
}

#define ADD_OWN_FAULT(self, severity, err, ...) \
    __extension__({ \
        cenote_error own_; \
        cn_error_set(&own_, CENOTE_CORRUPT, __VA_ARGS__); \
        add_fault((self), (self)->root->path, (severity), &own_, (err)); \
    })

static cenote_status want_metadata(visit *self, const char *directory, const char *name, int64_t size_bytes,
                                   cenote_error *err) {
    cn_wanted file = {{.name = name, .directory = directory}, .size_bytes = size_bytes};
    return name ? cn_stock_want(self->check->stock, self->check->places, file, err) : CENOTE_OK;
}

/* A file in manifest/ that could not be read. */
static cenote_status add_unread(visit *self, const char *name, cn_list_kind list, const cenote_error *cause,
                                cenote_error *err) {
    if (list < CN_LIST_CHANGELOG) self->is_whole = false;
    bool is_optional = list < CN_LIST_KINDS && cn_root_need(self->root, self->snapshot, list) == CN_NEED_IF_PRESENT;
    if (is_optional && cause->code == CENOTE_NOT_FOUND) return CENOTE_OK;
    return add_fault(self, cn_manifest_path(self->site, name, &self->arena), CN_FOUND_ERROR, cause, err);
}

static cenote_status load(cn_root_check *check, checked_manifest *out, cenote_error *err) {
    CN_AUTO(cn_buffer) identity = {0};
    cn_entry_filter filter = {.drop_stats = !check->stock->is_deep};
    size_t *identities;
    CN_TRY(cn_manifests_load(check->content.site, (cn_manifests){&out->manifest, 1}, &filter, &out->arena,
                             &out->entries, err));
    CN_NEW(identities, &out->arena, out->entries.count, err);
    for (size_t i = 0; i < out->entries.count; i++) {
        bool added;
        CN_TRY(cn_manifest_entry_identity(&out->entries.items[i], &identity, err));
        CN_TRY(cn_map_add(&check->identities, cn_buffer_bytes(&identity), &identities[i], &added, err));
        if (added) CN_TRY(CN_VEC_PUSH(&check->states, (identity_state){0}, err));
    }
    out->identities = identities;
    return CENOTE_OK;
}

static checked_manifest *checked(const cn_root_check *check, const cn_manifest *manifest) {
    return &check->manifests.items[cn_map_find(&check->manifest_names, cn_bytes_of(manifest->name))];
}

static cenote_status read_manifest(visit *self, cn_list_kind list, const cn_manifest *manifest, cenote_error *err) {
    cn_root_check *check = self->check;
    cenote_error cause;
    bool added;
    CN_TRY(CN_VEC_RESERVE(&check->manifests, check->manifests.count + 1, err));
    CN_TRY(cn_map_add(&check->manifest_names, cn_bytes_of(manifest->name), NULL, &added, err));
    if (added) check->manifests.items[check->manifests.count++] = (checked_manifest){0};
    checked_manifest *kept = checked(check, manifest);
    kept->manifest = *manifest;
    kept->used_in = check->round;
    if (kept->identities) return CENOTE_OK;
    if (load(check, kept, &cause) == CENOTE_OK)
        return want_metadata(self, "manifest", manifest->name, manifest->size_bytes, err);
    kept->entries.count = 0;
    return add_unread(self, manifest->name, list, &cause, err);
}

static cenote_status read_list(visit *self, cn_list_kind list, cenote_error *err) {
    cn_list_file file = cn_snapshot_list(self->snapshot, list);
    cenote_error cause;
    if (cn_root_need(self->root, self->snapshot, list) == CN_NEED_NONE) return CENOTE_OK;
    if (cn_manifest_list_read(self->site, file, &self->arena, &self->lists[list], &cause) != CENOTE_OK)
        return add_unread(self, file.name, list, &cause, err);
    CN_TRY(want_metadata(self, "manifest", file.name, file.size_bytes, err));
    for (size_t i = 0; i < self->lists[list].count; i++)
        CN_TRY(read_manifest(self, list, &self->lists[list].items[i], err));
    return CENOTE_OK;
}

static cenote_status check_schema(visit *self, int64_t id, cenote_error *err) {
    cn_ids ids = self->check->schema_ids;
    cenote_error cause;
    bool exists;
    for (size_t i = ids.count; i-- > 0;)
        if (ids.items[i] == id) return CENOTE_OK;
    CN_TRY(cn_site_id_exists(self->site, "schema", id, &exists, err));
    if (exists) return CENOTE_OK;
    cn_error_set(&cause, CENOTE_NOT_FOUND, "it is missing");
    return add_fault(self, cn_site_id_path(self->site, "schema", id, &self->arena), CN_FOUND_ERROR, &cause, err);
}

static cenote_status want_entry(visit *self, const cn_manifest_entry *entry, bool is_changelog, cenote_error *err) {
    const cn_data_file *file = &entry->file;
    cn_root_check *check = self->check;
    cn_wanted wanted = {cn_data_address(entry, file->name), file->size_bytes, entry, .is_changelog = is_changelog};
    /* Flink packs small changelog files into one, and names each by its place in that. */
    if (is_changelog && cn_starts_with(file->name, "compacted-changelog-")) return CENOTE_OK;
    CN_TRY(check_schema(self, file->schema_id, err));
    CN_TRY(cn_stock_want(check->stock, check->places, wanted, err));
    for (size_t i = 0; i < file->extra_files.count; i++) {
        cn_wanted extra = {cn_data_address(entry, file->extra_files.items[i]), .size_bytes = CN_ABSENT};
        CN_TRY(cn_stock_want(check->stock, check->places, extra, err));
    }
    return CENOTE_OK;
}

static void mark_deletes(const visit *self, cn_list_kind list) {
    for (size_t m = 0; m < self->lists[list].count; m++) {
        const checked_manifest *manifest = checked(self->check, &self->lists[list].items[m]);
        for (size_t i = 0; i < manifest->entries.count; i++)
            if (manifest->entries.items[i].kind == CN_ENTRY_DELETE)
                self->check->states.items[manifest->identities[i]].deleted_in = self->check->round;
    }
}

/* Adds their rows to `rows`. */
static cenote_status want_live(visit *self, cn_list_kind list, uint64_t *rows, cenote_error *err) {
    cn_root_check *check = self->check;
    bool is_changelog = list == CN_LIST_CHANGELOG;
    bool keeps = check->stock->is_deep && self->root->is_last && !is_changelog;
    for (size_t m = 0; m < self->lists[list].count; m++) {
        const checked_manifest *manifest = checked(check, &self->lists[list].items[m]);
        for (size_t i = 0; i < manifest->entries.count; i++) {
            const cn_manifest_entry *entry = &manifest->entries.items[i];
            identity_state *state = &check->states.items[manifest->identities[i]];
            if (entry->kind == CN_ENTRY_DELETE || state->deleted_in == check->round) continue;
            if (state->added_in == check->round && !is_changelog)
                CN_TRY(ADD_OWN_FAULT(self, CN_FOUND_ERROR, err, "it lists %s twice", entry->file.name));
            state->added_in = check->round;
            *rows += (uint64_t)entry->file.row_count;
            if (keeps) CN_TRY(CN_VEC_PUSH(&self->live, *entry, err));
            if (!state->is_wanted) CN_TRY(want_entry(self, entry, is_changelog, err));
            state->is_wanted = true;
        }
    }
    return CENOTE_OK;
}

static cenote_status want_index(visit *self, cenote_error *err) {
    const char *name = self->snapshot->index_manifest;
    cn_root_check *check = self->check;
    cn_index_entries entries;
    cenote_error cause;
    CN_TRY(want_metadata(self, "statistics", self->snapshot->statistics, CN_ABSENT, err));
    if (cn_index_manifest_read(self->site, name, &self->arena, &entries, &cause) != CENOTE_OK)
        return add_unread(self, name, CN_LIST_KINDS, &cause, err);
    CN_TRY(want_metadata(self, "manifest", name, CN_ABSENT, err));
    for (size_t i = 0; i < entries.count; i++) {
        const cn_index_entry *entry = &entries.items[i];
        cn_wanted file = {cn_index_address(check->content.config, entry), entry->size_bytes, .index = entry};
        CN_TRY(cn_stock_want(check->stock, check->places, file, err));
    }
    return CENOTE_OK;
}

static cenote_status check_levels(visit *self, cenote_error *err) {
    const cn_table_config *config = self->check->content.config;
    cn_splits buckets;
    cenote_error cause;
    if (self->live.count == 0) return CENOTE_OK;
    cenote_status status = cn_buckets_of(config, (cn_manifest_entries){self->live.items, self->live.count},
                                         &self->arena, &buckets, &cause);
    for (size_t i = 0; status == CENOTE_OK && i < buckets.count; i++)
        status = cn_verify_levels(config, buckets.items[i].files, &cause);
    return status == CENOTE_OK ? CENOTE_OK : add_fault(self, self->root->path, CN_FOUND_ERROR, &cause, err);
}

/* With a manifest unread, the files that it deletes would pass for live ones, and be missed. */
static cenote_status check_state(visit *self, cenote_error *err) {
    int64_t total = self->snapshot->total_record_count;
    uint64_t rows = 0;
    CN_TRY(check_schema(self, self->snapshot->schema_id, err));
    CN_TRY(want_index(self, err));
    if (!self->is_whole) return CENOTE_OK;
    mark_deletes(self, CN_LIST_BASE);
    mark_deletes(self, CN_LIST_DELTA);
    CN_TRY(want_live(self, CN_LIST_BASE, &rows, err));
    CN_TRY(want_live(self, CN_LIST_DELTA, &rows, err));
    if (self->root->is_last && total != CN_ABSENT && (uint64_t)total != rows)
        CN_TRY(ADD_OWN_FAULT(self, CN_FOUND_WARNING, err,
                             "its totalRecordCount is %" PRId64 ", but its files have %" PRIu64 " rows", total, rows));
    return check_levels(self, err);
}

static cenote_status check_needs(visit *self, cenote_error *err) {
    uint64_t rows = 0;
    self->check->round++;
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++) CN_TRY(read_list(self, list, err));
    if (self->root->kind != CN_ROOT_CHANGELOG) CN_TRY(check_state(self, err));
    return want_live(self, CN_LIST_CHANGELOG, &rows, err);
}

static cenote_status report_faults(visit *self, const char *needed_by, cenote_error *err) {
    const char *advice;
    CN_SET(advice, cn_arena_printf(&self->arena, "First needed by %s. " CN_RESTORE_ADVICE, needed_by), err);
    for (size_t i = 0; i < self->faults.count; i++) {
        const fault *next = &self->faults.items[i];
        cn_finding finding = {next->severity, self->site, next->subject, advice};
        const char *key;
        bool is_new;
        if (next->subject == self->root->path)
            finding.advice = next->severity == CN_FOUND_WARNING
                                 ? "Reads do not depend on it."
                                 : "Its rows may be wrong. Restore an earlier snapshot, or overwrite the partition.";
        CN_SET(key, cn_arena_printf(&self->arena, "%s %s", next->subject, next->cause.message), err);
        CN_TRY(cn_map_add(&self->check->reported, cn_bytes_of(key), NULL, &is_new, err));
        if (is_new) CN_TRY(cn_findings_add_failure(self->check->stock->findings, finding, &next->cause, err));
    }
    return CENOTE_OK;
}

static cenote_status conclude(visit *self, cenote_error *err) {
    cn_root_check *check = self->check;
    const char *needed_by;
    bool damaged, is_there = false;
    CN_TRY(cn_stock_examine(check->stock, &check->content, &damaged, err));
    if (damaged || self->faults.count > 0)
        CN_TRY(cn_root_unchanged(self->site, self->root, self->snapshot->json, &is_there, err));
    CN_SET(needed_by, cn_arena_printf(&self->arena, "%s %s", cn_root_kind_name(self->root->kind), self->root->name),
           err);
    if (is_there) CN_TRY(report_faults(self, needed_by, err));
    return cn_stock_report(check->stock, self->site, is_there ? needed_by : NULL, err);
}

static void unload_unused(cn_root_check *check) {
    for (size_t i = 0; i < check->manifests.count; i++) {
        checked_manifest *manifest = &check->manifests.items[i];
        if (manifest->used_in + 1 != check->round) continue;
        cn_arena_clear(&manifest->arena);
        *manifest = (checked_manifest){0};
    }
}

cenote_status cn_verify_root(cn_root_check *check, const cn_root *root, cenote_error *err) {
    CN_AUTO(visit) self = {check, check->content.site, root, .is_whole = true};
    cn_findings *findings = check->stock->findings;
    cenote_error cause;
    if (cn_root_read(self.site, root, &self.arena, &self.snapshot, &cause) != CENOTE_OK) {
        cn_finding finding = {CN_FOUND_ERROR, self.site, root->path,
                              "Nothing is cleaned up until it is mended. Put it back from a backup, run an "
                              "interrupted fast-forward again, or give it up by deleting the file."};
        return cn_findings_add_failure(findings, finding, &cause, err);
    }
    if (!self.snapshot) return CENOTE_OK;
    findings->result.snapshots += root->kind == CN_ROOT_SNAPSHOT;
    findings->result.tags += root->kind == CN_ROOT_TAG;
    CN_TRY(check_needs(&self, err));
    CN_TRY(conclude(&self, err));
    unload_unused(check);
    return CENOTE_OK;
}
