/* faulty_store.h: a store that passes calls on to another, records them, and spoils a chosen one.
 * It has no sinks of its own, so a streamed file is one "put" when it is finished. A batch delete is one call a path.
 * Calls may come from several threads; set and read the fields only while none is running.
 *
 *   for (size_t n = 1;; n++) {
 *       CN_AUTO(faulty_store) faulty = {.fault = FAULT_CRASH, .at_call = n};
 *       faulty_store_init(&faulty, context, inner);
 *       ... work through faulty.store, then check through inner ...
 *       if (!faulty.fired) break;
 *   } */
#ifndef TESTS_SUPPORT_FAULTY_STORE_H
#define TESTS_SUPPORT_FAULTY_STORE_H

#include "store/store.h"

#include <pthread.h>

typedef enum {
    FAULT_NONE,
    FAULT_ERROR,       /* the call does nothing and gives CENOTE_IO */
    FAULT_LOST_REPLY,  /* it takes effect, then gives CENOTE_IO; a create gives CENOTE_OUTCOME_UNKNOWN */
    FAULT_LOST_SEND,   /* it does nothing, but fails as a lost reply does */
    FAULT_CRASH,       /* as FAULT_ERROR, and so does every later call */
    FAULT_CRASH_AFTER, /* as FAULT_LOST_REPLY, and every later call is a FAULT_ERROR */
} store_fault;

typedef struct {
    /* "stat", "list", "read", "read_all", "put", "create", "remove", "make_directory", "rename_directory",
     * "remove_tree" or "prune_directory" */
    const char *operation;
    const char *path;
} store_call;

typedef struct {
    store_fault fault;
    size_t at_call;                    /* 1 is the first recorded call that passes the two filters */
    const char *operation, *path_part; /* filters; NULL passes all */
    bool not_exclusive;                /* creates say that the condition was not enforced */
    /* If set, runs before each call with no lock held: the place to let a rival in, through the inner store. */
    void (*before)(void *argument, store_call call);
    void *argument;

    cenote_store *store; /* the wrapper. This struct must outlive its users, and not move. */
    bool fired;
    CN_VEC(store_call) calls;

    cenote_store *inner;
    size_t matched;
    cn_arena arena;
    pthread_mutex_t mutex;
} faulty_store;

/* `self` is all-zero but for the first group of fields, which may also be changed later. */
void faulty_store_init(faulty_store *self, cenote_context *context, cenote_store *inner);
void faulty_store_clear(faulty_store *self);
/* Forgets the calls so far and any crash, and sets the next fault. */
void faulty_store_arm(faulty_store *self, store_fault fault, size_t at_call);
/* How many recorded calls pass these filters. */
size_t faulty_store_count(const faulty_store *self, const char *operation, const char *path_part);

#endif
