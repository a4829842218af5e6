// young.c: see young.h. This file decides the fate of regions; evacuate.c, that of objects.
#include "core/young.h"

#include "core/background.h"
#include "core/cards.h"
#include "core/cells.h"
#include "core/watch.h"
#include "core/weak.h"
#include "core/worker.h"

// Pins must not take a region out of the nursery, or each scattered pin would hold a region of
// generation 2. The region stays in generation 0, and new objects go round the pins. It moves up
// once it is nearly full of them, or once they have stopped changing, since each young pin costs
// every young collection some time. For the same reason a small object weighs extra. The emptier
// the region, the longer it waits, since generation 2 may never fill its holes.
enum {
    PIN_LEAST_BYTES = 512,
    FULL_WEIGHT = UINT8_MAX,
    CROWDED_WEIGHT = FULL_WEIGHT * 7 / 8,
    HALF_WEIGHT = FULL_WEIGHT / 2,
    HALF_SETTLED_AFTER = 6,
};

static void weigh_pin(struct heap *heap, struct object *object)
{
    if (!heap_is_young(heap, object))
        return;
    struct region *region = map_region(&heap->map, object);
    if (region->space != SPACE_EDEN || region->sole)
        return;
    bitmap_prefetch(heap->map.marks, map_bit(&heap->map, object)); // For when it is kept.
    const uint32_t bytes = (uint32_t)max_size(object_size(object), PIN_LEAST_BYTES);
    const size_t weight = bytes * FULL_WEIGHT / (uint32_t)region_bytes(region) + 1;
    region->pin_weight = (uint8_t)min_size(region->pin_weight + weight, FULL_WEIGHT);
}

static bool stays_in_nursery(const struct region *region, const struct plan *plan)
{
    if (plan->exact)
        return false;
    if (region->space == SPACE_YOUNG_LARGE)
        return region->survivals < plan->large_survivals;
    const unsigned weight = region->pin_weight;
    const bool settled =
        region->survivals >= HALF_SETTLED_AFTER &&
        region->survivals * weight * weight >= HALF_SETTLED_AFTER * HALF_WEIGHT * HALF_WEIGHT;
    return weight > 0 && weight < CROWDED_WEIGHT && !settled;
}

static void condemn(struct heap *heap, struct region *region, const struct plan *plan)
{
    const bool aged = region->space != SPACE_EDEN;
    const bool tenuring = aged || plan->tenure;
    const unsigned age = stays_in_nursery(region, plan) ? AGE_EDEN
                         : tenuring                     ? AGE_OLD
                                                        : AGE_SURVIVOR;
    region_label(&heap->map, region, age,
                 BLOCK_YOUNGER | BLOCK_CONDEMNED | (aged ? BLOCK_AGED : 0) |
                     (tenuring ? BLOCK_TENURING : 0) | (region->sole ? BLOCK_IN_PLACE : 0));
    space_forget(heap, region);
    region_list_append(&heap->map, &heap->evacuation.condemned, region);
}

static void condemn_list(struct heap *heap, struct region_list *list, const struct plan *plan)
{
    for (struct region *region; (region = region_list_pop(&heap->map, list));)
        condemn(heap, region, plan);
}

static void condemn_space(struct heap *heap, enum space_id id, const struct plan *plan)
{
    space_empty_bins(&heap->spaces[id]);
    condemn_list(heap, &heap->spaces[id].regions, plan);
}

// To a program, large objects are in generation 2, which a requested young collection leaves alone.
static void keep_large_objects(struct heap *heap)
{
    for (const struct region *region = region_at(&heap->map, heap->evacuation.condemned.first);
         region; region = region_at(&heap->map, region->next)) {
        struct object *object = object_in(region_start(&heap->map, region));
        // An allocation that failed late leaves a filler.
        if (region->space == SPACE_YOUNG_LARGE && !host_is_filler(host_type(object)))
            evacuation_pin(heap, object);
    }
}

