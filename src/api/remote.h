/* remote.h: what the public functions that need a catalog server share. */
#ifndef CN_API_REMOTE_H
#define CN_API_REMOTE_H

#include "api/table.h"

/* `feature` is for the message: "views", "data tokens"... */
CN_CHECKED static inline cenote_status cn_api_check_remote(const cenote_catalog *catalog, const char *feature,
                                                           cenote_error *err) {
    if (catalog->ops->remote) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s need a REST catalog, whose warehouse is an http(s):// address",
                   feature);
}

#endif
