/* race.h: tests a store's create-if-absent by racing threads for one name. */
#ifndef CN_STORE_RACE_H
#define CN_STORE_RACE_H

#include "store/store.h"

#define CN_RACERS 16

typedef struct {
    size_t winners;
    bool winner_is_stored; /* the file holds the bytes of one of them */
    bool exclusive;        /* the store claimed to enforce every condition */
} cn_race_result;

/* Each of CN_RACERS threads tries to create `path`, which is free, with 64 KiB of its own. The file is left there.
 * It fails if a racer neither wins nor loses. */
CN_CHECKED cenote_status cn_store_race(cenote_store *store, const char *path, cn_race_result *out, cenote_error *err);

#endif
