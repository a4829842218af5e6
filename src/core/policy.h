// policy.h: when to collect, how, and how much may be allocated meanwhile. It is arithmetic on
// measurements: nothing here touches a heap or reads a clock.
#pragma once
#include "core/options.h"

enum reason {
    REASON_ALLOCATION,       // The nursery is used up.
    REASON_LARGE_ALLOCATION, // Objects born old have used up generation 2's budget.
    REASON_MARK_READY,       // The background mark is nearly complete.
    REASON_REQUESTED,
    REASON_LOW_MEMORY, // The machine is short of memory.
    REASON_QUIET,      // The program has all but stopped allocating.
    REASON_NO_ROOM,    // An allocation failed.
    REASON_STRESS,
};

enum method {
    METHOD_YOUNG,
    METHOD_UNTRACED, // Promote both young generations as they stand.
    METHOD_FULL,     // Mark the whole heap in the pause.
    METHOD_COMPACT,
};

enum { POLICY_NS_PER_FINALIZABLE = 50 }; // What one costs the pause that finds it dead.

enum preference { PREFER_BALANCE, PREFER_THROUGHPUT, PREFER_SHORT_PAUSES };

// Why a plan does more, or less, than a plain collection of generation 0. For the log.
enum why {
    WHY_MOST_SURVIVE,   // So it promotes untraced.
    WHY_AGING_FUTILE,   // So it tenures at once.
    WHY_SURVIVORS_FULL, // These two bring in generation 1.
    WHY_CARDS_COSTLY,
    WHY_HEADROOM_USED, // These three bring in generation 2.
    WHY_MANY_FINALIZABLE,
    WHY_SHORTCUT_UNCHECKED,
    WHY_SMALL_HEAP, // These two mark it in the pause.
    WHY_NOT_CONCURRENT,
    WHY_FRAGMENTED,
    WHY_CHOKED,
    WHY_COUNT,
};

// A set of them has a bit for each.
INLINE unsigned why_if(bool holds, enum why why)
{
    return (unsigned)holds << why;
}

// The rule that had the last word on a budget. For the log.
enum bound {
    BOUND_START, // Nothing has been measured yet.
    BOUND_SETTING,
    BOUND_COST,
    BOUND_PAUSE_GOAL,
    BOUND_RISK,
    BOUND_GROWTH,
    BOUND_UNTRACED,
    BOUND_LEAST,
    BOUND_MOST,
    BOUND_LIMIT,
    BOUND_COUNT,
};

struct budget {
    size_t bytes;
    enum bound bound;
};

INLINE struct budget budget_at_most(struct budget budget, size_t bytes, enum bound bound)
{
    return bytes < budget.bytes ? (struct budget){bytes, bound} : budget;
}

INLINE struct budget budget_at_least(struct budget budget, size_t bytes)
{
    return bytes > budget.bytes ? (struct budget){bytes, BOUND_LEAST} : budget;
}

struct plan {
    enum method method;
    enum reason reason;
    unsigned generation;
    unsigned large_survivals; // Young collections that a large object stays young for.
    bool exact;               // Every survivor moves up exactly one generation.
    bool tenure;              // First-time survivors skip generation 1.
    bool slice;
    bool begin_marking, finish_marking;
    size_t slice_hole_bytes; // With `begin_marking`: choose slices to get rid of this much.
    bool abandon_marking;
    bool move_large;
    bool release; // Give back all free memory before the pause ends.
    unsigned why; // A set of enum why.
};

struct heap_facts {
    size_t nursery_used_bytes, survivor_bytes, old_bytes, old_hole_bytes;
    size_t tenured_bytes; // Since a mark last ended.
    size_t limit_bytes;   // The heap's own, or less if the machine cannot spare that.
    size_t room_bytes;    // Left under the limit.
    size_t idle_bytes;    // Free, but resident.
    size_t top_bytes;     // The furthest that the heap has reached.
    size_t old_finalizable_count;
    uint64_t allocated_bytes, now_ns;
    bool marking, finish_wanted, finish_failed, sweeping, slices_pending;
};

struct young_outcome {
    size_t eden_bytes, aged_bytes, large_bytes; // Condemned.
    size_t eden_survived_bytes, aged_survived_bytes, large_survived_bytes;
    size_t new_bytes; // Of those, allocated since the collection before.
    size_t scanned_cards, pin_count;
    uint64_t fixed_ns; // Stopping the world and gathering roots.
    uint64_t trace_ns;
    uint64_t region_ns;  // The part of that spent on condemning regions and freeing them.
    uint64_t mutator_ns; // Since the collection before.
};

struct mark_outcome {
    size_t marked_bytes;
    size_t grown_bytes, black_bytes; // Tenured meanwhile, and how much of that was not judged.
    uint64_t program_ns, helper_ns;
    bool is_exact; // It ran in one pause, which took no shortcut.
};

struct policy {
    // Settings.
    uint64_t pause_goal_ns;
    size_t fixed_nursery_bytes, most_nursery_bytes;
    size_t conserve_level, process_bytes;
    bool concurrent;

    // Budgets. Mutators read the first two; they change only with the world stopped.
    size_t nursery_bytes, old_budget_bytes;
    size_t traced_nursery_bytes; // What the nursery is when its collection will be traced.
    size_t thrifty_nursery_bytes;
    size_t headroom_bytes; // Garbage allowed in generation 2: the budget, and growth in a mark.
    size_t carried_bytes;  // Left in generation 0 by the last collection.
    bool is_tight;         // The limit, not the cost of marking, sets the headroom.
    bool skip_next;        // The next collection will promote untraced.
    enum bound nursery_bound, traced_nursery_bound, headroom_bound;

