/* reader.c: an open object, which fetches announced ranges ahead of its readers.
 * I1. Announcements are hints: any range reads correctly, whether it was announced, skipped or read before.
 * I2. Fetching ahead stays within a window for the file and a budget for the store. Only a piece that a reader is
 *     waiting for goes beyond them.
 * I3. The mutex is never held while waiting for the network, and a piece with users is never dropped. */
#include "store/object/operations.h"
#include "store/object/pieces.h"

enum {
    WINDOW_BYTES = 64 << 20,
    GAP_BYTES = 256 << 10,       /* fetching this much costs less than another request */
    SMALL_FILE_BYTES = 1 << 20,  /* such a file is fetched whole, footer and all, by its first read */
    KEPT_SPENT_PIECES = 2,       /* a reader may peek to the end of a range before it reads the last part */
    ABANDONED_AFTER_PIECES = 32, /* an announcement ignored for so long gives its memory back */
};

typedef enum { PLANNED, FLYING, AWAITED, READY } piece_state;

typedef struct piece {
    struct piece *next;
    uint64_t start, end;
    uint64_t announcement, last_active; /* the latter is a value of `pieces_used` */
    uint64_t spent_order;               /* 0 while it has unread segments */
    piece_state state;
    bool on_demand, is_used;
    size_t users;
    cn_block *block;
    cn_call *call;
    size_t segment_count; /* 0: kept until the file closes */
    cn_segment segments[];
} piece;

typedef struct {
    cn_object_store *store;
    uint64_t size_bytes;
    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t arrived;
    piece *pieces; /* in the order of fetching */
    bool is_whole; /* its first piece is all of it */
    size_t held_bytes;
    uint64_t announcements, pieces_used, pieces_spent;
    char path[];
} reader;

static void end_call(piece *item) {
    if (item->call) cn_call_clear(item->call);
    free(CN_MOVE(item->call));
}

static void unload(reader *self, piece *item) {
    end_call(item);
    if (item->block) {
        self->held_bytes -= item->end - item->start;
        atomic_fetch_sub(&self->store->buffered_bytes, item->end - item->start);
    }
    cn_block_ref_clear(&item->block);
    item->state = PLANNED;
    item->on_demand = true;
}

static cenote_status begin_fetch(reader *self, piece *item, cenote_error *err) {
    size_t size = item->end - item->start;
    CN_TRY(cn_block_new(self->store->context, size, &item->block, err));
    self->held_bytes += size;
    atomic_fetch_add(&self->store->buffered_bytes, size);
    CN_SET(item->call, calloc(1, sizeof *item->call), err);
    return cn_range_start(item->call, self->store, self->path, item->start, item->block->data, size, err);
}

static cenote_status load(reader *self, piece *item, cenote_error *err) {
    cenote_status status = begin_fetch(self, item, err);
    item->state = FLYING;
    item->last_active = self->pieces_used;
    if (status != CENOTE_OK) unload(self, item);
    return status;
}

static bool is_obsolete(const reader *self, const piece *item) {
    return item->spent_order && (item->state != READY || self->pieces_spent - item->spent_order >= KEPT_SPENT_PIECES);
}

/* Drops what is no longer wanted, and fills the window. */
static void advance(reader *self) {
    for (piece **link = &self->pieces, *item; (item = *link);) {
        bool is_abandoned = item->segment_count && self->pieces_used - item->last_active > ABANDONED_AFTER_PIECES;
        bool drop = item->users == 0 && is_obsolete(self, item);
        if (drop || (item->users == 0 && item->block && is_abandoned)) unload(self, item);
        if (drop) {
            *link = item->next;
            free(item);
        } else {
            link = &item->next;
        }
    }
    for (piece *item = self->pieces; item; item = item->next) {
        if (item->state != PLANNED || item->on_demand) continue;
        size_t size = item->end - item->start;
        if (self->held_bytes + size > WINDOW_BYTES || !cn_object_store_has_room(self->store, size)) return;
        if (load(self, item, NULL) != CENOTE_OK) return;
    }
}

static cenote_status await_piece(reader *self, piece *item, cenote_error *err) {
    while (item->state == AWAITED) pthread_cond_wait(&self->arrived, &self->mutex);
    if (item->state == READY) return CENOTE_OK;
    if (item->state == PLANNED) CN_TRY(load(self, item, err));
    item->state = AWAITED;
    pthread_mutex_unlock(&self->mutex);
    cenote_status status = cn_range_finish(item->call, err);
    end_call(item);
    pthread_mutex_lock(&self->mutex);
    item->state = READY;
    if (status != CENOTE_OK) unload(self, item);
    pthread_cond_broadcast(&self->arrived);
    return status;
}

/* Marks the segments that end within (from, to]; true if that leaves the piece with nothing unread. */
static bool mark_read(reader *self, piece *item, uint64_t from, uint64_t to) {
    bool all_read = item->segment_count > 0;
    for (size_t i = 0; i < item->segment_count; i++) {
        cn_segment *segment = &item->segments[i];
        segment->is_read |= segment->end > from && segment->end <= to;
        all_read &= segment->is_read;
    }
    if (!all_read || item->spent_order) return false;
    item->spent_order = ++self->pieces_spent;
    return true;
}

