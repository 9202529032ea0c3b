/* debezium.c: takes events apart as text, and respells the values that Debezium encodes: days and ticks as dates and
 * times, and Base64 as decimals or hex. A unit is never guessed: without the event's schema, ticks are refused. */
#include "format/text/debezium.h"

#include "base/base64.h"
#include "cenote/changes.h"
#include "column/value_text.h"
#include "format/text/columns.h"
#include "format/text/json_lex.h"

#define UNAVAILABLE "\"__debezium_unavailable_value\""
#define NANOS_PER_SECOND 1000000000
#define MAX_SCALE 38

typedef struct {
    enum { PLAIN, DAYS, TIME_TICKS, TIMESTAMP_TICKS, DECIMAL_BYTES, SCALED_DECIMAL, BYTES } kind;
    int64_t unit; /* ticks in a second, or a decimal's scale */
} encoding;

static const struct {
    const char *name;
    encoding encoding;
} logical_types[] = {
    {"io.debezium.time.Date", {DAYS, 0}},
    {"io.debezium.time.Time", {TIME_TICKS, 1000}},
    {"io.debezium.time.MicroTime", {TIME_TICKS, 1000000}},
    {"io.debezium.time.NanoTime", {TIME_TICKS, NANOS_PER_SECOND}},
    {"io.debezium.time.Timestamp", {TIMESTAMP_TICKS, 1000}},
    {"io.debezium.time.MicroTimestamp", {TIMESTAMP_TICKS, 1000000}},
    {"io.debezium.time.NanoTimestamp", {TIMESTAMP_TICKS, NANOS_PER_SECOND}},
    {"io.debezium.data.VariableScaleDecimal", {SCALED_DECIMAL, 0}},
    {"org.apache.kafka.connect.data.Date", {DAYS, 0}},
    {"org.apache.kafka.connect.data.Time", {TIME_TICKS, 1000}},
    {"org.apache.kafka.connect.data.Timestamp", {TIMESTAMP_TICKS, 1000}},
    {"org.apache.kafka.connect.data.Decimal", {DECIMAL_BYTES, 0}},
};

typedef struct {
    const cn_text_read_options *options;
    cn_bytes schema; /* the last event's, as text; the next two are read from it */
    cn_map names;
    CN_VEC(encoding) encodings;
    cn_buffer rows, decoded;
} converter;

static void converter_clear(converter *self) {
    cn_map_clear(&self->names);
    free(self->encodings.items);
    cn_buffer_clear(&self->rows);
    cn_buffer_clear(&self->decoded);
}

/* The next value, as it is written. */
static cenote_status take_value(cn_json_lexer *lexer, cn_bytes *out, cenote_error *err) {
    cn_json_token token;
    cn_json_lex_peek(lexer);
    size_t start = lexer->text.pos;
    CN_TRY(cn_json_lex_value(lexer, &token, err));
    CN_TRY(cn_json_lex_finish(lexer, &token, err));
    *out = (cn_bytes){lexer->text.data + start, lexer->text.pos - start};
    return CENOTE_OK;
}

static bool starts_with(cn_bytes value, char byte) { return value.size && value.data[0] == (uint8_t)byte; }
static bool is_text(cn_bytes text, const char *expected) { return cn_bytes_equal(text, cn_bytes_of(expected)); }
static cn_bytes unquoted(cn_bytes value) {
    return starts_with(value, '"') ? (cn_bytes){value.data + 1, value.size - 2} : value;
}

/* Sets values[i] to the member names[i], where `object` is an object and has it. */
static cenote_status find_members(cn_bytes object, const char *const *names, cn_bytes *values, size_t count,
                                  cenote_error *err) {
    CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(object)};
    bool found = cn_json_lex_accept(&lexer, '{');
    for (size_t index = 0; found; index++) {
        cn_bytes key, other;
        CN_TRY(cn_json_lex_member(&lexer, index, &found, &key, err));
        size_t at = 0;
        while (found && at < count && !is_text(key, names[at])) at++;
        if (found) CN_TRY(take_value(&lexer, at < count ? &values[at] : &other, err));
    }
    return CENOTE_OK;
}

