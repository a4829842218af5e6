// threads.h: the threads that a host starts, and what libgari must know of the program's. Unlike
// those of os.h, these calls may use malloc.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void *os_thread_main(void *argument);

struct os_thread {
    uintptr_t handle;
};

// Starts a thread on which no signal is handled.
bool os_thread_start(struct os_thread *thread, os_thread_main *run, void *argument);
void os_thread_join(struct os_thread thread);
bool os_thread_is_current(struct os_thread thread);
// Starts a thread that nobody joins. It takes signals as the caller does.
bool os_thread_start_detached(os_thread_main *run, void *argument, size_t stack_bytes);

// All that the calling thread's stack may become. `lowest` is null if it has no limit.
struct os_stack {
    const char *lowest, *end;
};
bool os_find_stack(struct os_stack *stack);

// Has `at_exit` called when the calling thread ends, unless the process ends with it. Every caller
// passes the same function. The first call on a thread must come before its os_set_local.
bool os_watch_thread(void (*at_exit)(void));

// One pointer for each thread, null at first.
#ifdef _WIN32 // There the compiler's own may be freed before `at_exit` is called.
void *os_local(void);
void os_set_local(void *value);
#else
__attribute__((visibility("hidden"))) extern _Thread_local void *os_local_value;

static inline void *os_local(void)
{
    return os_local_value;
}

static inline void os_set_local(void *value)
{
    os_local_value = value;
}
#endif

// The calling thread cannot be cancelled until the result is passed back.
int os_defer_cancellation(void);
void os_restore_cancellation(int state);
// Calls `call`, and then `after`. A thread that is cancelled or exits inside `call` runs `after`
// too, if the system unwinds its stack.
void *os_call_then(void *(*call)(void *), void *argument, void (*after)(void *), void *state);
// Calls `call`, and leaves errno and any other code of the thread's last error as they were.
void os_call_keeping_errors(void (*call)(void *), void *argument);
