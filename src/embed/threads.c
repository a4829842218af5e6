// threads.c: attaching and detaching. world.c has the rest of threads.h.
#include "embed/embed.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// The calling thread's records, one for each heap that it is attached to.
static struct thread *attachments(void)
{
    return os_local();
}

void misuse(const struct thread *thread, const char *format, ...)
{
    char text[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (thread && thread->file)
        fatal("%s (at or after %s:%d)", text, thread->file, thread->line);
    fatal("%s", text);
}

struct thread *thread_of(const gari_thread *t, const char *call)
{
    struct thread *thread = (struct thread *)t;
    const uintptr_t owner = thread ? LOAD(&thread->owner, RELAXED) : 0;
    if (UNLIKELY(!thread || owner != os_thread_id()))
        fatal("%s: this thread is not attached: %s; each thread needs its own from gari_attach",
              call,
              !thread ? "its gari_thread is null"
              : owner ? "its gari_thread belongs to another thread"
                      : "its gari_thread has been detached");
    if (UNLIKELY(!thread->running))
        misuse(thread, "%s: called inside gari_blocking; use gari_reenter", call);
    return thread;
}

gari_thread *gari_checked(gari_thread *t, const char *file, int line)
{
    char place[300];
    if (!t || LOAD(&((struct thread *)t)->owner, RELAXED) != os_thread_id()) {
        snprintf(place, sizeof place, "%s:%d", file, line);
        thread_of(t, place);
    }
    struct thread *thread = (struct thread *)t;
    thread->file = file;
    thread->line = line;
    thread->checks_stores = true;
    thread->shown.bytes = 0;
    return &thread_of(t, "a checked call")->shown;
}

gari_thread *gari_current(gari_heap *heap)
{
    struct thread *thread = attachments();
    while (thread && thread->heap != heap)
        thread = thread->next_attachment;
    return thread ? &thread->shown : NULL;
}

gari_thread *gari_current_for(const void *address)
{
    struct thread *thread = attachments();
    while (thread && !map_contains(&core_of(thread)->map, address))
        thread = thread->next_attachment;
    if (!thread && heaps_contain(address))
        fatal("this thread is not attached to the heap that %p is in; call gari_attach", address);
    return thread ? &thread->shown : NULL;
}

gari_heap *gari_heap_of(const gari_thread *t)
{
    if (!t)
        thread_of(t, __func__);
    return ((const struct thread *)t)->heap;
}

// The record is kept, so that a later use of it gets a clear error.
void thread_unregister(struct thread *thread)
{
    gari_heap *heap = thread->heap;
    struct thread **link = &heap->threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    stack_unregister(&thread->own_stack);
    thread->stack->is_running = false;
    finalizing_leave(thread->stack);
    STORE(&thread->owner, 0, RELAXED);
    STORE(&thread->shown.limit, NULL, RELAXED);
    STORE(&thread->shown.poll, 1, RELAXED);
    thread->shown.bytes = 0;
    thread->next = heap->spare_threads;
    heap->spare_threads = thread;
}

// The thread need not be running: a pause holds the registry's lock while the world is stopped.
static void detach(struct thread *thread)
{
    struct thread *first = attachments(), **link = &first;
    while (*link != thread)
        link = &(*link)->next_attachment;
    *link = thread->next_attachment;
    os_set_local(first);

    gari_heap *heap = thread->heap;
    struct heap *core = heap->core;
    lock_acquire(&heap->registry_lock);
    const size_t unused = mutator_close_context(&thread->context);
    spin_acquire(&core->allocation_lock);
    STORE(&core->allocated_bytes, core->allocated_bytes - unused, RELAXED);
    spin_release(&core->allocation_lock);
    thread_unregister(thread);
    lock_release(&heap->registry_lock);
}

void gari_detach(gari_thread *t)
{
    struct thread *thread = thread_of(t, __func__);
    dispose_down_to(&thread->own_stack, 0, thread->stack);
    stack_disown_frames(&thread->own_stack);
    thread->context.next = thread->shown.next;
    detach(thread);
}

// It must not wait for the world to stop. Windows holds its loader's lock here, and a running
// thread may need that.
static void detach_at_exit(void)
{
    for (struct thread *thread; (thread = attachments());) {
        if (thread->running) // Else it ended inside gari_blocking, and its stack was not unwound.
            thread->context.next = thread->shown.next;
        detach(thread);
    }
    stacks_forget_fake_stack();
}

static struct thread describe(gari_heap *heap)
{
    const struct heap *core = heap->core;
    const bool checks_stores = core->options.verify || core->options.stress;
    return (struct thread){
        .shown = {.poll = 1,
                  .base = (uintptr_t)core->map.base,
                  .bytes = checks_stores ? 0 : core->map.bytes,
                  .ages = core->map.ages,
                  .cards = core->map.cards,
                  .marking = heap_is_marking(core),
                  .ref_mask = core->map.tagging.mask,
                  .ref_bits = core->map.tagging.bits,
                  .addr_mask = core->map.tagging.address_mask},
        .heap = heap,
        .owner = os_thread_id(),
        .system_id = os_thread_system_id(),
        .checks_stores = checks_stores,
        .next = heap->threads,
        .next_attachment = attachments(),
    };
}

gari_thread *gari_attach_abi(gari_heap *heap, unsigned abi_version)
{
    if (abi_version != GARI_ABI_VERSION)
        fatal(
            "gari_attach: the header and the library do not match: the program was built for "
            "interface %u, and libgari %s has interface %d; rebuild it with this library's gari.h",
            abi_version, GARI_VERSION, GARI_ABI_VERSION);
    if (!heap)
        fatal("gari_attach: the heap is null; gari_heap_new may have failed");
    if (gari_current(heap))
        fatal("gari_attach: this thread is attached to the heap already; see gari_current");
    if (!os_watch_thread(detach_at_exit))
        fatal("gari_attach: the process has no thread-specific key left");
    const gari_stack own_stack = stack_of_this_thread();

    lock_acquire(&heap->registry_lock);
    struct thread *thread = heap->spare_threads;
    if (thread)
        heap->spare_threads = thread->next;
    else // Padded, so that two threads' allocation pointers never share a cache line.
        thread = resize_or_abort(NULL, sizeof *thread + CACHE_LINE_BYTES);
    *thread = describe(heap);
    thread->own_stack = own_stack;
    stack_register(heap, &thread->own_stack);
    stack_activate(thread, &thread->own_stack);
    heap->threads = thread;
    os_set_local(thread);
    lock_release(&heap->registry_lock);
    thread_run(thread);
    return &thread->shown;
}
