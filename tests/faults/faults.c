// faults.c: see faults.h.
#include "faults.h"

#include "../common/wrap.h"
#include "core/verify.h"
#include "core/work.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define STALL_EVERY_NS (200 * MICROSECOND) // Of its own CPU time. The kernel rounds up to a tick.
#define STALL_NS (60 * MILLISECOND)        // Longer than any wait of the collector's.

static struct {
    enum request_kind kind;
    uint64_t first, count, request_count, fault_count;
    bool stalls_helpers;
    size_t mapped_bytes;
} faults;
static _Thread_local bool is_verifying;

void faults_begin(enum request_kind kind, uint64_t first, uint64_t count)
{
    faults.kind = kind;
    faults.first = first;
    faults.count = count;
}

void faults_end(void)
{
    STORE(&faults.count, 0, RELAXED);
}

uint64_t faults_count(void)
{
    return LOAD(&faults.fault_count, RELAXED);
}

size_t faults_mapped_bytes(void)
{
    return LOAD(&faults.mapped_bytes, RELAXED);
}

static bool refuses(enum request_kind kind, int error)
{
    if (kind != faults.kind || is_verifying)
        return false;
    const uint64_t number = FETCH_ADD(&faults.request_count, 1, RELAXED) + 1;
    if (number < faults.first || number - faults.first >= LOAD(&faults.count, RELAXED))
        return false;
    FETCH_ADD(&faults.fault_count, 1, RELAXED);
    errno = error;
    return true;
}

// The verifier is the judge, so it gets the memory that it needs.
WRAP(void, verify_heap, struct heap *heap, const char *phase)
{
    is_verifying = true;
    real_verify_heap(heap, phase);
    is_verifying = false;
}

WRAP(void *, mmap, void *hint, size_t bytes, int access, int flags, int file, off_t offset)
{
    void *start = refuses(RESERVATION, ENOMEM)
                      ? MAP_FAILED
                      : real_mmap(hint, bytes, access, flags, file, offset);
    FETCH_ADD(&faults.mapped_bytes, start == MAP_FAILED ? 0 : bytes, RELAXED);
    return start;
}

WRAP(int, munmap, void *start, size_t bytes)
{
    FETCH_SUB(&faults.mapped_bytes, bytes, RELAXED);
    return real_munmap(start, bytes);
}

WRAP(int, mprotect, void *start, size_t bytes, int access)
{
    return refuses(COMMIT, ENOMEM) ? -1 : real_mprotect(start, bytes, access);
}

WRAP(int, madvise, void *start, size_t bytes, int advice)
{
    return refuses(ADVICE, EINVAL) ? -1 : real_madvise(start, bytes, advice);
}

WRAP(long, syscall, long number, ...)
{
    va_list list;
    va_start(list, number);
    long words[4]; // No call of the collector's has more.
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_membarrier && refuses(FENCE, ENOSYS))
        return -1;
    return real_syscall(number, words[0], words[1], words[2], words[3]);
}

WRAP(bool, work_share, struct work_pool *pool, struct work_stack *stack, size_t count)
{
    return !refuses(WORK_BUFFER, ENOMEM) && real_work_share(pool, stack, count);
}

WRAP(bool, host_start_helper, struct heap *heap)
{
    return !refuses(HELPER_START, EAGAIN) && real_host_start_helper(heap);
}

static void stall(int signal_number)
{
    (void)signal_number;
    FETCH_ADD(&faults.fault_count, 1, RELAXED);
    nanosleep(&(struct timespec){0, STALL_NS}, NULL);
}

void faults_stall_helpers(void)
{
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stall}, NULL) == 0);
    faults.stalls_helpers = true;
}

WRAP(void, crew_helper_main, void *heap)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = gettid();
    const struct timespec every = {0, faults.stalls_helpers ? STALL_EVERY_NS : 0};
    timer_t timer;
    CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){every, every}, NULL) == 0);
    real_crew_helper_main(heap);
    timer_delete(timer);
}
