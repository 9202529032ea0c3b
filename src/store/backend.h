/* backend.h: the inside of cenote_store, and the step from a store and a path to the backend that serves it. */
#ifndef CN_STORE_BACKEND_H
#define CN_STORE_BACKEND_H

#include "store/store.h"

/* The most that a backend reads in one piece, as metadata and index files are read. */
#define CN_MAX_WHOLE_FILE_BYTES ((size_t)2 << 30)

struct cenote_store {
    cenote_store_ops ops; /* a router has only `close` */
    void *state;
    /* Set in a router alone. The backend lives as long as the router. */
    cenote_status (*select)(void *state, const char *path, cenote_store **out, cenote_error *err);
    /* Set alone in a store that stands for another, which changes with time. `*out` is a new reference. */
    cenote_status (*lease)(void *state, cenote_store **out, cenote_error *err);
    /* For cn_store_visit_names, in a backend that has a cheaper way than `list`. */
    cenote_status (*list_names)(void *state, const char *directory, const char *after, cenote_list_fn visit,
                                void *listing, cenote_error *err);
    bool renames_files; /* its `rename_directory` does */
    cenote_context *context;
    atomic_size_t references;
};

/* As cenote_store_wrap, but trusts `ops`, and closes `state` if it fails. */
CN_CHECKED cenote_status cn_store_new(cenote_context *context, const cenote_store_ops *ops, void *state,
                                      cenote_store **out, cenote_error *err);

typedef struct {
    cenote_store *backend; /* never a router */
    const char *path;      /* as the backend takes it, and fit to print */
    cn_buffer rewritten;
    cenote_store *leased; /* it keeps `backend` alive, and serves again if the route is used for another path */
} cn_route;
static inline void cn_route_clear(cn_route *route) {
    cn_buffer_clear(&route->rewritten);
    cn_store_ref_clear(&route->leased);
}
CN_CHECKED cenote_status cn_store_route(cenote_store *store, const char *path, cn_route *out, cenote_error *err);

#endif
