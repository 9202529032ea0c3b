/* payload.c: runs a body through the digests that it needs, and compares them at the end. */
#include "server/gateway/body/payload.h"

#include "base/options.h"
#include "server/gateway/body/crc.h"

#include <strings.h>

enum { SHA256_HEX_SIZE = 64 };

typedef struct cn_checksum_kind {
    const char *name;
    size_t crc_bytes; /* 0 for a digest */
    cn_crc_kind crc;
    cn_digest_kind digest;
} checksum_kind;

static const checksum_kind checksum_kinds[] = {
    {"x-amz-checksum-crc32", 4, .crc = CN_CRC32},          {"x-amz-checksum-crc32c", 4, .crc = CN_CRC32C},
    {"x-amz-checksum-crc64nvme", 8, .crc = CN_CRC64_NVME}, {"x-amz-checksum-sha1", 0, .digest = CN_SHA1},
    {"x-amz-checksum-sha256", 0, .digest = CN_SHA256},     {"x-amz-checksum-md5", 0, .digest = CN_MD5},
};

static const char *header(const cn_payload *self, const char *name) {
    return cn_pairs_find(self->options.headers, name);
}

static cenote_status take_decoded(void *argument, cn_bytes bytes, cenote_error *err) {
    cn_payload *self = argument;
    const checksum_kind *checksum = self->checksum_kind;
    self->size_bytes += bytes.size;
    if (self->hashes_md5) cn_hasher_add(&self->hasher, bytes);
    if (self->hashes_sha256) cn_digester_add(&self->sha256_digester, bytes);
    if (self->options.wants_crc64) self->crc64 = cn_crc_extend(CN_CRC64_XZ, self->crc64, bytes);
    if (checksum && checksum->crc_bytes) self->checksum_crc = cn_crc_extend(checksum->crc, self->checksum_crc, bytes);
    if (checksum && !checksum->crc_bytes) cn_digester_add(&self->checksum_digester, bytes);
    return self->options.keep(self->options.argument, bytes, err);
}

static cenote_status choose_framing(cn_payload *self, cenote_error *err) {
    const cn_body_promise *promise = self->options.promise;
    const char *hash = promise->signing.payload_hash, *encoding = header(self, "Content-Encoding");
    bool is_signed = strcmp(hash, "STREAMING-AWS4-HMAC-SHA256-PAYLOAD") == 0 ||
                     strcmp(hash, "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER") == 0;
    self->is_chunked = is_signed || strcmp(hash, "STREAMING-UNSIGNED-PAYLOAD-TRAILER") == 0;
    self->hashes_sha256 = strlen(hash) == SHA256_HEX_SIZE;
    self->chunks = (cn_chunk_decoder){.signing = is_signed ? &promise->signing : NULL,
                                      .previous = promise->signature,
                                      .emit = take_decoded,
                                      .argument = self};
    if (!self->is_chunked && !self->hashes_sha256 && strcmp(hash, CN_UNSIGNED_PAYLOAD) != 0)
        return cn_refuse(err, 400, "InvalidArgument", "x-amz-content-sha256 is neither a digest nor a known word");
    /* Taking such a body as it is would store its framing. */
    if (!self->is_chunked && self->options.is_object && encoding && strstr(encoding, "aws-chunked"))
        return cn_refuse(err, 400, "InvalidArgument", "an aws-chunked body needs a STREAMING- x-amz-content-sha256");
    return CENOTE_OK;
}

