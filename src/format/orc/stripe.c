/* stripe.c: walks the row groups that pruning leaves, a stretch of rows at a time. The filter's columns are decoded
 * first. The others fall behind while nothing matches, and catch up through the row index. */
#include "format/orc/stripe.h"

#include "base/pool.h"
#include "column/gather.h"
#include "format/orc/decoder.h"
#include "format/orc/statistics.h"

enum { LEAST_PARALLEL_CELLS = 16384, MOST_GROUPS = 1 << 20 };

typedef struct {
    cn_orc_decoder decoder;
    size_t next_row;
    bool can_seek;
} field_reader;

typedef struct {
    cn_stream base;
    const cn_orc_plan *plan;
    const cn_orc_stripe_info *info;
    cn_arena arena;
    cn_orc_layout layout;
    field_reader *fields; /* NULL until the first pull */
    bool *wanted_groups;  /* NULL: all */
    /* The stretch at hand. */
    size_t first, count;
    cn_column *columns;
    cn_block *matches;
    size_t match_count;
} stripe_stream;

static bool uses_zone(const cn_orc_plan *plan) {
    for (size_t i = 0; i < plan->node_count; i++)
        for (const cn_orc_node *node = plan->nodes[i]; node < plan->file->schema.nodes + plan->nodes[i]->end; node++)
            if (node->kind == CN_ORC_TIMESTAMP) return true;
    return false;
}

/* A null at the root would shift every column, and no row can stand for it. */
static cenote_status check_root(const stripe_stream *self, cenote_error *err) {
    cn_range present = self->layout.columns[0].streams[CN_ORC_PRESENT];
    if (!present.size_bytes || self->plan->file->schema.nodes->kind != CN_ORC_STRUCT) return CENOTE_OK;
    cn_orc_runs runs = {cn_orc_input_over(self->plan->file, present), .coding = CN_ORC_BITS};
    uint8_t bits[CN_BATCH_ROWS / 8 + CN_PADDING];
    cenote_status status = CENOTE_OK;
    for (size_t left = (size_t)self->info->row_count, step; left && status == CENOTE_OK; left -= step) {
        step = CN_MIN(left, CN_BATCH_ROWS);
        status = cn_orc_read_bits(&runs, step, bits, err);
        if (status == CENOTE_OK && cn_bits_count(bits, 0, step) != step)
            status = cn_fail(err, CENOTE_UNSUPPORTED, "a whole row is null");
    }
    cn_orc_input_clear(&runs.input);
    return status;
}

static bool group_is_wanted(const stripe_stream *self, size_t group, bool in_utc, cn_stats *stats) {
    const cn_orc_plan *plan = self->plan;
    int64_t first = (int64_t)(group * plan->file->group_rows);
    int64_t rows = CN_MIN(self->info->row_count - first, (int64_t)plan->file->group_rows);
    if (plan->spec.selection &&
        !cn_bits_count(plan->spec.selection, (size_t)(self->info->first_row + first), (size_t)rows))
        return false;
    for (size_t f = 0; f < plan->filter_node_count; f++) {
        const cn_orc_index_entry *index = self->layout.columns[plan->nodes[f]->number].index;
        stats[f] = index ? cn_orc_statistics(index[group].statistics, plan->nodes[f], plan->file->writer, rows, in_utc)
                         : CN_UNKNOWN_STATS;
    }
    return cn_predicate_may_match(plan->filter, stats, rows);
}

static cenote_status load_indexes(stripe_stream *self, size_t first, size_t end, cenote_error *err) {
    CN_TRY(cn_orc_layout_prefetch(&self->layout, self->plan->nodes + first, end - first, true, err));
    for (size_t f = first; f < end; f++)
        CN_TRY(cn_orc_layout_load_indexes(&self->layout, self->plan->nodes[f], &self->arena, &self->fields[f].can_seek,
                                          err));
    return CENOTE_OK;
}