/* `depth` is 0 for the envelope's schema, 1 for its fields, and 2 for the columns inside "before" and "after". */
static cenote_status read_schema(converter *self, cn_bytes schema, int depth, cenote_error *err) {
    enum { FIELDS, FIELD, NAME, TYPE, PARAMETERS, COUNT };
    cn_bytes parts[COUNT] = {0}, scale = {0}, inner;
    CN_TRY(find_members(schema, (const char *[]){"fields", "field", "name", "type", "parameters"}, parts, COUNT, err));
    if (depth == 2) {
        encoding found = {is_text(parts[TYPE], "\"bytes\"") ? BYTES : PLAIN, 0};
        bool added;
        for (size_t i = 0; i < CN_COUNT(logical_types); i++)
            if (is_text(unquoted(parts[NAME]), logical_types[i].name)) found = logical_types[i].encoding;
        CN_TRY(find_members(parts[PARAMETERS], (const char *[]){"scale"}, &scale, 1, err));
        if (found.kind == DECIMAL_BYTES && !cn_text_to_int(unquoted(scale), &found.unit)) found.unit = -1;
        CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(parts[FIELD])};
        cn_json_token name;
        CN_TRY(cn_json_lex_value(&lexer, &name, err));
        CN_TRY(cn_map_add(&self->names, name.text, NULL, &added, err));
        return added ? CN_VEC_PUSH(&self->encodings, found, err) : CENOTE_OK;
    }
    if (depth == 1 && !is_text(parts[FIELD], "\"before\"") && !is_text(parts[FIELD], "\"after\"")) return CENOTE_OK;
    CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(parts[FIELDS])};
    bool found = cn_json_lex_accept(&lexer, '[');
    for (size_t index = 0; found; index++) {
        CN_TRY(cn_json_lex_element(&lexer, index, &found, err));
        if (found) CN_TRY(take_value(&lexer, &inner, err));
        if (found) CN_TRY(read_schema(self, inner, depth + 1, err));
    }
    return CENOTE_OK;
}

static cenote_status decode_base64(converter *self, cn_bytes value, cenote_error *err) {
    CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(value)};
    cn_json_token token;
    self->decoded.size = 0;
    CN_TRY(cn_json_lex_value(&lexer, &token, err));
    if (cn_base64_decode(token.text, &self->decoded)) return cn_buffer_check(&self->decoded, err);
    return cn_fail(err, CENOTE_INVALID, "%s is not Base64", cn_text_excerpt(value).text);
}

static cenote_status put_decimal(converter *self, cn_bytes value, int64_t scale, cenote_error *err) {
    CN_TRY(decode_base64(self, value, err));
    cn_bytes bytes = cn_buffer_bytes(&self->decoded);
    if (scale < 0 || scale > MAX_SCALE || !bytes.size || bytes.size > sizeof(cn_int128))
        return cn_fail(err, CENOTE_INVALID, "the decimal %s has no scale or size that fits",
                       cn_text_excerpt(value).text);
    cn_uint128 unscaled = bytes.data[0] & 0x80 ? ~(cn_uint128)0 : 0;
    for (size_t i = 0; i < bytes.size; i++) unscaled = unscaled << 8 | bytes.data[i];
    char text[CN_SCALAR_TEXT_BYTES];
    cn_buffer_append(&self->rows, text, cn_decimal_to_text((cn_int128)unscaled, (int)scale, text));
    return CENOTE_OK;
}

