/* arrow.h: the boundary with the Arrow C data and stream interfaces. Export shares buffers. Import checks and copies
 * them, and normalises Arrow's variants (large, view, dictionary, run-end, unsigned, sliced) to one layout a type. */
#ifndef CN_COLUMN_ARROW_H
#define CN_COLUMN_ARROW_H

#include "cenote/arrow.h"
#include "column/stream.h"

/* `row` is a ROW. The result owns all its memory. */
CN_CHECKED cenote_status cn_arrow_export_schema(const cn_type *row, struct ArrowSchema *out, cenote_error *err);
/* The narrowest ROW that holds the schema's values without loss. Arrow's null type becomes STRING. */
CN_CHECKED cenote_status cn_arrow_import_schema(const struct ArrowSchema *schema, cn_arena *arena, const cn_type **out,
                                                cenote_error *err);

/* Takes `stream`, also on failure. Copies `row` and retains the context. */
CN_CHECKED cenote_status cn_arrow_export_stream(cenote_context *context, const cn_type *row, cn_stream *stream,
                                                struct ArrowArrayStream *out, cenote_error *err);
/* Takes `input`, also on failure. Long arrays arrive in batches of the usual size. A stream that
 * cn_arrow_export_stream made is unwrapped, so its batches, exact types and errors pass through untouched. */
CN_CHECKED cenote_status cn_arrow_import_stream(cenote_context *context, struct ArrowArrayStream *input,
                                                cn_arena *arena, const cn_type **row, cn_stream **out,
                                                cenote_error *err);
/* Describes why a call on any Arrow stream returned the non-zero `code`: in full if the stream is ours. */
cenote_status cn_arrow_stream_error(struct ArrowArrayStream *stream, int code, cenote_error *err);

#endif
