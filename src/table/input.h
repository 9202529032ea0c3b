/* input.h: turns a caller's rows into a table's records: columns by name, lossless casts, defaults and row kinds. */
#ifndef CN_TABLE_INPUT_H
#define CN_TABLE_INPUT_H

#include "cenote/write.h"
#include "column/stream.h"
#include "meta/config.h"

/* Takes `rows`, a stream of the ROW `type`, also on failure. The result yields the table's columns, and for a
 * primary-key table then a TINYINT cn_row_kind. It borrows the config and the type. Errors give the row and column. */
CN_CHECKED cenote_status cn_table_input_open(cenote_context *context, const cn_table_config *config,
                                             const cenote_write_options *options, const cn_type *type, cn_stream *rows,
                                             cn_stream **out, cenote_error *err);

#endif
