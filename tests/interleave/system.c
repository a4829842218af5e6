// system.c: the linker sends here every call that waits, starts a thread, or asks about the
// machine.
#include "core/host_extras.h"
#include "core/lock.h"
#include "core/machine.h"
#include "scheduler.h"

#include <limits.h>
#include <pthread.h>
#include <sys/types.h>

#define REPLACE(result, name, ...)                                                                 \
    result simulated_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                 \
    result simulated_##name(__VA_ARGS__)
#define IGNORED __attribute__((unused))

REPLACE(void, os_wait, uint32_t *word, uint32_t expected, uint64_t timeout_ns)
{
    scheduler_wait(word, expected, timeout_ns);
}

REPLACE(void, os_wake, uint32_t *word, unsigned thread_count)
{
    scheduler_wake(word, thread_count);
}

REPLACE(void, os_yield, void)
{
    scheduler_yield();
}

REPLACE(uint64_t, os_now_ns, void)
{
    return scheduler_point(scheduler_now_ns());
}

REPLACE(void, os_fence_all_threads, void)
{
    scheduler_point(0);
}

REPLACE(bool, os_enable_fence, void)
{
    return true;
}

// Tables that hash addresses, and words that only look like references, must be the same each time.
void *real_mmap(void *start, size_t bytes, int access, int flags, int file,
                off_t offset) __asm__("__real_mmap");

REPLACE(void *, mmap, void *start, size_t bytes, int access, int flags, int file, off_t offset)
{
    static uintptr_t next = (uintptr_t)1 << 44;
    void *wanted = start ? start : (void *)next;
    next += round_up(bytes, OS_HUGE_PAGE_BYTES);
    return real_mmap(wanted, bytes, access, flags, file, offset);
}

REPLACE(unsigned, os_cpu_count, void)
{
    return 4;
}

REPLACE(bool, os_find_stack, struct os_stack *stack)
{
    *stack = scheduler_stack();
    return true;
}

REPLACE(bool, os_watch_thread, void (*at_exit)(void))
{
    scheduler_at_exit(at_exit);
    return true;
}

REPLACE(struct machine, machine_read, IGNORED const struct options *options,
        IGNORED const char *root)
{
    return (struct machine){.total_bytes = 8 * GB, .high_load_bytes = 7 * GB};
}

// Now and then it is short of memory.
REPLACE(uint64_t, machine_load_bytes, const struct machine *machine)
{
    return scheduler_random(8) ? GB : machine->total_bytes;
}

// A lost object shows at the end of a mark. Checking round every collection would leave little
// time for anything else, but a host that checks the program learns from each check for the next.
void real_verify_heap(struct heap *heap, const char *phase) __asm__("__real_verify_heap");

REPLACE(void, verify_heap, struct heap *heap, const char *phase)
{
    scheduler_hold(true);
    if (HOST_CHECKS_PROGRAM || strstr(phase, "mark") || scheduler_random(32) == 0)
        real_verify_heap(heap, phase);
    scheduler_hold(false);
}

REPLACE(int, pthread_create, pthread_t *thread, IGNORED const pthread_attr_t *attributes,
        os_thread_main *run, void *argument)
{
    *thread = (pthread_t)scheduler_start(run, argument);
    return 0;
}

REPLACE(int, pthread_join, pthread_t thread, IGNORED void **result)
{
    scheduler_join((struct fiber *)thread);
    return 0;
}

REPLACE(int, pthread_detach, IGNORED pthread_t thread)
{
    return 0;
}

REPLACE(pthread_t, pthread_self, void)
{
    return (pthread_t)scheduler_current();
}

// A mutex or a condition starts as zeroes, and only its first word is used.
REPLACE(int, pthread_mutex_lock, struct lock *mutex)
{
    lock_acquire(mutex);
    return 0;
}

REPLACE(int, pthread_mutex_unlock, struct lock *mutex)
{
    lock_release(mutex);
    return 0;
}

REPLACE(int, pthread_cond_wait, uint32_t *broadcast_count, struct lock *mutex)
{
    const uint32_t seen = *broadcast_count;
    lock_release(mutex);
    scheduler_wait(broadcast_count, seen, OS_FOREVER);
    lock_acquire(mutex);
    return 0;
}

REPLACE(int, pthread_cond_broadcast, uint32_t *broadcast_count)
{
    ++*broadcast_count;
    scheduler_wake(broadcast_count, UINT_MAX);
    return 0;
}
