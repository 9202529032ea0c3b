/* zone.c: reads TZif files (RFC 8536): a list of transitions, and a POSIX rule for the years after the last.
 * The C library can only do this through the process's one TZ variable, which a library must leave alone. */
#include "format/orc/zone.h"

#include "base/cursor.h"
#include "column/value_text.h"

#include <stdio.h>

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    HEADER_BYTES = 44,
    TYPE_BYTES = 6,
    MAX_FILE_BYTES = 64 << 10,
    MAX_NAME_BYTES = 64
};
#define YEAR_1900 INT64_C(-2208988800)
/* Rules are not followed past about the year 100,000, so that dates cannot overflow. */
#define LAST_RULED_SECOND (INT64_C(3) << 40)

/* The given weekday of a week of the month, where week 5 is the last. */
typedef struct {
    int month, week, weekday;
    int64_t seconds;
} change_day;

struct cn_zone {
    const uint8_t *times, *type_indexes, *types;
    size_t count;
    bool as_java, has_rule, has_summer;
    int64_t standard, summer;
    change_day summer_start, summer_end;
};

static int parse_digits(const char **text) {
    int number = 0;
    for (int count = 0; count < 4 && **text >= '0' && **text <= '9'; count++) number = number * 10 + *(*text)++ - '0';
    return number;
}

static bool take(const char **text, char wanted) {
    if (**text != wanted) return false;
    ++*text;
    return true;
}

/* [+-]h[:m[:s]] */
static int64_t parse_clock(const char **text) {
    bool negative = !take(text, '+') && take(text, '-');
    int64_t seconds = (int64_t)parse_digits(text) * HOUR;
    for (int unit = 60; unit && take(text, ':'); unit /= 60) seconds += parse_digits(text) * unit;
    return negative ? -seconds : seconds;
}

static void skip_abbreviation(const char **text) {
    if (take(text, '<')) {
        *text += strcspn(*text, ">");
        take(text, '>');
    } else {
        *text += strcspn(*text, "+-0123456789,\n");
    }
}

static bool parse_change(const char **text, change_day *out) {
    if (!take(text, ',') || !take(text, 'M')) return false;
    out->month = parse_digits(text);
    out->week = take(text, '.') ? parse_digits(text) : 0;
    out->weekday = take(text, '.') ? parse_digits(text) : 7;
    out->seconds = take(text, '/') ? parse_clock(text) : 2 * HOUR;
    return out->month >= 1 && out->month <= 12 && out->week >= 1 && out->week <= 5 && out->weekday <= 6;
}

/* Such as "PST8PDT,M3.2.0,M11.1.0", where offsets count westward. Without one, the last transition holds. */
static void parse_rule(const char *text, cn_zone *zone) {
    if (!take(&text, '\n') || *text == '\n') return;
    skip_abbreviation(&text);
    zone->standard = -parse_clock(&text);
    zone->has_rule = *text == '\n';
    if (zone->has_rule) return;
    skip_abbreviation(&text);
    zone->summer = *text == ',' ? zone->standard + HOUR : -parse_clock(&text);
    zone->has_rule = zone->has_summer =
        parse_change(&text, &zone->summer_start) && parse_change(&text, &zone->summer_end);
}

static cenote_status parse_block(cn_cursor *cursor, uint64_t time_bytes, cn_zone *zone, cenote_error *err) {
    const uint8_t *header, *rest;
    CN_TRY(cn_cursor_take(cursor, HEADER_BYTES, &header, err));
    uint64_t flags = (uint64_t)cn_load_be32(header + 20) + cn_load_be32(header + 24), leaps = cn_load_be32(header + 28);
    uint64_t type_count = cn_load_be32(header + 36), letters = cn_load_be32(header + 40);
    zone->count = cn_load_be32(header + 32);
    if (memcmp(header, "TZif", 4) != 0 || type_count == 0) return cn_fail(err, CENOTE_CORRUPT, "not a TZif file");
    CN_TRY(cn_cursor_take(cursor, zone->count * time_bytes, &zone->times, err));
    CN_TRY(cn_cursor_take(cursor, zone->count, &zone->type_indexes, err));
    CN_TRY(cn_cursor_take(cursor, type_count * TYPE_BYTES, &zone->types, err));
    for (size_t i = 0; i < zone->count; i++)
        if (zone->type_indexes[i] >= type_count) return cn_fail(err, CENOTE_CORRUPT, "a transition has no type");
    return cn_cursor_take(cursor, letters + leaps * (time_bytes + 4) + flags, &rest, err);
}

