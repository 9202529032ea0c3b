/* avro.c: Avro's entry in the list of formats. */
#include "format/avro/avro.h"

const cn_format cn_avro_format = {"avro", cn_avro_open_reader, cn_avro_open_writer};
