/* spelling.h: help with a mistyped command, flag or choice. The library suggests its own names. */
#ifndef CN_CLI_SPELLING_H
#define CN_CLI_SPELLING_H

#include "cli/support.h"

/* Finds the name that a mistyped word most likely meant: set `word`, offer each name, then read `best`. */
typedef struct {
    const char *word;
    const char *best; /* NULL if no name is close */
    size_t distance;
} cn_cli_nearest;
void cn_cli_nearest_offer(cn_cli_nearest *nearest, const char *name);
/* The end of a message: "; did you mean 'NAME'?", or nothing. */
const char *cn_cli_suggestion(cn_cli_heap *heap, const cn_cli_nearest *nearest);

#endif
