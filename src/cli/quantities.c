/* quantities.c: parses numbers and ages. */
#include "cli/quantities.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

bool cn_cli_parse_number(const char *text, int64_t *out) {
    if (!isdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

bool cn_cli_parse_age(const char *text, int64_t *out_ms) {
    static const struct {
        const char *names[4];
        int64_t ms;
    } units[] = {{{"ms", "milli", "millisecond"}, 1},
                 {{"s", "sec", "second"}, 1000},
                 {{"m", "min", "minute"}, 60000},
                 {{"h", "hour"}, 3600000},
                 {{"d", "day"}, 86400000},
                 {{"w", "week"}, 604800000}};
    size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + strspn(text + digits, " ");
    int64_t count = digits > 0 && digits < 18 ? strtoll(text, NULL, 10) : -1;
    *out_ms = 0;
    if (count < 0 || !*unit) return count == 0;
    for (size_t i = 0; i < CN_CLI_COUNT(units); i++)
        for (const char *const *name = units[i].names; *name; name++) {
            size_t size = strlen(*name);
            if (strncasecmp(unit, *name, size) == 0 && (!unit[size] || (size > 2 && strcasecmp(unit + size, "s") == 0)))
                return !__builtin_mul_overflow(count, units[i].ms, out_ms);
        }
    return false;
}
