/* generate.h: the man page and the shells' completion, written from the commands' declarations. */
#ifndef CN_CLI_GENERATE_H
#define CN_CLI_GENERATE_H

#include "cli/commands.h"

#include <stdio.h>

void cn_generate_manual(FILE *out);
void cn_generate_bash(FILE *out);
void cn_generate_zsh(FILE *out);

#endif
