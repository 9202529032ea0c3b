/* text.h: CSV, TSV, JSON and JSON Lines as a reader and a writer, and aligned tables as a writer. */
#ifndef CN_FORMAT_TEXT_TEXT_H
#define CN_FORMAT_TEXT_TEXT_H

#include "format/format.h"
#include "format/text/options.h"
#include "format/text/source.h"

/* `format` is NULL to tell it from the content. The reader borrows all that it is given, and can be read once.
 * It supports neither `selection` nor `positions`. */
CN_CHECKED cenote_status cn_text_reader_open(cenote_context *context, cn_source *input, const cn_text_format *format,
                                             const cn_text_read_options *options, cn_reader **out, cenote_error *err);

bool cn_is_text_reader(const cn_reader *reader);
bool cn_is_json_reader(const cn_reader *reader);

/* Each batch reaches `output` before its write returns, except that a table holds back its first rows to measure them.
 * The writer gathers no statistics. */
CN_CHECKED cenote_status cn_text_writer_open(cenote_context *context, cn_text_format format, const cn_write_spec *spec,
                                             cn_output output, cn_writer **out, cenote_error *err);

#endif
