/* avro.h: Avro object container files as a format: any such file is read, and Paimon's data files are written. */
#ifndef CN_FORMAT_AVRO_AVRO_H
#define CN_FORMAT_AVRO_AVRO_H

#include "format/format.h"

extern const cn_format cn_avro_format;

CN_CHECKED cenote_status cn_avro_open_reader(cenote_context *context, cn_file *file, cn_reader **out,
                                             cenote_error *err);
CN_CHECKED cenote_status cn_avro_open_writer(cenote_context *context, const cn_write_spec *spec, cn_output output,
                                             cn_writer **out, cenote_error *err);

#endif
