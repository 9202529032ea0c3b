/* options.h: the options of the text formats, checked. include/cenote/file.h lists them. */
#ifndef CN_FORMAT_TEXT_OPTIONS_H
#define CN_FORMAT_TEXT_OPTIONS_H

#include "base/options.h"
#include "cenote/file.h"
#include "column/type.h"

typedef enum {
    CN_TEXT_CSV,
    CN_TEXT_TSV,
    CN_TEXT_JSON,
    CN_TEXT_JSON_LINES,
    CN_TEXT_TABLE,
    CN_TEXT_DEBEZIUM
} cn_text_format;
/* By name or file extension, in any letter case. */
bool cn_text_format_find(const char *name, cn_text_format *out);

struct cn_evidence_pool;

typedef enum { CN_HEADER_DETECT, CN_HEADER_PRESENT, CN_HEADER_ABSENT } cn_header_choice;

/* Text fields are NULL, and characters 0, where nothing was chosen. */
typedef struct cn_text_read_options {
    char delimiter, decimal_mark;
    char quote; /* 0: cells are never quoted */
    const char *encoding, *null_text, *date_format;
    cn_header_choice header;
    int64_t skip_lines; /* -1: detect a title */
    bool keep_empty_rows;
    const cn_type *types;  /* a ROW of columns that the input is said to have, or NULL */
    const cn_type *schema; /* a ROW of columns that it may have, or NULL */
    cn_names not_null;     /* columns in which a null makes a bad row */
    size_t chunk_bytes;
    struct cn_evidence_pool *pool; /* or NULL: what the other files of a set show */
    cenote_reject_fn reject;       /* or NULL */
    void *reject_data;
} cn_text_read_options;

typedef struct {
    char delimiter;
    bool header, escape_formulas;
    const char *null_text;
    size_t width; /* 0: no limit */
} cn_text_write_options;

/* The results borrow from `options` and the arena. */
CN_CHECKED cenote_status cn_text_read_options_parse(const cn_options *options, cn_arena *arena,
                                                    cn_text_read_options *out, cenote_error *err);
CN_CHECKED cenote_status cn_text_write_options_parse(const cn_options *options, cn_text_format format,
                                                     cn_text_write_options *out, cenote_error *err);

#endif
