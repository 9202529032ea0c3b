/* listings.c: pages of objects, of multipart uploads and of parts. */
#include "server/gateway/operations/routes.h"

#include "net/encoding.h"
#include "server/gateway/disk/listing.h"

static void write_storage_class(cn_gateway_call *call) {
    cn_answer_text(call, "StorageClass", call->is_oss ? "Standard" : "STANDARD");
}

static void write_common_prefix(cn_gateway_call *call, const char *prefix) {
    cn_answer_markup(call, "<CommonPrefixes>");
    cn_answer_key(call, "Prefix", prefix);
    cn_answer_markup(call, "</CommonPrefixes>");
}

typedef struct {
    cn_gateway_call *call;
    bool shows_owner;
    /* They are held back, since some clients read only the first run of elements of a name. */
    cn_buffer common_prefixes;
} object_page;

static void object_page_clear(object_page *page) { cn_buffer_clear(&page->common_prefixes); }

static void write_object(void *argument, const char *key, const cn_record *record) {
    object_page *page = argument;
    cn_gateway_call *call = page->call;
    if (!record) {
        cn_buffer_append(&page->common_prefixes, key, strlen(key) + 1);
        return;
    }
    cn_answer_markup(call, "<Contents>");
    cn_answer_key(call, "Key", key);
    cn_answer_time(call, "LastModified", record->modified_ms);
    cn_answer_etag(call, record);
    cn_answer_number(call, "Size", (int64_t)record->size_bytes);
    write_storage_class(call);
    if (call->is_oss) cn_answer_text(call, "Type", record->part_count ? "Multipart" : "Normal");
    if (page->shows_owner) cn_answer_owner(call, "Owner");
    cn_answer_markup(call, "</Contents>");
}

static cenote_status write_objects(object_page *page, cn_page_query query, cn_page_end *end, cenote_error *err) {
    query.visit = write_object;
    query.argument = page;
    CN_TRY(cn_tree_list(&page->call->gateway->volume, &query, end, err));
    const cn_buffer *held = &page->common_prefixes;
    CN_TRY(cn_buffer_check(held, err));
    for (size_t at = 0; at < held->size; at += strlen((const char *)held->data + at) + 1)
        write_common_prefix(page->call, (const char *)held->data + at);
    return CENOTE_OK;
}

/* A token is the last key in Base64, in the alphabet that no client is tempted to decode or to encode. */
static void swap_letters(char *text, const char *from, const char *to) {
    for (; (text = strpbrk(text, from)); text++) *text = to[strchr(from, *text) - from];
}

static cenote_status read_token(cn_gateway_call *call, const char *token, const char **out, cenote_error *err) {
    char *text;
    CN_SET(text, cn_arena_text(call->arena, token), err);
    swap_letters(text, "-_.", "+/=");
    CN_AUTO(cn_buffer) key = {0};
    if (!cn_base64_decode(cn_bytes_of(text), &key))
        return cn_refuse(err, 400, "InvalidArgument", "the continuation token is not one of this server's");
    CN_TRY(cn_buffer_check(&key, err));
    CN_SET(*out, cn_arena_copy(call->arena, key.data, key.size), err);
    return CENOTE_OK;
}

static void write_paging_2(cn_gateway_call *call, const cn_page_end *end) {
    const char *token = cn_asked_text(call, "continuation-token"), *start = cn_asked_text(call, "start-after");
    cn_answer_number(call, "KeyCount", (int64_t)end->count);
    if (token[0]) cn_answer_text(call, "ContinuationToken", token);
    if (start[0]) cn_answer_key(call, "StartAfter", start);
    if (!end->is_truncated) return;
    char next[2 * sizeof end->last];
    cn_base64_write(cn_bytes_of(end->last), next);
    swap_letters(next, "+/=", "-_.");
    cn_answer_text(call, "NextContinuationToken", next);
}

static void write_paging_1(cn_gateway_call *call, const cn_page_end *end) {
    cn_answer_key(call, "Marker", cn_asked_text(call, "marker"));
    if (end->is_truncated) cn_answer_key(call, "NextMarker", end->last);
}

cenote_status cn_list_objects(cn_gateway_call *call, cenote_error *err) {
    bool is_version_2 = strcmp(cn_asked_text(call, "list-type"), "2") == 0;
    const char *token = cn_asked_text(call, "continuation-token");
    int64_t max_keys = CN_MAX_PAGE_ENTRIES;
    CN_TRY(cn_asked_count(call, "max-keys", CN_MAX_PAGE_ENTRIES, &max_keys, err));
    cn_page_query query = {.bucket = call->object.bucket,
                           .prefix = cn_asked_text(call, "prefix"),
                           .delimiter = cn_asked_text(call, "delimiter"),
                           .after = cn_asked_text(call, is_version_2 ? "start-after" : "marker"),
                           .max_keys = (size_t)max_keys};
    if (is_version_2 && token[0]) CN_TRY(read_token(call, token, &query.after, err));
    cn_answer_open(call, "ListBucketResult");
    cn_answer_text(call, "Name", query.bucket);
    cn_answer_key(call, "Prefix", query.prefix);
    if (query.delimiter[0]) cn_answer_key(call, "Delimiter", query.delimiter);
    cn_answer_number(call, "MaxKeys", max_keys);
    cn_answer_encoding(call);
    CN_AUTO(object_page) page = {.call = call};
    page.shows_owner = !is_version_2 || strcmp(cn_asked_text(call, "fetch-owner"), "true") == 0;
    cn_page_end end;
    CN_TRY(write_objects(&page, query, &end, err));
    cn_answer_flag(call, "IsTruncated", end.is_truncated);
    (is_version_2 ? write_paging_2 : write_paging_1)(call, &end);
    return cn_answer_close(call, "ListBucketResult", err);
}

