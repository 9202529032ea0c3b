/* json_lex.c: the tokens of JSON. See json_lex.h for the invariants. */
#include "format/text/json_lex.h"

#include "base/utf8.h"
#include "column/value_text.h"
#include "format/text/cell.h"
#include "format/text/words.h"

#define MAX_SKIPPED_DEPTH 256

void cn_json_lexer_clear(cn_json_lexer *lexer) {
    cn_buffer_clear(&lexer->unescaped);
    cn_buffer_clear(&lexer->scratch);
}

cenote_status cn_json_lex_fail(cn_json_lexer *lexer, const char *expected, cenote_error *err) {
    cn_cursor *text = &lexer->text;
    if (cn_cursor_left(text) == 0)
        return cn_fail(err, CENOTE_INVALID, "bad JSON: expected %s, but the text ends", expected);
    cn_bytes rest = {text->data + text->pos, 1};
    while (rest.size < CN_MIN(cn_cursor_left(text), 32) && rest.data[rest.size] >= ' ') rest.size++;
    return cn_fail(err, CENOTE_INVALID, "bad JSON: expected %s at '%s'", expected, cn_text_excerpt(rest).text);
}

static bool take_code_unit(cn_cursor *text, uint32_t *out) {
    if (cn_cursor_left(text) < 6 || text->data[text->pos] != '\\' || text->data[text->pos + 1] != 'u') return false;
    *out = 0;
    for (size_t i = 2; i < 6; i++) {
        int digit = cn_hex_digit(text->data[text->pos + i]);
        if (digit < 0) return false;
        *out = *out << 4 | (uint32_t)digit;
    }
    text->pos += 6;
    return true;
}

static cenote_status take_escape(cn_json_lexer *lexer, cenote_error *err) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    cn_cursor *text = &lexer->text;
    size_t start = text->pos;
    const char *letter = cn_cursor_left(text) >= 2 ? memchr(letters, text->data[start + 1], sizeof letters - 1) : NULL;
    if (letter) {
        cn_buffer_append_byte(&lexer->unescaped, (uint8_t)meanings[letter - letters]);
        text->pos += 2;
        return CENOTE_OK;
    }
    uint32_t code_point, low;
    if (!take_code_unit(text, &code_point)) return cn_json_lex_fail(lexer, "an escape such as \\n or \\u00e9", err);
    if (code_point >= 0xd800 && code_point < 0xe000) {
        if (code_point >= 0xdc00 || !take_code_unit(text, &low) || low < 0xdc00 || low >= 0xe000) {
            text->pos = start;
            return cn_json_lex_fail(lexer, "both halves of a surrogate pair", err);
        }
        code_point = 0x10000 + ((code_point - 0xd800) << 10) + (low - 0xdc00);
    }
    uint8_t encoded[4];
    cn_buffer_append(&lexer->unescaped, encoded, cn_utf8_encode(code_point, encoded));
    return CENOTE_OK;
}

/* The opening quote has been read. */
static inline cenote_status take_string(cn_json_lexer *lexer, cn_bytes *out, cenote_error *err) {
    cn_cursor *text = &lexer->text;
    lexer->unescaped.size = 0;
    for (bool escaped = false;; escaped = true) {
        size_t start = text->pos;
        text->pos = cn_find_special((cn_bytes){text->data, text->size}, start, '\\');
        cn_bytes plain = {text->data + start, text->pos - start};
        uint8_t stop = cn_cursor_left(text) ? text->data[text->pos] : 0;
        if (escaped || stop == '\\') cn_buffer_append(&lexer->unescaped, plain.data, plain.size);
        if (stop == '"') {
            text->pos++;
            *out = escaped ? cn_buffer_bytes(&lexer->unescaped) : plain;
            return cn_buffer_check(&lexer->unescaped, err);
        }
        if (stop != '\\') return cn_json_lex_fail(lexer, "a closing quote", err);
        CN_TRY(take_escape(lexer, err));
    }
}

static inline bool take_byte(cn_cursor *text, char one, char other) {
    bool found =
        cn_cursor_left(text) && (text->data[text->pos] == (uint8_t)one || text->data[text->pos] == (uint8_t)other);
    text->pos += found;
    return found;
}

static inline bool take_digits(cn_cursor *text) {
    size_t start = text->pos, at = start;
    while (at < text->size && cn_is_digit(text->data[at])) at++;
    text->pos = at;
    return at > start;
}

