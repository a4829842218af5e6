// mutator.c: see mutator.h.
#include "core/mutator.h"

#include "core/cards.h"
#include "core/collect.h"
#include "core/heap.h"

enum {
    PIECE_MOST_BYTES = 32 << 10, // Zeroed at once, and still in the L1 cache when it is used.
    STRESS_PIECE_BYTES = 8 << 10,
    // A larger object that misses a thread's piece is placed apart, and the piece is kept.
    OWN_PIECE_MOST_BYTES = 2 << 10,
    BLOCKING_ZEROING_FROM_BYTES = 512 << 10, // Others' pauses should not wait for more.
    SPARSE_ZEROING_FROM_BYTES = 4 << 20,     // Such an array may never be written in full.
    SWEPT_PER_BYTE_ALLOCATED = 16,
    MOST_SWEPT_AT_ONCE_BYTES = 4 << 20,
    PINNED_SPARE_PARTS = 32,
    HANDLER_SPARE_BYTES = 512 << 10,
    UNZEROED_HEAD_BYTES = 3 * WORD_BYTES,
};

size_t mutator_close_context(struct context *context)
{
    if (!context->next)
        return 0;
    char *cell = cell_of((struct object *)context->next);
    if (cell < context->end)
        host_write_filler(cell, (size_t)(context->end - cell));
    const size_t unused = (size_t)(context->limit - context->next);
    context->bytes -= (int64_t)unused;
    context->next = context->limit = NULL;
    return unused;
}

// Needs the allocation lock or a stopped world. An atomic addition here would cost dearly: it would
// wait for every store of the zeroing before it.
static void count_allocated(struct heap *heap, ptrdiff_t bytes, size_t nursery_bytes)
{
    STORE(&heap->allocated_bytes, heap->allocated_bytes + (uint64_t)bytes, RELAXED);
    STORE(&heap->nursery_used_bytes, heap->nursery_used_bytes + nursery_bytes, RELAXED);
}

static void close_for_pause(struct heap *heap, struct context *context)
{
    count_allocated(heap, -(ptrdiff_t)mutator_close_context(context), 0);
    context->finalizer_place = 0;
}

void mutator_close_all(struct heap *heap)
{
    host_each_context(heap, close_for_pause);
    STORE(&heap->context_count, 0, RELAXED);
    allocator_close(heap, &heap->eden);
    allocator_close(heap, &heap->pinned);
}

// The collector's share of the thread's time: collecting, sweeping and marking.
static void pay(struct heap *heap, struct context *context, size_t bytes, bool born_old)
{
    const uint64_t seen = LOAD(&heap->history.counts[0], RELAXED);
    if (LOAD(&heap->sweep.pending, RELAXED))
        sweep_some(heap, min_size(bytes, MOST_SWEPT_AT_ONCE_BYTES / SWEPT_PER_BYTE_ALLOCATED) *
                             SWEPT_PER_BYTE_ALLOCATED);
    if (heap_is_marking(heap))
        background_assist(heap, &context->assist_at_us, born_old ? bytes : 0);

    if (reprieve_is_active(&heap->reprieve)) {
        if (reprieve_covers(heap, bytes))
            return;
        reprieve_cut_short(heap, REPRIEVE_ENDED_BY_ALLOCATION);
    }
    const size_t nursery_used = LOAD(&heap->nursery_used_bytes, RELAXED);
    const uint64_t stress = heap->options.stress;
    if (stress && (FETCH_ADD(&heap->stress_count, 1, RELAXED) + 1) % stress == 0)
        collect_automatically(heap, REASON_STRESS, seen);
    else if (!born_old && nursery_used > 0 && nursery_used + bytes > heap->policy.nursery_bytes)
        collect_automatically(heap, REASON_ALLOCATION, seen);
    else if (background_finish_is_urgent(&heap->background, born_old))
        collect_automatically(heap, REASON_MARK_READY, seen);
    else if (born_old && !heap_is_marking(heap) && !LOAD(&heap->sweep.pending, RELAXED) &&
             LOAD(&heap->tenured_bytes, RELAXED) > heap->policy.old_budget_bytes)
        collect_automatically(heap, REASON_LARGE_ALLOCATION, seen);
}

// Extends the cell just taken to a piece, and returns how much of that the thread may use.
static size_t open_piece(struct heap *heap, struct context *context, char *cell, size_t bytes)
{
    struct area *area = allocator_area_of(&heap->eden, cell);
    const size_t most = heap->options.stress ? STRESS_PIECE_BYTES : PIECE_MOST_BYTES;
    area->next = (size_t)(area->end - cell) < most + most / 4 ? area->end : cell + most;
    const size_t usable = max_size(bytes, excess((size_t)(area->next - cell), SPARE_BYTES));
    if (!context->next)
        STORE(&heap->context_count, heap->context_count + 1, RELAXED);
    count_allocated(heap, (ptrdiff_t)(usable - mutator_close_context(context)),
                    (size_t)(area->next - cell));
    context->next = (char *)object_in(cell);
    context->limit = (char *)object_in(cell) + usable;
    context->end = area->next;
    return usable;
}

