/* gather.c: one family of copying kernels, specialised by width and by whether rows come from one column or many. */
#include "column/gather.h"

#include "base/cursor.h"
#include "base/pool.h"
#include "column/gather_nulls.h"

/* How many rows ahead a scattered read is requested from memory. */
#define PREFETCH_ROWS 24
#define PREFETCH_BYTES 1024
/* Rows from fewer sources than this are mostly those of a merge. */
#define SCATTERED_SOURCES 16
/* A look at every source row pays only if a good share of them is taken. */
#define MOST_CHECKED_ROWS_PER_PICK 4
/* Below this many values, waking another thread costs more than it saves. */
#define MIN_PARALLEL_VALUES 32768

/* The rows to copy: `refs` among all the sources, or else `rows` of the first. */
typedef struct {
    cenote_context *context;
    const cn_column *const *sources;
    size_t source_count;
    const cn_ref *refs;
    const uint32_t *rows;
    size_t count;
    bool leaves_nulls;            /* to the caller: those of the column itself, not of its children */
    const uint32_t *const *codes; /* of each source, if `sources` have become their dictionaries */
} picks;

/* Where a pick's value lies: at a row of the one source, at a ref, or at the code that a ref names. */
typedef enum { BY_ROW, BY_REF, BY_CODE } addressing;

static CN_ALWAYS_INLINE cn_ref pick_at(const picks *from, addressing mode, size_t i) {
    cn_ref ref = mode == BY_ROW ? (cn_ref){from->rows[i], 0} : from->refs[i];
    if (mode == BY_CODE) ref.row = from->codes[ref.source][ref.row];
    return ref;
}

static CN_ALWAYS_INLINE bool is_scattered(const picks *from, addressing mode) {
    return mode == BY_REF && from->source_count >= SCATTERED_SOURCES;
}

/* A source's buffers, side by side so that a row costs one cache line of look-up. */
typedef struct {
    const uint8_t *values;
    const int32_t *offsets;
} buffers;

/* A merge walks each of its sources forward, but in turns that the processor's own prefetching does not follow. */
static CN_ALWAYS_INLINE const uint8_t *with_prefetch(addressing mode, const uint8_t *value) {
    if (mode == BY_REF)
        __builtin_prefetch((const void *)((uintptr_t)value + PREFETCH_BYTES)); /* NOLINT(*-int-to-ptr) */
    return value;
}

static CN_ALWAYS_INLINE void copy_fixed(picks from, addressing mode, const buffers *sources, size_t width,
                                        uint8_t *out) {
    size_t i = 0;
    for (; is_scattered(&from, mode) && i + PREFETCH_ROWS < from.count; i++) {
        cn_ref ahead = from.refs[i + PREFETCH_ROWS], ref = from.refs[i];
        __builtin_prefetch(sources[ahead.source].values + ahead.row * width);
        memcpy(out + i * width, sources[ref.source].values + ref.row * width, width);
    }
    const uint8_t *first = sources[0].values;
#pragma GCC unroll 8
    for (; i < from.count; i++) {
        cn_ref ref = pick_at(&from, mode, i);
        memcpy(out + i * width,
               with_prefetch(mode, (mode == BY_ROW ? first : sources[ref.source].values) + ref.row * width), width);
    }
}

static CN_ALWAYS_INLINE cenote_status gather_fixed(const picks *from, addressing mode, const buffers *sources,
                                                   cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_fixed(from->context, from->sources[0]->width, from->count, out, err));
    switch (out->width) {
    case 1: copy_fixed(*from, mode, sources, 1, out->values); break;
    case 2: copy_fixed(*from, mode, sources, 2, out->values); break;
    case 4: copy_fixed(*from, mode, sources, 4, out->values); break;
    case 8: copy_fixed(*from, mode, sources, 8, out->values); break;
    default: copy_fixed(*from, mode, sources, 16, out->values); break;
    }
    return CENOTE_OK;
}

