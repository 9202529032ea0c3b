/* diff.c: drops the files that both snapshots share, and compares the rest a group at a time by hashes of their rows.
 * I1. A group holds every changed file in which one key may be: a bucket, or a partition if keys can have moved.
 * I2. A group is read in up to three passes: old rows into a set; new rows, which take their like out of it; and the
 *     old rows again, for those that are left. */
#include "table/changes/diff.h"

#include "merge/engine.h"
#include "merge/sections.h"
#include "table/changes/row_set.h"
#include "table/read.h"

enum { BEFORE, AFTER, SIDES };
typedef enum { NEXT_GROUP, READING_NEW, READING_OLD } pass;

typedef struct {
    cn_stream base;
    cn_diff_spec spec;
    cenote_context *context;
    cn_scan *scan;
    cn_column_set identity, content; /* `content` has no columns if the identity has them all */
    cn_splits left[SIDES], group[SIDES];
    pass pass;
    cn_stream *rows;
    cn_row_set old_rows;
    cn_arena arena;
} differ;

static void differ_close(cn_stream *stream) {
    differ *self = (differ *)stream;
    cn_stream_close(self->rows);
    cn_row_set_clear(&self->old_rows);
    cn_scan_release(self->scan);
    cn_arena_clear(&self->arena);
    free(self);
}

/* The same file with another deletion vector has other rows. */
static cenote_status file_identity(const cn_data_file *file, cn_buffer *out, cenote_error *err) {
    out->size = 0;
    cn_buffer_append_text(out, file->name);
    if (file->vector.index) cn_buffer_printf(out, "/%s/%d", file->vector.index->name, file->vector.range->offset);
    return cn_buffer_check(out, err);
}

/* Sets changed[i] for each of `files` whose identity is not there twice. */
static cenote_status find_changed(cn_data_files files, cn_arena *arena, bool *changed, cenote_error *err) {
    CN_AUTO(cn_map) seen = {0};
    CN_AUTO(cn_buffer) identity = {0};
    size_t *first;
    CN_NEW(first, arena, files.count, err);
    for (size_t i = 0; i < files.count; i++) {
        size_t number;
        CN_TRY(file_identity(&files.items[i], &identity, err));
        CN_TRY(cn_map_add(&seen, cn_buffer_bytes(&identity), &number, &changed[i], err));
        if (changed[i]) first[number] = i;
        changed[first[number]] = changed[i];
    }
    return CENOTE_OK;
}

/* A changed file bears on every file of its section. */
static cenote_status spread_to_sections(const cn_type *key, cn_data_files files, cn_arena *arena, bool *changed,
                                        cenote_error *err) {
    cn_sections sections;
    CN_TRY(cn_sections_of(key, files, arena, &sections, err));
    for (const cn_section *section = sections.items; section < sections.items + sections.count; section++) {
        bool any = false;
        for (size_t i = 0; i < section->file_count; i++) any |= changed[section->files[i] - files.items];
        for (size_t i = 0; i < section->file_count; i++) changed[section->files[i] - files.items] = any;
    }
    return CENOTE_OK;
}

static cenote_status drop_shared_files(const cn_table_config *config, cn_split *before, cn_split *after,
                                       cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    size_t old_count = before->files.count;
    cn_data_files all = {NULL, old_count + after->files.count};
    bool *changed;
    CN_NEW(all.items, &scratch, all.count, err);
    CN_NEW(changed, &scratch, all.count, err);
    for (size_t i = 0; i < all.count; i++)
        all.items[i] = i < old_count ? before->files.items[i] : after->files.items[i - old_count];
    CN_TRY(find_changed(all, &scratch, changed, err));
    if (cn_table_has_key(config)) CN_TRY(spread_to_sections(config->key.type, all, &scratch, changed, err));
    before->files.count = after->files.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        cn_data_files *files = i < old_count ? &before->files : &after->files;
        if (changed[i]) files->items[files->count++] = all.items[i];
    }
    return CENOTE_OK;
}

static cn_splits take_while(cn_splits *from, const cn_split *like, bool same_bucket) {
    cn_splits taken = {from->items, 0};
    while (taken.count < from->count && cn_bytes_equal(from->items[taken.count].partition, like->partition) &&
           (!same_bucket || from->items[taken.count].bucket == like->bucket))
        taken.count++;
    *from = (cn_splits){from->items + taken.count, from->count - taken.count};
    return taken;
}

/* Both lists are in the order of cn_buckets_of. */
static cenote_status next_group(differ *self, cenote_error *err) {
    const cn_table_config *config = self->scan->config;
    const cn_split *old = self->left[BEFORE].items, *new = self->left[AFTER].items;
    bool both = self->left[BEFORE].count && self->left[AFTER].count;
    int order = self->left[BEFORE].count ? -1 : 1;
    if (both) CN_TRY(cn_row_compare(config->partition.type, old->partition, new->partition, &order, err));
    bool by_bucket = order != 0 || (old->total_buckets > 0 && old->total_buckets == new->total_buckets);
    const cn_split *first = order < 0 || (order == 0 && old->bucket < new->bucket) ? old : new;
    for (int side = 0; side < SIDES; side++) self->group[side] = take_while(&self->left[side], first, by_bucket);
    cn_splits before = self->group[BEFORE], after = self->group[AFTER];
    for (size_t b = 0, a = 0; b < before.count && a < after.count;) {
        order = CN_COMPARE(before.items[b].bucket, after.items[a].bucket);
        if (!order) CN_TRY(drop_shared_files(config, &before.items[b], &after.items[a], err));
        b += order <= 0;
        a += order >= 0;
    }
    return CENOTE_OK;
}

