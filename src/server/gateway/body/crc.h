/* crc.h: the four CRCs that S3 and OSS clients send. No packaged library has them all, and one routine serves them:
 * each is bit-reflected, and starts and ends by inverting its bits. */
#ifndef CN_GATEWAY_CRC_H
#define CN_GATEWAY_CRC_H

#include "base/buffer.h"

typedef enum { CN_CRC32, CN_CRC32C, CN_CRC64_NVME, CN_CRC64_XZ } cn_crc_kind;

/* The CRC of what gave `crc`, followed by `bytes`. That of nothing is 0. */
uint64_t cn_crc_extend(cn_crc_kind kind, uint64_t crc, cn_bytes bytes);
/* Its twin without SIMD. */
uint64_t cn_crc_extend_scalar(cn_crc_kind kind, uint64_t crc, cn_bytes bytes);
/* The CRC of two runs of bytes, from the CRC of each. */
uint64_t cn_crc_join(cn_crc_kind kind, uint64_t first, uint64_t second, uint64_t second_size);

#endif
