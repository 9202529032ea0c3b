/* nearest.c: compares words by their edit distance. */
#include "base/nearest.h"

#include <stdio.h>

#define LONGEST_COMPARED 64

/* Letter case and the choice of separator are slips that cost nothing. */
static uint8_t folded(uint8_t c) {
    if (c == '_' || c == '.') return '-';
    return c >= 'A' && c <= 'Z' ? (uint8_t)(c - 'A' + 'a') : c;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(cn_bytes a, cn_bytes b) {
    if (a.size > LONGEST_COMPARED || b.size > LONGEST_COMPARED) return SIZE_MAX;
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b.size; j++) cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a.size; i++) {
        cost[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= b.size; j++) {
            int replaced = cost[i - 1][j - 1] + (folded(a.data[i - 1]) != folded(b.data[j - 1]));
            int skipped = CN_MIN(cost[i - 1][j], cost[i][j - 1]) + 1, best = CN_MIN(replaced, skipped);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = CN_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.size][b.size];
}

cn_nearest cn_nearest_to(cn_bytes word) { return (cn_nearest){.word = word, .too_far = (word.size + 1) / 3 + 1}; }

void cn_nearest_offer(cn_nearest *nearest, const char *name) {
    size_t distance = edit_distance(nearest->word, cn_bytes_of(name));
    if (distance >= nearest->too_far) return;
    nearest->too_far = distance;
    nearest->best = name;
}

const char *cn_nearest_name(cn_names names, const char *word) {
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(word));
    for (size_t i = 0; i < names.count; i++) cn_nearest_offer(&nearest, names.items[i]);
    return nearest.best;
}

cenote_status cn_suggest(cenote_status status, const char *name, cenote_error *err) {
    if (!name || !err) return status;
    size_t size = strlen(err->message), room = sizeof err->message - size;
    if ((size_t)snprintf(err->message + size, room, "; did you mean '%s'?", name) >= room) err->message[size] = '\0';
    return status;
}
