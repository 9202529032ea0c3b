/* policy.h: reads the IAM session policies that a grant can express: one folder, to read or to read and write. */
#ifndef CN_GATEWAY_POLICY_H
#define CN_GATEWAY_POLICY_H

#include "server/gateway.h"
#include "server/http/server.h"

/* Sets all of the grant but its owner. Any other policy is refused, never widened. */
CN_CHECKED cenote_status cn_policy_read(const char *text, cn_arena *arena, cn_gateway_grant *grant, cenote_error *err);

#endif
