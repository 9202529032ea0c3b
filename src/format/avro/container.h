/* container.h: the framing of an Avro object container file: a header, then compressed blocks of records. */
#ifndef CN_FORMAT_AVRO_CONTAINER_H
#define CN_FORMAT_AVRO_CONTAINER_H

#include "base/compress.h"
#include "base/context.h"
#include "base/options.h"
#include "format/avro/wire.h"

#define CN_AVRO_MAGIC "Obj\x01"
#define CN_AVRO_SYNC_BYTES 16

typedef struct {
    const cn_avro_node *schema;
    cn_codec codec;
    uint8_t sync[CN_AVRO_SYNC_BYTES];
} cn_avro_header;

CN_CHECKED cenote_status cn_avro_header_read(cn_cursor *file, cn_arena *arena, cn_avro_header *out, cenote_error *err);
/* Whether the bytes start a header and do not reach its end. */
bool cn_avro_header_is_unfinished(cn_bytes start);

typedef struct {
    uint64_t record_count;
    cn_bytes stored;
} cn_avro_block;

/* Reads only the two numbers that open a block, and gives the size of the whole block. */
CN_CHECKED cenote_status cn_avro_block_measure(cn_bytes start, uint64_t *record_count, uint64_t *size_bytes,
                                               cenote_error *err);
CN_CHECKED cenote_status cn_avro_block_read(cn_cursor *file, const cn_avro_header *header, cn_avro_block *out,
                                            cenote_error *err);

/* Working state for opening blocks. One thread at a time. All-zero is ready for use. */
typedef struct {
    cn_coder coder;
    cn_buffer plain;
} cn_avro_unpacker;
void cn_avro_unpacker_clear(cn_avro_unpacker *unpacker);
/* `out` is valid until the next call, and could hold the block's number of records. */
CN_CHECKED cenote_status cn_avro_unpack(cn_avro_unpacker *unpacker, const cn_avro_header *header, cn_avro_block block,
                                        cn_avro_input *out, cenote_error *err);
/* Fails if bytes are left after a block's last record. */
CN_CHECKED cenote_status cn_avro_block_finish(const cn_avro_input *in, cenote_error *err);

/* Builds a file. Encode a record into `block`, then call cn_avro_packer_add. The caller may drain `file` at any time.
 */
typedef struct {
    cn_buffer file, block;
    int64_t block_records;
    cn_codec codec;
    int level;
    cn_coder coder;
    uint8_t sync[CN_AVRO_SYNC_BYTES];
} cn_avro_packer;
void cn_avro_packer_clear(cn_avro_packer *packer);
/* The codec that a table's options ask for, and whether there is such a one. */
const char *cn_avro_codec_option(const cn_options *options);
CN_CHECKED cenote_status cn_avro_check_codec(const char *codec, cenote_error *err);
/* Starts a new file. The codec is spelled as Avro or as Paimon does. */
CN_CHECKED cenote_status cn_avro_packer_start(cn_avro_packer *packer, const cenote_context *context, cn_bytes schema,
                                              const char *codec, int level, cenote_error *err);
CN_CHECKED cenote_status cn_avro_packer_add(cn_avro_packer *packer, cenote_error *err);
/* Ends the block, after which `file` is a whole file. */
CN_CHECKED cenote_status cn_avro_packer_flush(cn_avro_packer *packer, cenote_error *err);

#endif