/* Fills `offsets` from the picked rows' sizes, notes where each began in `starts`, and returns the total size. */
static CN_ALWAYS_INLINE size_t measure(picks from, addressing mode, const buffers *sources, int32_t *restrict offsets,
                                       uint32_t *restrict starts) {
    size_t total = 0, prefetched_end = is_scattered(&from, mode) ? from.count : 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < from.count; i++) {
        if (mode == BY_REF && i + PREFETCH_ROWS < prefetched_end) {
            cn_ref ahead = from.refs[i + PREFETCH_ROWS];
            __builtin_prefetch(sources[ahead.source].offsets + ahead.row);
        }
        cn_ref ref = pick_at(&from, mode, i);
        const int32_t *bounds = sources[ref.source].offsets + ref.row;
        starts[i] = (uint32_t)bounds[0];
        total += (size_t)(bounds[1] - bounds[0]);
        offsets[i + 1] = (int32_t)total;
    }
    return total;
}

/* Short values move as one or two fixed-size pieces, which may spill into padding or the next value's place. */
static CN_ALWAYS_INLINE void copy_bytes(picks from, addressing mode, const buffers *sources, const uint32_t *starts,
                                        size_t piece, const int32_t *offsets, uint8_t *restrict out) {
    size_t prefetched_end = is_scattered(&from, mode) ? from.count : 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < from.count; i++) {
        if (mode == BY_REF && i + PREFETCH_ROWS < prefetched_end)
            __builtin_prefetch(sources[from.refs[i + PREFETCH_ROWS].source].values + starts[i + PREFETCH_ROWS]);
        const uint8_t *value =
            with_prefetch(mode, sources[mode == BY_ROW ? 0 : from.refs[i].source].values + starts[i]);
        size_t size = (size_t)(offsets[i + 1] - offsets[i]);
        if (CN_LIKELY(size <= piece))
            memcpy(out + offsets[i], value, piece);
        else
            memcpy(out + offsets[i], value, size);
    }
}

/* The size of every value, if they all have one of 1 to 16 bytes, as codes and digests do; else 0. */
static size_t common_size(const picks *from) {
    size_t rows = 0;
    int32_t size = 0, differences = 0;
    for (size_t s = 0; s < from->source_count; s++) {
        const cn_column *source = from->sources[s];
        if (!size && source->length) size = source->offsets[1] - source->offsets[0];
        if (size > 16 || source->offsets[source->length] - source->offsets[0] != (int64_t)source->length * size)
            return 0;
        rows += source->length;
    }
    if (rows > from->count * MOST_CHECKED_ROWS_PER_PICK) return 0;
    for (size_t s = 0; s < from->source_count; s++) {
        const int32_t *offsets = from->sources[s]->offsets;
        for (size_t row = 0, length = from->sources[s]->length; row < length; row++)
            differences |= (offsets[row + 1] - offsets[row]) ^ size;
    }
    return differences ? 0 : (size_t)size;
}

static CN_ALWAYS_INLINE cenote_status gather_equal_bytes(picks from, addressing mode, buffers *sources, size_t size,
                                                         cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_bytes(from.context, from.count, from.count * size, out, err));
    for (size_t s = 0; s < from.source_count; s++) sources[s].values += sources[s].offsets[0];
    uint8_t *restrict to = out->values;
    int32_t *restrict offsets = out->offsets;
