// allocator.h: bump allocation through the holes and new regions of one space.
//
// An allocator belongs to one thread at a time, and owns the regions it is working in. It hands out
// cells as they are: not zeroed, and with no start bit.
//
// [cells.no-sliver] What is left of a hole is nothing, or enough for a filler.
#pragma once
#include "core/inspection.h"
#include "core/space.h"

enum {
    // Keeps [cells.no-sliver], and lets a copy in 32-byte steps run past its cell.
    SPARE_BYTES = 24,
    // A larger object that misses the current hole goes elsewhere, rather than skip small holes.
    NARROW_MOST_BYTES = 256,
};
_Static_assert((int)SPARE_BYTES >= (int)HOST_SMALLEST_CELL, "a filler must fit in the spare");

struct area {
    char *next, *end; // What is left of the current hole.
    char *start;      // Where that hole began.
    struct region *region;
    size_t taken_bytes; // From `region`, and not yet counted in its space.
};

struct allocator {
    struct area narrow, wide;
    enum space_id space;
    size_t spare_bytes; // It takes no new region that would leave the heap less room than this.
    bool may_overdraw;  // See host_may_overdraw.
};

INLINE bool cell_fits(size_t bytes, size_t room)
{
    return room == bytes || room >= bytes + HOST_SMALLEST_CELL; // [cells.no-sliver]
}

// The least that a new region must have, to hold cells of `bytes` in all.
INLINE size_t allocator_blocks_for(size_t bytes)
{
    return round_up(bytes + SPARE_BYTES, BLOCK_BYTES) >> BLOCK_SHIFT;
}

// Null when the heap is full. The caller must not hold the heap's lock.
char *allocator_take_slowly(struct heap *heap, struct allocator *allocator, size_t bytes);

// Null unless the cell fits in the current hole with SPARE_BYTES after it.
INLINE char *allocator_try_take(struct allocator *allocator, size_t bytes)
{
    char *cell = allocator->narrow.next;
    if (UNLIKELY(bytes + SPARE_BYTES > (uintptr_t)allocator->narrow.end - (uintptr_t)cell))
        return NULL;
    allocator->narrow.next = cell + bytes;
    return cell;
}

// The area that the latest cell came from.
INLINE struct area *allocator_area_of(struct allocator *allocator, const char *cell)
{
    const bool narrow = allocator->narrow.start <= cell && cell < allocator->narrow.next;
    return narrow ? &allocator->narrow : &allocator->wide;
}

// [inspection.any-instant] A mutator calls this before it lets go of the allocator. It covers what
// is left of the hole with a filler, and likewise the first `bytes` of what was taken at `cell`.
INLINE void allocator_cover(struct allocator *allocator, char *cell, size_t bytes)
{
    if (!HOST_IS_INSPECTED)
        return;
    const struct area *area = allocator_area_of(allocator, cell);
    if (area->next < area->end)
        host_write_filler(area->next, (size_t)(area->end - area->next));
    inspection_order_stores();
    if (bytes > 0)
        host_write_filler(cell, bytes);
    inspection_order_stores();
    host_region_is_blank(NULL, 0);
}

// Zeroes a cell that was covered, the filler's own words last. The rest starts as aligned as it
// was.
INLINE void allocator_zero_covered(char *cell, size_t bytes)
{
    const size_t last_bytes = HOST_IS_INSPECTED ? min_size(bytes, CACHE_LINE_BYTES) : 0;
    memset(cell + last_bytes, 0, bytes - last_bytes);
    inspection_order_stores();
    memset(cell, 0, last_bytes);
}

// Gives up the allocator's regions, leaving them walkable and their holes on offer.
void allocator_close(struct heap *heap, struct allocator *allocator);
