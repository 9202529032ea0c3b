/* evolve.h: turns a column as a file holds it into the column that today's schema describes. */
#ifndef CN_TABLE_EVOLVE_H
#define CN_TABLE_EVOLVE_H

#include "column/column.h"

typedef struct {
    const cn_type *stored;  /* as the format's reader gives it */
    const cn_type *written; /* in the schema that the file was written with */
    const cn_type *wanted;
} cn_evolution;

/* Whether the stored column is already the wanted one, so that a filter on one is a filter on the other. */
bool cn_evolution_is_identity(cn_evolution types);
/* ROW fields are followed from `wanted` to `written` by id, and from there to `stored` by name. */
CN_CHECKED cenote_status cn_evolve(cenote_context *context, const cn_column *column, cn_evolution types, cn_column *out,
                                   cenote_error *err);

#endif
