/* main.c: libFuzzer's way in. CENOTE_FUZZ_TARGET names the target; without it, the program lists them. */
#include "fuzz.h"

#include <stdio.h>

/* libFuzzer's C++ library finds these by name. */
int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *chosen;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    const char *name = getenv("CENOTE_FUZZ_TARGET");
    for (chosen = fuzz_targets; chosen->name; chosen++) {
        if (!name) puts(chosen->name);
        if (name && strcmp(name, chosen->name) == 0) return 0;
    }
    if (name) (void)fprintf(stderr, "there is no fuzz target '%s'\n", name);
    exit(name ? 2 : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cenote_error error;
    (void)fuzz_try(chosen, (cn_bytes){data, size}, &error);
    return 0;
}
