/* manifest_read.c: reads manifest lists, index manifests and single manifests.
 * An Avro file that is cut between blocks still parses, so each is held against the size or count recorded for it. */
#include "base/pool.h"
#include "format/avro/container.h"
#include "meta/layouts.h"
#include "meta/manifest.h"
#include "meta/record_orc.h"

static cenote_status read_records(const cn_site *site, cn_list_file file, const cn_slot *layout, cn_arena *arena,
                                  cn_records *out, cenote_error *err) {
    CN_AUTO(cn_buffer) bytes = {0};
    const char *path;
    *out = (cn_records){0};
    if (!file.name) return CENOTE_OK;
    CN_SET(path, cn_manifest_path(site, file.name, arena), err);
    CN_TRY(cn_store_read_all(site->store, path, &bytes, err));
    if ((int64_t)bytes.size < file.size_bytes)
        return cn_fail(err, CENOTE_CORRUPT, "%s has %zu bytes instead of %" PRId64, path, bytes.size, file.size_bytes);
    cn_bytes content = cn_buffer_bytes(&bytes);
    cenote_status status = cn_records_are_orc(content)
                               ? cn_orc_records_decode(site->context, layout, content, arena, out, err)
                               : cn_records_decode(layout, content, arena, out, err);
    return cn_context(status, err, "%s", path);
}

cenote_status cn_manifest_list_read(const cn_site *site, cn_list_file list, cn_arena *arena, cn_manifests *out,
                                    cenote_error *err) {
    cn_records records;
    CN_TRY(read_records(site, list, &cn_manifest_layout, arena, &records, err));
    cn_manifests manifests = {records.items, records.count};
    for (size_t i = 0; i < manifests.count; i++) {
        const cn_manifest *manifest = &manifests.items[i];
        if ((uint64_t)(manifest->size_bytes | manifest->added_count | manifest->deleted_count) >= CN_COUNT_LIMIT)
            return cn_fail(err, CENOTE_CORRUPT, "%s gives %s an impossible size or count", list.name, manifest->name);
    }
    *out = manifests;
    return CENOTE_OK;
}

cenote_status cn_index_manifest_read(const cn_site *site, const char *name, cn_arena *arena, cn_index_entries *out,
                                     cenote_error *err) {
    cn_records records;
    CN_TRY(read_records(site, (cn_list_file){name, CN_ABSENT}, &cn_index_entry_layout, arena, &records, err));
    cn_index_entries entries = {records.items, records.count};
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].kind != CN_ENTRY_ADD)
            return cn_fail(err, CENOTE_CORRUPT, "%s has an entry of _KIND %d", name, entries.items[i].kind);
    *out = entries;
    return CENOTE_OK;
}

cenote_status cn_manifests_join(cn_manifests first, cn_manifests second, cn_arena *arena, cn_manifests *out,
                                cenote_error *err) {
    cn_manifests joined = {NULL, first.count + second.count};
    CN_NEW(joined.items, arena, joined.count, err);
    for (size_t i = 0; i < joined.count; i++)
        joined.items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    *out = joined;
    return CENOTE_OK;
}

typedef struct {
    const cn_site *site;
    cn_list_file files[2];
    cn_arena arenas[2];
    cn_manifests lists[2];
} list_pair;

static cenote_status read_one_list(void *argument, size_t index, cenote_error *err) {
    list_pair *pair = argument;
    return cn_manifest_list_read(pair->site, pair->files[index], &pair->arenas[index], &pair->lists[index], err);
}

cenote_status cn_snapshot_manifests(const cn_site *site, const cn_snapshot *snapshot, cn_arena *arena,
                                    cn_manifests *out, cenote_error *err) {
    *out = (cn_manifests){0};
    if (!snapshot) return CENOTE_OK;
    list_pair pair = {site, .files = {snapshot->base_list, snapshot->delta_list}};
    cenote_status status = cn_parallel_for(site->context, 2, read_one_list, &pair, err);
    cn_arena_adopt(arena, &pair.arenas[0]);
    cn_arena_adopt(arena, &pair.arenas[1]);
    CN_TRY(status);
    return cn_manifests_join(pair.lists[0], pair.lists[1], arena, out, err);
}