static void cn_multiparts_clear(cn_multiparts *uploads) { free(uploads->items); }

static void write_upload(cn_gateway_call *call, const cn_multipart *upload) {
    cn_answer_markup(call, "<Upload>");
    cn_answer_key(call, "Key", upload->object.key);
    cn_answer_text(call, "UploadId", upload->id);
    cn_answer_time(call, "Initiated", upload->started_ms);
    cn_answer_owner(call, "Initiator");
    cn_answer_owner(call, "Owner");
    write_storage_class(call);
    cn_answer_markup(call, "</Upload>");
}

/* Writes the uploads after `key` and `id`, and leaves those at the last one written. A common prefix has no id. */
static cenote_status write_uploads(cn_gateway_call *call, int64_t limit, const char **key, const char **id,
                                   cenote_error *err) {
    cn_page_query query = {.prefix = cn_asked_text(call, "prefix"), .delimiter = cn_asked_text(call, "delimiter")};
    CN_AUTO(cn_multiparts) uploads = {0};
    CN_TRY(cn_multipart_list(&call->gateway->volume, call->object.bucket, query.prefix, call->arena, &uploads, err));
    bool is_truncated = false;
    for (size_t i = 0; i < uploads.count; i++) {
        const cn_multipart *upload = &uploads.items[i];
        size_t group = cn_page_group_size(&query, upload->object.key);
        const char *name = upload->object.key;
        if (group) CN_SET(name, cn_arena_copy(call->arena, name, group), err);
        int order = strcmp(name, *key);
        if (order < 0 || (order == 0 && (group || !**id || strcmp(upload->id, *id) <= 0))) continue;
        if ((is_truncated = limit-- == 0)) break;
        *key = name;
        CN_SET(*id, cn_arena_text(call->arena, group ? "" : upload->id), err);
        if (group)
            write_common_prefix(call, name);
        else
            write_upload(call, upload);
    }
    cn_answer_flag(call, "IsTruncated", is_truncated);
    return CENOTE_OK;
}

cenote_status cn_list_uploads(cn_gateway_call *call, cenote_error *err) {
    const char *key = cn_asked_text(call, "key-marker"), *id = cn_asked_text(call, "upload-id-marker");
    int64_t limit = CN_MAX_PAGE_ENTRIES;
    CN_TRY(cn_asked_count(call, "max-uploads", CN_MAX_PAGE_ENTRIES, &limit, err));
    CN_TRY(cn_head_bucket(call, err));
    cn_answer_open(call, "ListMultipartUploadsResult");
    cn_answer_text(call, "Bucket", call->object.bucket);
    cn_answer_key(call, "Prefix", cn_asked_text(call, "prefix"));
    cn_answer_key(call, "KeyMarker", key);
    cn_answer_text(call, "UploadIdMarker", id);
    cn_answer_number(call, "MaxUploads", limit);
    cn_answer_encoding(call);
    CN_TRY(write_uploads(call, limit, &key, &id, err));
    cn_answer_key(call, "NextKeyMarker", key);
    cn_answer_text(call, "NextUploadIdMarker", id);
    return cn_answer_close(call, "ListMultipartUploadsResult", err);
}

static void write_part(cn_gateway_call *call, int64_t number, const cn_record *record) {
    cn_answer_markup(call, "<Part>");
    cn_answer_number(call, "PartNumber", number);
    cn_answer_time(call, "LastModified", record->modified_ms);
    cn_answer_etag(call, record);
    cn_answer_number(call, "Size", (int64_t)record->size_bytes);
    cn_answer_markup(call, "</Part>");
}

cenote_status cn_list_parts(cn_gateway_call *call, cenote_error *err) {
    int64_t limit = CN_MAX_PAGE_ENTRIES, last = 0;
    CN_TRY(cn_asked_count(call, "max-parts", CN_MAX_PAGE_ENTRIES, &limit, err));
    CN_TRY(cn_asked_count(call, "part-number-marker", CN_MAX_PARTS, &last, err));
    cn_answer_open(call, "ListPartsResult");
    cn_answer_text(call, "Bucket", call->object.bucket);
    cn_answer_key(call, "Key", call->object.key);
    cn_answer_text(call, "UploadId", call->upload.id);
    cn_answer_number(call, "PartNumberMarker", last);
    cn_answer_number(call, "MaxParts", limit);
    cn_answer_encoding(call);
    write_storage_class(call);
    bool is_truncated = false;
    for (int64_t number = last + 1; number <= CN_MAX_PARTS; number++) {
        CN_AUTO(cn_stored_part) part = {0};
        CN_TRY(cn_multipart_read_part(&call->upload, number, &part, err));
        if (!part.record.generation) continue;
        if ((is_truncated = limit-- == 0)) break;
        write_part(call, last = number, &part.record);
    }
    cn_answer_flag(call, "IsTruncated", is_truncated);
    cn_answer_number(call, "NextPartNumberMarker", last);
    return cn_answer_close(call, "ListPartsResult", err);
}