// [inspection.any-instant] One filler covers the piece until it is zeroed, since a reader may not
// look for a context at a region's start. Another covers the spare bytes once the context is full.
static void zero_piece(struct context *context, char *cell, size_t usable, size_t bytes)
{
    if (HOST_IS_INSPECTED)
        host_write_filler(cell, (size_t)(context->end - cell));
    inspection_order_stores();
    allocator_zero_covered(cell, usable);
    if (HOST_IS_INSPECTED && cell + usable < context->end)
        host_write_filler(cell + usable, SPARE_BYTES);
    inspection_order_stores();
    context->next += bytes;
}

INLINE struct object *try_small(struct heap *heap, struct context *context, size_t bytes,
                                bool overdraw)
{
    const bool apart = bytes > OWN_PIECE_MOST_BYTES;
    size_t usable = bytes;
    spin_acquire(&heap->allocation_lock);
    if (overdraw)
        heap->eden.may_overdraw = true;
    char *cell = allocator_take_slowly(heap, &heap->eden, bytes);
    if (overdraw)
        heap->eden.may_overdraw = false;
    if (cell && !apart)
        usable = open_piece(heap, context, cell, bytes);
    else if (cell)
        count_allocated(heap, (ptrdiff_t)bytes, bytes);
    if (cell)
        allocator_cover(&heap->eden, cell, apart ? bytes : 0);
    spin_release(&heap->allocation_lock);
    if (!cell)
        return NULL;
    context->bytes += (int64_t)usable;
    if (apart)
        allocator_zero_covered(cell, bytes);
    else
        zero_piece(context, cell, usable, bytes);
    return object_in(cell);
}

static NOINLINE struct object *try_overdrawn(struct heap *heap, struct context *context,
                                             size_t bytes)
{
    return bytes <= OWN_PIECE_MOST_BYTES && host_may_overdraw(context)
               ? try_small(heap, context, bytes, true)
               : NULL;
}

// No barrier runs for an old object's hidden reference, so its first card starts dirty.
static struct object *born_old(struct heap *heap, char *cell, size_t marked_bytes)
{
    const struct map *map = &heap->map;
    const size_t bit = map_bit(map, cell);
    if (heap_is_marking(heap)) { // [mark.born-black]
        bitmap_set_range(map->marks, bit, bit + marked_bytes / WORD_BYTES, true);
        fence_release(); // The host may show the object to a marker with a plain store.
    }
    cards_dirty(map, cell);
    return object_in(cell);
}

static struct object *try_pinned(struct heap *heap, struct context *context, size_t bytes,
                                 size_t spare_bytes)
{
    spin_acquire(&heap->allocation_lock);
    heap->pinned.spare_bytes = spare_bytes;
    char *cell = allocator_take_slowly(heap, &heap->pinned, bytes);
    count_allocated(heap, cell ? (ptrdiff_t)bytes : 0, 0);
    if (cell)
        allocator_cover(&heap->pinned, cell, bytes);
    spin_release(&heap->allocation_lock);
    if (!cell)
        return NULL;
    allocator_zero_covered(cell, bytes);
    bitmap_set(heap->map.starts, map_bit(&heap->map, cell), true);
    context->other_bytes += (int64_t)bytes;
    return born_old(heap, cell, bytes);
}

static enum space_id sole_space(unsigned flags)
{
    return flags & ALLOCATE_PINNED       ? SPACE_PINNED
           : !(flags & ALLOCATE_LARGE)   ? SPACE_EDEN
           : flags & ALLOCATE_WITH_SLOTS ? SPACE_LARGE
                                         : SPACE_YOUNG_LARGE;
}

// Free blocks that a large object had to pass over may stay too small for the next ones as well, so
// past a point the heap gives up as much of their memory as it takes afresh. That point follows the
// peak, or a heap that swings would give up and fault in the same memory for ever.
static struct block_run take_for_sole(struct heap *heap, size_t count, size_t spare_bytes,
                                      size_t *dirty_count)
{
    struct blocks *blocks = &heap->blocks;
    lock_acquire(&heap->lock);
    const size_t touched_count = blocks->touched_count;
    const struct block_run run = count <= blocks_allowed_count(blocks, spare_bytes)
                                     ? blocks_take(blocks, &heap->map, count, count, dirty_count)
                                     : (struct block_run){0};
    const size_t most_count =
        blocks->most_used_count + (policy_most_idle_bytes(&heap->policy) >> BLOCK_SHIFT);
    if (!heap->options.retain_memory)
        blocks_discard_down_to(blocks, &heap->map, max_size(touched_count, most_count));
    lock_release(&heap->lock);
    return run;
}

