/* roaring.h: what rbm64 columns hold: the radix tree of Java's Roaring64Bitmap, over containers of 16-bit values.
 * CRoaring knows only the portable formats, which this is not. */
#ifndef CN_MERGE_FOLD_ROARING_H
#define CN_MERGE_FOLD_ROARING_H

#include "base/cursor.h"

/* Numbered as they are stored. */
typedef enum { CN_ROARING_RUNS, CN_ROARING_BITS, CN_ROARING_ARRAY } cn_roaring_layout;
#define CN_ROARING_MAX_ARRAY 4096
#define CN_ROARING_BITS_BYTES 8192

typedef struct {
    uint64_t key; /* the bits above the low 16 */
    cn_roaring_layout layout;
    uint32_t cardinality;
    cn_bytes bytes; /* borrowed */
} cn_roaring_container;
typedef CN_VEC(cn_roaring_container) cn_roaring_containers;
static inline void cn_roaring_containers_clear(cn_roaring_containers *containers) { free(CN_MOVE(*containers).items); }

/* Adds to `containers`. Damage is CENOTE_CORRUPT. */
CN_CHECKED cenote_status cn_roaring64_parse(cn_bytes bytes, cn_roaring_containers *containers, cenote_error *err);
/* Appends containers whose keys rise. */
void cn_roaring64_format(const cn_roaring_containers *containers, cn_buffer *out);

#endif
