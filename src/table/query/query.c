/* query.c: asks the catalog for its rules, gives the scan those that it can apply, and applies the rest to its rows. */
#include "table/query/query.h"

#include "meta/refusals.h"
#include "table/file_read.h"
#include "table/query/rules.h"

/* A query being put together. Conjuncts go early, to the scan, or late. */
typedef struct {
    cn_query *query;
    const cn_type *row;
    cn_column_set chosen;
    bool *seen;         /* by the user: chosen, or in the filter */
    ptrdiff_t *mask_of; /* each column's term, or -1 */
    CN_VEC(const cn_expression *) early, late_rules, late_filters;
} planner;

static void planner_clear(planner *self) {
    free(self->early.items);
    free(self->late_rules.items);
    free(self->late_filters.items);
}

static cenote_status is_guarded(const cn_table *table, bool *out, cenote_error *err) {
    CN_TRY(cn_options_bool(&table->schema.options, CN_QUERY_AUTH_OPTION, false, out, err));
    return *out ? CENOTE_OK : cn_options_bool(&table->config.options, CN_QUERY_AUTH_OPTION, false, out, err);
}

static void mark_columns(const cn_expression *expression, const cn_type *row, bool *marks) {
    ptrdiff_t column = expression->column ? cn_type_find_name(row, expression->column) : -1;
    if (column >= 0) marks[column] = true;
    for (size_t i = 0; i < expression->child_count; i++) mark_columns(expression->children[i], row, marks);
}

static bool uses_mask(const planner *self, const cn_expression *expression) {
    ptrdiff_t column = expression->column ? cn_type_find_name(self->row, expression->column) : -1;
    bool uses = column >= 0 && self->mask_of[column] >= 0;
    for (size_t i = 0; !uses && i < expression->child_count; i++) uses = uses_mask(self, expression->children[i]);
    return uses;
}

static cenote_status ask_catalog(planner *self, cn_table *table, const cn_scan_spec *spec, cn_read_rules *out,
                                 cenote_error *err) {
    cn_arena *arena = &self->query->arena;
    cn_names names = {0};
    const cn_predicate *bound = NULL;
    if (!table->ledger->authorize)
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "a table with " CN_QUERY_AUTH_OPTION "=true can be read only through its REST catalog");
    CN_NEW(self->seen, arena, self->row->field_count, err);
    CN_NEW(names.items, arena, self->row->field_count, err);
    CN_TRY(cn_choose_columns(self->row, spec->columns, arena, &self->chosen, err));
    for (size_t i = 0; i < self->chosen.count; i++) self->seen[self->chosen.indexes[i]] = true;
    /* Binding checks the names and the depth. It may fold away a test of a column that a mask makes nullable. */
    if (spec->filter) CN_TRY(cn_expression_bind(spec->filter, self->row, arena, &bound, err));
    if (spec->filter) mark_columns(spec->filter, self->row, self->seen);
    for (size_t i = 0; i < self->row->field_count; i++)
        if (self->seen[i]) names.items[names.count++] = self->row->fields[i].name;
    return table->ledger->authorize(table->ledger, names, arena, out, err);
}

/* Such a mask would show the stored value of the other column. */
static cenote_status check_inputs(const planner *self, const cn_options *masks, const char *masked, const cn_term *term,
                                  cenote_error *err) {
    for (const cn_term_input *input = term->inputs; input < term->inputs + term->input_count; input++) {
        const char *name = input->column < 0 ? masked : self->row->fields[input->column].name;
        if (strcmp(name, masked) != 0 && cn_options_text(masks, name, NULL))
            return cn_fail(err, CENOTE_UNSUPPORTED, "the catalog's mask on column %s reads %s, which is masked too",
                           masked, name);
    }
    return CENOTE_OK;
}

/* A mask on an unknown column may be on one that has been renamed since the table was opened. */
static cenote_status add_masks(planner *self, const cn_options *masks, cenote_error *err) {
    cn_rule_terms *terms = self->query->terms;
    CN_NEW(self->mask_of, terms->arena, self->row->field_count, err);
    for (size_t i = 0; i < self->row->field_count; i++) self->mask_of[i] = -1;
    for (size_t i = 0; i < masks->count; i++) {
        const cenote_option *mask = &masks->items[i];
        ptrdiff_t column = cn_type_find_name(self->row, mask->key);
        if (column < 0) return cn_fail(err, CENOTE_UNSUPPORTED, "the catalog masks the unknown column '%s'", mask->key);
        if (!self->seen[column]) continue;
        self->mask_of[column] = (ptrdiff_t)terms->count;
        CN_TRY(cn_context(cn_rule_parse_mask(terms, self->row->fields[column].type, mask->value, err), err,
                          "the catalog's mask on column %s", mask->key));
        CN_TRY(check_inputs(self, masks, mask->key, &terms->items[terms->count - 1], err));
    }
    return CENOTE_OK;
}

