/* bitmap.c: CRoaring behind our errors. The library trusts the containers that it reads and prints its complaints, so
 * it is only given bytes that have been checked here. */
#include "base/bitmap.h"

#include <roaring/roaring.h>

#define COOKIE_WITHOUT_RUNS 12346
#define COOKIE_WITH_RUNS 12347
#define CONTAINER_NUMBERS 65536
#define MAX_ARRAY_NUMBERS 4096
/* With runs, fewer containers than this have no list of offsets. */
#define OFFSETS_FROM_CONTAINERS 4

void cn_bitmap_clear(cn_bitmap *bitmap) {
    if (bitmap->set) roaring_bitmap_free(bitmap->set);
    bitmap->set = NULL;
}

uint64_t cn_bitmap_count(const cn_bitmap *bitmap) {
    return bitmap->set ? roaring_bitmap_get_cardinality(bitmap->set) : 0;
}

static cenote_status make_set(cn_bitmap *bitmap, cenote_error *err) {
    if (!bitmap->set) bitmap->set = roaring_bitmap_create();
    return bitmap->set ? CENOTE_OK : cn_no_memory(err);
}

cenote_status cn_bitmap_add(cn_bitmap *bitmap, const uint32_t *numbers, size_t count, cenote_error *err) {
    CN_TRY(make_set(bitmap, err));
    roaring_bitmap_add_many(bitmap->set, count, numbers);
    return CENOTE_OK;
}

cenote_status cn_bitmap_union(cn_bitmap *bitmap, const cn_bitmap *other, cenote_error *err) {
    CN_TRY(make_set(bitmap, err));
    if (other->set) roaring_bitmap_or_inplace(bitmap->set, other->set);
    return CENOTE_OK;
}

cenote_status cn_bitmap_paint(const cn_bitmap *bitmap, bool value, uint8_t *bits, uint64_t bit_count,
                              cenote_error *err) {
    if (!cn_bitmap_count(bitmap)) return CENOTE_OK;
    uint32_t highest = roaring_bitmap_maximum(bitmap->set), numbers[1024];
    if (highest >= bit_count)
        return cn_fail(err, CENOTE_CORRUPT, "a bitmap names row %" PRIu32 " of %" PRIu64, highest, bit_count);
    roaring_uint32_iterator_t iterator;
    roaring_init_iterator(bitmap->set, &iterator);
    for (uint32_t count; (count = roaring_read_uint32_iterator(&iterator, numbers, CN_COUNT(numbers))) > 0;)
        for (uint32_t i = 0; i < count; i++) {
            unsigned bit = 1u << (numbers[i] & 7), byte = bits[numbers[i] >> 3];
            bits[numbers[i] >> 3] = (uint8_t)(value ? byte | bit : byte & ~bit);
        }
    return CENOTE_OK;
}

static cenote_status damaged(const char *part, cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT, "a bitmap has a damaged %s", part);
}

static cenote_status check_runs(cn_cursor *input, uint32_t count, cenote_error *err) {
    const uint8_t *head, *runs;
    CN_TRY(cn_cursor_take(input, 2, &head, err));
    size_t run_count = cn_load_le16(head);
    CN_TRY(cn_cursor_take(input, run_count * 4, &runs, err));
    uint32_t found = 0, end = 0;
    for (size_t i = 0; i < run_count; i++) {
        uint32_t start = cn_load_le16(runs + i * 4), length = cn_load_le16(runs + i * 4 + 2) + 1u;
        if (start < end || start + length > CONTAINER_NUMBERS) return damaged("run", err);
        end = start + length;
        found += length;
    }
    return found == count ? CENOTE_OK : damaged("run count", err);
}

static cenote_status check_array(cn_cursor *input, size_t count, cenote_error *err) {
    const uint8_t *numbers;
    CN_TRY(cn_cursor_take(input, count * 2, &numbers, err));
    for (size_t i = 1; i < count; i++)
        if (cn_load_le16(numbers + i * 2) <= cn_load_le16(numbers + i * 2 - 2)) return damaged("array", err);
    return CENOTE_OK;
}

static cenote_status check_bits(cn_cursor *input, uint32_t count, cenote_error *err) {
    const uint8_t *words;
    CN_TRY(cn_cursor_take(input, CONTAINER_NUMBERS / 8, &words, err));
    for (size_t i = 0; i < CONTAINER_NUMBERS / 8; i += 8)
        count -= (uint32_t)__builtin_popcountll(cn_load_le64(words + i));
    return count == 0 ? CENOTE_OK : damaged("bit count", err);
}

/* Moves past one bitmap. */
static cenote_status check(cn_cursor *input, cenote_error *err) {
    const uint8_t *word, *run_flags = NULL, *heads;
    CN_TRY(cn_cursor_take(input, 4, &word, err));
    size_t containers = cn_load_le16(word + 2) + 1u;
    if (cn_load_le16(word) == COOKIE_WITH_RUNS) {
        CN_TRY(cn_cursor_take(input, (containers + 7) / 8, &run_flags, err));
    } else {
        if (cn_load_le32(word) != COOKIE_WITHOUT_RUNS) return damaged("header", err);
        CN_TRY(cn_cursor_take(input, 4, &word, err));
        containers = cn_load_le32(word);
    }
    CN_TRY(cn_cursor_take(input, (uint64_t)containers * 4, &heads, err));
    if (!run_flags || containers >= OFFSETS_FROM_CONTAINERS) CN_TRY(cn_cursor_take(input, containers * 4, &word, err));
    for (size_t i = 0; i < containers; i++) {
        uint32_t count = cn_load_le16(heads + i * 4 + 2) + 1u;
        if (i && cn_load_le16(heads + i * 4) <= cn_load_le16(heads + i * 4 - 4)) return damaged("header", err);
        if (run_flags && (run_flags[i / 8] >> (i % 8)) & 1)
            CN_TRY(check_runs(input, count, err));
        else
            CN_TRY(count > MAX_ARRAY_NUMBERS ? check_bits(input, count, err) : check_array(input, count, err));
    }
    return CENOTE_OK;
}

cenote_status cn_bitmap_read(cn_bitmap *bitmap, cn_cursor *input, cenote_error *err) {
    size_t start = input->pos;
    CN_TRY(check(input, err));
    CN_AUTO(cn_bitmap) read = {
        roaring_bitmap_portable_deserialize_safe((const char *)input->data + start, input->pos - start)};
    if (!read.set) return cn_no_memory(err);
    if (bitmap->set) return cn_bitmap_union(bitmap, &read, err);
    *bitmap = CN_MOVE(read);
    return CENOTE_OK;
}

void cn_bitmap_write(cn_bitmap *bitmap, cn_buffer *out) {
    if (make_set(bitmap, NULL) != CENOTE_OK) {
        out->failed = true;
        return;
    }
    roaring_bitmap_run_optimize(bitmap->set);
    uint8_t *end = cn_buffer_reserve(out, roaring_bitmap_portable_size_in_bytes(bitmap->set));
    if (end) out->size += roaring_bitmap_portable_serialize(bitmap->set, (char *)end);
}
