// allocator.c: see allocator.h.
#include "core/heap.h"

enum {
    REGION_BYTES = 32 << 10,
    CELLS_PER_REGION = 16,        // At least, where it can be: bounds the waste at a region's end.
    PINNED_CELLS_PER_REGION = 64, // No compaction ever wins that waste back.
    HOLE_PREFETCH_BYTES = 512,
    OVERDRAFT_BYTES = 1 << 20, // Past the heap's limit, for all threads together.
};

static struct hole *hole_at(const struct map *map, const struct region *region, uint32_t offset)
{
    return (struct hole *)(region_start(map, region) + offset);
}

static void close_hole(struct heap *heap, struct area *area, bool reuse_rest)
{
    if (!area->start)
        return;
    const struct map *map = &heap->map;
    struct region *region = area->region;
    // [mark.born-black]
    if (area->next > area->start && region->space >= SPACE_FIRST_OLD && heap_is_marking(heap))
        bitmap_set_range(map->marks, map_bit(map, area->start), map_bit(map, area->next), true);
    area->taken_bytes += (size_t)(area->next - area->start);

    const size_t rest = (size_t)(area->end - area->next);
    if (rest > 0)
        host_write_filler(area->next, rest);
    if (reuse_rest && rest >= HOLE_LEAST_BYTES) {
        struct hole *hole = (struct hole *)area->next;
        hole->next = region->first_hole;
        hole->bytes = (uint32_t)rest;
        region->first_hole = (uint32_t)(area->next - region_start(map, region));
    }
    area->start = area->next = area->end = NULL;
}

// Opens the region's first hole that fits. Those before it stay listed only if `keep_others`.
static bool open_hole(const struct map *map, struct area *area, size_t bytes, bool keep_others)
{
    for (uint32_t *link = &area->region->first_hole; *link != NO_HOLE;) {
        struct hole *hole = hole_at(map, area->region, *link);
        const bool found = cell_fits(bytes, hole->bytes);
        if (found || !keep_others)
            *link = hole->next;
        else
            link = &hole->next;
        if (found) {
            area->start = area->next = (char *)hole;
            area->end = area->start + hole->bytes;
            if (hole->next != NO_HOLE)
                prefetch_range(hole_at(map, area->region, hole->next), HOLE_PREFETCH_BYTES, true);
            return true;
        }
    }
    return false;
}

static size_t largest_hole(const struct map *map, const struct region *region)
{
    size_t largest = 0;
    for (uint32_t at = region->first_hole; at != NO_HOLE; at = hole_at(map, region, at)->next)
        largest = max_size(largest, hole_at(map, region, at)->bytes);
    return largest;
}

// A region whose holes were too small for `missed_bytes` goes to a bin below that size, or the
// next search would find it again.
static void leave_region(struct heap *heap, struct area *area, size_t missed_bytes)
{
    struct region *region = area->region;
    if (!region)
        return;
    const size_t largest = largest_hole(&heap->map, region);
    lock_acquire(&heap->lock);
    region->free_bytes -= (uint32_t)area->taken_bytes;
    space_count_used(&heap->spaces[region->space], (ptrdiff_t)area->taken_bytes);
    if (region->space >= SPACE_FIRST_OLD)
        heap_count_tenured(heap, area->taken_bytes);
    space_offer(heap, region, min_size(largest, missed_bytes / 2));
    lock_release(&heap->lock);
    *area = (struct area){0};
}

static bool open_new_region(struct heap *heap, struct area *area, enum space_id id, size_t bytes,
                            size_t spare_bytes)
{
    const size_t least = allocator_blocks_for(bytes);
    const size_t allowed = blocks_allowed_count(&heap->blocks, spare_bytes);
    if (allowed < least)
        return false;
    const size_t cells =
        clamp_size(SHARED_MOST_BYTES / bytes, 1,
                   id == SPACE_PINNED ? PINNED_CELLS_PER_REGION : CELLS_PER_REGION);
    const size_t roomy = min_size(allocator_blocks_for(cells * bytes), allowed);
    const size_t most = clamp_size(REGION_BYTES / BLOCK_BYTES, roomy, allowed);
    struct block_run run = blocks_take(&heap->blocks, &heap->map, roomy, most, NULL);
    if (run.count == 0)
        run = blocks_take(&heap->blocks, &heap->map, least, roomy, NULL);
    if (run.count == 0)
        return false;

    struct region *region = region_create(heap, run, false);
    region->free_bytes = (uint32_t)region_bytes(region);
    region->parsed = id != SPACE_EDEN; // Mutators do not set start bits.
    char *start = region_start(&heap->map, region);
    // A filler would do as well, but writing one here could take a page fault under the lock.
    if (HOST_IS_INSPECTED && (id == SPACE_EDEN || id == SPACE_PINNED))
        host_region_is_blank(start, region_bytes(region));
    space_add(heap, id, region);
    *area = (struct area){start, start + region_bytes(region), start, region, 0};
    return true;
}

static bool open_overdrawn_region(struct heap *heap, struct area *area, enum space_id id,
                                  size_t bytes)
{
    heap->blocks.limit_count += OVERDRAFT_BYTES / BLOCK_BYTES;
    const bool opened = open_new_region(heap, area, id, bytes, 0);
    heap->blocks.limit_count -= OVERDRAFT_BYTES / BLOCK_BYTES;
    return opened;
}

static bool enter_region(struct heap *heap, const struct allocator *allocator, struct area *area,
                         size_t bytes)
{
    const enum space_id id = allocator->space;
    lock_acquire(&heap->lock);
    area->region = space_take_reusable(heap, id, bytes);
    if (area->region && id == SPACE_EDEN && area->region->parsed) {
        region_clear_bits(heap->map.starts, area->region);
        area->region->parsed = false;
    }
    const bool entered = area->region ||
                         open_new_region(heap, area, id, bytes, allocator->spare_bytes) ||
                         (allocator->may_overdraw && open_overdrawn_region(heap, area, id, bytes));
    lock_release(&heap->lock);
    return entered;
}

static char *bump(struct area *area, size_t bytes)
{
    if (!cell_fits(bytes, (uintptr_t)area->end - (uintptr_t)area->next))
        return NULL;
    area->next += bytes;
    return area->next - bytes;
}

char *allocator_take_slowly(struct heap *heap, struct allocator *allocator, size_t bytes)
{
    const bool wide = bytes > NARROW_MOST_BYTES;
    struct area *area = wide ? &allocator->wide : &allocator->narrow;
    char *cell = wide ? bump(&allocator->narrow, bytes) : NULL;
    while (!cell && !(cell = bump(area, bytes))) {
        close_hole(heap, area, wide);
        if (area->region && open_hole(&heap->map, area, bytes, wide))
            continue;
        leave_region(heap, area, bytes);
        if (!enter_region(heap, allocator, area, bytes))
            return NULL;
    }
    return cell;
}

void allocator_close(struct heap *heap, struct allocator *allocator)
{
    struct area *areas[] = {&allocator->narrow, &allocator->wide};
    for (size_t i = 0; i < LENGTH(areas); i++) {
        close_hole(heap, areas[i], true);
        leave_region(heap, areas[i], SIZE_MAX);
    }
}
