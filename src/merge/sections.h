/* sections.h: divides a bucket's files by key range into sections that share no key, and each section into the fewest
 * sorted runs. The results live in an arena and point into the files given. */
#ifndef CN_MERGE_SECTIONS_H
#define CN_MERGE_SECTIONS_H

#include "meta/entry.h"
#include "meta/row.h"

/* Files in key order, with no key in two of them. */
typedef struct {
    const cn_data_file **files;
    size_t count;
} cn_sorted_run;

typedef struct {
    cn_sorted_run *runs; /* oldest first, so that a key's records mostly arrive in merging order */
    size_t run_count;
    const cn_data_file **files; /* of all the runs */
    size_t file_count;
} cn_section;

/* In key order. */
typedef struct {
    cn_section *items;
    size_t count;
} cn_sections;

/* `key` is the ROW of the trimmed key. */
CN_CHECKED cenote_status cn_sections_of(const cn_type *key, cn_data_files files, cn_arena *arena, cn_sections *out,
                                        cenote_error *err);
/* Whether the key ranges of two files share a key. */
CN_CHECKED cenote_status cn_files_overlap(const cn_type *key, const cn_data_file *a, const cn_data_file *b, bool *out,
                                          cenote_error *err);
/* Whether a record of `live` may be merged after a record of `added` that has the same key. */
CN_CHECKED static inline cenote_status cn_file_may_outrank(const cn_type *key, const cn_data_file *live,
                                                           const cn_data_file *added, bool *out, cenote_error *err) {
    *out = false;
    return live->max_sequence < added->min_sequence ? CENOTE_OK : cn_files_overlap(key, live, added, out, err);
}

#endif
