// evacuate.c: see evacuate.h.
#include "core/cards.h"
#include "core/cells.h"
#include "core/worker.h"

enum {
    STEPS_PER_TEND = 128,
    SOLO_STEPS = 4096, // About 50 us of work, which is what a sleeping helper needs to arrive.
    CARDS_PER_CLAIM = 48,
    CARD_PREFETCH_DISTANCE = 6,
    COPY_STEP_BYTES = 32,
    COPY_PREFETCH_BYTES = 512,
    EARLIER_PREFETCH_BYTES = 192, // Children are often allocated just before their parent.
};
_Static_assert(COPY_STEP_BYTES - WORD_BYTES <= SPARE_BYTES, "a copy must stay in its hole");

// What the inner loop keeps in registers.
struct scan {
    struct map map;
    struct heap *heap;
    struct worker *worker;
    uintptr_t *top;
    unsigned noted_flags;    // A reference into a block with none of these needs nothing done.
    const char *start, *end; // The part of an object to scan, when not all of it.
};

INLINE struct scan scan_open(struct heap *heap, struct worker *worker, unsigned marking_flags)
{
    struct work_stack *stack = &worker->copier.stack;
    return (struct scan){
        heap->map, heap, worker, stack->entries + stack->count, BLOCK_YOUNGER | marking_flags,
        NULL,      NULL};
}

// Survivors are born black, so what they refer to must be shaded. [mark.born-black]
INLINE struct scan scan_open_for_survivors(struct heap *heap, struct worker *worker)
{
    return scan_open(heap, worker, heap_is_marking(heap) ? BLOCK_OLD : 0);
}

INLINE void scan_close(const struct scan *scan)
{
    struct work_stack *stack = &scan->worker->copier.stack;
    stack->count = (size_t)(scan->top - stack->entries);
}

INLINE uintptr_t *first_word(const struct object *object)
{
    return (uintptr_t *)object;
}

// Condemned blocks already have the age that their kept objects will have.
INLINE void remember(const struct scan *scan, const void *slot, const struct object *target)
{
    const unsigned age = map_age(&scan->map, target);
    if (LIKELY(age >= map_age(&scan->map, slot)))
        return;
    if (age <= AGE_SURVIVOR)
        cards_dirty(&scan->map, slot); // [cards.cover-young]
    else
        slices_remember(scan->heap, slot, age);
}

INLINE void note_uncondemned(const struct scan *scan, const void *slot, struct object *target,
                             unsigned flags)
{
    if (flags & BLOCK_YOUNGER)
        remember(scan, slot, target);
    if (flags & scan->noted_flags & BLOCK_OLD && !map_is_marked(&scan->map, target))
        mark_shade(scan->heap, &scan->worker->marker, target);
}

INLINE void visit_slot(void *state, struct object **slot)
{
    struct scan *scan = state;
    struct object *target = word_target(&scan->map, slot_load(slot));
    const unsigned flags = map_flags(&scan->map, target);
    if (flags & BLOCK_CONDEMNED) {
        __builtin_prefetch(target, 1);
        *scan->top++ = (uintptr_t)slot;
    } else if (flags & scan->noted_flags) {
        note_uncondemned(scan, slot, target, flags);
    }
}

INLINE void scan_survivor(struct scan *scan, struct object *object, const struct host_type *type,
                          size_t size)
{
    if (UNLIKELY(host_has_hidden_reference(type) || host_is_opaque(type)))
        *scan->top++ = (uintptr_t)object | WORK_OTHER;
    if (!host_has_slots(type))
        return;
    if (LIKELY(size <= PIECE_BYTES))
        host_each_slot(object, type, size, visit_slot, scan);
    else
        *scan->top++ = work_whole_span(object, size);
}

// Sets an object's first word from `*word` to `decided`. On losing, `*word` is the winner's.
INLINE bool decide(struct object *object, uintptr_t *word, uintptr_t decided, bool parallel)
{
    if (parallel)
        return COMPARE_EXCHANGE(first_word(object), word, decided);
    *first_word(object) = decided;
    return true;
}

INLINE struct object *decided_place(struct object *object, uintptr_t word)
{
    return word & TAG_FORWARDED ? (struct object *)(word - TAG_FORWARDED) : object;
}

