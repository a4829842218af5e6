// world.c: safepoints, blocking, and stopping the world; see threads.h.
#include "embed/embed.h"

// A thread that was told to stop just as it left a slow path may have missed it, so it is told
// again, ever less often.
#define FIRST_REMINDER_NS (200 * MICROSECOND)
#define SLOW_TO_STOP_NS SECOND

enum { WAIT_SPINS = 200 };

static void await_change(uint32_t *word, uint32_t seen, uint64_t timeout_ns)
{
    for (int spins = 0; spins < WAIT_SPINS && LOAD(word, RELAXED) == seen; spins++)
        os_relax();
    if (LOAD(word, RELAXED) == seen)
        os_wait(word, seen, timeout_ns);
}

static void force_slow_paths(struct thread *thread)
{
    STORE(&thread->shown.poll, 1, RELAXED);
    STORE(&thread->shown.limit, NULL, RELAXED);
}

static void tell_any_pause(gari_heap *heap)
{
    if (LOAD(&heap->stopping, SEQ_CST)) {
        FETCH_ADD(&heap->arrival_count, 1, RELEASE);
        os_wake(&heap->arrival_count, 1);
    }
}

static void block(struct thread *thread)
{
    STORE(&thread->running, false, SEQ_CST);
    tell_any_pause(thread->heap);
}

void thread_run(struct thread *thread)
{
    uint32_t *stopping = &thread->heap->stopping;
    CHECK(!thread->running); // Or a pause would wait for it, and it for the pause.
    STORE(&thread->is_away, false, RELAXED);
    for (;;) {
        tell_any_pause(thread->heap);
        while (LOAD(stopping, RELAXED))
            await_change(stopping, true, OS_FOREVER);
        STORE(&thread->running, true, SEQ_CST);
        if (!LOAD(stopping, SEQ_CST))
            return;
        STORE(&thread->running, false, SEQ_CST);
    }
}

bool host_enter_blocking(struct heap *heap)
{
    struct thread *thread = (struct thread *)gari_current(heap->host);
    if (!thread || !thread->running)
        return false;
    CHECK(thread->stack->saved.top); // [threads.saved]
    // A pause reads and writes files, and to be cancelled there would leave the world stopped.
    thread->cancel_state = os_defer_cancellation();
    block(thread);
    return true;
}

void host_leave_blocking(struct heap *heap, bool entered)
{
    if (!entered)
        return;
    struct thread *thread = (struct thread *)gari_current(heap->host);
    thread_run(thread);
    os_restore_cancellation(thread->cancel_state);
}

// Returns a thread that has not stopped, or null. Notes whether any is being held up.
static const struct thread *remind_running(gari_heap *heap, bool *holds_up)
{
    const struct thread *late = NULL;
    for (struct thread *thread = heap->threads; thread; thread = thread->next) {
        if (LOAD(&thread->running, SEQ_CST)) {
            force_slow_paths(thread);
            late = thread;
        } else if (!LOAD(&thread->is_away, RELAXED)) {
            *holds_up = true;
        }
    }
    return late;
}

// A helper may want a pause while a program with one thread sleeps outside gari_blocking. That is
// no mistake, and no pause either until some thread is held up.
void host_stop_world(struct heap *heap)
{
    gari_heap *host = heap->host;
    STORE(&host->stopping, true, SEQ_CST);
    const uint64_t start_ns = os_now_ns();
    bool holds_up = false, has_complained = false;
    host->unnoticed_ns = 0;
    for (uint64_t waited_ns = 0;; waited_ns = os_now_ns() - start_ns) {
        if (!holds_up)
            host->unnoticed_ns = waited_ns;
        const uint32_t arrivals = LOAD(&host->arrival_count, ACQUIRE);
        lock_acquire(&host->registry_lock);
        const struct thread *late = remind_running(host, &holds_up);
        if (!late)
            return;
        const long late_id = late->system_id;
        lock_release(&host->registry_lock);
        if (!has_complained && waited_ns - host->unnoticed_ns > SLOW_TO_STOP_NS) {
            say("thread %ld has kept a collection waiting for a second; it should wait inside "
                "gari_blocking, and call gari_poll in long loops",
                late_id);
            has_complained = true;
        }
        await_change(&host->arrival_count, arrivals,
                     clamp_size(waited_ns / 2, FIRST_REMINDER_NS, SLOW_TO_STOP_NS));
    }
}

uint64_t host_unnoticed_ns(const struct heap *heap)
{
    return ((const gari_heap *)heap->host)->unnoticed_ns;
}

