// policy.c: the part of policy.h that chooses each collection.
#include "core/policy.h"

void policy_prefer(struct policy *policy, const struct options *options, enum preference preference)
{
    static const uint64_t goals_ns[] = {[PREFER_BALANCE] = 3 * MILLISECOND,
                                        [PREFER_THROUGHPUT] = 100 * MILLISECOND,
                                        [PREFER_SHORT_PAUSES] = MILLISECOND};
    STORE(&policy->concurrent, options->concurrent && preference != PREFER_THROUGHPUT, RELAXED);
    if (!options->concurrent && preference == PREFER_BALANCE)
        preference = PREFER_THROUGHPUT;
    policy->pause_goal_ns = options->pause_goal_ns ? options->pause_goal_ns : goals_ns[preference];
}

struct policy policy_start(const struct options *options, size_t limit_bytes, uint64_t now_ns)
{
    struct policy policy = {.process_bytes = options->process_bytes,
                            .stress_state = options->stress};
    policy_prefer(&policy, options, PREFER_BALANCE);
    policy_start_young(&policy, options, limit_bytes);
    policy_start_old(&policy, options, limit_bytes, now_ns);
    return policy;
}

bool policy_is_worthwhile(const struct policy *policy, const struct heap_facts *facts,
                          unsigned generation)
{
    const size_t used[] = {facts->nursery_used_bytes, facts->survivor_bytes, facts->tenured_bytes};
    const size_t budget[] = {policy->nursery_bytes, policy_survivor_budget(policy),
                             policy->old_budget_bytes};
    return used[generation] > budget[generation] / 4 * 3;
}

static unsigned next_random(struct policy *policy, unsigned bound)
{
    policy->stress_state = policy->stress_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(policy->stress_state >> 33) % bound;
}

static bool is_settled(const struct heap_facts *facts)
{
    return !facts->marking && !facts->sweeping;
}

static bool needs_generation_1(const struct plan *plan)
{
    return plan->method == METHOD_UNTRACED || plan->begin_marking || plan->finish_marking ||
           plan->slice || plan->tenure;
}

// Every kind of collection in turn, at random but repeatably.
static struct plan stress_plan(struct policy *policy, const struct heap_facts *facts)
{
    struct plan plan = {.reason = REASON_STRESS, .slice_hole_bytes = SIZE_MAX};
    const unsigned choice = next_random(policy, 64);
    plan.tenure = next_random(policy, 8) == 0;
    plan.large_survivals = next_random(policy, 3);
    if (choice < 2) {
        plan.method = choice == 0 ? METHOD_COMPACT : METHOD_FULL;
        plan.generation = 2;
        return plan;
    }
    plan.slice = is_settled(facts) && facts->slices_pending;
    plan.finish_marking = facts->marking && (facts->finish_wanted || choice < 16);
    plan.begin_marking = policy->concurrent && is_settled(facts) && !plan.slice && choice < 12;
    if (choice % 8 == 7 && policy_may_skip(facts))
        plan.method = METHOD_UNTRACED;
    plan.generation = needs_generation_1(&plan) || next_random(policy, 2);
    return plan;
}

static bool is_unasked(enum reason reason)
{
    return reason == REASON_QUIET || reason == REASON_LOW_MEMORY;
}

// A heap that can be marked in a quarter of the goal is not worth two pauses and the write watch.
// At least a quarter of what is new is taken to live, so a wrong guess still keeps within the goal.
static void plan_old_collection(const struct policy *policy, const struct heap_facts *facts,
                                struct plan *plan)
{
    const size_t dead_bytes =
        (size_t)((double)facts->tenured_bytes * lesser(policy->dead_share, 0.75));
    const size_t live_bytes =
        excess(facts->old_bytes, dead_bytes) + facts->survivor_bytes + policy->carried_bytes;
    plan->begin_marking =
        policy->concurrent && policy_mark_ns(policy, live_bytes) > policy->pause_goal_ns / 4;
    plan->slice_hole_bytes = policy_spare_hole_bytes(policy, facts, is_unasked(plan->reason));
    plan->generation = plan->begin_marking ? 1 : 2;
    plan->why |=
        why_if(plan->begin_marking && plan->slice_hole_bytes > 0, WHY_FRAGMENTED) |
        why_if(!plan->begin_marking, policy->concurrent ? WHY_SMALL_HEAP : WHY_NOT_CONCURRENT);
    if (!plan->begin_marking)
        plan->method = METHOD_FULL;
}

