/* profile.h: one profile of AWS's shared "config" and "credentials" files. */
#ifndef CN_STORE_S3_PROFILE_H
#define CN_STORE_S3_PROFILE_H

#include "base/context.h"
#include "base/options.h"

typedef struct {
    const char *name;
    cn_options entries;
    cn_arena arena;
} cn_profile;
static inline void cn_profile_clear(cn_profile *profile) { cn_arena_clear(&profile->arena); }

/* A NULL name means "default", which may be missing; any other missing profile is CENOTE_INVALID. */
CN_CHECKED cenote_status cn_profile_load(cenote_context *context, const char *name, cn_profile *out, cenote_error *err);
/* NULL if the entry is missing or empty. */
const char *cn_profile_text(const cn_profile *profile, const char *key);

/* Reads a local file of settings or of one token, without its trailing white space. */
CN_CHECKED cenote_status cn_read_local_text(cenote_context *context, const char *path, cn_buffer *out,
                                            cenote_error *err);

#endif
