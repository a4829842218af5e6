// collect.c: see collect.h. This file is the order of a pause.
#include "core/collect.h"

#include "core/mutator.h"
#include "core/release.h"
#include "core/verify.h"
#include "core/weak.h"
#include "core/worker.h"
#include "core/young.h"

enum { FINALIZER_TRIES = 4, HOLE_TRIES = 3 };

static struct heap_facts gather_facts(struct heap *heap)
{
    lock_acquire(&heap->lock);
    const struct heap_facts facts = {
        .nursery_used_bytes = LOAD(&heap->nursery_used_bytes, RELAXED),
        .survivor_bytes = heap->spaces[SPACE_SURVIVOR].used_bytes,
        .old_bytes = heap_old_bytes(heap),
        .old_hole_bytes = heap->spaces[SPACE_OLD].region_bytes - heap->spaces[SPACE_OLD].used_bytes,
        .tenured_bytes = heap->tenured_bytes,
        .idle_bytes = (heap->blocks.touched_count - heap->blocks.used_count) << BLOCK_SHIFT,
        .top_bytes = heap->blocks.top << BLOCK_SHIFT,
        .old_finalizable_count = LOAD(&heap->finalizers.lists[FINALIZERS_OLD].count, RELAXED),
        .room_bytes = blocks_room_bytes(&heap->blocks),
        .limit_bytes = min_size(heap->blocks.limit_count << BLOCK_SHIFT,
                                (heap->blocks.touched_count << BLOCK_SHIFT) +
                                    LOAD(&heap->upkeep.spare_machine_bytes, RELAXED)),
        .allocated_bytes = LOAD(&heap->allocated_bytes, RELAXED),
        .now_ns = os_now_ns(),
        .marking = heap_is_marking(heap),
        .finish_wanted = LOAD(&heap->background.finish_wanted, RELAXED),
        .finish_failed = heap_is_marking(heap) && heap->background.finish_failed,
        .sweeping = heap->sweep.pending,
        .slices_pending = slices_are_pending(&heap->slices),
    };
    lock_release(&heap->lock);
    return facts;
}

static void learn_from_mark(struct heap *heap, const struct mark_outcome *outcome)
{
    const struct heap_facts facts = gather_facts(heap);
    STORE(&heap->tenured_bytes, policy_learn_mark(&heap->policy, &facts, outcome), RELAXED);
    heap->log.entry.mark = *outcome;
}

static void verify_if_asked(struct heap *heap, const char *when)
{
    if (!heap->options.verify)
        return;
    log_phase(heap, PHASE_OTHER);
    verify_heap(heap, when);
    log_phase(heap, PHASE_VERIFY);
}

static void end_collection(struct heap *heap, struct report *report)
{
    report_end(heap, report);
    log_phase(heap, PHASE_OTHER);
    host_collection_ends(heap, report);
    log_phase(heap, PHASE_HOST);
}

static void unmark_young(struct heap *heap)
{
    for (enum space_id id = 0; id < SPACE_FIRST_OLD; id++) {
        for (const struct region *region = region_at(&heap->map, heap->spaces[id].regions.first);
             region; region = region_at(&heap->map, region->next))
            region_clear_bits(heap->map.marks, region);
    }
}

// The young generations are marked with the old, so that a dead old object saves nothing young.
static void collect_whole_heap(struct heap *heap, const struct plan *plan, struct report *report)
{
    const uint64_t start_ns = os_now_ns();
    mark_begin(heap, false);
    roots_keep_all(heap, &mark_tracer);
    CHECK(weak_keep_dependents(heap, &mark_tracer));
    log_phase(heap, PHASE_MARK);
    host_after_strong_tracing(heap, &mark_tracer);
    weak_finish(heap, &mark_tracer);
    mark_flush(heap, &heap->workers[0].marker);
    log_phase(heap, PHASE_WEAK);
    report_marked(heap, report, heap->marking.marked_bytes);
    const uint64_t mark_ns = os_now_ns() - start_ns;
    report->compacted = plan->method == METHOD_COMPACT || compact_is_worthwhile(heap);
    if (report->compacted) {
        compact(heap, plan);
        log_phase(heap, PHASE_COMPACT);
    } else {
        unmark_young(heap);
        sweep_begin(heap);
        survivors_offer(heap, EVIDENCE_STANDING);
        if (plan->exact || plan->reason == REASON_NO_ROOM)
            sweep_finish(heap);
        log_phase(heap, PHASE_SWEEP);
        young_collect(heap, plan);
    }
    learn_from_mark(heap, &(struct mark_outcome){.marked_bytes = report->survived_bytes,
                                                 .program_ns = mark_ns,
                                                 .is_exact = !plan->tenure});
}

