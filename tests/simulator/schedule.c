/* schedule.c: processes are coroutines on one thread. In a step they either take turns at random, or the first stalls
 * before one of its calls until the others have ended or have to wait for it. */
#include "world.h"

#include <ucontext.h>

#define STACK_BYTES ((size_t)1 << 20)

static struct {
    ucontext_t outside, inside[SIM_PROCESSES];
    bool is_alive[SIM_PROCESSES];
    size_t count, current; /* a count of 0: no coroutine is running */
    void (*run)(sim_process *process);
    uint64_t turn_calls; /* on average; 0: the first stalls */
    uint64_t calls_to_stall;
    bool stalls_at_change;
} schedule;
static _Alignas(16) char stacks[SIM_PROCESSES][STACK_BYTES];

/* Another that is alive, if there is one; the first only as the last resort if it stalls. */
static size_t choose_next(bool spares_first) {
    size_t start = sim_below(schedule.count);
    for (size_t i = 0; i < schedule.count; i++) {
        size_t next = (start + i) % schedule.count;
        if (next != schedule.current && schedule.is_alive[next] && !(spares_first && next == 0)) return next;
    }
    return schedule.is_alive[0] ? 0 : schedule.current;
}

static void switch_to(size_t next) {
    size_t from = schedule.current;
    schedule.current = next;
    if (next != from) swapcontext(&schedule.inside[from], &schedule.inside[next]);
}

static void run_current(void) {
    schedule.run(&world.processes[schedule.current]);
    schedule.is_alive[schedule.current] = false;
    switch_to(choose_next(schedule.turn_calls == 0));
}

void sim_before_call(bool is_change) {
    if (schedule.count == 0) return;
    if (schedule.turn_calls > 0) {
        if (sim_one_in(schedule.turn_calls)) switch_to(choose_next(false));
    } else if (schedule.current == 0 && (is_change || !schedule.stalls_at_change) && schedule.calls_to_stall-- == 0) {
        switch_to(choose_next(true));
    }
}

void sim_wait(void) {
    if (schedule.count > 0) switch_to(choose_next(false));
}

static void prepare(size_t index) {
    ucontext_t *context = &schedule.inside[index];
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_BYTES};
    context->uc_link = &schedule.outside;
    makecontext(context, run_current, 0);
    schedule.is_alive[index] = true;
}

void sim_run_processes(size_t count, void (*run)(sim_process *process)) {
    static const uint64_t turns[] = {0, 0, 0, 2, 8, 24};
    if (count == 1) {
        run(world.processes);
        return;
    }
    schedule.count = count;
    schedule.current = 0;
    schedule.run = run;
    schedule.turn_calls = turns[sim_below(CN_COUNT(turns))];
    schedule.stalls_at_change = sim_one_in(2);
    schedule.calls_to_stall = sim_below(schedule.stalls_at_change ? 1 + sim_below(8) : 40);
    for (size_t i = 0; i < count; i++) prepare(i);
    swapcontext(&schedule.outside, &schedule.inside[0]);
    schedule.count = 0;
}