static enum space_id space_for_age(const struct region *region, unsigned age)
{
    if (region->space == SPACE_YOUNG_LARGE)
        return age == AGE_EDEN ? SPACE_YOUNG_LARGE : SPACE_LARGE;
    return age == AGE_EDEN ? SPACE_EDEN : age == AGE_SURVIVOR ? SPACE_SURVIVOR : SPACE_OLD;
}

// The kept objects are marked, so all else can be swept away.
static void retain(struct heap *heap, struct region *region)
{
    const struct map *map = &heap->map;
    const enum space_id id = space_for_age(region, map_age(map, region_start(map, region)));
    if (region->parsed)
        region_clear_bits(map->starts, region);
    region->parsed = id != SPACE_EDEN; // Mutators do not set start bits.
    struct cell_walk walk = cells_walk(map, region, true);
    for (struct object *object; (object = cells_next(&walk));) {
        *(uintptr_t *)object -= TAG_KEPT;
        if (region->parsed && !region->sole)
            bitmap_set(map->starts, map_bit(map, cell_of(object)), false);
    }
    const struct swept swept = sweep_cells(heap, region);
    region->free_bytes = swept.free_bytes;
    region->has_keepers = false;
    region->survivals = region->pin_weight == region->last_pin_weight
                            ? (uint8_t)min_size(region->survivals + 1U, UINT8_MAX)
                            : 0;
    region->last_pin_weight = region->pin_weight;
    region->pin_weight = 0;
    if (id < SPACE_FIRST_OLD || !heap_is_marking(heap)) // [mark.born-black]
        region_clear_bits(map->marks, region);
    if (id >= SPACE_FIRST_OLD)
        heap_count_tenured(heap, region_used_bytes(region));
    space_add(heap, id, region);
    space_offer(heap, region, swept.largest_hole);
}

// Retaining a region writes where each run of kept objects starts, and where it ends. GCC drops
// a function that only prefetches, unless it is inlined.
INLINE void prefetch_keepers(const struct map *map, const struct region *region)
{
    const uint64_t *marks = region_bits(map->marks, region);
    const char *start = region_start(map, region);
    uint64_t before = 0;
    for (size_t i = 0; i < region_bit_count(region) / BITMAP_WORD_BITS; before = marks[i++] >> 63) {
        for (uint64_t edges = marks[i] ^ (marks[i] << 1 | before); edges; edges &= edges - 1) {
            const size_t bit = i * BITMAP_WORD_BITS + (size_t)__builtin_ctzll(edges);
            __builtin_prefetch(start + bit * WORD_BYTES + HOST_HEADER_BYTES, 1);
        }
    }
}

static void release_condemned(struct heap *heap, struct young_outcome *outcome)
{
    for (struct region *region;
         (region = region_list_pop(&heap->map, &heap->evacuation.condemned));) {
        const struct region *next = region_at(&heap->map, region->next);
        if (next && next->has_keepers)
            prefetch_keepers(&heap->map, next);
        if (region->space == SPACE_YOUNG_LARGE && region->has_keepers)
            outcome->large_survived_bytes += region_used_bytes(region);
        if (region->has_keepers)
            retain(heap, region);
        else
            region_free(heap, region);
    }
}

static struct young_outcome measure_young(const struct heap *heap, unsigned generation)
{
    return (struct young_outcome){
        .eden_bytes = heap->spaces[SPACE_EDEN].used_bytes,
        .large_bytes = heap->spaces[SPACE_YOUNG_LARGE].used_bytes,
        .aged_bytes = generation > 0 ? heap->spaces[SPACE_SURVIVOR].used_bytes : 0,
    };
}

static void note_promotion(struct heap *heap, size_t large_survived_bytes)
{
    struct log_entry *entry = &heap->log.entry;
    const size_t large_bytes =
        excess(large_survived_bytes, heap->spaces[SPACE_YOUNG_LARGE].used_bytes);
    entry->promoted_bytes = excess(heap->tenured_bytes, entry->tenured_bytes + large_bytes);
}

