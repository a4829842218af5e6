// mutator.h: allocation by the program's threads.
#pragma once
#include "core/base.h"

// A thread's own piece of the nursery. The host's fast path takes an object of `size` bytes at
// `next` if `size <= limit - next`, and adds `size` to `next`. Both are object addresses, not cell
// addresses, and all between them is zero. A context starts as all zeroes.
struct context {
    char *next, *limit;
    int64_t bytes;            // Handed to this thread for small objects, `limit - next` included.
    int64_t other_bytes;      // Its large and pinned objects.
    char *end;                // Of its piece, as a cell address.
    uint32_t assist_at_us;    // It owes the marker no work before then. Wraps round.
    uint32_t finalizer_place; // See finalizers.h.
};

enum allocation_flag {
    ALLOCATE_LARGE = 1,
    ALLOCATE_PINNED = 2,
    ALLOCATE_WITH_SLOTS = 4,
    ALLOCATE_UNZEROED = 8, // Only its first words need be zero.
    ALLOCATE_FINALIZABLE = 16,
};

// The slow path. Returns a zeroed object, which the caller must give its type before it next
// allocates or blocks; or NULL, if even compacting the heap left no room. May collect.
struct object *mutator_allocate(struct heap *heap, struct context *context, size_t bytes,
                                unsigned flags);

// An allocation collects, rather than take some of the last free bytes. This is the most it leaves.
size_t mutator_most_spare_bytes(const struct heap *heap);

// Takes back what a context has not used, and returns how many of its `bytes` that was. Called by
// its thread, or with the world stopped.
size_t mutator_close_context(struct context *context);
// Makes the whole heap walkable. The world is stopped.
void mutator_close_all(struct heap *heap);
