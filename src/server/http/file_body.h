/* file_body.h: a stretch of a file as the body of a reply. */
#ifndef CN_SERVER_HTTP_FILE_BODY_H
#define CN_SERVER_HTTP_FILE_BODY_H

#include "server/http/mhd.h"

/* On success the response owns the file. NULL if memory ran out. */
struct MHD_Response *cn_file_response(int file, uint64_t offset, uint64_t size);

#endif
