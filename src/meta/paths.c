/* paths.c: the paths of buckets, data files, index files and manifests, and names for new ones. */
#include "meta/paths.h"

static bool is_absolute(const char *location) {
    size_t scheme = strcspn(location, ":/");
    return location[0] == '/' || (location[scheme] == ':' && location[scheme + 1] == '/');
}

static cenote_status append_data_root(const cn_site *site, const char *directory, cn_arena *arena, cn_buffer *out,
                                      cenote_error *err) {
    if (directory && is_absolute(directory))
        CN_TRY(cn_store_resolve(directory, arena, &directory, err));
    else
        cn_buffer_printf(out, "%s/", site->root);
    if (directory && *directory) cn_buffer_printf(out, "%s%s", directory, cn_ends_with(directory, "/") ? "" : "/");
    return CENOTE_OK;
}

cenote_status cn_data_root(const cn_site *site, const cn_table_config *config, cn_arena *arena, const char **out,
                           cenote_error *err) {
    CN_AUTO(cn_buffer) path = {0};
    CN_TRY(append_data_root(site, config->data_directory, arena, &path, err));
    CN_TRY(cn_buffer_check(&path, err));
    CN_SET(*out, cn_arena_copy(arena, path.data, path.size - 1), err);
    return CENOTE_OK;
}

cenote_status cn_bucket_path(const cn_site *site, const cn_table_config *config, cn_bytes partition, int32_t bucket,
                             cn_spelling spelling, cn_arena *arena, const char **out, cenote_error *err) {
    CN_AUTO(cn_buffer) path = {0};
    CN_TRY(append_data_root(site, config->data_directory, arena, &path, err));
    CN_TRY(cn_partition_path(config, partition, spelling, &path, err));
    if (bucket == CN_POSTPONE_BUCKET)
        cn_buffer_append_text(&path, "bucket-postpone");
    else
        cn_buffer_printf(&path, "bucket-%d", bucket);
    CN_TRY(cn_buffer_check(&path, err));
    CN_SET(*out, cn_arena_copy(arena, path.data, path.size), err);
    return CENOTE_OK;
}

cenote_status cn_data_file_path(const char *bucket_path, const cn_data_file *file, cn_arena *arena, const char **out,
                                cenote_error *err) {
    if (file->external_path) return cn_store_resolve(file->external_path, arena, out, err);
    size_t directory_size = strlen(bucket_path), name_size = strlen(file->name);
    char *path;
    CN_NEW(path, arena, directory_size + name_size + 2, err);
    memcpy(path, bucket_path, directory_size);
    path[directory_size] = '/';
    memcpy(path + directory_size + 1, file->name, name_size);
    *out = path;
    return CENOTE_OK;
}

cenote_status cn_index_file_path(const cn_site *site, const cn_table_config *config, const cn_index_entry *entry,
                                 cn_arena *arena, const char **out, cenote_error *err) {
    if (entry->external_path) return cn_store_resolve(entry->external_path, arena, out, err);
    const char *directory;
    if (config->index_in_data_directory && !entry->global)
        CN_TRY(cn_bucket_path(site, config, entry->partition, entry->bucket, CN_SPELLING_JAVA, arena, &directory, err));
    else
        CN_SET(directory, cn_arena_printf(arena, "%s/index", site->root), err);
    CN_SET(*out, cn_arena_printf(arena, "%s/%s", directory, entry->name), err);
    return CENOTE_OK;
}

char *cn_manifest_path(const cn_site *site, const char *name, cn_arena *arena) {
    return cn_arena_printf(arena, "%s/manifest/%s", site->root, name);
}

cn_format_name cn_data_file_format(const char *file_name) {
    static const char *const compression_suffixes[] = {".gz", ".bz2", ".deflate", ".snappy", ".lz4", ".zst"};
    size_t end = strlen(file_name);
    if (cn_ends_with(file_name, ".parquet")) return (cn_format_name){"parquet"};
    for (size_t i = 0; i < CN_COUNT(compression_suffixes); i++)
        if (cn_ends_with(file_name, compression_suffixes[i])) end -= strlen(compression_suffixes[i]);
    size_t start = end;
    while (start > 0 && file_name[start - 1] != '.') start--;
    cn_format_name name = {{0}};
    if (start > 0) memcpy(name.text, file_name + start, CN_MIN(end - start, sizeof name.text - 1));
    return name;
}

void cn_namer_init(cn_namer *namer, const cenote_context *context) {
    namer->uuid = cn_uuid_new(context);
    atomic_init(&namer->next, 0);
}

char *cn_namer_next(cn_namer *namer, const char *prefix, const char *extension, cn_arena *arena) {
    return cn_arena_printf(arena, "%s%s-%zu%s%s", prefix, namer->uuid.text, atomic_fetch_add(&namer->next, 1),
                           extension ? "." : "", extension ? extension : "");
}
