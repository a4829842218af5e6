// young_policy.c: the part of policy.h that sizes the young generations and judges their shortcuts.
// The shares were chosen on the ten kinds of benchmark.
#include "core/policy.h"

#define USUAL_NURSERY_BYTES (4 * MB)  // Smaller gains no speed, even when nothing survives.
#define CACHED_NURSERY_BYTES (6 * MB) // One step larger, and zeroing it was half as fast.
#define LEAST_NURSERY_BYTES (256 * KB)
#define PAUSE_MARGIN 0.6       // Pauses vary, so they aim at this share of the goal.
#define MEMORY_WEIGHT 0.4      // One percent of memory is worth this many percent of time.
#define FUTILE_AGING_SHARE 0.7 // Of generation 1 surviving.
#define FUTILE_TRACING_SHARE 0.8
#define FLOOR_DECAY 0.99

enum {
    NS_PER_CARD = 40,
    NS_PER_PIN = 300,
    UNCACHED_BYTES_PER_NS = 20, // What falling out of the cache adds to the cost of allocating.
    LEAST_SAMPLE_BYTES = 64 << 10,
    // Collections in a row that take a shortcut, before one checks that it still pays.
    MOST_UNTRACED_RUN = 16,
    MOST_TENURE_RUN = 32,
};

static size_t usual_nursery_bytes(const struct policy *policy)
{
    return clamp_size((policy->process_bytes + policy->live_bytes) / 10, 2 * LEAST_NURSERY_BYTES,
                      USUAL_NURSERY_BYTES);
}

static void set_nursery(struct policy *policy, size_t room_bytes)
{
    struct budget budget = {policy->traced_nursery_bytes, policy->traced_nursery_bound};
    if (policy->fixed_nursery_bytes)
        budget = (struct budget){policy->fixed_nursery_bytes, BOUND_SETTING};
    else if (policy->skip_next)
        budget = (struct budget){usual_nursery_bytes(policy), BOUND_UNTRACED};
    const size_t affordable = max_size(room_bytes / 3, LEAST_NURSERY_BYTES); // Survivors need room.
    budget = budget_at_most(budget, policy->most_nursery_bytes, BOUND_SETTING);
    budget = budget_at_most(budget, affordable, BOUND_LIMIT);
    policy->nursery_bytes = budget.bytes;
    policy->nursery_bound = budget.bound;
}

// Until there are measurements, a byte of nursery is taken to cost a nanosecond.
void policy_start_young(struct policy *policy, const struct options *options, size_t limit_bytes)
{
    policy->fixed_nursery_bytes = options->nursery_bytes;
    policy->most_nursery_bytes =
        options->most_nursery_bytes ? options->most_nursery_bytes : SIZE_MAX;
    policy->thrifty_nursery_bytes = usual_nursery_bytes(policy);
    policy->traced_nursery_bytes =
        clamp_size(policy->pause_goal_ns, LEAST_NURSERY_BYTES, usual_nursery_bytes(policy));
    policy->last_ns_per_byte = 1;
    policy->copy_ns_per_byte = 0.5;
    set_nursery(policy, limit_bytes);
}

// Every collection pays again for the pins that stay young, so they are worth more room.
size_t policy_most_nursery_bytes(const struct policy *policy)
{
    const size_t usual =
        clamp_size(policy->live_bytes / 4 + policy->carried_bytes / 4 * 5, 16 * MB, 64 * MB);
    return min_size(policy->fixed_nursery_bytes ? policy->fixed_nursery_bytes : usual,
                    policy->most_nursery_bytes);
}

size_t policy_survivor_budget(const struct policy *policy)
{
    return min_size(policy->traced_nursery_bytes / 4,
                    (size_t)((double)policy->pause_goal_ns / 4 / policy->copy_ns_per_byte));
}

unsigned policy_why_aged_is_due(const struct policy *policy, const struct heap_facts *facts)
{
    const double cost_ns = (double)facts->survivor_bytes * policy->copy_ns_per_byte;
    return why_if(facts->survivor_bytes > policy_survivor_budget(policy), WHY_SURVIVORS_FULL) |
           why_if((double)policy->wasted_card_ns > cost_ns, WHY_CARDS_COSTLY);
}

// How large the nursery would be if pauses did not matter. It grows while the time that this would
// save is worth more than the memory, and otherwise shrinks.
static void learn_thrifty_nursery(struct policy *policy, const struct young_outcome *outcome)
{
    // If survivors live on anyway, a larger nursery would mostly gather more of them. Pins cost the
    // same however large it is.
    const uint64_t survivors_ns = excess(outcome->trace_ns, outcome->region_ns);
    const uint64_t avoidable_ns =
        outcome->fixed_ns +
        max_size(survivors_ns / (policy->tenure_left > 0 ? 8 : 1), outcome->pin_count * NS_PER_PIN);
    const size_t uncached_bytes =
        policy->thrifty_nursery_bytes > CACHED_NURSERY_BYTES ? outcome->new_bytes : 0;
    const double share =
        ratio(excess(avoidable_ns, uncached_bytes / UNCACHED_BYTES_PER_NS), outcome->mutator_ns);
    const double worth =
        MEMORY_WEIGHT * ratio(policy->thrifty_nursery_bytes, policy_footprint_bytes(policy));
    const double factor = share > worth ? 1.5 : share < worth / 2 ? 0.95 : 1;
    policy->thrifty_nursery_bytes =
        max_size(min_size((size_t)((double)policy->thrifty_nursery_bytes * factor),
                          policy_most_nursery_bytes(policy)),
                 usual_nursery_bytes(policy));
}

