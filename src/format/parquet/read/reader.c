/* reader.c: a Parquet file behind cn_reader. A read is the concatenation of the row groups that it may want. */
#include "format/parquet/parquet.h"
#include "format/parquet/read/group.h"
#include "format/parquet/read/prune.h"

enum { LEAST_PART_ROWS = 200000, USUAL_PART_ROWS = 1 << 20, MOST_PARTS = 64, COLUMNS_FOR_A_THREAD = 4 };

typedef struct {
    cn_reader base;
    cn_pq_file file;
} parquet_reader;

typedef struct {
    cn_stream base;
    cn_stream *groups;
    cn_arena arena;
    cn_pq_plan plan;
    cn_coders coders;
    size_t next_group;
    int64_t next_row; /* in that group */
} scan;

/* A filter's steps follow each other, so its columns leave threads idle. Threads then share a large row group by rows
 * instead, if offset indexes let each go straight to its pages. Every part decodes the dictionaries anew. */
static int64_t rows_in_part(const cn_pq_plan *plan, const cn_pq_group_info *group) {
    int64_t threads = (int64_t)plan->file->context->options.threads, rows = group->row_count;
    if (!plan->filter || plan->spec.no_pruning || plan->spec.in_step || threads == 1) return rows;
    for (const cn_pq_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
        for (size_t i = 0; i < field->node->leaf_count; i++)
            if (!cn_pq_file_holds(plan->file, group->chunks[field->node->first_leaf + i].offset_index)) return rows;
    int64_t parts = CN_MIN(threads, rows / LEAST_PART_ROWS);
    parts = CN_MAX(parts, CN_MIN(rows / USUAL_PART_ROWS, MOST_PARTS));
    return parts > 1 ? rows / parts + 1 : rows;
}

/* Rows come in order, so threads can only work on later row groups if those are small or a filter thins them. Large
 * ones are shared by columns, and opening more of them would only take memory. */
static bool reads_groups_ahead(const cn_pq_plan *plan) {
    const cn_pq_group_info *first = plan->file->footer.groups;
    size_t group_count = plan->file->footer.group_count;
    if (plan->spec.in_step || group_count == 0) return false;
    if (plan->filter) return group_count > 1 || rows_in_part(plan, first) < first->row_count;
    bool columns_suffice = plan->field_count >= COLUMNS_FOR_A_THREAD * (size_t)plan->file->context->options.threads;
    return group_count > 1 && !(columns_suffice && first->row_count > 2 * CN_BATCH_ROWS);
}

static cenote_status next_part(void *state, cn_stream **out, cenote_error *err) {
    scan *self = state;
    const cn_pq_footer *footer = &self->plan.file->footer;
    for (; self->next_group < footer->group_count; self->next_group++, self->next_row = 0) {
        const cn_pq_group_info *group = &footer->groups[self->next_group];
        bool wanted = self->next_row < group->row_count;
        if (self->next_row == 0) CN_TRY(cn_pq_prune_group(&self->plan, group, &wanted, err));
        if (!wanted) continue;
        int64_t first = self->next_row, most = rows_in_part(&self->plan, group);
        self->next_row += CN_MIN(most, group->row_count - first);
        return cn_pq_group_open(&self->plan, (cn_pq_part){group, {first, self->next_row}}, &self->coders, out, err);
    }
    return CENOTE_OK;
}

static cenote_status scan_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    return cn_stream_next(((scan *)stream)->groups, out, err);
}

static void scan_close(cn_stream *stream) {
    scan *self = (scan *)stream;
    cn_stream_close(self->groups);
    cn_coders_destroy(&self->coders);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status reader_read(cn_reader *reader, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    const cn_pq_file *file = &((parquet_reader *)reader)->file;
    scan *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->base = (cn_stream){scan_next, scan_close};
    self->coders = CN_CODERS_INIT;
    CN_AUTO(cn_stream_ref) stream = &self->base;
    CN_TRY(cn_pq_plan_make(file, spec, &self->arena, &self->plan, err));
    cn_parts parts = {next_part, NULL, self};
    CN_TRY(reads_groups_ahead(&self->plan) ? cn_stream_concat(file->context, parts, 0, &self->groups, err)
                                           : cn_stream_chain(parts, &self->groups, err));
    *out = CN_MOVE(stream);
    return CENOTE_OK;
}

static void reader_close(cn_reader *reader) {
    cn_pq_file_clear(&((parquet_reader *)reader)->file);
    free(reader);
}

cenote_status cn_parquet_open_reader(cenote_context *context, cn_file *file, cn_reader **out, cenote_error *err) {
    parquet_reader *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->base = (cn_reader){.read = reader_read, .close = reader_close};
    CN_AUTO(cn_reader_ref) reader = &self->base;
    CN_TRY(cn_context(cn_pq_file_open(context, file, &self->file, err), err, "%s", cn_file_path(file)));
    reader->type = self->file.schema.root.type;
    reader->row_count = self->file.row_count;
    *out = CN_MOVE(reader);
    return CENOTE_OK;
}
