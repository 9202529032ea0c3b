/* writes.h: the steps that PUT, copy and multipart uploads share. */
#ifndef CN_GATEWAY_WRITES_H
#define CN_GATEWAY_WRITES_H

#include "server/gateway/call.h"

/* Sets the call's expectation from its headers and the snapshot guard, and checks it for the first time. */
CN_CHECKED cenote_status cn_write_open(cn_gateway_call *call, cenote_error *err);
/* Publishes the call's draft and record as its object, and names the new generation in the reply. */
CN_CHECKED cenote_status cn_write_commit(cn_gateway_call *call, cenote_error *err);
/* Stores them as a part of its upload instead. */
CN_CHECKED cenote_status cn_write_part(cn_gateway_call *call, cenote_error *err);
/* Puts the digests of the request's body in the call's record, and its checksum in the reply. */
CN_CHECKED cenote_status cn_write_take_body(cn_gateway_call *call, cenote_error *err);

#endif