static cenote_status add_rules(planner *self, cn_names filters, cenote_error *err) {
    cn_rule_terms *terms = self->query->terms;
    for (size_t i = 0; i < filters.count; i++) {
        size_t term_count = terms->count;
        const cn_expression *rule;
        CN_TRY(cn_context(cn_rule_parse_filter(terms, filters.items[i], &rule, err), err, "the catalog's row filter"));
        CN_TRY(terms->count == term_count ? CN_VEC_PUSH(&self->early, rule, err)
                                          : CN_VEC_PUSH(&self->late_rules, rule, err));
    }
    return CENOTE_OK;
}

static cenote_status add_filter(planner *self, const cn_expression *filter, cenote_error *err) {
    if (!uses_mask(self, filter)) return CN_VEC_PUSH(&self->early, filter, err);
    if (filter->op != CN_PREDICATE_AND || filter->negated) return CN_VEC_PUSH(&self->late_filters, filter, err);
    for (size_t i = 0; i < filter->child_count; i++) CN_TRY(add_filter(self, filter->children[i], err));
    return CENOTE_OK;
}

/* The scan gives what the user sees, and what the late rules and the terms read. */
static cenote_status choose_scanned(planner *self, cn_scan_spec *spec, cn_column_set *out, cenote_error *err) {
    const cn_rule_terms *terms = self->query->terms;
    bool *needed;
    const char **names;
    CN_NEW(needed, terms->arena, self->row->field_count, err);
    CN_NEW(names, terms->arena, self->row->field_count + 1, err);
    for (size_t i = 0; i < self->row->field_count; i++) needed[i] = self->seen[i] && self->mask_of[i] < 0;
    for (size_t i = 0; i < self->late_rules.count; i++) mark_columns(self->late_rules.items[i], self->row, needed);
    for (const cn_term *term = terms->items; term < terms->items + terms->count; term++)
        for (size_t i = 0; i < term->input_count; i++)
            if (term->inputs[i].column >= 0) needed[term->inputs[i].column] = true;
    for (size_t i = 0, count = 0; i < self->row->field_count; i++)
        if (needed[i]) names[count++] = self->row->fields[i].name;
    spec->columns = names;
    return cn_choose_columns(self->row, names, terms->arena, out, err);
}

static cenote_status bind_all(const cn_expression *const *conjuncts, size_t count, const cn_field *fields,
                              size_t field_count, cn_arena *arena, const cn_predicate **out, cenote_error *err) {
    const cn_expression *all;
    const cn_type *row;
    CN_SET(all, cn_expression_join(arena, CN_PREDICATE_AND, conjuncts, count), err);
    CN_SET(row, cn_type_row(arena, fields, field_count, false), err);
    return cn_expression_bind(all, row, arena, out, err);
}

/* Late conjuncts are bound to the scanned columns and the terms, under two sets of names. In the catalog's, a term has
 * its own name. In the user's, a mask has that of its column, whose stored values are out of reach. */
static cenote_status plan_late(planner *self, cn_scan_spec *spec, cenote_error *err) {
    cn_query *query = self->query;
    cn_rule_terms *terms = query->terms;
    cn_column_set scanned;
    CN_TRY(choose_scanned(self, spec, &scanned, err));
    size_t width = scanned.count + terms->count, *outputs;
    ptrdiff_t *positions;
    cn_field *stored, *shown;
    CN_SET(positions, cn_column_positions(scanned, self->row, terms->arena), err);
    CN_NEW(stored, terms->arena, width, err);
    for (size_t i = 0; i < scanned.count; i++) stored[i] = scanned.type->fields[i];
    for (size_t t = 0; t < terms->count; t++) {
        cn_term *term = &terms->items[t];
        stored[scanned.count + t] = (cn_field){.name = term->name, .type = term->type, .id = CN_NO_FIELD_ID};
        for (size_t i = 0; i < term->input_count; i++)
            if (term->inputs[i].column >= 0) term->inputs[i].column = positions[term->inputs[i].column];
    }
    CN_SET(shown, cn_arena_copy(terms->arena, stored, width * sizeof *stored), err);
    for (size_t c = 0; c < self->row->field_count; c++) {
        if (self->mask_of[c] < 0) continue;
        size_t at = scanned.count + (size_t)self->mask_of[c];
        if (positions[c] >= 0) shown[positions[c]].name = stored[at].name;
        shown[at] = self->row->fields[c];
        shown[at].type = stored[at].type;
        positions[c] = (ptrdiff_t)at;
    }
    const cn_predicate *parts[2];
    CN_TRY(cn_context(
        bind_all(self->late_rules.items, self->late_rules.count, stored, width, terms->arena, &parts[0], err), err,
        "the catalog's row filter"));
    CN_TRY(bind_all(self->late_filters.items, self->late_filters.count, shown, width, terms->arena, &parts[1], err));
    CN_TRY(cn_predicate_and(parts, CN_COUNT(parts), terms->arena, &query->filter, err));
    CN_NEW(outputs, terms->arena, self->chosen.count, err);
    for (size_t i = 0; i < self->chosen.count; i++) outputs[i] = (size_t)positions[self->chosen.indexes[i]];
    query->outputs = outputs;
    CN_SET(query->type,
           cn_type_project(terms->arena, &(cn_type){.id = CN_TYPE_ROW, .fields = shown, .field_count = width}, outputs,
                           self->chosen.count),
           err);
    query->limit = spec->has_limit ? spec->limit : UINT64_MAX;
    spec->has_limit &= !query->filter;
    return CENOTE_OK;
}

