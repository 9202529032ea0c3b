/* concat.c: pulls several parts at once and yields their batches in order.
 * I1. A lane belongs to its task while that runs, and to the consumer otherwise; only `hurry` is shared.
 * I2. A task never waits for the consumer. It ends when its lane is far enough ahead, which frees its thread to help
 *     with the columns of the lane that the consumer is on.
 * I3. Beyond one batch of the first lane, nothing is pulled while the context's streams are over their budget. */
#include "base/pool.h"
#include "column/stream.h"

#define LANE_BATCHES 64
#define LANE_BYTES ((size_t)8 << 20)

typedef struct {
    cn_batch batches[LANE_BATCHES];
    size_t count, taken, size_bytes;
} batch_queue;

typedef struct {
    cenote_context *context;
    cn_stream *part; /* NULL once it has ended or failed */
    batch_queue pulled;
    size_t limit_bytes; /* the batch that reaches it is the last to be pulled */
    cn_task task;
    atomic_bool hurry;
    cenote_error error;
} lane;

typedef struct {
    cn_stream base;
    cenote_context *context;
    cn_parts parts;
    bool parts_ended;
    batch_queue ready; /* of the first lane */
    size_t first, used, lane_count;
    lane **lanes; /* a ring; each is made on first use */
} concat;

static void queue_clear(cenote_context *context, batch_queue *queue) {
    for (size_t i = queue->taken; i < queue->count; i++) cn_batch_clear(&queue->batches[i]);
    atomic_fetch_sub(&context->read_ahead_bytes, queue->size_bytes);
    queue->count = queue->taken = queue->size_bytes = 0;
}

static bool has_room(const lane *self) {
    return self->part && self->pulled.count < LANE_BATCHES && self->pulled.size_bytes < self->limit_bytes &&
           atomic_load(&self->context->read_ahead_bytes) < self->context->options.memory_budget_bytes / 4;
}

/* A failure is kept in the lane, behind the batches that came before it. */
static void pull_one(lane *self) {
    CN_AUTO(cn_batch) batch = {0};
    cenote_error error;
    cenote_status status = cn_stream_next(self->part, &batch, &error);
    if (status != CENOTE_OK) {
        self->error = error;
        self->error.code = status;
    }
    if (status != CENOTE_OK || !batch.length) {
        cn_stream_ref_clear(&self->part);
        return;
    }
    size_t size_bytes = cn_column_size_bytes(&batch);
    self->pulled.batches[self->pulled.count++] = CN_MOVE(batch);
    self->pulled.size_bytes += size_bytes;
    atomic_fetch_add(&self->context->read_ahead_bytes, size_bytes);
}

static cenote_status pull(void *argument, size_t is_first, cenote_error *err) {
    (void)err;
    lane *self = argument;
    if (is_first) pull_one(self);
    while (has_room(self) && !atomic_load(&self->hurry)) pull_one(self);
    return CENOTE_OK;
}

static void start_pulling(lane *self, bool is_first) {
    atomic_store(&self->hurry, false);
    cn_task_start(self->context, &self->task, pull, self, is_first);
}

static cenote_status fill_lanes(concat *stream, cenote_error *err) {
    while (stream->used < stream->lane_count && !stream->parts_ended) {
        lane **slot = &stream->lanes[(stream->first + stream->used) % stream->lane_count];
        if (!*slot) CN_SET(*slot, calloc(1, sizeof **slot), err);
        lane *added = *slot;
        added->context = stream->context;
        added->limit_bytes = stream->lane_count == 1 ? 0 : LANE_BYTES;
        cenote_error error;
        cenote_status status = stream->parts.next_part(stream->parts.state, &added->part, &error);
        if (status != CENOTE_OK) {
            added->error = error;
            added->error.code = status;
        }
        stream->parts_ended = status != CENOTE_OK || !added->part;
        if (status != CENOTE_OK || added->part) stream->used++;
        if (!stream->parts_ended) start_pulling(added, stream->used == 1);
    }
    return CENOTE_OK;
}

/* Makes batches of the first lane ready, or moves on from it. */
static cenote_status advance(concat *stream, cenote_error *err) {
    lane *head = stream->lanes[stream->first];
    atomic_store(&head->hurry, true);
    CN_TRY(cn_task_wait(&head->task, err));
    batch_queue *pulled = &head->pulled;
    memcpy(stream->ready.batches, pulled->batches, pulled->count * sizeof(cn_batch));
    stream->ready.count = CN_MOVE(pulled->count);
    stream->ready.size_bytes = CN_MOVE(pulled->size_bytes);
    if (head->part) {
        start_pulling(head, true);
    } else if (head->error.code == CENOTE_OK) {
        stream->first = (stream->first + 1) % stream->lane_count;
        stream->used--;
    } else if (!stream->ready.count) {
        return cn_error_forward(&head->error, err);
    }
    return CENOTE_OK;
}

static cenote_status concat_next(cn_stream *self, cn_batch *out, cenote_error *err) {
    concat *stream = (concat *)self;
    batch_queue *ready = &stream->ready;
    for (;;) {
        CN_TRY(fill_lanes(stream, err));
        if (ready->taken < ready->count) break;
        if (!stream->used) return CENOTE_OK;
        CN_TRY(advance(stream, err));
    }
    *out = ready->batches[ready->taken++];
    if (ready->taken == ready->count) queue_clear(stream->context, ready);
    return CENOTE_OK;
}

static void concat_close(cn_stream *self) {
    concat *stream = (concat *)self;
    for (size_t i = 0; i < stream->lane_count; i++)
        if (stream->lanes[i]) atomic_store(&stream->lanes[i]->hurry, true);
    for (size_t i = 0; i < stream->lane_count; i++) {
        lane *closing = stream->lanes[i];
        if (!closing) continue;
        cn_task_clear(&closing->task);
        cn_stream_close(closing->part);
        queue_clear(stream->context, &closing->pulled);
        free(closing);
    }
    queue_clear(stream->context, &stream->ready);
    if (stream->parts.release) stream->parts.release(stream->parts.state);
    free(stream->lanes);
    free(stream);
}

cenote_status cn_stream_concat(cenote_context *context, cn_parts parts, size_t ahead, cn_stream **out,
                               cenote_error *err) {
    if (!context->pool) return cn_stream_chain(parts, out, err);
    size_t lane_count = ahead ? ahead : context->options.threads + 1;
    concat *stream = calloc(1, sizeof *stream);
    lane **lanes = calloc(lane_count, sizeof(lane *));
    if (!stream || !lanes) {
        free(stream);
        free(lanes);
        if (parts.release) parts.release(parts.state);
        return cn_no_memory(err);
    }
    stream->base = (cn_stream){concat_next, concat_close};
    stream->context = context;
    stream->parts = parts;
    stream->lane_count = lane_count;
    stream->lanes = lanes;
    *out = &stream->base;
    return CENOTE_OK;
}