#pragma GCC unroll 8
    for (size_t i = 0; i < from.count; i++) {
        cn_ref ref = pick_at(&from, mode, i);
        memcpy(to + i * size, with_prefetch(mode, sources[ref.source].values + ref.row * size), 16);
    }
    uint32_t end = 0;
    for (size_t i = 0; i < from.count; i++) offsets[i + 1] = (int32_t)(end += (uint32_t)size);
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE cenote_status gather_bytes(const picks *from, addressing mode, buffers *sources, cn_column *out,
                                                   cenote_error *err) {
    size_t size = is_scattered(from, mode) ? 0 : common_size(from);
    if (size) return gather_equal_bytes(*from, mode, sources, size, out, err);
    CN_AUTO(cn_block_ref) scratch = NULL;
    CN_TRY(cn_block_new(from->context, from->count * sizeof(uint32_t), &scratch, err));
    uint32_t *starts = (uint32_t *)scratch->data;
    CN_TRY(cn_column_new_bytes(from->context, from->count, 0, out, err));
    size_t total = measure(*from, mode, sources, out->offsets, starts);
    CN_TRY(cn_column_reserve_bytes(from->context, out, 0, total, err));
    if (total <= from->count * 11)
        copy_bytes(*from, mode, sources, starts, 16, out->offsets, out->values);
    else if (total <= from->count * 22)
        copy_bytes(*from, mode, sources, starts, 32, out->offsets, out->values);
    else
        copy_bytes(*from, mode, sources, starts, CN_PADDING, out->offsets, out->values);
    return CENOTE_OK;
}

static cenote_status gather(const picks *from, cn_column *out, cenote_error *err);

/* Gathers child `index` of every source. */
static cenote_status gather_child(picks from, size_t index, cn_column *out, cenote_error *err) {
    CN_AUTO_FREE const cn_column **children = NULL;
    CN_SET(children, calloc(from.source_count, sizeof(const cn_column *)), err);
    for (size_t i = 0; i < from.source_count; i++) children[i] = &from.sources[i]->children[index];
    from.sources = children;
    return gather(&from, out, err);
}

static cenote_status gather_list(const picks *from, const buffers *sources, cn_column *out, cenote_error *err) {
    addressing mode = from->refs ? BY_REF : BY_ROW;
    CN_AUTO(cn_block_ref) starts_block = NULL;
    CN_AUTO(cn_block_ref) elements_block = NULL;
    CN_TRY(cn_block_new(from->context, from->count * sizeof(uint32_t), &starts_block, err));
    uint32_t *starts = (uint32_t *)starts_block->data;
    CN_TRY(cn_column_new_list(from->context, from->count, out, err));
    size_t total = measure(*from, mode, sources, out->offsets, starts);
    if (total >= INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "a batch has more than 2^31 list elements");
    CN_TRY(cn_block_new(from->context, total * sizeof(cn_ref), &elements_block, err));
    cn_ref *elements = (cn_ref *)elements_block->data;
    for (size_t i = 0; i < from->count; i++) {
        cn_ref element = {starts[i], pick_at(from, mode, i).source};
        for (int32_t at = out->offsets[i]; at < out->offsets[i + 1]; at++, element.row++) elements[at] = element;
    }
    picks inner = {from->context, from->sources, from->source_count, .refs = elements, .count = total};
    return gather_child(inner, 0, &out->children[0], err);
}

static cenote_status gather_struct(const picks *from, cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_struct(from->count, from->sources[0]->child_count, out, err));
    picks inner = *from;
    inner.leaves_nulls = false;
    for (size_t i = 0; i < out->child_count; i++) CN_TRY(gather_child(inner, i, &out->children[i], err));
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE cenote_status gather_as(const picks *from, addressing mode, buffers *sources, cn_column *out,
                                                cenote_error *err) {
    switch (from->sources[0]->layout) {
    case CN_LAYOUT_FIXED: CN_TRY(gather_fixed(from, mode, sources, out, err)); break;
    case CN_LAYOUT_BYTES: CN_TRY(gather_bytes(from, mode, sources, out, err)); break;
    case CN_LAYOUT_LIST: CN_TRY(gather_list(from, sources, out, err)); break;
    case CN_LAYOUT_STRUCT: CN_TRY(gather_struct(from, out, err)); break;
    }
    return CENOTE_OK;
}

static cenote_status gather_values(const picks *from, cn_column *out, cenote_error *err) {
    CN_AUTO_FREE buffers *sources = NULL;
    CN_SET(sources, calloc(from->source_count, sizeof *sources), err);
    for (size_t i = 0; i < from->source_count; i++)
        sources[i] = (buffers){from->sources[i]->values, from->sources[i]->offsets};
    if (from->codes) return gather_as(from, BY_CODE, sources, out, err);
    return from->refs ? gather_as(from, BY_REF, sources, out, err) : gather_as(from, BY_ROW, sources, out, err);
}

