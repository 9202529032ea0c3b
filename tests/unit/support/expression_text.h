/* expression_text.h: writes an expression back as SQL, so that the parser can be checked by a round trip. */
#ifndef TESTS_SUPPORT_EXPRESSION_TEXT_H
#define TESTS_SUPPORT_EXPRESSION_TEXT_H

#include "base/buffer.h"
#include "column/expression.h"

/* Appends SQL that parses to an expression with the same meaning. Fails if it is too deep to parse. */
CN_CHECKED cenote_status expression_text(const cn_expression *expression, cn_buffer *out, cenote_error *err);

#endif
