/* mhd.h: the functions of libmicrohttpd that Cenote calls, loaded when a server starts. */
#ifndef CN_SERVER_HTTP_MHD_H
#define CN_SERVER_HTTP_MHD_H

#include "base/error.h"

#include <microhttpd.h>

/* clang-format off */
#define CN_MHD_FUNCTIONS(X) \
    X(start_daemon) X(stop_daemon) X(get_connection_values) X(get_connection_info) \
    X(create_response_from_buffer) X(create_response_from_fd_at_offset64) X(add_response_header) \
    X(create_response_from_callback) X(queue_response) X(destroy_response)
/* clang-format on */

#define CN_MHD_POINTER(name) __typeof__(MHD_##name) *(name);
typedef struct {
    CN_MHD_FUNCTIONS(CN_MHD_POINTER)
} cn_mhd_functions;

/* Valid once cn_mhd_load has succeeded. */
extern cn_mhd_functions cn_mhd;
CN_CHECKED cenote_status cn_mhd_load(cenote_error *err);

#endif