static cenote_status put_clock(converter *self, int64_t number, encoding as, cenote_error *err) {
    char text[CN_SCALAR_TEXT_BYTES];
    if (as.kind == DAYS ? number != (int32_t)number
                        : as.kind == TIME_TICKS && (number < 0 || number / as.unit >= 86400))
        return cn_fail(err, CENOTE_INVALID, "%" PRId64 " is out of range for a date or a time of day", number);
    size_t size = as.kind == DAYS         ? cn_date_to_text(number, text)
                  : as.kind == TIME_TICKS ? cn_time_to_text(number * (NANOS_PER_SECOND / as.unit), text)
                                          : cn_timestamp_to_text(number, as.unit, text);
    cn_buffer_printf(&self->rows, "\"%.*s\"", (int)size, text);
    return CENOTE_OK;
}

static cenote_status put_value(converter *self, cn_bytes value, encoding as, cenote_error *err) {
    int64_t number;
    if (is_text(value, UNAVAILABLE))
        return cn_fail(err, CENOTE_INVALID, "the event lacks this value; give the source table REPLICA IDENTITY FULL");
    if (as.kind >= DAYS && as.kind <= TIMESTAMP_TICKS && cn_text_to_int(value, &number)) {
        if (as.kind == DAYS || as.unit) return put_clock(self, number, as, err);
        return cn_fail(err, CENOTE_INVALID, "%" PRId64 " has no unit; send the events with their schemas", number);
    }
    if (as.kind == DECIMAL_BYTES && starts_with(value, '"')) return put_decimal(self, value, as.unit, err);
    if (as.kind == SCALED_DECIMAL && starts_with(value, '{')) {
        cn_bytes parts[2] = {0};
        CN_TRY(find_members(value, (const char *[]){"scale", "value"}, parts, CN_COUNT(parts), err));
        return put_decimal(self, parts[1], cn_text_to_int(parts[0], &number) ? number : -1, err);
    }
    if (as.kind == BYTES && starts_with(value, '"')) {
        CN_TRY(decode_base64(self, value, err));
        cn_buffer_append_byte(&self->rows, '"');
        cn_value_format(cn_type_simple(CN_TYPE_VARBINARY, true), &(cn_value){.bytes = cn_buffer_bytes(&self->decoded)},
                        &self->rows);
        cn_buffer_append_byte(&self->rows, '"');
        return CENOTE_OK;
    }
    for (size_t i = 0; i < value.size; i++)
        cn_buffer_append_byte(&self->rows, value.data[i] == '\n' || value.data[i] == '\r' ? ' ' : value.data[i]);
    return CENOTE_OK;
}

static encoding encoding_of(const converter *self, cn_bytes name) {
    ptrdiff_t number = cn_map_find(&self->names, name);
    if (number >= 0) return self->encodings.items[number];
    const cn_type *type = cn_text_column_given(self->options, name).type;
    switch (type ? type->id : CN_TYPE_VARCHAR) {
    case CN_TYPE_DATE: return (encoding){DAYS, 0};
    case CN_TYPE_TIME: return (encoding){TIME_TICKS, 0};
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: return (encoding){TIMESTAMP_TICKS, 0};
    case CN_TYPE_DECIMAL: return (encoding){SCALED_DECIMAL, 0};
    case CN_TYPE_BINARY:
    case CN_TYPE_VARBINARY: return (encoding){BYTES, 0};
    default: return (encoding){PLAIN, 0};
    }
}

