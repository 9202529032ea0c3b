/* avro.h: Avro object container files as a format: any such file is read, and Paimon's data files are written. */
#ifndef CN_FORMAT_AVRO_AVRO_H
#define CN_FORMAT_AVRO_AVRO_H

#include "format/format.h"

extern const cn_format cn_avro_format;

#endif
