/* chunk.c: reads text in chunks of whole rows and keeps count of its lines. See chunk.h for the invariants. */
#include "format/text/chunk.h"

#include "base/monitor.h"
#include "base/pool.h"
#include "base/utf8.h"
#include "format/text/debezium.h"

#define HEAD_MIN_BYTES ((size_t)128 << 10)
#define HEAD_MAX_BYTES ((size_t)8 << 20)
#define HEAD_MIN_LINES 32

static inline uint8_t ends_line(const uint8_t *text) {
    return (uint8_t)((text[0] == '\n') | ((text[0] == '\r') & (text[1] != '\n')));
}

/* LF, CRLF and CR each end one line. Counting a stretch at a time in one byte lets the compiler use vectors. */
static uint64_t count_line_ends(cn_bytes text) {
    enum { STRETCH = 192 };
    if (text.size == 0) return 0;
    size_t last = text.size - 1, at = 0;
    uint64_t count = text.data[last] == '\n' || text.data[last] == '\r';
    for (; at + STRETCH <= last; at += STRETCH) {
        uint8_t in_stretch = 0;
        for (size_t i = 0; i < STRETCH; i++) in_stretch += ends_line(text.data + at + i);
        count += in_stretch;
    }
    for (; at < last; at++) count += ends_line(text.data + at);
    return count;
}

void cn_text_chunk_clear(cn_text_chunk *chunk) {
    cn_block_release(chunk->block);
    *chunk = (cn_text_chunk){0};
}

uint64_t cn_chunk_line_at(const cn_text_chunk *chunk, size_t offset) {
    return chunk->line + count_line_ends((cn_bytes){chunk->text.data, CN_MIN(offset, chunk->text.size)});
}

cenote_status cn_chunk_check_encoding(const cn_text_chunk *chunk, cenote_error *err) {
    size_t valid_size = cn_utf8_valid_size(chunk->text);
    if (valid_size == chunk->text.size) return CENOTE_OK;
    cenote_status status = cn_fail(err, CENOTE_INVALID, "byte 0x%02x is not UTF-8: name the encoding with --encoding",
                                   chunk->text.data[valid_size]);
    return cn_context(status, err, "line %" PRIu64, cn_chunk_line_at(chunk, valid_size));
}

void cn_chunker_clear(cn_chunker *chunker) {
    cn_decoder_clear(&chunker->decoder);
    cn_buffer_clear(&chunker->rest);
}

/* Adds to the chunk until it has `size` bytes or a few more, or the text ends. */
static cenote_status extend(cn_chunker *chunker, cn_text_chunk *chunk, size_t size, cenote_error *err) {
    size_t capacity = size + CN_DECODER_MIN_BYTES;
    CN_TRY(cn_block_reserve(chunker->decoder.context, &chunk->block, chunk->text.size, capacity, err));
    chunk->text.data = chunk->block->data;
    while (chunk->text.size < size && !chunk->is_last) {
        size_t used = chunk->text.size, added;
        CN_TRY(cn_context(cn_decoder_read(&chunker->decoder, chunk->block->data + used, capacity - used, &added, err),
                          err, "near line %" PRIu64, cn_chunk_line_at(chunk, used)));
        chunk->text.size += added;
        chunk->is_last = added == 0;
    }
    return CENOTE_OK;
}

cenote_status cn_chunker_head(cn_chunker *chunker, cn_text_chunk *out, cenote_error *err) {
    CN_TRY(cn_decoder_start(&chunker->decoder, err));
    CN_AUTO(cn_text_chunk) head = {.line = 1, .is_first = true};
    for (size_t size = HEAD_MIN_BYTES; size <= HEAD_MAX_BYTES; size *= 4) {
        CN_TRY(extend(chunker, &head, size, err));
        if (head.is_last || count_line_ends(head.text) >= HEAD_MIN_LINES) break;
    }
    *out = CN_MOVE(head);
    return CENOTE_OK;
}

static cenote_status keep_rest(cn_chunker *chunker, cn_text_chunk *chunk, size_t cut, cenote_error *err) {
    chunker->rest.size = 0;
    cn_buffer_append(&chunker->rest, chunk->text.data + cut, chunk->text.size - cut);
    chunker->line = cn_chunk_line_at(chunk, cut);
    chunk->text.size = cut;
    return cn_buffer_check(&chunker->rest, err);
}

cenote_status cn_chunker_start(cn_chunker *chunker, const char *step, cenote_error *err) {
    cn_source *input = chunker->decoder.input;
    CN_TRY(cn_decoder_start(&chunker->decoder, err));
    if (input->file)
        cn_file_prefetch(input->file, &(cn_range){input->offset, cn_file_size(input->file) - input->offset}, 1);
    chunker->step = step;
    chunker->started = chunker->ended = false;
    CN_AUTO(cn_text_chunk) above = {.line = 1};
    CN_TRY(extend(chunker, &above, chunker->start_bytes, err));
    if (above.text.size < chunker->start_bytes) return cn_fail(err, CENOTE_IO, "the file changed while it was read");
    return keep_rest(chunker, &above, chunker->start_bytes, err);
}

