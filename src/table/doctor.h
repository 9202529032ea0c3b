/* doctor.h: the checks of cenote/doctor.h. What a check finds is a row; only running out of memory is a failure. */
#ifndef CN_TABLE_DOCTOR_H
#define CN_TABLE_DOCTOR_H

#include "table/system/rows.h"
#include "table/table.h"

typedef struct {
    cenote_context *context;
    cn_rows rows;
    uint64_t failures;
} cn_diagnosis;

CN_CHECKED cenote_status cn_diagnosis_init(cenote_context *context, cn_diagnosis *out, cenote_error *err);
static inline void cn_diagnosis_clear(cn_diagnosis *diagnosis) { cn_rows_clear(&diagnosis->rows); }

typedef enum { CN_FINDING_OK, CN_FINDING_WARNING, CN_FINDING_FAILED, CN_FINDING_SKIPPED } cn_finding;
CN_CHECKED cenote_status cn_diagnosis_add(cn_diagnosis *diagnosis, const char *check, cn_finding finding,
                                          cenote_error *err, const char *format, ...) CN_PRINTF(5, 6);

/* Adds "reachable", "credentials" and "atomic create". */
CN_CHECKED cenote_status cn_diagnose_store(cn_diagnosis *diagnosis, cenote_store *store, const char *directory,
                                           cenote_error *err);
/* Adds "other writers". */
CN_CHECKED cenote_status cn_diagnose_writers(cn_diagnosis *diagnosis, const cn_table *table, cenote_error *err);

#endif
