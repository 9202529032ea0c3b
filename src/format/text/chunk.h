/* chunk.h: cuts text into chunks of whole rows, which threads can parse on their own.
 * I1. Only the cutting is sequential. Memory follows the thread count and the longest row, not the size of the file.
 * I2. A chunk's text is followed by CN_PADDING readable bytes. */
#ifndef CN_FORMAT_TEXT_CHUNK_H
#define CN_FORMAT_TEXT_CHUNK_H

#include "format/text/decode.h"

#define CN_MAX_ROW_BYTES ((size_t)256 << 20)

typedef struct {
    cn_block *block;
    cn_bytes text;
    uint64_t line; /* of its first byte, from 1 */
    bool is_first, is_last;
} cn_text_chunk;

void cn_text_chunk_clear(cn_text_chunk *chunk);
uint64_t cn_chunk_line_at(const cn_text_chunk *chunk, size_t offset);
/* Fails, naming the line, unless the text is UTF-8. */
CN_CHECKED cenote_status cn_chunk_check_encoding(const cn_text_chunk *chunk, cenote_error *err);

typedef struct {
    cn_decoder decoder;
    size_t chunk_bytes;
    size_t start_bytes; /* the text above the first row */
    /* The size of the whole rows that `text` starts with, given that more text follows; it may be 0. */
    size_t (*cut)(const void *state, cn_bytes text);
    const void *cut_state;
    const struct cn_text_read_options *events; /* if set, the text is Debezium's, and chunks hold its rows instead */
    /* The rest is chunk.c's. */
    const char *step;
    cn_buffer rest;
    uint64_t line;
    bool started, ended;
} cn_chunker;

void cn_chunker_clear(cn_chunker *chunker);
/* The start of the text, for detection: some dozens of lines or more. It may end anywhere unless it `is_last`. */
CN_CHECKED cenote_status cn_chunker_head(cn_chunker *chunker, cn_text_chunk *out, cenote_error *err);
/* Begins a pass over the rows. `step` names it in progress reports. */
CN_CHECKED cenote_status cn_chunker_start(cn_chunker *chunker, const char *step, cenote_error *err);
/* After the last chunk, which may be empty, `out->block` is NULL. */
CN_CHECKED cenote_status cn_chunker_next(cn_chunker *chunker, cn_text_chunk *out, cenote_error *err);

/* A pass that learns about the rows before they are read. */
typedef struct {
    size_t finding_bytes;
    /* Runs on any thread. `finding` starts all-zero. */
    cenote_status (*examine)(void *state, const cn_text_chunk *chunk, void *finding, cenote_error *err);
    /* Runs on the caller's thread, in the order of the chunks. */
    cenote_status (*merge)(void *state, void *finding, cenote_error *err);
    void (*clear)(void *finding); /* may be NULL */
    void *state;
} cn_survey;
CN_CHECKED cenote_status cn_chunker_survey(cn_chunker *chunker, const cn_survey *survey, cenote_error *err);

#endif
