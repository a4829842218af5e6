// inspection.h: for a host whose heap is read from outside the process, as from a dump.
//
// Such a host defines HOST_IS_INSPECTED and the calls below, with which it keeps a description of
// the heap up to date. For any other host they compile to nothing.
//
// [inspection.any-instant] The reader stops every thread wherever it is, and asks the collector
// nothing. So between pauses every region must be walkable even where an allocator is at work, and
// a change must leave the description wrong for no more than a few instructions.
#pragma once
#include "core/host_extras.h"

#ifndef HOST_IS_INSPECTED
#define HOST_IS_INSPECTED 0
#endif

struct region;

// The reader sees a stopped thread's stores as a signal handler would: in the compiler's order.
INLINE void inspection_order_stores(void)
{
    if (HOST_IS_INSPECTED)
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

// These two are called like those of space.h. A region is placed whenever it joins a space, be it
// the one that it was in. What is freed may be the tail of a region that was placed.
void host_region_placed(struct heap *heap, const struct region *region);
void host_region_freed(struct heap *heap, const struct region *region);
// A mutator is about to place a region that has no cells yet. Zero bytes says that it has them now.
// Called under the allocation lock, so there is one such region at most.
void host_region_is_blank(const char *start, size_t bytes);

// Under the handles' lock: a new clump of `kind` is to start at that row. False if the host has
// another use for the row, or none.
bool host_accepts_clump(struct heap *heap, size_t row, unsigned kind);

// Under the finalizers' lock: a list has changed outside a pause.
void host_finalizers_changed(struct heap *heap);
