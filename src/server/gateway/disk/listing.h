/* listing.h: one page of a bucket's keys, in the order of their bytes.
 * Memory follows the size of the page and the depth of the tree, not the size of a folder. */
#ifndef CN_GATEWAY_LISTING_H
#define CN_GATEWAY_LISTING_H

#include "server/gateway/disk/tree.h"

typedef struct {
    const char *bucket;
    const char *prefix, *delimiter, *after; /* "" for none */
    size_t max_keys;                        /* objects and common prefixes together */
    /* `record` is NULL for a common prefix. */
    void (*visit)(void *argument, const char *key, const cn_record *record);
    void *argument;
} cn_page_query;

typedef struct {
    size_t count;
    bool is_truncated;
    char last[CN_MAX_KEY_BYTES + 1]; /* the next page comes after this */
} cn_page_end;

/* The size of the common prefix that stands for the key, or 0. */
size_t cn_page_group_size(const cn_page_query *query, const char *key);
CN_CHECKED cenote_status cn_tree_list(cn_volume *volume, const cn_page_query *query, cn_page_end *out,
                                      cenote_error *err);

#endif
