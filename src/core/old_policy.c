// old_policy.c: the part of policy.h that says how much garbage and how many holes generation 2 may
// have.
#include "core/policy.h"

#define HARMLESS_WASTE_BYTES (4 * MB)
// One percent of time is worth this many percent of memory, and a helper's time is this much of
// the program's own. Both were chosen on the ten kinds of benchmark.
#define TIME_WEIGHT 1.0
#define HELPER_TIME_WEIGHT 0.25

// Garbage that a shortcut kept is looked for once this many times the live size has been allocated.
enum { SHORTCUT_PATIENCE = 16, LEAST_PATIENCE_BYTES = 256 << 20 };

static size_t least_headroom_bytes(const struct policy *policy)
{
    return max_size(max_size(policy->process_bytes / 10, policy->live_bytes / 8), MB);
}

void policy_start_old(struct policy *policy, const struct options *options, size_t limit_bytes,
                      uint64_t now_ns)
{
    policy->conserve_level = options->conserve_level;
    policy->headroom_bytes = min_size(2 * least_headroom_bytes(policy), limit_bytes / 2);
    policy->old_budget_bytes = policy->headroom_bytes / 2;
    policy->mark_ended_ns = now_ns;
    policy->mark_ns_per_byte = 0.3;
}

uint64_t policy_mark_ns(const struct policy *policy, size_t bytes)
{
    return (uint64_t)((double)bytes * policy->mark_ns_per_byte);
}

static uint64_t allocated_since_mark(const struct policy *policy, const struct heap_facts *facts)
{
    return excess(facts->allocated_bytes, policy->allocated_at_mark_bytes);
}

// Holes and idle blocks are memory that is paid for already, so they stretch the budget. If the
// heap has grown, its idle blocks are too scattered to be of use.
static size_t stretched_budget_bytes(const struct policy *policy, const struct heap_facts *facts)
{
    const size_t needed_bytes = policy->grown_in_mark_bytes;
    const bool has_holes = facts->old_hole_bytes > needed_bytes + facts->old_bytes / 8;
    const bool has_blocks =
        facts->top_bytes == policy->top_at_mark_bytes &&
        facts->idle_bytes > needed_bytes + policy->headroom_bytes / 4 + policy->nursery_bytes;
    return policy->old_budget_bytes * ((has_holes || has_blocks) && !policy->is_tight ? 2 : 1);
}

// The last pause of a mark has no deadline for dead finalizable objects, so they must not pile up.
// Marking for their sake takes no more than half of a helper's time.
static bool has_many_finalizable(const struct policy *policy, const struct heap_facts *facts)
{
    const size_t count = excess(facts->old_finalizable_count, policy->live_finalizable_count);
    return count > max_size(policy->live_finalizable_count / 2,
                            policy->pause_goal_ns / POLICY_NS_PER_FINALIZABLE) &&
           facts->now_ns - policy->mark_ended_ns > policy_mark_ns(policy, policy->live_bytes);
}

unsigned policy_why_old_is_due(const struct policy *policy, const struct heap_facts *facts)
{
    const size_t patience_bytes =
        max_size(SHORTCUT_PATIENCE * policy->live_bytes, LEAST_PATIENCE_BYTES);
    return why_if(facts->tenured_bytes > stretched_budget_bytes(policy, facts), WHY_HEADROOM_USED) |
           why_if(has_many_finalizable(policy, facts), WHY_MANY_FINALIZABLE) |
           why_if(policy->took_shortcut && allocated_since_mark(policy, facts) > patience_bytes,
                  WHY_SHORTCUT_UNCHECKED);
}

static size_t most_waste_bytes(const struct policy *policy, size_t live_bytes, size_t usual_bytes)
{
    const size_t level = policy->conserve_level;
    const size_t conserving_bytes = level ? live_bytes / level * (10 - level) : SIZE_MAX;
    return max_size(min_size(conserving_bytes, usual_bytes), HARMLESS_WASTE_BYTES);
}

size_t policy_spare_hole_bytes(const struct policy *policy, const struct heap_facts *facts,
                               bool quiet)
{
    const size_t spare = excess(facts->old_hole_bytes, quiet ? 0 : policy->headroom_bytes);
    return spare > most_waste_bytes(policy, policy->live_bytes, policy->live_bytes / 4) ? spare : 0;
}

size_t policy_most_idle_bytes(const struct policy *policy)
{
    return policy->headroom_bytes + policy->nursery_bytes + HARMLESS_WASTE_BYTES;
}

bool policy_should_compact(const struct policy *policy, size_t live_bytes, size_t hole_bytes)
{
    return hole_bytes >
           most_waste_bytes(policy, live_bytes, max_size(live_bytes, policy->headroom_bytes));
}

