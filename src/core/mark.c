// mark.c: see mark.h.
#include "core/cells.h"
#include "core/watch.h"
#include "core/worker.h"

enum {
    STEPS_PER_TEND = 256,
    SOLO_TENDS = 16,
    PREFETCH_QUEUE = 8,
    NEAR_BYTES = 128,
    AHEAD_BYTES = 384, // Either way: parents are allocated before their children, or after.
    PROGRESS_STEP_BYTES = 256 << 10,
    PAGES_PER_CLAIM = 256,
    PAGES_PER_FENCE = 256, // A fence interrupts every running thread, so a batch shares one.
    HALF_PAGE_BYTES = PAGE_BYTES / 2,
};
_Static_assert((int)HALF_PAGE_BYTES <= (int)PIECE_BYTES, "a rescan must fit on the stack");
_Static_assert(PAGES_PER_CLAIM + PAGES_PER_FENCE <= WORK_STACK_ENTRIES, "and so must a batch");

// What the inner loop keeps in registers.
struct scan {
    struct map map;
    struct heap *heap;
    uintptr_t *top;
    unsigned follow_flags;
    const char *start, *end; // The part of an object to scan, when not all of it.
};

INLINE struct scan scan_open(struct heap *heap, struct marker *marker)
{
    return (struct scan){
        heap->map, heap, marker->stack.entries + marker->stack.count, heap->marking.follow_flags,
        NULL,      NULL};
}

INLINE void scan_close(const struct scan *scan, struct marker *marker)
{
    marker->stack.count = (size_t)(scan->top - marker->stack.entries);
}

// Whether `target`, just read from `slot`, needs looking at.
INLINE bool leads_on(const struct scan *scan, const void *slot, const struct object *target)
{
    const unsigned flags = map_flags(&scan->map, target);
    if (!(flags & scan->follow_flags))
        return false;
    if (UNLIKELY(flags > BLOCK_OLD)) {
        if (flags == BLOCK_RISING) { // [mark.rise-together]
            watch_dirty_range(&scan->map, slot, (const char *)slot + 1);
            return false;
        }
        if (map_age(&scan->map, target) < map_age(&scan->map, slot)) // It is in a slice.
            slices_remember(scan->heap, slot, map_age(&scan->map, target));
    }
    return !map_is_marked(&scan->map, target);
}

// If the slot has changed, a store dirtied its page, or a young collection marked its target.
INLINE void visit_slot(void *state, struct object **slot)
{
    struct scan *scan = state;
    struct object *word = slot_load(slot), *target = word_target(&scan->map, word);
    if (leads_on(scan, slot, target) &&
        LIKELY(slot_load(slot) == word)) // [mark.no-stale-reference]
        *scan->top++ = (uintptr_t)target;
}

INLINE void visit_hidden(struct scan *scan, const struct object *holder,
                         const struct host_type *type)
{
    struct object *target = host_hidden_reference(type);
    if (leads_on(scan, cell_of(holder), target) && host_hidden_reference(type) == target)
        *scan->top++ = (uintptr_t)target;
}

static NOINLINE void put_aside(struct heap *heap, struct object *object)
{
    struct marking *marking = &heap->marking;
    spin_acquire(&marking->opaque_lock);
    const size_t count = marking->opaque_count;
    if (!table_grow_or_move(&marking->opaque, (count + 1) * WORD_BYTES))
        fatal("no memory to list %zu traced objects", count);
    struct object **objects = (struct object **)marking->opaque.start;
    if (count == 0 || objects[count - 1] != object) // A rescan meets it on each of its pages.
        objects[marking->opaque_count++] = object;
    spin_release(&marking->opaque_lock);
}

INLINE void set_marks(const struct map *map, const struct object *object, size_t size, bool shared)
{
    const size_t bit = map_bit(map, cell_of(object));
    const bool sole = size > PIECE_BYTES && map_region(map, object)->sole;
    bitmap_set_range(map->marks, bit, bit + (sole ? 1 : size / WORD_BYTES), shared);
}

// Two markers may both blacken one object. That only repeats work.
INLINE size_t blacken(struct scan *scan, struct object *object, bool shared)
{
    if (map_is_marked(&scan->map, object))
        return 0;
    const struct host_type *type = host_type(object);
    const size_t size = host_size(object, type);
    // Marks first: a rescan that finds them clear relies on the scan that is still to come.
    set_marks(&scan->map, object, size, shared);
    if (UNLIKELY(host_has_hidden_reference(type)))
        visit_hidden(scan, object, type);
    if (UNLIKELY(host_is_opaque(type)))
        put_aside(scan->heap, object);
    if (!host_has_slots(type))
        return size;
    if (LIKELY(size <= PIECE_BYTES))
        host_each_slot(object, type, size, visit_slot, scan);
    else
        *scan->top++ = work_whole_span(object, size);
    return size;
}

