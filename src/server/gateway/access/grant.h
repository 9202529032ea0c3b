/* grant.h: what a caller may do. The root keys may do everything. */
#ifndef CN_GATEWAY_GRANT_H
#define CN_GATEWAY_GRANT_H

#include "server/gateway/call.h"

/* Checks the call's operation against its grant. It may put a harmless operation in its place. */
CN_CHECKED cenote_status cn_authorize(cn_gateway_call *call, cenote_error *err);
/* For the other objects that a request names: the source of a copy, and the keys of a batch. */
CN_CHECKED cenote_status cn_grant_check(const cn_gateway_call *call, cn_object_name object, bool writes,
                                        cenote_error *err);
/* Asks the gateway's owner whether the grant still holds. */
CN_CHECKED cenote_status cn_grant_confirm(const cn_gateway_call *call, cenote_error *err);

#endif
