/* assembly.h: the file in which the parts of an upload lie where they will be in the object, so that completing it
 * copies nothing. Part N has the slot that starts at (N - 1) * stride, and the stride is the size of the first large
 * part to arrive. It is only a short cut: whatever does not fit it is kept in files of its own, and copied.
 * I1. A slot is given to one write, ever. So no later attempt at a part can damage one that was acknowledged.
 * I2. Writers of slots share the file's lock, and a completion holds it alone. Each checks under the lock that the file
 *     is still the upload's, so nothing writes to it once it is an object.
 * `upload` is the upload's folder. */
#ifndef CN_GATEWAY_ASSEMBLY_H
#define CN_GATEWAY_ASSEMBLY_H

#include "server/gateway/disk/draft.h"

/* Opens the draft of a part in its slot. False if the part cannot have it. */
bool cn_assembly_claim(cn_volume *volume, int upload, int64_t number, uint64_t size_bytes, cn_object_draft *out);
/* 0 if no part has had a slot. */
uint64_t cn_assembly_stride(int upload);
/* Opens the file as the draft of an object of that size, at its start. False if it is longer, or in use. */
bool cn_assembly_take(cn_volume *volume, int upload, uint64_t size_bytes, cn_object_draft *out);
/* Keeps completions from changing the file for as long as the result is open. It waits for one that is under way. */
cn_descriptor cn_assembly_share(int upload);
/* For reading. On failure errno says why. */
cn_descriptor cn_assembly_open(int upload);

#endif