static void collect_young(struct heap *heap, const struct plan *plan, struct report *report)
{
    const uint64_t start_ns = os_now_ns();
    struct young_outcome outcome =
        plan->method == METHOD_UNTRACED ? young_promote_untraced(heap) : young_collect(heap, plan);
    report_young(report, &outcome);
    outcome.new_bytes =
        excess(outcome.eden_bytes + outcome.large_bytes, heap->policy.carried_bytes);
    outcome.pin_count = heap->roots.pin_count;
    outcome.fixed_ns = start_ns - report->start_ns;
    outcome.trace_ns = os_now_ns() - start_ns;
    outcome.mutator_ns = report->start_ns -
                         max_size(heap->history.last[REPORT_ANY].end_ns, heap->history.created_ns);
    heap->history.untraced_count += plan->method == METHOD_UNTRACED;
    heap->history.slice_count += plan->slice;
    const struct heap_facts facts = gather_facts(heap);
    policy_learn_young(&heap->policy, &facts, plan, &outcome);
    heap->log.entry.young = outcome;
    log_phase(heap, PHASE_OTHER);
}

static bool is_whole(const struct plan *plan)
{
    return plan->method == METHOD_FULL || plan->method == METHOD_COMPACT;
}

static void count_pin(struct heap *heap, struct object *object)
{
    (void)object;
    heap->roots.pin_count++;
}

static void gather_roots(struct heap *heap, const struct plan *plan)
{
    const bool old_too = is_whole(plan) || plan->begin_marking || plan->finish_marking;
    roots_forget(heap);
    heap->roots.pin_count = 0;
    if (plan->method == METHOD_UNTRACED && !old_too)
        return;
    roots_gather(heap, BLOCK_YOUNGER | (old_too ? BLOCK_OLD : 0));
    roots_each_pinned(heap, is_whole(plan), count_pin);
}

static void collect_as_planned(struct heap *heap, const struct plan *plan, uint64_t start_ns)
{
    if (is_whole(plan) || plan->abandon_marking)
        report_abandon_background(heap);
    if (plan->begin_marking)
        report_begin_background(heap, plan, start_ns);
    struct report report =
        report_begin(heap, is_whole(plan) ? REPORT_FULL : REPORT_YOUNG, plan, start_ns);
    host_collection_begins(heap, &report);
    log_phase(heap, PHASE_HOST);
    if (is_whole(plan) || plan->begin_marking || (plan->abandon_marking && heap_is_marking(heap))) {
        background_abandon(heap);
        sweep_finish(heap);
        slices_cancel(heap);
        log_phase(heap, PHASE_SWEEP);
    }
    const unsigned rooted_generation = plan->begin_marking ? OLDEST_GENERATION : report.generation;
    host_trace_begins(heap, report.generation, rooted_generation);
    gather_roots(heap, plan);
    log_phase(heap, PHASE_ROOTS);
    verify_if_asked(heap, "before a collection");

    // A traced young collection shades for the marker; an untraced one has nothing to tell it.
    if (plan->begin_marking && plan->method == METHOD_YOUNG)
        background_begin(heap, plan);
    if (is_whole(plan))
        collect_whole_heap(heap, plan, &report);
    else
        collect_young(heap, plan, &report);
    if (plan->begin_marking && plan->method == METHOD_UNTRACED)
        background_begin(heap, plan);
    if (plan->begin_marking)
        background_shade_roots(heap, start_ns);
    handles_age(heap);
    finalizers_age(heap);
    log_phase(heap, PHASE_WEAK);
    host_trace_ends(heap, rooted_generation);
    log_phase(heap, PHASE_HOST);

    if (plan->release) {
        release_holes(heap);
        release_free_blocks(heap, SIZE_MAX);
        log_phase(heap, PHASE_RELEASE);
    }
    verify_if_asked(heap, "after a collection");
    report.pin_count = heap->roots.pin_count;
    report.pause_ns[0] = os_now_ns() - start_ns;
    end_collection(heap, &report);
    heap->log.entry.report = report;
}

