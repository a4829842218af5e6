// helpers.c: starts the collector's threads. The runtime must make them, since it marks the threads
// that may walk stacks and stop the world.
//
// When the system refuses a thread, as at a container's limit on processes, the runtime's
// CreateThread does not fail: it waits for ever for the thread to start. So the call is left to a
// go-between thread, and the collector waits for that only so long.
#include "dotnet/runtime.h"
#include "os/threads.h"

#define PATIENCE_NS (100 * MILLISECOND)

enum { GO_BETWEEN_STACK_BYTES = 256 << 10 };
enum { IDLE, ASKED, STARTED, REFUSED, GIVEN_UP };

// While it is GIVEN_UP nothing more is asked, so at most one go-between is ever stuck.
static uint32_t state = IDLE;

// False if the answer comes too late.
static bool answer(uint32_t outcome)
{
    uint32_t expected = ASKED;
    if (!COMPARE_EXCHANGE(&state, &expected, outcome)) {
        STORE(&state, IDLE, RELEASE);
        return false;
    }
    os_wake(&state, 1);
    return true;
}

static void run_helper(void *heap)
{
    if (answer(STARTED))
        crew_helper_main(heap);
}

static void *go_between(void *heap)
{
    if (!RUNTIME(CreateThread, run_helper, heap, false, "gari helper"))
        answer(REFUSED);
    return NULL;
}

// The collector's lock keeps callers apart.
bool host_start_helper(struct heap *heap)
{
    uint32_t seen = IDLE;
    if (!COMPARE_EXCHANGE(&state, &seen, ASKED))
        return false;
    if (!os_thread_start_detached(go_between, heap, GO_BETWEEN_STACK_BYTES))
        answer(REFUSED);
    const uint64_t deadline_ns = os_now_ns() + PATIENCE_NS;
    for (uint64_t now_ns; LOAD(&state, ACQUIRE) == ASKED && (now_ns = os_now_ns()) < deadline_ns;)
        os_wait(&state, ASKED, deadline_ns - now_ns);
    seen = ASKED;
    if (COMPARE_EXCHANGE(&state, &seen, GIVEN_UP))
        return false;
    STORE(&state, IDLE, RELEASE);
    return seen == STARTED;
}