static cenote_status report_progress(const cn_chunker *chunker, cenote_error *err) {
    const cn_source *input = chunker->decoder.input;
    cenote_progress progress = {chunker->step, chunker->line - 1, input->offset,
                                input->file ? cn_file_size(input->file) : 0};
    return cn_monitor_report(input->monitor, progress, err);
}

cenote_status cn_chunker_next(cn_chunker *chunker, cn_text_chunk *out, cenote_error *err) {
    *out = (cn_text_chunk){0};
    if (chunker->ended) return CENOTE_OK;
    CN_AUTO(cn_text_chunk) chunk = {.line = chunker->line, .is_first = !chunker->started};
    /* The slack keeps the usual request within a block of `chunk_bytes`. */
    size_t size = CN_MAX(chunker->chunk_bytes - CN_MIN(chunker->chunk_bytes / 2, 256), 2 * chunker->rest.size), cut = 0;
    CN_TRY(cn_block_new(chunker->decoder.context, size + CN_DECODER_MIN_BYTES, &chunk.block, err));
    chunk.text.size = chunker->rest.size;
    if (chunk.text.size) memcpy(chunk.block->data, chunker->rest.data, chunk.text.size);
    for (; cut == 0 && !chunk.is_last; size *= 2) {
        if (chunk.text.size >= CN_MAX_ROW_BYTES)
            return cn_fail(err, CENOTE_INVALID,
                           "the row at line %" PRIu64 " is longer than %zu MiB: is a quote or a bracket left open?",
                           chunk.line, CN_MAX_ROW_BYTES >> 20);
        /* Stopping just short of the limit would double the block once more, for a few bytes. */
        CN_TRY(extend(chunker, &chunk, size > CN_MAX_ROW_BYTES / 2 ? CN_MAX_ROW_BYTES : size, err));
        cut = chunk.is_last ? chunk.text.size : chunker->cut(chunker->cut_state, chunk.text);
    }
    CN_TRY(keep_rest(chunker, &chunk, cut, err));
    if (chunker->events) CN_TRY(cn_debezium_to_rows(chunker->decoder.context, chunker->events, &chunk, err));
    chunker->started = true;
    chunker->ended = chunk.is_last;
    CN_TRY(report_progress(chunker, err));
    *out = CN_MOVE(chunk);
    return CENOTE_OK;
}

typedef struct {
    const cn_survey *survey;
    cn_task task;
    cn_text_chunk chunk;
    void *finding;
} survey_slot;

static cenote_status examine_slot(void *argument, size_t index, cenote_error *err) {
    survey_slot *slot = (survey_slot *)argument + index;
    CN_TRY(cn_chunk_check_encoding(&slot->chunk, err));
    return slot->survey->examine(slot->survey->state, &slot->chunk, slot->finding, err);
}

static void empty_slot(survey_slot *slot) {
    cn_task_clear(&slot->task);
    cn_text_chunk_clear(&slot->chunk);
    if (slot->survey->clear) slot->survey->clear(slot->finding);
    memset(slot->finding, 0, slot->survey->finding_bytes);
}

/* Goes round the slots: takes the oldest finding, and refills its slot. */
static cenote_status run_survey(cn_chunker *chunker, survey_slot *slots, size_t count, cenote_error *err) {
    size_t busy = 0;
    for (size_t i = 0; busy || !chunker->ended; i = (i + 1) % count) {
        survey_slot *slot = &slots[i];
        if (slot->chunk.block) {
            CN_TRY(cn_task_wait(&slot->task, err));
            CN_TRY(slot->survey->merge(slot->survey->state, slot->finding, err));
            empty_slot(slot);
            busy--;
        }
        CN_TRY(cn_chunker_next(chunker, &slot->chunk, err));
        if (!slot->chunk.block) continue;
        cn_task_start(chunker->decoder.context, &slot->task, examine_slot, slots, i);
        busy++;
    }
    return CENOTE_OK;
}

cenote_status cn_chunker_survey(cn_chunker *chunker, const cn_survey *survey, cenote_error *err) {
    CN_TRY(cn_source_spool(chunker->decoder.input, err));
    CN_TRY(cn_chunker_start(chunker, "inspecting", err));
    size_t count = 2 * (size_t)chunker->decoder.context->options.threads - 1;
    CN_AUTO(cn_arena) arena = {0};
    survey_slot *slots;
    CN_NEW(slots, &arena, count, err);
    for (size_t i = 0; i < count; i++) {
        slots[i].survey = survey;
        CN_SET(slots[i].finding, cn_arena_alloc(&arena, 1, survey->finding_bytes), err);
    }
    cenote_status status = run_survey(chunker, slots, count, err);
    for (size_t i = 0; i < count; i++) empty_slot(&slots[i]);
    return status;
}
