/* parquet_samples.h: Parquet files in memory, written by Cenote, whose reads are counted. Needs the sample fixture. */
#ifndef TESTS_SUPPORT_PARQUET_SAMPLES_H
#define TESTS_SUPPORT_PARQUET_SAMPLES_H

#include "format/parquet/parquet.h"
#include "support/sample_columns.h"

#define PARQUET_SAMPLE_PATH "/samples/rows.parquet"

/* A ROW of `id`, which counts from 0, and columns of every layout, with nulls. The caller clears `rows`. */
const cn_type *parquet_sample_rows(size_t count, cn_batch *rows);
/* The caller clears the file. */
cn_buffer parquet_sample_write(const cn_type *type, const cn_batch *rows, const cenote_option *options);

/* It must not move once it is opened. */
typedef struct {
    cn_bytes bytes;
    atomic_size_t reads, read_bytes, largest_read_bytes, declared_bytes;
    cenote_store *store;
    cn_file *file;
    cn_reader *reader;
} parquet_sample;

/* `self` is all-zero but for its bytes. Failures are described in sample.error. */
cenote_status parquet_sample_open(parquet_sample *self);
void parquet_sample_clear(parquet_sample *self);
/* A read of every column, with a filter unless `where` is NULL. */
cn_read_spec parquet_sample_spec(const cn_type *type, const char *where);

#endif
