/* csv_header.h: tells a header from a title above it, and from a first row of values.
 * I1. A row is passed over only on good evidence. Where two rows could each be the header, both are reported. */
#ifndef CN_FORMAT_TEXT_CSV_HEADER_H
#define CN_FORMAT_TEXT_CSV_HEADER_H

#include "format/text/csv_sample.h"
#include "format/text/options.h"

/* Rows of the sample. */
typedef struct {
    size_t header;
    size_t rival; /* a later row that is as likely the header, or 0 */
} cn_header_place;

/* `first` is the first row that has a value. */
cn_header_place cn_csv_find_header(const cn_text_read_options *options, const cn_csv_sample *sample, size_t first);
/* Whether the row is rather the first of a file that has no header. */
bool cn_csv_looks_like_values(const cn_text_read_options *options, const cn_csv_sample *sample, size_t index);

#endif
