/* live_files.h: what the listings of a snapshot's files share: finding them, adding them up and spelling their rows. */
#ifndef CN_TABLE_SYSTEM_LIVE_FILES_H
#define CN_TABLE_SYSTEM_LIVE_FILES_H

#include "meta/manifest.h"
#include "table/split.h"
#include "table/system/system.h"

/* The live files of each bucket, sorted by partition and bucket. */
CN_CHECKED cenote_status cn_system_live_files(const cn_system_source *source, bool with_stats, cn_arena *arena,
                                              cn_splits *out, cenote_error *err);

typedef struct {
    int64_t files, records, size_bytes;
    int64_t newest_ms; /* or CN_ABSENT */
} cn_file_totals;
#define CN_NO_FILES ((cn_file_totals){.newest_ms = CN_ABSENT})
void cn_file_totals_add(cn_file_totals *totals, cn_data_files files);

/* Appends a value, or "null". */
void cn_system_format_value(const cn_type *type, const cn_value *value, cn_buffer *out);
/* A binary row of `type` as its values between two `brackets`, such as "{2024, eu}". */
CN_CHECKED cenote_status cn_system_row_text(const cn_type *type, cn_bytes row, const char *brackets, cn_arena *arena,
                                            cn_value *out, cenote_error *err);
/* The buffer's content as a value in the arena. */
CN_CHECKED cenote_status cn_system_keep_text(const cn_buffer *text, cn_arena *arena, cn_value *out, cenote_error *err);

#endif
