/* objects.c: reads, writes, copies and deletes whole objects. */
#include "store/object/operations.h"

#include "base/utf8.h"
#include "net/dates.h"
#include "net/encoding.h"
#include "store/backend.h"

#define COPY_STEP_BYTES (8 * CN_OBJECT_PIECE_BYTES)
enum { DELETE_BATCH = 700 }; /* S3 and OSS take 1,000 keys, but not every store does */

cenote_status cn_object_stat(void *state, const char *path, cenote_file_info *out, cenote_error *err) {
    CN_AUTO(cn_call) call = {0};
    CN_TRY(cn_call_init(&call, state, "HEAD", path, err));
    CN_TRY(cn_call_run(&call, err));
    const char *length = cn_pairs_find(&call.reply.headers, "Content-Length");
    int64_t size_bytes, modified_ms;
    if (!length || !cn_parse_int(length, &size_bytes) || size_bytes < 0 ||
        !cn_wire_date_parse(cn_pairs_find(&call.reply.headers, "Last-Modified"), CN_DATE_HTTP, &modified_ms))
        return cn_fail(err, CENOTE_CORRUPT, "cannot HEAD %s: the reply lacks a size or a time", path);
    *out = (cenote_file_info){(uint64_t)size_bytes, modified_ms};
    return CENOTE_OK;
}

cenote_status cn_object_read_all(void *state, const char *path, uint8_t **out, size_t *out_size, cenote_error *err) {
    CN_AUTO(cn_call) call = {.max_reply_bytes = CN_MAX_WHOLE_FILE_BYTES};
    CN_TRY(cn_call_init(&call, state, "GET", path, err));
    CN_TRY(cn_call_run(&call, err));
    if (call.reply.status != 200)
        return cn_fail(err, CENOTE_CORRUPT, "cannot GET %s: HTTP %d is not a whole object", path, call.reply.status);
    cn_buffer body = CN_MOVE(call.reply.body);
    *out = body.data;
    *out_size = body.size;
    return CENOTE_OK;
}

cenote_status cn_object_holds(cn_object_store *store, const char *path, cn_bytes bytes, bool *out, cenote_error *err) {
    CN_AUTO_FREE uint8_t *stored = NULL;
    size_t size;
    CN_TRY(cn_object_read_all(store, path, &stored, &size, err));
    *out = cn_bytes_equal((cn_bytes){stored, size}, bytes);
    return CENOTE_OK;
}

cenote_status cn_object_put(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode,
                            cenote_error *err) {
    (void)mode; /* every PUT is atomic and durable */
    CN_AUTO(cn_call) call = {.body = bytes};
    CN_TRY(cn_call_init(&call, state, "PUT", path, err));
    CN_TRY(cn_call_new_object(&call, err));
    return cn_call_run(&call, err);
}

typedef void *upload_ref;
static void upload_ref_clear(upload_ref *upload) { cn_object_sink_close(*upload); }

static cenote_status copy_through_memory(cn_object_store *store, const char *from, const char *to, cenote_error *err) {
    cenote_file_info info;
    CN_TRY(cn_object_stat(store, from, &info, err));
    CN_AUTO(cn_block_ref) step = NULL;
    CN_AUTO(upload_ref) upload = NULL;
    CN_TRY(cn_block_new(store->context, CN_MIN(info.size_bytes, COPY_STEP_BYTES), &step, err));
    CN_TRY(cn_object_sink_open(store, to, &upload, err));
    for (uint64_t offset = 0; offset < info.size_bytes; offset += COPY_STEP_BYTES) {
        size_t size = CN_MIN(info.size_bytes - offset, COPY_STEP_BYTES);
        CN_TRY(cn_object_read(store, from, offset, step->data, size, err));
        CN_TRY(cn_object_sink_write(upload, (cn_bytes){step->data, size}, err));
    }
    return cn_object_sink_finish(upload, err);
}

