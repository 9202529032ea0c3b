/* reader.c: an ORC file behind cn_reader. A read is the concatenation of the stripes that it may want. */
#include "format/orc/input.h"
#include "format/orc/orc.h"
#include "format/orc/protobuf.h"
#include "format/orc/statistics.h"
#include "format/orc/stripe.h"

typedef struct {
    cn_reader base;
    cn_orc_file file;
} orc_reader;

typedef struct {
    cn_orc_plan plan;
    cn_arena arena;
    size_t next_stripe;
    cn_buffer statistics; /* a message for each stripe, which has one for each column */
    cn_cursor unread_statistics;
    cn_bytes *column_statistics;
    cn_stats *stats;
} scan;

/* Few enough rows that the largest column should fill half of CN_BATCH_BYTES. */
static size_t choose_batch_rows(const cn_orc_plan *plan) {
    uint64_t row_bytes = 1;
    for (size_t f = 0; f < plan->node_count; f++) {
        uint64_t size = 0;
        for (size_t number = plan->nodes[f]->number; number < plan->nodes[f]->end; number++)
            size += cn_orc_statistics_size_bytes(plan->file->schema.nodes[number].statistics);
        row_bytes = CN_MAX(row_bytes, size / (uint64_t)CN_MAX(plan->file->row_count, 1));
    }
    size_t most = plan->spec.batch_rows ? plan->spec.batch_rows : CN_BATCH_ROWS;
    return (size_t)CN_MIN(most, CN_MAX(CN_BATCH_BYTES / 2 / row_bytes, 1));
}

static cenote_status make_plan(cn_orc_plan *plan, cn_arena *arena, cenote_error *err) {
    const cn_orc_schema *schema = &plan->file->schema;
    size_t width = schema->row->field_count, *outputs;
    bool *filtered;
    ptrdiff_t *places;
    CN_NEW(filtered, arena, width, err);
    CN_NEW(places, arena, width, err);
    CN_NEW(plan->nodes, arena, width, err);
    CN_NEW(outputs, arena, plan->spec.column_count, err);
    if (plan->spec.filter) cn_predicate_columns(plan->spec.filter, filtered);
    for (size_t c = 0; c < width; c++) {
        places[c] = filtered[c] ? (ptrdiff_t)plan->node_count : -1;
        if (filtered[c]) plan->nodes[plan->node_count++] = schema->fields[c];
    }
    plan->filter_node_count = plan->node_count;
    for (size_t i = 0; i < plan->spec.column_count; i++) {
        size_t c = plan->spec.columns[i];
        CN_ASSERT(c < width);
        outputs[i] = filtered[c] ? (size_t)places[c] : plan->node_count;
        if (!filtered[c]) plan->nodes[plan->node_count++] = schema->fields[c];
    }
    plan->outputs = outputs;
    plan->batch_rows = choose_batch_rows(plan);
    return plan->spec.filter ? cn_predicate_split(plan->spec.filter, places, arena, &plan->filter, NULL, err)
                             : CENOTE_OK;
}

static cenote_status load_statistics(scan *self, cenote_error *err) {
    const cn_orc_file *file = self->plan.file;
    size_t count;
    CN_NEW(self->stats, &self->arena, self->plan.filter_node_count, err);
    CN_NEW(self->column_statistics, &self->arena, file->schema.node_count, err);
    CN_TRY(cn_orc_read_whole(file, file->stripe_statistics, &self->statistics, err));
    CN_TRY(cn_proto_count(cn_buffer_bytes(&self->statistics), 1, &count, err));
    if (count == file->stripe_count) self->unread_statistics = cn_cursor_over(cn_buffer_bytes(&self->statistics));
    return CENOTE_OK;
}

