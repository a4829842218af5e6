// base.h: checks, atomics and small arithmetic, used by every file of the core.
#pragma once
#include "os/os.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

enum { WORD_BYTES = 8, CACHE_LINE_BYTES = 64 };

// CHECK guards steps per region or phase and stays in release builds. ASSERT is per object.
#define CHECK(condition)                                                                           \
    (LIKELY(condition) ? (void)0 : fatal("%s:%d: check failed: %s", __func__, __LINE__, #condition))
#ifdef NDEBUG
#define ASSERT(condition) ((void)sizeof(condition))
#else
#define ASSERT(condition) CHECK(condition)
#endif

// Many fields are shared in one phase and private in the next, so the access names the ordering
// and the type stays plain.
#define LOAD(place, order) __atomic_load_n(place, __ATOMIC_##order)
#define STORE(place, value, order) __atomic_store_n(place, value, __ATOMIC_##order)
#define EXCHANGE(place, value, order) __atomic_exchange_n(place, value, __ATOMIC_##order)
#define FETCH_ADD(place, value, order) __atomic_fetch_add(place, value, __ATOMIC_##order)
#define FETCH_SUB(place, value, order) __atomic_fetch_sub(place, value, __ATOMIC_##order)
#define FETCH_OR(place, value, order) __atomic_fetch_or(place, value, __ATOMIC_##order)
#define FETCH_AND(place, value, order) __atomic_fetch_and(place, value, __ATOMIC_##order)
#define COMPARE_EXCHANGE(place, expected, value)                                                   \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

// Later stores, even plain ones, are seen after earlier ones. It costs x64 nothing.
INLINE void fence_release(void)
{
#ifndef __SANITIZE_THREAD__ // GCC refuses a fence there.
    __atomic_thread_fence(__ATOMIC_RELEASE);
#endif
}

INLINE void prefetch_range(const void *start, size_t bytes, bool for_writing)
{
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE_BYTES) {
        if (for_writing)
            __builtin_prefetch((const char *)start + offset, 1);
        else
            __builtin_prefetch((const char *)start + offset);
    }
}

struct heap;
struct object; // Only the host knows what is inside.

// Print "gari: " and a line on standard error. `fatal` then aborts.
OS_PRINTF(1, 2) void say(const char *format, ...);
OS_PRINTF(1, 2) __attribute__((noreturn, cold)) void fatal(const char *format, ...);

INLINE size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

INLINE size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

INLINE size_t clamp_size(size_t value, size_t low, size_t high)
{
    return max_size(low, min_size(value, high));
}

// `a - b`, or zero if that would be negative.
INLINE size_t excess(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

INLINE double lesser(double a, double b)
{
    return a < b ? a : b;
}

INLINE double greater(double a, double b)
{
    return a > b ? a : b;
}

INLINE double ratio(size_t part, size_t whole)
{
    return (double)part / (double)max_size(whole, 1);
}

// `unit` is a power of two.
INLINE size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

INLINE unsigned log2_floor(size_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}
