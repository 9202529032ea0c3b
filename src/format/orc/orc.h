/* orc.h: ORC files as a format. They are only read. */
#ifndef CN_FORMAT_ORC_ORC_H
#define CN_FORMAT_ORC_ORC_H

#include "format/format.h"

#define CN_ORC_MAGIC "ORC"

extern const cn_format cn_orc_format;

/* A reader of a file that is already in memory. It borrows the bytes. */
CN_CHECKED cenote_status cn_orc_open_bytes(cenote_context *context, cn_bytes bytes, cn_reader **out, cenote_error *err);

#endif
