// space.c: see space.h.
#include "core/heap.h"
#include "core/watch.h"

void region_list_append(const struct map *map, struct region_list *list, struct region *region)
{
    region->next = 0;
    region_list_splice(map, list, &(struct region_list){region->head, region->head});
}

struct region *region_list_pop(const struct map *map, struct region_list *list)
{
    struct region *region = region_at(map, list->first);
    if (region)
        list->first = region->next;
    return region;
}

void region_list_splice(const struct map *map, struct region_list *list, struct region_list *from)
{
    if (!from->first)
        return;
    *(list->first ? &map->regions[list->last].next : &list->first) = from->first;
    list->last = from->last;
    *from = (struct region_list){0};
}

struct region *region_create(struct heap *heap, struct block_run run, bool sole)
{
    struct region *region = &heap->map.regions[run.first];
    *region = (struct region){
        .head = (uint32_t)run.first,
        .blocks = (uint32_t)run.count,
        .first_hole = NO_HOLE,
        .sole = sole,
    };
    for (size_t i = 1; i < run.count; i++)
        region[i].head = region->head;
    if (run.first + run.count == heap->blocks.top) // Giving memory back raises the top too.
        prefault_note_growth(heap);
    return region;
}

static void give_later(struct heap *heap, struct block_run run)
{
    struct quarantine *waiting = &heap->quarantine;
    const size_t places = LENGTH(waiting->runs);
    waiting->runs[(waiting->first + waiting->count++) % places] = run;
    const size_t most = heap->blocks.used_count < heap->blocks.limit_count / 2 ? places - 1 : 0;
    for (; waiting->count > most; waiting->count--)
        blocks_give(&heap->blocks, waiting->runs[waiting->first++ % places]);
}

void region_free(struct heap *heap, struct region *region)
{
    const struct map *map = &heap->map;
    if (HOST_IS_INSPECTED)
        host_region_freed(heap, region);
    if (region->parsed)
        region_clear_bits(map->starts, region);
    if (heap->options.stress) // A stale reference then fails at once.
        memset(region_start(map, region), POISON_BYTE,
               min_size(region_bytes(region), SHARED_MOST_BYTES));
    region_label(map, region, AGE_EDEN, 0);
    const struct block_run run = {region->head, region->blocks};
    if (HOST_CHECKS_PROGRAM && heap->options.stress && !region->sole)
        give_later(heap, run);
    else
        blocks_give(&heap->blocks, run);
}

void region_label(const struct map *map, const struct region *region, unsigned age, unsigned flags)
{
    for (size_t block = region->head, end = block + region->blocks; block < end; block++) {
        STORE(&map->ages[block], (uint8_t)age, RELAXED);
        STORE(&map->flags[block], (uint8_t)flags, RELEASE);
    }
}

struct region *region_next_by_address(const struct heap *heap, size_t *block)
{
    for (; *block < heap->blocks.top; ++*block) {
        if (heap->map.flags[*block]) {
            struct region *region = &heap->map.regions[*block];
            *block += region->blocks;
            return region;
        }
    }
    return NULL;
}

void space_count(struct heap *heap, enum space_id id, struct region *region)
{
    region->space = (uint8_t)id;
    region->epoch = heap->sweep.epoch;
    heap->spaces[id].region_bytes += region_bytes(region);
    space_count_used(&heap->spaces[id], (ptrdiff_t)region_used_bytes(region));
    if (HOST_IS_INSPECTED)
        host_region_placed(heap, region);
}

void space_add(struct heap *heap, enum space_id id, struct region *region)
{
    space_count(heap, id, region);
    region_list_append(&heap->map, &heap->spaces[id].regions, region);
    // Whatever was stored there while it was young or free needs no rescan.
    if (id >= SPACE_FIRST_OLD && heap_is_marking(heap))
        watch_clean_region(&heap->map, region);
    if (id >= SPACE_FIRST_OLD)
        region_label(&heap->map, region, AGE_OLD, BLOCK_OLD);
    else
        region_label(&heap->map, region, id == SPACE_SURVIVOR ? AGE_SURVIVOR : AGE_EDEN,
                     BLOCK_YOUNGER);
}

void space_forget(struct heap *heap, const struct region *region)
{
    struct space *space = &heap->spaces[region->space];
    space->region_bytes -= region_bytes(region);
    space_count_used(space, -(ptrdiff_t)region_used_bytes(region));
}

void space_count_used(struct space *space, ptrdiff_t bytes)
{
    STORE(&space->used_bytes, space->used_bytes + (size_t)bytes, RELAXED);
}

void space_empty_bins(struct space *space)
{
    memset(space->bins, 0, sizeof space->bins);
}

void space_offer(struct heap *heap, struct region *region, size_t largest_hole)
{
    if (largest_hole < HOLE_LEAST_BYTES)
        return;
    uint32_t *bin = &heap->spaces[region->space].bins[log2_floor(largest_hole)];
    region->next_reusable = *bin;
    *bin = region->head;
}

static unsigned find_bin(const struct space *space, size_t bytes)
{
    unsigned bin = log2_floor(bytes);
    while (bin < SPACE_BINS && !space->bins[bin])
        bin++;
    return bin;
}

bool space_has_reusable(const struct heap *heap, enum space_id id, size_t bytes)
{
    return find_bin(&heap->spaces[id], bytes) < SPACE_BINS;
}

struct region *space_take_reusable(struct heap *heap, enum space_id id, size_t bytes)
{
    struct space *space = &heap->spaces[id];
    const unsigned bin = find_bin(space, bytes);
    if (bin >= SPACE_BINS)
        return NULL;
    struct region *region = region_at(&heap->map, space->bins[bin]);
    space->bins[bin] = region->next_reusable;
    const struct region *next = region_at(&heap->map, region->next_reusable);
    if (next) {
        __builtin_prefetch(
            region_start(&heap->map, next) + next->first_hole + offsetof(struct hole, next), 1);
        __builtin_prefetch(&heap->map.regions[next->next_reusable]);
    }
    return region;
}
