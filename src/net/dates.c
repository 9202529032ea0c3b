/* dates.c: formats and parses wire dates, whatever the locale. */
#include "net/dates.h"

#include <stdio.h>
#include <time.h>

#define LAST_MS INT64_C(253402300799999)

static const char weekdays[] = "SunMonTueWedThuFriSat", months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

cn_date_text cn_wire_date(int64_t time_ms, cn_date_style style) {
    time_ms = CN_MIN(CN_MAX(time_ms, 0), LAST_MS);
    struct tm parts;
    gmtime_r(&(time_t){time_ms / 1000}, &parts);
    cn_date_text out = {0};
    if (style == CN_DATE_HTTP) {
        (void)strftime(out.text, sizeof out.text, "www, %d mmm %Y %H:%M:%S GMT", &parts);
        memcpy(out.text, weekdays + (size_t)parts.tm_wday * 3, 3);
        memcpy(out.text + strlen("www, dd "), months + (size_t)parts.tm_mon * 3, 3);
    } else if (style == CN_DATE_COMPACT) {
        (void)strftime(out.text, sizeof out.text, "%Y%m%dT%H%M%SZ", &parts);
    } else {
        size_t size = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
        (void)snprintf(out.text + size, sizeof out.text - size, ".%03dZ", (int)(time_ms % 1000));
    }
    return out;
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

/* In `pattern` the letters y, o, d, h, i and s take a digit of year, month, day, hour, minute and second, "?" takes
 * any character, and the rest take themselves. Returns what follows, or NULL. */
static const char *match(const char *text, const char *pattern, struct tm *parts) {
    static const char letters[] = "yodhis";
    int *fields[] = {&parts->tm_year, &parts->tm_mon, &parts->tm_mday, &parts->tm_hour, &parts->tm_min, &parts->tm_sec};
    for (; *pattern; pattern++, text++) {
        const char *letter = strchr(letters, *pattern);
        if (!*text || (letter ? !is_digit(*text) : *pattern != '?' && *pattern != *text)) return NULL;
        if (letter) *fields[letter - letters] = *fields[letter - letters] * 10 + (*text - '0');
    }
    return text;
}

/* Reads a fraction and a zone into what they add to the time. */
static const char *match_iso_tail(const char *text, int64_t *extra_ms) {
    if (*text == '.') {
        text++;
        for (int64_t weight = 100; is_digit(*text); text++, weight /= 10) *extra_ms += weight * (*text - '0');
    }
    if (*text == 'Z') return text + 1;
    if (*text != '+' && *text != '-') return NULL;
    struct tm zone = {0};
    const char *rest = match(text + 1, "hh:ii", &zone);
    *extra_ms += (int64_t)(zone.tm_hour * 60 + zone.tm_min) * (*text == '+' ? -60000 : 60000);
    return rest;
}

bool cn_wire_date_parse(const char *text, cn_date_style style, int64_t *out_ms) {
    static const char *const patterns[] = {"???, dd ??? yyyy hh:ii:ss ???", "yyyyooddThhiissZ", "yyyy-oo-ddThh:ii:ss"};
    struct tm parts = {0};
    int64_t extra_ms = 0;
    const char *rest = text ? match(text, patterns[style], &parts) : NULL;
    if (rest && style == CN_DATE_ISO) rest = match_iso_tail(rest, &extra_ms);
    if (!rest || *rest) return false;
    if (style == CN_DATE_HTTP) {
        if (strcmp(rest - 3, "GMT") != 0 && strcmp(rest - 3, "UTC") != 0) return false;
        for (size_t month = 0; month < 12; month++)
            if (memcmp(text + strlen("www, dd "), months + month * 3, 3) == 0) parts.tm_mon = (int)month + 1;
    }
    parts.tm_year -= 1900;
    parts.tm_mon -= 1;
    struct tm given = parts;
    int64_t seconds = timegm(&parts); /* carries fields that are out of range, which the comparison then shows */
    if (parts.tm_mon != given.tm_mon || parts.tm_mday != given.tm_mday || parts.tm_hour != given.tm_hour ||
        parts.tm_min != given.tm_min)
        return false;
    *out_ms = seconds * 1000 + extra_ms;
    return true;
}
