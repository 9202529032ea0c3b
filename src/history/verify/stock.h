/* stock.h: the files that a table's roots need. Each is examined once, however many roots and branches need it. */
#ifndef CN_HISTORY_VERIFY_STOCK_H
#define CN_HISTORY_VERIFY_STOCK_H

#include "history/upkeep/places.h"
#include "history/verify/contents.h"
#include "history/verify/findings.h"

typedef struct {
    cn_address address;
    int64_t size_bytes; /* or CN_ABSENT */
    /* For a deep check: what describes it, if anything does. */
    const cn_manifest_entry *entry;
    const cn_index_entry *index;
    bool is_changelog;
} cn_wanted;

typedef struct {
    cn_findings *findings;
    bool is_deep;
    cn_listing listing; /* of the table's directory */
    cn_map names;
    CN_VEC(struct cn_stock_item) pending;
    cn_arena arena, scratch;
} cn_stock;

CN_CHECKED cenote_status cn_stock_init(const cn_site *site, bool is_deep, cn_findings *findings, cn_stock *out,
                                       cenote_error *err);
void cn_stock_clear(cn_stock *stock);

/* Borrows what `file` points to until the next cn_stock_report. A file that was wanted before is passed over. */
CN_CHECKED cenote_status cn_stock_want(cn_stock *stock, cn_places *places, cn_wanted file, cenote_error *err);
/* Examines the files wanted since the last report, in parallel. */
CN_CHECKED cenote_status cn_stock_examine(cn_stock *stock, const cn_content_check *check, bool *damaged,
                                          cenote_error *err);
/* Adds a finding for each that is damaged, and starts anew. With a NULL `needed_by` it adds none. */
CN_CHECKED cenote_status cn_stock_report(cn_stock *stock, const cn_site *site, const char *needed_by,
                                         cenote_error *err);

#define CN_RESTORE_ADVICE "Put the file back from a backup. Otherwise drop, expire or roll back what needs it."

#endif