void host_start_world(struct heap *heap)
{
    gari_heap *host = heap->host;
    lock_release(&host->registry_lock);
    STORE(&host->stopping, false, SEQ_CST);
    os_wake(&host->stopping, UINT32_MAX);
}

void host_each_context(struct heap *heap, void (*visit)(struct heap *, struct context *))
{
    for (struct thread *thread = ((gari_heap *)heap->host)->threads; thread; thread = thread->next)
        visit(heap, &thread->context);
}

void host_watch_stores(struct heap *heap, bool on)
{
    for (struct thread *thread = ((gari_heap *)heap->host)->threads; thread; thread = thread->next)
        thread->shown.marking = on;
}

void world_freeze(struct thread *thread)
{
    struct heap *core = core_of(thread);
    collect_lock(core);
    background_wait_for_markers(core);
    host_stop_world(core);
    mutator_close_all(core);
}

void thread_run_alone(struct thread *thread)
{
    STORE(&thread->running, true, SEQ_CST);
}

void world_thaw(struct thread *thread)
{
    thread_run_alone(thread);
    background_resume(core_of(thread));
    host_start_world(core_of(thread));
    collect_unlock(core_of(thread), false);
    os_restore_cancellation(thread->cancel_state);
}

// `stress` and `oom` must count every allocation.
static void show_context(struct thread *thread)
{
    const struct options *options = &core_of(thread)->options;
    thread->shown.next = thread->context.next;
    STORE(&thread->shown.limit, options->stress || options->oom ? NULL : thread->context.limit,
          RELAXED);
    STORE(&thread->shown.poll, options->stress != 0, RELAXED);
    if (LOAD(&thread->heap->stopping, RELAXED))
        force_slow_paths(thread);
}

NOINLINE void *thread_call(struct thread *thread, void *(*work)(struct thread *, void *),
                           void *argument)
{
    __builtin_unwind_init(); // Puts every register that a caller relies on into this frame.
    gari_stack *stack = thread->stack;
    const struct stack_state outer = stack->saved;
    stack_save(thread);
    thread->context.next = thread->shown.next;
    void *result = work(thread, argument);
    show_context(thread);
    stack->saved = outer;
    return result;
}

void thread_safepoint(struct thread *thread)
{
    gari_heap *heap = thread->heap;
    if (LOAD(&heap->stopping, RELAXED)) {
        block(thread);
        thread_run(thread);
    }
    const uint64_t stress = heap->core->options.stress;
    if (stress && (FETCH_ADD(&heap->safepoint_count, 1, RELAXED) + 1) % stress == 0)
        collect_automatically(heap->core, REASON_STRESS, heap->core->history.counts[0]);
}

static void *poll_now(struct thread *thread, void *unused)
{
    thread_safepoint(thread);
    return unused;
}

void gari_poll_slowly(gari_thread *t)
{
    thread_call(thread_of(t, "gari_poll"), poll_now, NULL);
}

struct blocking_call {
    void *(*call)(void *);
    void *argument;
};

static void go_away(struct thread *thread)
{
    force_slow_paths(thread); // Which report a use of the heap.
    STORE(&thread->is_away, true, RELAXED);
    block(thread);
}

static void resume(void *thread)
{
    thread_run(thread);
    show_context(thread);
}

// A thread that is cancelled or exits inside gari_reenter is running already.
static void come_back(void *thread)
{
    if (!((struct thread *)thread)->running)
        os_call_keeping_errors(resume, thread);
}

// A thread that is cancelled or exits comes back too, or a pause could read its unwound stack.
static void *call_blocking(struct thread *thread, void *state)
{
    const struct blocking_call *blocking = state;
    thread_safepoint(thread);
    go_away(thread);
    return os_call_then(blocking->call, blocking->argument, come_back, thread);
}

void *gari_blocking(gari_thread *t, void *(*call)(void *), void *argument)
{
    return thread_call(thread_of(t, __func__), call_blocking,
                       &(struct blocking_call){call, argument});
}

void *gari_reenter(gari_thread *t, void *(*call)(gari_thread *, void *), void *argument)
{
    struct thread *thread = (struct thread *)t;
    if (!t || LOAD(&thread->owner, RELAXED) != os_thread_id() || thread->running)
        return call(&thread_of(t, __func__)->shown, argument);
    come_back(thread);
    void *result = call(t, argument);
    thread->context.next = thread->shown.next;
    go_away(thread);
    return result;
}
