// background.c: see background.h.
#include "core/cells.h"
#include "core/collect.h"
#include "core/weak.h"
#include "core/worker.h"

// A mutator is the better thread to finish a mark: the helper is then free to share the pause.
#define WAIT_FOR_MUTATOR_NS (500 * MICROSECOND)
#define WAIT_FOR_COLLECTION_NS (20 * MILLISECOND)
#define WAIT_FOR_OTHER_MARKER_NS (50 * MICROSECOND)

// A small heap never has enough dirty pages for a round of rescans, so stress asks for fewer.
enum { STRESS_ROUNDS_PER_PAGE = 8 };

void background_begin(struct heap *heap, const struct plan *plan)
{
    struct background *background = &heap->background;
    background->tenured_at_begin_bytes = heap->tenured_bytes;
    background->goal = policy_mark_goal(&heap->policy, heap->tenured_bytes);
    background->white_bytes = 0;
    background->finish_failed = false;
    STORE(&background->rounds, 0, RELAXED);
    STORE(&background->helper_ns, 0, RELAXED);
    STORE(&background->program_ns, 0, RELAXED);
    if (plan->slice_hole_bytes > 0)
        slices_choose(heap, policy_slice_budget(&heap->policy), plan->slice_hole_bytes);
    mark_begin(heap, true);
    host_watch_stores(heap, true);
    heap->log.entry.mark_step = MARK_BEGUN;
    log_phase(heap, PHASE_BEGIN_MARK);
}

void background_shade_roots(struct heap *heap, uint64_t pause_start_ns)
{
    roots_keep_all(heap, &mark_tracer);
    mark_flush(heap, &heap->workers[0].marker);
    log_phase(heap, PHASE_BEGIN_MARK);
    heap->background.report.pause_ns[0] = os_now_ns() - pause_start_ns;
}

static void end_marking(struct heap *heap)
{
    STORE(&heap->marking.in_background, false, RELAXED);
    host_watch_stores(heap, false);
}

static void allow(struct heap *heap, uint64_t tracing_ns)
{
    STORE(&heap->marking.deadline_ns, os_now_ns() + tracing_ns, RELAXED);
}

bool background_try_finish(struct heap *heap, uint64_t pause_start_ns)
{
    struct background *background = &heap->background;
    const uint64_t rounds = FETCH_ADD(&background->rounds, 1, RELAXED);
    if (!turnstile_is_empty(turnstile_read(&background->turnstile)))
        return false;
    host_trace_begins(heap, OLDEST_GENERATION, OLDEST_GENERATION);
    mark_begin_last_round(heap);
    roots_keep_all(heap, &mark_tracer);
    allow(heap, policy_finish_ns(&background->goal, rounds, os_now_ns() - pause_start_ns));
    bool complete = weak_keep_dependents(heap, &mark_tracer); // [mark.no-hidden-white]
    if (complete) {
        host_after_strong_tracing(heap, &mark_tracer);
        // One dead finalizable object may lead to most of the heap.
        allow(heap, policy_resurrection_ns(&background->goal,
                                           heap->finalizers.total + heap->handles.count));
        complete = weak_resurrect(heap, &mark_tracer);
    }
    STORE(&heap->marking.deadline_ns, OS_FOREVER, RELAXED);
    if (complete) {
        weak_clear(heap, &mark_tracer);
        end_marking(heap);
        sweep_begin(heap);
    }
    mark_flush(heap, &heap->workers[0].marker);
    host_trace_ends(heap, OLDEST_GENERATION);
    background->finish_failed = !complete;
    return complete;
}

void background_wait_for_markers(struct heap *heap)
{
    struct background *background = &heap->background;
    turnstile_bar(&background->turnstile);
    while (!turnstile_is_empty(turnstile_read(&background->turnstile)))
        os_yield();
}

void background_abandon(struct heap *heap)
{
    if (!heap_is_marking(heap))
        return;
    end_marking(heap);
    heap->log.entry.mark_step = MARK_ABANDONED;
    size_t block = 0;
    for (const struct region *region; (region = region_next_by_address(heap, &block));) {
        if (region->space >= SPACE_FIRST_OLD) {
            region_clear_bits(heap->map.marks, region);
            region_label(&heap->map, region, AGE_OLD, BLOCK_OLD);
        }
    }
}

void background_resume(struct heap *heap)
{
    STORE(&heap->background.finish_wanted, false, RELAXED);
    turnstile_open(&heap->background.turnstile);
}

void background_wake(struct heap *heap)
{
    // Only the first few helpers do this work, and a wake-up cannot choose among sleepers.
    if (heap_is_marking(heap) || LOAD(&heap->background.unparsed, RELAXED))
        crew_wake(&heap->crew, CREW_MOST_WORKERS);
}

// No region is pushed twice between two emptyings, so the stack has no ABA problem.
void background_parse_later(struct heap *heap, struct region *region)
{
    if (region->sole || region->parsed)
        return;
    uint32_t first = LOAD(&heap->background.unparsed, RELAXED);
    do
        STORE(&region->next_reusable, first, RELAXED);
    while (!COMPARE_EXCHANGE(&heap->background.unparsed, &first, region->head));
}

static bool parse_one(struct heap *heap)
{
    uint32_t first = LOAD(&heap->background.unparsed, ACQUIRE);
    while (first && !COMPARE_EXCHANGE(&heap->background.unparsed, &first,
                                      LOAD(&heap->map.regions[first].next_reusable, RELAXED)))
        continue;
    if (first)
        region_ensure_parsed(heap, &heap->map.regions[first]);
    return first != 0;
}

