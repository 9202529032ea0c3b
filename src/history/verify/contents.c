/* contents.c: a file is read with the schema that it was written with, which its statistics follow too. Bounds may be
 * loose, so only a value outside them is damage: that is what would make a filter skip rows. */
#include "history/verify/contents.h"

#include "column/builder.h"
#include "column/sort.h"
#include "meta/stats.h"
#include "meta/vectors.h"
#include "table/file_read.h"

#include <math.h>
#include <strings.h>

#define KIND_UPDATE_BEFORE 1
#define KIND_DELETE 3

typedef struct {
    size_t column;
    cn_stats claimed;
    int64_t null_count;
} claim;

typedef struct {
    cenote_context *context;
    const cn_data_file *file;
    cn_table_config config;
    cn_type type; /* the table's columns; with a key, then the sequence number and the kind */
    bool is_sorted;
    claim *claims;
    size_t claim_count;
    int64_t rows, retractions;
    cn_batch previous;
    cn_arena arena;
} inspection;

static void inspection_clear(inspection *self) {
    cn_batch_clear(&self->previous);
    cn_arena_clear(&self->arena);
}

static cenote_status choose_type(inspection *self, cenote_error *err) {
    const cn_table_config *config = &self->config;
    const cn_type *row = config->schema->type;
    cn_field *fields;
    self->type = *row;
    if (!cn_table_has_key(config)) return CENOTE_OK;
    CN_NEW(fields, &self->arena, row->field_count + 2, err);
    memcpy(fields, row->fields, row->field_count * sizeof *fields);
    memcpy(fields + row->field_count, config->file_type->fields + config->first_value_column - 2, 2 * sizeof *fields);
    self->type.fields = fields;
    self->type.field_count += 2;
    return CENOTE_OK;
}

static cenote_status gather_claims(inspection *self, cenote_error *err) {
    const cn_type *row = self->config.schema->type;
    const cn_column_set *key = &self->config.key;
    cn_stats *stats;
    CN_NEW(stats, &self->arena, row->field_count, err);
    CN_NEW(self->claims, &self->arena, row->field_count + key->count + 1, err);
    cn_stats_decode_values(row, self->file, NULL, stats);
    for (size_t i = 0; i < row->field_count; i++) self->claims[self->claim_count++] = (claim){i, stats[i], 0};
    if (!cn_table_has_key(&self->config)) return CENOTE_OK;
    cn_stats_decode(key->type, &self->file->key_stats, NULL, stats);
    for (size_t i = 0; i < key->count; i++) self->claims[self->claim_count++] = (claim){key->indexes[i], stats[i], 0};
    cn_stats sequences = {cn_value_int(self->file->min_sequence), cn_value_int(self->file->max_sequence), -1};
    if (self->is_sorted) self->claims[self->claim_count++] = (claim){row->field_count, sequences, 0};
    return CENOTE_OK;
}

static cenote_status count_matches(const inspection *self, const cn_batch *batch, size_t column, cn_predicate_op op,
                                   cn_value value, size_t *out, cenote_error *err) {
    cn_predicate leaf = {op, .column = column, .type = self->type.fields[column].type, .values = &value, 1};
    CN_AUTO(cn_block_ref) matches = NULL;
    CN_TRY(cn_block_new(self->context, cn_bits_size(batch->length), &matches, err));
    CN_TRY(cn_predicate_evaluate(self->context, &leaf, batch->children, batch->length, matches->data, err));
    *out = cn_bits_count(matches->data, 0, batch->length);
    return CENOTE_OK;
}

