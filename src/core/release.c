// release.c: see release.h.
#include "core/release.h"

#include "core/heap.h"

enum {
    STEP_BLOCKS = (4 << 20) / BLOCK_BYTES, // The program's page faults may wait for one step.
    FIRST_WORTHWHILE_BIN = 13,             // A smaller hole seldom holds a whole page.
};

static void discard_free_blocks(struct heap *heap, size_t block_count)
{
    size_t below = SIZE_MAX;
    while (block_count > 0) {
        lock_acquire(&heap->lock);
        const struct block_run run =
            blocks_borrow_idle(&heap->blocks, below, min_size(block_count, STEP_BLOCKS));
        lock_release(&heap->lock);
        if (run.count == 0)
            return;
        blocks_discard(&heap->map, run);
        lock_acquire(&heap->lock);
        blocks_return_discarded(&heap->blocks, run);
        lock_release(&heap->lock);
        block_count = excess(block_count, run.count);
        below = run.first;
    }
}

// The helper that takes page faults early may be about to touch anything above what it has done.
static void close_free_chunks(struct heap *heap, bool ahead_too)
{
    for (size_t block = CHUNK_BLOCKS; block < LOAD(&heap->blocks.top, ACQUIRE);
         block += CHUNK_BLOCKS) {
        if (LOAD(&heap->map.flags[block], RELAXED))
            continue;
        lock_acquire(&heap->lock);
        if (!prefault_is_wanted(heap) ||
            (block + CHUNK_BLOCKS) << BLOCK_SHIFT <= LOAD(&heap->prefault.done_bytes, ACQUIRE))
            blocks_close(&heap->blocks, &heap->map, block);
        lock_release(&heap->lock);
    }
    lock_acquire(&heap->lock);
    if (ahead_too && !prefault_is_wanted(heap))
        blocks_close_ahead(&heap->blocks);
    lock_release(&heap->lock);
}

void release_free_blocks(struct heap *heap, size_t block_count)
{
    discard_free_blocks(heap, block_count);
    if (BLOCKS_ARE_CLOSED && block_count > 0)
        close_free_chunks(heap, block_count == SIZE_MAX);
}

static void discard_holes(const struct map *map, const struct region *region)
{
    const size_t page = os_page_bytes();
    for (uint32_t at = region->first_hole; at != NO_HOLE;) {
        const struct hole *hole = (const struct hole *)(region_start(map, region) + at);
        const uintptr_t start = round_up((uintptr_t)(hole + 1), page);
        const uintptr_t end = ((uintptr_t)hole + hole->bytes) / page * page;
        if (start < end)
            os_discard((void *)start, end - start);
        at = hole->next;
    }
}

// A region that is out of its bin is safe from allocators, and no pause can begin.
static void release_holes_in(struct heap *heap, enum space_id id)
{
    const struct map *map = &heap->map;
    for (unsigned bin = SPACE_BINS; bin-- > FIRST_WORTHWHILE_BIN;) {
        lock_acquire(&heap->lock);
        struct region *region = region_at(map, heap->spaces[id].bins[bin]);
        heap->spaces[id].bins[bin] = 0;
        lock_release(&heap->lock);
        while (region) {
            struct region *next = region_at(map, region->next_reusable);
            if (!lock_is_wanted(&heap->collector_lock))
                discard_holes(map, region);
            lock_acquire(&heap->lock);
            space_offer(heap, region, (size_t)1 << bin);
            lock_release(&heap->lock);
            region = next;
        }
    }
}

void release_holes(struct heap *heap)
{
    lock_acquire(&heap->lock);
    blocks_stop_huge_pages(&heap->blocks, &heap->map, LOAD(&heap->prefault.wanted_bytes, RELAXED));
    lock_release(&heap->lock);
    for (enum space_id id = 0; id < SPACE_COUNT; id++)
        release_holes_in(heap, id);
}
