/* change.h: conditional writes and deletes, in Apache Ozone's two steps.
 * I1. An expectation is checked when a write opens and again when it commits. Opening reserves nothing.
 * I2. The check at commit and the publication are one step: under the key's lock among the gateway's threads, and for
 *     "must not exist" in the file system too, so that it also holds against local writers.
 * I3. A change is durable before it is acknowledged, and so is an object before a writer is told that it is there.
 * A failed expectation is CENOTE_CONFLICT, with HTTP status 412 at open and 409 at commit. */
#ifndef CN_GATEWAY_CHANGE_H
#define CN_GATEWAY_CHANGE_H

#include "server/gateway/disk/draft.h"
#include "server/gateway/disk/tree.h"

/* All that is set must hold. All-zero expects nothing. */
typedef struct {
    bool absent;
    int64_t generation;
    const char *etags; /* If-Match; opening turns it into the generation that it matched */
} cn_expectation;

typedef enum { CN_AT_OPEN, CN_AT_COMMIT } cn_change_step;

/* Checks that the key can be written and that the expectation holds now. */
CN_CHECKED cenote_status cn_change_check(cn_volume *volume, cn_object_name object, cn_expectation *expected,
                                         cn_change_step step, cenote_error *err);
/* Publishes the draft, or a marker, with the record, which then describes the object. */
CN_CHECKED cenote_status cn_change_commit(cn_volume *volume, cn_object_name object, cn_expectation expected,
                                          cn_object_draft *draft, cn_record *record, cenote_error *err);

/* Deletes, so far as they are not yet durable. One sync serves a run of keys in one folder. All-zero is empty. */
typedef struct {
    size_t least_folder_bytes; /* a folder with a shorter key stays, even when it is left empty */
    cn_descriptor folder;
    dev_t device;
    ino_t inode;
} cn_deletion;
static inline void cn_deletion_clear(cn_deletion *deletion) { cn_descriptor_clear(&deletion->folder); }
/* A missing object is no error. */
CN_CHECKED cenote_status cn_deletion_add(cn_deletion *deletion, cn_volume *volume, cn_object_name object,
                                         cn_expectation expected, cenote_error *err);
CN_CHECKED cenote_status cn_deletion_finish(cn_deletion *deletion, cenote_error *err);

#endif
