/* buckets.c: operations on whole buckets. */
#include "server/gateway/operations/routes.h"

#include "base/options.h"

static const char region[] = "us-east-1";

typedef struct {
    cn_gateway_call *call;
    CN_VEC(const char *) names;
} bucket_search;

static void bucket_search_clear(bucket_search *search) { free(search->names.items); }

static cenote_status add_bucket(void *argument, int folder, const char *name, int type, cenote_error *err) {
    (void)folder;
    bucket_search *search = argument;
    if (type != DT_DIR || cn_bucket_name_check(name, NULL) != CENOTE_OK ||
        !cn_starts_with(name, cn_asked_text(search->call, "prefix")) ||
        strcmp(name, cn_asked_text(search->call, "marker")) <= 0)
        return CENOTE_OK;
    CN_SET(name, cn_arena_text(search->call->arena, name), err);
    return CN_VEC_PUSH(&search->names, name, err);
}

static void write_bucket(cn_gateway_call *call, const char *name) {
    const cn_volume *volume = &call->gateway->volume;
    struct stat status;
    if (fstatat(volume->root.number, volume->only_bucket ? "." : name, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
    cn_answer_markup(call, "<Bucket>");
    cn_answer_text(call, "Name", name);
    cn_answer_time(call, "CreationDate", status.st_mtim.tv_sec * 1000);
    if (call->is_oss) {
        cn_answer_text(call, "Location", region);
        cn_answer_markup(call, "<ExtranetEndpoint/><IntranetEndpoint/><StorageClass>Standard</StorageClass>");
    }
    cn_answer_markup(call, "</Bucket>");
}

cenote_status cn_list_buckets(cn_gateway_call *call, cenote_error *err) {
    const cn_volume *volume = &call->gateway->volume;
    CN_AUTO(bucket_search) search = {.call = call};
    CN_TRY(volume->only_bucket ? add_bucket(&search, -1, volume->only_bucket, DT_DIR, err)
                               : cn_folder_each(volume->root.number, add_bucket, &search, err));
    if (search.names.count) cn_names_sort((cn_names){search.names.items, search.names.count});
    cn_answer_open(call, "ListAllMyBucketsResult");
    cn_answer_owner(call, "Owner");
    cn_answer_markup(call, "<Buckets>");
    for (size_t i = 0; i < search.names.count; i++) write_bucket(call, search.names.items[i]);
    cn_answer_markup(call, "</Buckets>");
    return cn_answer_close(call, "ListAllMyBucketsResult", err);
}

cenote_status cn_head_bucket(cn_gateway_call *call, cenote_error *err) {
    CN_AUTO(cn_descriptor) folder = {0};
    CN_TRY(cn_tree_open_bucket(&call->gateway->volume, call->object.bucket, &folder, err));
    return cn_answer_own_header(call, "bucket-region", region, err);
}

/* Some clients create their bucket before each write, so temporary credentials may do that to one that is there. */
cenote_status cn_create_bucket(cn_gateway_call *call, cenote_error *err) {
    if (call->is_root) return cn_tree_make_bucket(&call->gateway->volume, call->object.bucket, err);
    if (cn_head_bucket(call, NULL) == CENOTE_OK) return CENOTE_OK;
    return cn_refuse(err, 403, "AccessDenied", "only the root keys may create a bucket");
}

cenote_status cn_delete_bucket(cn_gateway_call *call, cenote_error *err) {
    call->incoming->reply.status = 204;
    return cn_tree_remove_bucket(&call->gateway->volume, call->object.bucket, err);
}

static cenote_status answer_setting(cn_gateway_call *call, const char *root, const char *text, cenote_error *err) {
    CN_TRY(cn_head_bucket(call, err));
    cn_answer_open(call, root);
    cn_answer_markup(call, text);
    return cn_answer_close(call, root, err);
}

/* S3 spells its first region as nothing. */
cenote_status cn_get_location(cn_gateway_call *call, cenote_error *err) {
    return answer_setting(call, "LocationConstraint", call->is_oss ? region : "", err);
}

/* No status means that versioning has never been on, which is when OSS's clients trust forbid-overwrite. */
cenote_status cn_get_versioning(cn_gateway_call *call, cenote_error *err) {
    return answer_setting(call, "VersioningConfiguration", "", err);
}
