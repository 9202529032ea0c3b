/* type_format.c: writes types as Java Paimon spells them. */
#include "column/type_text.h"

#include "base/utf8.h"
#include "column/sql_lexer.h"

#include <stdio.h>

static const char *const type_names[] = {
    [CN_TYPE_BOOLEAN] = "BOOLEAN",
    [CN_TYPE_TINYINT] = "TINYINT",
    [CN_TYPE_SMALLINT] = "SMALLINT",
    [CN_TYPE_INT] = "INT",
    [CN_TYPE_BIGINT] = "BIGINT",
    [CN_TYPE_FLOAT] = "FLOAT",
    [CN_TYPE_DOUBLE] = "DOUBLE",
    [CN_TYPE_DECIMAL] = "DECIMAL",
    [CN_TYPE_DATE] = "DATE",
    [CN_TYPE_TIME] = "TIME",
    [CN_TYPE_TIME_NANOS] = "TIME(9)",
    [CN_TYPE_TIMESTAMP] = "TIMESTAMP",
    [CN_TYPE_TIMESTAMP_LTZ] = "TIMESTAMP",
    [CN_TYPE_CHAR] = "CHAR",
    [CN_TYPE_VARCHAR] = "VARCHAR",
    [CN_TYPE_BINARY] = "BINARY",
    [CN_TYPE_VARBINARY] = "VARBINARY",
    [CN_TYPE_BLOB] = "BLOB",
    [CN_TYPE_GEOMETRY] = "GEOMETRY",
    [CN_TYPE_GEOGRAPHY] = "GEOGRAPHY",
    [CN_TYPE_ARRAY] = "ARRAY",
    [CN_TYPE_VECTOR] = "VECTOR",
    [CN_TYPE_MAP] = "MAP",
    [CN_TYPE_MULTISET] = "MULTISET",
    [CN_TYPE_ROW] = "ROW",
    [CN_TYPE_VARIANT] = "VARIANT",
};

static void format_field(const cn_field *field, cn_buffer *out) {
    cn_sql_quote(cn_bytes_of(field->name), '`', out);
    cn_buffer_append_byte(out, ' ');
    cn_type_format(field->type, out);
    if (field->description && *field->description) {
        cn_buffer_append_text(out, " COMMENT ");
        cn_sql_quote(cn_bytes_of(field->description), '\'', out);
    }
    if (field->default_value) cn_buffer_printf(out, " DEFAULT %s", field->default_value);
}

void cn_type_format_columns(const cn_type *row, cn_buffer *out) {
    for (size_t i = 0; i < row->field_count; i++) {
        if (i) cn_buffer_append_text(out, ", ");
        format_field(&row->fields[i], out);
    }
}

static void format_children(const cn_type *type, cn_buffer *out) {
    const cn_field *fields = cn_type_is_map(type) ? type->fields[0].type->fields : type->fields;
    size_t count = type->id == CN_TYPE_MAP ? 2 : type->field_count;
    cn_buffer_append_byte(out, '<');
    for (size_t i = 0; i < count; i++) {
        if (i) cn_buffer_append_text(out, ", ");
        if (type->id == CN_TYPE_ROW)
            format_field(&fields[i], out);
        else
            cn_type_format(fields[i].type, out);
    }
    if (type->id == CN_TYPE_VECTOR) cn_buffer_printf(out, ", %d", type->length);
    cn_buffer_append_byte(out, '>');
}

static void format_bare(const cn_type *type, cn_buffer *out) {
    if (type->length == CN_UNBOUNDED && (type->id == CN_TYPE_VARCHAR || type->id == CN_TYPE_VARBINARY)) {
        cn_buffer_append_text(out, type->id == CN_TYPE_VARCHAR ? "STRING" : "BYTES");
        return;
    }
    cn_buffer_append_text(out, type_names[type->id]);
    switch (type->id) {
    case CN_TYPE_DECIMAL: cn_buffer_printf(out, "(%d, %d)", type->precision, type->scale); break;
    case CN_TYPE_TIME:
    case CN_TYPE_TIMESTAMP: cn_buffer_printf(out, "(%d)", type->precision); break;
    case CN_TYPE_TIMESTAMP_LTZ: cn_buffer_printf(out, "(%d) WITH LOCAL TIME ZONE", type->precision); break;
    case CN_TYPE_CHAR:
    case CN_TYPE_VARCHAR:
    case CN_TYPE_BINARY:
    case CN_TYPE_VARBINARY: cn_buffer_printf(out, "(%d)", type->length); break;
    case CN_TYPE_GEOMETRY: cn_buffer_printf(out, "(%s)", type->parameters ? type->parameters : "OGC:CRS84"); break;
    case CN_TYPE_GEOGRAPHY:
        cn_buffer_printf(out, "(%s)", type->parameters ? type->parameters : "OGC:CRS84, spherical");
        break;
    default:
        if (cn_type_is_nested(type) && type->id != CN_TYPE_VARIANT) format_children(type, out);
    }
}

void cn_type_format(const cn_type *type, cn_buffer *out) {
    format_bare(type, out);
    if (!type->nullable) cn_buffer_append_text(out, " NOT NULL");
}

cn_type_label cn_type_name(const cn_type *type) {
    CN_AUTO(cn_buffer) full = {0};
    format_bare(type, &full);
    cn_bytes text = cn_bytes_of(full.failed ? type_names[type->id] : cn_buffer_text(&full));
    cn_type_label label;
    bool cut = text.size >= sizeof label.text;
    if (cut) text.size = cn_utf8_valid_size((cn_bytes){text.data, sizeof label.text - sizeof "..."});
    (void)snprintf(label.text, sizeof label.text, "%.*s%s", (int)text.size, (const char *)text.data, cut ? "..." : "");
    return label;
}
