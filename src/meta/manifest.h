/* manifest.h: reading and writing manifests, manifest lists and index manifests. Each file is decoded by the schema
 * in its own header. Errors name the file. */
#ifndef CN_META_MANIFEST_H
#define CN_META_MANIFEST_H

#include "meta/paths.h"

CN_CHECKED cenote_status cn_manifest_list_read(const cn_site *site, cn_list_file list, cn_arena *arena,
                                               cn_manifests *out, cenote_error *err);
/* `first` followed by `second`. */
CN_CHECKED cenote_status cn_manifests_join(cn_manifests first, cn_manifests second, cn_arena *arena, cn_manifests *out,
                                           cenote_error *err);
/* The base list followed by the delta list. A NULL snapshot has none. */
CN_CHECKED cenote_status cn_snapshot_manifests(const cn_site *site, const cn_snapshot *snapshot, cn_arena *arena,
                                               cn_manifests *out, cenote_error *err);
/* A NULL name has no entries. */
CN_CHECKED cenote_status cn_index_manifest_read(const cn_site *site, const char *name, cn_arena *arena,
                                                cn_index_entries *out, cenote_error *err);

/* The entry is borrowed for the call, and may be changed. */
typedef cenote_status (*cn_entry_visitor)(void *state, cn_manifest_entry *entry, cenote_error *err);
/* Shows each entry of one manifest, in order. */
CN_CHECKED cenote_status cn_manifest_visit(const cn_site *site, const cn_manifest *manifest, cn_entry_visitor visit,
                                           void *state, cenote_error *err);

/* The same in steps, so that threads can share a manifest. `opened` is taken, and may be NULL. */
CN_CHECKED cenote_status cn_manifest_fetch(const cn_site *site, const cn_manifest *manifest, cn_file *opened,
                                           cn_buffer *out, cenote_error *err);
/* Shows the entries that `part` of the content accounts for, and counts them. Parts that tile it show each once. */
CN_CHECKED cenote_status cn_manifest_visit_part(const cn_site *site, const cn_manifest *manifest, cn_bytes content,
                                                cn_range part, cn_entry_visitor visit, void *state, int64_t *count,
                                                cenote_error *err);
CN_CHECKED cenote_status cn_manifest_check_count(const cn_site *site, const cn_manifest *manifest, int64_t count,
                                                 cenote_error *err);

/* All-zero keeps everything. The callbacks may be NULL, and run on several threads at once. */
typedef struct {
    /* Both start with *keep true. Skip a manifest only for what is part of an identity: partition, bucket or level. */
    cenote_status (*keep_manifest)(void *state, const cn_manifest *manifest, bool *keep, cenote_error *err);
    /* Sees each ADD, borrowed for the call, before it is known whether a DELETE cancels it. */
    cenote_status (*keep_entry)(void *state, const cn_manifest_entry *entry, bool *keep, cenote_error *err);
    void *state;
    bool drop_stats; /* empties the value statistics of the entries kept, which saves memory */
} cn_entry_filter;

/* Reads manifests in parallel. out[i] gets the DELETEs and the kept ADDs of manifest i, in order. */
CN_CHECKED cenote_status cn_manifests_load(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                                           cn_arena *arena, cn_manifest_entries *out, cenote_error *err);
/* Takes the DELETEs out of some manifests' entries, and the ADDs that they cancel. With `keep_unmatched`, a DELETE
 * stays if its ADD is not among them. */
CN_CHECKED cenote_status cn_entries_cancel(cn_manifest_entries *lists, size_t count, bool keep_unmatched,
                                           cenote_error *err);
/* All entries of the lists, in order. */
CN_CHECKED cenote_status cn_entries_join(const cn_manifest_entries *lists, size_t count, cn_arena *arena,
                                         cn_manifest_entries *out, cenote_error *err);
/* The ADDs that no DELETE cancels, in manifest order. Manifests are read in parallel. `filter` may be NULL. */
CN_CHECKED cenote_status cn_live_entries(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                                         cn_arena *arena, cn_manifest_entries *out, cenote_error *err);

/* The same entries where they were decoded, in several lists, which saves a copy. They last for the call of `use`;
 * what they point to is the arena's. */
typedef cenote_status (*cn_entry_lists_user)(void *state, cn_manifest_entries *lists, size_t count, cenote_error *err);
CN_CHECKED cenote_status cn_live_entries_lend(const cn_site *site, cn_manifests manifests,
                                              const cn_entry_filter *filter, cn_arena *arena, cn_entry_lists_user use,
                                              void *state, cenote_error *err);

/* What new metadata files need. Any thread may use it. */
typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    cn_namer *namer;
} cn_manifest_writer;

/* A metadata file that is encoded and named but not yet stored, so that several can be stored at once. */
typedef struct {
    const char *path;
    cn_bytes bytes;
} cn_pending_file;
typedef CN_VEC(cn_pending_file) cn_pending_files;
static inline void cn_pending_files_clear(cn_pending_files *files) { free(CN_MOVE(*files).items); }

/* These add to `pending`. Manifests roll at the target size, and no entries make no manifest. */
CN_CHECKED cenote_status cn_manifests_encode(const cn_manifest_writer *writer, cn_manifest_entries entries,
                                             cn_arena *arena, cn_pending_files *pending, cn_manifests *out,
                                             cenote_error *err);
CN_CHECKED cenote_status cn_manifest_list_encode(const cn_manifest_writer *writer, cn_manifests manifests,
                                                 cn_arena *arena, cn_pending_files *pending, cn_list_file *out,
                                                 cenote_error *err);
CN_CHECKED cenote_status cn_index_manifest_encode(const cn_manifest_writer *writer, cn_index_entries entries,
                                                  cn_arena *arena, cn_pending_files *pending, const char **out_name,
                                                  cenote_error *err);
/* Rewrites small manifests and those with DELETEs once the options say so; else gives `manifests` back. */
CN_CHECKED cenote_status cn_manifests_merge(const cn_manifest_writer *writer, cn_manifests manifests, cn_arena *arena,
                                            cn_pending_files *pending, cn_manifests *out, cenote_error *err);
/* Stores the files durably, in parallel. After a failure any of them may exist. */
CN_CHECKED cenote_status cn_pending_files_store(const cn_site *site, const cn_pending_files *pending,
                                                cenote_error *err);

#endif
