/* signature.h: proves who sent a request: SigV4, OSS V1 or OSS V4, in the Authorization header or in the query. */
#ifndef CN_GATEWAY_SIGNATURE_H
#define CN_GATEWAY_SIGNATURE_H

#include "server/gateway/call.h"

/* The dialect follows the kind of signature. */
bool cn_request_is_oss(const cn_request *request);
/* Sets the call's identity and its promise. `service` is the one that a SigV4 scope must name. For "sts" the body
 * must have arrived. */
CN_CHECKED cenote_status cn_authenticate(cn_gateway_call *call, const char *service, cenote_error *err);

#endif