typedef struct {
    cn_manifest_entry entry;
    int64_t seen;
    cn_entry_visitor visit;
    void *state;
} entry_walk;

static cenote_status show_entry(void *state, cenote_error *err) {
    entry_walk *walk = state;
    if (walk->entry.kind != CN_ENTRY_ADD && walk->entry.kind != CN_ENTRY_DELETE)
        return cn_fail(err, CENOTE_CORRUPT, "an entry has _KIND %d", walk->entry.kind);
    CN_TRY(cn_data_file_check(&walk->entry.file, err));
    walk->seen++;
    return walk->visit(walk->state, &walk->entry, err);
}

/* The size that a manifest list records is relied on only if an Avro block ends there. */
static bool read_opened(cn_file *file, cn_buffer *out) {
    size_t size = (size_t)cn_file_size(file);
    uint8_t *data = size > CN_AVRO_SYNC_BYTES ? cn_buffer_reserve(out, size) : NULL;
    if (!data || cn_file_read(file, 0, data, size, NULL) != CENOTE_OK) return false;
    out->size = size;
    size -= CN_AVRO_SYNC_BYTES;
    return memcmp(data, CN_AVRO_MAGIC, 4) == 0 && memmem(data, size, data + size, CN_AVRO_SYNC_BYTES);
}

cenote_status cn_manifest_fetch(const cn_site *site, const cn_manifest *manifest, cn_file *opened, cn_buffer *out,
                                cenote_error *err) {
    CN_AUTO(cn_file_ref) file = opened;
    if (file && read_opened(file, out)) return CENOTE_OK;
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    CN_SET(path, cn_manifest_path(site, manifest->name, &scratch), err);
    cn_buffer_clear(out);
    return cn_store_read_all(site->store, path, out, err);
}

static cenote_status blame(cenote_status status, const cn_site *site, const cn_manifest *manifest, cenote_error *err) {
    if (status == CENOTE_OK) return status;
    CN_AUTO(cn_arena) scratch = {0};
    const char *path = cn_manifest_path(site, manifest->name, &scratch);
    return cn_context(status, err, "%s", path ? path : manifest->name);
}

cenote_status cn_manifest_visit_part(const cn_site *site, const cn_manifest *manifest, cn_bytes content, cn_range part,
                                     cn_entry_visitor visit, void *state, int64_t *count, cenote_error *err) {
    entry_walk walk = {.visit = visit, .state = state};
    const cn_slot *layout = &cn_manifest_entry_layout;
    cenote_status status = CENOTE_OK;
    if (!cn_records_are_orc(content))
        status = cn_records_visit(layout, content, part, &walk.entry, show_entry, &walk, err);
    else if (part.offset == 0)
        status = cn_orc_records_visit(site->context, layout, content, &walk.entry, show_entry, &walk, err);
    *count = walk.seen;
    return blame(status, site, manifest, err);
}

cenote_status cn_manifest_check_count(const cn_site *site, const cn_manifest *manifest, int64_t count,
                                      cenote_error *err) {
    int64_t expected = manifest->added_count + manifest->deleted_count;
    if (count >= expected) return CENOTE_OK;
    return blame(cn_fail(err, CENOTE_CORRUPT, "it has %" PRId64 " entries instead of %" PRId64, count, expected), site,
                 manifest, err);
}

cenote_status cn_manifest_visit(const cn_site *site, const cn_manifest *manifest, cn_entry_visitor visit, void *state,
                                cenote_error *err) {
    CN_AUTO(cn_buffer) bytes = {0};
    int64_t count;
    CN_TRY(cn_manifest_fetch(site, manifest, NULL, &bytes, err));
    CN_TRY(cn_manifest_visit_part(site, manifest, cn_buffer_bytes(&bytes), (cn_range){0, bytes.size}, visit, state,
                                  &count, err));
    return cn_manifest_check_count(site, manifest, count, err);
}
