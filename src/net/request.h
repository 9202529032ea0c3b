/* request.h: an HTTP request as plain data, for signing it, verifying it and sending it. Nothing in it is encoded. */
#ifndef CN_NET_REQUEST_H
#define CN_NET_REQUEST_H

#include "base/arena.h"

typedef struct {
    const char *name, *value; /* a parameter without a value has "" */
} cn_pair;

/* Headers or query parameters, in order; a name may repeat. All-zero is empty. */
typedef struct {
    cn_pair *items;
    size_t count, capacity;
} cn_pairs;

/* Copies name and value into the arena. A NULL value adds nothing. */
CN_CHECKED cenote_status cn_pairs_add(cn_pairs *pairs, cn_arena *arena, const char *name, const char *value,
                                      cenote_error *err);
CN_CHECKED cenote_status cn_pairs_add_all(cn_pairs *pairs, cn_arena *arena, const cn_pairs *more, cenote_error *err);
/* The first value under the name, in any letter case, or NULL. */
const char *cn_pairs_find(const cn_pairs *pairs, const char *name);

typedef struct {
    const char *method;
    const char *path; /* SigV4: the path as addressed. OSS: "/bucket/key", "/bucket/" or "/", however addressed. */
    cn_pairs query, headers;
} cn_request;

/* Appends "?name=value&flag", percent-encoded; nothing if there are no parameters. */
void cn_query_append(cn_buffer *out, const cn_pairs *query);

#endif
