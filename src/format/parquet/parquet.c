/* parquet.c: joins the Parquet reader and writer into one format. */
#include "format/parquet/parquet.h"

const cn_format cn_parquet_format = {
    .name = "parquet",
    .open_reader = cn_parquet_open_reader,
    .open_writer = cn_parquet_open_writer,
};
