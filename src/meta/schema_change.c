/* schema_change.c: applies changes to a schema's columns, and leaves its options to schema_options.c.
 * I1. A field keeps its id for life, and no id is used twice: files are read by id.
 * I2. Types are shared and immutable, so each one on the path to a change is copied first. */
#include "meta/schema_change.h"

#include "column/coerce.h"
#include "column/lookup.h"
#include "column/type_text.h"
#include "meta/option_values.h"
#include "meta/refusals.h"
#include "meta/schema_options.h"

typedef struct {
    cn_schema schema;
    const cn_schema *before;
    bool has_snapshots;
    cn_arena *arena;
} alteration;

/* What a path names, inside types that are the alteration's own. */
typedef struct {
    cn_type *row;     /* NULL for an element or a map's value */
    cn_field *fields; /* of `row`, with room for one more */
    cn_field *field;  /* NULL if `row` has none of that name */
    const char *name, *label;
    bool is_top;
} column;

static cenote_status fail_for_column(cenote_error *err, cenote_status status, const char *label) {
    return cn_site_fail(err, status, "column", label);
}

static cenote_status own_type(cn_arena *arena, const cn_type **slot, cn_type **type, cn_field **fields,
                              cenote_error *err) {
    CN_SET(*type, cn_arena_copy(arena, *slot, sizeof **slot), err);
    CN_NEW(*fields, arena, (*type)->field_count + 1, err);
    for (size_t i = 0; i < (*type)->field_count; i++) (*fields)[i] = (*slot)->fields[i];
    (*type)->fields = *fields;
    *slot = *type;
    return CENOTE_OK;
}

static cenote_status descend(cn_arena *arena, const cn_type **slot, column *at, cenote_error *err) {
    cn_type *type;
    CN_TRY(own_type(arena, slot, &type, &at->fields, err));
    at->row = type->id == CN_TYPE_ROW ? type : NULL;
    at->field = NULL;
    if (at->row) {
        ptrdiff_t index = cn_type_find_name(type, at->name);
        if (index >= 0) at->field = &at->fields[index];
    } else if (type->id == CN_TYPE_ARRAY && strcmp(at->name, "element") == 0) {
        at->field = &at->fields[0];
    } else if (type->id == CN_TYPE_MAP && strcmp(at->name, "value") == 0) {
        CN_TRY(own_type(arena, &at->fields[0].type, &type, &at->fields, err));
        at->field = &at->fields[1];
    }
    return CENOTE_OK;
}

static cenote_status find_column(alteration *self, cn_names path, bool must_exist, column *out, cenote_error *err) {
    if (path.count == 0) return cn_fail(err, CENOTE_INVALID, "a schema change names no column");
    column at = {.label = "", .is_top = path.count == 1};
    const cn_type **slot = &self->schema.type;
    for (size_t i = 0; i < path.count; i++) {
        at.name = path.items[i];
        CN_SET(at.label, cn_arena_printf(self->arena, "%s%s%s", at.label, i ? "." : "", at.name), err);
        CN_TRY(descend(self->arena, slot, &at, err));
        if (!at.field && (must_exist || i + 1 < path.count)) {
            cenote_status status = fail_for_column(err, CENOTE_NOT_FOUND, at.label);
            return at.row ? cn_suggest_column(status, at.row, at.name, err) : status;
        }
        if (at.field) slot = &at.field->type;
    }
    *out = at;
    return CENOTE_OK;
}

static cenote_status refuse(const column *at, const char *action, const char *reason, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "cannot %s column '%s': %s", action, at->label, reason);
}

static cenote_status check_in_row(const column *at, const char *action, cenote_error *err) {
    return at->row ? CENOTE_OK : refuse(at, action, "it is not a field of a ROW", err);
}

static cenote_status check_not_key(const alteration *self, const column *at, bool primary_too, const char *action,
                                   cenote_error *err) {
    if (!at->is_top) return CENOTE_OK;
    if (cn_names_find(self->schema.partition_keys, at->name) >= 0)
        return refuse(at, action, "it is a partition column", err);
    if (!primary_too) return CENOTE_OK;
    if (cn_names_find(self->schema.primary_keys, at->name) >= 0)
        return refuse(at, action, "it is part of the primary key", err);
    cn_names bucket_key;
    CN_TRY(
        cn_names_split(cn_options_text(&self->schema.options, "bucket-key", NULL), ',', self->arena, &bucket_key, err));
    return cn_names_find(bucket_key, at->name) < 0 ? CENOTE_OK : refuse(at, action, "it is the bucket-key", err);
}

static void take_out(column *at) {
    size_t after = --at->row->field_count - (size_t)(at->field - at->fields);
    memmove(at->field, at->field + 1, after * sizeof *at->field);
}

