/* paging.h: name patterns, and one page of a listing. The token is the last key of the page before. */
#ifndef CN_SERVER_CATALOG_PAGING_H
#define CN_SERVER_CATALOG_PAGING_H

#include "server/catalog/call.h"

/* All-zero matches everything. */
typedef struct {
    const char *text;
    bool is_exact; /* else it is a prefix */
} cn_name_pattern;
/* A LIKE pattern with "%" at most at its end. `text` may be NULL. */
CN_CHECKED cenote_status cn_name_pattern_parse(const char *text, cn_arena *arena, cn_name_pattern *out,
                                               cenote_error *err);
bool cn_name_pattern_matches(cn_name_pattern pattern, const char *name);

typedef struct {
    const char *key;
    const void *item;
} cn_page_entry;

typedef struct {
    const char *field; /* of the reply */
    /* Gives a new reference, or leaves `out` NULL to pass the entry over. Without it, an entry is its key. */
    cenote_status (*render)(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err);
    bool descending;
    CN_VEC(cn_page_entry) entries;
} cn_page;
static inline void cn_page_clear(cn_page *page) { free(page->entries.items); }

/* `key` is NULL if memory ran out. */
CN_CHECKED cenote_status cn_page_add(cn_page *page, const char *key, const void *item, cenote_error *err);
/* Replies with the page that the query asks for, or else the body. */
CN_CHECKED cenote_status cn_page_reply(cn_serve_call *call, cn_page *page, cenote_error *err);

#endif
