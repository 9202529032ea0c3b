/* changes.h: a table's schema changes as the REST protocol spells them, with the conventions of forms.h. */
#ifndef CN_CATALOG_REST_WIRE_CHANGES_H
#define CN_CATALOG_REST_WIRE_CHANGES_H

#include "meta/schema_change.h"

json_t *cn_rest_changes_to_json(cn_schema_changes changes);
/* An action that Cenote does not know is CENOTE_UNSUPPORTED. */
CN_CHECKED cenote_status cn_rest_changes_from_json(const json_t *list, cn_arena *arena, cn_schema_changes *out,
                                                   cenote_error *err);

#endif