/* Says whether enough of the stripe is left for its streams to be fetched whole. */
static cenote_status prune_groups(stripe_stream *self, bool in_utc, bool *most_wanted, cenote_error *err) {
    const cn_orc_plan *plan = self->plan;
    size_t group_count = self->layout.group_count, wanted = 0;
    *most_wanted = true;
    if (plan->spec.no_pruning || (!plan->filter && !plan->spec.selection) || group_count == 0 ||
        group_count > MOST_GROUPS)
        return CENOTE_OK;
    cn_stats *stats;
    CN_NEW(stats, &self->arena, plan->filter_node_count, err);
    CN_NEW(self->wanted_groups, &self->arena, group_count, err);
    CN_TRY(load_indexes(self, 0, plan->filter_node_count, err));
    for (size_t group = 0; group < group_count; group++)
        wanted += self->wanted_groups[group] = group_is_wanted(self, group, in_utc, stats);
    *most_wanted = 2 * wanted > group_count;
    return wanted && group_count > 1 ? load_indexes(self, plan->filter_node_count, plan->node_count, err) : CENOTE_OK;
}

static cenote_status start(stripe_stream *self, cenote_error *err) {
    const cn_orc_plan *plan = self->plan;
    const cn_zone *zone = NULL;
    bool most_wanted;
    CN_NEW(self->fields, &self->arena, plan->node_count, err);
    CN_NEW(self->columns, &self->arena, plan->node_count, err);
    CN_TRY(cn_orc_layout_read(plan->file, self->info, &self->arena, &self->layout, err));
    CN_TRY(check_root(self, err));
    if (uses_zone(plan))
        CN_TRY(cn_zone_load(self->layout.zone_name, plan->file->writer.is_java, &self->arena, &zone, err));
    CN_TRY(prune_groups(self, !zone && self->layout.zone_name.size, &most_wanted, err));
    if (most_wanted) CN_TRY(cn_orc_layout_prefetch(&self->layout, plan->nodes, plan->node_count, false, err));
    for (size_t f = 0; f < plan->node_count; f++)
        CN_TRY(cn_orc_decoder_open(&self->fields[f].decoder, &self->layout, plan->nodes[f], zone, &self->arena, err));
    return CENOTE_OK;
}

static cenote_status catch_up(const stripe_stream *self, field_reader *field, cenote_error *err) {
    size_t group_rows = (size_t)self->plan->file->group_rows;
    if (field->can_seek && self->first / group_rows > field->next_row / group_rows) {
        CN_TRY(cn_orc_decoder_seek(&field->decoder, self->first / group_rows, err));
        field->next_row = self->first - self->first % group_rows;
    }
    while (field->next_row < self->first) {
        CN_AUTO(cn_column) skipped = {0};
        CN_TRY(cn_orc_decoder_read(&field->decoder, CN_MIN(self->first - field->next_row, self->plan->batch_rows),
                                   &skipped, err));
        field->next_row += skipped.length;
    }
    return CENOTE_OK;
}

static cenote_status decode_field(void *argument, size_t f, cenote_error *err) {
    stripe_stream *self = argument;
    field_reader *field = &self->fields[f];
    cenote_status status = catch_up(self, field, err);
    if (status == CENOTE_OK) status = cn_orc_decoder_read(&field->decoder, self->count, &self->columns[f], err);
    field->next_row += self->count;
    return cn_context(status, err, "column %s", self->plan->nodes[f]->name);
}

/* Leaves an output column with just the rows that match. */
static cenote_status finish_output(void *argument, size_t output, cenote_error *err) {
    stripe_stream *self = argument;
    size_t f = self->plan->outputs[output];
    if (f >= self->plan->filter_node_count) CN_TRY(decode_field(self, f, err));
    if (self->match_count == self->count) return CENOTE_OK;
    CN_AUTO(cn_column) all = CN_MOVE(self->columns[f]);
    return cn_column_filter(self->plan->file->context, &all, self->matches->data, &self->columns[f], err);
}

static cenote_status for_each(stripe_stream *self, size_t count, cn_work_fn work, cenote_error *err) {
    if (count > 1 && self->count * count >= LEAST_PARALLEL_CELLS)
        return cn_parallel_for(self->plan->file->context, count, work, self, err);
    for (size_t i = 0; i < count; i++) CN_TRY(work(self, i, err));
    return CENOTE_OK;
}

