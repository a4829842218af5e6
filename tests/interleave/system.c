// system.c: the linker sends here every call that waits, starts a thread, or asks about the
// machine.
#include "../common/wrap.h"
#include "core/host_extras.h"
#include "core/lock.h"
#include "core/machine.h"
#include "scheduler.h"

#include <limits.h>
#include <pthread.h>
#include <sys/types.h>

WRAP(void, os_wait, uint32_t *word, uint32_t expected, uint64_t timeout_ns)
{
    scheduler_wait(word, expected, timeout_ns);
}

WRAP(void, os_wake, uint32_t *word, unsigned thread_count)
{
    scheduler_wake(word, thread_count);
}

WRAP(void, os_yield, void)
{
    scheduler_yield();
}

WRAP(uint64_t, os_now_ns, void)
{
    return scheduler_point(scheduler_now_ns());
}

WRAP(void, os_fence_all_threads, void)
{
    scheduler_point(0);
}

WRAP(bool, os_enable_fence, void)
{
    return true;
}

// Tables that hash addresses, and words that only look like references, must be the same each time.
WRAP(void *, mmap, void *start, size_t bytes, int access, int flags, int file, off_t offset)
{
    static uintptr_t next = (uintptr_t)1 << 44;
    void *wanted = start ? start : (void *)next;
    next += round_up(bytes, OS_HUGE_PAGE_BYTES);
    return real_mmap(wanted, bytes, access, flags, file, offset);
}

WRAP(unsigned, os_cpu_count, void)
{
    return 4;
}

WRAP(bool, os_find_stack, struct os_stack *stack)
{
    *stack = scheduler_stack();
    return true;
}

WRAP(bool, os_watch_thread, void (*at_exit)(void))
{
    scheduler_at_exit(at_exit);
    return true;
}

WRAP(struct machine, machine_read, UNUSED const struct options *options, UNUSED const char *root)
{
    return (struct machine){.total_bytes = 8 * GB, .high_load_bytes = 7 * GB};
}

// Now and then it is short of memory.
WRAP(uint64_t, machine_load_bytes, const struct machine *machine)
{
    return scheduler_random(8) ? GB : machine->total_bytes;
}

// A lost object shows at the end of a mark. Checking round every collection would leave little
// time for anything else, but a host that checks the program learns from each check for the next.
WRAP(void, verify_heap, struct heap *heap, const char *phase)
{
    scheduler_hold(true);
    if (HOST_CHECKS_PROGRAM || strstr(phase, "mark") || scheduler_random(32) == 0)
        real_verify_heap(heap, phase);
    scheduler_hold(false);
}

WRAP(int, pthread_create, pthread_t *thread, UNUSED const pthread_attr_t *attributes,
     os_thread_main *run, void *argument)
{
    *thread = (pthread_t)scheduler_start(run, argument);
    return 0;
}

WRAP(int, pthread_join, pthread_t thread, UNUSED void **result)
{
    scheduler_join((struct fiber *)thread);
    return 0;
}

WRAP(int, pthread_detach, UNUSED pthread_t thread)
{
    return 0;
}

WRAP(pthread_t, pthread_self, void)
{
    return (pthread_t)scheduler_current();
}

// A mutex or a condition starts as zeroes, and only its first word is used.
WRAP(int, pthread_mutex_lock, struct lock *mutex)
{
    lock_acquire(mutex);
    return 0;
}

WRAP(int, pthread_mutex_unlock, struct lock *mutex)
{
    lock_release(mutex);
    return 0;
}

WRAP(int, pthread_cond_wait, uint32_t *broadcast_count, struct lock *mutex)
{
    const uint32_t seen = *broadcast_count;
    lock_release(mutex);
    scheduler_wait(broadcast_count, seen, OS_FOREVER);
    lock_acquire(mutex);
    return 0;
}

WRAP(int, pthread_cond_broadcast, uint32_t *broadcast_count)
{
    ++*broadcast_count;
    scheduler_wake(broadcast_count, UINT_MAX);
    return 0;
}
