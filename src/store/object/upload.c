/* upload.c: streams an object: one PUT if it fits in a part, else a multipart upload with parts in flight.
 * I1. Memory is bounded by a few parts, whatever the object's size.
 * I2. An upload that is not completed is aborted, and an object that may have been made by a failed finish is deleted.
 */
#include "store/object/operations.h"

#include <stdio.h>

enum {
    MAX_IN_FLIGHT = 4,
    PARTS_PER_DOUBLING = 1000, /* an upload has at most 10,000 parts, so they grow */
};
#define MAX_PART_BYTES ((size_t)5 << 30)

typedef struct {
    cn_block *block;
    cn_call call;
} part;

typedef struct {
    cn_object_store *store;
    cn_bucket *bucket;
    char *path, *upload_id;
    cn_block *filling;
    size_t filled_bytes;
    uint64_t size_bytes;
    part flying[MAX_IN_FLIGHT];
    size_t started, finished;
    cn_buffer receipts; /* the body of the completing request */
    bool may_exist, is_complete;
} upload;

static cenote_status init_upload_call(const upload *self, cn_call *call, const char *method, cenote_error *err) {
    CN_TRY(cn_call_init(call, self->store, method, self->path, err));
    return cn_call_parameter(call, "uploadId", self->upload_id, err);
}

static cenote_status begin_multipart(upload *self, cenote_error *err) {
    CN_AUTO(cn_call) call = {.reply_root = "InitiateMultipartUploadResult"};
    CN_TRY(cn_call_init(&call, self->store, "POST", self->path, err));
    CN_TRY(cn_call_parameter(&call, "uploads", "", err));
    CN_TRY(cn_call_new_object(&call, err));
    CN_TRY(cn_call_run(&call, err));
    const char *id = cn_xml_text(call.xml, "UploadId", "");
    if (!id[0]) return cn_fail(err, CENOTE_CORRUPT, "cannot upload %s: the reply has no upload id", self->path);
    CN_SET(self->upload_id, strdup(id), err);
    cn_buffer_append_text(&self->receipts, "<CompleteMultipartUpload>");
    return CENOTE_OK;
}

static void part_clear(upload *self, part *item) {
    if (item->block) atomic_fetch_sub(&self->store->buffered_bytes, item->call.body.size);
    cn_call_clear(&item->call);
    cn_block_ref_clear(&item->block);
}

static cenote_status finish_oldest_part(upload *self, cenote_error *err) {
    part *item = &self->flying[self->finished % MAX_IN_FLIGHT];
    CN_TRY(cn_call_run(&item->call, err));
    const char *tag = cn_pairs_find(&item->call.reply.headers, "ETag");
    if (!tag) return cn_fail(err, CENOTE_CORRUPT, "cannot upload %s: the reply to a part has no ETag", self->path);
    cn_buffer_printf(&self->receipts, "<Part><PartNumber>%zu</PartNumber>", ++self->finished);
    cn_xml_append(&self->receipts, "ETag", tag);
    cn_buffer_append_text(&self->receipts, "</Part>");
    part_clear(self, item);
    return CENOTE_OK;
}

static cenote_status send_part(upload *self, cenote_error *err) {
    if (!self->upload_id) CN_TRY(begin_multipart(self, err));
    if (self->started - self->finished == MAX_IN_FLIGHT) CN_TRY(finish_oldest_part(self, err));
    part *item = &self->flying[self->started++ % MAX_IN_FLIGHT];
    item->block = CN_MOVE(self->filling);
    item->call.body = (cn_bytes){item->block->data, CN_MOVE(self->filled_bytes)};
    atomic_fetch_add(&self->store->buffered_bytes, item->call.body.size);
    char number[24];
    (void)snprintf(number, sizeof number, "%zu", self->started);
    CN_TRY(init_upload_call(self, &item->call, "PUT", err));
    CN_TRY(cn_call_parameter(&item->call, "partNumber", number, err));
    cn_call_start(&item->call);
    while (self->finished < self->started && !cn_object_store_has_room(self->store, 0))
        CN_TRY(finish_oldest_part(self, err));
    return CENOTE_OK;
}

