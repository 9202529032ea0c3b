/* state.h: the inside of a running gateway. */
#ifndef CN_GATEWAY_STATE_H
#define CN_GATEWAY_STATE_H

#include "server/gateway/access/keys.h"
#include "server/gateway/body/hasher.h"

struct cn_gateway {
    cenote_context *context;
    cn_arena arena;
    cn_gateway_options options; /* its text is the arena's */
    cn_volume volume;
    cn_root_keys keys;
    cn_server *server;
    cn_hashing_threads hashing_threads;
    atomic_uint_fast64_t next_request_id;
    atomic_bool has_warned_of_encryption;
    struct cn_collector *collector;
};

#endif
