/* rows.h: collects a listing a row at a time, and hands it over as a stream. After a failure, only clear it. */
#ifndef CN_TABLE_SYSTEM_ROWS_H
#define CN_TABLE_SYSTEM_ROWS_H

#include "base/options.h"
#include "column/builder.h"
#include "column/stream.h"
#include "meta/snapshot.h"

typedef struct {
    const cn_type *type;
    cn_builder builder;
    CN_VEC(cn_batch) batches;
    size_t batch_rows; /* at most; the caller may lower it */
    cn_arena arena;
} cn_rows;

/* `columns` is SQL: scalars, and ARRAY<STRING>. */
CN_CHECKED cenote_status cn_rows_init(cenote_context *context, const char *columns, cn_rows *out, cenote_error *err);
void cn_rows_clear(cn_rows *rows);
/* One value for each column. Bytes of a string that are not UTF-8 are replaced. */
CN_CHECKED cenote_status cn_rows_add(cn_rows *rows, const cn_value *values, size_t count, cenote_error *err);
#define CN_ROWS_ADD(rows, err, ...) \
    cn_rows_add((rows), (const cn_value[]){__VA_ARGS__}, CN_COUNT(((const cn_value[]){__VA_ARGS__})), (err))
/* Moves the rows into a stream, which does not refer to `rows`. */
CN_CHECKED cenote_status cn_rows_stream(cn_rows *rows, cn_stream **out, cenote_error *err);

/* Null for CN_ABSENT. */
static inline cn_value cn_value_optional(int64_t integer) {
    return integer == CN_ABSENT ? CN_NULL_VALUE : cn_value_int(integer);
}
/* For an ARRAY<STRING> column: null if the names' `items` is NULL. */
static inline cn_value cn_value_names(cn_names names) {
    return (cn_value){.bytes = {(const uint8_t *)(const void *)names.items, names.count}, .is_null = !names.items};
}

#endif