static void finish_marking(struct heap *heap, uint64_t start_ns)
{
    struct background *background = &heap->background;
    const bool finished = background_try_finish(heap, start_ns);
    FETCH_ADD(&background->program_ns, os_now_ns() - start_ns, RELAXED);
    heap->log.entry.mark_step = finished ? MARK_FINISHED : MARK_RETRIED;
    log_phase(heap, PHASE_FINISH_MARK);
    if (!finished) {
        const struct heap_facts facts = gather_facts(heap);
        policy_choose_next_nursery(&heap->policy, &facts);
        return;
    }
    verify_if_asked(heap, "after a background mark");
    const size_t grown_bytes = heap->tenured_bytes - background->tenured_at_begin_bytes;
    const struct mark_outcome outcome = {
        .marked_bytes = heap->marking.marked_bytes,
        .grown_bytes = grown_bytes,
        .black_bytes = excess(grown_bytes, background->white_bytes),
        .program_ns = LOAD(&background->program_ns, RELAXED),
        .helper_ns = LOAD(&background->helper_ns, RELAXED),
    };
    learn_from_mark(heap, &outcome);
    struct report *report = &background->report;
    report_marked(heap, report, outcome.marked_bytes + outcome.black_bytes);
    report->pause_ns[1] = os_now_ns() - start_ns;
    end_collection(heap, report);
    memcpy(heap->log.entry.report.after, report->after, sizeof report->after); // Less the dead.
}

static bool has_room(struct heap *heap, struct need need)
{
    lock_acquire(&heap->lock);
    const bool found =
        (need.takes_pinned_hole && space_has_reusable(heap, SPACE_PINNED, need.bytes)) ||
        (need.block_count <= blocks_allowed_count(&heap->blocks, need.spare_bytes) &&
         blocks_could_take(&heap->blocks, &heap->map, need.block_count));
    lock_release(&heap->lock);
    return found;
}

static void note_room(struct heap *heap, const struct plan *plan)
{
    const size_t bytes = heap_room_bytes(heap);
    if (plan->method == METHOD_COMPACT || bytes > heap->history.best_room_bytes)
        STORE(&heap->history.best_room_bytes, bytes, RELAXED);
}

// The world is stopped, so the program sees its wish go and the collection come as one step.
static struct plan with_wishes(struct heap *heap, struct plan plan)
{
    if (is_whole(&plan) && EXCHANGE(&heap->wishes.compact_large_once, false, RELAXED)) {
        plan.method = METHOD_COMPACT;
        plan.move_large = true;
    }
    return plan;
}

bool collect_pause(struct heap *heap, const struct plan *plan, const struct need *need)
{
    reprieve_cut_short(heap, plan->reason == REASON_NO_ROOM ? REPRIEVE_ENDED_BY_ALLOCATION
                                                            : REPRIEVE_ENDED_BY_REQUEST);
    if (is_whole(plan) || plan->abandon_marking)
        background_wait_for_markers(heap);
    else if (plan->finish_marking)
        turnstile_bar(&heap->background.turnstile); // They leave while the world is stopping.

    const uint64_t asked_ns = os_now_ns();
    host_stop_world(heap);
    const uint64_t start_ns = asked_ns + host_unnoticed_ns(heap);
    const struct plan wished = with_wishes(heap, *plan);
    plan = &wished;
    mutator_close_all(heap);
    STORE(&heap->nursery_used_bytes, 0, RELAXED);
    log_pause_begins(heap, start_ns);
    collect_as_planned(heap, plan, start_ns);
    if (plan->finish_marking)
        finish_marking(heap, start_ns);
    roots_forget(heap);
    heap->policy.carried_bytes =
        heap->spaces[SPACE_EDEN].used_bytes + heap->spaces[SPACE_YOUNG_LARGE].used_bytes;
    heap_count_lists(heap);
    note_room(heap, plan);
    const bool found_room = need && has_room(heap, *need);
    const bool has_ready = finalizers_ready_count(heap) > 0;
    const uint64_t pause_ns = os_now_ns() - start_ns;
    report_prolong(heap, pause_ns);
    STORE(&heap->history.pause_total_ns, heap->history.pause_total_ns + pause_ns, RELAXED);
    heap->history.pause_worst_ns = max_size(heap->history.pause_worst_ns, pause_ns);
    log_pause_ends(heap, pause_ns);
    background_resume(heap);
    host_start_world(heap);

    if (has_ready)
        host_wake_finalizer(heap);
    background_wake(heap);
    upkeep_wake_if_needed(heap);
    crew_start_if_wanted(heap);
    log_write_pause(heap, plan); // [log.outside-pauses]
    return found_room;
}

