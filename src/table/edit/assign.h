/* assign.h: the new values of an update. They live in an arena. */
#ifndef CN_TABLE_EDIT_ASSIGN_H
#define CN_TABLE_EDIT_ASSIGN_H

#include "meta/config.h"

typedef struct {
    size_t column;
    const cn_type *type;
    cn_value value;
} cn_assignment;
typedef struct {
    cn_assignment *items;
    size_t count;
} cn_assignments;

/* A value that its column cannot hold exactly, and a column of the primary key, are CENOTE_INVALID. */
CN_CHECKED cenote_status cn_assignments_parse(const char *sql, const cn_table_config *config, cn_arena *arena,
                                              cn_assignments *out, cenote_error *err);
bool cn_assignments_touch(cn_assignments assignments, cn_column_set columns);
/* Changes the rows whose bit is set in `rows`, or all if that is NULL, of a batch that starts with a table's columns.
 */
CN_CHECKED cenote_status cn_assignments_apply(cenote_context *context, cn_assignments assignments, const uint8_t *rows,
                                              cn_batch *batch, cenote_error *err);

#endif