INLINE void rescan_object(void *state, struct object *object)
{
    struct scan *scan = state;
    const struct host_type *type = host_type(object);
    if (!type) // Its allocation has not returned yet.
        return;
    if (UNLIKELY(host_has_hidden_reference(type)) && cell_of(object) >= scan->start)
        visit_hidden(scan, object, type);
    if (UNLIKELY(host_is_opaque(type)))
        put_aside(scan->heap, object);
    if (host_has_slots(type))
        host_each_slot_within(object, type, scan->start, scan->end, visit_slot, scan);
}

INLINE void prefetch_half_page(const struct map *map, const char *start)
{
    prefetch_range(start, HALF_PAGE_BYTES, false);
    bitmap_prefetch(map->starts, map_bit(map, start));
    bitmap_prefetch(map->marks, map_bit(map, start));
}

// A page is done in two halves; the entry for the first pushes the second.
static void rescan(struct heap *heap, struct marker *marker, const char *start)
{
    struct scan scan = scan_open(heap, marker);
    if (map_offset(&scan.map, start) % PAGE_BYTES == 0)
        *scan.top++ = (uintptr_t)(start + HALF_PAGE_BYTES) | WORK_OTHER;
    if (scan.top > marker->stack.entries && scan.top[-1] & WORK_OTHER)
        prefetch_half_page(&scan.map, work_address(scan.top[-1]));
    scan.start = start;
    scan.end = start + HALF_PAGE_BYTES;
    const size_t first_bit = map_bit(&scan.map, start), end_bit = map_bit(&scan.map, scan.end);
    struct region *region = map_region(&scan.map, start);
    if (region->sole) {
        struct object *object = object_in(region_start(&scan.map, region));
        if (map_is_marked(&scan.map, object))
            rescan_object(&scan, object);
    } else if (bitmap_next(scan.map.marks, first_bit, end_bit, true) < end_bit) {
        region_ensure_parsed(heap, region);
        cells_each_within(&scan.map, region, scan.start, scan.end, true, rescan_object, &scan);
    }
    scan_close(&scan, marker);
}

static NOINLINE void do_tagged(struct heap *heap, struct marker *marker, uintptr_t entry)
{
    if (entry & WORK_OTHER) {
        rescan(heap, marker, work_address(entry));
        return;
    }
    const struct piece piece = work_split_span(&heap->map, &marker->stack, entry);
    struct scan scan = scan_open(heap, marker);
    host_each_slot_within(piece.object, host_type(piece.object), piece.start, piece.end, visit_slot,
                          &scan);
    scan_close(&scan, marker);
}

// With no packet to put it in, an entry becomes dirty pages under marked objects.
static void defer_to_rescan(struct heap *heap, struct marker *marker, uintptr_t entry)
{
    const struct map *map = &heap->map;
    struct piece extent = {NULL, work_address(entry), work_address(entry) + 1};
    if (entry & WORK_SPAN) {
        extent = work_span_extent(map, entry);
    } else if (!(entry & WORK_OTHER)) {
        const struct object *object = (const struct object *)entry;
        if (map_is_marked(map, object))
            return;
        const size_t size = object_size(object);
        set_marks(map, object, size, true);
        marker->marked_bytes += size;
        extent = (struct piece){NULL, cell_of(object), cell_of(object) + size};
    }
    watch_dirty_range(map, extent.start, extent.end);
    STORE(&heap->marking.overflowed, true, RELAXED);
}

static void shrink_stack(struct heap *heap, struct marker *marker, size_t most)
{
    struct work_stack *stack = &marker->stack;
    while (stack->count > most) {
        if (!work_share(&heap->marking.pool, stack, stack->count - most / 2))
            defer_to_rescan(heap, marker, stack->entries[--stack->count]);
    }
}

void mark_shade(struct heap *heap, struct marker *marker, struct object *object)
{
    if (map_is_marked(&heap->map, object))
        return;
    marker->stack.entries[marker->stack.count++] = (uintptr_t)object;
    shrink_stack(heap, marker, heap->work_stack_limit);
}

static void report_progress(struct heap *heap, struct marker *marker)
{
    if (marker->marked_bytes > 0)
        FETCH_ADD(&heap->marking.marked_bytes, marker->marked_bytes, RELAXED);
    marker->marked_bytes = 0;
}

void mark_flush(struct heap *heap, struct marker *marker)
{
    shrink_stack(heap, marker, 0);
    report_progress(heap, marker);
}