bool policy_is_choked(const struct policy *policy, const struct heap_facts *facts)
{
    const size_t room_bytes = facts->room_bytes + facts->nursery_used_bytes;
    return room_bytes < min_size(facts->old_hole_bytes / 8, HARMLESS_WASTE_BYTES) &&
           allocated_since_mark(policy, facts) > 4 * room_bytes;
}

// Bytes per nanosecond since the last mark, steadied by the rate before it.
static double tenure_rate(const struct policy *policy, const struct heap_facts *facts)
{
    const double before_ns = 4 * policy->mark_cost_ns;
    return ((double)facts->tenured_bytes + policy->tenure_rate * before_ns) /
           ((double)(facts->now_ns - policy->mark_ended_ns) + before_ns + 1);
}

// With headroom H, marking takes the share `rate * cost / H` of the program's time, and H adds the
// share `H / footprint` to its memory. The weighted sum of the two is least at the square root.
static void set_headroom(struct policy *policy, const struct heap_facts *facts, double rate)
{
    const size_t live = policy->live_bytes;
    const size_t footprint = policy_footprint_bytes(policy);
    const double best =
        __builtin_sqrt(rate * policy->mark_cost_ns * (double)footprint * TIME_WEIGHT);
    struct budget budget = {(size_t)best, BOUND_COST};
    budget = budget_at_most(budget, live + policy->process_bytes, BOUND_MOST);
    budget = budget_at_least(budget, least_headroom_bytes(policy));
    const size_t affordable =
        max_size(excess(facts->limit_bytes, live) / 2, max_size(live / 64, MB / 4));
    policy->is_tight = affordable < 2 * budget.bytes;
    budget = budget_at_most(budget, most_waste_bytes(policy, live, budget.bytes), BOUND_SETTING);
    budget = budget_at_most(budget, affordable, BOUND_LIMIT);
    policy->headroom_bytes = budget.bytes;
    policy->headroom_bound = budget.bound;
    policy->old_budget_bytes =
        policy->headroom_bytes - min_size(policy->grown_in_mark_bytes, policy->headroom_bytes / 3);
}

void policy_revise_headroom(struct policy *policy, const struct heap_facts *facts)
{
    if (!facts->marking && policy->mark_cost_ns > 0)
        set_headroom(policy, facts, tenure_rate(policy, facts));
}

// One slow mark is as likely to be the machine's doing, so it takes two to be believed.
static void learn_mark_cost(struct policy *policy, const struct mark_outcome *outcome)
{
    const double measured_ns =
        (double)outcome->program_ns + (double)outcome->helper_ns * HELPER_TIME_WEIGHT;
    const double growth = greater(ratio(outcome->marked_bytes, policy->live_bytes), 1);
    const double believable_ns = 2 * growth * policy->last_mark_cost_ns;
    policy->mark_cost_ns = believable_ns > 0 ? lesser(measured_ns, believable_ns) : measured_ns;
    policy->last_mark_cost_ns = measured_ns;
}

// What was promoted during the mark may have been reached just before it died. Taking that for live
// would raise the headroom, which lengthens the next mark, and so on.
size_t policy_learn_mark(struct policy *policy, const struct heap_facts *facts,
                         const struct mark_outcome *outcome)
{
    const size_t doubtful_bytes =
        min_size(excess(outcome->grown_bytes, outcome->black_bytes), outcome->marked_bytes / 2);
    if (outcome->marked_bytes > MB)
        policy->mark_ns_per_byte =
            ratio(outcome->program_ns + outcome->helper_ns, outcome->marked_bytes);
    policy->tenure_rate = tenure_rate(policy, facts);
    learn_mark_cost(policy, outcome);
    const size_t judged_bytes = excess(facts->tenured_bytes, outcome->black_bytes);
    const size_t gained_bytes = excess(outcome->marked_bytes, policy->live_bytes);
    policy->dead_share = ratio(excess(judged_bytes, gained_bytes), judged_bytes);
    policy->grown_in_mark_bytes = outcome->grown_bytes;
    policy->live_bytes = outcome->marked_bytes - doubtful_bytes;
    policy->live_finalizable_count = facts->old_finalizable_count;
    policy->top_at_mark_bytes = facts->top_bytes;
    policy->mark_ended_ns = facts->now_ns;
    policy->allocated_at_mark_bytes = facts->allocated_bytes;
    policy->took_shortcut &= !outcome->is_exact;
    set_headroom(policy, facts, policy->tenure_rate);
    policy_choose_next_nursery(policy, facts);
    return outcome->black_bytes + doubtful_bytes;
}