static inline bool take_word(cn_cursor *text, const char *word) {
    size_t size = strlen(word);
    bool found = cn_cursor_left(text) >= size && memcmp(text->data + text->pos, word, size) == 0;
    if (found) text->pos += size;
    return found;
}

static bool take_number(cn_cursor *text) {
    take_byte(text, '-', '-');
    if (!take_byte(text, '0', '0') && !take_digits(text)) return take_word(text, "Infinity") || take_word(text, "NaN");
    if (take_byte(text, '.', '.') && !take_digits(text)) return false;
    if (!take_byte(text, 'e', 'E')) return !take_digits(text);
    take_byte(text, '+', '-');
    return take_digits(text);
}

cenote_status cn_json_lex_value(cn_json_lexer *lexer, cn_json_token *out, cenote_error *err) {
    cn_cursor *text = &lexer->text;
    int first = cn_json_lex_peek(lexer);
    size_t start = text->pos;
    bool valid = true;
    switch (first) {
    case '"':
        text->pos++;
        out->kind = CN_TOKEN_JSON_STRING;
        return take_string(lexer, &out->text, err);
    case '{':
    case '[':
        text->pos++;
        out->kind = first == '{' ? CN_TOKEN_JSON_OBJECT : CN_TOKEN_JSON_ARRAY;
        break;
    case 'n':
        valid = take_word(text, "null");
        out->kind = CN_TOKEN_JSON_NULL;
        break;
    case 't':
    case 'f':
        valid = take_word(text, "true") || take_word(text, "false");
        out->kind = CN_TOKEN_JSON_BOOLEAN;
        break;
    default:
        valid = take_number(text);
        out->kind = CN_TOKEN_JSON_NUMBER;
        break;
    }
    out->text = (cn_bytes){text->data + start, text->pos - start};
    if (valid) return CENOTE_OK;
    text->pos = start;
    return cn_json_lex_fail(lexer, "a value", err);
}

cenote_status cn_json_lex_element(cn_json_lexer *lexer, size_t index, bool *found, cenote_error *err) {
    *found = !cn_json_lex_accept(lexer, ']');
    if (*found && index > 0 && !cn_json_lex_accept(lexer, ',')) return cn_json_lex_fail(lexer, "',' or ']'", err);
    return CENOTE_OK;
}

cenote_status cn_json_lex_member(cn_json_lexer *lexer, size_t index, bool *found, cn_bytes *key, cenote_error *err) {
    *found = !cn_json_lex_accept(lexer, '}');
    if (!*found) return CENOTE_OK;
    if (index > 0 && !cn_json_lex_accept(lexer, ',')) return cn_json_lex_fail(lexer, "',' or '}'", err);
    if (!cn_json_lex_accept(lexer, '"')) return cn_json_lex_fail(lexer, "a key in double quotes", err);
    CN_TRY(take_string(lexer, key, err));
    return cn_json_lex_accept(lexer, ':') ? CENOTE_OK : cn_json_lex_fail(lexer, "':'", err);
}

static cenote_status skip_content(cn_json_lexer *lexer, cn_json_kind kind, size_t depth, cenote_error *err) {
    if (depth > MAX_SKIPPED_DEPTH)
        return cn_fail(err, CENOTE_INVALID, "JSON is nested more than %d deep", MAX_SKIPPED_DEPTH);
    for (size_t index = 0;; index++) {
        bool found;
        cn_json_token token;
        CN_TRY(kind == CN_TOKEN_JSON_ARRAY ? cn_json_lex_element(lexer, index, &found, err)
                                           : cn_json_lex_member(lexer, index, &found, &token.text, err));
        if (!found) return CENOTE_OK;
        CN_TRY(cn_json_lex_value(lexer, &token, err));
        if (token.kind >= CN_TOKEN_JSON_ARRAY) CN_TRY(skip_content(lexer, token.kind, depth + 1, err));
    }
}

cenote_status cn_json_lex_finish(cn_json_lexer *lexer, cn_json_token *token, cenote_error *err) {
    if (token->kind < CN_TOKEN_JSON_ARRAY) return CENOTE_OK;
    CN_TRY(skip_content(lexer, token->kind, 1, err));
    token->text.size = (size_t)(lexer->text.data + lexer->text.pos - token->text.data);
    return CENOTE_OK;
}
