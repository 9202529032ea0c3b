/* needs.h: spares the garbage that some roots need. Each manifest is read once, and only its entries that name garbage
 * are remembered, so memory follows the garbage and not the table. */
#ifndef CN_HISTORY_UPKEEP_NEEDS_H
#define CN_HISTORY_UPKEEP_NEEDS_H

#include "history/upkeep/garbage.h"
#include "history/upkeep/roots.h"

/* Set the first two fields, and leave the others zero. */
typedef struct {
    cn_garbage *garbage;
    bool reads_all; /* even manifests that could spare nothing, so that any damage is found */

    cn_map manifest_names, identities, index_manifests;
    CN_VEC(struct cn_manifest_notes) manifests; /* by name */
    CN_VEC(size_t) deleted_in;                  /* by identity: the last root in which it has a DELETE */
    size_t root_count;
} cn_needs;
void cn_needs_clear(cn_needs *needs);

/* Reads the roots in parallel. snapshots[i] gets the content of root i, or NULL if it went away meanwhile and so may
 * not have been counted. Any other root that cannot be read in full fails the call. */
CN_CHECKED cenote_status cn_needs_spare(cn_needs *needs, const cn_root *roots, size_t count, cn_arena *arena,
                                        const cn_snapshot **snapshots, cenote_error *err);

#endif
