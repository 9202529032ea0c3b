/* quantities.h: numbers and ages, as flags and the config file spell them. */
#ifndef CN_CLI_QUANTITIES_H
#define CN_CLI_QUANTITIES_H

#include "cli/support.h"

/* Digits only; false for other text or a number that is too large. */
bool cn_cli_parse_number(const char *text, int64_t *out);
/* A number and a unit: "500ms", "90 s", "5min", "12h", "7 days", "2w". Only 0 needs no unit. */
bool cn_cli_parse_age(const char *text, int64_t *out_ms);

#endif