// The floor is the part of a pause that no nursery can shorten. Pins are known to be part of it,
// and so is whatever is left when the nursery is already at its least.
static void learn_floor(struct policy *policy, const struct young_outcome *outcome, bool at_least)
{
    const double trace_ns = (double)outcome->trace_ns;
    const double seen_ns =
        lesser(at_least ? policy->last_trace_ns : policy->floor_ns * FLOOR_DECAY, trace_ns);
    policy->floor_ns =
        greater(seen_ns, lesser((double)outcome->pin_count * NS_PER_PIN, trace_ns * 0.75));
    policy->last_trace_ns = trace_ns;
}

// One slow collection is as likely to be the machine's doing, so it takes two to be believed.
static double learn_ns_per_byte(struct policy *policy, const struct young_outcome *outcome)
{
    const double measured =
        ((double)outcome->trace_ns - policy->floor_ns + 1) / (double)(outcome->new_bytes + 1);
    const double last = policy->last_ns_per_byte;
    policy->last_ns_per_byte = measured;
    return (lesser(measured, 2 * last) + lesser(measured, last)) / 2;
}

// A pause is taken to be a floor plus a cost per byte of nursery.
static void fit_nursery_to_goal(struct policy *policy, const struct young_outcome *outcome)
{
    const uint64_t goal_ns = policy->pause_goal_ns;
    const size_t least_bytes = clamp_size(goal_ns / 4, LEAST_NURSERY_BYTES, MB);
    const double aim_ns =
        PAUSE_MARGIN * (double)max_size(excess(goal_ns, outcome->fixed_ns), goal_ns / 2);
    learn_floor(policy, outcome,
                policy->traced_nursery_bytes <= least_bytes && (double)outcome->trace_ns > aim_ns);
    const double fitting_bytes =
        greater(aim_ns - policy->floor_ns, policy->floor_ns) / learn_ns_per_byte(policy, outcome);

    // Survival may jump at any moment. The tighter the goal, the less of that risk is taken.
    const double attainable_ms =
        greater((double)goal_ns, 4 * ((double)outcome->fixed_ns + policy->floor_ns)) / MILLISECOND;
    const double safe_bytes = attainable_ms * attainable_ms * USUAL_NURSERY_BYTES;
    struct budget budget = {policy->thrifty_nursery_bytes, BOUND_COST};
    budget = budget_at_most(budget, policy->traced_nursery_bytes * 3 / 2, BOUND_GROWTH);
    budget = budget_at_most(budget, (size_t)lesser(safe_bytes, (double)budget.bytes), BOUND_RISK);
    budget = budget_at_most(budget, (size_t)lesser(fitting_bytes, (double)budget.bytes),
                            BOUND_PAUSE_GOAL);
    budget = budget_at_least(budget, least_bytes);
    policy->traced_nursery_bytes = budget.bytes;
    policy->traced_nursery_bound = budget.bound;
}

static unsigned next_run(unsigned *streak, bool confirmed, unsigned most)
{
    *streak = confirmed ? (unsigned)min_size(*streak ? *streak * 2 : 2, most) : 0;
    return *streak;
}

static void learn_survival(struct policy *policy, const struct plan *plan,
                           const struct young_outcome *outcome)
{
    const size_t survived = outcome->eden_survived_bytes + outcome->aged_survived_bytes;
    if (survived > LEAST_SAMPLE_BYTES)
        policy->copy_ns_per_byte =
            (policy->copy_ns_per_byte + ratio(outcome->trace_ns, survived)) / 2;
    policy->tenure_left -= policy->tenure_left > 0;
    if (outcome->aged_bytes > LEAST_SAMPLE_BYTES && !plan->tenure) {
        const bool futile =
            ratio(outcome->aged_survived_bytes, outcome->aged_bytes) > FUTILE_AGING_SHARE;
        policy->tenure_left = next_run(&policy->tenure_streak, futile, MOST_TENURE_RUN);
    }
    // Pins that stay young survive every time, and say nothing of new objects.
    const double survival =
        ratio(outcome->eden_survived_bytes, outcome->eden_bytes + outcome->large_bytes / 4);
    const bool futile =
        survival > FUTILE_TRACING_SHARE && policy->carried_bytes < outcome->new_bytes / 4;
    policy->untraced_left = next_run(&policy->untraced_streak, futile, MOST_UNTRACED_RUN);
}

// Untraced promotion takes fresh blocks, so it is no bargain while holes wait to be filled. It also
// leaves work for the marker, which might then chase the program for ever.
void policy_choose_next_nursery(struct policy *policy, const struct heap_facts *facts)
{
    policy->skip_next = policy->untraced_left > 0 && policy_may_skip(facts) && !policy->is_tight &&
                        !facts->finish_failed && facts->old_hole_bytes < policy->headroom_bytes / 4;
    set_nursery(policy, facts->room_bytes);
}

void policy_learn_young(struct policy *policy, const struct heap_facts *facts,
                        const struct plan *plan, const struct young_outcome *outcome)
{
    // A mark judges what was tenured before it began, and nothing later.
    policy->took_shortcut = (policy->took_shortcut && !plan->begin_marking) || plan->tenure ||
                            plan->method == METHOD_UNTRACED;
    policy->wasted_card_ns =
        plan->generation > 0 ? 0 : policy->wasted_card_ns + outcome->scanned_cards * NS_PER_CARD;
    if (plan->reason == REASON_ALLOCATION && plan->method == METHOD_UNTRACED) {
        policy->untraced_left -= policy->untraced_left > 0;
    } else if (plan->reason == REASON_ALLOCATION && !plan->slice) {
        learn_survival(policy, plan, outcome);
        learn_thrifty_nursery(policy, outcome);
        fit_nursery_to_goal(policy, outcome);
    }
    policy_revise_headroom(policy, facts);
    policy_choose_next_nursery(policy, facts);
}
