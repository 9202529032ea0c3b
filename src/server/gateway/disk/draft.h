/* draft.h: a file being written, out of every client's sight. All-zero is none. One thread at a time. */
#ifndef CN_GATEWAY_DRAFT_H
#define CN_GATEWAY_DRAFT_H

#include "server/gateway/disk/record.h"
#include "server/gateway/disk/volume.h"

typedef struct {
    cn_volume *volume;
    cn_descriptor file;
    int folder;    /* borrowed */
    char name[24]; /* in that folder; empty once it has been moved */
    uint64_t size_bytes, written_back_bytes;
    /* See assembly.h. Such a file outlasts its draft, and a part's draft is one slot of it. */
    bool is_assembly;
    uint64_t start_bytes, limit_bytes; /* a limit of 0 is none */
} cn_object_draft;

CN_CHECKED cenote_status cn_object_draft_open(cn_volume *volume, cn_object_draft *out, cenote_error *err);
/* Removes the file, unless it has been moved. */
void cn_object_draft_clear(cn_object_draft *draft);

CN_CHECKED cenote_status cn_object_draft_write(cn_object_draft *draft, cn_bytes bytes, cenote_error *err);
/* Appends a stretch of another file, inside the kernel where it can. */
CN_CHECKED cenote_status cn_object_draft_copy(cn_object_draft *draft, int source, uint64_t offset, uint64_t size,
                                              cenote_error *err);
/* Takes in bytes that an assembly already holds. */
CN_CHECKED cenote_status cn_object_draft_skip(cn_object_draft *draft, uint64_t size, cenote_error *err);
/* Gives the record a new generation, attaches it, and makes the file durable. */
CN_CHECKED cenote_status cn_object_draft_seal(cn_object_draft *draft, cn_record *record, cenote_error *err);
/* Gives the file its name in one step. Returns 0 or an errno, which without `replaces` is EEXIST for a taken name,
 * whoever took it. The caller syncs the folder. */
int cn_object_draft_move(cn_object_draft *draft, int folder, const char *name, bool replaces);

#endif
