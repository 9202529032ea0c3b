/* debezium.h: Debezium's change events, with or without their schemas, as JSON rows that have a row kind. */
#ifndef CN_FORMAT_TEXT_DEBEZIUM_H
#define CN_FORMAT_TEXT_DEBEZIUM_H

#include "format/text/chunk.h"
#include "format/text/options.h"

/* Replaces a chunk of whole events by their rows: one for a create, a read or a delete, and -U and +U for an update.
 * Each stays on its event's first line. */
CN_CHECKED cenote_status cn_debezium_to_rows(cenote_context *context, const cn_text_read_options *options,
                                             cn_text_chunk *chunk, cenote_error *err);

#endif
