/* routes.c: the table of operations. */
#include "server/gateway/operations/routes.h"

#include "net/canonical.h"

#include <strings.h>

typedef enum { SERVICE, BUCKET, OBJECT, COPY } target;

typedef struct {
    const char *methods;
    target target;
    const char *selector;   /* the parameter that picks this operation, or NULL */
    const char *parameters; /* the others that it takes */
    cn_operation operation;
} route;

#define LIST_PARAMETERS "list-type;prefix;delimiter;marker;start-after;continuation-token;max-keys;fetch-owner"
#define UPLOAD_LIST_PARAMETERS "prefix;delimiter;key-marker;upload-id-marker;max-uploads"

/* The first that fits is taken. */
/* clang-format off */
static const route routes[] = {
    {"GET", SERVICE, NULL, "prefix;marker;max-keys;max-buckets", {CN_NEEDS_ROOT, CN_BODY_NONE, NULL, cn_list_buckets}},

    {"GET", BUCKET, "location", "", {CN_NEEDS_BUCKET, CN_BODY_NONE, NULL, cn_get_location}},
    {"GET", BUCKET, "versioning", "", {CN_NEEDS_BUCKET, CN_BODY_NONE, NULL, cn_get_versioning}},
    {"GET", BUCKET, "uploads", UPLOAD_LIST_PARAMETERS, {CN_NEEDS_PREFIX, CN_BODY_NONE, NULL, cn_list_uploads}},
    {"GET", BUCKET, NULL, LIST_PARAMETERS, {CN_NEEDS_PREFIX, CN_BODY_NONE, NULL, cn_list_objects}},
    {"HEAD", BUCKET, NULL, "", {CN_NEEDS_BUCKET, CN_BODY_NONE, NULL, cn_head_bucket}},
    {"PUT", BUCKET, NULL, "", {CN_NEEDS_BUCKET, CN_BODY_NONE, NULL, cn_create_bucket}},
    {"DELETE", BUCKET, NULL, "", {CN_NEEDS_ROOT, CN_BODY_NONE, NULL, cn_delete_bucket}},
    {"POST", BUCKET, "delete", "", {CN_NEEDS_BUCKET, CN_BODY_XML, NULL, cn_delete_objects}},

    {"GET", OBJECT, "uploadId", "max-parts;part-number-marker", {CN_NEEDS_READ, CN_BODY_NONE, cn_find_upload, cn_list_parts}},
    {"GET;HEAD", OBJECT, NULL, "objectMeta", {CN_NEEDS_READ, CN_BODY_NONE, NULL, cn_get_object}},
    {"PUT", OBJECT, "uploadId", "partNumber", {CN_NEEDS_WRITE, CN_BODY_OBJECT, cn_open_part, cn_put_part}},
    {"PUT", OBJECT, NULL, "", {CN_NEEDS_WRITE, CN_BODY_OBJECT, cn_open_object, cn_put_object}},
    {"PUT", COPY, "uploadId", "partNumber", {CN_NEEDS_WRITE, CN_BODY_NONE, cn_find_part, cn_copy_part}},
    {"PUT", COPY, NULL, "", {CN_NEEDS_WRITE, CN_BODY_NONE, NULL, cn_copy_object}},
    {"POST", OBJECT, "uploads", "sequential", {CN_NEEDS_WRITE, CN_BODY_NONE, NULL, cn_create_upload}},
    {"POST", OBJECT, "uploadId", "", {CN_NEEDS_WRITE, CN_BODY_PARTS, cn_open_completion, cn_complete_upload}},
    {"DELETE", OBJECT, "uploadId", "", {CN_NEEDS_WRITE, CN_BODY_NONE, cn_find_upload, cn_abort_upload}},
    {"DELETE", OBJECT, NULL, "", {CN_NEEDS_WRITE, CN_BODY_NONE, NULL, cn_delete_object}},
};
/* clang-format on */

static target target_of(const cn_gateway_call *call) {
    if (!call->object.key[0]) return call->object.bucket[0] ? BUCKET : SERVICE;
    return strcmp(call->incoming->request.method, "PUT") == 0 && cn_asked_own_header(call, "copy-source") ? COPY
                                                                                                          : OBJECT;
}

/* Those of signatures and replies, and the name that S3 gives to the one version of an object. */
static bool is_always_allowed(cn_pair parameter) {
    static const char names[] =
        "x-id;encoding-type;OSSAccessKeyId;Expires;Signature;security-token;x-oss-signature;x-oss-signature-version;"
        "x-oss-credential;x-oss-date;x-oss-expires;x-oss-additional-headers;x-oss-security-token";
    if (strcmp(parameter.name, "versionId") == 0) return strcmp(parameter.value, "null") == 0;
    return cn_name_is_listed(parameter.name, names) || cn_starts_with(parameter.name, "response-") ||
           strncasecmp(parameter.name, "x-amz-", strlen("x-amz-")) == 0;
}

static cenote_status check_parameters(const cn_request *request, const route *chosen, cenote_error *err) {
    for (size_t i = 0; i < request->query.count; i++) {
        cn_pair parameter = request->query.items[i];
        if (!cn_name_is_listed(parameter.name, chosen->selector) &&
            !cn_name_is_listed(parameter.name, chosen->parameters) && !is_always_allowed(parameter))
            return cn_refuse(err, 501, "NotImplemented", "this gateway does not serve %s with ?%s", request->method,
                             parameter.name);
    }
    return CENOTE_OK;
}

cenote_status cn_route(cn_gateway_call *call, cenote_error *err) {
    const cn_request *request = &call->incoming->request;
    target wanted = target_of(call);
    for (const route *entry = routes; entry < routes + CN_COUNT(routes); entry++) {
        if (entry->target != wanted || !cn_name_is_listed(request->method, entry->methods) ||
            (entry->selector && !cn_asked_parameter(call, entry->selector)))
            continue;
        call->operation = &entry->operation;
        return check_parameters(request, entry, err);
    }
    if (request->query.count) CN_TRY(check_parameters(request, &(route){0}, err));
    return cn_refuse(err, 405, "MethodNotAllowed", "this gateway does not serve %s here", request->method);
}
