/* findings.c: the rows that a verification gives. */
#include "history/verify/findings.h"

#include "history/upkeep/places.h"

#include <stdarg.h>
#include <stdio.h>

cenote_status cn_findings_init(cenote_context *context, cn_findings *out, cenote_error *err) {
    return cn_rows_init(context,
                        "result STRING NOT NULL, branch STRING NOT NULL, subject STRING NOT NULL, "
                        "detail STRING NOT NULL, advice STRING NOT NULL",
                        &out->rows, err);
}

static cn_value text(const char *value) { return (cn_value){.bytes = cn_bytes_of(value)}; }

cenote_status cn_findings_add(cn_findings *findings, cn_finding finding, cenote_error *err, const char *detail_format,
                              ...) {
    static const char *const names[] = {"error", "warning", "repaired"};
    uint64_t *counts[] = {&findings->result.errors, &findings->result.warnings, &findings->result.repaired};
    char detail[1200];
    va_list arguments;
    va_start(arguments, detail_format);
    vsnprintf(detail, sizeof detail, detail_format, arguments);
    va_end(arguments);
    if (!finding.subject) return cn_no_memory(err);
    const char *inside = cn_path_under(finding.subject, finding.site->root);
    ++*counts[finding.severity];
    return CN_ROWS_ADD(&findings->rows, err, text(names[finding.severity]), text(finding.site->branch),
                       text(inside ? inside : finding.subject), text(detail), text(finding.advice));
}

cenote_status cn_findings_add_failure(cn_findings *findings, cn_finding finding, const cenote_error *cause,
                                      cenote_error *err) {
    if (!cn_is_damage(cause->code)) return cn_error_forward(cause, err);
    if (cause->code != CENOTE_UNSUPPORTED) return cn_findings_add(findings, finding, err, "%s", cause->message);
    finding.severity = CN_FOUND_WARNING;
    finding.advice = "Check it with Java Paimon.";
    return cn_findings_add(findings, finding, err, "not checked: %s", cause->message);
}