static cenote_status choose_checksum(cn_payload *self, cenote_error *err) {
    const char *trailer = self->is_chunked ? header(self, "x-amz-trailer") : NULL;
    self->checksum_trails = trailer != NULL;
    for (const checksum_kind *kind = checksum_kinds; kind < checksum_kinds + CN_COUNT(checksum_kinds); kind++) {
        bool is_in_header = !self->options.ignores_checksum_headers && header(self, kind->name);
        if (!is_in_header && !(trailer && strcasecmp(trailer, kind->name) == 0)) continue;
        if (self->checksum_kind) return cn_refuse(err, 400, "InvalidRequest", "send one x-amz-checksum at most");
        self->checksum_kind = kind;
        cn_digester_init(&self->checksum_digester, kind->digest);
    }
    if (!trailer || self->checksum_kind) return CENOTE_OK;
    return cn_refuse(err, 400, "InvalidRequest", "the trailer %s is not a checksum that this server knows", trailer);
}

cenote_status cn_payload_open(cn_payload *payload, const cn_payload_options *options, cenote_error *err) {
    *payload = (cn_payload){.options = *options};
    payload->hashes_md5 = options->is_object || header(payload, "Content-MD5");
    cn_hasher_init(&payload->hasher, options->threads);
    cn_digester_init(&payload->sha256_digester, CN_SHA256);
    CN_TRY(choose_framing(payload, err));
    return choose_checksum(payload, err);
}

cenote_status cn_payload_add(cn_payload *payload, cn_bytes piece, cenote_error *err) {
    return payload->is_chunked ? cn_chunks_add(&payload->chunks, piece, err) : take_decoded(payload, piece, err);
}

static cenote_status check_decoded_size(cn_payload *self, cenote_error *err) {
    CN_TRY(cn_chunks_finish(&self->chunks, err));
    const char *text = header(self, "x-amz-decoded-content-length");
    int64_t size;
    if (!text || (cn_parse_int(text, &size) && (uint64_t)size == self->size_bytes)) return CENOTE_OK;
    return cn_refuse(err, 400, "IncompleteBody", "the body holds %" PRIu64 " bytes, not x-amz-decoded-content-length",
                     self->size_bytes);
}

static const char *sent_checksum(const cn_payload *self) {
    const char *name = self->checksum_kind->name, *line = self->chunks.trailer;
    size_t size = strlen(name);
    if (!self->checksum_trails) return header(self, name);
    if (strncasecmp(line, name, size) != 0 || line[size] != ':') return NULL;
    return line + size + 1 + strspn(line + size + 1, " ");
}

static cenote_status check_checksum(cn_payload *self, cenote_error *err) {
    const checksum_kind *kind = self->checksum_kind;
    cn_digest digest = {.size = kind->crc_bytes};
    for (size_t i = 0; i < digest.size; i++)
        digest.data[i] = (uint8_t)(self->checksum_crc >> 8 * (digest.size - 1 - i));
    self->checksum_name = kind->name;
    self->checksum_value = cn_digest_base64(digest.size ? digest : cn_digester_finish(&self->checksum_digester));
    const char *sent = sent_checksum(self);
    if (sent && strcmp(sent, self->checksum_value.text) == 0) return CENOTE_OK;
    return cn_refuse(err, 400, "BadDigest", sent ? "the body does not match its %s" : "the trailer lacks %s",
                     kind->name);
}

cenote_status cn_payload_finish(cn_payload *payload, cenote_error *err) {
    if (payload->is_chunked) CN_TRY(check_decoded_size(payload, err));
    if (payload->hashes_sha256 && strcasecmp(cn_digest_hex(cn_digester_finish(&payload->sha256_digester)).text,
                                             payload->options.promise->signing.payload_hash) != 0)
        return cn_refuse(err, 400, "XAmzContentSHA256Mismatch", "the body does not match its x-amz-content-sha256");
    if (payload->hashes_md5) payload->md5 = cn_hasher_finish(&payload->hasher);
    const char *md5 = header(payload, "Content-MD5");
    if (md5 && strcmp(md5, cn_digest_base64(payload->md5).text) != 0)
        return cn_refuse(err, 400, "BadDigest", "the body does not match its Content-MD5");
    return payload->checksum_kind ? check_checksum(payload, err) : CENOTE_OK;
}
