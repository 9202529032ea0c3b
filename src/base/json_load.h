/* json_load.h: Jansson's parser, made to notice that memory ran out. By itself it then blames the text, drops a
 * character from a string and goes on, or overruns a buffer. */
#ifndef CN_BASE_JSON_LOAD_H
#define CN_BASE_JSON_LOAD_H

#include "base/buffer.h"

#include <jansson.h>

/* Fails only without memory. For text that is not JSON it sets `out` to NULL, and fills `problem` unless that is NULL.
 */
CN_CHECKED cenote_status cn_json_load(cn_bytes text, size_t flags, json_t **out, json_error_t *problem,
                                      cenote_error *err);
/* For callers that need no cause: NULL if the text is NULL or not JSON, or if memory ran out. */
json_t *cn_json_from_text(const char *text, size_t flags);

#endif