/* Takes the next stripe's statistics. */
static bool may_match(scan *self, const cn_orc_stripe_info *stripe) {
    const cn_orc_plan *plan = &self->plan;
    cn_proto_field field = {0};
    while (field.tag != 1)
        if (cn_proto_next(&self->unread_statistics, &field, NULL) != CENOTE_OK) return true;
    cn_cursor columns = cn_cursor_over(field.bytes);
    for (size_t number = 0; number < plan->file->schema.node_count; number++) {
        if (cn_proto_next(&columns, &field, NULL) != CENOTE_OK || field.tag != 1) return true;
        self->column_statistics[number] = field.bytes;
    }
    for (size_t f = 0; f < plan->filter_node_count; f++)
        self->stats[f] = cn_orc_statistics(self->column_statistics[plan->nodes[f]->number], plan->nodes[f],
                                           plan->file->writer, stripe->row_count, false);
    return cn_predicate_may_match(plan->filter, self->stats, stripe->row_count);
}

static cenote_status next_part(void *state, cn_stream **out, cenote_error *err) {
    scan *self = state;
    const cn_orc_plan *plan = &self->plan;
    while (self->next_stripe < plan->file->stripe_count) {
        const cn_orc_stripe_info *stripe = &plan->file->stripes[self->next_stripe++];
        if (!may_match(self, stripe) || stripe->row_count == 0) continue;
        if (!plan->spec.selection ||
            cn_bits_count(plan->spec.selection, (size_t)stripe->first_row, (size_t)stripe->row_count))
            return cn_orc_stripe_open(plan, stripe, out, err);
    }
    return CENOTE_OK;
}

static void scan_release(void *state) {
    scan *self = state;
    if (!self) return;
    cn_buffer_clear(&self->statistics);
    cn_arena_clear(&self->arena);
    free(self);
}

typedef scan *scan_ref;
static void scan_ref_clear(scan_ref *self) { scan_release(*self); }

static cenote_status reader_read(cn_reader *reader, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    const cn_orc_file *file = &((orc_reader *)reader)->file;
    CN_AUTO(scan_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->plan = (cn_orc_plan){file, file->source ? cn_file_path(file->source) : NULL, .spec = *spec};
    CN_TRY(make_plan(&self->plan, &self->arena, err));
    if (self->plan.filter && !spec->no_pruning)
        CN_TRY(cn_context(load_statistics(self, err), err, "%s: stripe statistics",
                          self->plan.path ? self->plan.path : ""));
    return cn_stream_concat(file->context, (cn_parts){next_part, scan_release, CN_MOVE(self)}, 0, out, err);
}

static cenote_status reader_expect(cn_reader *reader, const cn_type *written, cenote_error *err) {
    cn_orc_file *file = &((orc_reader *)reader)->file;
    CN_TRY(cn_orc_schema_assign_types(&file->schema, written, &file->arena, err));
    reader->type = file->schema.row;
    return CENOTE_OK;
}

static void reader_close(cn_reader *reader) {
    cn_orc_file_clear(&((orc_reader *)reader)->file);
    free(reader);
}

static cenote_status open_file(cn_orc_file file, cn_reader **out, cenote_error *err) {
    orc_reader *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    *self = (orc_reader){{.read = reader_read, .close = reader_close, .expect = reader_expect}, file};
    CN_AUTO(cn_reader_ref) reader = &self->base;
    CN_TRY(cn_orc_file_open(&self->file, err));
    reader->type = self->file.schema.row;
    reader->row_count = self->file.row_count;
    *out = CN_MOVE(reader);
    return CENOTE_OK;
}

cenote_status cn_orc_open_bytes(cenote_context *context, cn_bytes bytes, cn_reader **out, cenote_error *err) {
    return open_file((cn_orc_file){context, .tail = bytes}, out, err);
}

static cenote_status open_reader(cenote_context *context, cn_file *file, cn_reader **out, cenote_error *err) {
    return cn_context(open_file((cn_orc_file){context, .source = file}, out, err), err, "%s", cn_file_path(file));
}

const cn_format cn_orc_format = {.name = "orc", .open_reader = open_reader};
