/* parquet.h: Apache Parquet as a data file format. */
#ifndef CN_FORMAT_PARQUET_PARQUET_H
#define CN_FORMAT_PARQUET_PARQUET_H

#include "format/format.h"

extern const cn_format cn_parquet_format;

/* The two slots of cn_parquet_format. */
CN_CHECKED cenote_status cn_parquet_open_reader(cenote_context *context, cn_file *file, cn_reader **out,
                                                cenote_error *err);
CN_CHECKED cenote_status cn_parquet_open_writer(cenote_context *context, const cn_write_spec *spec, cn_output output,
                                                cn_writer **out, cenote_error *err);

#endif
