// sweep.c: see sweep.h.
#include "core/cells.h"

enum {
    BATCH_REGIONS = 8,
    SHARE_SWEEP_FROM_BYTES = 8 << 20,
    // Filling a few small holes scatters new objects among old ones and gains little.
    REUSE_FROM_FREE_PARTS = 8,
    REUSE_ANY_FROM_BYTES = 2 << 10,
};

struct swept sweep_cells(const struct heap *heap, struct region *region)
{
    const struct map *map = &heap->map;
    const uint64_t *marks = region_bits(map->marks, region);
    const size_t bit_count = region_bit_count(region);
    struct swept swept = {.empty = bitmap_next(marks, 0, bit_count, true) == bit_count};
    if (swept.empty || region->sole) {
        swept.free_bytes = region->free_bytes;
        return swept;
    }

    char *start = region_start(map, region);
    uint32_t *link = &region->first_hole;
    for (size_t bit = 0; (bit = bitmap_next(marks, bit, bit_count, false)) < bit_count;) {
        const size_t end = bitmap_next(marks, bit, bit_count, true);
        const uint32_t offset = (uint32_t)bit * WORD_BYTES,
                       bytes = (uint32_t)(end - bit) * WORD_BYTES;
        if (heap->options.stress)
            memset(start + offset, POISON_BYTE, bytes);
        host_write_filler(start + offset, bytes);
        swept.free_bytes += bytes;
        if (bytes >= HOLE_LEAST_BYTES) {
            struct hole *hole = (struct hole *)(start + offset);
            hole->bytes = bytes;
            *link = offset;
            link = &hole->next;
            swept.largest_hole = (uint32_t)max_size(swept.largest_hole, bytes);
        }
        bit = end;
    }
    *link = NO_HOLE;
    if (swept.free_bytes < region_bytes(region) / REUSE_FROM_FREE_PARTS && !heap->policy.is_tight &&
        swept.largest_hole < REUSE_ANY_FROM_BYTES)
        swept.largest_hole = 0;
    return swept;
}

static void sweep_starts(const struct heap *heap, struct region *region, struct swept swept)
{
    uint64_t *starts = region_bits(heap->map.starts, region);
    const uint64_t *marks = region_bits(heap->map.marks, region);
    const size_t word_count = region_bit_count(region) / BITMAP_WORD_BITS;
    if (region->parsed) {
        for (size_t i = 0; swept.free_bytes > 0 && i < word_count; i++)
            starts[i] &= marks[i];
    } else if (swept.largest_hole > 0) {
        region_parse(heap, region, true); // It could not be parsed while an allocator is in it.
    }
}

static struct swept sweep_region(const struct heap *heap, struct region *region)
{
    const struct swept swept = sweep_cells(heap, region);
    if (!swept.empty && !region->sole)
        sweep_starts(heap, region, swept);
    if (!swept.empty)
        region_clear_bits(heap->map.marks, region);
    return swept;
}

// Needs the heap's lock.
static void settle(struct heap *heap, struct region *region, struct swept swept)
{
    space_forget(heap, region);
    if (swept.empty) {
        region_free(heap, region);
        return;
    }
    region->free_bytes = swept.free_bytes;
    if (slices_claim(heap, region))
        return;
    space_add(heap, region->space, region);
    space_offer(heap, region, swept.largest_hole);
    background_parse_later(heap, region);
}

void sweep_begin(struct heap *heap)
{
    STORE(&heap->background.unparsed, 0, RELAXED); // The sweep may free them, or list them again.
    heap->sweep.epoch++;
    for (enum space_id id = SPACE_FIRST_OLD; id < SPACE_COUNT; id++) {
        struct space *space = &heap->spaces[id];
        space_empty_bins(space);
        region_list_splice(&heap->map, &space->unswept, &space->regions);
    }
    STORE(&heap->sweep.pending, true, RELAXED);
}

// Large objects come first: they give the most memory for the least work.
static struct region *take_unswept(struct heap *heap)
{
    for (enum space_id id = SPACE_COUNT; id-- > SPACE_FIRST_OLD;) {
        struct region *region = region_list_pop(&heap->map, &heap->spaces[id].unswept);
        if (region)
            return region;
    }
    STORE(&heap->sweep.pending, false, RELAXED);
    return NULL;
}

bool sweep_some(struct heap *heap, size_t bytes)
{
    size_t done = 0, count = 0;
    do {
        struct region *regions[BATCH_REGIONS];
        struct swept swept[BATCH_REGIONS];
        lock_acquire(&heap->lock);
        for (count = 0; count < BATCH_REGIONS && (regions[count] = take_unswept(heap));)
            count++;
        lock_release(&heap->lock);
        for (size_t i = 0; i < count; i++) {
            swept[i] = sweep_region(heap, regions[i]);
            done += regions[i]->sole ? BLOCK_BYTES : region_bytes(regions[i]);
        }
        lock_acquire(&heap->lock);
        for (size_t i = 0; i < count; i++)
            settle(heap, regions[i], swept[i]);
        lock_release(&heap->lock);
    } while (count == BATCH_REGIONS && done < bytes);
    return done > 0;
}

static bool has_unswept(const struct heap *heap)
{
    return LOAD(&heap->sweep.pending, RELAXED);
}

bool sweep_between_pauses(struct heap *heap)
{
    if (!has_unswept(heap) || !lock_try(&heap->collector_lock))
        return false;
    bool may_go_on = lock_try(&heap->sweep.helper_lock);
    if (may_go_on) {
        sweep_some(heap, 0);
        may_go_on = !lock_is_wanted(&heap->collector_lock);
        lock_release(&heap->sweep.helper_lock);
    }
    lock_release(&heap->collector_lock);
    return may_go_on;
}

static void sweep_together(struct heap *heap, unsigned worker)
{
    (void)worker;
    sweep_some(heap, SIZE_MAX);
}

void sweep_finish(struct heap *heap)
{
    static const struct job job = {has_unswept, sweep_together};
    if (has_unswept(heap))
        sweep_some(heap, heap->options.stress ? 0 : SHARE_SWEEP_FROM_BYTES);
    if (has_unswept(heap) && crew_open(heap, &job))
        crew_finish(heap);
    else if (has_unswept(heap))
        sweep_some(heap, SIZE_MAX);
}

void sweep_young_space(struct heap *heap, enum space_id id)
{
    struct region_list regions = {0};
    region_list_splice(&heap->map, &regions, &heap->spaces[id].regions);
    space_empty_bins(&heap->spaces[id]);
    for (struct region *region; (region = region_list_pop(&heap->map, &regions));) {
        const struct swept swept = sweep_region(heap, region);
        lock_acquire(&heap->lock);
        settle(heap, region, swept);
        lock_release(&heap->lock);
    }
}
