// sweep.h: turning what a mark did not reach into holes and free blocks.
//
// After a mark, every region of generation 2 is unswept, and only its marks say what is alive.
// Allocating threads sweep a few regions at a time, and upkeep what they leave. No pause sees a
// region half swept: it waits for the former, and the latter holds the collector's lock.
#pragma once
#include "core/space.h"

struct sweep {
    uint8_t epoch;
    bool pending; // Some region may be unswept. Read without the lock, as a hint.
    // Held by a helper while it sweeps, and by a host that walks the heap after stopping the
    // mutators for a purpose of its own. Such a host cannot wait for the collector's lock, whose
    // holder may be waiting to stop them too.
    struct lock helper_lock;
};

struct swept {
    uint32_t free_bytes, largest_hole;
    bool empty;
};

// Covers a region's unmarked cells with fillers and lists its holes. The bitmaps stay.
struct swept sweep_cells(const struct heap *heap, struct region *region);

// A mark has ended. The world is stopped.
void sweep_begin(struct heap *heap);
// Sweeps about `bytes` of regions. False if there was none left.
bool sweep_some(struct heap *heap, size_t bytes);
// For a helper: sweeps a few regions. False if there was none left, or it must make way for a
// pause.
bool sweep_between_pauses(struct heap *heap);
// Sweeps all that is left, with the helpers. The world is stopped.
void sweep_finish(struct heap *heap);
// Sweeps one young space after a mark of the whole heap.
void sweep_young_space(struct heap *heap, enum space_id id);
