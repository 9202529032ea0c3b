/* fuzz.h: the fuzz targets. Each gives any bytes to one parser and uses all that it returns, so that the sanitizers see
 * a result that leads astray. A refusal is a right answer; a crash, a leak, a hang or a huge allocation is not. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "column/stream.h"
#include "store/store.h"

/* One input, with what lasts for as long as it is tried. */
typedef struct {
    cn_bytes input;
    cenote_context *context;
    cenote_store *store; /* in memory, and empty at first */
    cn_arena arena;
    cenote_error *err;
} fuzz_trial;

typedef struct {
    const char *name;
    cenote_status (*run)(fuzz_trial *trial);
} fuzz_target;

/* Ends at a NULL name. */
extern const fuzz_target fuzz_targets[];
/* Aborts if the target fails without saying why. */
cenote_status fuzz_try(const fuzz_target *target, cn_bytes input, cenote_error *err);

/* Takes the input's first byte, as a number below `count`. */
size_t fuzz_choose(fuzz_trial *trial, size_t count);
/* Takes the input up to a separator, or all that is left, and drops the separator. */
cn_bytes fuzz_take_until(fuzz_trial *trial, const char *separator);
/* A copy that may be changed, and that ends in a NUL. */
char *fuzz_copy(fuzz_trial *trial, cn_bytes bytes);
/* A ROW with field ids and a column of every scalar kind. seeds.py writes tables of the same. */
const cn_type *fuzz_scalars(void);
/* Prints rows while `text` is short, and aborts if a column breaks the invariants of column.h. */
void fuzz_use_batch(const cn_type *type, const cn_batch *batch, cn_buffer *text);
/* Does so with the first batches. */
cenote_status fuzz_drain(fuzz_trial *trial, const cn_type *type, cn_stream *stream);

cenote_status fuzz_parquet(fuzz_trial *trial);
cenote_status fuzz_orc(fuzz_trial *trial);
cenote_status fuzz_avro(fuzz_trial *trial);
cenote_status fuzz_csv(fuzz_trial *trial);
cenote_status fuzz_json(fuzz_trial *trial);
cenote_status fuzz_plain(fuzz_trial *trial);

cenote_status fuzz_predicate(fuzz_trial *trial);
cenote_status fuzz_type(fuzz_trial *trial);
cenote_status fuzz_row(fuzz_trial *trial);
cenote_status fuzz_variant(fuzz_trial *trial);

cenote_status fuzz_schema(fuzz_trial *trial);
cenote_status fuzz_snapshot(fuzz_trial *trial);
cenote_status fuzz_manifest(fuzz_trial *trial);
cenote_status fuzz_file_index(fuzz_trial *trial);
cenote_status fuzz_vector(fuzz_trial *trial);
cenote_status fuzz_message(fuzz_trial *trial);
cenote_status fuzz_table(fuzz_trial *trial);

cenote_status fuzz_gateway(fuzz_trial *trial);
cenote_status fuzz_catalog(fuzz_trial *trial);

#endif