static cenote_status read_database(const char *name, cn_arena *arena, cn_zone *zone, cenote_error *err) {
    const char *directory = getenv("TZDIR"), *path;
    CN_SET(path, cn_arena_printf(arena, "%s/%s", directory && *directory ? directory : "/usr/share/zoneinfo", name),
           err);
    CN_AUTO_FREE uint8_t *bytes = NULL;
    CN_SET(bytes, malloc(MAX_FILE_BYTES), err);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the writer's time zone %s is unknown here: install tzdata, for %s",
                       name, path);
    cn_cursor cursor = {.size = fread(bytes, 1, MAX_FILE_BYTES, file)};
    fclose(file);
    CN_SET(cursor.data, cn_arena_copy(arena, bytes, cursor.size), err);
    /* The first block repeats the second with narrower times. */
    CN_TRY(cn_context(parse_block(&cursor, 4, zone, err), err, "%s", path));
    CN_TRY(cn_context(parse_block(&cursor, 8, zone, err), err, "%s", path));
    parse_rule((const char *)cursor.data + cursor.pos, zone);
    return CENOTE_OK;
}

/* Java's short names that the database lacks. */
static const char *database_name(const char *name) {
    static const char *const names[][2] = {
        {"PST", "America/Los_Angeles"}, {"CST", "America/Chicago"}, {"CTT", "Asia/Shanghai"},
        {"JST", "Asia/Tokyo"},          {"IST", "Asia/Kolkata"},    {"ECT", "Europe/Paris"},
    };
    for (size_t i = 0; i < CN_COUNT(names); i++)
        if (strcmp(name, names[i][0]) == 0) return names[i][1];
    return name;
}

cenote_status cn_zone_load(cn_bytes name, bool as_java, cn_arena *arena, const cn_zone **out, cenote_error *err) {
    static const char *const utc_names[] = {"", "UTC", "GMT", "Etc/UTC", "Etc/GMT", "Z"};
    *out = NULL;
    for (size_t i = 0; i < CN_COUNT(utc_names); i++)
        if (cn_bytes_equal(name, cn_bytes_of(utc_names[i]))) return CENOTE_OK;
    const char *text;
    CN_SET(text, cn_arena_copy(arena, name.data, name.size), err);
    /* Without dots, a name cannot lead out of the database. */
    if (name.size > MAX_NAME_BYTES ||
        strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-:") != name.size)
        return cn_fail(err, CENOTE_CORRUPT, "'%s' is not the name of a time zone", cn_text_excerpt(name).text);
    cn_zone *zone;
    CN_NEW(zone, arena, 1, err);
    zone->as_java = as_java;
    if (cn_starts_with(text, "GMT+") || cn_starts_with(text, "GMT-")) {
        text += strlen("GMT");
        zone->standard = parse_clock(&text);
        zone->has_rule = true;
    } else {
        CN_TRY(read_database(database_name(text), arena, zone, err));
    }
    *out = zone;
    return CENOTE_OK;
}

/* In local seconds. */
static int64_t change_time(change_day change, int32_t year) {
    int64_t first = cn_date_to_days((cn_date){year, change.month, 1});
    int64_t day = first + cn_floor_mod(change.weekday - (first + 4), 7) + 7 * (change.week - 1);
    if (cn_date_from_days(day).month != change.month) day -= 7;
    return day * DAY + change.seconds;
}

/* Narrows `span` to the changes on both sides of `seconds`. */
static cn_zone_span follow_rule(const cn_zone *zone, int64_t seconds, cn_zone_span span) {
    span.offset_seconds = zone->standard;
    if (!zone->has_summer) return span;
    if (seconds >= LAST_RULED_SECOND || seconds < YEAR_1900) return (cn_zone_span){seconds, seconds, zone->standard};
    int64_t latest = INT64_MIN;
    int32_t year = cn_date_from_days(cn_floor_div(seconds, DAY)).year;
    for (int i = 0; i < 6; i++) {
        bool starts = i % 2;
        int64_t time = starts ? change_time(zone->summer_start, year - 1 + i / 2) - zone->standard
                              : change_time(zone->summer_end, year - 1 + i / 2) - zone->summer;
        if (time > seconds) span.end = CN_MIN(span.end, time);
        if (time > seconds || time < latest) continue;
        latest = time;
        span.offset_seconds = starts ? zone->summer : zone->standard;
    }
    span.first = CN_MAX(span.first, latest);
    return span;
}

static int64_t transition_time(const cn_zone *zone, size_t index) {
    return (int64_t)cn_load_be64(zone->times + 8 * index);
}

cn_zone_span cn_zone_at(const cn_zone *zone, int64_t seconds) {
    bool starts_in_1900 = zone->as_java && zone->has_rule;
    if (starts_in_1900 && seconds < YEAR_1900) return (cn_zone_span){INT64_MIN, YEAR_1900, zone->standard};
    size_t low = 0;
    for (size_t high = zone->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (transition_time(zone, middle) <= seconds)
            low = middle + 1;
        else
            high = middle;
    }
    cn_zone_span span = {low ? transition_time(zone, low - 1) : INT64_MIN,
                         low < zone->count ? transition_time(zone, low) : INT64_MAX, 0};
    if (starts_in_1900) span.first = CN_MAX(span.first, YEAR_1900);
    if (low == zone->count && zone->has_rule) return follow_rule(zone, seconds, span);
    span.offset_seconds = (int32_t)cn_load_be32(zone->types + TYPE_BYTES * (low ? zone->type_indexes[low - 1] : 0));
    return span;
}
