/* help.h: the help texts, which are made from the declarations of commands and flags. */
#ifndef CN_CLI_HELP_H
#define CN_CLI_HELP_H

#include "cli/commands.h"

/* Lists the commands of one family, or all of them if `family` is NULL. */
void cn_help_overview(FILE *out, const char *family);
void cn_help_command(FILE *out, const cn_command *command);

#endif
