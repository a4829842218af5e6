// linux.c: os.h on Linux.
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

size_t os_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *os_reserve(size_t bytes)
{
    const size_t padded = bytes + OS_HUGE_PAGE_BYTES;
    char *raw = mmap(NULL, padded, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (raw == MAP_FAILED)
        return NULL;
    const size_t before = -(uintptr_t)raw % OS_HUGE_PAGE_BYTES;
    if (before > 0)
        munmap(raw, before);
    munmap(raw + before + bytes, OS_HUGE_PAGE_BYTES - before);
    return raw + before;
}

void os_unreserve(void *start, size_t bytes)
{
    munmap(start, bytes);
}

bool os_commit(void *start, size_t bytes)
{
    return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

void os_decommit(void *start, size_t bytes)
{
    mprotect(start, bytes, PROT_NONE);
}

void os_discard(void *start, size_t bytes)
{
    if (madvise(start, bytes, MADV_DONTNEED) != 0) // Locked memory cannot be given back.
        memset(start, 0, bytes);
}

// A page that is not resident may be in swap, so it is discarded.
static void zero_pages(char *start, size_t page_bytes, const unsigned char *residence, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        const bool is_resident = residence[first] & 1;
        while (end < count && (residence[end] & 1) == is_resident)
            end++;
        if (is_resident)
            memset(start + first * page_bytes, 0, (end - first) * page_bytes);
        else
            os_discard(start + first * page_bytes, (end - first) * page_bytes);
    }
}

void os_zero(void *start, size_t bytes)
{
    const size_t page_bytes = os_page_bytes(), head_bytes = -(uintptr_t)start % page_bytes;
    char *next = start, *end = next + bytes;
    if (head_bytes < bytes)
        next = (char *)memset(next, 0, head_bytes) + head_bytes;
    unsigned char residence[2048];
    for (size_t count; (count = (size_t)(end - next) / page_bytes) > 0;
         next += count * page_bytes) {
        count = count < sizeof residence ? count : sizeof residence;
        if (mincore(next, count * page_bytes, residence) != 0)
            break;
        zero_pages(next, page_bytes, residence, count);
    }
    memset(next, 0, (size_t)(end - next));
}

// A huge page is what one page of table entries maps: 32 MB with 16 KB pages, and 512 MB with 64
// KB. The kernel would fill in that much of what the heap has given back, so those are refused.
void os_use_huge_pages(void *start, size_t bytes, bool wanted)
{
    const size_t page_bytes = os_page_bytes();
    const bool are_usable = page_bytes / sizeof(void *) * page_bytes == OS_HUGE_PAGE_BYTES;
    madvise(start, bytes, wanted && are_usable ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

// The number that follows `label` in the start of a small file, or `fallback`.
static uint64_t read_number(const char *path, const char *label, uint64_t fallback)
{
    char text[2048];
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fallback;
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    if (length <= 0)
        return fallback;
    text[length] = '\0';
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : fallback;
}

uint64_t os_physical_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * os_page_bytes();
}

uint64_t os_available_bytes(void)
{
    const uint64_t kilobytes = read_number("/proc/meminfo", "MemAvailable:", 0);
    return kilobytes ? kilobytes << 10 : (uint64_t)sysconf(_SC_AVPHYS_PAGES) * os_page_bytes();
}

uint64_t os_resident_bytes(void)
{
    return read_number("/proc/self/statm", " ", 0) * os_page_bytes();
}

// Some arm64 kernels give a process only 512 GB of addresses. One heap is then offered a part of
// them, so that there is room for more. The first thread's stack shows where they end.
static size_t share_of_addresses(void)
{
    const size_t share = getauxval(AT_RANDOM) / 8, least = 4 * os_physical_bytes();
    return share > least ? share : least;
}

size_t os_address_space_left(void)
{
    const size_t share = share_of_addresses();
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return share;
    const uint64_t used = read_number("/proc/self/statm", "", 0) * os_page_bytes();
    const size_t left = limit.rlim_cur > used ? limit.rlim_cur - used : 0;
    return left < share ? left : share;
}

unsigned os_cpu_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)CPU_COUNT(&allowed);
}

uint64_t os_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void os_wait(uint32_t *word, uint32_t expected, uint64_t timeout_ns)
{
    const struct timespec timeout = {(time_t)(timeout_ns / NS_PER_SECOND),
                                     (long)(timeout_ns % NS_PER_SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected,
            timeout_ns == OS_FOREVER ? NULL : &timeout);
}

void os_wake(uint32_t *word, unsigned thread_count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, thread_count > INT_MAX ? INT_MAX : thread_count);
}

uintptr_t os_thread_id(void)
{
    return (uintptr_t)pthread_self();
}

long os_thread_system_id(void)
{
    return syscall(SYS_gettid); // glibc has no wrapper before 2.30.
}

void os_yield(void)
{
    sched_yield();
}

void os_be_unobtrusive(void)
{
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

bool os_enable_fence(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void os_fence_all_threads(void)
{
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
        os_write_error("gari: membarrier stopped working\n");
        abort();
    }
}

// A wait reads its word, and no sandbox forbids it. This one never sleeps for long.
bool os_can_read(const void *address)
{
    const int saved = errno;
    const bool can = syscall(SYS_futex, address, FUTEX_WAIT_PRIVATE, UINT32_MAX - 6,
                             &(struct timespec){0}) == 0 ||
                     errno != EFAULT;
    errno = saved;
    return can;
}

static void write_text(int file, const char *text)
{
    const ssize_t written = write(file, text, strlen(text));
    (void)written; // There is nowhere left to report a failure.
}

void os_write_error(const char *text)
{
    write_text(STDERR_FILENO, text);
}

void os_append(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    write_text(file, text);
    close(file);
}
