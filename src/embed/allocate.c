// allocate.c: the slow path of allocation, and running out of memory.
#include "embed/embed.h"

#include <stdio.h>

enum { LARGE_BYTES = 85000, RESERVE_BYTES = 256 << 10 };

struct order {
    const gari_type *type;
    size_t length, bytes;
    unsigned how;
};

static const char *type_fault(const gari_type *type)
{
    const bool array = type->elem_size > 0;
    if (!type->name)
        return "it has no name";
    if (type->size < (array ? sizeof(gari_array_header) : sizeof(gari_header)))
        return array ? "its size must include a gari_array_header"
                     : "its size must include a gari_header";
    if (type->refs & (array ? 3 : 1))
        return "its refs name the header";
    if (!gari_refs_fit(type->refs, type->size))
        return "its refs name a word beyond its size";
    if (!array && type->elem_refs)
        return "it has elem_refs but no elem_size";
    if (!gari_refs_fit(type->elem_refs, type->elem_size))
        return "its elem_refs name a word beyond its elem_size";
    if ((!array || type->elem_refs) && (type->size | type->elem_size) % WORD_BYTES != 0)
        return array ? "its elements hold references, so size and elem_size must be multiples of 8"
                     : "its size must be a multiple of 8";
    if (type->trace && (type->refs | type->elem_refs))
        return "it has both a trace callback and refs; the callback must list every slot";
    return NULL;
}

static void check_type(const struct thread *thread, const gari_type *type, bool as_array)
{
    if (!type)
        misuse(thread, "cannot allocate: the type is null");
    const char *fault = type_fault(type);
    if (fault)
        misuse(thread, "type '%s' is malformed: %s", type->name ? type->name : "?", fault);
    if (as_array != (type->elem_size > 0))
        misuse(thread, "type '%s' %s", type->name,
               as_array ? "has no elem_size, so it needs gari_new"
                        : "is an array, so it needs gari_new_array");
}

static unsigned flags_for(const struct order *order)
{
    const gari_type *type = order->type;
    const bool has_slots = type->refs || type->elem_refs || type->trace;
    // Other objects always start young, since they may be filled with plain stores.
    const bool large = type->elem_size && order->bytes >= LARGE_BYTES;
    return (large ? ALLOCATE_LARGE : 0) | (order->how & GARI_AS_PINNED ? ALLOCATE_PINNED : 0) |
           (has_slots ? ALLOCATE_WITH_SLOTS : 0) | (type->finalize ? ALLOCATE_FINALIZABLE : 0) |
           (order->how & GARI_AS_UNINITIALIZED && !has_slots ? ALLOCATE_UNZEROED : 0);
}

static uint64_t full_collections_and_one(const gari_heap *heap)
{
    return heap->core->history.counts[OLDEST_GENERATION] + 1;
}

// Only a full collection can have made room, so there is one try after each.
static void take_reserve_back(gari_heap *heap)
{
    uint64_t tried_at = LOAD(&heap->reserve_tried_at, RELAXED);
    const uint64_t now = full_collections_and_one(heap);
    const size_t limit_bytes = LOAD(&heap->limit_bytes, RELAXED);
    if (tried_at != 0 && tried_at != now &&
        COMPARE_EXCHANGE(&heap->reserve_tried_at, &tried_at, now) &&
        heap_used_bytes(heap->core) + RESERVE_BYTES < limit_bytes &&
        heap_set_limit(heap->core, limit_bytes))
        STORE(&heap->reserve_tried_at, 0, RELAXED);
}

void out_of_memory(struct thread *thread, const char *what, size_t bytes)
{
    gari_heap *heap = thread->heap;
    const size_t limit_bytes = LOAD(&heap->limit_bytes, RELAXED);
    if (heap->config.on_oom) {
        if (limit_bytes && heap_set_limit(heap->core, limit_bytes + RESERVE_BYTES))
            STORE(&heap->reserve_tried_at, full_collections_and_one(heap), RELAXED);
        finalizing_leave(thread->stack);
        heap->config.on_oom(&thread->shown, bytes, heap->config.data);
    }
    if (bytes == SIZE_MAX)
        misuse(thread, "the size of an array of type '%s' overflows", what);
    char limit[48] = "the heap has no limit of its own";
    if (limit_bytes)
        snprintf(limit, sizeof limit, "the limit is %zu", limit_bytes);
    misuse(thread, "out of memory: no room for %zu bytes of type '%s'; %zu are in use, and %s%s",
           bytes, what, heap_used_bytes(heap->core), limit,
           finalizers_ready_count(heap->core) > 0 && !heap->config.finalizer_thread
               ? "; some garbage is waiting for gari_run_finalizers"
               : "");
}

static void *fill_order(struct thread *thread, void *state)
{
    const struct order *order = state;
    const gari_type *type = order->type;
    gari_heap *heap = thread->heap;
    thread_safepoint(thread);
    take_reserve_back(heap);
    const uint64_t failing = heap->core->options.oom;
    if (failing && FETCH_ADD(&heap->allocation_count, 1, RELAXED) + 1 == failing)
        return NULL;

    const unsigned flags = flags_for(order);
    struct object *object = mutator_allocate(heap->core, &thread->context, order->bytes, flags);
    if (!object)
        return NULL;
    if (flags & ALLOCATE_UNZEROED)
        memset(&object->length, 0, type->size - WORD_BYTES);
    if (type->elem_size)
        object->length = order->length;
    // Last, since a background marker may be looking.
    STORE((uintptr_t *)object, (uintptr_t)type | (type->finalize ? FLAG_REGISTERED : 0), RELEASE);
    return object;
}

void *gari_allocate(gari_thread *t, const gari_type *type, size_t length, unsigned how)
{
    struct thread *thread = thread_of(t, how & GARI_AS_ARRAY ? "gari_new_array" : "gari_new");
    check_type(thread, type, how & GARI_AS_ARRAY);
    size_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(length, type->elem_size, &bytes) ||
                           __builtin_add_overflow(bytes, type->size, &bytes) || bytes > PTRDIFF_MAX;
    struct order order = {type, length, overflows ? SIZE_MAX : round_up(bytes, WORD_BYTES), how};
    void *object = overflows ? NULL : thread_call(thread, fill_order, &order);
    if (!object && !(how & GARI_OR_NULL))
        out_of_memory(thread, type->name, order.bytes);
    return object;
}

void *gari_new_pinned(gari_thread *t, const gari_type *type)
{
    return gari_allocate(t, type, 0, GARI_AS_PINNED);
}

void *gari_new_pinned_array(gari_thread *t, const gari_type *type, size_t length)
{
    return gari_allocate(t, type, length, GARI_AS_ARRAY | GARI_AS_PINNED);
}

void *gari_new_uninitialized_array(gari_thread *t, const gari_type *type, size_t length)
{
    return gari_allocate(t, type, length, GARI_AS_ARRAY | GARI_AS_UNINITIALIZED);
}

void *gari_try_new_pinned(gari_thread *t, const gari_type *type)
{
    return gari_allocate(t, type, 0, GARI_AS_PINNED | GARI_OR_NULL);
}

void *gari_try_new_pinned_array(gari_thread *t, const gari_type *type, size_t length)
{
    return gari_allocate(t, type, length, GARI_AS_ARRAY | GARI_AS_PINNED | GARI_OR_NULL);
}
