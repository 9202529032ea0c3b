/* uri.h: the one parser of locations. Nothing is percent-decoded, and no message shows a URI's credentials. */
#ifndef CN_STORE_URI_H
#define CN_STORE_URI_H

#include "base/buffer.h"

/* The size of the scheme that `path` starts with, before "://"; 0 for a local path. */
size_t cn_uri_scheme_size(const char *path);

/* Appends the form of `path` that backends take. "file:" is dropped. In any other URI the scheme is in lower case,
 * credentials are dropped and runs of "/" collapse. The three forms of an OSS URI all become oss://bucket/key:
 *   oss://bucket/key    oss://bucket.endpoint/key    oss://id:secret@endpoint/bucket/key */
CN_CHECKED cenote_status cn_uri_normalize(const char *path, cn_buffer *out, cenote_error *err);

#endif
