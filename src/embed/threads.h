// threads.h: attached threads, and how a pause stops them.
//
//   a thread, to run                   a pause
//   1. set `running`                   1. set `stopping`
//   2. if `stopping`, clear `running`  2. until no thread is `running`, force each one
//      and wait                           onto its slow paths
//
// All four are sequentially consistent, so at least one side sees the other.
//
// [threads.saved] A thread stops or blocks only inside thread_call, which has put the program's
// registers on its stack and noted where that ends. There the context is the core's; outside,
// `shown.next` runs ahead of it.
#pragma once
#include "core/mutator.h"
#include "embed/stacks.h"
#include "os/threads.h"

struct thread {
    gari_thread shown;
    struct context context;
    gari_heap *heap;
    uintptr_t owner;  // Its os_thread_id; zero once it has detached.
    long system_id;   // For messages.
    uint32_t running; // Written by itself alone.
    bool is_away;     // In the program's own blocking call, so a pause does not hold it up.
    bool is_the_finalizer;
    bool checks_stores;
    const char *file; // Of the last call from code built with GARI_CHECKED.
    int line;
    int cancel_state;  // The program's, while the thread works for the core.
    gari_stack *stack; // The one it is on.
    gari_stack own_stack;
    struct thread *next;            // In the heap.
    struct thread *next_attachment; // Of the same system thread.
};

// Aborts, naming `call`, unless `t` is the calling thread's and is not blocking.
struct thread *thread_of(const gari_thread *t, const char *call);
// Aborts with a message that names the program's file and line, if they are known.
OS_PRINTF(2, 3)
__attribute__((noreturn, cold)) void misuse(const struct thread *thread, const char *format, ...);

// Returns `work(thread, argument)`, which may call the core. [threads.saved]
void *thread_call(struct thread *thread, void *(*work)(struct thread *, void *), void *argument);
// For a thread that is not running: waits for any pause to end, and runs.
void thread_run(struct thread *thread);
// Inside thread_call: stops for a pause that is waiting, and collects if `stress` says so.
void thread_safepoint(struct thread *thread);

// Inside thread_call: stops the world and makes the heap walkable, without collecting.
void world_freeze(struct thread *thread);
// Lets it go on. The thread is running afterwards.
void world_thaw(struct thread *thread);
// With the registry's lock. The thread's context must be closed.
void thread_unregister(struct thread *thread);
// For the thread that froze the world: it goes back to the program, though the rest stay stopped.
void thread_run_alone(struct thread *thread);