INLINE void note_kept(const struct map *map, struct object *object, size_t size, bool parallel)
{
    struct region *region = map_region(map, object);
    if (!LOAD(&region->has_keepers, RELAXED))
        STORE(&region->has_keepers, true, RELAXED);
    const size_t bit = map_bit(map, cell_of(object));
    bitmap_set_range(map->marks, bit, bit + (region->sole ? 1 : size / WORD_BYTES), parallel);
}

// ThreadSanitizer would report the bytes past the cell, and the first word, which a rival may be
// setting. Neither is used.
__attribute__((no_sanitize("thread"))) static inline void copy_cell(char *to, const char *from,
                                                                    size_t size, bool has_spare)
{
    const size_t step = has_spare ? COPY_STEP_BYTES : WORD_BYTES;
    size_t done = 0;
    do {
        if (has_spare)
            __builtin_memcpy(to + done, from + done, COPY_STEP_BYTES);
        else
            __builtin_memcpy(to + done, from + done, WORD_BYTES);
        __asm__ volatile(""); // Or the compiler makes the loop a call of memcpy.
    } while ((done += step) < size);
}

static NOINLINE char *copy_slowly(struct heap *heap, struct allocator *allocator, const char *from,
                                  size_t size)
{
    struct evacuation *evacuation = &heap->evacuation;
    if (LOAD(&evacuation->heap_is_full, RELAXED))
        return NULL;
    char *cell = allocator_take_slowly(heap, allocator, size);
    if (!cell) {
        STORE(&evacuation->heap_is_full, true, RELAXED);
        return NULL;
    }
    const size_t stepped = size - size % COPY_STEP_BYTES;
    if (stepped > 0)
        copy_cell(cell, from, stepped, true);
    if (stepped < size)
        copy_cell(cell + stepped, from + stepped, size - stepped, false);
    return cell;
}

// Returns where a condemned object survives, and pushes what it refers to if it is newly found.
INLINE struct object *evacuate(struct scan *scan, struct object *object, unsigned flags,
                               bool parallel)
{
    uintptr_t word = LOAD(first_word(object), ACQUIRE);
    if (word & (TAG_FORWARDED | TAG_KEPT))
        return decided_place(object, word);
    const struct host_type *type = (const struct host_type *)(word & ~HOST_FLAG_BITS);
    const size_t size = host_size(object, type);
    struct copier *copier = &scan->worker->copier;
    struct allocator *allocator = &copier->to[!!(flags & BLOCK_TENURING)];

    char *cell = NULL;
    if (LIKELY(!(flags & BLOCK_IN_PLACE))) {
        cell = allocator_try_take(allocator, size);
        if (LIKELY(cell))
            copy_cell(cell, cell_of(object), size, true);
        else
            cell = copy_slowly(scan->heap, allocator, cell_of(object), size);
    }
    __builtin_prefetch((char *)object + COPY_PREFETCH_BYTES, 1);
    __builtin_prefetch((char *)object - EARLIER_PREFETCH_BYTES, 1);

    struct object *survivor = cell ? object_in(cell) : object;
    if (!decide(object, &word, cell ? (uintptr_t)survivor + TAG_FORWARDED : word + TAG_KEPT,
                parallel)) {
        if (cell)
            allocator_area_of(allocator, cell)->next = cell;
        return decided_place(object, word);
    }
    if (LIKELY(cell)) {
        bitmap_set(scan->map.starts, map_bit(&scan->map, cell), false);
        __builtin_prefetch(cell + COPY_PREFETCH_BYTES, 1); // Deciding waits for a copy's stores.
    } else {
        note_kept(&scan->map, object, size, parallel);
    }
    copier->survived_bytes[!!(flags & BLOCK_AGED)] += size;
    scan_survivor(scan, survivor, type, size);
    return survivor;
}

// For references that are not in slots, and so not on the hot path. `holder` may be null.
static struct object *keep_for(struct heap *heap, struct worker *worker, const void *holder,
                               struct object *object, unsigned more_flags)
{
    struct scan scan = scan_open_for_survivors(heap, worker);
    const unsigned flags = map_flags(&scan.map, object);
    if (flags & BLOCK_CONDEMNED)
        object = evacuate(&scan, object, flags | more_flags, crew_is_open(&heap->crew));
    else if (flags & scan.noted_flags & BLOCK_OLD)
        mark_shade(heap, &worker->marker, object);
    if (holder && flags)
        remember(&scan, holder, object);
    scan_close(&scan);
    return object;
}

