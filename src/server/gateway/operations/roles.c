/* roles.c: STS's AssumeRole, by which the holder of the root keys gets temporary credentials over HTTP. */
#include "server/gateway/operations/routes.h"

#include "base/options.h"
#include "server/gateway/access/policy.h"

enum { DEFAULT_DURATION_S = 3600 };

static const char *field(const cn_pairs *form, const char *name, const char *fallback) {
    const char *value = cn_pairs_find(form, name);
    return value ? value : fallback;
}

static cenote_status answer_credentials(cn_gateway_call *call, const cn_gateway_credentials *made, cenote_error *err) {
    cn_answer_markup(call, "<AssumeRoleResponse xmlns=\"https://sts.amazonaws.com/doc/2011-06-15/\">"
                           "<AssumeRoleResult><Credentials>");
    cn_answer_text(call, "AccessKeyId", made->access_key);
    cn_answer_text(call, "SecretAccessKey", made->secret_key);
    cn_answer_text(call, "SessionToken", made->session_token);
    cn_answer_time(call, "Expiration", made->expires_ms);
    cn_answer_markup(call, "</Credentials></AssumeRoleResult>");
    return cn_answer_close(call, "AssumeRoleResponse", err);
}

cenote_status cn_assume_role(cn_gateway_call *call, cenote_error *err) {
    if (!call->is_root || call->is_oss)
        return cn_refuse(err, 403, "AccessDenied", "temporary credentials are given to the root keys, under SigV4");
    cn_pairs form = {0};
    CN_TRY(cn_pairs_add_all(&form, call->arena, &call->incoming->request.query, err));
    CN_TRY(cn_form_parse(cn_buffer_bytes(&call->incoming->body), call->arena, &form, err));
    if (strcmp(field(&form, "Action", ""), "AssumeRole") != 0)
        return cn_refuse(err, 400, "InvalidAction", "the only Action served is AssumeRole");
    if (field(&form, "PolicyArns.member.1.arn", NULL))
        return cn_refuse(err, 400, "InvalidParameterValue", "this gateway keeps no policies: send one in Policy");
    const char *policy = field(&form, "Policy", NULL), *duration = field(&form, "DurationSeconds", NULL);
    int64_t duration_s = DEFAULT_DURATION_S;
    if (duration && (!cn_parse_int(duration, &duration_s) || duration_s < 1 || duration_s > INT32_MAX))
        return cn_refuse(err, 400, "InvalidParameterValue", "DurationSeconds must be from 1 second to seven days");
    cn_gateway_grant grant = {field(&form, "RoleSessionName", ""), "", "", true};
    if (policy) CN_TRY(cn_policy_read(policy, call->arena, &grant, err));
    cn_gateway_credentials made;
    CN_TRY(cn_gateway_mint(call->gateway, &grant, duration_s * 1000, &made, err));
    return answer_credentials(call, &made, err);
}
