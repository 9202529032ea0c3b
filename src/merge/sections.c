/* sections.c: key bounds are compared as decoded values, and ranges that touch at one key overlap. */
#include "merge/sections.h"

typedef struct {
    const cn_data_file *file;
    const cn_value *min, *max;
    size_t run;
} span;

static int compare_spans(const void *left, const void *right, void *key) {
    const span *a = left, *b = right;
    int order = cn_values_compare(key, a->min, b->min);
    if (!order) order = cn_values_compare(key, a->max, b->max);
    return order ? order : CN_COMPARE(a->file, b->file);
}

static cenote_status span_of(const cn_type *key, const cn_data_file *file, cn_arena *arena, span *out,
                             cenote_error *err) {
    cn_value *bounds;
    CN_NEW(bounds, arena, 2 * key->field_count, err);
    *out = (span){file, bounds, bounds + key->field_count, 0};
    CN_TRY(cn_row_decode(key, file->min_key, bounds, err));
    CN_TRY(cn_row_decode(key, file->max_key, bounds + key->field_count, err));
    if (cn_values_compare(key, out->min, out->max) > 0)
        return cn_fail(err, CENOTE_CORRUPT, "the smallest key is above the largest");
    return CENOTE_OK;
}

/* Puts each span after the run that ends lowest, if it starts above that end. `tails` is scratch space. */
static size_t assign_runs(const cn_type *key, span *spans, size_t count, const cn_value **tails) {
    size_t run_count = 0;
    for (span *next = spans; next < spans + count; next++) {
        size_t lowest = 0;
        for (size_t i = 1; i < run_count; i++)
            if (cn_values_compare(key, tails[i], tails[lowest]) < 0) lowest = i;
        next->run = run_count && cn_values_compare(key, next->min, tails[lowest]) > 0 ? lowest : run_count++;
        tails[next->run] = next->max;
    }
    return run_count;
}

static int64_t newest_sequence(const cn_sorted_run *run) {
    int64_t newest = INT64_MIN;
    for (size_t i = 0; i < run->count; i++) newest = CN_MAX(newest, run->files[i]->max_sequence);
    return newest;
}

static int compare_ages(const void *left, const void *right) {
    const cn_sorted_run *a = left, *b = right;
    int order = CN_COMPARE(newest_sequence(a), newest_sequence(b));
    return order ? order : CN_COMPARE(a->files, b->files);
}

static cenote_status section_of(const cn_type *key, span *spans, size_t count, const cn_value **tails, cn_arena *arena,
                                cn_section *out, cenote_error *err) {
    cn_section section = {.run_count = assign_runs(key, spans, count, tails)};
    CN_NEW(section.runs, arena, section.run_count, err);
    CN_NEW(section.files, arena, count, err);
    for (size_t i = 0; i < count; i++) section.runs[spans[i].run].count++;
    for (cn_sorted_run *run = section.runs; run < section.runs + section.run_count; run++) {
        run->files = section.files + section.file_count;
        section.file_count += CN_MOVE(run->count);
    }
    for (size_t i = 0; i < count; i++) {
        cn_sorted_run *run = &section.runs[spans[i].run];
        run->files[run->count++] = spans[i].file;
    }
    qsort(section.runs, section.run_count, sizeof *section.runs, compare_ages);
    *out = section;
    return CENOTE_OK;
}

cenote_status cn_sections_of(const cn_type *key, cn_data_files files, cn_arena *arena, cn_sections *out,
                             cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    span *spans;
    const cn_value **tails;
    CN_NEW(spans, &scratch, files.count, err);
    CN_NEW(tails, &scratch, files.count, err);
    for (size_t i = 0; i < files.count; i++)
        CN_TRY(cn_context(span_of(key, &files.items[i], &scratch, &spans[i], err), err, "key range of %s",
                          files.items[i].name));
    qsort_r(spans, files.count, sizeof *spans, compare_spans, (void *)key);

    cn_sections sections = {0};
    CN_NEW(sections.items, arena, files.count, err);
    for (size_t first = 0, end = 0; first < files.count; first = end) {
        const cn_value *reach = spans[first].max;
        for (end++; end < files.count && cn_values_compare(key, spans[end].min, reach) <= 0; end++)
            if (cn_values_compare(key, spans[end].max, reach) > 0) reach = spans[end].max;
        CN_TRY(section_of(key, spans + first, end - first, tails, arena, &sections.items[sections.count++], err));
    }
    *out = sections;
    return CENOTE_OK;
}

cenote_status cn_files_overlap(const cn_type *key, const cn_data_file *a, const cn_data_file *b, bool *out,
                               cenote_error *err) {
    int a_past_b, b_past_a;
    CN_TRY(cn_row_compare(key, a->min_key, b->max_key, &a_past_b, err));
    CN_TRY(cn_row_compare(key, b->min_key, a->max_key, &b_past_a, err));
    *out = a_past_b <= 0 && b_past_a <= 0;
    return CENOTE_OK;
}
