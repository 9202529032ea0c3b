/* syntax.h: what the text reader needs from CSV or JSON: the columns, and a way to turn a chunk into batches. */
#ifndef CN_FORMAT_TEXT_SYNTAX_H
#define CN_FORMAT_TEXT_SYNTAX_H

#include "column/column.h"
#include "format/text/chunk.h"
#include "format/text/options.h"

typedef struct {
    const cn_text_chunk *chunk; /* checked to be UTF-8 */
    size_t position;            /* where the next row starts */
    const bool *needed;         /* by column; the others may be left empty */
    size_t max_rows;
} cn_parse_request;

typedef struct cn_syntax cn_syntax;
struct cn_syntax {
    const cn_type *type;
    /* Parses some rows and moves `position` past them. It gives none only at the end of the chunk. Any thread. */
    cenote_status (*parse)(cn_syntax *self, cn_parse_request *request, cn_batch *out, cenote_error *err);
    /* Moves `position` past the next row, and gives its text. False if it is too damaged to tell where it ends. */
    bool (*skip)(cn_syntax *self, cn_parse_request *request, cn_bytes *row);
    void (*clear)(cn_syntax *self); /* releases what the arena does not own */
};

/* Each looks at the head of the text, tells the chunker how to cut it, and surveys it if need be. The options and the
 * arena outlive the result, which is set as soon as it needs clearing, so perhaps on failure too. */
CN_CHECKED cenote_status cn_csv_open(cn_chunker *chunker, const cn_text_chunk *head,
                                     const cn_text_read_options *options, char usual_delimiter, cn_arena *arena,
                                     cn_syntax **out, cenote_error *err);
CN_CHECKED cenote_status cn_json_rows_open(cn_chunker *chunker, const cn_text_chunk *head,
                                           const cn_text_read_options *options, cn_arena *arena, cn_syntax **out,
                                           cenote_error *err);
/* Whether the text starts as JSON rows do. */
bool cn_json_rows_detect(cn_bytes head);

#endif
