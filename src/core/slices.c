// slices.c: see slices.h.
#include "core/cards.h"
#include "core/heap.h"

static uint32_t *cards_of(const struct slices *slices, unsigned index)
{
    return (uint32_t *)slices->cards.start + (size_t)index * slices->card_limit;
}

bool slices_init(struct slices *slices)
{
    return table_reserve(&slices->cards, sizeof(uint32_t) * MOST_SLICES * SLICE_MOST_CARDS);
}

void slices_destroy(struct slices *slices)
{
    table_free(&slices->cards);
}

void slices_remember(struct heap *heap, const void *slot, unsigned age)
{
    struct slices *slices = &heap->slices;
    const unsigned index = age - AGE_FIRST_SLICE;
    uint32_t *cards = cards_of(slices, index), *count = &slices->slices[index].card_count;
    const uint32_t card = (uint32_t)(map_offset(&heap->map, slot) >> CARD_SHIFT);
    const uint32_t seen = LOAD(count, RELAXED);
    if (seen > slices->card_limit || (seen > 0 && LOAD(&cards[seen - 1], RELAXED) == card))
        return;
    const uint32_t place = FETCH_ADD(count, 1, RELAXED);
    if (place < slices->card_limit)
        STORE(&cards[place], card, RELAXED);
}

bool slices_claim(struct heap *heap, struct region *region)
{
    const char *start = region_start(&heap->map, region);
    if ((map_flags(&heap->map, start) & BLOCK_IN_SLICE) != BLOCK_IN_SLICE)
        return false;
    space_count(heap, SPACE_OLD, region);
    region_list_append(&heap->map,
                       &heap->slices.slices[map_age(&heap->map, start) - AGE_FIRST_SLICE].regions,
                       region);
    return true;
}

// Regions still in the bins have holes that promotion found no use for since the last sweep.
void slices_choose(struct heap *heap, struct slice_budget budget, size_t hole_bytes)
{
    struct slices *slices = &heap->slices;
    CHECK(!slices_are_pending(slices));
    memset(slices->slices, 0, sizeof slices->slices);
    slices->next = slices->count = 0;
    slices->card_limit = min_size(budget.cards, SLICE_MOST_CARDS);
    // A stale entry could pass for the one being written, which would then be left out.
    table_clear(&slices->cards);
    if (!table_grow(&slices->cards, sizeof(uint32_t) * MOST_SLICES * slices->card_limit))
        return;

    size_t room = 0, looks = budget.cards;
    for (unsigned bin = SPACE_BINS; bin-- > 0;) {
        uint32_t *link = &heap->spaces[SPACE_OLD].bins[bin];
        for (struct region *region;
             looks > 0 && hole_bytes > 0 && (region = region_at(&heap->map, *link)); looks--) {
            if (region->free_bytes < region_bytes(region) / 2) {
                link = &region->next_reusable;
                continue;
            }
            if (room == 0) {
                if (slices->count == MOST_SLICES)
                    return;
                slices->count++;
                room = budget.live_bytes;
            }
            *link = region->next_reusable;
            hole_bytes = excess(hole_bytes, region->free_bytes);
            room = excess(room, max_size(region_used_bytes(region), BLOCK_BYTES / 8));
            region_label(&heap->map, region, AGE_FIRST_SLICE + slices->count - 1, BLOCK_IN_SLICE);
        }
    }
}

static void give_up(struct heap *heap, struct slice *slice, bool dirty_cards)
{
    const struct map *map = &heap->map;
    for (struct region *region; (region = region_list_pop(map, &slice->regions));) {
        space_forget(heap, region);
        space_add(heap, SPACE_OLD, region);
        for (const char *card = region_start(map, region);
             dirty_cards && card < region_end(map, region); card += CARD_BYTES)
            cards_dirty(map, card);
    }
}

struct region_list slices_take_next(struct heap *heap)
{
    struct slices *slices = &heap->slices;
    CHECK(slices_are_pending(slices) && !heap->sweep.pending && !heap_is_marking(heap));
    const uint32_t *cards = cards_of(slices, slices->next);
    struct slice *slice = &slices->slices[slices->next++];
    if (slice->card_count > slices->card_limit) {
        give_up(heap, slice, true); // Its references into later slices were never recorded.
        return (struct region_list){0};
    }
    for (size_t i = 0; i < slice->card_count; i++)
        cards_dirty(&heap->map, heap->map.base + ((size_t)cards[i] << CARD_SHIFT));
    return slice->regions;
}

void slices_cancel(struct heap *heap)
{
    struct slices *slices = &heap->slices;
    while (slices_are_pending(slices))
        give_up(heap, &slices->slices[slices->next++], false);
}
