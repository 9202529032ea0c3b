/* restore.c: the draft of an OVERWRITE that leads back to the files of an earlier snapshot.
 * I1. A DELETE anywhere in a snapshot's manifests hides its file, even from a later ADD. So nothing is inherited: the
 *     base is the parent's live files, written anew.
 * I2. DELETEs come before ADDs, or Java's expiry would remove a file that has only changed its level.
 * I3. A file that goes back to a lower level does so in the base. Its DELETE would hide it from the next
 *     compaction that raises it again. */
#include "table/commit/draft.h"

/* Copies the entries of `entries` that `others` lacks, as `kind`, to the end of `delta`. */
static cenote_status add_difference(cn_manifest_entries entries, cn_manifest_entries others, cn_entry_kind kind,
                                    cn_manifest_entries *delta, cenote_error *err) {
    CN_AUTO(cn_map) known = {0};
    CN_AUTO(cn_buffer) identity = {0};
    for (size_t i = 0; i < others.count; i++) {
        CN_TRY(cn_manifest_entry_identity(&others.items[i], &identity, err));
        CN_TRY(cn_map_add(&known, cn_buffer_bytes(&identity), NULL, NULL, err));
    }
    for (size_t i = 0; i < entries.count; i++) {
        CN_TRY(cn_manifest_entry_identity(&entries.items[i], &identity, err));
        if (cn_map_find(&known, cn_buffer_bytes(&identity)) >= 0) continue;
        delta->items[delta->count] = entries.items[i];
        delta->items[delta->count++].kind = kind;
    }
    return CENOTE_OK;
}

static cenote_status identity_at_any_level(cn_manifest_entry entry, cn_buffer *out, cenote_error *err) {
    entry.file.level = 0;
    return cn_manifest_entry_identity(&entry, out, err);
}

static cenote_status lower_levels(cn_manifest_entries live, cn_manifest_entries wanted, cenote_error *err) {
    CN_AUTO(cn_map) files = {0};
    CN_AUTO(cn_buffer) identity = {0};
    CN_AUTO_FREE int32_t *levels = calloc(wanted.count + 1, sizeof *levels);
    if (!levels) return cn_no_memory(err);
    for (size_t i = 0, number; i < wanted.count; i++) {
        CN_TRY(identity_at_any_level(wanted.items[i], &identity, err));
        CN_TRY(cn_map_add(&files, cn_buffer_bytes(&identity), &number, NULL, err));
        levels[number] = wanted.items[i].file.level;
    }
    for (size_t i = 0; i < live.count; i++) {
        CN_TRY(identity_at_any_level(live.items[i], &identity, err));
        ptrdiff_t number = cn_map_find(&files, cn_buffer_bytes(&identity));
        if (number >= 0) live.items[i].file.level = CN_MIN(live.items[i].file.level, levels[number]);
    }
    return CENOTE_OK;
}

static cenote_status encode_list(const cn_commit_job *job, cn_manifest_entries entries, cn_draft *draft,
                                 cn_list_file *out, cenote_error *err) {
    cn_manifests manifests;
    CN_TRY(cn_manifests_encode(&job->writer, entries, &draft->arena, &draft->files, &manifests, err));
    return cn_manifest_list_encode(&job->writer, manifests, &draft->arena, &draft->files, out, err);
}

cenote_status cn_draft_restore(const cn_commit_job *job, cn_manifests inherited, cn_draft *draft, cenote_error *err) {
    const cn_site *site = job->writer.site;
    const cn_snapshot *restored = job->spec->restored;
    cn_manifests manifests;
    cn_manifest_entries live, wanted, *delta = &draft->publication.delta;
    CN_TRY(cn_live_entries(site, inherited, NULL, &draft->arena, &live, err));
    CN_TRY(cn_snapshot_manifests(site, restored, &draft->arena, &manifests, err));
    CN_TRY(cn_live_entries(site, manifests, NULL, &draft->arena, &wanted, err));
    CN_TRY(lower_levels(live, wanted, err));
    CN_NEW(delta->items, &draft->arena, live.count + wanted.count, err);
    CN_TRY(add_difference(live, wanted, CN_ENTRY_DELETE, delta, err));
    CN_TRY(add_difference(wanted, live, CN_ENTRY_ADD, delta, err));
    if (job->spec->dry_run) return CENOTE_OK;
    draft->publication.keeper = job->spec->restored_tag;
    draft->publication.kept = restored;
    draft->snapshot.index_manifest = restored->index_manifest;
    draft->snapshot.changelog_list = (cn_list_file){NULL, CN_ABSENT};
    CN_TRY(encode_list(job, live, draft, &draft->snapshot.base_list, err));
    return encode_list(job, *delta, draft, &draft->snapshot.delta_list, err);
}
