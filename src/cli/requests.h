/* requests.h: JSON requests to the session's REST catalog, and their replies as rows. */
#ifndef CN_CLI_REQUESTS_H
#define CN_CLI_REQUESTS_H

#include "cli/session.h"

#include <jansson.h>

/* `text` as one segment of a path, or one value of a query. */
const char *cn_request_encode(cn_session *session, const char *text);
/* Takes `body`, which is NULL only for a GET or a DELETE. `reply` may be NULL; it gets a new reference. */
CN_CLI_CHECKED cenote_status cn_request_json(cn_session *session, const char *method, const char *path, json_t *body,
                                             json_t **reply);
/* Appends the list `field` of every page to `items`. `path` ends in "?" or "&". */
CN_CLI_CHECKED cenote_status cn_request_list(cn_session *session, const char *path, const char *field, json_t *items);

typedef struct {
    const char *name;
    const char *key, *inner_key; /* where its value is in an item; the second may be NULL */
} cn_json_column;
/* Prints a row of text for each item. */
CN_CLI_CHECKED cenote_status cn_output_json(cn_session *session, const json_t *items, const cn_json_column *columns,
                                            size_t column_count);

#endif
