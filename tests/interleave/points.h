// points.h: comes before every file of an interleaved program, and lets the scheduler change
// threads after each atomic access. The collector shares memory in no other way, which
// ThreadSanitizer checks, so that reaches every order in which its threads' steps can fall.
#pragma once
#include <stdint.h>

// Returns its argument, perhaps after other threads have run.
uintptr_t scheduler_point(uintptr_t result);
// Runs another thread, if any can run.
void scheduler_yield(void);

#define THEN_SWITCH(access) ((__typeof__(access))scheduler_point((uintptr_t)(access)))

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define __atomic_load_n(...) THEN_SWITCH(__atomic_load_n(__VA_ARGS__))
#define __atomic_store_n(...) (__atomic_store_n(__VA_ARGS__), (void)scheduler_point(0))
#define __atomic_exchange_n(...) THEN_SWITCH(__atomic_exchange_n(__VA_ARGS__))
#define __atomic_compare_exchange_n(...) THEN_SWITCH(__atomic_compare_exchange_n(__VA_ARGS__))
#define __atomic_fetch_add(...) THEN_SWITCH(__atomic_fetch_add(__VA_ARGS__))
#define __atomic_fetch_sub(...) THEN_SWITCH(__atomic_fetch_sub(__VA_ARGS__))
#define __atomic_fetch_or(...) THEN_SWITCH(__atomic_fetch_or(__VA_ARGS__))
#define __atomic_fetch_and(...) THEN_SWITCH(__atomic_fetch_and(__VA_ARGS__))
#define __builtin_ia32_pause() scheduler_yield()
// The scheduler keeps a copy of this section for each thread.
#define _Thread_local __attribute__((section("thread_locals")))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
