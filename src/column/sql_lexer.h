/* sql_lexer.h: the tokens of the SQL that types and predicates are written in. Reading a token never fails:
 * text that makes no sense becomes a token that no parser accepts. */
#ifndef CN_COLUMN_SQL_LEXER_H
#define CN_COLUMN_SQL_LEXER_H

#include "base/arena.h"

typedef enum {
    CN_TOKEN_END,
    CN_TOKEN_WORD,
    CN_TOKEN_QUOTED_NAME, /* `name` or "name" */
    CN_TOKEN_NUMBER,      /* without a sign */
    CN_TOKEN_TEXT,        /* 'text' */
    CN_TOKEN_HEX,         /* X'7f' */
    CN_TOKEN_SYMBOL,
    CN_TOKEN_UNCLOSED, /* a quote that never ends */
} cn_token_kind;

/* Stands on one token. A copy is a bookmark. */
typedef struct {
    const char *source;
    const char *previous_end;
    cn_token_kind kind;
    const char *start;
    size_t size;
} cn_lexer;

cn_lexer cn_lexer_over(const char *source);
void cn_lexer_advance(cn_lexer *lexer);
/* Whether the token is this symbol, or this upper-case keyword in any letter case. */
bool cn_lexer_is(const cn_lexer *lexer, const char *token);
/* Steps over the token if cn_lexer_is holds. */
bool cn_lexer_accept(cn_lexer *lexer, const char *token);
CN_CHECKED cenote_status cn_lexer_expect(cn_lexer *lexer, const char *token, cenote_error *err);
/* Steps over the token and gives its text, without the quotes of a name or a string. NULL if memory runs out. */
const char *cn_lexer_take(cn_lexer *lexer, cn_arena *arena);
/* The token's position in code points, from 1. */
size_t cn_lexer_position(const cn_lexer *lexer);
void cn_lexer_describe_failure(const cn_lexer *lexer, const char *expected, cenote_error *err);
/* Fails with "expected <expected> at position N, found <token>". */
static inline cenote_status cn_lexer_unexpected(const cn_lexer *lexer, const char *expected, cenote_error *err) {
    cn_lexer_describe_failure(lexer, expected, err);
    return CENOTE_INVALID;
}

/* Appends `text` between two of `quote`, which is doubled inside it. */
void cn_sql_quote(cn_bytes text, char quote, cn_buffer *out);

#endif
