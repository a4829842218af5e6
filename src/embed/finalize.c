// finalize.c: running the finalizers that the core has queued.
#include "embed/embed.h"

enum finalization host_judge_finalizable(struct object *object)
{
    if (LOAD((uintptr_t *)object, RELAXED) & FLAG_SUPPRESSED) {
        flags_clear(object, FLAG_REGISTERED);
        return FINALIZE_NOT;
    }
    return gari_type_of(object) == &safe_type ? FINALIZE_CRITICAL : FINALIZE_ORDINARY;
}

static void signal_change(uint32_t *count)
{
    FETCH_ADD(count, 1, SEQ_CST);
    os_wake(count, UINT32_MAX);
}

void host_wake_finalizer(struct heap *heap)
{
    gari_heap *host = heap->host;
    if (host->config.finalizer_thread)
        signal_change(&host->finalizing.wake_count);
}

void finalizing_leave(gari_stack *stack)
{
    if (EXCHANGE(&stack->is_finalizing, false, ACQ_REL))
        signal_change(&stack->heap->finalizing.done_count);
}

// A stack counts as finalizing before it takes from the queue.
static struct object *take_next(gari_stack *stack)
{
    STORE(&stack->is_finalizing, true, RELAXED);
    return LOAD(&stack->heap->finalizing.quitting, RELAXED) ? NULL
                                                            : finalizers_next(stack->heap->core);
}

// A finalizer may yield, and come back on another thread.
size_t gari_run_finalizers(gari_thread *t)
{
    gari_stack *stack = thread_of(t, __func__)->stack;
    if (finalizers_ready_count(stack->heap->core) == 0)
        return 0;
    const bool nested = stack->is_finalizing;
    size_t count = 0;
    for (struct object *object; (object = take_next(stack));) {
        if (!(flags_clear(object, FLAG_REGISTERED) & FLAG_SUPPRESSED)) {
            gari_type_of(object)->finalize(&stack->thread->shown, object);
            count++;
        }
        gari_poll(&stack->thread->shown);
    }
    if (!nested)
        finalizing_leave(stack);
    return count;
}

// On the stacks that a thread is on or was last on, or with a null thread, on any.
static bool is_finalizing(gari_heap *heap, const struct thread *thread)
{
    lock_acquire(&heap->registry_lock);
    const gari_stack *stack = heap->stacks;
    while (stack && !(LOAD(&stack->is_finalizing, ACQUIRE) &&
                      (!thread || LOAD(&stack->thread, RELAXED) == thread)))
        stack = stack->next;
    lock_release(&heap->registry_lock);
    return stack != NULL;
}

struct change {
    uint32_t *count, seen;
};

static void *await_change(void *state)
{
    const struct change *change = state;
    os_wait(change->count, change->seen, OS_FOREVER);
    return NULL;
}

void gari_wait_for_finalizers(gari_thread *t)
{
    const struct thread *thread = thread_of(t, __func__);
    gari_heap *heap = thread->heap;
    const gari_stack *stack = thread->stack;
    if (thread->is_the_finalizer || is_finalizing(heap, thread)) // It would wait for itself.
        return;
    for (uint32_t *done_count = &heap->finalizing.done_count;;) {
        struct change done = {done_count, LOAD(done_count, SEQ_CST)};
        if (!heap->config.finalizer_thread)
            gari_run_finalizers(&stack->thread->shown);
        spin_acquire(&heap->core->finalizers.lock);
        const bool is_empty = finalizers_ready_count(heap->core) == 0;
        spin_release(&heap->core->finalizers.lock);
        if (is_empty && !is_finalizing(heap, NULL))
            return;
        gari_blocking(&stack->thread->shown, await_change, &done);
    }
}

static void *run_finalizer_thread(void *argument)
{
    gari_heap *heap = argument;
    struct finalizing *finalizing = &heap->finalizing;
    gari_thread *t = gari_attach(heap);
    thread_of(t, __func__)->is_the_finalizer = true;
    for (;;) {
        struct change wake = {&finalizing->wake_count, LOAD(&finalizing->wake_count, SEQ_CST)};
        if (LOAD(&finalizing->quitting, SEQ_CST))
            break;
        gari_run_finalizers(t);
        gari_blocking(t, await_change, &wake);
    }
    gari_detach(t);
    return NULL;
}

bool finalizing_start(gari_heap *heap)
{
    return heap->finalizing.has_thread =
               os_thread_start(&heap->finalizing.thread, run_finalizer_thread, heap);
}

void finalizing_stop(gari_heap *heap)
{
    if (!heap->finalizing.has_thread)
        return;
    STORE(&heap->finalizing.quitting, true, SEQ_CST);
    signal_change(&heap->finalizing.wake_count);
    os_thread_join(heap->finalizing.thread);
}

void gari_suppress_finalize(gari_thread *t, void *object)
{
    checks_object(thread_of(t, __func__), object, __func__);
    if (gari_type_of(object)->finalize)
        flags_set(object, FLAG_SUPPRESSED);
}

void gari_reregister_finalize(gari_thread *t, void *object)
{
    struct thread *thread = thread_of(t, __func__);
    checks_object(thread, object, __func__);
    if (!gari_type_of(object)->finalize)
        return;
    flags_clear(object, FLAG_SUPPRESSED);
    if (flags_set(object, FLAG_REGISTERED) & FLAG_REGISTERED ||
        finalizers_register(core_of(thread), object))
        return;
    flags_clear(object, FLAG_REGISTERED);
    out_of_memory(thread, "finalizer", WORD_BYTES);
}