cenote_status cn_object_sink_write(void *sink, cenote_bytes bytes, cenote_error *err) {
    upload *self = sink;
    self->size_bytes += bytes.size;
    while (bytes.size) {
        size_t part_bytes = (size_t)self->bucket->part_bytes << CN_MIN(self->started / PARTS_PER_DOUBLING, 10);
        part_bytes = CN_MIN(part_bytes, MAX_PART_BYTES);
        if (self->filled_bytes == part_bytes) {
            CN_TRY(send_part(self, err));
            continue;
        }
        size_t size = CN_MIN(bytes.size, part_bytes - self->filled_bytes);
        /* The first part grows as it fills, since most files are far smaller. */
        size_t needed_bytes = self->started ? part_bytes : self->filled_bytes + size;
        CN_TRY(cn_block_reserve(self->store->context, &self->filling, self->filled_bytes, needed_bytes, err));
        memcpy(self->filling->data + self->filled_bytes, bytes.data, size);
        self->filled_bytes += size;
        bytes = (cn_bytes){bytes.data + size, bytes.size - size};
    }
    return CENOTE_OK;
}

static cenote_status complete_multipart(upload *self, cenote_error *err) {
    CN_TRY(send_part(self, err));
    while (self->finished < self->started) CN_TRY(finish_oldest_part(self, err));
    cn_buffer_append_text(&self->receipts, "</CompleteMultipartUpload>");
    CN_TRY(cn_buffer_check(&self->receipts, err));
    CN_AUTO(cn_call) call = {.body = cn_buffer_bytes(&self->receipts), .reply_root = "CompleteMultipartUploadResult"};
    CN_TRY(init_upload_call(self, &call, "POST", err));
    CN_TRY(cn_call_header(&call, "Content-Type", "application/xml", err));
    cenote_status status = cn_call_run(&call, err);
    self->may_exist = call.uncertain;
    /* After a lost reply the resend finds the upload gone, and the object in its place. */
    cenote_file_info info;
    bool has_landed = status != CENOTE_OK && call.uncertain &&
                      cn_object_stat(self->store, self->path, &info, NULL) == CENOTE_OK &&
                      info.size_bytes == self->size_bytes;
    return has_landed ? CENOTE_OK : status;
}

static cenote_status put_whole(upload *self, cenote_error *err) {
    CN_AUTO(cn_call) call = {.body = {self->filling ? self->filling->data : NULL, self->filled_bytes}};
    CN_TRY(cn_call_init(&call, self->store, "PUT", self->path, err));
    CN_TRY(cn_call_new_object(&call, err));
    cenote_status status = cn_call_run(&call, err);
    self->may_exist = call.uncertain;
    return status;
}

cenote_status cn_object_sink_finish(void *sink, cenote_error *err) {
    upload *self = sink;
    CN_TRY(self->upload_id ? complete_multipart(self, err) : put_whole(self, err));
    self->is_complete = true;
    cn_block_ref_clear(&self->filling);
    return CENOTE_OK;
}

static cenote_status discard(const upload *self, cenote_error *err) {
    if (self->upload_id) {
        CN_AUTO(cn_call) call = {0};
        CN_TRY(init_upload_call(self, &call, "DELETE", err));
        cenote_status status = cn_call_run(&call, err);
        if (call.reply.status != 404) CN_TRY(status);
    }
    return self->may_exist ? cn_object_remove(self->store, (const char *const[]){self->path}, 1, err) : CENOTE_OK;
}

void cn_object_sink_close(void *sink) {
    upload *self = sink;
    if (!self) return;
    for (size_t i = 0; i < MAX_IN_FLIGHT; i++) part_clear(self, &self->flying[i]);
    cenote_error cause;
    if (!self->is_complete && discard(self, &cause) != CENOTE_OK)
        cn_log(self->store->context, CENOTE_LOG_WARNING, "an unfinished upload may be left behind: %s", cause.message);
    cn_block_release(self->filling);
    cn_buffer_clear(&self->receipts);
    free(self->upload_id);
    free(self->path);
    free(self);
}

cenote_status cn_object_sink_open(void *state, const char *path, void **sink, cenote_error *err) {
    CN_AUTO_FREE upload *self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->store = state;
    const char *key;
    CN_TRY(cn_bucket_find(state, path, &self->bucket, &key, err));
    CN_SET(self->path, strdup(path), err);
    *sink = CN_MOVE(self);
    return CENOTE_OK;
}
