// scheduler.c: see scheduler.h.
#include "scheduler.h"

#include "core/base.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 20, LOCALS_BYTES = 64, PLACE_COUNT = 1 << 13 };

struct fiber {
    struct fiber *next;
    ucontext_t context;
    struct os_stack stack;
    os_thread_main *run;
    void *argument;
    void (*at_exit)(void);
    const uint32_t *awaited; // Null if it can run.
    uint64_t wake_at_ns;
    uint32_t has_ended;
    uint64_t share;     // How often it is chosen.
    uint64_t stop_odds; // In 2^32, at a place's first visit. At the nth they are an nth of that.
    char locals[LOCALS_BYTES];
};

extern char locals_start[] __asm__("__start_thread_locals");
extern char locals_end[] __asm__("__stop_thread_locals");

static struct fiber first_fiber = {.share = 1}, *current = &first_fiber;
static uint64_t random_state, now_ns = SECOND, point_ns, points_left, switch_count;
static uint32_t visits[PLACE_COUNT];
static bool is_held;

static uint64_t next_random(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return random_state >> 32;
}

uint64_t scheduler_random(uint64_t bound)
{
    return next_random() * bound >> 32;
}

static uint64_t power_of_two(unsigned least, unsigned most)
{
    return UINT64_C(1) << (least + scheduler_random(most - least + 1));
}

// These ranges found deliberate races soonest.
static void deal_to(struct fiber *fiber)
{
    fiber->share = power_of_two(0, 16);
    fiber->stop_odds = power_of_two(28, 36);
}

static void deal_shares(void)
{
    for (struct fiber *fiber = &first_fiber; fiber; fiber = fiber->next)
        deal_to(fiber);
    points_left = power_of_two(9, 16);
    point_ns = power_of_two(0, 7);
}

// Null if none can run, leaving out `other_than`.
static struct fiber *choose(const struct fiber *other_than)
{
    struct fiber *chosen = NULL;
    uint64_t total = 0;
    for (struct fiber *fiber = &first_fiber; fiber; fiber = fiber->next) {
        if (fiber->awaited && fiber->wake_at_ns <= now_ns)
            fiber->awaited = NULL;
        if (fiber->awaited || fiber == other_than)
            continue;
        total += fiber->share;
        if (scheduler_random(total) < fiber->share)
            chosen = fiber;
    }
    return chosen;
}

static void switch_to(struct fiber *fiber)
{
    struct fiber *from = current;
    if (!fiber || fiber == from)
        return;
    switch_count++;
    memcpy(from->locals, locals_start, (size_t)(locals_end - locals_start));
    memcpy(locals_start, fiber->locals, (size_t)(locals_end - locals_start));
    current = fiber;
    CHECK(swapcontext(&from->context, &fiber->context) == 0);
}

NOINLINE uintptr_t scheduler_point(uintptr_t result)
{
    const uintptr_t place = (uintptr_t)__builtin_return_address(0) - (uintptr_t)scheduler_point;
    if (is_held)
        return result;
    now_ns += point_ns;
    if (--points_left == 0)
        deal_shares();
    const uint64_t count = ++visits[place / 5 % PLACE_COUNT]; // A call takes five bytes.
    if (next_random() * count < current->stop_odds)
        switch_to(choose(current));
    return result;
}

void scheduler_hold(bool on)
{
    is_held = on;
}

void scheduler_yield(void)
{
    scheduler_point(0);
    switch_to(choose(current));
}

// Every fiber is asleep, so time passes until one wakes.
static void skip_ahead(void)
{
    uint64_t soonest_ns = OS_FOREVER;
    for (const struct fiber *fiber = &first_fiber; fiber; fiber = fiber->next)
        soonest_ns = min_size(soonest_ns, fiber->wake_at_ns);
    if (soonest_ns == OS_FOREVER)
        fatal("deadlock: every thread waits for another");
    now_ns = soonest_ns;
}

static void sleep_on(const uint32_t *word, uint64_t timeout_ns)
{
    current->awaited = word;
    current->wake_at_ns = timeout_ns == OS_FOREVER ? OS_FOREVER : now_ns + timeout_ns;
    struct fiber *next;
    while (!(next = choose(NULL)))
        skip_ahead();
    switch_to(next);
}

void scheduler_wait(const uint32_t *word, uint32_t expected, uint64_t timeout_ns)
{
    const bool returns_early = scheduler_random(64) == 0;
    if (*word == expected && !returns_early)
        sleep_on(word, timeout_ns);
}

void scheduler_wake(const uint32_t *word, unsigned count)
{
    uint64_t sleeper_count = 0;
    for (const struct fiber *fiber = &first_fiber; fiber; fiber = fiber->next)
        sleeper_count += fiber->awaited == word;
    for (struct fiber *fiber = &first_fiber; fiber; fiber = fiber->next) {
        if (fiber->awaited == word && scheduler_random(sleeper_count--) < count) {
            fiber->awaited = NULL;
            count--;
        }
    }
}

static void run_current(void)
{
    static const uint32_t never;
    current->run(current->argument);
    if (current->at_exit)
        current->at_exit();
    current->has_ended = true;
    scheduler_wake(&current->has_ended, 1);
    sleep_on(&never, OS_FOREVER);
}

struct fiber *scheduler_start(os_thread_main *run, void *argument)
{
    struct fiber *fiber = malloc(sizeof *fiber);
    char *stack = os_reserve(STACK_BYTES); // Zeroed, since a stale word there could be a root.
    CHECK(fiber && stack && os_commit(stack, STACK_BYTES));
    *fiber = (struct fiber){.next = first_fiber.next,
                            .stack = {stack, stack + STACK_BYTES},
                            .run = run,
                            .argument = argument};
    deal_to(fiber);
    CHECK(getcontext(&fiber->context) == 0);
    fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&fiber->context, run_current, 0);
    first_fiber.next = fiber;
    return fiber;
}

void scheduler_join(struct fiber *fiber)
{
    while (!fiber->has_ended)
        sleep_on(&fiber->has_ended, OS_FOREVER);
    struct fiber *before = &first_fiber;
    while (before->next != fiber)
        before = before->next;
    before->next = fiber->next;
    os_unreserve((char *)fiber->stack.lowest, STACK_BYTES);
    free(fiber);
}

struct fiber *scheduler_current(void)
{
    return current;
}

struct os_stack scheduler_stack(void)
{
    return current->stack;
}

void scheduler_at_exit(void (*at_exit)(void))
{
    current->at_exit = at_exit;
}

uint64_t scheduler_now_ns(void)
{
    return now_ns;
}

// The linker sends the start of the program here, so that its first thread is a fiber like the
// rest.
int start_program(int count, char **words) __asm__("__wrap_main");
int real_main(int count, char **words) __asm__("__real_main");

struct call {
    int count, status;
    char **words;
};

static void *call_main(void *state)
{
    struct call *call = state;
    call->status = real_main(call->count, call->words);
    return NULL;
}

int start_program(int count, char **words)
{
    const char *schedule = getenv("SCHEDULE");
    CHECK(schedule && locals_end - locals_start <= LOCALS_BYTES);
    random_state = strtoull(schedule, NULL, 10) * UINT64_C(0x9e3779b97f4a7c15);
    deal_shares();
    struct call call = {count, EXIT_FAILURE, words};
    scheduler_join(scheduler_start(call_main, &call));
    printf("%" PRIu64 " switches in %" PRIu64 " ns\n", switch_count, now_ns - SECOND);
    return call.status;
}