/* Reaching a piece shows that its announcement is alive, and that earlier parts of its range are done with. */
static void note_first_use(reader *self, piece *used) {
    used->is_used = true;
    self->pieces_used++;
    for (piece *item = self->pieces; item && used->segment_count; item = item->next) {
        if (item->announcement != used->announcement) continue;
        item->last_active = self->pieces_used;
        if (item->end <= used->start && item->segments[0].range == used->segments[0].range)
            mark_read(self, item, 0, item->end);
    }
}

/* The piece that holds `offset`, the nearest to being ready if several do. Otherwise NULL, and `*end` is lowered to
 * where the next one starts. */
static piece *find_piece(const reader *self, uint64_t offset, uint64_t *end) {
    piece *best = NULL;
    uint64_t next_start = *end;
    for (piece *item = self->pieces; item; item = item->next) {
        if (item->start > offset) next_start = CN_MIN(next_start, item->start);
        if (item->start <= offset && offset < item->end && (!best || item->state > best->state)) best = item;
    }
    *end = best ? CN_MIN(*end, best->end) : next_start;
    return best;
}

/* Reads from `offset` as far towards `*end` as one source reaches, and lowers `*end` to that. */
static cenote_status read_step(reader *self, uint64_t offset, uint64_t *end, uint8_t *out, cenote_error *err) {
    pthread_mutex_lock(&self->mutex);
    piece *item = find_piece(self, offset, end);
    if (!item) {
        pthread_mutex_unlock(&self->mutex);
        return cn_object_read(self->store, self->path, offset, out, *end - offset, err);
    }
    item->users++;
    if (!item->is_used) {
        note_first_use(self, item);
        advance(self);
    }
    item->last_active = self->pieces_used;
    cenote_status status = await_piece(self, item, err);
    pthread_mutex_unlock(&self->mutex);
    if (status == CENOTE_OK) memcpy(out, item->block->data + (offset - item->start), *end - offset);
    pthread_mutex_lock(&self->mutex);
    item->users--;
    if (status == CENOTE_OK && mark_read(self, item, offset, *end)) advance(self);
    pthread_mutex_unlock(&self->mutex);
    return status;
}

cenote_status cn_object_file_read(void *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err) {
    for (uint64_t at = offset, end; at < offset + size; at = end) {
        end = offset + size;
        CN_TRY(read_step(file, at, &end, out + (at - offset), err));
    }
    return CENOTE_OK;
}

static void append_pieces(reader *self, const cn_fetch_plan *plan) {
    piece **link = &self->pieces;
    while (*link) link = &(*link)->next;
    self->announcements++;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const cn_piece_plan *planned = &plan->pieces.items[i];
        size_t segment_bytes = planned->segment_count * sizeof(cn_segment);
        piece *item = calloc(1, sizeof *item + segment_bytes);
        if (!item) return;
        item->start = planned->start;
        item->end = planned->end;
        item->announcement = self->announcements;
        item->segment_count = planned->segment_count;
        memcpy(item->segments, &plan->segments.items[planned->first_segment], segment_bytes);
        *link = item;
        link = &item->next;
    }
}

static void keep_whole(reader *self) {
    self->pieces = calloc(1, sizeof(piece));
    self->is_whole = self->pieces != NULL;
    if (self->is_whole) *self->pieces = (piece){.end = self->size_bytes, .on_demand = true};
}

void cn_object_file_prefetch(void *file, const cenote_range *ranges, size_t count) {
    reader *self = file;
    CN_AUTO(cn_fetch_plan) plan = {0};
    if (cn_fetch_plan_make(ranges, count, CN_OBJECT_PIECE_BYTES, GAP_BYTES, &plan, NULL) != CENOTE_OK) return;
    pthread_mutex_lock(&self->mutex);
    if (!self->pieces && plan.pieces.count == 1 && ranges->size_bytes == self->size_bytes) keep_whole(self);
    if (self->is_whole)
        self->pieces->on_demand = false;
    else
        append_pieces(self, &plan);
    advance(self);
    pthread_mutex_unlock(&self->mutex);
}

cenote_status cn_object_file_open(void *state, const char *path, int64_t *size_bytes, void **file, cenote_error *err) {
    cenote_file_info info = {.size_bytes = (uint64_t)*size_bytes};
    if (*size_bytes < 0) CN_TRY(cn_object_stat(state, path, &info, err));
    size_t path_size = strlen(path) + 1;
    CN_AUTO_FREE reader *self = NULL;
    CN_SET(self, malloc(sizeof *self + path_size), err);
    *self = (reader){.store = state,
                     .size_bytes = info.size_bytes,
                     .mutex = PTHREAD_MUTEX_INITIALIZER,
                     .arrived = PTHREAD_COND_INITIALIZER};
    memcpy(self->path, path, path_size);
    if (info.size_bytes <= SMALL_FILE_BYTES) keep_whole(self);
    *size_bytes = (int64_t)info.size_bytes;
    *file = CN_MOVE(self);
    return CENOTE_OK;
}

void cn_object_file_close(void *file) {
    reader *self = file;
    for (piece *item = self->pieces, *next; item; item = next) {
        next = item->next;
        unload(self, item);
        free(item);
    }
    pthread_cond_destroy(&self->arrived);
    pthread_mutex_destroy(&self->mutex);
    free(self);
}
