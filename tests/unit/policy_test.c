// policy_test.c: what the policy concludes from the marks that it is told of.
#include "core/policy.h"
#include "unit.h"

static struct policy new_policy(void)
{
    struct options options = options_default();
    options.process_bytes = 40 * MB;
    return policy_start(&options, SIZE_MAX, 0);
}

static struct heap_facts facts_with(size_t live_bytes, size_t tenured_bytes)
{
    return (struct heap_facts){.old_bytes = live_bytes + tenured_bytes,
                               .tenured_bytes = tenured_bytes,
                               .limit_bytes = 64 * GB,
                               .room_bytes = 64 * GB,
                               .now_ns = SECOND};
}

TEST(what_is_promoted_during_a_mark_is_not_taken_for_live)
{
    struct policy policy = new_policy();
    const struct heap_facts facts = facts_with(0, 110 * MB);
    const struct mark_outcome outcome = {
        .marked_bytes = 100 * MB, .grown_bytes = 40 * MB, .black_bytes = 10 * MB};
    assert_int_equal(policy_learn_mark(&policy, &facts, &outcome), 40 * MB);
    assert_int_equal(policy.live_bytes, 70 * MB);
}

// The last mark found `live_bytes` of 8 MB alive, and 8 MB more have been tenured since.
static struct plan plan_after_mark_of(size_t live_bytes)
{
    struct policy policy = new_policy();
    struct heap_facts facts = facts_with(0, 8 * MB);
    policy_learn_mark(
        &policy, &facts,
        &(struct mark_outcome){.marked_bytes = live_bytes, .program_ns = live_bytes * 3 / 10});
    facts = facts_with(0, 8 * MB);
    return policy_decide(&policy, &facts, REASON_LARGE_ALLOCATION);
}

TEST(a_small_heap_is_marked_in_the_pause_only_if_its_objects_have_been_dying)
{
    assert_int_equal(plan_after_mark_of(MB / 2).method, METHOD_FULL);
    assert_true(plan_after_mark_of(8 * MB).begin_marking);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_promoted_during_a_mark_is_not_taken_for_live),
        cmocka_unit_test(a_small_heap_is_marked_in_the_pause_only_if_its_objects_have_been_dying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