static cenote_status put_in(column *at, cn_field field, cn_column_move move, const char *reference, cenote_error *err) {
    size_t index = move == CN_MOVE_FIRST ? 0 : at->row->field_count;
    if (move == CN_MOVE_AFTER || move == CN_MOVE_BEFORE) {
        if (!reference || strcmp(reference, field.name) == 0)
            return refuse(at, "move", "name another to put it by", err);
        ptrdiff_t found = cn_type_find_name(at->row, reference);
        if (found < 0)
            return cn_suggest_column(fail_for_column(err, CENOTE_NOT_FOUND, reference), at->row, reference, err);
        index = (size_t)found + (move == CN_MOVE_AFTER);
    }
    memmove(at->fields + index + 1, at->fields + index, (at->row->field_count++ - index) * sizeof field);
    at->fields[index] = field;
    return CENOTE_OK;
}

static const char *first_partition_column(const cn_schema *schema) {
    for (size_t i = 0; i < schema->type->field_count; i++)
        if (cn_names_find(schema->partition_keys, schema->type->fields[i].name) >= 0)
            return schema->type->fields[i].name;
    return NULL;
}

static cenote_status check_new_name(const column *at, const char *name, cenote_error *err) {
    if (!name || name[strspn(name, " \t\r\n")] == '\0')
        return cn_fail(err, CENOTE_INVALID, "a column's name cannot be blank");
    return cn_type_find_name(at->row, name) < 0 ? CENOTE_OK : fail_for_column(err, CENOTE_EXISTS, name);
}

static cenote_status add_column(alteration *self, const cn_schema_change *change, column *at, cenote_error *err) {
    cn_schema *schema = &self->schema;
    CN_TRY(check_in_row(at, "add", err));
    CN_TRY(check_new_name(at, at->name, err));
    if (!change->type->nullable) return refuse(at, "add", "earlier rows have no value, so it cannot be NOT NULL", err);
    cn_field field = {.name = at->name, .type = change->type, .description = change->text};
    CN_TRY(cn_field_number(&field, &schema->highest_field_id, self->arena, err));
    bool before_partition;
    CN_TRY(cn_options_bool(&self->before->options, "add-column-before-partition", false, &before_partition, err));
    const char *partition = first_partition_column(schema);
    if (change->move == CN_MOVE_NONE && before_partition && at->is_top && partition)
        return put_in(at, field, CN_MOVE_BEFORE, partition, err);
    return put_in(at, field, change->move, change->reference, err);
}

static cenote_status rename_column(alteration *self, column *at, const char *name, cenote_error *err) {
    cn_names *keys = &self->schema.primary_keys;
    CN_TRY(check_in_row(at, "rename", err));
    CN_TRY(check_not_key(self, at, false, "rename", err));
    CN_TRY(check_new_name(at, name, err));
    if (at->field->type->id == CN_TYPE_BLOB) return refuse(at, "rename", "it is a BLOB", err);
    at->field->name = name;
    if (!at->is_top) return CENOTE_OK;
    ptrdiff_t key = cn_names_find(*keys, at->name);
    if (key >= 0) {
        CN_SET(keys->items,
               (const char **)cn_arena_copy(self->arena, (const void *)keys->items, keys->count * sizeof *keys->items),
               err);
        keys->items[key] = name;
    }
    return cn_schema_options_follow(&self->schema.options, at->name, name, self->arena, err);
}

static cenote_status drop_column(alteration *self, column *at, cenote_error *err) {
    CN_TRY(check_in_row(at, "drop", err));
    CN_TRY(check_not_key(self, at, true, "drop", err));
    if (at->row->field_count == 1) return refuse(at, "drop", "it is the only one", err);
    take_out(at);
    return at->is_top ? cn_schema_options_follow(&self->schema.options, at->name, NULL, self->arena, err) : CENOTE_OK;
}

static cenote_status set_nullable(alteration *self, column *at, bool nullable, cenote_error *err) {
    bool disabled;
    CN_TRY(cn_options_bool(&self->before->options, "alter-column-null-to-not-null.disabled", true, &disabled, err));
    if (at->field->type->nullable && !nullable && disabled)
        return refuse(at, "forbid nulls in",
                      "it may hold some; if it does not, set alter-column-null-to-not-null.disabled=false first", err);
    if (nullable && at->is_top && cn_names_find(self->schema.primary_keys, at->name) >= 0)
        return refuse(at, "allow nulls in", "it is part of the primary key", err);
    CN_SET(at->field->type, cn_type_with_nullable(self->arena, at->field->type, nullable), err);
    return CENOTE_OK;
}

static cenote_status check_coercion(const cn_type *from, const cn_type *to, const cn_options *options,
                                    cenote_error *err) {
    bool implicit_only;
    CN_TRY(cn_options_bool(options, "disable-explicit-type-casting", false, &implicit_only, err));
    cn_coercion coercion = cn_coercion_between(from, to);
    if (coercion == CN_COERCION_IMPLICIT || (coercion == CN_COERCION_EXPLICIT && !implicit_only)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s cannot be changed to %s%s", cn_type_name(from).text, cn_type_name(to).text,
                   coercion == CN_COERCION_NONE ? "" : " while disable-explicit-type-casting is set");
}