static cenote_status put_row(converter *self, const char *kind, cn_bytes row, const char *member, cenote_error *err) {
    CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(row)};
    if (!cn_json_lex_accept(&lexer, '{')) return cn_fail(err, CENOTE_INVALID, "the event has no row in \"%s\"", member);
    cn_buffer_printf(&self->rows, "{\"" CENOTE_ROW_KIND_COLUMN "\":\"%s\"", kind);
    for (size_t index = 0;; index++) {
        bool found;
        cn_bytes key, value;
        size_t start = lexer.text.pos;
        CN_TRY(cn_json_lex_member(&lexer, index, &found, &key, err));
        if (!found) break;
        encoding as = encoding_of(self, key);
        cn_bytes written = {row.data + start, lexer.text.pos - start};
        cn_excerpt name = {{0}};
        memcpy(name.text, key.data, CN_MIN(key.size, sizeof name.text - 1));
        if (!index) cn_buffer_append_byte(&self->rows, ',');
        CN_TRY(put_value(self, written, (encoding){PLAIN, 0}, err));
        CN_TRY(take_value(&lexer, &value, err));
        CN_TRY(cn_context(put_value(self, value, as, err), err, "column %s",
                          cn_text_excerpt(cn_bytes_of(name.text)).text));
    }
    cn_buffer_append_byte(&self->rows, '}');
    return CENOTE_OK;
}

static cenote_status convert_event(converter *self, cn_bytes event, cenote_error *err) {
    enum { BEFORE, AFTER, OP, SCHEMA, PAYLOAD, COUNT };
    static const char *const names[] = {"before", "after", "op", "schema", "payload"};
    cn_bytes parts[COUNT] = {0};
    CN_TRY(find_members(event, names, parts, COUNT, err));
    CN_TRY(find_members(parts[PAYLOAD], names, parts, SCHEMA, err));
    cn_bytes op = unquoted(parts[OP]);
    /* A tombstone follows a delete, and a message belongs to no table. */
    if (is_text(event, "null") || is_text(parts[PAYLOAD], "null") || is_text(op, "m")) return CENOTE_OK;
    if (!cn_bytes_equal(parts[SCHEMA], self->schema)) {
        cn_map_clear(&self->names);
        self->encodings.count = 0;
        self->schema = parts[SCHEMA];
        CN_TRY(cn_context(read_schema(self, self->schema, 0, err), err, "the event's schema"));
    }
    if (is_text(op, "c") || is_text(op, "r")) return put_row(self, "+I", parts[AFTER], names[AFTER], err);
    if (is_text(op, "d")) return put_row(self, "-D", parts[BEFORE], names[BEFORE], err);
    if (is_text(op, "t"))
        return cn_fail(err, CENOTE_UNSUPPORTED, "a truncate event cannot be written as rows; delete them all instead");
    if (!is_text(op, "u")) return cn_fail(err, CENOTE_INVALID, "a Debezium event needs an \"op\" of c, r, u or d");
    if (starts_with(parts[BEFORE], '{')) CN_TRY(put_row(self, "-U", parts[BEFORE], names[BEFORE], err));
    return put_row(self, "+U", parts[AFTER], names[AFTER], err);
}

cenote_status cn_debezium_to_rows(cenote_context *context, const cn_text_read_options *options, cn_text_chunk *chunk,
                                  cenote_error *err) {
    CN_AUTO(converter) self = {.options = options};
    CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(chunk->text)};
    CN_TRY(cn_chunk_check_encoding(chunk, err));
    for (size_t counted = 0; cn_json_lex_peek(&lexer) >= 0;) {
        size_t start = lexer.text.pos;
        for (; counted < start; counted++) {
            uint8_t byte = chunk->text.data[counted];
            if (byte == '\n' || byte == '\r') cn_buffer_append_byte(&self.rows, byte);
        }
        cn_bytes event;
        cenote_status status = take_value(&lexer, &event, err);
        if (status == CENOTE_OK) status = convert_event(&self, event, err);
        CN_TRY(cn_context(status, err, "line %" PRIu64, cn_chunk_line_at(chunk, start)));
    }
    CN_TRY(cn_buffer_check(&self.rows, err));
    CN_TRY(cn_block_reserve(context, &chunk->block, 0, self.rows.size, err));
    if (self.rows.size) memcpy(chunk->block->data, self.rows.data, self.rows.size);
    chunk->text = (cn_bytes){chunk->block->data, self.rows.size};
    return CENOTE_OK;
}