cenote_status cn_object_copy(void *state, const char *from, const char *to, cenote_error *err) {
    cn_object_store *store = state;
    cn_bucket *source;
    const char *key;
    CN_AUTO(cn_call) call = {.reply_root = "CopyObjectResult"};
    CN_TRY(cn_bucket_find(store, from, &source, &key, err));
    CN_TRY(cn_call_init(&call, store, "PUT", to, err));
    if (source != call.bucket) return copy_through_memory(store, from, to, err);
    CN_AUTO(cn_buffer) name = {0};
    cn_buffer_printf(&name, "/%s/", source->name);
    cn_url_encode(&name, key, CN_URL_PATH);
    CN_TRY(cn_buffer_check(&name, err));
    CN_TRY(cn_call_header(&call, store->dialect->copy_source_header, cn_buffer_text(&name), err));
    CN_TRY(cn_call_new_object(&call, err));
    cenote_status status = cn_call_run(&call, err);
    if (status == CENOTE_NOT_FOUND) return cn_fail(err, status, "%s does not exist", from);
    /* Stores refuse to copy a large object in one request, each with its own limit and code. */
    return call.reply.status == 400 || call.reply.status == 501 ? copy_through_memory(store, from, to, err) : status;
}

static cenote_status delete_one(cn_object_store *store, const char *path, cenote_error *err) {
    CN_AUTO(cn_call) call = {0};
    CN_TRY(cn_call_init(&call, store, "DELETE", path, err));
    cenote_status status = cn_call_run(&call, err);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

static bool fits_in_xml(const char *key) {
    for (const char *at = key; *at; at++)
        if ((uint8_t)*at < ' ') return false;
    return key[0] && cn_utf8_valid_size(cn_bytes_of(key)) == strlen(key);
}

static bool reports_failure(cn_call *call) {
    const cn_xml *result;
    if (call->reply.body.size == 0) return false; /* OSS's quiet reply */
    return cn_xml_parse(cn_buffer_bytes(&call->reply.body), &call->arena, &result, NULL) != CENOTE_OK ||
           strcmp(result->name, "DeleteResult") != 0 || cn_xml_child(result, "Error");
}

/* Deletes the leading paths that can share a request, at least one, and says how many they were. */
static cenote_status delete_some(cn_object_store *store, const char *const *paths, size_t count, size_t *done,
                                 cenote_error *err) {
    CN_AUTO(cn_buffer) body = {0};
    CN_AUTO(cn_call) call = {0};
    const char *key;
    CN_TRY(cn_call_init_on_bucket(&call, store, "POST", paths[0], &key, err));
    cn_buffer_append_text(&body, "<Delete><Quiet>true</Quiet>");
    size_t taken = 0;
    for (; taken < CN_MIN(count, DELETE_BATCH); taken++) {
        cn_bucket *bucket;
        CN_TRY(cn_bucket_find(store, paths[taken], &bucket, &key, err));
        if (bucket != call.bucket || !fits_in_xml(key)) break;
        cn_buffer_append_text(&body, "<Object>");
        cn_xml_append(&body, "Key", key);
        cn_buffer_append_text(&body, "</Object>");
    }
    *done = CN_MAX(taken, 1);
    if (taken > 1) {
        cn_buffer_append_text(&body, "</Delete>");
        CN_TRY(cn_buffer_check(&body, err));
        call.body = cn_buffer_bytes(&body);
        CN_TRY(cn_call_parameter(&call, "delete", "", err));
        CN_TRY(cn_call_header(&call, "Content-Type", "application/xml", err));
        CN_TRY(cn_call_header(&call, "Content-MD5", cn_digest_base64(cn_digest_of(CN_MD5, call.body)).text, err));
        cenote_status status = cn_call_run(&call, err);
        if (status != CENOTE_UNSUPPORTED && (status != CENOTE_OK || !reports_failure(&call))) return status;
    }
    /* One by one, a key that failed inside the batch is retried, or gets an error of its own. */
    for (size_t i = 0; i < *done; i++) CN_TRY(delete_one(store, paths[i], err));
    return CENOTE_OK;
}

cenote_status cn_object_remove(void *state, const char *const *paths, size_t count, cenote_error *err) {
    for (size_t at = 0, done = 0; at < count; at += done)
        CN_TRY(delete_some(state, paths + at, count - at, &done, err));
    return CENOTE_OK;
}
