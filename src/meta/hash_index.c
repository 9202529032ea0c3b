/* hash_index.c: a hash index file is nothing but big-endian 32-bit hashes. */
#include "meta/hash_index.h"

#include "base/cursor.h"

cenote_status cn_hash_index_read(const cn_site *site, const cn_table_config *config, const cn_index_entry *entry,
                                 cn_hashes *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) bytes = {0};
    const char *path;
    CN_TRY(cn_index_file_path(site, config, entry, &scratch, &path, err));
    CN_TRY(cn_store_read_all(site->store, path, &bytes, err));
    size_t count = bytes.size / sizeof(int32_t);
    if (bytes.size % sizeof(int32_t) != 0 || (int64_t)count != entry->row_count)
        return cn_fail(err, CENOTE_CORRUPT, "%s has %zu bytes, but should hold %" PRId64 " hashes", path, bytes.size,
                       entry->row_count);
    CN_TRY(CN_VEC_RESERVE(out, out->count + count, err));
    for (size_t i = 0; i < count; i++)
        out->items[out->count + i] = (int32_t)cn_load_be32(bytes.data + i * sizeof(int32_t));
    out->count += count;
    return CENOTE_OK;
}

cenote_status cn_hash_index_write(const cn_site *site, const cn_table_config *config, cn_namer *namer,
                                  cn_bytes partition, int32_t bucket, const int32_t *hashes, size_t count,
                                  cn_arena *arena, cn_index_entry *out, cenote_error *err) {
    size_t size = count * sizeof(int32_t);
    cn_index_entry entry = {.bucket = bucket,
                            .partition = partition,
                            .type = CN_INDEX_HASH,
                            .size_bytes = (int64_t)size,
                            .row_count = (int64_t)count};
    const char *path;
    CN_SET(entry.name, cn_namer_next(namer, "index-", NULL, arena), err);
    CN_TRY(cn_index_file_path(site, config, &entry, arena, &path, err));
    CN_AUTO_FREE uint8_t *bytes = malloc(size + 1);
    if (!bytes) return cn_no_memory(err);
    for (size_t i = 0; i < count; i++) cn_store_be32(bytes + i * sizeof(int32_t), (uint32_t)hashes[i]);
    cenote_status status = cn_store_put(site->store, path, (cn_bytes){bytes, size}, CN_PUT_FRESH, err);
    if (status == CENOTE_OK)
        *out = entry;
    else if (cn_store_delete(site->store, &path, 1, NULL) != CENOTE_OK)
        cn_log(site->context, CENOTE_LOG_WARNING, "could not remove %s", path);
    return status;
}
