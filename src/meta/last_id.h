/* last_id.h: the id of a branch's newest snapshot file. That an id has no successor does not make it the newest, since
 * files can be lost from the middle of a history, and a commit that filled such a gap would never be read. */
#ifndef CN_META_LAST_ID_H
#define CN_META_LAST_ID_H

#include "meta/site.h"

/* The highest id that is listed, or `likely_id` if that is higher. It costs an object store one request, as a rule.
 * There it can miss what lies beyond a gap of 1,000 ids or more that reaches a power of ten. */
CN_CHECKED cenote_status cn_last_snapshot_id(const cn_site *site, int64_t likely_id, int64_t *out, cenote_error *err);

#endif