struct plan policy_decide(struct policy *policy, const struct heap_facts *facts, enum reason reason)
{
    if (reason == REASON_STRESS)
        return stress_plan(policy, facts);
    if (policy_is_choked(policy, facts)) {
        struct plan plan = policy_plan_for_room(POLICY_EFFORT_COUNT - 1);
        plan.why = why_if(true, WHY_CHOKED);
        return plan;
    }

    const bool unasked = is_unasked(reason); // Then nothing young is about to die by itself.
    struct plan plan = {
        .method = policy->skip_next && !unasked && policy_may_skip(facts) ? METHOD_UNTRACED
                                                                          : METHOD_YOUNG,
        .reason = reason,
        .large_survivals = !unasked,
        .tenure = unasked || policy->tenure_left > 0,
        .finish_marking = facts->marking && facts->finish_wanted,
    };
    const unsigned why_old = policy_why_old_is_due(policy, facts) |
                             why_if(reason == REASON_LARGE_ALLOCATION, WHY_HEADROOM_USED);
    if (is_settled(facts) && (unasked || why_old)) {
        plan.why = why_old;
        plan_old_collection(policy, facts, &plan);
    } else {
        plan.slice = is_settled(facts) && facts->slices_pending;
        plan.why = needs_generation_1(&plan) ? 0 : policy_why_aged_is_due(policy, facts);
        plan.generation = needs_generation_1(&plan) || plan.why;
    }
    plan.why |= plan.method == METHOD_UNTRACED ? why_if(true, WHY_MOST_SURVIVE)
                                               : why_if(plan.tenure && !unasked, WHY_AGING_FUTILE);
    return plan;
}

bool policy_plan_to_tidy(struct policy *policy, const struct heap_facts *facts, struct plan *plan)
{
    *plan = (struct plan){METHOD_YOUNG, REASON_QUIET, .generation = 1, .tenure = true};
    if (!is_settled(facts))
        return false;
    plan->slice = facts->slices_pending;
    if (plan->slice)
        return true;
    // Pinned and popular objects stay put, so another round needs the last to have gained.
    const size_t before = policy->holes_at_tidy_bytes;
    const bool again = policy_spare_hole_bytes(policy, facts, true) > 0 &&
                       (before == 0 || facts->old_hole_bytes < before / 4 * 3);
    policy->holes_at_tidy_bytes = again ? facts->old_hole_bytes : 0;
    plan->why = why_if(true, WHY_FRAGMENTED);
    plan_old_collection(policy, facts, plan);
    if (!plan->begin_marking)
        plan->method = METHOD_COMPACT;
    return again;
}

struct plan policy_plan_for_room(unsigned effort)
{
    static const struct plan plans[POLICY_EFFORT_COUNT] = {
        {METHOD_YOUNG, REASON_NO_ROOM, .generation = 1},
        {METHOD_FULL, REASON_NO_ROOM, .generation = 2},
        {METHOD_COMPACT, REASON_NO_ROOM, .generation = 2, .tenure = true, .move_large = true},
    };
    return plans[effort];
}

size_t policy_spare_bytes(const struct policy *policy, const struct heap_facts *facts,
                          unsigned effort)
{
    const size_t slack_bytes = excess(facts->limit_bytes, policy->live_bytes);
    return effort == POLICY_EFFORT_COUNT - 1 ? 0 : slack_bytes / 8;
}
