// heap.h: one heap. Heaps share nothing, so a process may have several.
//
// docs/glossary.md has the terms, and map.h adds blocks, regions and cells. A pause waits for each
// mutator unless it is *blocking*.
//
// Locks are taken in this order: the collector's, the sweeping helper's, the handles', the heap's.
#pragma once
#include "core/allocator.h"
#include "core/background.h"
#include "core/compact.h"
#include "core/crew.h"
#include "core/evacuate.h"
#include "core/finalizers.h"
#include "core/handles.h"
#include "core/host_calls.h"
#include "core/log.h"
#include "core/machine.h"
#include "core/mark.h"
#include "core/options.h"
#include "core/prefault.h"
#include "core/report.h"
#include "core/reprieve.h"
#include "core/roots.h"
#include "core/slices.h"
#include "core/survivors.h"
#include "core/sweep.h"
#include "core/upkeep.h"

// What the program has asked for. Any thread may write these; the next collection reads them.
struct wishes {
    enum preference preference;
    bool compact_large_once; // At the next blocking collection of the whole heap.
};

struct heap {
    // Constant after start-up.
    struct map map;
    struct worker *workers;
    size_t work_stack_limit; // Tiny under stress, so that overflow is routine.
    size_t own_bytes;        // Of the mapping that holds this and the workers.
    void *host;              // The host's own.
    struct options options;

    // Under `lock`, which is never held while waiting for anything.
    _Alignas(CACHE_LINE_BYTES) struct lock lock;
    struct machine machine;
    size_t limit_bytes; // Zero if there is none.
    struct blocks blocks;
    struct space spaces[SPACE_COUNT];
    size_t tenured_bytes; // Added to generation 2 since a mark last ended.
    struct sweep sweep;
    struct quarantine quarantine;

    // Under `allocation_lock`, which comes before `lock`. Only mutators take it.
    _Alignas(CACHE_LINE_BYTES) struct spin_lock allocation_lock;
    struct allocator eden, pinned;
    size_t nursery_used_bytes; // These three may be read without it.
    uint64_t allocated_bytes;
    size_t context_count;  // That have taken a piece since the last pause.
    uint64_t stress_count; // Atomic instead.

    // Under `collector_lock`, which is held from before a pause until after it.
    _Alignas(CACHE_LINE_BYTES) struct lock collector_lock;
    struct policy policy;
    struct history history;
    struct roots roots;
    struct evacuation evacuation;
    struct marking marking;
    struct compaction compaction;
    struct slices slices;
    survivors_follower *follower; // The host's, or null.
    struct table verifier_starts;

    // Each has its own rules.
    struct wishes wishes;
    struct background background;
    struct prefault prefault;
    struct upkeep upkeep;
    struct reprieve reprieve;
    struct crew crew;
    struct handles handles;
    struct finalizers finalizers;
    struct log log;
};

struct heap_config {
    struct options options;
    unsigned cpu_count; // That the process may use.
    bool has_finalizer_thread;
    void *host;
};

// Null if the address space cannot be had.
struct heap *heap_create(const struct heap_config *config);
// No thread may use the heap any more.
void heap_destroy(struct heap *heap);

// Reads the container's limits again. `limit_bytes` may be zero, for the default. False, with
// nothing changed, if the heap is larger than that already.
bool heap_set_limit(struct heap *heap, size_t limit_bytes);
// Counts the lists outside the heap against its limit. The world is stopped.
void heap_count_lists(struct heap *heap);
// What is left under the limit. Takes the heap's lock.
size_t heap_room_bytes(struct heap *heap);
struct machine heap_machine(struct heap *heap);
// How much more will be allocated and tenured before the next collection of generation 2.
size_t heap_budget_left_bytes(struct heap *heap);

// Bytes in objects that have not been found dead, and in contexts.
size_t heap_used_bytes(const struct heap *heap);
size_t heap_committed_bytes(const struct heap *heap);

// What a program sees: a large object is never young, and a slice is still in generation 2.
INLINE enum generation_id generation_of_space(enum space_id id)
{
    static const uint8_t generations[SPACE_COUNT] = {
        [SPACE_EDEN] = GENERATION_0,      [SPACE_YOUNG_LARGE] = GENERATION_LARGE,
        [SPACE_SURVIVOR] = GENERATION_1,  [SPACE_OLD] = GENERATION_2,
        [SPACE_LARGE] = GENERATION_LARGE, [SPACE_PINNED] = GENERATION_PINNED,
    };
    return generations[id];
}

// The object must be in the heap.
INLINE enum generation_id heap_generation_of(const struct heap *heap, const struct object *object)
{
    return generation_of_space(map_region(&heap->map, object)->space);
}

// Takes any reference.
INLINE bool heap_is_young(const struct heap *heap, const void *object)
{
    return map_contains(&heap->map, object) && map_age(&heap->map, object) <= AGE_SURVIVOR;
}

// With the world stopped.
INLINE bool heap_has_young(const struct heap *heap)
{
    return heap->spaces[SPACE_EDEN].region_bytes + heap->spaces[SPACE_YOUNG_LARGE].region_bytes +
               heap->spaces[SPACE_SURVIVOR].region_bytes >
           0;
}

// In generation 2, with its large and pinned objects.
INLINE size_t heap_old_bytes(const struct heap *heap)
{
    size_t bytes = 0;
    for (enum space_id id = SPACE_FIRST_OLD; id < SPACE_COUNT; id++)
        bytes += LOAD(&heap->spaces[id].used_bytes, RELAXED);
    return bytes;
}

INLINE bool heap_is_marking(const struct heap *heap)
{
    return LOAD(&heap->marking.in_background, ACQUIRE);
}

// Needs the heap's lock or a stopped world.
INLINE void heap_count_tenured(struct heap *heap, size_t bytes)
{
    STORE(&heap->tenured_bytes, heap->tenured_bytes + bytes, RELAXED);
}
