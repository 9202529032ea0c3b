/* nearest.h: the name that a mistyped word most likely meant. */
#ifndef CN_BASE_NEAREST_H
#define CN_BASE_NEAREST_H

#include "base/options.h"

/* Start with cn_nearest_to, offer each name, and read `best`. Names are borrowed. Of equally near ones the first wins.
 */
typedef struct {
    cn_bytes word;
    const char *best; /* NULL if no name is near */
    size_t too_far;   /* in slips of the hand */
} cn_nearest;

cn_nearest cn_nearest_to(cn_bytes word);
void cn_nearest_offer(cn_nearest *nearest, const char *name);
/* The nearest of `names`, or NULL. */
const char *cn_nearest_name(cn_names names, const char *word);

/* Yields the failure `status`. Unless `name` is NULL, the error's message then ends by suggesting it. */
CN_CHECKED cenote_status cn_suggest(cenote_status status, const char *name, cenote_error *err);

#endif
