/* arrow_copy.c: checks foreign Arrow arrays and copies chosen rows of them into columns. Every indirection (a
 * dictionary, runs, list views, a null parent) becomes a list of rows of the array below.
 * I1. What lies under a null is never an error, and is never followed.
 * I2. Arrow does not state the size of a buffer. An array's length, and its last offset, are taken on trust. */
#include "column/arrow_plan.h"

#include "base/cursor.h"
#include "column/string_check.h"
#include "column/value_text.h"

#define INLINE_VIEW_BYTES 12
/* Keeps sums and products of positions far from overflow. */
#define LONGEST_ARRAY (INT64_C(1) << 48)

typedef struct {
    cn_arrow_copier *copier;
    const cn_arrow_plan *plan;
    const struct ArrowArray *array;
    cn_arrow_rows rows;
    cn_column *out; /* has its length and nulls */
    cenote_error *err;
} copy_job;

static cenote_status broken(const char *fault, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "the Arrow array is malformed: %s", fault);
}

static int64_t buffer_count(cn_arrow_kind kind) {
    switch (kind) {
    case CN_ARROW_NULL:
    case CN_ARROW_RUN_END: return 0;
    case CN_ARROW_FIXED_LIST:
    case CN_ARROW_STRUCT: return 1;
    case CN_ARROW_BYTES:
    case CN_ARROW_BYTES_VIEW:
    case CN_ARROW_LIST_VIEW: return 3;
    default: return 2;
    }
}

static bool has_buffers(const cn_arrow_plan *plan, const struct ArrowArray *array) {
    int64_t count = buffer_count(plan->kind);
    if (count == 0) return true;
    if (array->n_buffers < count || !array->buffers) return false;
    if (array->length == 0) return true;
    if (array->null_count > 0 && !array->buffers[0]) return false;
    if (plan->kind == CN_ARROW_LIST_VIEW && !array->buffers[2]) return false;
    if (plan->kind == CN_ARROW_BYTES_VIEW && array->n_buffers > count && !array->buffers[array->n_buffers - 1])
        return false;
    return count == 1 || array->buffers[1] || (plan->kind == CN_ARROW_FIXED_BYTES && plan->width == 0);
}