static bool has_files(cn_splits splits) {
    for (size_t i = 0; i < splits.count; i++)
        if (splits.items[i].files.count) return true;
    return false;
}

typedef struct {
    cn_block *identities, *contents;
} hashes;

static void hashes_clear(hashes *self) {
    cn_block_release(self->identities);
    cn_block_release(self->contents);
}

static const cn_row_id *ids_of(const cn_block *block) { return block ? (const cn_row_id *)block->data : NULL; }

static cenote_status hash_rows(const differ *self, const cn_batch *batch, hashes *out, cenote_error *err) {
    if (self->content.count) CN_TRY(cn_row_ids(self->context, batch, self->content, &out->contents, err));
    return cn_row_ids(self->context, batch, self->identity, &out->identities, err);
}

static cenote_status remember_old_rows(differ *self, cenote_error *err) {
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_scan_read_files(self->scan, self->group[BEFORE], CN_READ_ROWS, &rows, err));
    for (;;) {
        CN_AUTO(hashes) old = {0};
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) return CENOTE_OK;
        CN_TRY(hash_rows(self, &batch, &old, err));
        CN_TRY(cn_row_set_add(&self->old_rows, ids_of(old.identities), ids_of(old.contents), batch.length, err));
    }
}

static bool compares(const differ *self) { return has_files(self->group[BEFORE]) && has_files(self->group[AFTER]); }

/* Starts the next pass that can yield rows, or moves towards it. */
static cenote_status advance(differ *self, cenote_error *err) {
    if (self->pass == READING_NEW) {
        self->pass = READING_OLD;
        if (self->spec.side == CN_DIFF_ADDED || (compares(self) && !self->old_rows.row_count)) return CENOTE_OK;
        return cn_scan_read_files(self->scan, self->group[BEFORE], CN_READ_ROWS, &self->rows, err);
    }
    cn_row_set_clear(&self->old_rows);
    bool ended = self->pass == READING_OLD;
    self->pass = ended ? NEXT_GROUP : READING_NEW;
    if (ended) return CENOTE_OK;
    CN_TRY(next_group(self, err));
    if (compares(self)) CN_TRY(remember_old_rows(self, err));
    if (self->spec.side == CN_DIFF_REMOVED && !compares(self)) return CENOTE_OK;
    return cn_scan_read_files(self->scan, self->group[AFTER], CN_READ_ROWS, &self->rows, err);
}

static cenote_status keep_differences(differ *self, cn_batch *batch, cenote_error *err) {
    CN_AUTO(cn_batch) all = CN_MOVE(*batch);
    CN_AUTO(hashes) rows = {0};
    CN_AUTO(cn_block_ref) keep = NULL;
    CN_TRY(hash_rows(self, &all, &rows, err));
    CN_TRY(cn_block_new(self->context, cn_bits_size(all.length), &keep, err));
    memset(keep->data, 0, cn_bits_size(all.length));
    for (size_t row = 0; row < all.length; row++) {
        const cn_row_slot *old = cn_row_set_take(&self->old_rows, ids_of(rows.identities)[row]);
        bool is_new = !old || (rows.contents && old->note != ids_of(rows.contents)[row].low);
        if (self->pass == READING_OLD ? old != NULL : is_new && self->spec.side != CN_DIFF_REMOVED)
            cn_bit_set(keep->data, row);
    }
    return cn_column_filter(self->context, &all, keep->data, batch, err);
}

static cenote_status differ_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    differ *self = (differ *)stream;
    while (self->pass != NEXT_GROUP || self->left[BEFORE].count || self->left[AFTER].count) {
        CN_AUTO(cn_batch) batch = {0};
        if (self->rows) CN_TRY(cn_stream_next(self->rows, &batch, err));
        if (!batch.length) {
            cn_stream_ref_clear(&self->rows);
            CN_TRY(advance(self, err));
            continue;
        }
        if (compares(self)) CN_TRY(keep_differences(self, &batch, err));
        if (!batch.length) continue;
        if (self->pass == READING_OLD) CN_TRY(cn_records_set_kind(self->context, &batch, CN_DELETE, err));
        *out = CN_MOVE(batch);
        break;
    }
    return CENOTE_OK;
}

cenote_status cn_diff_open(const cn_diff_spec *spec, cn_stream **out, cenote_error *err) {
    const cn_scan *given = spec->inventory.scan;
    differ *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    *self = (differ){.base = {differ_next, differ_close}, .spec = *spec, .context = given->table->site.context};
    CN_AUTO(cn_stream_ref) owner = &self->base;
    cn_scan_spec whole = {
        .pinned = true, .kinds = CN_KINDS_OF_ROWS, .batch_rows = given->batch_rows, .monitor = given->monitor};
    CN_TRY(cn_scan_open(given->table, &whole, &self->scan, err));
    bool by_key = cn_table_has_key(self->scan->config) && !spec->whole_rows;
    self->identity = by_key ? self->scan->config->key : self->scan->columns;
    if (by_key) self->content = self->scan->columns;
    CN_TRY(cn_inventory_live(spec->inventory, spec->before, &self->arena, &self->left[BEFORE], err));
    CN_TRY(cn_inventory_live(spec->inventory, spec->after, &self->arena, &self->left[AFTER], err));
    *out = CN_MOVE(owner);
    return CENOTE_OK;
}