static cenote_status match_rows(stripe_stream *self, cenote_error *err) {
    const cn_orc_plan *plan = self->plan;
    cenote_context *context = plan->file->context;
    size_t size = cn_bits_size(self->count);
    self->match_count = self->count;
    if (!plan->filter && !plan->spec.selection) return CENOTE_OK;
    CN_TRY(cn_block_reserve(context, &self->matches, 0, 2 * size + CN_PADDING, err));
    uint8_t *matches = self->matches->data, *selected = plan->filter ? matches + size + CN_PADDING : matches;
    if (plan->spec.selection) {
        memset(selected, 0, size);
        cn_bits_copy(plan->spec.selection, (size_t)self->info->first_row + self->first, selected, 0, self->count);
        self->match_count = cn_bits_count(selected, 0, self->count);
    }
    if (!plan->filter || self->match_count == 0) return CENOTE_OK;
    CN_TRY(for_each(self, plan->filter_node_count, decode_field, err));
    CN_TRY(cn_predicate_evaluate(context, plan->filter, self->columns, self->count, matches, err));
    for (size_t i = 0; plan->spec.selection && i < size; i++) matches[i] &= selected[i];
    self->match_count = cn_bits_count(matches, 0, self->count);
    return CENOTE_OK;
}

static cenote_status make_positions(const stripe_stream *self, cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_fixed(self->plan->file->context, sizeof(int64_t), self->match_count, out, err));
    int64_t *position = out->values, first = self->info->first_row + (int64_t)self->first;
    for (size_t i = 0; i < self->count; i++)
        if (self->match_count == self->count || cn_bit_get(self->matches->data, i)) *position++ = first + (int64_t)i;
    return CENOTE_OK;
}

static cenote_status read_stretch(stripe_stream *self, cn_batch *out, cenote_error *err) {
    const cn_read_spec *spec = &self->plan->spec;
    for (size_t f = 0; f < self->plan->node_count; f++) cn_column_clear(&self->columns[f]);
    CN_TRY(match_rows(self, err));
    if (self->match_count == 0) return CENOTE_OK;
    CN_TRY(for_each(self, spec->column_count, finish_output, err));
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_column_new_struct(self->match_count, spec->column_count + spec->positions, &batch, err));
    for (size_t i = 0; i < spec->column_count; i++) batch.children[i] = CN_MOVE(self->columns[self->plan->outputs[i]]);
    if (spec->positions) CN_TRY(make_positions(self, &batch.children[spec->column_count], err));
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

/* Moves to the next rows of wanted groups, and returns false if there are none. With an index, a stretch that could
 * end with a group does, so that columns catch up without decoding. */
static bool next_stretch(stripe_stream *self) {
    size_t rows = (size_t)self->info->row_count, group_rows = (size_t)self->plan->file->group_rows;
    size_t first = self->first + self->count;
    while (self->wanted_groups && first < rows && !self->wanted_groups[first / group_rows]) first += group_rows;
    if (first >= rows) return false;
    size_t end = CN_MIN(rows, first + self->plan->batch_rows);
    if (self->wanted_groups) {
        size_t last = first / group_rows;
        while ((last + 1) * group_rows < end && CN_MIN((last + 2) * group_rows, rows) <= end &&
               self->wanted_groups[last + 1])
            last++;
        end = CN_MIN(end, (last + 1) * group_rows);
    }
    self->first = first;
    self->count = end - first;
    return true;
}

static cenote_status next_batch(stripe_stream *self, cn_batch *out, cenote_error *err) {
    if (!self->fields) CN_TRY(start(self, err));
    while (out->length == 0 && next_stretch(self)) CN_TRY(read_stretch(self, out, err));
    return CENOTE_OK;
}

static cenote_status stripe_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    stripe_stream *self = (stripe_stream *)stream;
    const cn_orc_plan *plan = self->plan;
    cenote_status status = cn_context(next_batch(self, out, err), err, "stripe %td", self->info - plan->file->stripes);
    return plan->path ? cn_context(status, err, "%s", plan->path) : status;
}

static void stripe_close(cn_stream *stream) {
    stripe_stream *self = (stripe_stream *)stream;
    for (size_t f = 0; self->columns && f < self->plan->node_count; f++) {
        cn_orc_decoder_clear(&self->fields[f].decoder);
        cn_column_clear(&self->columns[f]);
    }
    cn_block_release(self->matches);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_orc_stripe_open(const cn_orc_plan *plan, const cn_orc_stripe_info *info, cn_stream **out,
                                 cenote_error *err) {
    stripe_stream *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    *self = (stripe_stream){{stripe_next, stripe_close}, .plan = plan, .info = info};
    *out = &self->base;
    return CENOTE_OK;
}
