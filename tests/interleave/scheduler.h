// scheduler.h: runs a program's threads one at a time on one real thread, in an order that follows
// from the number in the variable SCHEDULE. The clock is simulated too, so a run can be repeated.
//
// A race needs one thread to be stopped at one rare place while another gets far. So a thread is
// stopped about as often in a line that seldom runs as in a loop that runs all the time, and from
// time to time each is given a new share of the processor, which may be almost none.
#pragma once
#include "os/threads.h"
#include "points.h"

struct fiber;

struct fiber *scheduler_start(os_thread_main *run, void *argument);
// Waits for the fiber to end, and frees it.
void scheduler_join(struct fiber *fiber);
struct fiber *scheduler_current(void);
struct os_stack scheduler_stack(void);
void scheduler_at_exit(void (*at_exit)(void));

// As os_wait and os_wake. Which of the sleepers wake is left to chance.
void scheduler_wait(const uint32_t *word, uint32_t expected, uint64_t timeout_ns);
void scheduler_wake(const uint32_t *word, unsigned count);
// While it is on, no other thread runs and no time passes.
void scheduler_hold(bool on);
uint64_t scheduler_now_ns(void);
uint64_t scheduler_random(uint64_t bound);
