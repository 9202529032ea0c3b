/* routes.h: the operations that the gateway serves, and which one a request means. */
#ifndef CN_GATEWAY_ROUTES_H
#define CN_GATEWAY_ROUTES_H

#include "server/gateway/call.h"

#define CN_FOLDER_TYPE "application/x-directory"
enum { CN_MAX_PAGE_ENTRIES = 1000 };

/* What temporary credentials must cover. */
typedef enum {
    CN_NEEDS_ROOT,
    CN_NEEDS_BUCKET, /* any part of it; the operation reveals no key, or checks each one itself */
    CN_NEEDS_PREFIX, /* the "prefix" parameter */
    CN_NEEDS_READ,
    CN_NEEDS_WRITE,
} cn_need;

typedef enum {
    CN_BODY_NONE,
    CN_BODY_XML,    /* kept in the request's body */
    CN_BODY_PARTS,  /* likewise, but checksum headers speak of the whole object */
    CN_BODY_OBJECT, /* streamed into the call's draft, which `open` must open */
} cn_body_kind;

typedef cenote_status cn_step(cn_gateway_call *call, cenote_error *err);

typedef struct cn_operation {
    cn_need needs;
    cn_body_kind body;
    cn_step *open; /* before the body; may be NULL */
    cn_step *answer;
} cn_operation;

/* Sets the call's operation. A request with a parameter that the operation does not know is refused, so that
 * "PUT ?tagging" can never be taken for a plain PUT. */
cn_step cn_route;

/* buckets.c */
cn_step cn_list_buckets, cn_create_bucket, cn_delete_bucket, cn_head_bucket, cn_get_location, cn_get_versioning;
/* listings.c */
cn_step cn_list_objects, cn_list_uploads, cn_list_parts;
/* reads.c */
cn_step cn_get_object;
/* writes.c */
cn_step cn_open_object, cn_put_object;
/* copies.c */
cn_step cn_copy_object, cn_copy_part;
/* deletes.c */
cn_step cn_delete_object, cn_delete_objects;
/* multipart.c */
cn_step cn_create_upload, cn_find_upload, cn_find_part, cn_open_part, cn_put_part, cn_abort_upload;
/* completions.c */
cn_step cn_open_completion, cn_complete_upload;
/* roles.c */
cn_step cn_assume_role;

#endif
