/* fallback.h: the options by which a batch read of one branch takes whole partitions from another. */
#ifndef CN_META_FALLBACK_H
#define CN_META_FALLBACK_H

#include "meta/schema.h"

#define CN_FALLBACK_BRANCH_OPTION "scan.fallback-branch"
#define CN_PRIMARY_BRANCH_OPTION "scan.primary-branch"

typedef struct {
    const char *branch; /* NULL: there is none */
    bool is_preferred;  /* where both have a partition, the other branch's is read */
} cn_fallback;

/* A branch inherits its options, so one that names `own_branch` means nothing. */
CN_CHECKED cenote_status cn_fallback_of(const cn_options *options, const char *own_branch, cn_fallback *out,
                                        cenote_error *err);
/* Both need the same columns in the same order, whatever their nullability, and the same partition columns. */
CN_CHECKED cenote_status cn_fallback_check(cn_fallback fallback, const cn_schema *own, const cn_schema *other,
                                           cenote_error *err);

#endif
