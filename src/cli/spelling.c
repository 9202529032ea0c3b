/* spelling.c: compares words by their edit distance. */
#include "cli/spelling.h"

#include <ctype.h>

enum { LONGEST_WORD = 40 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_size; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        for (size_t j = 1; j <= b_size; j++) {
            size_t best = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]);
            best = smaller(best, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}

void cn_cli_nearest_offer(cn_cli_nearest *nearest, const char *name) {
    size_t word_size = strlen(nearest->word), name_size = strlen(name);
    if (word_size > LONGEST_WORD || name_size > LONGEST_WORD) return;
    size_t distance = edit_distance(nearest->word, word_size, name, name_size);
    bool abbreviates = word_size >= 3 && strncmp(name, nearest->word, word_size) == 0;
    if (abbreviates) distance = smaller(distance, 1);
    if (distance > (word_size + 2) / 3 || (nearest->best && distance >= nearest->distance)) return;
    nearest->best = name;
    nearest->distance = distance;
}

const char *cn_cli_suggestion(cn_cli_heap *heap, const cn_cli_nearest *nearest) {
    return nearest->best ? cn_cli_printf(heap, "; did you mean '%s'?", nearest->best) : "";
}
