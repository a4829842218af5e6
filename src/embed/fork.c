// fork.c: a child inherits a heap at rest: no helpers, the world stopped, every lock the forker's.
#include "embed/embed.h"

static void *prepare(struct thread *thread, void *unused)
{
    gari_heap *heap = thread->heap;
    struct heap *core = heap->core;
    host_enter_blocking(core);
    lock_acquire(&heap->fork_lock);
    heap->had_helpers = LOAD(&core->crew.helper_count, RELAXED) > 0;
    heap_dismiss_helpers(heap);
    world_freeze(thread);
    lock_acquire(&core->lock);
    thread_run_alone(thread);
    // Not left until afterwards: the next heap would take the deferral for the program's own.
    os_restore_cancellation(thread->cancel_state);
    return unused;
}

void gari_fork_prepare(gari_thread *t)
{
    thread_call(thread_of(t, __func__), prepare, NULL);
}

static struct thread *prepared_thread(gari_thread *t, const char *call)
{
    struct thread *thread = thread_of(t, call);
    if (LOAD(&thread->heap->fork_lock.state, RELAXED) == LOCK_FREE)
        misuse(thread, "%s: gari_fork_prepare must come first", call);
    return thread;
}

static void resume(struct thread *thread, bool with_helpers)
{
    gari_heap *heap = thread->heap;
    thread->cancel_state = os_defer_cancellation();
    lock_release(&heap->core->lock);
    heap->refuses_helpers = false;
    if (with_helpers)
        crew_start_if_wanted(heap->core);
    else // They start when a pause next wants them.
        STORE(&heap->core->crew.wanted, heap->had_helpers, RELAXED);
    lock_release(&heap->fork_lock);
    world_thaw(thread);
}

static void resume_parent(void *thread)
{
    resume(thread, ((struct thread *)thread)->heap->had_helpers);
}

// The caller has yet to ask why the fork failed, if it did.
void gari_fork_parent(gari_thread *t)
{
    os_call_keeping_errors(resume_parent, prepared_thread(t, __func__));
}

void gari_fork_child(gari_thread *t)
{
    struct thread *thread = prepared_thread(t, __func__);
    gari_heap *heap = thread->heap;
    heaps_reset_lock();
    thread->system_id = os_thread_system_id();
    for (struct thread *other = heap->threads, *next; other; other = next) {
        next = other->next;
        if (other != thread)
            thread_unregister(other);
    }
    const bool needs_finalizer =
        heap->finalizing.has_thread && !os_thread_is_current(heap->finalizing.thread);
    resume(thread, false);
    if (needs_finalizer && !finalizing_start(heap))
        fatal("gari_fork_child: cannot start the finalizer thread");
}
