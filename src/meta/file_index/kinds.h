/* kinds.h: what the kinds of file index share. Their numbers are big-endian. */
#ifndef CN_META_FILE_INDEX_KINDS_H
#define CN_META_FILE_INDEX_KINDS_H

#include "base/bitmap.h"
#include "base/map.h"
#include "meta/file_index/file_index.h"

#define CN_INDEX_MAGIC 1493475289347502
#define CN_INDEX_VERSION 1

/* One leaf of a filter, put to one index. */
typedef struct {
    cn_predicate leaf;   /* on column 0 */
    const cn_type *type; /* as the column was indexed */
    size_t row_count;
    cn_cursor body;
    cn_arena *arena;
    cenote_error *err;
} cn_probe;

CN_CHECKED cenote_status cn_bloom_search(cn_probe *probe, cn_candidates *out);
CN_CHECKED cenote_status cn_value_bitmaps_search(cn_probe *probe, cn_candidates *out);
CN_CHECKED cenote_status cn_bsi_search(cn_probe *probe, cn_candidates *out);
CN_CHECKED cenote_status cn_range_bitmap_search(cn_probe *probe, cn_candidates *out);

/* A signed number of 1 to 8 bytes. */
CN_CHECKED cenote_status cn_index_number(cn_cursor *input, size_t width, int64_t *out, cenote_error *err);
/* An i32 size, and the cursor over that many bytes after it. */
CN_CHECKED cenote_status cn_index_part(cn_cursor *input, cn_cursor *out, cenote_error *err);
/* Takes a version byte, which must be from 1 to `newest`. */
CN_CHECKED cenote_status cn_index_version(cn_cursor *input, int64_t newest, int64_t *out, cenote_error *err);
void cn_index_put_number(int64_t number, size_t width, cn_buffer *out);

/* A value's key. Keys of nanosecond timestamps are microseconds, so each stands for a thousand values. */
int64_t cn_index_number_of(const cn_type *type, const cn_value *value);
CN_CHECKED cenote_status cn_index_key(cn_cursor *input, const cn_type *type, cn_value *out, cenote_error *err);
void cn_index_put_key(const cn_type *type, const cn_value *value, cn_buffer *out);

/* Takes the index's i32 row count, which must be the file's, and starts `out` with no row set. */
CN_CHECKED cenote_status cn_probe_start(cn_probe *probe, cn_cursor *input, cn_candidates *out);
/* Whether a value with this key, which may be null, can match. */
bool cn_probe_key(const cn_probe *probe, const cn_value *key);
/* The same for any key from `first` to `last`; a null `last` is unknown. */
bool cn_probe_keys(const cn_probe *probe, const cn_value *first, const cn_value *last);
/* Sets the bits of the Roaring bitmap at the cursor. */
CN_CHECKED cenote_status cn_probe_paint(const cn_probe *probe, cn_cursor *input, uint8_t *bits);
static inline size_t cn_probe_words(const cn_probe *probe) { return (probe->row_count + 63) / 64; }

/* An index that is being made. All-zero is empty. */
typedef struct {
    const cn_type *type;
    cn_buffer body; /* of a bloom filter */
    cn_map keys;    /* of bitmaps; null is the empty key */
    CN_VEC(uint32_t) key_of_row;
} cn_index_draft;

CN_CHECKED cenote_status cn_bloom_start(cn_index_draft *draft, int64_t items, double fpp, cenote_error *err);
void cn_bloom_add(cn_index_draft *draft, const cn_column *column);
CN_CHECKED cenote_status cn_value_bitmaps_add(cn_index_draft *draft, const cn_column *column, cenote_error *err);
/* Fills the draft's `body`. */
CN_CHECKED cenote_status cn_value_bitmaps_finish(cn_index_draft *draft, int64_t version, size_t block_bytes,
                                                 cenote_error *err);

#endif
