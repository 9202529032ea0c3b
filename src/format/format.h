/* format.h: one data file to batches and back, whatever its format. */
#ifndef CN_FORMAT_FORMAT_H
#define CN_FORMAT_FORMAT_H

#include "column/predicate.h"
#include "column/stream.h"
#include "store/store.h"

/* The end of a file that is read first. It holds most footers, and often the indexes. */
#define CN_FOOTER_GUESS_BYTES ((uint64_t)64 << 10)

/* What it points to must outlive the stream. */
typedef struct {
    const size_t *columns; /* distinct indexes into the reader's type, in the order wanted; there may be none */
    size_t column_count;
    const cn_predicate *filter; /* on the reader's type, chosen columns or not. Exactly the matching rows come back */
    const uint8_t *selection;   /* a bit for each row of the file, or NULL: rows whose bit is clear are left out */
    const bool *may_be_coded;   /* NULL, or for each chosen column whether it may come coded (see column.h) */
    bool positions;             /* adds a last BIGINT column: each row's position in the file */
    bool no_pruning;            /* decode and test every row, ignoring statistics and indexes */
    bool in_step;               /* the caller has many streams open, so nothing should be decoded in advance */
    size_t batch_rows;          /* at most; 0: CN_BATCH_ROWS */
} cn_read_spec;

/* For readers that decode whole rows and then choose: the columns of `type` that the spec needs (NULL without memory),
 * and its filter and projection, applied to a batch that has those. */
bool *cn_read_spec_needed(const cn_read_spec *spec, const cn_type *type, cn_arena *arena);
CN_CHECKED cenote_status cn_read_spec_apply(cenote_context *context, const cn_read_spec *spec, const cn_batch *whole,
                                            cn_batch *out, cenote_error *err);

typedef struct cn_reader cn_reader;
struct cn_reader {
    const cn_type *type; /* a ROW: the file's columns, each as the narrowest type that holds it without loss */
    int64_t row_count;   /* -1 if the file does not say */
    /* Rows in file order, decoded on the pool. The stream must be closed before the reader. Errors name the file. */
    cenote_status (*read)(cn_reader *self, const cn_read_spec *spec, cn_stream **out, cenote_error *err);
    void (*close)(cn_reader *self);
    /* May be NULL. Before any read, gives the ROW that a table says the file was written with, so that `type` takes
     * from it, by name, what the format does not record: ORC has no timestamp precision and no TIME. */
    cenote_status (*expect)(cn_reader *self, const cn_type *written, cenote_error *err);
};

/* Where a writer's bytes go: a store's sink, or the command's output. Writers never seek. */
typedef struct {
    cenote_status (*write)(void *state, cn_bytes bytes, cenote_error *err);
    void *state;
} cn_output;

/* What it points to must outlive the writer. */
typedef struct {
    const cn_type *type;       /* a ROW; field ids are written where it has them */
    const cn_options *options; /* Paimon's: file.compression, file.block-size, parquet.*, ...; may be NULL */
} cn_write_spec;

typedef struct {
    uint64_t size_bytes;
    int64_t row_count;
    /* For each top-level column, owned by the writer. Bounds are exact and in key order, so NaN can be a maximum;
     * nested columns have only a null count. */
    const cn_stats *stats;
} cn_written;

/* One thread at a time; columns are encoded on the pool. After a failure, only close. */
typedef struct cn_writer cn_writer;
struct cn_writer {
    cenote_status (*write)(cn_writer *self, const cn_batch *batch, cenote_error *err);
    /* Ends the row group or block, so that an idle writer holds almost no memory. */
    cenote_status (*flush)(cn_writer *self, cenote_error *err);
    /* About how large the file would be if it were finished now. */
    uint64_t (*size_bytes)(const cn_writer *self);
    cenote_status (*finish)(cn_writer *self, cn_written *out, cenote_error *err);
    void (*close)(cn_writer *self);
};

typedef struct {
    const char *name; /* also the file extension */
    /* The reader borrows the context and the file. */
    cenote_status (*open_reader)(cenote_context *context, cn_file *file, cn_reader **out, cenote_error *err);
    /* NULL if the format is only read. */
    cenote_status (*open_writer)(cenote_context *context, const cn_write_spec *spec, cn_output output, cn_writer **out,
                                 cenote_error *err);
} cn_format;

/* By name, or NULL. */
const cn_format *cn_format_find(const char *name);
/* By the first bytes of a file, or NULL. */
const cn_format *cn_format_detect(cn_bytes head);

static inline cenote_status cn_sink_output_write(void *sink, cn_bytes bytes, cenote_error *err) {
    return cn_sink_write(sink, bytes, err);
}
static inline cn_output cn_sink_output(cn_sink *sink) { return (cn_output){cn_sink_output_write, sink}; }

typedef cn_reader *cn_reader_ref;
static inline void cn_reader_ref_clear(cn_reader_ref *reader) {
    if (*reader) (*reader)->close(*reader);
    *reader = NULL;
}
typedef cn_writer *cn_writer_ref;
static inline void cn_writer_ref_clear(cn_writer_ref *writer) {
    if (*writer) (*writer)->close(*writer);
    *writer = NULL;
}

#endif
