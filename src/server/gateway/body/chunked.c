/* chunked.c: the grammar is chunks of "SIZE[;chunk-signature=HEX]" CRLF DATA CRLF, an empty chunk without data, and
 * then trailer lines. Clients differ in the blank lines that they put in the trailer, so those are skipped. */
#include "server/gateway/body/chunked.h"

enum { MAX_SIZE_DIGITS = 15, SIGNATURE_SIZE = 64 };

static cenote_status refuse_framing(const char *fault, cenote_error *err) {
    return cn_refuse(err, 400, "IncompleteBody", "the aws-chunked body %s", fault);
}

static cenote_status check_signature(cn_chunk_decoder *self, bool is_trailer, const char *claimed, cenote_error *err) {
    cn_digest_text expected;
    CN_TRY(cn_sigv4_chunk_signature(self->signing, is_trailer, self->previous.text, cn_digester_finish(&self->content),
                                    &expected, err));
    self->previous = expected;
    if (cn_secrets_equal(cn_bytes_of(claimed), cn_bytes_of(expected.text))) return CENOTE_OK;
    return cn_refuse(err, 403, "SignatureDoesNotMatch", "the signature of a chunk or of the trailer is wrong");
}

static cenote_status end_chunk(cn_chunk_decoder *self, cenote_error *err) {
    return self->signing ? check_signature(self, false, self->claimed.text, err) : CENOTE_OK;
}

static cenote_status begin_chunk(cn_chunk_decoder *self, cenote_error *err) {
    static const char extension[] = ";chunk-signature=";
    size_t digits = strspn(self->line, "0123456789abcdefABCDEF");
    const char *rest = self->line + digits;
    if (digits == 0 || digits > MAX_SIZE_DIGITS || (*rest && *rest != ';'))
        return refuse_framing("has a malformed chunk size", err);
    if (self->signing) {
        if (!cn_starts_with(rest, extension) || strlen(rest) != strlen(extension) + SIGNATURE_SIZE)
            return refuse_framing("has a chunk without a signature", err);
        memcpy(self->claimed.text, rest + strlen(extension), SIGNATURE_SIZE + 1);
        cn_digester_init(&self->content, CN_SHA256);
    }
    self->left_bytes = strtoull(self->line, NULL, 16);
    self->state = self->left_bytes ? CN_IN_CHUNK : CN_IN_TRAILER;
    return self->left_bytes ? CENOTE_OK : end_chunk(self, err);
}

static cenote_status read_trailer_line(cn_chunk_decoder *self, cenote_error *err) {
    static const char signature[] = "x-amz-trailer-signature:";
    if (!self->line[0]) return CENOTE_OK;
    if (self->signing && !self->trailer_is_signed && cn_starts_with(self->line, signature)) {
        self->trailer_is_signed = true;
        cn_digester_init(&self->content, CN_SHA256);
        cn_digester_add(&self->content, cn_bytes_of(self->trailer));
        cn_digester_add(&self->content, cn_bytes_of("\n"));
        return check_signature(self, true, self->line + strlen(signature), err);
    }
    if (self->trailer[0] || self->trailer_is_signed || !strchr(self->line, ':'))
        return refuse_framing("has something other than one checksum after its last chunk", err);
    memcpy(self->trailer, self->line, sizeof self->line);
    return CENOTE_OK;
}

static cenote_status end_line(cn_chunk_decoder *self, cenote_error *err) {
    size_t size = CN_MOVE(self->line_size);
    self->line[size - (size && self->line[size - 1] == '\r')] = '\0';
    if (self->state == CN_AT_CHUNK_SIZE) return begin_chunk(self, err);
    if (self->state == CN_IN_TRAILER) return read_trailer_line(self, err);
    self->state = CN_AT_CHUNK_SIZE;
    return self->line[0] ? refuse_framing("has a chunk that is longer than it says", err) : end_chunk(self, err);
}

static cenote_status add_data(cn_chunk_decoder *self, cn_bytes data, cenote_error *err) {
    if (self->signing) cn_digester_add(&self->content, data);
    self->left_bytes -= data.size;
    if (self->left_bytes == 0) self->state = CN_AFTER_CHUNK;
    return self->emit(self->argument, data, err);
}

static cenote_status add_line_byte(cn_chunk_decoder *self, char byte, cenote_error *err) {
    if (byte == '\n') return end_line(self, err);
    if (!byte || self->line_size + 1 == sizeof self->line) return refuse_framing("has a malformed line", err);
    self->line[self->line_size++] = byte;
    return CENOTE_OK;
}

cenote_status cn_chunks_add(cn_chunk_decoder *decoder, cn_bytes piece, cenote_error *err) {
    for (size_t at = 0, taken; at < piece.size; at += taken) {
        bool is_data = decoder->state == CN_IN_CHUNK;
        taken = is_data ? CN_MIN(piece.size - at, decoder->left_bytes) : 1;
        CN_TRY(is_data ? add_data(decoder, (cn_bytes){piece.data + at, taken}, err)
                       : add_line_byte(decoder, (char)piece.data[at], err));
    }
    return CENOTE_OK;
}

cenote_status cn_chunks_finish(cn_chunk_decoder *decoder, cenote_error *err) {
    if (decoder->state != CN_IN_TRAILER || decoder->line_size) return refuse_framing("ends early", err);
    bool lacks_signature = decoder->signing && decoder->trailer[0] && !decoder->trailer_is_signed;
    return lacks_signature ? refuse_framing("has a trailer without a signature", err) : CENOTE_OK;
}