bool collect_lock(struct heap *heap)
{
    const bool entered = host_enter_blocking(heap);
    lock_acquire(&heap->collector_lock);
    return entered;
}

void collect_unlock(struct heap *heap, bool entered)
{
    lock_release(&heap->collector_lock);
    host_leave_blocking(heap, entered);
}

// Needs the collector's lock.
static struct heap_facts prepare_to_decide(struct heap *heap)
{
    policy_prefer(&heap->policy, &heap->options, LOAD(&heap->wishes.preference, RELAXED));
    return gather_facts(heap);
}

static struct plan plan_for_request(struct heap *heap, struct request request)
{
    struct plan plan = {.reason = request.reason, .generation = request.generation, .exact = true};
    if (request.generation < OLDEST_GENERATION)
        return plan;
    if (request.background && !request.compact && heap->policy.concurrent) {
        plan.begin_marking = true;
        plan.generation = GENERATION_1;
        return plan;
    }
    plan.move_large = plan.release = request.aggressive;
    plan.method = request.compact || plan.move_large ? METHOD_COMPACT : METHOD_FULL;
    return plan;
}

void collect_on_request(struct heap *heap, struct request request)
{
    const bool entered = collect_lock(heap);
    const struct heap_facts facts = prepare_to_decide(heap);
    if (!request.optional || policy_is_worthwhile(&heap->policy, &facts, request.generation)) {
        const struct plan plan = plan_for_request(heap, request);
        if (!plan.begin_marking || !facts.marking)
            collect_pause(heap, &plan, NULL);
    }
    collect_unlock(heap, entered);
}

void collect_automatically(struct heap *heap, enum reason reason, uint64_t seen)
{
    const bool entered = collect_lock(heap);
    if (heap->history.counts[0] == seen && !reprieve_is_active(&heap->reprieve)) {
        const struct heap_facts facts = prepare_to_decide(heap);
        const struct plan plan = policy_decide(&heap->policy, &facts, reason);
        collect_pause(heap, &plan, NULL);
    }
    collect_unlock(heap, entered);
}

bool collect_to_tidy(struct heap *heap)
{
    const bool entered = collect_lock(heap);
    const struct heap_facts facts = prepare_to_decide(heap);
    struct plan plan;
    const bool has_step =
        !reprieve_is_active(&heap->reprieve) && policy_plan_to_tidy(&heap->policy, &facts, &plan);
    if (has_step)
        collect_pause(heap, &plan, NULL);
    collect_unlock(heap, entered);
    return has_step;
}

static bool try_every_effort(struct heap *heap, struct need need, unsigned first_effort)
{
    const bool entered = collect_lock(heap);
    bool found = has_room(heap, need); // Another thread may have collected meanwhile.
    for (unsigned effort = first_effort; !found && effort < POLICY_EFFORT_COUNT; effort++) {
        const struct plan plan = policy_plan_for_room(effort);
        const struct heap_facts facts = gather_facts(heap);
        struct need ample = need;
        ample.spare_bytes =
            max_size(need.spare_bytes,
                     excess(policy_spare_bytes(&heap->policy, &facts, effort), need.bytes));
        found = collect_pause(heap, &plan, &ample);
    }
    collect_unlock(heap, entered);
    return found;
}

bool collect_for_room(struct heap *heap, struct need need, unsigned attempt)
{
    need.takes_pinned_hole &= attempt < HOLE_TRIES; // The bins only say that a hole may fit.
    if (sweep_some(heap, SIZE_MAX) || try_every_effort(heap, need, attempt > 0))
        return true;
    // Garbage that waits for its finalizer is freed only by a collection after that has run.
    for (unsigned tries = 0;
         tries < FINALIZER_TRIES && heap->history.last[REPORT_ANY].ready_count > 0; tries++) {
        finalizers_wait(heap);
        if (try_every_effort(heap, need, POLICY_EFFORT_COUNT - 1))
            return true;
    }
    return false;
}
