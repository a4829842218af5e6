// pacing.c: the part of policy.h that keeps a background mark ahead of the program.
#include "core/policy.h"

enum {
    RESCAN_NS_PER_PAGE = 1000,
    SLICE_NS_PER_CARD = 100,
    BYTES_PER_TURN = 1 << 20,
    // A program that dirties pages faster than they are cleaned, and allocates too little to be
    // slowed, would keep a mark from ever ending. After this many rounds the last pause may grow.
    PATIENT_ROUNDS = 16,
};
#define LONGEST_PACED_NS (10 * MILLISECOND) // A laxer goal makes no turn or slice longer.
#define MOST_ASSIST_SHARE 0.95

struct mark_goal policy_mark_goal(const struct policy *policy, size_t tenured_bytes)
{
    return (struct mark_goal){
        .expected_bytes = policy->live_bytes + tenured_bytes,
        .allowance_bytes = max_size(policy->headroom_bytes / 4, 2 * policy->nursery_bytes),
        .pause_ns = policy->pause_goal_ns,
    };
}

static double assist_share(const struct mark_goal *goal, const struct mark_progress *progress)
{
    const double spent = ratio(progress->tenured_bytes, goal->allowance_bytes);
    const double done = ratio(progress->marked_bytes, goal->expected_bytes);
    double share = progress->rounds > 0 ? spent - 0.5 : spent - done - 0.25;
    // Each round that fails to converge halves the time left to the program.
    if (progress->rounds > 2)
        share = greater(share, 1 - 1.0 / (1U << min_size(progress->rounds - 2, 8)));
    return lesser(progress->has_helper ? share : greater(share, 0.25), MOST_ASSIST_SHARE);
}

struct assist policy_assist(const struct mark_goal *goal, const struct mark_progress *progress)
{
    const double share = assist_share(goal, progress);
    if (share < 0.05)
        return (struct assist){0};
    // A thread assists only when it takes a new piece, so a large share needs longer turns.
    const double part_of_pause = share < 0.6 ? 0.125 : share < 0.9 ? 0.25 : 0.5;
    const uint64_t work_ns =
        (uint64_t)((double)min_size(goal->pause_ns, LONGEST_PACED_NS) * part_of_pause);
    // A large allocation is one chance to assist for many pieces' worth of growth.
    const size_t turns =
        share < MOST_ASSIST_SHARE ? 1 : 1 + progress->coming_bytes / BYTES_PER_TURN;
    return (struct assist){work_ns * turns,
                           turns > 1 ? 0 : (uint64_t)((double)work_ns * (1 - share) / share),
                           progress->tenured_bytes > 2 * goal->allowance_bytes};
}

uint64_t policy_finish_ns(const struct mark_goal *goal, uint64_t rounds, uint64_t spent_ns)
{
    const uint64_t usual = max_size(excess(goal->pause_ns * 3 / 4, spent_ns), goal->pause_ns / 4);
    return usual + usual * excess(rounds, PATIENT_ROUNDS) / 8;
}

uint64_t policy_resurrection_ns(const struct mark_goal *goal, size_t visited_count)
{
    return goal->pause_ns / 4 + visited_count * POLICY_NS_PER_FINALIZABLE;
}

size_t policy_finish_pages(const struct mark_goal *goal, uint64_t rounds)
{
    return policy_finish_ns(goal, rounds, goal->pause_ns / 4) / RESCAN_NS_PER_PAGE;
}

unsigned policy_marker_count(unsigned worker_count)
{
    return worker_count < 8 ? 1 : worker_count / 4;
}

struct slice_budget policy_slice_budget(const struct policy *policy)
{
    const uint64_t share_ns = min_size(policy->pause_goal_ns, LONGEST_PACED_NS) / 4;
    return (struct slice_budget){(size_t)((double)share_ns / (2 * policy->copy_ns_per_byte)),
                                 2 * share_ns / SLICE_NS_PER_CARD};
}
