/* errors.h: error replies, and the statuses that their codes stand for. */
#ifndef CN_CATALOG_REST_WIRE_ERRORS_H
#define CN_CATALOG_REST_WIRE_ERRORS_H

#include "base/arena.h"

#include <jansson.h>

typedef struct {
    int code;                                            /* the body's, else the HTTP status */
    const char *message, *resource_type, *resource_name; /* "" if there is none */
} cn_rest_error;

/* Any body will do: one that is not JSON, or has no message, is itself the message. */
CN_CHECKED cenote_status cn_rest_error_parse(int http_status, cn_bytes body, cn_arena *arena, cn_rest_error *out,
                                             cenote_error *err);
cenote_status cn_rest_error_status(int code);
/* "Forbidden", "Service unavailable" and so on. */
const char *cn_rest_error_title(int code);

/* For a server: the code of a failure, which is its `http_status` if it has one, and the body that reports it. */
int cn_rest_error_code(const cenote_error *failure);
json_t *cn_rest_error_to_json(const cenote_error *failure);

#endif
