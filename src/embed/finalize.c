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

size_t gari_run_finalizers(gari_thread *t)
{
    struct thread *thread = thread_of(t, __func__);
    struct finalizing *finalizing = &thread->heap->finalizing;
    if (finalizers_ready_count(core_of(thread)) == 0)
        return 0;
    const bool nested = thread->is_finalizing;
    thread->is_finalizing = true;
    FETCH_ADD(&finalizing->active_count, !nested, SEQ_CST);
    size_t count = 0;
    for (struct object *object;
         !LOAD(&finalizing->quitting, RELAXED) && (object = finalizers_next(core_of(thread)));) {
        if (!(flags_clear(object, FLAG_REGISTERED) & FLAG_SUPPRESSED)) {
            gari_type_of(object)->finalize(t, object);
            count++;
        }
        gari_poll(t);
    }
    FETCH_SUB(&finalizing->active_count, !nested, SEQ_CST);
    thread->is_finalizing = nested;
    signal_change(&finalizing->done_count);
    return count;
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
    struct thread *thread = thread_of(t, __func__);
    struct finalizing *finalizing = &thread->heap->finalizing;
    if (thread->is_finalizing) // It would wait for itself.
        return;
    for (;;) {
        struct change done = {&finalizing->done_count, LOAD(&finalizing->done_count, SEQ_CST)};
        if (!thread->heap->config.finalizer_thread)
            gari_run_finalizers(t);
        // A thread counts as active before it takes from the queue.
        spin_acquire(&core_of(thread)->finalizers.lock);
        const bool is_empty = finalizers_ready_count(core_of(thread)) == 0;
        spin_release(&core_of(thread)->finalizers.lock);
        if (is_empty && LOAD(&finalizing->active_count, SEQ_CST) == 0)
            return;
        gari_blocking(t, await_change, &done);
    }
}

static void *run_finalizer_thread(void *argument)
{
    gari_heap *heap = argument;
    struct finalizing *finalizing = &heap->finalizing;
    gari_thread *t = gari_attach(heap);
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
