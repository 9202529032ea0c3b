/* identity.h: finds out who sent a request, by bearer token or by DLF signature. A failure is a 401. */
#ifndef CN_SERVER_CATALOG_IDENTITY_H
#define CN_SERVER_CATALOG_IDENTITY_H

#include "server/catalog/call.h"

/* Needs only the head. Sets the call's user. */
CN_CHECKED cenote_status cn_identity_find(cn_serve_call *call, cenote_error *err);
/* A signature covers the body through a digest in a header, which this checks. */
CN_CHECKED cenote_status cn_identity_check_body(const cn_serve_call *call, cenote_error *err);

#endif
