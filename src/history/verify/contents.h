/* contents.h: reads a whole file, and holds it against what its manifest says. Any thread may call these.
 * What differs is CENOTE_CORRUPT. */
#ifndef CN_HISTORY_VERIFY_CONTENTS_H
#define CN_HISTORY_VERIFY_CONTENTS_H

#include "meta/config.h"
#include "meta/entry.h"
#include "table/schemas.h"

typedef struct {
    const cn_site *site;
    const cn_table_config *config; /* of the branch's latest schema */
    cn_schemas *schemas;
    cenote_monitor *monitor;
} cn_content_check;

/* Row count, statistics and, but for a changelog file, key order. */
CN_CHECKED cenote_status cn_verify_data_file(const cn_content_check *check, const cn_manifest_entry *entry,
                                             bool is_changelog, cenote_error *err);
/* The deletion vectors in it, if it has any. */
CN_CHECKED cenote_status cn_verify_index_file(const cn_content_check *check, const cn_index_entry *entry,
                                              cenote_error *err);
/* That no two of a bucket's live files on one level above 0 share a key. It reorders them. */
CN_CHECKED cenote_status cn_verify_levels(const cn_table_config *config, cn_data_files files, cenote_error *err);

#endif
