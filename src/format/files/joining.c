/* joining.c: chooses one type for a column from those that the files give it. */
#include "format/files/joining.h"

void cn_joined_columns_clear(cn_joined_columns *columns) {
    free(columns->fields.items);
    free(columns->origins.items);
}

const cn_field *cn_field_counterpart(const cn_type *row, const cn_type *home, const cn_field *field) {
    const cn_field *match = cn_field_match(row, cn_bytes_of(field->name));
    return match && cn_field_match(home, cn_bytes_of(match->name)) == field ? match : NULL;
}

/* Where neither type is wider, each value is checked as it is converted. */
static bool is_wider(const cn_type *type, const cn_type *other) {
    if (cn_type_is_string(type) != cn_type_is_string(other))
        return cn_type_is_string(type) && !cn_type_is_nested(other);
    if (cn_type_is_integer(other) && type->id == CN_TYPE_DECIMAL) return true;
    bool both_numbers =
        (cn_type_is_integer(type) || cn_type_is_float(type)) && (cn_type_is_integer(other) || cn_type_is_float(other));
    if (both_numbers) return type->id > other->id;
    return type->id == other->id && type->precision >= other->precision && type->scale >= other->scale &&
           type->length >= other->length;
}

static cenote_status keep_type(cn_joined_columns *self, const cn_type *type, const cn_type **out, cenote_error *err) {
    bool nullable = type->nullable || self->is_nullable;
    CN_SET(*out, cn_type_with_nullable(self->arena, cn_type_clone(self->arena, type), nullable), err);
    return CENOTE_OK;
}

cenote_status cn_join_column(cn_joined_columns *self, cn_field field, cenote_error *err) {
    cn_field added = {.id = CN_NO_FIELD_ID};
    CN_SET(added.name, cn_arena_text(self->arena, field.name), err);
    CN_TRY(keep_type(self, field.type, &added.type, err));
    CN_TRY(CN_VEC_PUSH(&self->origins, (cn_column_origins){0}, err));
    CN_TRY(CN_VEC_PUSH(&self->fields, added, err));
    self->type.fields = self->fields.items;
    self->type.field_count = self->fields.count;
    return CENOTE_OK;
}

static cenote_status choose_type(cn_joined_columns *self, cn_field *field, cn_column_origins origins,
                                 cenote_error *err) {
    const cn_field *typed = cn_field_match(self->options->types, cn_bytes_of(field->name));
    if (!origins.inferred && typed) return keep_type(self, typed->type, &field->type, err);
    field->type = origins.inferred ? origins.inferred : origins.stored;
    if (!origins.inferred || !origins.stored || cn_text_column_given(self->options, cn_bytes_of(field->name)).name)
        return CENOTE_OK;
    bool has_values;
    CN_TRY(cn_evidence_pool_has_values(self->options->pool, field->name, &has_values, err));
    if (!has_values || !is_wider(origins.inferred, origins.stored)) field->type = origins.stored;
    return CENOTE_OK;
}

cenote_status cn_join_file(cn_joined_columns *self, const cn_type *row, bool is_text, cenote_error *err) {
    bool is_first = self->fields.count == 0;
    for (size_t i = 0; i < row->field_count; i++) {
        const cn_field *field = &row->fields[i],
                       *known = is_first ? NULL : cn_field_counterpart(&self->type, row, field);
        size_t index = known ? (size_t)(known - self->fields.items) : self->fields.count;
        if (!known) CN_TRY(cn_join_column(self, *field, err));
        cn_column_origins *origins = &self->origins.items[index];
        if (is_text || !origins->stored || is_wider(field->type, origins->stored))
            CN_TRY(keep_type(self, field->type, is_text ? &origins->inferred : &origins->stored, err));
        CN_TRY(choose_type(self, &self->fields.items[index], *origins, err));
    }
    return CENOTE_OK;
}
