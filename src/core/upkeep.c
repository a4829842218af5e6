// upkeep.c: see upkeep.h.
#include "core/collect.h"
#include "core/heap.h"
#include "core/release.h"

#define TICK_NS (500 * MILLISECOND)
#define FIRST_PATIENCE_NS (1500 * MILLISECOND)
#define MOST_PATIENCE_NS (600 * SECOND)
#define WORTHWHILE_FROM_BYTES (24 * MB)

enum {
    QUIET_PARTS = 32,       // Quiet is allocating less than this part of the heap each second.
    TIME_PER_MARK_TIME = 8, // A quiet program's collections take no more than this part of a CPU.
};

static size_t resident_bytes(struct heap *heap)
{
    lock_acquire(&heap->lock);
    const size_t bytes = heap->blocks.touched_count << BLOCK_SHIFT;
    lock_release(&heap->lock);
    return bytes;
}

void upkeep_wake_if_needed(struct heap *heap)
{
    if (!LOAD(&heap->upkeep.is_ticking, RELAXED) && resident_bytes(heap) >= WORTHWHILE_FROM_BYTES) {
        STORE(&heap->upkeep.is_ticking, true, RELAXED);
        crew_wake(&heap->crew, CREW_MOST_WORKERS);
    }
}

static size_t take_unused_count(struct heap *heap)
{
    lock_acquire(&heap->lock);
    const size_t count = blocks_restart_idle_count(&heap->blocks);
    lock_release(&heap->lock);
    return count;
}

// Does what a busy program's collections would have done by now. True if it must wait for a mark
// or a sweep.
static bool tidy_up(struct heap *heap)
{
    while (sweep_between_pauses(heap) || collect_to_tidy(heap))
        continue;
    if (heap_is_marking(heap) || LOAD(&heap->sweep.pending, RELAXED))
        return true;
    if (!heap->options.retain_memory || LOAD(&heap->upkeep.spare_machine_bytes, RELAXED) == 0) {
        lock_acquire(&heap->collector_lock);
        release_holes(heap);
        lock_release(&heap->collector_lock);
        release_free_blocks(heap, SIZE_MAX);
    }
    return false;
}

static void collect_unasked(struct heap *heap, enum reason reason, uint64_t now_ns)
{
    struct upkeep *upkeep = &heap->upkeep;
    lock_acquire(&heap->collector_lock);
    const uint64_t mark_ns = policy_mark_ns(&heap->policy, heap->policy.live_bytes);
    lock_release(&heap->collector_lock);
    collect_automatically(heap, reason, LOAD(&heap->history.counts[0], RELAXED));
    upkeep->patience_ns = min_size(upkeep->patience_ns * 3, MOST_PATIENCE_NS);
    upkeep->collect_at_ns = now_ns + max_size(upkeep->patience_ns, TIME_PER_MARK_TIME * mark_ns);
}

static void tick(struct heap *heap, uint64_t now_ns)
{
    struct upkeep *upkeep = &heap->upkeep;
    const uint64_t allocated_bytes = LOAD(&heap->allocated_bytes, RELAXED);
    const double bytes_per_second = (double)excess(allocated_bytes, upkeep->allocated_bytes) *
                                    SECOND / (double)(now_ns - upkeep->last_tick_ns);
    const size_t resident = resident_bytes(heap);
    const bool quiet = bytes_per_second < (double)max_size(resident / QUIET_PARTS, 2 * MB);
    upkeep->allocated_bytes = allocated_bytes;
    upkeep->last_tick_ns = now_ns;

    const struct machine machine = heap_machine(heap);
    const size_t spare_bytes = excess(machine.high_load_bytes, machine_load_bytes(&machine));
    const bool was_short = LOAD(&upkeep->spare_machine_bytes, RELAXED) == 0;
    STORE(&upkeep->spare_machine_bytes, spare_bytes, RELAXED);
    if ((!quiet && spare_bytes > 0) || (spare_bytes == 0 && !was_short) || !upkeep->patience_ns) {
        upkeep->patience_ns = FIRST_PATIENCE_NS;
        upkeep->collect_at_ns = now_ns + (spare_bytes > 0 ? FIRST_PATIENCE_NS : 0);
    }

    while (sweep_between_pauses(heap))
        continue;
    const size_t unused_count = take_unused_count(heap);
    const bool is_due = quiet || spare_bytes == 0;
    const uint64_t full_count = LOAD(&heap->history.counts[OLDEST_GENERATION], RELAXED);
    if (heap_is_marking(heap) || reprieve_is_active(&heap->reprieve))
        return;
    if (is_due && full_count != upkeep->tidied_count) {
        if (!tidy_up(heap))
            upkeep->tidied_count = LOAD(&heap->history.counts[OLDEST_GENERATION], RELAXED);
    } else if (is_due && now_ns >= upkeep->collect_at_ns) {
        collect_unasked(heap, spare_bytes > 0 ? REASON_QUIET : REASON_LOW_MEMORY, now_ns);
    } else if (!heap->options.retain_memory) {
        // A busy program's heap grows back to its budget, so that much stays.
        release_free_blocks(heap,
                            excess(unused_count, heap_budget_left_bytes(heap) >> BLOCK_SHIFT));
    }
}

uint64_t upkeep_work(struct heap *heap)
{
    struct upkeep *upkeep = &heap->upkeep;
    if (!LOAD(&upkeep->is_ticking, RELAXED))
        return OS_FOREVER;
    const uint64_t now_ns = os_now_ns();
    if (now_ns < upkeep->next_tick_ns)
        return upkeep->next_tick_ns - now_ns;
    if (upkeep->next_tick_ns > 0)
        tick(heap, now_ns);
    else
        upkeep->last_tick_ns = now_ns;
    upkeep->next_tick_ns = now_ns + TICK_NS;
    if (resident_bytes(heap) < WORTHWHILE_FROM_BYTES / 2 && !heap_is_marking(heap)) {
        upkeep->next_tick_ns = 0;
        STORE(&upkeep->is_ticking, false, RELAXED);
    }
    return 0;
}
