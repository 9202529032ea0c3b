/* any.h: a file that a user names, in whichever format it has: text, or one of format.h's. */
#ifndef CN_FORMAT_FILES_ANY_H
#define CN_FORMAT_FILES_ANY_H

#include "format/text/text.h"

/* `format` is a name, or NULL to tell it from the first bytes, else from the extension, else from the content.
 * The reader borrows all that it is given. */
CN_CHECKED cenote_status cn_any_reader_open(cenote_context *context, cn_source *source, const char *format,
                                            const cn_text_read_options *text_options, cn_reader **out,
                                            cenote_error *err);

/* The format that a file's extension names, ignoring a ".gz" or ".zst" after it; NULL if it names none. */
const char *cn_any_format_of_name(const char *path);

CN_CHECKED cenote_status cn_any_writer_open(cenote_context *context, const char *format, const cn_write_spec *spec,
                                            cn_output output, cn_writer **out, cenote_error *err);

#endif
