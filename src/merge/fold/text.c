/* text.c: listagg. Blank strings, by Java's idea of white space, count as absent. */
#include "merge/fold/fold.h"

#include "column/builder.h"

typedef struct {
    cn_bytes delimiter;
    bool distinct, present;
    cn_buffer text, spare;
} joiner;

static void joiner_clear(joiner *self) {
    cn_buffer_clear(&self->text);
    cn_buffer_clear(&self->spare);
}

/* The bytes of the white space character at the start of `text`, or 0. */
static size_t space_size(const uint8_t *text, size_t size) {
    if (*text == ' ' || (*text >= '\t' && *text <= '\r') || (*text >= 0x1c && *text <= 0x1f)) return 1;
    if (size < 3 || (*text & 0xf0) != 0xe0) return 0;
    unsigned code = (text[0] & 0x0fu) << 12 | (text[1] & 0x3fu) << 6 | (text[2] & 0x3fu);
    bool is_space = code == 0x1680 || (code >= 0x2000 && code <= 0x200a && code != 0x2007) || code == 0x2028 ||
                    code == 0x2029 || code == 0x205f || code == 0x3000;
    return is_space ? 3 : 0;
}

static bool is_blank(cn_bytes text) {
    for (size_t at = 0, size; at < text.size; at += size)
        if (!(size = space_size(text.data + at, text.size - at))) return false;
    return true;
}

/* Takes the first token off `rest`, whose data is NULL after the last. */
static cn_bytes next_token(cn_bytes *rest, cn_bytes delimiter) {
    const uint8_t *end = memmem(rest->data, rest->size, delimiter.data, delimiter.size);
    if (!end) return CN_MOVE(*rest);
    cn_bytes token = {rest->data, (size_t)(end - rest->data)};
    *rest = (cn_bytes){end + delimiter.size, rest->size - token.size - delimiter.size};
    return token;
}

static bool has_token(const joiner *self, cn_bytes token) {
    for (cn_bytes rest = cn_buffer_bytes(&self->text); rest.data;)
        if (cn_bytes_equal(next_token(&rest, self->delimiter), token)) return true;
    return false;
}

static void load(joiner *self, cn_value value) {
    self->text.size = 0;
    self->present = !value.is_null;
    if (self->present) cn_buffer_append(&self->text, value.bytes.data, value.bytes.size);
}

static void append(joiner *self, cn_bytes token) {
    cn_buffer_append(&self->text, self->delimiter.data, self->delimiter.size);
    cn_buffer_append(&self->text, token.data, token.size);
}

static void add(joiner *self, cn_value value) {
    if (value.is_null || is_blank(value.bytes)) return;
    if (!self->present || is_blank(cn_buffer_bytes(&self->text))) {
        load(self, value);
    } else if (!self->distinct) {
        append(self, value.bytes);
    } else {
        for (cn_bytes rest = value.bytes; rest.data;) {
            cn_bytes token = next_token(&rest, self->delimiter);
            if (!is_blank(token) && !has_token(self, token)) append(self, token);
        }
    }
}

static cn_value state_of(const joiner *self) {
    return (cn_value){.bytes = cn_buffer_bytes(&self->text), .is_null = !self->present};
}

static void add_before(joiner *self, cn_value value) {
    cn_value later = state_of(self);
    cn_buffer holder = self->text;
    self->text = self->spare;
    self->text.failed |= holder.failed;
    self->spare = holder;
    load(self, value);
    add(self, later);
}

cenote_status cn_fold_text(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err) {
    CN_AUTO(joiner) self = {.delimiter = cn_bytes_of(fold->rule->delimiter), .distinct = fold->rule->distinct};
    CN_AUTO(cn_builder) results = {0};
    CN_TRY(cn_builder_init(fold->context, fold->type, &results, err));
    for (size_t record = 0; record < fold->plan->count; record++) {
        uint8_t step = fold->steps[record];
        cn_value input = {.bytes = cn_column_bytes_at(values, record), .is_null = cn_column_is_null(values, record)};
        if (step & CN_STEP_LOAD) load(&self, input);
        if (step & CN_STEP_ADD) (step & CN_STEP_OLDER ? add_before : add)(&self, input);
        if (!(step & CN_STEP_LAST)) continue;
        CN_TRY(cn_buffer_check(&self.text, err));
        CN_TRY(cn_builder_append(&results, state_of(&self), err));
        load(&self, CN_NULL_VALUE);
    }
    return cn_builder_finish(&results, out, err);
}
