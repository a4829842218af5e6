// embed.h: libgari's heap: the core's, and what a C program needs round it.
#pragma once
#include "core/collect.h"
#include "core/heap.h"
#include "embed/checks.h"
#include "embed/hashes.h"
#include "embed/identities.h"
#include "embed/threads.h"

// Slots outside the heap: `count` of them at `owner`, or those that `trace` lists.
struct root_source {
    struct root_source *next, **link;
    struct root_source *earlier; // With the same owner.
    void *owner;
    size_t count;
    gari_trace *trace;
    const char *name;
};

struct finalizing {
    struct os_thread thread;
    bool has_thread, quitting;
    uint32_t wake_count, done_count; // Each changes when there is something new to look at.
};

struct gari_heap {
    // Constant after start-up.
    struct heap *core;
    gari_config config;

    // Under `registry_lock`, which a pause holds. Nobody holds it across a safepoint.
    struct lock registry_lock;
    struct thread *threads, *spare_threads;
    gari_stack *stacks;
    struct root_source *sources;
    struct address_table sources_by_owner;

    // Under the collector's lock.
    struct os_thread helpers[CREW_MOST_WORKERS];
    unsigned helper_count;
    bool refuses_helpers;
    uint64_t unnoticed_ns; // See host_extras.h.

    // Atomic.
    uint32_t stopping, arrival_count; // See threads.h.
    uint64_t safepoint_count;         // For `stress`.
    uint64_t allocation_count;        // For `oom`.
    uint64_t reserve_tried_at; // One more than the full collections then; zero if it is unused.
    size_t limit_bytes;        // Without the reserve.
    size_t pressure_bytes, new_pressure_bytes;

    // Each has its own rules.
    struct gari_heap *next; // In the process's list.
    struct lock fork_lock;
    bool had_helpers; // Before the fork.
    struct finalizing finalizing;
    struct hashes hashes;
    struct identities identities;
    struct noted_stores noted_stores;
};

INLINE struct heap *core_of(const struct thread *thread)
{
    return thread->heap->core;
}

// The word that refers to an object from a slot, and back.
INLINE uintptr_t word_for(const gari_thread *t, const void *object)
{
    return object ? (uintptr_t)object | t->ref_bits : 0;
}

INLINE void *object_of(const gari_thread *t, uintptr_t word)
{
    return (void *)(word & t->addr_mask);
}

// Both return the header as it was.
INLINE uintptr_t flags_set(const void *object, uintptr_t flags)
{
    return FETCH_OR((uintptr_t *)object, flags, ACQ_REL);
}

INLINE uintptr_t flags_clear(const void *object, uintptr_t flags)
{
    return FETCH_AND((uintptr_t *)object, ~flags, ACQ_REL);
}

// heaps.c
// Whether the address is in some heap of the process.
bool heaps_contain(const void *address);
void heaps_each(void (*visit)(gari_heap *heap));
void heaps_reset_lock(void);
// Ends the helpers, and refuses to start more. The caller is blocking, or is not attached.
void heap_dismiss_helpers(gari_heap *heap);
// For the library's own records. Aborts if there is no memory. New bytes are not zeroed.
void *resize_or_abort(void *memory, size_t bytes);

// allocate.c
__attribute__((noreturn)) void out_of_memory(struct thread *thread, const char *what, size_t bytes);

// handles.c: never null; see out_of_memory.
struct handle *handle_for(struct thread *thread, enum handle_kind kind, void *object, void *extra);

// finalize.c
bool finalizing_start(gari_heap *heap);
void finalizing_stop(gari_heap *heap);
// Nobody waits any longer for a finalizer on this stack: it has ended, or may never return.
void finalizing_leave(gari_stack *stack);

// dispose.c
extern const gari_type safe_type;
// Disposes what a stack's scopes hold, down to `count`.
void dispose_down_to(gari_stack *stack, size_t count, gari_stack *running);
