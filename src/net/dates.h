/* dates.h: the spellings of time that HTTP and the object stores use. Times are milliseconds since 1970 UTC. */
#ifndef CN_NET_DATES_H
#define CN_NET_DATES_H

#include "base/error.h"

typedef enum {
    CN_DATE_HTTP,    /* Fri, 02 Jan 2026 03:04:05 GMT */
    CN_DATE_COMPACT, /* 20260102T030405Z */
    CN_DATE_ISO,     /* 2026-01-02T03:04:05.000Z; on parsing, any fraction or none, and "Z" or an offset */
} cn_date_style;

typedef struct {
    char text[32];
} cn_date_text;
/* A time outside the years 1970 to 9999 is clamped to them. */
cn_date_text cn_wire_date(int64_t time_ms, cn_date_style style);
/* False if `text` is NULL or anything else. */
bool cn_wire_date_parse(const char *text, cn_date_style style, int64_t *out_ms);

#endif
