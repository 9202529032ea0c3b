/* forks.h: short ways to give the lake's table a history on several branches, to damage it, and to look at its files.
 * A NULL branch is main. Paths are relative to the table, and files are reached past the faulty store. */
#ifndef TESTS_SUPPORT_FORKS_H
#define TESTS_SUPPORT_FORKS_H

#include "meta/ledger.h"
#include "support/lake.h"

#define FORKS_ROOT LAKE_WAREHOUSE "/shop.db/orders"

/* Empties the lake, and creates shop.orders as an append table. */
void forks_start(lake *self);
/* One commit for each id in "1 2 3", of the row (id, 'x'). */
void forks_write(lake *self, const char *branch, const char *ids);
void forks_add_column(lake *self, const char *branch, const char *column);
void forks_tag(lake *self, const char *branch, const char *name, int64_t snapshot_id);
/* From a tag of main; without one, empty. */
void forks_branch(lake *self, const char *name, const char *tag);
/* Removes the snapshot files before `earliest_id`, as expiry does. */
void forks_expire(lake *self, const char *branch, int64_t earliest_id);
/* The ids in the latest snapshot, or in a tag, as "1;2;3". */
const char *forks_read(lake *self, const char *branch, const char *tag);

/* NULL text deletes the file, and NULL is returned for one that is missing. */
void forks_put(lake *self, const char *path, const char *text);
const char *forks_get(lake *self, const char *path);
/* The names in a directory, as "a b c". */
const char *forks_list(lake *self, const char *directory);

/* Every file of the table. */
typedef struct {
    cn_listing files;
    cn_bytes *contents;
} forks_image;
forks_image forks_save(lake *self);
void forks_load(lake *self, forks_image image);
/* Fails unless the files whose paths start with `prefix` are those of the image. */
void forks_expect(lake *self, forks_image image, const char *prefix);
/* The writes and deletes that the faulty store has seen since it was armed, as "create a/b; remove c/d". */
const char *forks_changes(lake *self);

/* A catalog's lock whose lease lasts for `confirmations`. */
typedef struct {
    cn_commit_lock base;
    size_t confirmations, acquisitions;
    bool held;
} forks_lock;
forks_lock forks_lock_for(size_t confirmations);

#endif