static bool is_barred(const struct heap *heap)
{
    return !turnstile_is_open(&heap->background.turnstile);
}

static bool is_barred_or_needed(const struct heap *heap)
{
    return is_barred(heap) || crew_is_open(&heap->crew) || prefault_is_wanted(heap);
}

bool background_advance(struct heap *heap, struct mark_limit limit)
{
    struct background *background = &heap->background;
    if (!mark_has_work(heap)) {
        // Another marker may be about to share more.
        if (LOAD(&background->finish_wanted, RELAXED) ||
            turnstile_inside_count(turnstile_read(&background->turnstile)) > 1)
            return false;
        const uint32_t rounds = LOAD(&background->rounds, RELAXED);
        const size_t most = heap->options.stress ? rounds / STRESS_ROUNDS_PER_PAGE
                                                 : policy_finish_pages(&background->goal, rounds);
        if (mark_count_dirty_pages(heap, most + 1) <= most) {
            STORE(&background->finish_wanted_ns, os_now_ns(), RELAXED);
            STORE(&background->finish_wanted, true, RELEASE);
            return false;
        }
        FETCH_ADD(&background->rounds, mark_begin_round(heap), RELAXED);
    }
    mark_concurrently(heap, limit);
    return true;
}

static uint64_t finish_if_nobody_does(struct heap *heap)
{
    struct background *background = &heap->background;
    const uint64_t seen = LOAD(&heap->history.counts[0], RELAXED);
    if (!LOAD(&background->finish_wanted, ACQUIRE))
        return WAIT_FOR_OTHER_MARKER_NS;
    const uint64_t due = LOAD(&background->finish_wanted_ns, RELAXED) +
                         (background_finish_is_urgent(background, false) ? WAIT_FOR_MUTATOR_NS
                                                                         : WAIT_FOR_COLLECTION_NS);
    const uint64_t now = os_now_ns();
    if (now < due)
        return due - now;
    collect_automatically(heap, REASON_MARK_READY, seen);
    return 0;
}

static bool mark_or_parse(struct heap *heap, bool marking)
{
    if (!marking)
        return parse_one(heap);
    const uint64_t start_ns = os_now_ns();
    const bool worked =
        background_advance(heap, (struct mark_limit){start_ns + CREW_TURN_NS, is_barred_or_needed});
    FETCH_ADD(&heap->background.helper_ns, os_now_ns() - start_ns, RELAXED);
    return worked;
}

uint64_t background_work(struct heap *heap, unsigned worker)
{
    struct background *background = &heap->background;
    if (worker == 1 && prefault_step(heap))
        return 0;
    if (worker > policy_marker_count(heap->crew.size))
        return OS_FOREVER;
    if (!turnstile_enter(&background->turnstile))
        return WAIT_FOR_COLLECTION_NS;
    const bool marking = heap_is_marking(heap);
    const bool worked = mark_or_parse(heap, marking);
    turnstile_leave(&background->turnstile);
    if (worked || marking)
        return worked ? 0 : finish_if_nobody_does(heap);
    return worker == 1 ? upkeep_work(heap) : OS_FOREVER;
}

static bool is_held_up(const struct heap *heap)
{
    return heap_is_marking(heap) && !mark_has_work(heap) &&
           !turnstile_is_empty(turnstile_read(&heap->background.turnstile));
}

void background_assist(struct heap *heap, uint32_t *assist_at_us, size_t coming_bytes)
{
    struct background *background = &heap->background;
    const struct mark_progress progress = {
        .marked_bytes = LOAD(&heap->marking.marked_bytes, RELAXED),
        .tenured_bytes = LOAD(&heap->tenured_bytes, RELAXED) - background->tenured_at_begin_bytes,
        .coming_bytes = coming_bytes,
        .rounds = LOAD(&background->rounds, RELAXED),
        .has_helper = LOAD(&heap->crew.helper_count, RELAXED) > 0,
    };
    const struct assist assist = policy_assist(&background->goal, &progress);
    if (assist.work_ns == 0)
        return;
    const uint64_t start_ns = os_now_ns(), deadline_ns = start_ns + assist.work_ns;
    if (*assist_at_us - (uint32_t)(start_ns / MICROSECOND) <= assist.rest_ns / MICROSECOND)
        return;
    const bool entered = host_enter_blocking(heap);
    if (turnstile_enter(&background->turnstile)) {
        while (heap_is_marking(heap) &&
               background_advance(heap, (struct mark_limit){deadline_ns, is_barred}) &&
               os_now_ns() < deadline_ns && !is_barred(heap))
            continue;
        turnstile_leave(&background->turnstile);
    }
    // Another marker holds the rest of the work, or keeps the mark from ending. It may need this
    // CPU, and the heap must not grow without bound meanwhile.
    while (assist.is_overdue && is_held_up(heap) && os_now_ns() < deadline_ns)
        os_wait(&background->rounds, LOAD(&background->rounds, RELAXED), WAIT_FOR_OTHER_MARKER_NS);
    FETCH_ADD(&background->program_ns, os_now_ns() - start_ns, RELAXED);
    host_leave_blocking(heap, entered);
    *assist_at_us = (uint32_t)((os_now_ns() + assist.rest_ns) / MICROSECOND);
}
