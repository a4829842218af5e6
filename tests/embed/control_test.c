// control_test.c: limits, figures and reports.
#include "support.h"

#define MB ((size_t)1 << 20)

static jmp_buf on_oom;
static node *hoard, *error;

static void raise_oom(gari_thread *t, size_t wanted, void *data)
{
    *(size_t *)data = wanted;
    error = gari_try_new(t, &node_type);
    longjmp(on_oom, 1);
}

static NOINLINE size_t hoard_until_full(gari_thread *t)
{
    if (setjmp(on_oom))
        return gari_total_memory(t, false);
    for (;;) {
        node *first = new_node(t, 0);
        first->next = hoard;
        hoard = first;
    }
}

TEST(the_heap_recovers_from_running_out_again_and_again)
{
    size_t wanted = 0;
    gari_thread *t = START(PRECISE, .heap_limit = 4 * MB, .on_oom = raise_oom, .data = &wanted);
    gari_root_add(heap, &hoard, 1);
    for (int round = 0; round < 3; round++) {
        assert_in_range(hoard_until_full(t), 3 * MB, 4 * MB);
        assert_int_equal(wanted, sizeof(node));
        assert_non_null(error);
        hoard = NULL;
        assert_true(is_list(new_list(t, 50000), 50000));
    }
    assert_null(gari_try_new_array(t, &bytes_type, 8 * MB));
    assert_int_equal(gari_set_heap_limit(heap, 32 * MB), GARI_OK);
    hoard = gari_new_array(t, &bytes_type, 8 * MB);
    assert_int_equal(gari_set_heap_limit(heap, 4 * MB), GARI_E_NO_ROOM);
    assert_int_equal(gari_stats(t).limit_bytes, 32 * MB);
    hoard = NULL;
}

static bool is_error_pinned;

static void raise_big_oom(gari_thread *t, size_t wanted, void *data)
{
    (void)wanted, (void)data;
    error = is_error_pinned ? gari_try_new_pinned(t, &node_type)
                            : gari_try_new_array(t, &bytes_type, 100000);
    longjmp(on_oom, 1);
}

TEST(an_error_may_be_large_or_pinned)
{
    for (int pinned = 0; pinned < 2; pinned++) {
        gari_thread *t = START(PRECISE, .heap_limit = 12 * MB, .on_oom = raise_big_oom);
        gari_root_add(heap, &hoard, 1);
        is_error_pinned = pinned;
        hoard_until_full(t);
        hoard = NULL;
        assert_non_null(error);
        free_heap(NULL);
    }
}

TEST(oom_fails_exactly_the_nth_allocation)
{
    gari_thread *t = START(.options = "oom=1000");
    for (int number = 1; number <= 2000; number++)
        assert_int_equal(gari_try_new(t, &node_type) == NULL, number == 1000);
}

static void count_event(const gari_event *event, void *counts)
{
    ((int *)counts)[event->ended]++;
}

TEST(collections_are_counted_and_announced)
{
    int counts[2] = {0};
    gari_thread *t = START(PRECISE, .on_event = count_event, .data = counts, .server = true);
    gari_set_latency(heap, GARI_LOW_LATENCY);
    node *list = new_list(t, 1000);
    GARI_ROOTS(t, list);
    assert_int_equal(gari_thread_allocated_bytes(t), 1000 * sizeof(node));
    assert_int_equal(gari_stats(t).allocated_bytes, 1000 * sizeof(node));
    gari_collect(t, 2, GARI_OPTIMIZED);
    for (int generation = 0; generation <= 2; generation++)
        gari_collect(t, generation, GARI_COMPACT);
    const gari_statistics figures = gari_stats(t);
    for (int generation = 0; generation <= 2; generation++)
        assert_int_equal(gari_collection_count(t, generation), 3 - generation);
    assert_true(counts[0] == 3 && counts[1] == 3 && figures.collections[1] == 2);
    assert_true(figures.last.index == 3 && figures.last.generation == 2 && figures.last.compacted);
    assert_int_equal(figures.generation_bytes[2], 1000 * sizeof(node));
    assert_int_equal(figures.used_bytes, 1000 * sizeof(node));
    assert_true(figures.committed_bytes >= figures.used_bytes && figures.pause_worst_ns > 0);
    assert_true(gari_heap_of(t) == heap && gari_current(heap) == t && gari_current_for(list) == t);
    assert_string_equal(gari_version(), GARI_VERSION);
}

TEST(a_background_collection_ends_while_the_program_runs)
{
    gari_thread *t = START(PRECISE, .options = "verify");
    node *list = new_list(t, 100000);
    GARI_ROOTS(t, list);
    move_all(t);
    gari_collect(t, 2, GARI_BACKGROUND);
    while (gari_stats(t).background_collections == 0)
        churn(t);
    assert_true(is_list(list, 100000));
}

TEST(a_no_collection_region_keeps_its_promise)
{
    gari_thread *t = START(PRECISE, .heap_limit = 64 * MB, .options = "nursery=1MB");
    assert_int_equal(gari_no_gc_end(t), GARI_E_STATE);
    assert_int_equal(gari_no_gc_begin(t, 100 * MB), GARI_E_NO_ROOM);
    assert_int_equal(gari_no_gc_begin(t, 8 * MB), GARI_OK);
    assert_int_equal(gari_no_gc_begin(t, MB), GARI_E_STATE);
    const uint64_t before = gari_collection_count(t, 0);
    new_list(t, 8 * MB / sizeof(node));
    assert_int_equal(gari_collection_count(t, 0), before);
    assert_int_equal(gari_no_gc_end(t), GARI_OK);
    assert_int_equal(gari_no_gc_begin(t, MB), GARI_OK);
    churn(t);
    assert_int_equal(gari_no_gc_end(t), GARI_E_COLLECTED);
}

TEST(memory_pressure_brings_a_collection)
{
    gari_thread *t = START(.concurrent = GARI_OFF);
    gari_add_memory_pressure(t, MB);
    assert_int_equal(gari_collection_count(t, 2), 0);
    gari_add_memory_pressure(t, 100 * MB);
    gari_add_memory_pressure(t, MB);
    assert_int_equal(gari_collection_count(t, 2), 1);
    gari_remove_memory_pressure(t, 100 * MB);
    assert_int_equal(gari_stats(t).pressure_bytes, 2 * MB);
}

static void time_a_list(void)
{
    gari_thread *t = START(PRECISE);
    new_list(t, 7);
    GARI_TIMER(t, "100% lists");
    new_list(t, 10);
    gari_collect(t, 1, GARI_FORCED);
}

TEST(the_timer_reports_its_block_alone)
{
    char text[400];
    assert_int_equal(run_in_child(time_a_list, text, sizeof text), 0);
    assert_non_null(strstr(text, "gari: 100% lists: "));
    assert_non_null(strstr(
        text, " ms, 320 bytes allocated, 1 collections (1 of generation 1, 0 of generation 2)"));
}

SUITE(control, CASE(the_heap_recovers_from_running_out_again_and_again),
      CASE(an_error_may_be_large_or_pinned), CASE(oom_fails_exactly_the_nth_allocation),
      CASE(collections_are_counted_and_announced),
      CASE(a_background_collection_ends_while_the_program_runs),
      CASE(a_no_collection_region_keeps_its_promise), CASE(memory_pressure_brings_a_collection),
      CASE(the_timer_reports_its_block_alone))