// An object far from the last one waits in a short queue, so that a prefetch can land. A near one
// is probably in the cache, and taking it at once keeps the trace in order of address.
INLINE void take_steps(struct heap *heap, struct marker *marker, bool shared)
{
    struct scan scan = scan_open(heap, marker);
    const uintptr_t *bottom = marker->stack.entries, *full = bottom + WORK_STACK_ENTRIES;
    uintptr_t queue[PREFETCH_QUEUE], last = 0;
    size_t in = 0, out = 0, bytes = 0;
    for (int steps = STEPS_PER_TEND; steps > 0 && scan.top < full;) {
        const bool has_next = scan.top > bottom && !(scan.top[-1] & WORK_TAGS);
        if (has_next && scan.top[-1] - last + NEAR_BYTES < (size_t)2 * NEAR_BYTES) {
            last = *--scan.top;
        } else if (has_next && in - out < PREFETCH_QUEUE) {
            const uintptr_t entry = queue[in++ % PREFETCH_QUEUE] = *--scan.top;
            __builtin_prefetch((const char *)entry);
            prefetch_range((const char *)entry - NEAR_BYTES, 2 * NEAR_BYTES + 1, false);
            continue;
        } else if (in > out) {
            last = queue[out++ % PREFETCH_QUEUE];
        } else {
            break;
        }
        __builtin_prefetch((const char *)last + AHEAD_BYTES);
        __builtin_prefetch((const char *)last - AHEAD_BYTES);
        bytes += blacken(&scan, (struct object *)last, shared);
        steps--;
    }
    while (in > out)
        *scan.top++ = queue[--in % PREFETCH_QUEUE];
    scan_close(&scan, marker);
    marker->marked_bytes += bytes;
}

static void work_a_little(struct heap *heap, struct marker *marker, bool shared)
{
    struct work_stack *stack = &marker->stack;
    if (stack->entries[stack->count - 1] & WORK_TAGS)
        do_tagged(heap, marker, stack->entries[--stack->count]);
    if (shared)
        take_steps(heap, marker, true);
    else
        take_steps(heap, marker, false);
    shrink_stack(heap, marker, WORK_STACK_ENTRIES - 1);
}

static bool has_pages(const struct marking *marking)
{
    return LOAD(&marking->next_page, RELAXED) < LOAD(&marking->page_count, RELAXED);
}

static bool take_dirty_pages(struct heap *heap, struct work_stack *stack, bool world_runs)
{
    const struct map *map = &heap->map;
    struct marking *marking = &heap->marking;
    while (stack->count < (world_runs ? PAGES_PER_FENCE : 1) && has_pages(marking)) {
        size_t page = FETCH_ADD(&marking->next_page, PAGES_PER_CLAIM, RELAXED);
        const size_t end = min_size(page + PAGES_PER_CLAIM, LOAD(&marking->page_count, RELAXED));
        for (; (page = watch_next_dirty(map, page, end, marking->follow_flags)) < end; page++) {
            EXCHANGE(&map->watch[page], WATCH_CLEAN, ACQ_REL); // Sees the marks of a deferral.
            stack->entries[stack->count++] =
                (uintptr_t)(map->base + page * PAGE_BYTES) | WORK_OTHER;
        }
    }
    if (stack->count == 0)
        return false;
    if (world_runs)
        os_fence_all_threads(); // [watch.no-lost-store]
    return true;
}

static bool find_work(struct heap *heap, struct marker *marker, bool world_runs)
{
    return marker->stack.count > 0 || work_fetch(&heap->marking.pool, &marker->stack) ||
           take_dirty_pages(heap, &marker->stack, world_runs);
}

bool mark_has_work(const struct heap *heap)
{
    return work_pool_has_work(&heap->marking.pool) || has_pages(&heap->marking);
}

static bool is_past(uint64_t deadline_ns)
{
    return deadline_ns != OS_FOREVER && os_now_ns() >= deadline_ns;
}

static void work_with_others(struct heap *heap, struct marker *marker, struct mark_limit limit)
{
    const bool world_runs = limit.is_called_away != NULL;
    while (find_work(heap, marker, world_runs)) {
        if (marker->stack.count > 1 && !mark_has_work(heap))
            work_share(&heap->marking.pool, &marker->stack, marker->stack.count / 2);
        work_a_little(heap, marker, true);
        if (marker->marked_bytes > PROGRESS_STEP_BYTES)
            report_progress(heap, marker);
        if (is_past(limit.deadline_ns) || (world_runs && limit.is_called_away(heap)))
            break;
    }
    mark_flush(heap, marker);
}

void mark_concurrently(struct heap *heap, struct mark_limit limit)
{
    struct marker marker;
    marker.marked_bytes = marker.stack.count = 0;
    work_with_others(heap, &marker, limit);
}

