/* row.c: lays each row out as a batch of Arrow's C interface. All memory is the heap's, so releasing frees nothing. */
#include "cli/row.h"

typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray array;
    const void *buffers[3];
    int64_t number;
    int32_t offsets[2];
    uint8_t validity;
} row_column;

typedef struct {
    row_column **rows;
    size_t next, count;
} row_list;

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }
static void release_stream(struct ArrowArrayStream *stream) { stream->release = NULL; }

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    *out = ((row_list *)stream->private_data)->rows[0]->schema;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    row_list *list = stream->private_data;
    *out = list->next < list->count ? list->rows[list->next++]->array : (struct ArrowArray){0};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static row_column *new_column(cn_cli_heap *heap, const char *name, const char *format, int64_t buffer_count) {
    row_column *column = cn_cli_alloc(heap, 1, sizeof *column);
    column->schema =
        (struct ArrowSchema){.format = format, .name = name, .flags = ARROW_FLAG_NULLABLE, .release = release_schema};
    column->array = (struct ArrowArray){
        .length = 1, .n_buffers = buffer_count, .buffers = column->buffers, .release = release_array};
    return column;
}

static row_column *cell_column(cn_cli_heap *heap, const cn_cell *cell) {
    row_column *column = new_column(heap, cell->name, cell->text ? "u" : "l", cell->text ? 3 : 2);
    column->array.null_count = cell->is_null;
    column->validity = !cell->is_null;
    column->number = cell->number;
    column->offsets[1] = cell->text ? (int32_t)strlen(cell->text) : 0;
    column->buffers[0] = &column->validity;
    column->buffers[1] = cell->text ? (const void *)column->offsets : &column->number;
    column->buffers[2] = cell->text;
    return column;
}

static row_column *new_row(cn_cli_heap *heap, const cn_cell *cells, size_t count) {
    row_column *row = new_column(heap, "", "+s", 1);
    row->schema.n_children = row->array.n_children = (int64_t)count;
    row->schema.children = (struct ArrowSchema **)cn_cli_alloc(heap, count, sizeof(struct ArrowSchema *));
    row->array.children = (struct ArrowArray **)cn_cli_alloc(heap, count, sizeof(struct ArrowArray *));
    for (size_t i = 0; i < count; i++) {
        row_column *column = cell_column(heap, &cells[i]);
        row->schema.children[i] = &column->schema;
        row->array.children[i] = &column->array;
    }
    return row;
}

void cn_cells_stream(cn_cli_heap *heap, const cn_cell *cells, size_t column_count, size_t row_count,
                     struct ArrowArrayStream *out) {
    row_list *list = cn_cli_alloc(heap, 1, sizeof *list);
    *list = (row_list){(row_column **)cn_cli_alloc(heap, row_count + 1, sizeof(row_column *)), 0, row_count};
    for (size_t i = 0; i == 0 || i < row_count; i++)
        list->rows[i] = new_row(heap, cells + i * column_count, column_count);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, list};
}
