/* canonical.h: the sorted, normalised forms of a query and of headers that request signatures cover. */
#ifndef CN_NET_CANONICAL_H
#define CN_NET_CANONICAL_H

#include "net/request.h"

typedef struct {
    /* Whether a parameter, or a header by its lower-case name, is covered. NULL covers all. */
    bool (*covers)(const char *name, const void *argument);
    const void *argument;
    bool encode;          /* parameters are percent-encoded before they are sorted */
    bool bare_flags;      /* an empty parameter is written without "=" */
    bool collapse_spaces; /* runs of blanks inside a header's value become one space */
} cn_canonical_rules;

/* Appends "a=1&b=2", sorted by name and then by value. */
CN_CHECKED cenote_status cn_canonical_query(const cn_pairs *query, cn_canonical_rules rules, cn_buffer *out,
                                            cenote_error *err);
/* Appends a line "name:value\n" for each name, in lower case and sorted. Values are trimmed, and joined by "," where
 * a name repeats. `names` (may be NULL) gets the names, joined by ";". */
CN_CHECKED cenote_status cn_canonical_headers(const cn_pairs *headers, cn_canonical_rules rules, cn_buffer *out,
                                              cn_buffer *names, cenote_error *err);
/* Whether the ";"-separated `list` holds `name`, in any letter case. It fits cn_canonical_rules.covers. */
bool cn_name_is_listed(const char *name, const void *list);

#endif