static void make_room(struct heap *heap, struct work_stack *stack);

struct opaque_scan {
    struct heap *heap;
    struct worker *worker;
    const char *cell;
};

static void visit_opaque_slot(void *state, struct object **slot)
{
    const struct opaque_scan *scan = state;
    struct heap *heap = scan->heap;
    struct object *word = slot_load(slot), *target = word_target(&heap->map, word);
    struct object *kept = keep_for(heap, scan->worker, scan->cell, target, 0); // [opaque.one-slot]
    if (kept != target)
        STORE(slot, word_moved(&heap->map, word, kept), RELEASE);
    make_room(heap, &scan->worker->copier.stack);
}

static NOINLINE void do_tagged(struct heap *heap, struct worker *worker, uintptr_t entry)
{
    if (entry & WORK_OTHER) {
        struct object *holder = (struct object *)work_address(entry);
        if (host_is_opaque(host_type(holder)))
            host_each_opaque_slot(holder, visit_opaque_slot,
                                  &(struct opaque_scan){heap, worker, cell_of(holder)});
        else
            keep_for(heap, worker, cell_of(holder), host_hidden_reference(host_type(holder)), 0);
        return;
    }
    const struct piece piece = work_split_span(&heap->map, &worker->copier.stack, entry);
    struct scan scan = scan_open_for_survivors(heap, worker);
    host_each_slot_within(piece.object, host_type(piece.object), piece.start, piece.end, visit_slot,
                          &scan);
    scan_close(&scan);
}

static void make_room(struct heap *heap, struct work_stack *stack)
{
    while (stack->count > heap->evacuation.stack_limit) {
        const size_t count = min_size((stack->count + 1) / 2, PACKET_ENTRIES);
        if (!work_share(&heap->evacuation.pool, stack, count)) {
            work_drop(stack, count);
            STORE(&heap->evacuation.overflowed, true, RELAXED);
        }
    }
}

INLINE void scan_carded_object(void *state, struct object *object)
{
    struct scan *scan = state;
    const struct host_type *type = host_type(object);
    if (UNLIKELY(host_has_hidden_reference(type)) && cell_of(object) >= scan->start)
        *scan->top++ = (uintptr_t)object | WORK_OTHER;
    if (UNLIKELY(host_is_opaque(type)) && scan->worker->copier.last_carded != object) {
        scan->worker->copier.last_carded = object;
        *scan->top++ = (uintptr_t)object | WORK_OTHER;
    }
    if (host_has_slots(type))
        host_each_slot_within(object, type, scan->start, scan->end, visit_slot, scan);
}

static void scan_card_byte(struct heap *heap, struct worker *worker, uint64_t entry)
{
    // The write watch, not this, tells the marker about old objects' slots.
    struct scan scan = scan_open(heap, worker, 0);
    const char *start = taken_cards_start(&scan.map, entry);
    struct region *region = map_region(&scan.map, start);
    const bool by_marks = !region_is_swept(heap, region);
    struct object *sole = region->sole ? object_in(region_start(&scan.map, region)) : NULL;
    if (sole && by_marks && !map_is_marked(&scan.map, sole))
        return;
    region_ensure_parsed(heap, region);

    for (unsigned bits = taken_cards_bits(entry); bits;) {
        const unsigned first = (unsigned)__builtin_ctz(bits);
        const unsigned count = (unsigned)__builtin_ctz(~(bits >> first));
        bits &= ~0U << (first + count);
        worker->copier.scanned_cards += count;
        scan.start = start + (size_t)first * CARD_BYTES;
        scan.end = scan.start + (size_t)count * CARD_BYTES;
        if (sole)
            scan_carded_object(&scan, sole);
        else
            cells_each_within(&scan.map, region, scan.start, scan.end, by_marks, scan_carded_object,
                              &scan);
    }
    scan_close(&scan);
}

