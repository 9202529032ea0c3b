/* canonical.c: filters, sorts and joins parameters and headers. */
#include "net/canonical.h"

#include "net/encoding.h"

#include <strings.h>

typedef struct {
    char *name;
    const char *value;
    size_t rank; /* orders equal names before their values do */
} sortable;

static int compare(const void *left, const void *right) {
    const sortable *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (order == 0) order = CN_COMPARE(a->rank, b->rank);
    return order ? order : strcmp(a->value, b->value);
}

static char *copy_parameter(cn_arena *arena, const char *text, bool encode) {
    if (!encode) return cn_arena_text(arena, text);
    CN_AUTO(cn_buffer) encoded = {0};
    cn_url_encode(&encoded, text, CN_URL_PART);
    return encoded.failed ? NULL : cn_arena_text(arena, cn_buffer_text(&encoded));
}

cenote_status cn_canonical_query(const cn_pairs *query, cn_canonical_rules rules, cn_buffer *out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    sortable *items;
    CN_NEW(items, &arena, query->count, err);
    size_t count = 0;
    for (size_t i = 0; i < query->count; i++) {
        cn_pair pair = query->items[i];
        if (rules.covers && !rules.covers(pair.name, rules.argument)) continue;
        CN_SET(items[count].name, copy_parameter(&arena, pair.name, rules.encode), err);
        CN_SET(items[count].value, copy_parameter(&arena, pair.value, rules.encode), err);
        count++;
    }
    qsort(items, count, sizeof *items, compare);
    for (size_t i = 0; i < count; i++) {
        bool bare = rules.bare_flags && !items[i].value[0];
        cn_buffer_printf(out, "%s%s%s%s", i ? "&" : "", items[i].name, bare ? "" : "=", items[i].value);
    }
    return cn_buffer_check(out, err);
}

static void append_trimmed(cn_buffer *out, const char *value, bool collapse_spaces) {
    for (value += strspn(value, " \t"); *value;) {
        size_t word = strcspn(value, " \t"), gap = strspn(value + word, " \t");
        cn_buffer_append(out, value, word);
        if (value[word + gap]) cn_buffer_append(out, collapse_spaces ? " " : value + word, collapse_spaces ? 1 : gap);
        value += word + gap;
    }
}

cenote_status cn_canonical_headers(const cn_pairs *headers, cn_canonical_rules rules, cn_buffer *out, cn_buffer *names,
                                   cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    sortable *items;
    CN_NEW(items, &arena, headers->count, err);
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++) {
        sortable item = {.value = headers->items[i].value, .rank = i};
        CN_SET(item.name, cn_arena_text(&arena, headers->items[i].name), err);
        for (char *letter = item.name; *letter; letter++)
            if (*letter >= 'A' && *letter <= 'Z') *letter |= 0x20;
        if (!rules.covers || rules.covers(item.name, rules.argument)) items[count++] = item;
    }
    qsort(items, count, sizeof *items, compare);
    for (size_t i = 0; i < count; i++) {
        bool is_first = i == 0 || strcmp(items[i - 1].name, items[i].name) != 0;
        bool is_last = i + 1 == count || strcmp(items[i + 1].name, items[i].name) != 0;
        if (is_first) cn_buffer_printf(out, "%s:", items[i].name);
        if (is_first && names) cn_buffer_printf(names, "%s%s", i ? ";" : "", items[i].name);
        append_trimmed(out, items[i].value, rules.collapse_spaces);
        cn_buffer_append_byte(out, is_last ? '\n' : ',');
    }
    if (names) CN_TRY(cn_buffer_check(names, err));
    return cn_buffer_check(out, err);
}

bool cn_name_is_listed(const char *name, const void *list) {
    size_t size = strlen(name);
    for (const char *item = list; item && *item;) {
        size_t item_size = strcspn(item, ";");
        if (item_size == size && strncasecmp(item, name, size) == 0) return true;
        item += item_size + (item[item_size] == ';');
    }
    return false;
}