    // What has been learnt.
    size_t live_bytes, live_finalizable_count;
    double copy_ns_per_byte, mark_ns_per_byte;
    double floor_ns, last_trace_ns, last_ns_per_byte; // Of young pauses.
    double mark_cost_ns, tenure_rate; // Of the last mark, and of the cycle that led to it.
    double dead_share;                // Of what was tenured between the last two marks.
    double last_mark_cost_ns;         // As measured.
    size_t grown_in_mark_bytes, top_at_mark_bytes;
    uint64_t mark_ended_ns, allocated_at_mark_bytes;
    uint64_t wasted_card_ns; // Spent on cards into generation 1 since it was last collected.
    size_t holes_at_tidy_bytes;
    unsigned tenure_left, tenure_streak;
    unsigned untraced_left, untraced_streak;
    bool took_shortcut; // Since the last mark.
    uint64_t stress_state;
};

// Untraced promotion drops the cards, which between a mark and its slices are the only record of
// stores into those.
INLINE bool policy_may_skip(const struct heap_facts *facts)
{
    return facts->marking || !facts->slices_pending;
}

// What the whole process needs, with the budgets as they are.
INLINE size_t policy_footprint_bytes(const struct policy *policy)
{
    return policy->process_bytes + policy->live_bytes + policy->headroom_bytes +
           policy->nursery_bytes + policy->carried_bytes;
}

// Choosing a collection; see policy.c.

struct policy policy_start(const struct options *options, size_t limit_bytes, uint64_t now_ns);
// Sets the pause goal, unless the settings have.
void policy_prefer(struct policy *policy, const struct options *options,
                   enum preference preference);
struct plan policy_decide(struct policy *policy, const struct heap_facts *facts,
                          enum reason reason);
// Whether an optional collection is likely to repay its cost.
bool policy_is_worthwhile(const struct policy *policy, const struct heap_facts *facts,
                          unsigned generation);
// The next step in compacting a quiet heap. False if there is none for now.
bool policy_plan_to_tidy(struct policy *policy, const struct heap_facts *facts, struct plan *plan);
// What to try, in order, when an allocation fails. The last effort is all that can be done.
enum { POLICY_EFFORT_COUNT = 3 };
struct plan policy_plan_for_room(unsigned effort);
// How much an effort must leave free, or the next failure would come too soon.
size_t policy_spare_bytes(const struct policy *policy, const struct heap_facts *facts,
                          unsigned effort);

// The young generations; see young_policy.c.

void policy_start_young(struct policy *policy, const struct options *options, size_t limit_bytes);
void policy_learn_young(struct policy *policy, const struct heap_facts *facts,
                        const struct plan *plan, const struct young_outcome *outcome);
// Learning does this by itself; call it when only the facts have changed.
void policy_choose_next_nursery(struct policy *policy, const struct heap_facts *facts);
size_t policy_most_nursery_bytes(const struct policy *policy);
size_t policy_survivor_budget(const struct policy *policy);
// A set of enum why, empty if generation 1 can wait.
unsigned policy_why_aged_is_due(const struct policy *policy, const struct heap_facts *facts);

// Generation 2; see old_policy.c.

void policy_start_old(struct policy *policy, const struct options *options, size_t limit_bytes,
                      uint64_t now_ns);
// Returns how much of generation 2 still counts as newly tenured.
size_t policy_learn_mark(struct policy *policy, const struct heap_facts *facts,
                         const struct mark_outcome *outcome);
// Follows the rate of tenuring between marks.
void policy_revise_headroom(struct policy *policy, const struct heap_facts *facts);
// A set of enum why, empty if generation 2 can wait.
unsigned policy_why_old_is_due(const struct policy *policy, const struct heap_facts *facts);
// The holes that promotion is not going to fill, if they are worth compacting away; else zero.
size_t policy_spare_hole_bytes(const struct policy *policy, const struct heap_facts *facts,
                               bool quiet);
// How much free memory a heap that is still growing may hold. Mutators may ask.
size_t policy_most_idle_bytes(const struct policy *policy);
bool policy_should_compact(const struct policy *policy, size_t live_bytes, size_t hole_bytes);
// Whether holes too small to use have left the nursery no room, so that only compaction can help.
bool policy_is_choked(const struct policy *policy, const struct heap_facts *facts);
uint64_t policy_mark_ns(const struct policy *policy, size_t bytes);

// Pacing of the background mark; see pacing.c.

struct mark_goal {
    size_t expected_bytes;  // To be marked, at most.
    size_t allowance_bytes; // That generation 2 may grow by meanwhile.
    uint64_t pause_ns;
};

struct mark_progress {
    size_t marked_bytes, tenured_bytes;
    size_t coming_bytes; // That the mutator is about to add to generation 2.
    unsigned rounds;
    bool has_helper;
};

// A mutator marks for `work_ns`, then runs for at least `rest_ns`.
struct assist {
    uint64_t work_ns, rest_ns;
    bool is_overdue; // If it finds no marking to do, it waits instead.
};

struct slice_budget {
    size_t live_bytes, cards; // What one slice may cost.
};

struct mark_goal policy_mark_goal(const struct policy *policy, size_t tenured_bytes);
struct assist policy_assist(const struct mark_goal *goal, const struct mark_progress *progress);
// How many dirty pages, and how much time, an attempt to finish may take on.
size_t policy_finish_pages(const struct mark_goal *goal, uint64_t rounds);
uint64_t policy_finish_ns(const struct mark_goal *goal, uint64_t rounds, uint64_t spent_ns);
// The same for resurrection, which first visits that many handles and finalizable objects.
uint64_t policy_resurrection_ns(const struct mark_goal *goal, size_t visited_count);
unsigned policy_marker_count(unsigned worker_count);
struct slice_budget policy_slice_budget(const struct policy *policy);
