/* spelling.h: rewrites numbers and dates as people spell them into the one form that column/value_text.h parses. */
#ifndef CN_FORMAT_TEXT_SPELLING_H
#define CN_FORMAT_TEXT_SPELLING_H

#include "column/ascii.h"

typedef enum { CN_ORDER_UNKNOWN, CN_ORDER_DAY_FIRST, CN_ORDER_MONTH_FIRST } cn_date_order;

/* How one column is spelled. All-zero reads only what can mean just one thing. */
typedef struct {
    char decimal_mark; /* '.', ',' or 0 */
    cn_date_order date_order;
    const char *date_format; /* or NULL */
} cn_spelling;

typedef struct {
    uint8_t data[96 + CN_PADDING];
    size_t size;
} cn_respelled;
static inline cn_bytes cn_respelled_bytes(const cn_respelled *text) { return (cn_bytes){text->data, text->size}; }

/* Without the spaces and tabs around it. */
static inline cn_bytes cn_trim(cn_bytes text) {
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t')) text.data++, text.size--;
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t')) text.size--;
    return text;
}
/* NA, N/A, #N/A, NULL or \N. */
bool cn_is_null_word(cn_bytes text);

/* False unless the text is a number with this decimal mark and, if it has any, well-placed thousands separators. */
bool cn_respell_number(cn_bytes text, char decimal_mark, cn_respelled *out);

/* Both read a date that a time may follow. The first knows the usual spellings, and takes 1/2/2024 in the given order,
 * which is not CN_ORDER_UNKNOWN. The second follows a format. */
bool cn_respell_date(cn_bytes text, cn_date_order order, cn_respelled *out);
bool cn_respell_date_as(cn_bytes text, const char *format, cn_respelled *out);
/* H:MM[:SS], perhaps with a fraction, AM or PM, and a zone. */
bool cn_respell_time(cn_bytes text, cn_respelled *out);
CN_CHECKED cenote_status cn_date_format_check(const char *format, cenote_error *err);

#endif
