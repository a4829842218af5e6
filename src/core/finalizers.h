// finalizers.h: objects that want finalizing, and those that are ready for it.
//
// The lists share one table, which is null everywhere else:
//
//   old | young | null ... | critical | ordinary | null ...
//   0                      room                           2 * room
//
// Either half has room for all the objects, so a collection can always move one.
// Calls from the program's threads take the lock; they are threads that a pause waits for.
#pragma once
#include "core/lock.h"
#include "core/table.h"
#include "core/tracer.h"

struct context;

enum finalizer_list_id {
    FINALIZERS_ORDINARY, // Ready. These two match enum finalization.
    FINALIZERS_CRITICAL,
    FINALIZERS_YOUNG, // Registered, and young or new since the last collection.
    FINALIZERS_OLD,
    FINALIZERS_LIST_COUNT,
};

// Two to a cache line, so the finalizer thread writes none that allocating threads read.
struct object_list {
    _Alignas(CACHE_LINE_BYTES / 2) struct object **items;
    size_t count;
    size_t old_count; // In a ready list: this many leading entries are known not to be young.
};

struct finalizers {
    _Alignas(CACHE_LINE_BYTES) struct object_list lists[FINALIZERS_LIST_COUNT];
    struct spin_lock lock;
    size_t total, room;
    uint64_t taken_count; // Handed out for finalizing, ever.
    uintptr_t finalizing_thread;
    struct table table;
    bool has_thread;
    // One more than `taken_count` was when a brief wait last gave up, and when a long one did.
    uint64_t slow_at_count, stuck_at_count;
    size_t bytes_per_ready; // What a ready object keeps alive, on average.
    size_t most_ready;      // Beyond this backlog, allocators wait. Zero if it is nowhere near.
};

INLINE struct object **object_list_items(const struct object_list *list)
{
    return list->items;
}

bool finalizers_init(struct finalizers *finalizers, size_t capacity);
void finalizers_destroy(struct finalizers *finalizers);

// False when out of memory. An object registered twice is finalized twice.
bool finalizers_register(struct heap *heap, struct object *object);
// The same for an object just allocated, mostly without the lock: the thread fills a batch of
// places in the young list. Places that it leaves are null.
bool finalizers_register_new(struct heap *heap, struct context *context, struct object *object);
// The next object to finalize, ordinary ones first, or NULL.
struct object *finalizers_next(struct heap *heap);
size_t finalizers_ready_count(const struct heap *heap);

// Before running out of memory: blocks until none is ready, or the finalizer is stuck.
void finalizers_wait(struct heap *heap);
// Slows a thread that is about to add to a backlog that holds too much memory.
void finalizers_throttle(struct heap *heap);

// The rest need a stopped world.
// `bytes` were resurrected with the objects that came after `ready_before`.
void finalizers_weigh_backlog(struct heap *heap, size_t ready_before, size_t bytes);
void finalizers_keep_ready(struct heap *heap, const struct tracer *tracer);
// Updates the living, and makes the dead ready and keeps them. The caller drains.
void finalizers_resurrect(struct heap *heap, const struct tracer *tracer);
// Notes which objects are no longer young.
void finalizers_age(struct heap *heap);
