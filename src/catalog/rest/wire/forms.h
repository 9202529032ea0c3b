/* forms.h: identifiers, schemas, snapshots, partitions and tags as the REST protocol spells them, both ways.
 * JSON that is returned is a new reference, or NULL if memory ran out or some text is not UTF-8. JSON of the wrong
 * shape is CENOTE_CORRUPT; null and absent are alike. */
#ifndef CN_CATALOG_REST_WIRE_FORMS_H
#define CN_CATALOG_REST_WIRE_FORMS_H

#include "catalog/identifier.h"
#include "meta/json.h"
#include "meta/partition.h"
#include "meta/tag.h"

/* "table" or "table$branch_NAME": a server never sees a system table. NULL when memory runs out. */
const char *cn_rest_object_name(const cn_identifier *identifier, cn_arena *arena);
json_t *cn_rest_identifier_to_json(const char *database, const char *object);

json_t *cn_rest_names_to_json(cn_names names);
/* `list` may be NULL. */
CN_CHECKED cenote_status cn_rest_names_from_json(const json_t *list, cn_arena *arena, cn_names *out, cenote_error *err);

/* The wire form has neither id nor time. The highest field id is taken from the fields. */
json_t *cn_rest_schema_to_json(const cn_schema *schema);
CN_CHECKED cenote_status cn_rest_schema_from_json(const json_t *json, int64_t id, cn_arena *arena, cn_schema *out,
                                                  cenote_error *err);

/* Both keep the fields that Cenote does not know. */
json_t *cn_rest_snapshot_to_json(const cn_snapshot *snapshot);
CN_CHECKED cenote_status cn_rest_snapshot_from_json(const json_t *json, cn_arena *arena, const cn_snapshot **out,
                                                    cenote_error *err);

/* CN_ABSENT is sent as -1, which is read back so unless the numbers are a commit's signed deltas. */
json_t *cn_rest_partitions_to_json(cn_partitions partitions);
CN_CHECKED cenote_status cn_rest_partitions_from_json(const json_t *list, bool are_deltas, cn_arena *arena,
                                                      cn_partitions *out, cenote_error *err);
/* A list of each partition's `spec` alone. */
json_t *cn_rest_specs_to_json(cn_partitions partitions);

/* The reply about one tag. */
json_t *cn_rest_tag_to_json(const cn_tag *tag);
CN_CHECKED cenote_status cn_rest_tag_from_json(const json_t *json, cn_arena *arena, cn_tag *out, cenote_error *err);

#endif
