/* record_orc.h: the records of record.h, from a manifest that was written with manifest.format=orc. */
#ifndef CN_META_RECORD_ORC_H
#define CN_META_RECORD_ORC_H

#include "meta/record.h"

bool cn_records_are_orc(cn_bytes file);
/* As cn_records_decode and cn_records_visit. */
CN_CHECKED cenote_status cn_orc_records_decode(cenote_context *context, const cn_slot *record, cn_bytes file,
                                               cn_arena *arena, cn_records *out, cenote_error *err);
CN_CHECKED cenote_status cn_orc_records_visit(cenote_context *context, const cn_slot *record, cn_bytes file, void *item,
                                              cn_record_visitor visit, void *state, cenote_error *err);

#endif
