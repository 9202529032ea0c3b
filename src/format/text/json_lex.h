/* json_lex.h: walks JSON a token at a time. Numbers stay text, so none loses a digit.
 * I1. The text is UTF-8 and is followed by CN_PADDING readable bytes.
 * I2. The grammar is RFC 8259's, and also has the NaN and Infinity that Python writes. */
#ifndef CN_FORMAT_TEXT_JSON_LEX_H
#define CN_FORMAT_TEXT_JSON_LEX_H

#include "base/cursor.h"

typedef struct {
    cn_cursor text;
    cn_buffer unescaped, scratch; /* the second is for the lexer's user */
} cn_json_lexer;

typedef enum {
    CN_TOKEN_JSON_NULL,
    CN_TOKEN_JSON_BOOLEAN,
    CN_TOKEN_JSON_NUMBER,
    CN_TOKEN_JSON_STRING,
    CN_TOKEN_JSON_ARRAY,
    CN_TOKEN_JSON_OBJECT,
} cn_json_kind;

typedef struct {
    cn_json_kind kind;
    cn_bytes text; /* a string's content, valid until the next token; else the token as written */
} cn_json_token;

void cn_json_lexer_clear(cn_json_lexer *lexer);

/* Passes over white space, and returns the next byte or -1 at the end. */
static inline int cn_json_lex_peek(cn_json_lexer *lexer) {
    for (cn_cursor *text = &lexer->text; text->pos < text->size; text->pos++) {
        uint8_t byte = text->data[text->pos];
        if (byte > ' ' || (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')) return byte;
    }
    return -1;
}
static inline bool cn_json_lex_accept(cn_json_lexer *lexer, char byte) {
    bool found = cn_json_lex_peek(lexer) == byte;
    lexer->text.pos += found;
    return found;
}
/* Fails, saying what was expected and what stands there. */
CN_CHECKED cenote_status cn_json_lex_fail(cn_json_lexer *lexer, const char *expected, cenote_error *err);

/* Reads a whole scalar, or the opening bracket of an array or an object. */
CN_CHECKED cenote_status cn_json_lex_value(cn_json_lexer *lexer, cn_json_token *out, cenote_error *err);
/* Each moves to the value after the first `index`, or past the closing bracket, which sets `found` to false. */
CN_CHECKED cenote_status cn_json_lex_element(cn_json_lexer *lexer, size_t index, bool *found, cenote_error *err);
CN_CHECKED cenote_status cn_json_lex_member(cn_json_lexer *lexer, size_t index, bool *found, cn_bytes *key,
                                            cenote_error *err);
/* If the token just read opens an array or an object, passes over the rest and widens the token's text to all of it. */
CN_CHECKED cenote_status cn_json_lex_finish(cn_json_lexer *lexer, cn_json_token *token, cenote_error *err);

#endif