/* Writers differ on NaN and on the sign of zero, so no reader trusts bounds about them. */
static cenote_status count_beyond(const inspection *self, const cn_batch *batch, size_t column, cn_predicate_op op,
                                  cn_value bound, size_t *out, cenote_error *err) {
    cn_type_id id = self->type.fields[column].type->id;
    bool is_real = id == CN_TYPE_FLOAT || id == CN_TYPE_DOUBLE, is_upper = op == CN_PREDICATE_GREATER;
    size_t nans = 0;
    *out = 0;
    if (bound.is_null || (is_real && isnan(bound.real))) return CENOTE_OK;
    if (is_real && bound.real == 0) bound.real = is_upper ? 0.0 : -0.0;
    CN_TRY(count_matches(self, batch, column, op, bound, out, err));
    if (is_real && is_upper && *out > 0)
        CN_TRY(count_matches(self, batch, column, CN_PREDICATE_EQUAL, (cn_value){.real = NAN}, &nans, err));
    *out -= nans;
    return CENOTE_OK;
}

static cenote_status check_bounds(inspection *self, const cn_batch *batch, cenote_error *err) {
    for (claim *next = self->claims; next != self->claims + self->claim_count; next++) {
        size_t below, above;
        next->null_count += (int64_t)batch->children[next->column].null_count;
        CN_TRY(count_beyond(self, batch, next->column, CN_PREDICATE_LESS, next->claimed.min, &below, err));
        CN_TRY(count_beyond(self, batch, next->column, CN_PREDICATE_GREATER, next->claimed.max, &above, err));
        if (below + above > 0)
            return cn_fail(err, CENOTE_CORRUPT, "column '%s' has values %s in its manifest's statistics",
                           self->type.fields[next->column].name, below ? "below the minimum" : "above the maximum");
    }
    return CENOTE_OK;
}

/* The order of a row's key relative to a key of the manifest. */
static cenote_status compare_key(const inspection *self, const cn_batch *batch, size_t row, cn_bytes key, int *order,
                                 cenote_error *err) {
    CN_AUTO(cn_buffer) found = {0};
    cn_row_encode_at(&self->config.key, batch, row, &found);
    CN_TRY(cn_buffer_check(&found, err));
    return cn_row_compare(self->config.key.type, cn_buffer_bytes(&found), key, order, err);
}

static cenote_status check_keys(const inspection *self, const cn_batch *batch, cenote_error *err) {
    cn_ordering ordering = {self->config.key.indexes, self->config.key.count, &self->type};
    for (size_t row = self->previous.length ? 0 : 1; row < batch->length; row++) {
        const cn_batch *before = row ? batch : &self->previous;
        if (cn_ordering_compare(&ordering, before, (row ? row : before->length) - 1, batch, row) > 0)
            return cn_fail(err, CENOTE_CORRUPT, "its keys are out of order at row %" PRId64, self->rows + (int64_t)row);
    }
    int first, last;
    CN_TRY(compare_key(self, batch, 0, self->file->min_key, &first, err));
    CN_TRY(compare_key(self, batch, batch->length - 1, self->file->max_key, &last, err));
    if (first >= 0 && last <= 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "it has keys outside the range that its manifest gives");
}

static cenote_status count_retractions(inspection *self, const cn_batch *batch, cenote_error *err) {
    size_t column = self->type.field_count - 1, deletes, updates;
    CN_TRY(count_matches(self, batch, column, CN_PREDICATE_EQUAL, cn_value_int(KIND_DELETE), &deletes, err));
    CN_TRY(count_matches(self, batch, column, CN_PREDICATE_EQUAL, cn_value_int(KIND_UPDATE_BEFORE), &updates, err));
    self->retractions += (int64_t)(deletes + updates);
    return CENOTE_OK;
}

static cenote_status check_count(const char *what, const char *name, int64_t found, int64_t claimed,
                                 cenote_error *err) {
    if (claimed < 0 || found == claimed) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "it has %" PRId64 " %s%s, but its manifest says %" PRId64, found, what, name,
                   claimed);
}

