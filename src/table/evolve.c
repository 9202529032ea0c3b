/* evolve.c: follows nested fields through schema changes, and converts the scalars at their ends. */
#include "table/evolve.h"

#include "column/cast.h"
#include "column/coerce.h"
#include "column/type_text.h"
#include "column/variant.h"

/* Formats disagree on how to mark an instant, so only a timestamp's unit counts. */
static bool stored_as(const cn_type *stored, const cn_type *written) {
    if (cn_type_is_timestamp(stored) && cn_type_is_timestamp(written))
        return cn_type_ticks_per_second(stored) == cn_type_ticks_per_second(written);
    return cn_type_same_values(stored, written);
}

static cn_evolution child_types(cn_evolution types, size_t stored, size_t written, size_t wanted) {
    return (cn_evolution){types.stored->fields[stored].type, types.written->fields[written].type,
                          types.wanted->fields[wanted].type};
}

bool cn_evolution_is_identity(cn_evolution types) {
    if (!cn_type_equal(types.written, types.wanted) || types.wanted->id == CN_TYPE_BLOB) return false;
    if (types.wanted->id == CN_TYPE_VARIANT) return types.stored->id == CN_TYPE_VARIANT;
    if (!cn_type_is_nested(types.wanted)) return stored_as(types.stored, types.written);
    if (!cn_type_same_values(types.stored, types.written)) return false;
    for (size_t i = 0; i < types.wanted->field_count; i++)
        if (types.written->fields[i].id != types.wanted->fields[i].id ||
            !cn_evolution_is_identity(child_types(types, i, i, i)))
            return false;
    return true;
}

/* The changes of type under which Java's cast keeps every value, so that the quicker cn_cast does the same. */
static bool is_widening(const cn_type *from, const cn_type *to) {
    if (cn_type_equal(from, to)) return true;
    if (cn_type_is_integer(from) && cn_type_is_integer(to)) return from->id <= to->id;
    if (from->id != to->id) return from->id == CN_TYPE_FLOAT && to->id == CN_TYPE_DOUBLE;
    if (to->id == CN_TYPE_DECIMAL)
        return from->scale <= to->scale && from->precision - from->scale <= to->precision - to->scale;
    if (to->id == CN_TYPE_VARCHAR || to->id == CN_TYPE_VARBINARY) return from->length <= to->length;
    return cn_type_is_timestamp(to) && from->precision <= to->precision;
}

static cenote_status refuse_change(cn_evolution types, cenote_error *err) {
    return cn_fail(err, CENOTE_UNSUPPORTED, "reading a column whose type changed from %s to %s is not supported",
                   cn_type_name(types.written).text, cn_type_name(types.wanted).text);
}

static cenote_status cast_keeping_nulls(cenote_context *context, const cn_column *column, const cn_type *from,
                                        const cn_type *to, cn_column *out, cenote_error *err) {
    if (stored_as(from, to)) return cn_column_share(column, out, err);
    cn_type nullable = *to;
    nullable.nullable = true;
    return cn_cast(context, column, from, &nullable, out, NULL, err);
}

/* Early releases wrote Parquet's times as bare numbers, in the unit that later ones declare. */
static bool is_bare_time(const cn_type *stored, const cn_type *written) {
    return cn_type_is_integer(stored) && written->id >= CN_TYPE_DATE && cn_type_width(stored) == cn_type_width(written);
}

static cenote_status evolve_scalar(cenote_context *context, const cn_column *column, cn_evolution types, cn_column *out,
                                   cenote_error *err) {
    if (is_bare_time(types.stored, types.written)) types.stored = types.written;
    CN_AUTO(cn_column) written = {0};
    CN_TRY(cast_keeping_nulls(context, column, types.stored, types.written, &written, err));
    if (is_widening(types.written, types.wanted))
        return cast_keeping_nulls(context, &written, types.written, types.wanted, out, err);
    return cn_coerce(context, &written, types.written, types.wanted, out, err);
}

static cenote_status evolve_struct(cenote_context *context, const cn_column *column, cn_evolution types, cn_column *out,
                                   cenote_error *err) {
    CN_AUTO(cn_column) result = {0};
    CN_TRY(cn_column_new_struct(column->length, types.wanted->field_count, &result, err));
    cn_column_share_validity(&result, column);
    for (size_t i = 0; i < result.child_count; i++) {
        const cn_field *field = &types.wanted->fields[i];
        /* The key and value of a map have no ids, and never move. */
        ptrdiff_t written = field->id == CN_NO_FIELD_ID ? cn_type_find_name(types.written, field->name)
                                                        : cn_type_find_id(types.written, field->id);
        if (written < 0) {
            CN_TRY(cn_column_new_nulls(context, field->type, column->length, &result.children[i], err));
            continue;
        }
        const char *name = types.written->fields[written].name;
        ptrdiff_t stored = cn_type_find_name(types.stored, name);
        if (stored < 0) return cn_fail(err, CENOTE_CORRUPT, "the file has no field '%s'", name);
        CN_TRY(cn_evolve(context, &column->children[stored], child_types(types, (size_t)stored, (size_t)written, i),
                         &result.children[i], err));
    }
    *out = CN_MOVE(result);
    return CENOTE_OK;
}

cenote_status cn_evolve(cenote_context *context, const cn_column *column, cn_evolution types, cn_column *out,
                        cenote_error *err) {
    if (!cn_type_is_nested(types.written)) return evolve_scalar(context, column, types, out, err);
    if (cn_type_is_string(types.wanted)) {
        CN_AUTO(cn_column) written = {0};
        CN_TRY(cn_evolve(context, column, (cn_evolution){types.stored, types.written, types.written}, &written, err));
        return cn_coerce(context, &written, types.written, types.wanted, out, err);
    }
    if (types.written->id != types.wanted->id) return refuse_change(types, err);
    if (types.written->id == CN_TYPE_VARIANT) return cn_variant_assemble(context, column, types.stored, out, err);
    if (column->layout != cn_type_layout(types.written))
        return cn_fail(err, CENOTE_CORRUPT, "the file holds %s where its schema says %s",
                       cn_type_name(types.stored).text, cn_type_name(types.written).text);
    if (column->layout == CN_LAYOUT_STRUCT) return evolve_struct(context, column, types, out, err);
    CN_AUTO(cn_column) list = {0};
    CN_TRY(cn_column_share(column, &list, err));
    cn_column_clear(&list.children[0]);
    CN_TRY(cn_evolve(context, &column->children[0], child_types(types, 0, 0, 0), &list.children[0], err));
    *out = CN_MOVE(list);
    return CENOTE_OK;
}
