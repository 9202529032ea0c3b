/* sql_lexer.c: splits SQL into tokens. */
#include "column/sql_lexer.h"

#include "column/ascii.h"
#include "column/value_text.h"

#include <stdio.h>

static bool is_word_part(char c) {
    return cn_is_letter((uint8_t)c) || cn_is_digit((uint8_t)c) || c == '_' || c == '$' || (uint8_t)c >= 0x80;
}

static const char *skip_digits(const char *at) {
    while (cn_is_digit((uint8_t)*at)) at++;
    return at;
}

static const char *skip_word(const char *at) {
    while (is_word_part(*at)) at++;
    return at;
}

static const char *skip_number(const char *at) {
    at = skip_digits(at);
    if (*at == '.') at = skip_digits(at + 1);
    if (*at != 'e' && *at != 'E') return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return cn_is_digit((uint8_t)*exponent) ? skip_digits(exponent) : at;
}

static const char *scan_quoted(const char *at, cn_token_kind kind, cn_token_kind *out) {
    char quote = *at;
    for (at++; *at; at++) {
        if (*at != quote) continue;
        if (*++at == quote) continue;
        *out = kind;
        return at;
    }
    *out = CN_TOKEN_UNCLOSED;
    return at;
}

/* Returns the end of the token that starts at `at`. */
static const char *scan(const char *at, cn_token_kind *kind) {
    *kind = CN_TOKEN_END;
    if (!*at) return at;
    if (*at == '\'') return scan_quoted(at, CN_TOKEN_TEXT, kind);
    if (*at == '`' || *at == '"') return scan_quoted(at, CN_TOKEN_QUOTED_NAME, kind);
    if ((*at == 'x' || *at == 'X') && at[1] == '\'') return scan_quoted(at + 1, CN_TOKEN_HEX, kind);
    if (cn_is_digit((uint8_t)at[*at == '.'])) {
        const char *end = skip_number(at);
        *kind = is_word_part(*end) ? CN_TOKEN_WORD : CN_TOKEN_NUMBER; /* a name may start with digits */
        return skip_word(end);
    }
    *kind = is_word_part(*at) ? CN_TOKEN_WORD : CN_TOKEN_SYMBOL;
    if (*kind == CN_TOKEN_WORD) return skip_word(at);
    bool pair = (strchr("<>!=", *at) && at[1] == '=') || (*at == '<' && at[1] == '>');
    return at + 1 + pair;
}

void cn_lexer_advance(cn_lexer *lexer) {
    const char *at = lexer->previous_end = lexer->start + lexer->size;
    at += strspn(at, " \t\r\n\f\v");
    lexer->start = at;
    lexer->size = (size_t)(scan(at, &lexer->kind) - at);
}

cn_lexer cn_lexer_over(const char *source) {
    cn_lexer lexer = {.source = source, .start = source};
    cn_lexer_advance(&lexer);
    return lexer;
}

bool cn_lexer_is(const cn_lexer *lexer, const char *token) {
    return (lexer->kind == CN_TOKEN_WORD || lexer->kind == CN_TOKEN_SYMBOL) &&
           cn_equal_ignoring_case((cn_bytes){(const uint8_t *)lexer->start, lexer->size}, token);
}

bool cn_lexer_accept(cn_lexer *lexer, const char *token) {
    if (!cn_lexer_is(lexer, token)) return false;
    cn_lexer_advance(lexer);
    return true;
}

cenote_status cn_lexer_expect(cn_lexer *lexer, const char *token, cenote_error *err) {
    if (cn_lexer_accept(lexer, token)) return CENOTE_OK;
    char quoted[32];
    (void)snprintf(quoted, sizeof quoted, "'%s'", token);
    return cn_lexer_unexpected(lexer, quoted, err);
}

const char *cn_lexer_take(cn_lexer *lexer, cn_arena *arena) {
    size_t prefix = lexer->kind == CN_TOKEN_HEX, size = lexer->size - prefix;
    char *text = cn_arena_copy(arena, lexer->start + prefix, size);
    if (text && (lexer->kind == CN_TOKEN_QUOTED_NAME || lexer->kind == CN_TOKEN_TEXT || lexer->kind == CN_TOKEN_HEX)) {
        char quote = text[0];
        size_t kept = 0;
        for (size_t i = 1; i + 1 < size; i++) {
            i += text[i] == quote;
            text[kept++] = text[i];
        }
        text[kept] = '\0';
    }
    cn_lexer_advance(lexer);
    return text;
}

size_t cn_lexer_position(const cn_lexer *lexer) {
    size_t position = 1;
    for (const char *at = lexer->source; at < lexer->start; at++) position += ((uint8_t)*at & 0xc0) != 0x80;
    return position;
}

void cn_lexer_describe_failure(const cn_lexer *lexer, const char *expected, cenote_error *err) {
    size_t position = cn_lexer_position(lexer);
    if (lexer->kind == CN_TOKEN_UNCLOSED)
        cn_error_set(err, CENOTE_INVALID, "the quote at position %zu is never closed", position);
    else if (lexer->kind == CN_TOKEN_END)
        cn_error_set(err, CENOTE_INVALID, "expected %s at position %zu, found the end", expected, position);
    else
        cn_error_set(err, CENOTE_INVALID, "expected %s at position %zu, found \"%s\"", expected, position,
                     cn_text_excerpt((cn_bytes){(const uint8_t *)lexer->start, lexer->size}).text);
}

void cn_sql_quote(cn_bytes text, char quote, cn_buffer *out) {
    cn_buffer_append_byte(out, (uint8_t)quote);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == (uint8_t)quote) cn_buffer_append_byte(out, (uint8_t)quote);
        cn_buffer_append_byte(out, text.data[i]);
    }
    cn_buffer_append_byte(out, (uint8_t)quote);
}