cenote_status cn_arrow_check_shape(const cn_arrow_plan *plan, const struct ArrowArray *array, cenote_error *err) {
    if (!array) return broken("a child or a dictionary is missing", err);
    if (array->length < 0 || array->length > LONGEST_ARRAY || array->offset < 0 || array->offset > LONGEST_ARRAY ||
        (plan->width && array->offset + array->length > INT64_MAX / 2 / (int64_t)plan->width))
        return broken("its length or offset is out of range", err);
    if (!has_buffers(plan, array)) return broken("a buffer is missing", err);
    if (plan->kind == CN_ARROW_DICTIONARY) return cn_arrow_check_shape(&plan->children[1], array->dictionary, err);
    if (array->n_children != (int64_t)plan->child_count || (plan->child_count && !array->children))
        return broken("its children are not those of the schema", err);
    for (size_t i = 0; i < plan->child_count; i++) {
        cenote_status status = cn_arrow_check_shape(&plan->children[i], array->children[i], err);
        CN_TRY(plan->kind == CN_ARROW_STRUCT ? cn_context(status, err, "column '%s'", plan->type->fields[i].name)
                                             : status);
    }
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE int64_t integer_at(const void *buffer, size_t width, size_t index) {
    const uint8_t *at = (const uint8_t *)buffer + index * width;
    switch (width) {
    case 1: return (int8_t)*at;
    case 2: return (int16_t)cn_load_le16(at);
    case 4: return (int32_t)cn_load_le32(at);
    default: return (int64_t)cn_load_le64(at);
    }
}

static size_t slot_of(const copy_job *job, size_t i) { return cn_arrow_slot(job->array, job->rows, i); }

static cenote_status copy_validity(const copy_job *job) {
    const struct ArrowArray *array = job->array;
    const uint8_t *bits = buffer_count(job->plan->kind) && array->null_count ? array->buffers[0] : NULL;
    cn_arrow_rows rows = job->rows;
    cn_column *out = job->out;
    const char *too_short = "it is shorter than its parent needs";
    if (!rows.list && rows.start + (int64_t)rows.count > array->length) return broken(too_short, job->err);
    if (rows.count == 0 || (!rows.list && !bits)) return CENOTE_OK;
    CN_TRY(cn_column_add_validity(job->copier->context, out, job->err));
    if (!rows.list) cn_bits_copy(bits, slot_of(job, 0), out->validity, 0, rows.count);
    for (size_t i = 0; rows.list && i < rows.count; i++) {
        if (rows.list[i] >= array->length) return broken(too_short, job->err);
        if (rows.list[i] == CN_ARROW_NO_ROW || (bits && !cn_bit_get(bits, slot_of(job, i))))
            cn_bit_unset(out->validity, i);
    }
    out->null_count = rows.count - cn_bits_count(out->validity, 0, rows.count);
    return CENOTE_OK;
}

static cenote_status check_size(const copy_job *job, uint64_t size, size_t limit) {
    if (CN_LIKELY(size <= limit)) return CENOTE_OK;
    atomic_store(&job->copier->oversize, true);
    return cn_fail(job->err, CENOTE_UNSUPPORTED, "one row holds more than 2 GiB");
}

/* Replaces the job's column by one that was begun for the same rows. */
static void adopt(const copy_job *job, cn_column *begun) {
    cn_column_share_validity(begun, job->out);
    cn_column_clear(job->out);
    *job->out = CN_MOVE(*begun);
}

/* The common case, a range with offsets: one memcpy. `done` stays false if the rows need a closer look. */
static CN_ALWAYS_INLINE cenote_status copy_adjacent_bytes(const copy_job *job, size_t width, bool *done) {
    const struct ArrowArray *array = job->array;
    const uint8_t *from = (const uint8_t *)array->buffers[1] + slot_of(job, 0) * width, *data = array->buffers[2];
    size_t count = job->rows.count;
    int64_t first = integer_at(from, width, 0), last = integer_at(from, width, count);
    if (!data || first < 0 || last < first || (uint64_t)(last - first) > job->copier->limit_bytes ||
        last > integer_at(array->buffers[1], width, (size_t)(array->offset + array->length)))
        return CENOTE_OK;
    int32_t *restrict offsets = job->out->offsets;
    int falls = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t next = integer_at(from, width, i + 1);
        falls |= next < integer_at(from, width, i);
        offsets[i + 1] = (int32_t)((uint64_t)next - (uint64_t)first);
    }
    if (falls) return CENOTE_OK;
    CN_TRY(cn_column_reserve_bytes(job->copier->context, job->out, 0, (size_t)(last - first), job->err));
    memcpy(job->out->values, data + first, (size_t)(last - first));
    *done = true;
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE bool locate_view(const struct ArrowArray *array, size_t slot, cn_bytes *out) {
    const uint8_t *view = (const uint8_t *)array->buffers[1] + slot * 16;
    int64_t size = integer_at(view, 4, 0), buffer = integer_at(view, 4, 2), start = integer_at(view, 4, 3);
    *out = (cn_bytes){view + 4, (size_t)size};
    if (size <= INLINE_VIEW_BYTES) return size >= 0;
    if (buffer < 0 || buffer >= array->n_buffers - 3 || !array->buffers[2 + buffer] || start < 0 ||
        start + size > integer_at(array->buffers[array->n_buffers - 1], 8, (size_t)buffer))
        return false;
    out->data = (const uint8_t *)array->buffers[2 + buffer] + start;
    return true;
}

static CN_ALWAYS_INLINE bool locate_bytes(const cn_arrow_plan *plan, const struct ArrowArray *array, size_t slot,
                                          cn_bytes *out) {
    if (plan->kind == CN_ARROW_BYTES_VIEW) return locate_view(array, slot, out);
    const uint8_t *data = array->buffers[plan->kind == CN_ARROW_BYTES ? 2 : 1];
    int64_t start = (int64_t)(slot * plan->width), end = start + (int64_t)plan->width;
    if (plan->kind == CN_ARROW_BYTES) {
        start = integer_at(array->buffers[1], plan->width, slot);
        end = integer_at(array->buffers[1], plan->width, slot + 1);
        if (start < 0 || end < start ||
            end > integer_at(array->buffers[1], plan->width, (size_t)(array->offset + array->length)))
            return false;
    }
    *out = data ? (cn_bytes){data + start, (size_t)(end - start)} : cn_bytes_of("");
    return data || start == end;
}

/* Short strings are the rule, and two overlapping moves beat a call. */
static CN_ALWAYS_INLINE void copy_short(uint8_t *to, cn_bytes from) {
    if (from.size > 16) {
        memcpy(to, from.data, from.size);
    } else if (from.size >= 8) {
        memcpy(to, from.data, 8);
        memcpy(to + from.size - 8, from.data + from.size - 8, 8);
    } else if (from.size >= 4) {
        memcpy(to, from.data, 4);
        memcpy(to + from.size - 4, from.data + from.size - 4, 4);
    } else if (from.size) {
        to[0] = from.data[0];
        to[from.size / 2] = from.data[from.size / 2];
        to[from.size - 1] = from.data[from.size - 1];
    }
}

static cenote_status copy_scattered_bytes(const copy_job *job) {
    cn_column *out = job->out;
    size_t used = 0, room = 0;
    for (size_t i = 0; i < out->length; i++) {
        cn_bytes bytes = {0};
        if (!cn_column_is_null(out, i) && !locate_bytes(job->plan, job->array, slot_of(job, i), &bytes))
            return broken("a string's offsets are out of order or out of range", job->err);
        if (bytes.size > room - used) {
            CN_TRY(check_size(job, (uint64_t)used + bytes.size, job->copier->limit_bytes));
            CN_TRY(cn_column_reserve_bytes(job->copier->context, out, used, used + bytes.size, job->err));
            room = CN_MIN(out->values_block->capacity, job->copier->limit_bytes);
        }
        copy_short((uint8_t *)out->values + used, bytes);
        used += bytes.size;
        out->offsets[i + 1] = (int32_t)used;
    }
    return CENOTE_OK;
}

static cenote_status copy_bytes(const copy_job *job) {
    cn_column begun;
    bool done = false;
    CN_TRY(cn_column_new_bytes(job->copier->context, job->rows.count, 0, &begun, job->err));
    adopt(job, &begun);
    if (job->plan->kind == CN_ARROW_BYTES && !job->rows.list)
        CN_TRY(job->plan->width == 4 ? copy_adjacent_bytes(job, 4, &done) : copy_adjacent_bytes(job, 8, &done));
    if (!done) CN_TRY(copy_scattered_bytes(job));
    size_t row = cn_type_is_string(job->plan->type) ? cn_column_first_invalid_utf8(job->out) : SIZE_MAX;
    if (row == SIZE_MAX) return CENOTE_OK;
    return cn_fail(job->err, CENOTE_INVALID, "the string '%s' is not valid UTF-8",
                   cn_text_excerpt(cn_column_bytes_at(job->out, row)).text);
}

static cenote_status new_row_list(const copy_job *job, size_t count, cn_block_ref *block, int64_t **out) {
    CN_TRY(cn_block_new(job->copier->context, count * sizeof **out, block, job->err));
    *out = (int64_t *)(*block)->data;
    return CENOTE_OK;
}

static int64_t list_start(const copy_job *job, size_t slot) {
    if (job->plan->kind == CN_ARROW_FIXED_LIST) return (int64_t)(slot * job->plan->width);
    return integer_at(job->array->buffers[1], job->plan->width, slot);
}

/* Sets the offsets. The elements are the range `elements`, unless they turn out to be `scattered`. */
static cenote_status measure_lists(const copy_job *job, cn_arrow_rows *elements, bool *scattered) {
    int64_t available = job->array->children[0]->length;
    for (size_t i = 0; i < job->rows.count; i++) {
        if (!cn_column_is_null(job->out, i)) {
            size_t slot = slot_of(job, i);
            int64_t start = list_start(job, slot);
            uint64_t size = job->plan->kind == CN_ARROW_LIST_VIEW
                                ? (uint64_t)integer_at(job->array->buffers[2], job->plan->width, slot)
                                : (uint64_t)list_start(job, slot + 1) - (uint64_t)start;
            if (size && (start < 0 || start > available || size > (uint64_t)(available - start)))
                return broken("a list's offsets are out of order or out of range", job->err);
            if (size && elements->count == 0) elements->start = start;
            *scattered |= size && start != elements->start + (int64_t)elements->count;
            CN_TRY(check_size(job, elements->count + size, job->copier->limit_bytes / 8));
            elements->count += size;
        }
        job->out->offsets[i + 1] = (int32_t)elements->count;
    }
    return CENOTE_OK;
}

static cenote_status copy_lists(const copy_job *job) {
    CN_AUTO(cn_block_ref) scratch = NULL;
    cn_column begun, *out = job->out;
    cn_arrow_rows elements = {0};
    bool scattered = false;
    CN_TRY(cn_column_new_list(job->copier->context, job->rows.count, &begun, job->err));
    adopt(job, &begun);
    CN_TRY(measure_lists(job, &elements, &scattered));
    if (scattered) {
        int64_t *list;
        CN_TRY(new_row_list(job, elements.count, &scratch, &list));
        for (size_t i = 0; i < out->length; i++)
            for (int32_t at = out->offsets[i]; at < out->offsets[i + 1]; at++)
                list[at] = list_start(job, slot_of(job, i)) + at - out->offsets[i];
        elements.list = list;
    }
    CN_TRY(cn_arrow_copy(job->copier, job->plan->children, job->array->children[0], elements, out->children, job->err));
    if (cn_type_is_map(job->plan->type) && out->children[0].null_count) return broken("a map entry is null", job->err);
    return CENOTE_OK;
}

static cenote_status copy_struct(const copy_job *job) {
    CN_AUTO(cn_block_ref) scratch = NULL;
    cn_column begun;
    cn_arrow_rows rows = {job->array->offset + job->rows.start, job->rows.count, NULL};
    CN_TRY(cn_column_new_struct(rows.count, job->plan->child_count, &begun, job->err));
    adopt(job, &begun);
    if (job->rows.list || job->out->null_count) {
        int64_t *list;
        CN_TRY(new_row_list(job, rows.count, &scratch, &list));
        for (size_t i = 0; i < rows.count; i++)
            list[i] = cn_column_is_null(job->out, i) ? CN_ARROW_NO_ROW : (int64_t)slot_of(job, i);
        rows.list = list;
    }
    for (size_t i = 0; i < job->plan->child_count; i++)
        CN_TRY(cn_context(cn_arrow_copy(job->copier, &job->plan->children[i], job->array->children[i], rows,
                                        &job->out->children[i], job->err),
                          job->err, "field '%s'", job->plan->type->fields[i].name));
    return CENOTE_OK;
}

/* These two give the row of the values for a slot, or a negative number. */

static int64_t dictionary_index(const copy_job *job, size_t slot) {
    const cn_arrow_plan *indexes = job->plan->children;
    int64_t index = integer_at(job->array->buffers[1], indexes->width, slot);
    return indexes->kind == CN_ARROW_UNSIGNED ? (int64_t)((uint64_t)index & UINT64_MAX >> (64 - 8 * indexes->width))
                                              : index;
}

static int64_t find_run(const copy_job *job, size_t slot, int64_t guess) {
    const struct ArrowArray *ends = job->array->children[0];
    size_t width = job->plan->children[0].width;
    int64_t low = 0, high = ends->length;
    if (guess > 0 && integer_at(ends->buffers[1], width, (size_t)(ends->offset + guess - 1)) <= (int64_t)slot)
        low = guess;
    for (int64_t probe = low; low < high; probe = low + (high - low) / 2) {
        if (integer_at(ends->buffers[1], width, (size_t)(ends->offset + probe)) <= (int64_t)slot)
            low = probe + 1;
        else
            high = probe;
    }
    return low < ends->length ? low : -1;
}

static cenote_status copy_encoded(const copy_job *job) {
    CN_AUTO(cn_block_ref) scratch = NULL;
    bool is_dictionary = job->plan->kind == CN_ARROW_DICTIONARY;
    const struct ArrowArray *values = is_dictionary ? job->array->dictionary : job->array->children[1];
    int64_t *list, row = 0;
    CN_TRY(new_row_list(job, job->rows.count, &scratch, &list));
    for (size_t i = 0; i < job->rows.count; i++) {
        list[i] = CN_ARROW_NO_ROW;
        if (cn_column_is_null(job->out, i)) continue;
        list[i] = row = is_dictionary ? dictionary_index(job, slot_of(job, i)) : find_run(job, slot_of(job, i), row);
        if (row < 0 || row >= values->length)
            return broken(is_dictionary ? "an index is outside its dictionary" : "its runs end too soon", job->err);
    }
    cn_column_clear(job->out);
    return cn_arrow_copy(job->copier, &job->plan->children[1], values, (cn_arrow_rows){0, job->rows.count, list},
                         job->out, job->err);
}

static cenote_status copy_values(const copy_job *job) {
    switch (job->plan->kind) {
    case CN_ARROW_BYTES:
    case CN_ARROW_BYTES_VIEW:
    case CN_ARROW_FIXED_BYTES: return copy_bytes(job);
    case CN_ARROW_LIST:
    case CN_ARROW_LIST_VIEW:
    case CN_ARROW_FIXED_LIST: return copy_lists(job);
    case CN_ARROW_STRUCT: return copy_struct(job);
    case CN_ARROW_DICTIONARY:
    case CN_ARROW_RUN_END: return copy_encoded(job);
    default: return cn_arrow_copy_fixed(job->copier->context, job->plan, job->array, job->rows, job->out, job->err);
    }
}

cenote_status cn_arrow_copy(cn_arrow_copier *copier, const cn_arrow_plan *plan, const struct ArrowArray *array,
                            cn_arrow_rows rows, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_column) column = {.length = rows.count};
    copy_job job = {copier, plan, array, rows, &column, err};
    CN_TRY(copy_validity(&job));
    if (plan->kind == CN_ARROW_NULL || column.null_count == rows.count)
        return cn_column_new_nulls(copier->context, plan->type, rows.count, out, err);
    CN_TRY(copy_values(&job));
    *out = CN_MOVE(column);
    return CENOTE_OK;
}
