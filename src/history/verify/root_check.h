/* root_check.h: checks the snapshots, changelogs and tags of one branch, with all that they need. */
#ifndef CN_HISTORY_VERIFY_ROOT_CHECK_H
#define CN_HISTORY_VERIFY_ROOT_CHECK_H

#include "history/upkeep/roots.h"
#include "history/verify/stock.h"

/* Set the first four fields, and leave the others zero. */
typedef struct {
    cn_content_check content;
    cn_places *places;
    cn_stock *stock;
    cn_ids schema_ids;

    cn_map manifest_names, identities, reported;
    CN_VEC(struct cn_checked_manifest) manifests; /* by name */
    CN_VEC(struct cn_identity_state) states;      /* by identity */
    size_t round;
} cn_root_check;
void cn_root_check_clear(cn_root_check *check);

/* A root that goes away meanwhile has no findings. */
CN_CHECKED cenote_status cn_verify_root(cn_root_check *check, const cn_root *root, cenote_error *err);

#endif
