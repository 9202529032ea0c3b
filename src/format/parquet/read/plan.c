/* plan.c: orders the columns of a read by their cost, and divides its filter into steps. */
#include "format/parquet/read/plan.h"

uint64_t cn_pq_node_bytes(const cn_pq_node *node, const cn_pq_group_info *group) {
    uint64_t size = 0;
    for (size_t i = 0; i < node->leaf_count; i++) {
        int64_t decoded_bytes = group->chunks[node->first_leaf + i].decoded_bytes;
        size += decoded_bytes < 0 ? 0 : (uint64_t)CN_MIN(decoded_bytes, INT64_C(1) << 40);
    }
    return size;
}

/* The first row group stands for all. Strings cost more than their bytes show when they are dictionary codes. */
static uint64_t node_cost(const cn_pq_file *file, const cn_pq_node *node) {
    if (file->footer.group_count == 0) return 0;
    const cn_pq_group_info *group = file->footer.groups;
    uint64_t row_cost = cn_type_layout(node->type) == CN_LAYOUT_FIXED ? 0 : 1;
    return cn_pq_node_bytes(node, group) + row_cost * (uint64_t)group->row_count;
}

typedef struct {
    uint64_t cost;
    size_t index;
} costed;

static int compare_costs(const void *left, const void *right) {
    const costed *a = left, *b = right;
    return a->cost != b->cost ? CN_COMPARE(a->cost, b->cost) : CN_COMPARE(b->index, a->index);
}

/* Sets field_of[c] to the field that column c becomes, or -1. */
static cenote_status choose_fields(cn_pq_plan *plan, cn_arena *arena, ptrdiff_t *field_of, cenote_error *err) {
    const cn_pq_node *root = &plan->file->schema.root;
    size_t column_count = root->type->field_count;
    bool *used;
    costed *order;
    CN_NEW(used, arena, column_count, err);
    CN_NEW(order, arena, column_count, err);
    if (plan->spec.filter) cn_predicate_columns(plan->spec.filter, used);
    for (size_t i = 0; i < plan->spec.column_count; i++) {
        CN_ASSERT(plan->spec.columns[i] < column_count);
        used[plan->spec.columns[i]] = true;
    }
    for (size_t c = 0; c < column_count; c++) {
        field_of[c] = -1;
        if (used[c]) order[plan->field_count++] = (costed){node_cost(plan->file, &root->children[c]), c};
    }
    qsort(order, plan->field_count, sizeof *order, compare_costs);
    CN_NEW(plan->fields, arena, plan->field_count, err);
    for (size_t f = 0; f < plan->field_count; f++) {
        size_t c = order[plan->field_count - 1 - f].index;
        const cn_pq_node *node = &root->children[c];
        plan->fields[f] = (cn_pq_field){root->type->fields[c].name, node, plan->chunk_count, -1, -1, !node->children};
        plan->chunk_count += node->leaf_count;
        field_of[c] = (ptrdiff_t)f;
    }
    for (size_t i = 0; i < plan->spec.column_count; i++)
        plan->fields[field_of[plan->spec.columns[i]]].output = (ptrdiff_t)i;
    return CENOTE_OK;
}

/* Adds a conjunct to the step that reads the same fields, or as a new step. `fields` is scratch space. */
static cenote_status add_conjunct(cn_pq_plan *plan, const cn_predicate *conjunct, bool *used, size_t *fields,
                                  cn_arena *arena, cenote_error *err) {
    size_t count = 0;
    memset(used, 0, plan->field_count * sizeof *used);
    cn_predicate_columns(conjunct, used);
    for (size_t f = 0; f < plan->field_count; f++)
        if (used[f]) fields[count++] = f;
    for (size_t s = 0; s < plan->step_count; s++) {
        cn_pq_step *step = &plan->steps[s];
        if (step->field_count != count || memcmp(step->fields, fields, count * sizeof *fields) != 0) continue;
        const cn_predicate *both[] = {step->predicate, conjunct};
        return cn_predicate_and(both, 2, arena, &step->predicate, err);
    }
    cn_pq_step *step = &plan->steps[plan->step_count++];
    *step = (cn_pq_step){.predicate = conjunct, .field_count = count};
    CN_SET(step->fields, cn_arena_copy(arena, fields, count * sizeof *fields), err);
    return CENOTE_OK;
}

/* A step's first field is its costliest, and a later field is a cheaper one. */
static int compare_steps(const void *left, const void *right) {
    const cn_pq_step *a = left, *b = right;
    if (a->field_count != b->field_count) return CN_COMPARE(a->field_count, b->field_count);
    return a->field_count ? CN_COMPARE(b->fields[0], a->fields[0]) : 0;
}

static cenote_status make_steps(cn_pq_plan *plan, cn_arena *arena, cenote_error *err) {
    bool is_and = plan->filter->op == CN_PREDICATE_AND;
    size_t conjunct_count = is_and ? plan->filter->child_count : 1, *fields;
    bool *used;
    CN_NEW(plan->steps, arena, conjunct_count, err);
    CN_NEW(used, arena, plan->field_count, err);
    CN_NEW(fields, arena, plan->field_count, err);
    for (size_t i = 0; i < conjunct_count; i++)
        CN_TRY(add_conjunct(plan, is_and ? plan->filter->children[i] : plan->filter, used, fields, arena, err));
    qsort(plan->steps, plan->step_count, sizeof *plan->steps, compare_steps);
    for (size_t s = 0; s < plan->step_count; s++) {
        const cn_pq_step *step = &plan->steps[s];
        for (size_t i = 0; i < step->field_count; i++) {
            plan->fields[step->fields[i]].last_step = (ptrdiff_t)s;
            plan->fields[step->fields[i]].may_be_codes &= step->field_count == 1;
        }
    }
    return CENOTE_OK;
}

cenote_status cn_pq_plan_make(const cn_pq_file *file, const cn_read_spec *spec, cn_arena *arena, cn_pq_plan *out,
                              cenote_error *err) {
    cn_pq_plan plan = {.file = file, .spec = *spec};
    ptrdiff_t *field_of;
    if (plan.spec.batch_rows == 0) plan.spec.batch_rows = CN_BATCH_ROWS;
    CN_NEW(field_of, arena, file->schema.root.type->field_count, err);
    CN_TRY(choose_fields(&plan, arena, field_of, err));
    if (spec->filter) CN_TRY(cn_predicate_split(spec->filter, field_of, arena, &plan.filter, NULL, err));
    if (plan.filter) CN_TRY(make_steps(&plan, arena, err));
    *out = plan;
    return CENOTE_OK;
}
