/* no_memory.c: preloaded into the command. Once the file $NO_MEMORY_AFTER exists, it grants $NO_MEMORY_SPARE more
 * allocations, and refuses all the rest. At the exit it prints how many were asked for since. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static long asked;

__attribute__((destructor)) static void report(void) { (void)fprintf(stderr, "allocations: %ld\n", asked); }

static bool is_refused(void) {
    const char *after = getenv("NO_MEMORY_AFTER"), *spare = getenv("NO_MEMORY_SPARE");
    int saved = errno;
    bool refused = after && spare && access(after, F_OK) == 0 && asked++ >= strtol(spare, NULL, 10);
    errno = refused ? ENOMEM : saved;
    return refused;
}

void *malloc(size_t size) { return is_refused() ? NULL : real_malloc(size); }
void *calloc(size_t nmemb, size_t size) { return is_refused() ? NULL : real_calloc(nmemb, size); }
void *realloc(void *ptr, size_t size) { return is_refused() ? NULL : real_realloc(ptr, size); }
