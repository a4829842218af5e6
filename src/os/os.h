// os.h: all that the collector asks of the operating system. Each platform implements it in files
// of its own. Nothing here calls malloc, since a stopped thread may hold its lock.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Every address and size given to the memory calls is a multiple of this or of os_page_bytes().
enum { OS_GRAIN_BYTES = 64 << 10, OS_HUGE_PAGE_BYTES = 2 << 20 };
#define OS_FOREVER UINT64_MAX

// Whether committed memory counts against a limit even after os_discard, until os_decommit.
#ifdef _WIN32
#define OS_CHARGES_COMMIT 1
#else
#define OS_CHARGES_COMMIT 0
#endif

// For a function like printf. On Windows, gcc would check for the formats of the system's own.
#if defined(_WIN32) && !defined(__clang__)
#define OS_PRINTF(text, values) __attribute__((format(gnu_printf, text, values)))
#else
#define OS_PRINTF(text, values) __attribute__((format(printf, text, values)))
#endif

size_t os_page_bytes(void);
// Inaccessible address space that starts on a huge page, or NULL.
void *os_reserve(size_t bytes);
void os_unreserve(void *start, size_t bytes);
// Makes reserved memory usable. It reads as zero and takes no room until it is touched.
bool os_commit(void *start, size_t bytes);
// Makes discarded memory inaccessible again, if it can. Dumps then leave it out. Where commit is
// charged, it need not have been discarded.
void os_decommit(void *start, size_t bytes);
// Gives the pages back. They stay usable and read as zero.
void os_discard(void *start, size_t bytes);
// Zeroes memory without leaving resident the long runs of pages that are not.
void os_zero(void *start, size_t bytes);
void os_use_huge_pages(void *start, size_t bytes, bool wanted);

uint64_t os_physical_bytes(void);
uint64_t os_available_bytes(void);
uint64_t os_resident_bytes(void);
// The address space that one heap and the program may still count on; perhaps SIZE_MAX.
size_t os_address_space_left(void);
unsigned os_cpu_count(void);
uint64_t os_now_ns(void);

// Sleeps while `*word == expected`, until woken or out of time. May return early.
void os_wait(uint32_t *word, uint32_t expected, uint64_t timeout_ns);
void os_wake(uint32_t *word, unsigned thread_count);
uintptr_t os_thread_id(void);
long os_thread_system_id(void); // The number that a debugger shows.
void os_yield(void);
// The calling thread will not push another off its CPU when it wakes.
void os_be_unobtrusive(void);

// Whether os_fence_all_threads works here. Call it once before the first fence.
bool os_enable_fence(void);
// Acts as a full memory fence on every running thread of the process.
void os_fence_all_threads(void);

// Whether reading the aligned word at `address` would succeed. It costs a system call.
bool os_can_read(const void *address);

void os_write_error(const char *text);
// Appends to a file that already exists; does nothing if it cannot.
void os_append(const char *path, const char *text);

// One turn of a spin loop.
static inline void os_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); // Most cores spend no time on "yield".
#endif
}