static bool has_work_in_time(const struct heap *heap)
{
    return mark_has_work(heap) && !is_past(LOAD(&heap->marking.deadline_ns, RELAXED));
}

static void work_together(struct heap *heap, unsigned worker)
{
    work_with_others(heap, &heap->workers[worker].marker,
                     (struct mark_limit){heap->marking.deadline_ns, NULL});
}

static void drain_stacks(struct heap *heap)
{
    static const struct job job = {has_work_in_time, work_together};
    struct marker *marker = &heap->workers[0].marker;
    for (size_t tends = 0; !is_past(heap->marking.deadline_ns) && find_work(heap, marker, false);
         tends++) {
        if (tends == (heap->options.stress ? 0 : SOLO_TENDS) && crew_open(heap, &job)) {
            crew_finish(heap);
            break;
        }
        work_a_little(heap, marker, false);
    }
    mark_flush(heap, marker);
}

static void visit_opaque_slot(void *state, struct object **slot)
{
    const struct scan *scan = state;
    struct object *target = word_target(&scan->map, *slot);
    if (leads_on(scan, scan->start, target)) // [opaque.one-slot]
        mark_shade(scan->heap, &scan->heap->workers[0].marker, target);
}

// No other marker is at work. False if time ran out.
static bool scan_put_aside(struct heap *heap)
{
    struct marking *marking = &heap->marking;
    struct scan scan = scan_open(heap, &heap->workers[0].marker);
    while (marking->opaque_count > 0) {
        struct object *object = ((struct object **)marking->opaque.start)[--marking->opaque_count];
        scan.start = cell_of(object);
        host_each_opaque_slot(object, visit_opaque_slot, &scan);
        if (marking->opaque_count % STEPS_PER_TEND == 1 && is_past(marking->deadline_ns))
            return false;
    }
    return true;
}

static bool drain(struct heap *heap)
{
    for (;;) {
        drain_stacks(heap);
        if (mark_has_work(heap))
            return false;
        if (heap->marking.opaque_count > 0) {
            if (!scan_put_aside(heap))
                return false;
            continue;
        }
        if (!heap->marking.overflowed)
            return true;
        mark_begin_last_round(heap);
    }
}

static struct object *survivor(const struct heap *heap, struct object *object)
{
    const bool judged = map_flags(&heap->map, object) & heap->marking.follow_flags;
    return !judged || map_is_marked(&heap->map, object) ? object : NULL;
}

// Marks at once, so that `survivor` knows.
static struct object *keep(struct heap *heap, struct object *object)
{
    struct marker *marker = &heap->workers[0].marker;
    if (object && !survivor(heap, object)) {
        struct scan scan = scan_open(heap, marker);
        marker->marked_bytes += blacken(&scan, object, true);
        scan_close(&scan, marker);
        shrink_stack(heap, marker, heap->work_stack_limit);
    }
    return object;
}

size_t mark_marked_bytes(const struct heap *heap)
{
    return LOAD(&heap->marking.marked_bytes, RELAXED);
}

const struct tracer mark_tracer = {true, survivor, keep, drain, mark_marked_bytes};

static size_t page_top(const struct heap *heap)
{
    return LOAD(&heap->blocks.top, ACQUIRE) << (BLOCK_SHIFT - PAGE_SHIFT);
}

void mark_begin(struct heap *heap, bool in_background)
{
    struct marking *marking = &heap->marking;
    work_pool_reset(&marking->pool);
    memset(heap->map.watch, WATCH_CLEAN, page_top(heap));
    STORE(&marking->page_count, 0, RELAXED);
    STORE(&marking->marked_bytes, 0, RELAXED);
    STORE(&marking->deadline_ns, OS_FOREVER, RELAXED);
    marking->follow_flags = in_background ? BLOCK_OLD : BLOCK_OLD | BLOCK_YOUNGER;
    marking->overflowed = false;
    marking->opaque_count = 0;
    STORE(&marking->in_background, in_background, RELEASE);
}

bool mark_begin_round(struct heap *heap)
{
    struct marking *marking = &heap->marking;
    if (has_pages(marking))
        return false;
    STORE(&marking->page_count, page_top(heap), RELAXED);
    STORE(&marking->next_page, 0, RELAXED);
    return true;
}

void mark_begin_last_round(struct heap *heap)
{
    STORE(&heap->marking.overflowed, false, RELAXED);
    STORE(&heap->marking.page_count, 0, RELAXED);
    mark_begin_round(heap);
}

size_t mark_count_dirty_pages(const struct heap *heap, size_t most)
{
    const size_t end = page_top(heap);
    size_t count = 0;
    for (size_t page = 0;
         count < most && (page = watch_next_dirty(&heap->map, page, end, BLOCK_OLD)) < end; page++)
        count++;
    return count;
}
