/* metadata.h: the headers that are kept with an object. User metadata put in one dialect is read in both. */
#ifndef CN_GATEWAY_METADATA_H
#define CN_GATEWAY_METADATA_H

#include "server/gateway/call.h"

/* Sets the record's headers from the request. */
CN_CHECKED cenote_status cn_metadata_read(cn_gateway_call *call, cn_record *record, cenote_error *err);
/* Adds the record's headers to the reply, or what "response-" parameters put in their place. */
CN_CHECKED cenote_status cn_metadata_answer(cn_gateway_call *call, const cn_record *record, cenote_error *err);

#endif
