/* json.h: typed access to the JSON of metadata files. Null and absent are alike, and damage is CENOTE_CORRUPT. */
#ifndef CN_META_JSON_H
#define CN_META_JSON_H

#include "base/options.h"

#include <jansson.h>

/* The object is a new reference. */
CN_CHECKED cenote_status cn_meta_json_parse(cn_bytes text, json_t **out, cenote_error *err);
/* Appends `json`, indented. NULL stands for a value that could not be built, and fails. */
CN_CHECKED cenote_status cn_meta_json_format(const json_t *json, cn_buffer *out, cenote_error *err);

/* Unless the key is required, each leaves `out` alone when it is absent. */
CN_CHECKED cenote_status cn_meta_json_int(const json_t *object, const char *key, bool required, int64_t *out,
                                          cenote_error *err);
CN_CHECKED cenote_status cn_meta_json_text(const json_t *object, const char *key, bool required, cn_arena *arena,
                                           const char **out, cenote_error *err);
CN_CHECKED cenote_status cn_meta_json_options(const json_t *object, const char *key, cn_arena *arena, cn_options *out,
                                              cenote_error *err);
/* A required id of a schema or a snapshot. */
CN_CHECKED cenote_status cn_meta_json_id(const json_t *object, const char *key, int64_t *out, cenote_error *err);
/* Refuses a `version` above `newest`. Absent means 1. */
CN_CHECKED cenote_status cn_meta_json_version(const json_t *object, const char *kind, int32_t newest, int32_t *out,
                                              cenote_error *err);

/* A new reference, or NULL if memory runs out or some text is not UTF-8. */
json_t *cn_meta_json_of_options(const cn_options *options);

#endif