/* Gives each row that is picked its own number. Few picks set only theirs, so that small batches cost little. */
static void count_up(const picks *from, uint32_t *numbers, size_t row_count) {
    if (from->count >= row_count / 8) {
        for (size_t row = 0; row < row_count; row++) numbers[row] = (uint32_t)row;
        return;
    }
    for (size_t i = 0; i < from->count; i++)
        if (from->refs[i].row < row_count) numbers[from->refs[i].row] = from->refs[i].row;
}

/* A source that is not coded is its own dictionary, with codes that count up. */
static cenote_status gather_coded(picks from, cn_column *out, cenote_error *err) {
    CN_AUTO_FREE const cn_column **dictionaries = NULL;
    CN_AUTO_FREE const uint32_t **codes = NULL;
    CN_AUTO(cn_block_ref) block = NULL;
    CN_SET(dictionaries, calloc(from.source_count, sizeof(const cn_column *)), err);
    CN_SET(codes, calloc(from.source_count, sizeof(const uint32_t *)), err);
    size_t plain_rows = 0, ref_count = from.refs ? 0 : from.count;
    for (size_t i = 0; i < from.source_count; i++)
        if (!cn_column_is_coded(from.sources[i])) plain_rows = CN_MAX(plain_rows, from.sources[i]->length);
    CN_TRY(cn_block_new(from.context, ref_count * sizeof(cn_ref) + plain_rows * sizeof(uint32_t), &block, err));
    cn_ref *refs = (cn_ref *)block->data;
    uint32_t *counting = (uint32_t *)(refs + ref_count);
    for (size_t i = 0; i < ref_count; i++) refs[i] = (cn_ref){from.rows[i], 0};
    if (!from.refs) from.refs = refs;
    count_up(&from, counting, plain_rows);
    for (size_t i = 0; i < from.source_count; i++) {
        bool is_coded = cn_column_is_coded(from.sources[i]);
        dictionaries[i] = is_coded ? from.sources[i]->children : from.sources[i];
        codes[i] = is_coded ? from.sources[i]->values : counting;
    }
    from.sources = dictionaries;
    from.codes = codes;
    return gather_values(&from, out, err);
}

static cenote_status gather(const picks *from, cn_column *out, cenote_error *err) {
    CN_ASSERT(from->source_count > 0);
    bool is_coded = false;
    for (size_t i = 0; i < from->source_count; i++) is_coded |= cn_column_is_coded(from->sources[i]);
    CN_AUTO(cn_column) column = {0};
    CN_TRY(is_coded ? gather_coded(*from, &column, err) : gather_values(from, &column, err));
    if (!from->leaves_nulls)
        CN_TRY(cn_gather_nulls(from->context, from->sources, from->source_count, from->refs, from->rows, &column, err));
    *out = CN_MOVE(column);
    return CENOTE_OK;
}

cenote_status cn_column_take(cenote_context *context, const cn_column *column, const uint32_t *rows, size_t count,
                             cn_column *out, cenote_error *err) {
    return gather(&(picks){context, &column, 1, .rows = rows, .count = count}, out, err);
}

cenote_status cn_column_decode(cenote_context *context, const cn_column *column, size_t start, size_t count,
                               cn_column *out, cenote_error *err) {
    CN_AUTO(cn_column) codes = {0};
    CN_TRY(cn_column_slice(context, column, start, count, &codes, err));
    CN_TRY(cn_column_take(context, codes.children, codes.values, count, out, err));
    cn_column_share_validity(out, &codes);
    return CENOTE_OK;
}

cenote_status cn_column_gather(cenote_context *context, const cn_column *const *sources, size_t source_count,
                               const cn_ref *refs, size_t count, cn_column *out, cenote_error *err) {
    return gather(&(picks){context, sources, source_count, .refs = refs, .count = count}, out, err);
}