static cenote_status inspect(inspection *self, cn_stream *rows, cenote_error *err) {
    for (CN_AUTO(cn_batch) batch = {0};;) {
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (batch.length == 0) break;
        if (self->is_sorted) CN_TRY(check_keys(self, &batch, err));
        if (self->is_sorted) CN_TRY(count_retractions(self, &batch, err));
        CN_TRY(check_bounds(self, &batch, err));
        self->rows += (int64_t)batch.length;
        cn_batch_clear(&self->previous);
        self->previous = CN_MOVE(batch);
    }
    CN_TRY(check_count("rows", "", self->rows, self->file->row_count, err));
    if (self->is_sorted) CN_TRY(check_count("retractions", "", self->retractions, self->file->delete_row_count, err));
    for (const claim *next = self->claims; next != self->claims + self->claim_count; next++)
        CN_TRY(check_count("nulls in column ", self->type.fields[next->column].name, next->null_count,
                           next->claimed.null_count, err));
    return CENOTE_OK;
}

static bool sorts_by_key(const cn_table_config *config) {
    return cn_table_has_key(config) &&
           strcasecmp(cn_options_text(&config->options, "pk-clustering-override", "false"), "false") == 0;
}

cenote_status cn_verify_data_file(const cn_content_check *check, const cn_manifest_entry *entry, bool is_changelog,
                                  cenote_error *err) {
    CN_AUTO(inspection) self = {check->site->context, .file = &entry->file};
    const cn_schema *written;
    size_t *columns;
    CN_TRY(cn_schemas_get(check->schemas, entry->file.schema_id, &written, err));
    CN_TRY(cn_table_config_parse(written, NULL, &self.arena, &self.config, err));
    self.is_sorted = sorts_by_key(&self.config) && !is_changelog && entry->bucket != CN_POSTPONE_BUCKET;
    CN_TRY(choose_type(&self, err));
    CN_TRY(gather_claims(&self, err));
    CN_NEW(columns, &self.arena, self.type.field_count, err);
    for (size_t i = 0; i < self.type.field_count; i++) columns[i] = i;

    cn_file_scan scan = {.site = check->site,
                         .config = check->config,
                         .schemas = check->schemas,
                         .type = &self.type,
                         .columns = columns,
                         .column_count = self.type.field_count,
                         .batch_rows = CN_BATCH_ROWS,
                         .monitor = check->monitor};
    cn_split split = {.partition = entry->partition, .bucket = entry->bucket, .total_buckets = entry->total_buckets};
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_TRY(cn_file_stream_open(&scan, (cn_file_choice){.split = &split, .file = &entry->file}, &rows, err));
    return inspect(&self, rows, err);
}

cenote_status cn_verify_index_file(const cn_content_check *check, const cn_index_entry *entry, cenote_error *err) {
    for (size_t i = 0; cn_index_has_vectors(entry) && i < entry->vectors.count; i++) {
        const cn_vector_range *range = &entry->vectors.items[i];
        CN_AUTO(cn_bitmap) deleted = {0};
        CN_TRY(cn_vector_load(check->site, check->config, (cn_vector){entry, range}, &deleted, err));
        CN_TRY(check_count("deleted rows of ", range->data_file_name, (int64_t)cn_bitmap_count(&deleted),
                           range->cardinality, err));
    }
    return CENOTE_OK;
}

/* A key that does not parse is reported when neighbours are compared. */
static int compare_files(const void *left, const void *right, void *key_type) {
    const cn_data_file *a = left, *b = right;
    int order = CN_COMPARE(a->level, b->level);
    return order || cn_row_compare(key_type, a->min_key, b->min_key, &order, NULL) == CENOTE_OK ? order : 0;
}

cenote_status cn_verify_levels(const cn_table_config *config, cn_data_files files, cenote_error *err) {
    if (!sorts_by_key(config)) return CENOTE_OK;
    qsort_r(files.items, files.count, sizeof *files.items, compare_files, (void *)config->key.type);
    for (size_t i = 1; i < files.count; i++) {
        const cn_data_file *file = &files.items[i], *before = file - 1;
        int order;
        if (file->level == 0 || file->level != before->level) continue;
        CN_TRY(cn_row_compare(config->key.type, before->max_key, file->min_key, &order, err));
        if (order >= 0)
            return cn_fail(err, CENOTE_CORRUPT, "the keys of %s and %s overlap on level %" PRId32, before->name,
                           file->name, file->level);
    }
    return CENOTE_OK;
}