struct young_outcome young_collect(struct heap *heap, const struct plan *plan)
{
    struct young_outcome outcome = measure_young(heap, plan->generation);
    const struct tracer tracer = evacuation_tracer(plan->slice);
    const uint64_t start_ns = os_now_ns();
    if (!plan->exact)
        roots_each_pinned(heap, false, weigh_pin);
    condemn_space(heap, SPACE_EDEN, plan);
    condemn_space(heap, SPACE_YOUNG_LARGE, plan);
    if (plan->generation > 0)
        condemn_space(heap, SPACE_SURVIVOR, plan);
    if (plan->slice) {
        struct region_list slice = slices_take_next(heap);
        condemn_list(heap, &slice, plan);
        survivors_offer(heap, EVIDENCE_STANDING);
    }

    outcome.region_ns = os_now_ns() - start_ns;
    evacuation_begin(heap, cards_take(&heap->map, heap->blocks.top));
    log_phase(heap, PHASE_CONDEMN);
    roots_each_pinned(heap, tracer.whole, evacuation_pin);
    if ((plan->exact || heap->follower) && plan->method == METHOD_YOUNG) // [survivors.large-stay]
        keep_large_objects(heap);
    roots_keep_all(heap, &tracer);
    weak_keep_dependents(heap, &tracer);
    log_phase(heap, PHASE_COPY);
    if (plan->method == METHOD_YOUNG) // After a full mark the host has been told already.
        host_after_strong_tracing(heap, &tracer);
    weak_finish(heap, &tracer);
    survivors_offer(heap, EVIDENCE_EVACUATED);
    evacuation_end(heap);
    log_phase(heap, PHASE_WEAK);

    const uint64_t traced_ns = os_now_ns();
    lock_acquire(&heap->lock);
    release_condemned(heap, &outcome);
    lock_release(&heap->lock);
    outcome.region_ns += os_now_ns() - traced_ns;
    for (unsigned i = 0; i < heap->crew.size; i++) {
        const struct copier *copier = &heap->workers[i].copier;
        outcome.eden_survived_bytes += copier->survived_bytes[0];
        outcome.aged_survived_bytes += copier->survived_bytes[1];
        outcome.scanned_cards += copier->scanned_cards;
    }
    outcome.aged_survived_bytes -= outcome.large_survived_bytes;
    note_promotion(heap, outcome.large_survived_bytes);
    log_phase(heap, PHASE_SWEEP);
    return outcome;
}

// [mark.rise-together]
static void label_as_rising(struct heap *heap)
{
    const struct map *map = &heap->map;
    for (enum space_id id = 0; id < SPACE_FIRST_OLD; id++) {
        for (const struct region *region = region_at(map, heap->spaces[id].regions.first); region;
             region = region_at(map, region->next))
            region_label(map, region, AGE_OLD, BLOCK_RISING);
    }
}

static void promote_untraced(struct heap *heap, struct region *region)
{
    space_forget(heap, region);
    region->first_hole = NO_HOLE;
    heap_count_tenured(heap, region_used_bytes(region));
    heap->background.white_bytes += region_used_bytes(region);
    space_add(heap, space_for_age(region, AGE_OLD), region);
    background_parse_later(heap, region);
}

struct young_outcome young_promote_untraced(struct heap *heap)
{
    const struct map *map = &heap->map;
    const struct young_outcome outcome = measure_young(heap, 1);
    const size_t card_count = cards_take(map, heap->blocks.top); // Nothing will be young.
    if (heap_is_marking(heap))
        label_as_rising(heap);
    for (enum space_id id = 0; id < SPACE_FIRST_OLD; id++) {
        space_empty_bins(&heap->spaces[id]);
        for (struct region *region; (region = region_list_pop(map, &heap->spaces[id].regions));)
            promote_untraced(heap, region);
    }
    for (size_t i = 0; i < card_count && heap_is_marking(heap); i++) { // [mark.born-black]
        const char *start = taken_cards_start(map, map->taken_cards[i]);
        watch_dirty_range(map, start, start + 1);
    }
    note_promotion(heap, outcome.large_bytes);
    log_phase(heap, PHASE_SWEEP);
    return outcome;
}
