/* reader.c: a Parquet file behind cn_reader. A read is the concatenation of the row groups that it may want. */
#include "format/parquet/parquet.h"
#include "format/parquet/read/group.h"
#include "format/parquet/read/prune.h"

typedef struct {
    cn_reader base;
    cn_pq_file file;
} parquet_reader;

typedef struct {
    cn_stream base;
    cn_stream *groups; /* NULL if no row group is wanted */
    cn_arena arena;
    cn_pq_plan plan;
    cn_pq_coders coders;
    size_t next_group;
} scan;

static cenote_status next_group(void *state, cn_stream **out, cenote_error *err) {
    scan *self = state;
    const cn_pq_footer *footer = &self->plan.file->footer;
    while (self->next_group < footer->group_count) {
        const cn_pq_group_info *group = &footer->groups[self->next_group++];
        bool wanted;
        CN_TRY(cn_pq_prune_group(&self->plan, group, &wanted, err));
        if (wanted) return cn_pq_group_open(&self->plan, group, &self->coders, out, err);
    }
    return CENOTE_OK;
}

static cenote_status scan_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    scan *self = (scan *)stream;
    return self->groups ? cn_stream_next(self->groups, out, err) : CENOTE_OK;
}

static void scan_close(cn_stream *stream) {
    scan *self = (scan *)stream;
    cn_stream_close(self->groups);
    cn_pq_coders_destroy(&self->coders);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status reader_read(cn_reader *reader, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    const cn_pq_file *file = &((parquet_reader *)reader)->file;
    scan *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->base = (cn_stream){scan_next, scan_close};
    self->coders = CN_PQ_CODERS_INIT;
    CN_AUTO(cn_stream_ref) stream = &self->base;
    CN_TRY(cn_pq_plan_make(file, spec, &self->arena, &self->plan, err));
    if (file->footer.group_count > 1)
        CN_TRY(cn_stream_concat(file->context, (cn_parts){next_group, NULL, self}, 0, &self->groups, err));
    else
        CN_TRY(next_group(self, &self->groups, err));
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
