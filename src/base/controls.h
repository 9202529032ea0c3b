/* controls.h: the characters that must not reach a terminal as they are. src/cli/terminal.c knows the same ones. */
#ifndef CN_BASE_CONTROLS_H
#define CN_BASE_CONTROLS_H

#include "base/buffer.h"

/* C0 and C1 controls, line and paragraph separators, and what changes the direction of the text that follows. */
static inline bool cn_controls_terminal(uint32_t code_point) {
    return code_point < ' ' || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

/* Appends lines with those characters as \uXXXX, so that JSON keeps its meaning. Line feeds and tabs stay. */
void cn_controls_escape(cn_bytes lines, cn_buffer *out);

#endif
