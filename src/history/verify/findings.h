/* findings.h: what a verification has found and counted. */
#ifndef CN_HISTORY_VERIFY_FINDINGS_H
#define CN_HISTORY_VERIFY_FINDINGS_H

#include "cenote/upkeep.h"
#include "table/system/rows.h"

typedef enum { CN_FOUND_ERROR, CN_FOUND_WARNING, CN_FOUND_REPAIRED } cn_severity;

typedef struct {
    cenote_verify_result result;
    cn_rows rows;
} cn_findings;
CN_CHECKED cenote_status cn_findings_init(cenote_context *context, cn_findings *out, cenote_error *err);
static inline void cn_findings_clear(cn_findings *findings) { cn_rows_clear(&findings->rows); }

typedef struct {
    cn_severity severity;
    const cn_site *site;
    const char *subject; /* a path; it is shown relative to the table */
    const char *advice;
} cn_finding;
CN_CHECKED cenote_status cn_findings_add(cn_findings *findings, cn_finding finding, cenote_error *err,
                                         const char *detail_format, ...) CN_PRINTF(4, 5);

/* Whether a failed read says something about the file, rather than about the way to it. */
static inline bool cn_is_damage(cenote_status status) {
    return status == CENOTE_NOT_FOUND || status == CENOTE_CORRUPT || status == CENOTE_INVALID ||
           status == CENOTE_UNSUPPORTED;
}
/* Adds a finding for damage, which is only a warning if it is a feature that Cenote lacks. Forwards other failures. */
CN_CHECKED cenote_status cn_findings_add_failure(cn_findings *findings, cn_finding finding, const cenote_error *cause,
                                                 cenote_error *err);

#endif
