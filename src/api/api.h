/* api.h: what the public functions share: checks of their arguments, and handing results over. */
#ifndef CN_API_API_H
#define CN_API_API_H

#include "cenote/cenote.h"
#include "table/system/rows.h"

/* Returns from the calling public function if one of these pointer arguments is NULL. */
#define CN_REQUIRE(err, ...) \
    do { \
        const void *const cn_required_[] = {__VA_ARGS__}; \
        for (size_t cn_at_ = 0; cn_at_ < CN_COUNT(cn_required_); cn_at_++) \
            if (!cn_required_[cn_at_]) \
                return cn_fail((err), CENOTE_INVALID, "%s: none of %s may be NULL", __func__, #__VA_ARGS__); \
    } while (0)

/* Refuses any flag that is not among `allowed`. */
CN_CHECKED cenote_status cn_api_check_flags(uint64_t flags, uint64_t allowed, cenote_error *err);
/* Checks the size of a struct that the caller wants filled. */
CN_CHECKED cenote_status cn_api_check_struct(const void *user, const char *name, cenote_error *err);
/* Copies as much of `value`, which is `size` bytes in this version, as the caller's sized struct holds. */
CN_CHECKED cenote_status cn_api_fill_struct(void *user, const char *name, const void *value, size_t size,
                                            cenote_error *err);
/* Moves the rows into an Arrow stream. */
CN_CHECKED cenote_status cn_api_export_rows(cn_rows *rows, struct ArrowArrayStream *out, cenote_error *err);

#endif
