/* chunked.h: decodes an aws-chunked body, which may arrive cut at any byte, and checks the chain of its signatures. */
#ifndef CN_GATEWAY_CHUNKED_H
#define CN_GATEWAY_CHUNKED_H

#include "net/signing.h"
#include "server/http/server.h"

enum { CN_MAX_CHUNK_LINE_BYTES = 256 };

typedef cenote_status (*cn_bytes_fn)(void *argument, cn_bytes bytes, cenote_error *err);

/* Set the first four fields, and zero the rest. */
typedef struct {
    const cn_signing *signing; /* NULL if the chunks are not signed */
    cn_digest_text previous;   /* the request's signature, at first */
    cn_bytes_fn emit;
    void *argument;

    enum { CN_AT_CHUNK_SIZE, CN_IN_CHUNK, CN_AFTER_CHUNK, CN_IN_TRAILER } state;
    uint64_t left_bytes;
    cn_digester content;
    cn_digest_text claimed;
    size_t line_size;
    char line[CN_MAX_CHUNK_LINE_BYTES];
    char trailer[CN_MAX_CHUNK_LINE_BYTES]; /* "name:value"; empty if there is none */
    bool trailer_is_signed;
} cn_chunk_decoder;

/* Bytes are emitted before their chunk's signature is known to be right, so keep them aside until the end. */
CN_CHECKED cenote_status cn_chunks_add(cn_chunk_decoder *decoder, cn_bytes piece, cenote_error *err);
/* Refuses a body that ended early. */
CN_CHECKED cenote_status cn_chunks_finish(cn_chunk_decoder *decoder, cenote_error *err);

#endif
