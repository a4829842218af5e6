// pool.c: threads pass numbers through one work pool with few packets. Each must arrive once.
#include "core/work.h"
#include "scheduler.h"

#include <stdlib.h>

enum { THREAD_COUNT = 4, PACKET_COUNT = 4, NUMBER_COUNT = 20000 };

static struct work_pool pool;
static uintptr_t next_number;
static bool has_arrived[NUMBER_COUNT];

static void receive(struct work_stack *stack)
{
    while (stack->count > 0) {
        const uintptr_t number = stack->entries[--stack->count];
        CHECK(!has_arrived[number]);
        has_arrived[number] = true;
    }
}

static void *pass_numbers(void *unused)
{
    struct work_stack stack = {0};
    while (next_number < NUMBER_COUNT) {
        if (scheduler_random(2)) {
            stack.entries[stack.count++] = next_number++;
            work_share(&pool, &stack, 1);
        } else {
            work_fetch(&pool, &stack);
        }
        receive(&stack);
    }
    while (work_fetch(&pool, &stack))
        receive(&stack);
    return unused;
}

int main(void)
{
    struct fiber *threads[THREAD_COUNT];
    CHECK(work_pool_init(&pool, PACKET_COUNT));
    for (size_t i = 0; i < THREAD_COUNT; i++)
        threads[i] = scheduler_start(pass_numbers, NULL);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        scheduler_join(threads[i]);
    CHECK(!memchr(has_arrived, false, sizeof has_arrived));
    return EXIT_SUCCESS;
}