INLINE void prefetch_cards(const struct map *map, uint64_t entry)
{
    const char *start = taken_cards_start(map, entry);
    for (unsigned bits = taken_cards_bits(entry); bits; bits &= bits - 1) {
        const char *card = start + (size_t)__builtin_ctz(bits) * CARD_BYTES;
        prefetch_range(card - CACHE_LINE_BYTES, CACHE_LINE_BYTES + CARD_BYTES, true);
    }
    bitmap_prefetch(map->starts, map_bit(map, start));
    __builtin_prefetch(&map->regions[map_block(map, start)]);
}

static bool has_cards(const struct evacuation *evacuation)
{
    return LOAD(&evacuation->next_card, RELAXED) < LOAD(&evacuation->card_count, RELAXED);
}

static NOINLINE bool scan_some_cards(struct heap *heap, struct worker *worker)
{
    struct evacuation *evacuation = &heap->evacuation;
    if (!has_cards(evacuation))
        return false;
    const uint64_t *cards = heap->map.taken_cards;
    const size_t first = FETCH_ADD(&evacuation->next_card, evacuation->cards_per_claim, RELAXED);
    const size_t end = min_size(first + evacuation->cards_per_claim, evacuation->card_count);
    // The cards past this claim may fall to another CPU.
    for (size_t i = first, fetched = first; i < end; i++) {
        while (fetched < min_size(i + CARD_PREFETCH_DISTANCE, end))
            prefetch_cards(&heap->map, cards[fetched++]);
        scan_card_byte(heap, worker, cards[i]);
        make_room(heap, &worker->copier.stack);
    }
    return true;
}

static bool has_work(const struct heap *heap)
{
    return work_pool_has_work(&heap->evacuation.pool) || has_cards(&heap->evacuation);
}

// Does up to STEPS_PER_TEND entries of the private stack.
INLINE void take_steps(struct heap *heap, struct worker *worker, bool parallel)
{
    struct scan scan = scan_open_for_survivors(heap, worker);
    const uintptr_t *bottom = worker->copier.stack.entries;
    const size_t limit = heap->evacuation.stack_limit;
    for (int steps = STEPS_PER_TEND; steps > 0 && (size_t)(scan.top - bottom) - 1 < limit;
         steps--) {
        const uintptr_t entry = *--scan.top;
        if (UNLIKELY(entry & WORK_TAGS)) {
            scan_close(&scan);
            do_tagged(heap, worker, entry);
            scan.top = worker->copier.stack.entries + worker->copier.stack.count;
            continue;
        }
        struct object **slot = (struct object **)entry, *word = slot_load(slot);
        struct object *object =
            (struct object *)((uintptr_t)word & map_tagging(&scan.map).address_mask);
        const unsigned flags = scan.map.flags[map_block(&scan.map, object)];
        if (UNLIKELY(!(flags & BLOCK_CONDEMNED)))
            continue; // It was pushed twice: as a new copy's slot, and from a card over that copy.
        object = evacuate(&scan, object, flags, parallel);
        STORE(slot, word_moved(&scan.map, word, object), RELEASE);
        remember(&scan, slot, object);
    }
    scan_close(&scan);
}

static bool find_work(struct heap *heap, struct worker *worker)
{
    struct work_stack *stack = &worker->copier.stack;
    return stack->count > 0 || work_fetch(&heap->evacuation.pool, stack) ||
           scan_some_cards(heap, worker);
}

static void work_together(struct heap *heap, unsigned index)
{
    struct worker *worker = &heap->workers[index];
    struct work_stack *stack = &worker->copier.stack;
    while (find_work(heap, worker)) {
        if (stack->count > 1 && !has_work(heap))
            work_share(&heap->evacuation.pool, stack, stack->count / 2);
        take_steps(heap, worker, true);
        if (stack->count > heap->evacuation.stack_limit)
            make_room(heap, stack);
    }
}

static void drain_stacks(struct heap *heap)
{
    static const struct job job = {has_work, work_together};
    struct evacuation *evacuation = &heap->evacuation;
    struct worker *worker = &heap->workers[0];
    size_t steps = 0;
    while (find_work(heap, worker)) {
        make_room(heap, &worker->copier.stack);
        if (steps >= evacuation->solo_steps && (worker->copier.stack.count > 1 || has_work(heap))) {
            if (crew_open(heap, &job)) {
                crew_finish(heap);
                return;
            }
            evacuation->solo_steps = SIZE_MAX;
        }
        take_steps(heap, worker, false);
        make_room(heap, &worker->copier.stack);
        steps += STEPS_PER_TEND;
    }
}