static cenote_status apply_rules(cn_query *query, cn_table *table, cn_scan_spec *spec, cenote_error *err) {
    CN_AUTO(planner) self = {.query = query, .row = table->schema.type};
    cn_read_rules rules;
    CN_NEW(query->terms, &query->arena, 1, err);
    *query->terms = (cn_rule_terms){.row = self.row, .arena = &query->arena};
    /* The rules name today's columns, which an earlier snapshot may know by other names. */
    spec->table_schema = true;
    CN_TRY(ask_catalog(&self, table, spec, &rules, err));
    CN_TRY(add_masks(&self, &rules.masks, err));
    CN_TRY(add_rules(&self, rules.filters, err));
    if (spec->filter) CN_TRY(add_filter(&self, spec->filter, err));
    if (self.early.count || spec->filter)
        CN_SET(spec->filter, cn_expression_join(&query->arena, CN_PREDICATE_AND, self.early.items, self.early.count),
               err);
    return query->terms->count ? plan_late(&self, spec, err) : CENOTE_OK;
}

cenote_status cn_query_open(cn_table *table, cn_scan_spec *spec, cn_query **out, cenote_error *err) {
    CN_AUTO(cn_query_ref) query = NULL;
    CN_SET(query, calloc(1, sizeof *query), err);
    atomic_init(&query->references, 1);
    query->context = cn_context_retain(table->site.context);
    bool guarded;
    CN_TRY(is_guarded(table, &guarded, err));
    if (guarded) CN_TRY(apply_rules(query, table, spec, err));
    spec->by_query = guarded || cn_schema_is_plain(&table->schema);
    *out = CN_MOVE(query);
    return CENOTE_OK;
}

void cn_query_release(cn_query *query) {
    if (!query || atomic_fetch_sub(&query->references, 1) != 1) return;
    cenote_context_close(query->context);
    cn_arena_clear(&query->arena);
    free(query);
}

static cenote_status apply_late(void *state, cn_batch *batch, cenote_error *err) {
    const cn_query *query = state;
    cenote_context *context = query->context;
    CN_AUTO(cn_batch) scanned = CN_MOVE(*batch);
    CN_TRY(cn_column_new_struct(scanned.length, scanned.child_count + query->terms->count, batch, err));
    for (size_t i = 0; i < scanned.child_count; i++) batch->children[i] = CN_MOVE(scanned.children[i]);
    for (size_t t = 0; t < query->terms->count; t++)
        CN_TRY(cn_term_compute(context, &query->terms->items[t], batch->children, batch->length,
                               &batch->children[scanned.child_count + t], err));
    return cn_batch_select(context, batch, query->filter, query->outputs, query->type->field_count, err);
}

static void release_state(void *query) { cn_query_release(query); }

cenote_status cn_query_rows(cn_query *query, cn_stream *scanned, cn_stream **out, cenote_error *err) {
    if (query && query->type) {
        atomic_fetch_add(&query->references, 1);
        CN_TRY(cn_stream_transform(scanned, (cn_transform){apply_late, release_state, query}, &scanned, err));
        CN_TRY(cn_stream_limit(query->context, scanned, query->limit, &scanned, err));
    }
    *out = scanned;
    return CENOTE_OK;
}

cenote_status cn_query_check_system(const cn_table *table, const char *name, cenote_error *err) {
    static const char *harmless[] = {"snapshots", "schemas", "options", "tags", "branches", "consumers"};
    bool guarded;
    if (cn_schema_is_plain(&table->schema)) return cn_fail(err, CENOTE_UNSUPPORTED, "a format table has no $%s", name);
    CN_TRY(is_guarded(table, &guarded, err));
    if (!guarded || cn_names_find((cn_names){harmless, CN_COUNT(harmless)}, name) >= 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED,
                   "reading $%s of a table with " CN_QUERY_AUTH_OPTION "=true is not supported", name);
}