/* Pointers to the columns of an array, from malloc. */
static const cn_column **addresses_of(const cn_column *columns, size_t count) {
    const cn_column **addresses = calloc(count, sizeof(const cn_column *));
    for (size_t i = 0; addresses && i < count; i++) addresses[i] = &columns[i];
    return addresses;
}

typedef struct {
    picks from;
    const size_t *indexes;
    cn_batch *out;
} batch_job;

static cenote_status gather_batch_column(void *argument, size_t i, cenote_error *err) {
    const batch_job *job = argument;
    return gather_child(job->from, job->indexes ? job->indexes[i] : i, &job->out->children[i], err);
}

cenote_status cn_batch_gather(cenote_context *context, const cn_batch *sources, size_t source_count,
                              const size_t *indexes, size_t column_count, const cn_ref *refs, size_t count,
                              cn_batch *out, cenote_error *err) {
    CN_AUTO_FREE const cn_column **addresses = NULL;
    CN_SET(addresses, addresses_of(sources, source_count), err);
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_column_new_struct(count, column_count, &batch, err));
    cn_batch_picks all = {sources, source_count, indexes, column_count, refs, count};
    batch_job job = {{context, addresses, source_count, .refs = refs, .count = count,
                      .leaves_nulls = cn_nulls_gather_together(&all)},
                     indexes,
                     &batch};
    if (count * column_count >= MIN_PARALLEL_VALUES)
        CN_TRY(cn_parallel_for(context, column_count, gather_batch_column, &job, err));
    else
        for (size_t i = 0; i < column_count; i++) CN_TRY(gather_batch_column(&job, i, err));
    if (job.from.leaves_nulls) CN_TRY(cn_gather_batch_nulls(context, &all, &batch, err));
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

size_t cn_gather_step(const cn_batch *sources, size_t source_count, size_t limit) {
    size_t size_bytes = 0, length = 1;
    for (size_t i = 0; i < source_count; i++) {
        size_bytes += cn_column_size_bytes(&sources[i]);
        length += sources[i].length;
    }
    return CN_MIN(limit, CN_BATCH_BYTES / (size_bytes / length + 1) + 1);
}

size_t cn_bits_to_rows(const uint8_t *bits, size_t count, uint32_t *rows) {
    size_t found = 0, at = 0;
    for (; at + 64 <= count; at += 64)
        for (uint64_t word = cn_load_le64(bits + at / 8); word; word &= word - 1)
            rows[found++] = (uint32_t)(at + (size_t)__builtin_ctzll(word));
    for (; at < count; at++)
        if (cn_bit_get(bits, at)) rows[found++] = (uint32_t)at;
    return found;
}

cenote_status cn_column_filter(cenote_context *context, const cn_column *column, const uint8_t *keep, cn_column *out,
                               cenote_error *err) {
    size_t count = cn_bits_count(keep, 0, column->length);
    if (count == column->length) return cn_column_share(column, out, err);
    CN_AUTO(cn_block_ref) rows = NULL;
    CN_TRY(cn_block_new(context, count * sizeof(uint32_t), &rows, err));
    cn_bits_to_rows(keep, column->length, (uint32_t *)rows->data);
    return cn_column_take(context, column, (const uint32_t *)rows->data, count, out, err);
}

cenote_status cn_column_concat(cenote_context *context, const cn_column *columns, size_t count, cn_column *out,
                               cenote_error *err) {
    CN_ASSERT(count > 0);
    if (count == 1) return cn_column_share(columns, out, err);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += columns[i].length;
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_block_new(context, total * sizeof(cn_ref), &block, err));
    cn_ref *refs = (cn_ref *)block->data, *next = refs;
    for (uint32_t source = 0; source < count; source++)
        for (uint32_t row = 0; row < columns[source].length; row++) *next++ = (cn_ref){row, source};
    CN_AUTO_FREE const cn_column **addresses = NULL;
    CN_SET(addresses, addresses_of(columns, count), err);
    return cn_column_gather(context, addresses, count, refs, total, out, err);
}