static void rescan_survivors(struct heap *heap, const struct region *region)
{
    const struct map *map = &heap->map;
    const char *end = region->sole ? region_start(map, region) + 1 : region_end(map, region);
    size_t size = 0;
    for (const char *cell = region_start(map, region); cell < end; cell += size) {
        const uintptr_t word = *first_word(object_in(cell));
        struct object *object = decided_place(object_in(cell), word);
        size = object_size(object);
        if (!(word & (TAG_FORWARDED | TAG_KEPT)))
            continue;
        struct scan scan = scan_open_for_survivors(heap, &heap->workers[0]);
        scan_survivor(&scan, object, host_type(object), size);
        scan_close(&scan);
        drain_stacks(heap);
    }
}

static void start_on_cards(struct heap *heap)
{
    for (unsigned i = 0; i < heap->crew.size; i++)
        heap->workers[i].copier.last_carded = NULL;
    STORE(&heap->evacuation.next_card, 0, RELAXED);
}

// Dropped entries were slots of survivors or on dirty cards, so a pass over both finds them again.
static bool drain(struct heap *heap)
{
    struct evacuation *evacuation = &heap->evacuation;
    drain_stacks(heap);
    while (evacuation->overflowed) {
        // One card byte or one object now fits on the stack, so only new survivors can overflow it.
        evacuation->overflowed = false;
        evacuation->cards_per_claim = 1;
        evacuation->stack_limit = WORK_STACK_ENTRIES;
        start_on_cards(heap);
        drain_stacks(heap);
        for (const struct region *region = region_at(&heap->map, evacuation->condemned.first);
             region; region = region_at(&heap->map, region->next))
            rescan_survivors(heap, region);
    }
    return true;
}

static struct object *survivor(const struct heap *heap, struct object *object)
{
    if (!(map_flags(&heap->map, object) & BLOCK_CONDEMNED))
        return object;
    const uintptr_t word = *first_word(object);
    return word & (TAG_FORWARDED | TAG_KEPT) ? decided_place(object, word) : NULL;
}

static struct object *keep(struct heap *heap, struct object *object)
{
    object = keep_for(heap, &heap->workers[0], NULL, object, 0);
    make_room(heap, &heap->workers[0].copier.stack);
    return object;
}

static size_t kept_bytes(const struct heap *heap)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < heap->crew.size; i++)
        bytes +=
            heap->workers[i].copier.survived_bytes[0] + heap->workers[i].copier.survived_bytes[1];
    return bytes;
}

struct tracer evacuation_tracer(bool whole)
{
    return (struct tracer){whole, survivor, keep, drain, kept_bytes};
}

void evacuation_pin(struct heap *heap, struct object *object)
{
    keep_for(heap, &heap->workers[0], NULL, object, BLOCK_IN_PLACE);
    make_room(heap, &heap->workers[0].copier.stack);
}

void evacuation_begin(struct heap *heap, size_t card_count)
{
    struct evacuation *evacuation = &heap->evacuation;
    start_on_cards(heap);
    STORE(&evacuation->card_count, card_count, RELAXED);
    evacuation->solo_steps = heap->options.stress ? 0 : SOLO_STEPS;
    evacuation->stack_limit = heap->work_stack_limit;
    evacuation->cards_per_claim = CARDS_PER_CLAIM;
    evacuation->heap_is_full = false;
    for (unsigned i = 0; i < heap->crew.size; i++) {
        struct copier *copier = &heap->workers[i].copier;
        copier->to[0].space = SPACE_SURVIVOR;
        copier->to[1].space = SPACE_OLD;
        copier->survived_bytes[0] = copier->survived_bytes[1] = copier->scanned_cards = 0;
    }
}

void evacuation_end(struct heap *heap)
{
    for (unsigned i = 0; i < heap->crew.size; i++) {
        struct worker *worker = &heap->workers[i];
        allocator_close(heap, &worker->copier.to[0]);
        allocator_close(heap, &worker->copier.to[1]);
        mark_flush(heap, &worker->marker);
    }
}
