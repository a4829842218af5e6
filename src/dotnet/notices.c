// notices.c: see notices.h.
#include "dotnet/notices.h"

#include "dotnet/gate.h"

#include <limits.h>

enum { WAIT_SUCCEEDED = 0, WAIT_CANCELLED = 2, WAIT_TIMED_OUT = 3, WAIT_NOT_APPLICABLE = 4 };
enum { APPROACHING = 1, ENDED = 2, ENDED_IN_BACKGROUND = 4, CANCELLED = 8, ONE_APPROACH = 16 };

static uint32_t percents[2]; // Of the budget left at the notice: generation 2, large objects.
// The flags, and above them a count of approaches, so that a waiter misses none however brief.
static uint32_t state;

static void set_flags(uint32_t flags)
{
    uint32_t seen = LOAD(&state, RELAXED), next;
    do {
        const bool approaches = flags == APPROACHING && !(seen & APPROACHING);
        next = seen - seen % ONE_APPROACH + (approaches ? ONE_APPROACH : 0) + flags;
    } while (!COMPARE_EXCHANGE(&state, &seen, next));
    if (next != seen)
        os_wake(&state, UINT_MAX);
}

static bool is_registered(void)
{
    return LOAD(&percents[0], RELAXED) > 0;
}

bool notices_register(SELF, uint32_t old_percent, uint32_t large_percent)
{
    set_flags(0);
    STORE(&percents[0], old_percent, RELAXED);
    STORE(&percents[1], large_percent, RELAXED);
    return true;
}

bool notices_cancel(SELF)
{
    STORE(&percents[0], 0, RELAXED);
    set_flags(CANCELLED);
    return true;
}

void notices_check(size_t coming_bytes)
{
    if (!is_registered() || LOAD(&dotnet.heap->policy.concurrent, RELAXED))
        return;
    const size_t budget = dotnet.heap->policy.old_budget_bytes;
    const size_t left = excess(budget, LOAD(&dotnet.heap->tenured_bytes, RELAXED) + coming_bytes);
    if (left <= budget / 100 * LOAD(&percents[coming_bytes > 0], RELAXED))
        set_flags(APPROACHING);
}

void notices_collection_begins(const struct report *report)
{
    if (is_registered() && report->kind == REPORT_FULL)
        set_flags(APPROACHING);
}

void notices_collection_ends(const struct report *report)
{
    if (report->kind == REPORT_YOUNG)
        notices_check(0);
    else if (!report->abandoned && is_registered() && LOAD(&state, RELAXED) & APPROACHING)
        set_flags(report->kind == REPORT_FULL ? ENDED : ENDED_IN_BACKGROUND);
}

// [aot.no-frame] On Native AOT a pause waits for the waiter, which therefore naps, and gives up as
// if its time were over when a pause is asked for.
static int wait_for(uint32_t flag, int timeout_ms)
{
    const uint32_t first = LOAD(&state, ACQUIRE);
    if (!is_registered())
        return WAIT_NOT_APPLICABLE;
    const uint64_t deadline_ns =
        timeout_ms < 0 ? OS_FOREVER : os_now_ns() + (uint64_t)timeout_ms * MILLISECOND;
    const bool delays_pauses = dotnet.is_native_aot;
    const bool entered = !delays_pauses && host_enter_blocking(dotnet.heap);
    int answer = -1;
    while (answer < 0) {
        const uint32_t seen = LOAD(&state, ACQUIRE);
        const uint32_t approaches = seen / ONE_APPROACH - first / ONE_APPROACH;
        const uint64_t now_ns = os_now_ns();
        if (seen & CANCELLED)
            answer = WAIT_CANCELLED;
        else if (seen & flag || approaches > (flag == ENDED && !(first & APPROACHING)))
            answer = WAIT_SUCCEEDED;
        else if (flag == ENDED && seen & ENDED_IN_BACKGROUND)
            answer = WAIT_NOT_APPLICABLE;
        else if (now_ns >= deadline_ns || (delays_pauses && gate_is_in_progress(NULL)))
            answer = WAIT_TIMED_OUT;
        else if (delays_pauses)
            os_wait(&state, seen, min_size(deadline_ns - now_ns, MILLISECOND));
        else
            os_wait(&state, seen, timeout_ms < 0 ? OS_FOREVER : deadline_ns - now_ns);
    }
    host_leave_blocking(dotnet.heap, entered);
    return answer;
}

int notices_wait_for_approach(SELF, int timeout_ms)
{
    return wait_for(APPROACHING, timeout_ms);
}

int notices_wait_for_end(SELF, int timeout_ms)
{
    return wait_for(ENDED, timeout_ms);
}
