/* values.h: Avro values to and from columns, by the mapping of types.c. */
#ifndef CN_FORMAT_AVRO_VALUES_H
#define CN_FORMAT_AVRO_VALUES_H

#include "column/builder.h"
#include "format/avro/wire.h"

/* Appends one value to a builder of the type that `node` maps to. */
CN_CHECKED cenote_status cn_avro_decode(cn_avro_input *in, const cn_avro_node *node, cn_builder *builder,
                                        cenote_error *err);
/* Appends one row of a column, for the schema that cn_avro_schema_format gives its type. */
CN_CHECKED cenote_status cn_avro_encode(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out,
                                        cenote_error *err);
/* The same for the fields of a struct that is not null. */
CN_CHECKED cenote_status cn_avro_encode_record(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out,
                                               cenote_error *err);

#endif