static struct object *try_sole(struct heap *heap, struct context *context, struct need need,
                               unsigned flags)
{
    const size_t bytes = need.bytes;
    size_t dirty_count = 0;
    const struct block_run run =
        take_for_sole(heap, need.block_count, need.spare_bytes, &dirty_count);
    if (run.count == 0)
        return NULL;

    // Until the blocks are labelled, collections pass them by.
    char *cell = map_block_start(&heap->map, run.first);
    const size_t dirty = min_size(dirty_count << BLOCK_SHIFT,
                                  flags & ALLOCATE_UNZEROED ? UNZEROED_HEAD_BYTES : bytes);
    const bool blocking = dirty >= BLOCKING_ZEROING_FROM_BYTES && host_enter_blocking(heap);
    if (dirty >= SPARSE_ZEROING_FROM_BYTES)
        os_zero(cell, dirty);
    else
        memset(cell, 0, dirty);
    host_leave_blocking(heap, blocking);

    const enum space_id id = sole_space(flags);
    lock_acquire(&heap->lock);
    struct region *region = region_create(heap, run, true);
    region->free_bytes = (uint32_t)(region_bytes(region) - bytes);
    space_add(heap, id, region);
    if (id >= SPACE_FIRST_OLD)
        heap_count_tenured(heap, bytes);
    lock_release(&heap->lock);
    spin_acquire(&heap->allocation_lock);
    count_allocated(heap, (ptrdiff_t)bytes, id < SPACE_FIRST_OLD ? bytes : 0);
    spin_release(&heap->allocation_lock);
    context->other_bytes += (int64_t)bytes;
    return id < SPACE_FIRST_OLD ? object_in(cell) : born_old(heap, cell, WORD_BYTES);
}

size_t mutator_most_spare_bytes(const struct heap *heap)
{
    return LOAD(&heap->limit_bytes, RELAXED) / PINNED_SPARE_PARTS;
}

// Pinned and sole objects always leave room for the code that handles their failure.
static size_t handler_spare_bytes(const struct heap *heap)
{
    return HOST_KEEPS_RESERVE ? 0 : min_size(mutator_most_spare_bytes(heap), HANDLER_SPARE_BYTES);
}

// Holes in the pinned heap are of no use to other objects, so it leaves them the last free blocks
// until collecting has failed. It may then take half, so that filling up takes few compactions.
static size_t pinned_spare_bytes(const struct heap *heap)
{
    return clamp_size(LOAD(&heap->history.best_room_bytes, RELAXED) / 2, handler_spare_bytes(heap),
                      mutator_most_spare_bytes(heap));
}

INLINE struct need need_of(const struct heap *heap, size_t bytes, bool sole, bool pinned)
{
    if (sole)
        return (struct need){bytes, round_up(bytes, BLOCK_BYTES) >> BLOCK_SHIFT, false,
                             handler_spare_bytes(heap)};
    return (struct need){bytes, allocator_blocks_for(bytes), pinned,
                         pinned ? pinned_spare_bytes(heap) : 0};
}

static struct object *allocate(struct heap *heap, struct context *context, size_t bytes,
                               unsigned flags)
{
    const bool sole = flags & ALLOCATE_LARGE || bytes > SHARED_MOST_BYTES;
    const bool pinned = flags & ALLOCATE_PINNED;
    if (!sole && !pinned && bytes <= (uintptr_t)context->limit - (uintptr_t)context->next) {
        context->next += bytes;
        return (struct object *)(context->next - bytes);
    }
    if (bytes >= heap->map.bytes)
        return NULL;

    pay(heap, context, pinned || bytes > OWN_PIECE_MOST_BYTES ? bytes : PIECE_MOST_BYTES,
        pinned || (sole && sole_space(flags) >= SPACE_FIRST_OLD));
    const struct need need = need_of(heap, bytes, sole, pinned);
    // A collection that frees no block may still leave holes, so there is one try after the last.
    bool hopeful = true;
    for (unsigned attempt = 0;; attempt++) {
        struct object *object =
            sole     ? try_sole(heap, context, need, flags)
            : pinned ? try_pinned(heap, context, bytes,
                                  hopeful ? need.spare_bytes : handler_spare_bytes(heap))
                     : try_small(heap, context, bytes, false);
        if (object)
            return object;
        if (!hopeful)
            break;
        hopeful = collect_for_room(heap, need, attempt);
    }
    return sole || pinned ? NULL : try_overdrawn(heap, context, bytes);
}

// A filler has no start bit, though a pinned object gets one at birth.
static void take_back(const struct map *map, char *cell, size_t bytes)
{
    const size_t bit = map_bit(map, cell);
    FETCH_AND(&map->starts[bit / BITMAP_WORD_BITS], ~(UINT64_C(1) << bit % BITMAP_WORD_BITS),
              RELAXED);
    host_write_filler(cell, bytes);
}

struct object *mutator_allocate(struct heap *heap, struct context *context, size_t bytes,
                                unsigned flags)
{
    if (!(flags & ALLOCATE_FINALIZABLE))
        return allocate(heap, context, bytes, flags);
    finalizers_throttle(heap);
    struct object *object = allocate(heap, context, bytes, flags);
    if (!object || finalizers_register_new(heap, context, object))
        return object;
    take_back(&heap->map, cell_of(object), bytes);
    return NULL;
}
