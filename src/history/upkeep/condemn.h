/* condemn.h: finds the files that may have lost their last user when a root goes. Whether they have is for reach.h.
 * A manifest that is missing or damaged is passed over, which at worst leaves files for `vacuum`. */
#ifndef CN_HISTORY_UPKEEP_CONDEMN_H
#define CN_HISTORY_UPKEEP_CONDEMN_H

#include "history/upkeep/garbage.h"

/* For an expiring snapshot: its own metadata and changelog, and the data files that `successor` removed. Either may be
 * NULL. */
CN_CHECKED cenote_status cn_condemn_expired(cn_garbage *garbage, const cn_snapshot *snapshot,
                                            const cn_snapshot *successor, cenote_error *err);
/* For a long-lived changelog: its metadata, and the files of its changelog and its delta. */
CN_CHECKED cenote_status cn_condemn_changelog(cn_garbage *garbage, const cn_snapshot *changelog, cenote_error *err);
/* For a root with no successor to inherit from it: all that it names. */
CN_CHECKED cenote_status cn_condemn_all(cn_garbage *garbage, const cn_snapshot *snapshot, cenote_error *err);

#endif
