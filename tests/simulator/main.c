/* main.c: `simulate [--from SEED] [--count N] [--failures N] [--plant BUG] [--trace]`. The last line sums up, as JSON.
 */
#include "world.h"

#include <stdio.h>

typedef struct {
    int64_t from, count, failures;
} arguments;

static bool parse(char **words, arguments *out) {
    for (; *words; words++) {
        const char *flag = *words;
        if (strcmp(flag, "--trace") == 0) {
            world.traces = true;
            continue;
        }
        const char *value = *++words;
        int64_t *number = strcmp(flag, "--from") == 0       ? &out->from
                          : strcmp(flag, "--count") == 0    ? &out->count
                          : strcmp(flag, "--failures") == 0 ? &out->failures
                                                            : NULL;
        if (!value) return false;
        if (number ? !cn_parse_int(value, number) : strcmp(flag, "--plant") != 0 || !sim_plant(value)) return false;
    }
    return true;
}

static void print_totals(int64_t failures) {
    const sim_totals *totals = &world.totals;
    printf("{\"histories\": %" PRIu64 ", \"failures\": %" PRId64 ", \"steps\": %" PRIu64 ", \"races\": %" PRIu64
           ", \"calls\": %" PRIu64 ", \"faults\": %" PRIu64 ", \"reads\": %" PRIu64 ", \"digest\": \"%016" PRIx64
           "\", \"done\": {",
           totals->histories, failures, totals->steps, totals->races, totals->calls, totals->faults, totals->reads,
           totals->digest);
    for (size_t kind = 0; kind < SIM_KINDS; kind++)
        printf("%s\"%s\": %" PRIu64, kind ? ", " : "", sim_kind_names[kind], totals->done[kind]);
    printf("}}\n");
}

int main(int count, char **words) {
    arguments given = {.from = 1, .count = 1, .failures = 1};
    int64_t failures = 0;
    if (count < 1 || !parse(words + 1, &given)) {
        fprintf(stderr, "usage: simulate [--from SEED] [--count N] [--failures N] [--plant BUG] [--trace]\n");
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    sim_world_open();
    for (int64_t seed = given.from; seed - given.from < given.count && failures < given.failures; seed++) {
        sim_play((uint64_t)seed);
        failures += world.failure[0] != '\0';
        if (world.failure[0]) printf("seed %" PRId64 ": %s\n", seed, world.failure);
    }
    print_totals(failures);
    sim_world_close();
    return failures > 0;
}