static cenote_status set_type(alteration *self, const cn_schema_change *change, column *at, cenote_error *err) {
    CN_TRY(check_not_key(self, at, true, "change the type of", err));
    if (!change->keep_nullability) CN_TRY(set_nullable(self, at, change->type->nullable, err));
    const cn_type *from = at->field->type;
    if (cn_type_equal(from, change->type)) return CENOTE_OK;
    /* A nested type that is given whole has no ids to find the old fields by. */
    if (cn_type_is_nested(change->type))
        return refuse(at, "change the type of", "name the part to change, as in c.field, c.element or c.value", err);
    CN_TRY(cn_context(check_coercion(from, change->type, &self->schema.options, err), err, "column %s", at->label));
    CN_SET(at->field->type, cn_type_with_nullable(self->arena, change->type, from->nullable), err);
    return cn_context(cn_field_check_default(at->field, err), err, "column %s", at->label);
}

static cenote_status change_column(alteration *self, const cn_schema_change *change, cenote_error *err) {
    column at;
    CN_TRY(find_column(self, change->path, change->action != CN_ADD_COLUMN, &at, err));
    switch (change->action) {
    case CN_ADD_COLUMN: return add_column(self, change, &at, err);
    case CN_RENAME_COLUMN: return rename_column(self, &at, change->text, err);
    case CN_DROP_COLUMN: return drop_column(self, &at, err);
    case CN_UPDATE_COLUMN_TYPE: return set_type(self, change, &at, err);
    case CN_UPDATE_COLUMN_NULLABILITY: return set_nullable(self, &at, change->nullable, err);
    case CN_UPDATE_COLUMN_COMMENT: at.field->description = change->text; return check_in_row(&at, "comment on", err);
    case CN_UPDATE_COLUMN_DEFAULT:
        at.field->default_value = change->text;
        CN_TRY(check_in_row(&at, "give a default to", err));
        return cn_context(cn_field_check_default(at.field, err), err, "column %s", at.label);
    default: break;
    }
    CN_TRY(check_in_row(&at, "move", err));
    cn_field moved = *at.field;
    take_out(&at);
    return put_in(&at, moved, change->move, change->reference, err);
}

static cenote_status apply_change(alteration *self, const cn_schema_change *change, cenote_error *err) {
    switch (change->action) {
    case CN_SET_OPTION:
    case CN_REMOVE_OPTION:
        return cn_schema_options_change(&self->schema.options, change->key,
                                        change->action == CN_SET_OPTION ? change->text : NULL, self->has_snapshots,
                                        self->arena, err);
    case CN_UPDATE_COMMENT: self->schema.comment = change->text; return CENOTE_OK;
    case CN_DROP_PRIMARY_KEY:
        self->schema.primary_keys.count = 0;
        if (!self->has_snapshots) return CENOTE_OK;
        return cn_fail(err, CENOTE_INVALID, "cannot drop the primary key of a table that has been written");
    default: return change_column(self, change, err);
    }
}

/* A table that Cenote cannot read or write may still be altered, but none may be made so. */
static cenote_status check_features(const cn_schema *before, const cn_schema *after, cenote_error *err) {
    static const cn_access accesses[] = {CN_ACCESS_READ, CN_ACCESS_WRITE};
    CN_AUTO(cn_arena) scratch = {0};
    cn_table_config old, new;
    CN_TRY(cn_table_config_parse(after, NULL, &scratch, &new, err));
    if (cn_table_config_parse(before, NULL, &scratch, &old, NULL) != CENOTE_OK) return CENOTE_OK;
    for (size_t i = 0; i < CN_COUNT(accesses); i++)
        if (cn_features_check(&old, accesses[i], NULL) == CENOTE_OK) CN_TRY(cn_features_check(&new, accesses[i], err));
    bool was_writable = cn_features_check(&old, CN_ACCESS_WRITE, NULL) == CENOTE_OK &&
                        cn_option_values_check_writable(&old, NULL) == CENOTE_OK;
    return was_writable ? cn_option_values_check_writable(&new, err) : CENOTE_OK;
}

cenote_status cn_schema_apply(const cn_schema *schema, cn_schema_changes changes, bool has_snapshots, int64_t now_ms,
                              cn_arena *arena, cn_schema *out, cenote_error *err) {
    alteration self = {*schema, schema, has_snapshots, arena};
    self.schema.id++;
    self.schema.time_ms = now_ms;
    self.schema.options = (cn_options){0};
    CN_TRY(cn_options_set_all(&self.schema.options, arena, schema->options.items, err));
    for (size_t i = 0; i < changes.count; i++) CN_TRY(apply_change(&self, &changes.items[i], err));
    CN_TRY(cn_option_values_check(&self.schema.options, &schema->options, err));
    CN_TRY(cn_schema_settle(&self.schema, arena, err));
    CN_TRY(check_features(schema, &self.schema, err));
    *out = self.schema;
    return CENOTE_OK;
}
