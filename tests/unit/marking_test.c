// marking_test.c: a background mark, stepped by the test, with stores between the steps.
#include "../common/wrap.h"
#include "core/watch.h"
#include "fixture.h"

enum { PATH_LENGTH = 20000, PREY_LENGTH = 3 };
enum { ROOT_BLACK, ROOT_PATH, ROOT_SPARE };

// The prey is a short list, still white, at the far end of a path that the marker is walking.
// Generation 2 does not move in these tests, so plain pointers to it stay good.
static struct object *black, *path_end, *prey;
static struct handle *prey_alive, *garbage_alive;

static void begin_with(const char *options, size_t prey_length)
{
    start_stepped(options);
    void **roots = thread->roots;
    roots[ROOT_BLACK] = node_new(1, 0, 0);
    list_new(&roots[ROOT_PATH], PATH_LENGTH, 1);
    list_new(&roots[ROOT_SPARE], prey_length, 1);
    object_set(thread, list_last(roots[ROOT_PATH]), 0, roots[ROOT_SPARE]);
    list_new(&roots[ROOT_SPARE], 2, 1);
    tenure_all();

    black = roots[ROOT_BLACK];
    path_end = list_last(roots[ROOT_PATH]);
    prey = path_end->slots[0];
    prey_alive = observe(list_last(prey));
    garbage_alive = observe(roots[ROOT_SPARE]);
    roots[ROOT_SPARE] = NULL;
    begin_background_mark();
    assert_true(mark_step(world));
    assert_true(map_is_marked(&heap->map, black));
}

static void begin(void)
{
    begin_with("verify,nursery=64MB", PREY_LENGTH);
}

static void cut_path(void)
{
    assert_false(map_is_marked(&heap->map, prey));
    object_set(thread, path_end, 0, NULL);
}

static void assert_only_garbage_died(size_t prey_length)
{
    assert_non_null(prey_alive->object);
    assert_null(garbage_alive->object);
    assert_list(prey, prey_length);
    assert_list(thread->roots[ROOT_PATH], PATH_LENGTH);
}

static void finish_and_check(void)
{
    finish_mark();
    assert_only_garbage_died(PREY_LENGTH);
}

static void rescan_dirty_pages(void)
{
    assert_true(mark_begin_round(heap));
    mark_all_there_is();
    assert_int_equal(mark_count_dirty_pages(heap, 1), 0);
}

// The holder is reached only through a black object, so no root leads to it directly.
static void hide_in(struct object *holder)
{
    object_set(thread, holder, holder->slot_count - 1, prey);
    object_set(thread, black, 0, holder);
    cut_path();
    rescan_dirty_pages(); // So that no leftover dirty page leads the marker to a young holder.
}

TEST(prey_that_is_cut_off_dies)
{
    begin();
    const size_t before = heap->spaces[SPACE_OLD].used_bytes;
    const size_t dead_bytes = (PREY_LENGTH + 2) * object_size(prey);
    cut_path();
    finish_mark();
    assert_null(prey_alive->object);
    assert_null(garbage_alive->object);
    assert_int_equal(heap->spaces[SPACE_OLD].used_bytes, before - dead_bytes);
}

TEST(hidden_behind_a_black_object)
{
    begin();
    object_set(thread, black, 0, prey);
    cut_path();
    finish_and_check();
}

TEST(hidden_on_a_page_that_was_just_rescanned)
{
    begin();
    thread->roots[ROOT_SPARE] = prey;
    cut_path();
    object_set(thread, black, 0, NULL);
    rescan_dirty_pages();
    object_set(thread, black, 0, prey);
    thread->roots[ROOT_SPARE] = NULL;
    finish_and_check();
}

// The linker sends the collector's fences here. No x64 test can keep a store in its buffer for long
// enough, so this plays the CPU: the store becomes visible at the fence, and no sooner.
static struct object **buffered_slot;

WRAP(void, os_fence_all_threads, void)
{
    real_os_fence_all_threads();
    const struct map *map = &heap->map;
    if (buffered_slot && map->watch[map_offset(map, buffered_slot) >> PAGE_SHIFT] == WATCH_CLEAN) {
        *buffered_slot = prey;
        buffered_slot = NULL;
    }
}

TEST(hidden_by_a_store_that_is_still_in_its_buffer) // [watch.no-lost-store]
{
    begin();
    cut_path();
    object_set(thread, black, 0, NULL);
    buffered_slot = &black->slots[0]; // Its barrier found the page dirty already.
    rescan_dirty_pages();
    assert_null(buffered_slot);
    finish_and_check();
}

TEST(found_by_a_rescan_beside_the_program)
{
    begin();
    object_set(thread, black, 0, prey);
    cut_path();
    rescan_dirty_pages();
    assert_true(map_is_marked(&heap->map, prey_alive->object));
    finish_and_check();
}

TEST(moved_to_a_root)
{
    begin();
    thread->roots[ROOT_SPARE] = prey;
    cut_path();
    finish_and_check();
}

TEST(held_by_an_interior_pointer)
{
    begin();
    thread->roots[ROOT_SPARE] = object_payload(prey);
    thread->root_flags[ROOT_SPARE] = ROOT_INTERIOR;
    cut_path();
    finish_and_check();
}

TEST(moved_to_a_handle)
{
    begin();
    assert_non_null(handle_new(heap, HANDLE_STRONG, prey, NULL));
    cut_path();
    finish_and_check();
}

TEST(moved_to_a_dependent_handle)
{
    begin();
    assert_non_null(handle_new(heap, HANDLE_DEPENDENT, black, prey));
    cut_path();
    finish_and_check();
}

TEST(moved_to_a_young_object)
{
    begin();
    hide_in(node_new(1, 0, 0));
    finish_and_check();
}

TEST(moved_to_an_object_that_is_then_tenured)
{
    begin();
    hide_in(node_new(1, 0, 0));
    collect(GENERATION_1);
    collect(GENERATION_1);
    assert_int_equal(heap_generation_of(heap, black->slots[0]), GENERATION_2);
    finish_and_check();
}

TEST(moved_to_an_object_that_is_tenured_in_place)
{
    begin();
    struct object *holder = node_new(1, 7, 0);
    struct handle *pin = handle_new(heap, HANDLE_PINNED, holder, NULL);
    hide_in(holder);
    collect(GENERATION_1);
    collect(GENERATION_1);
    handle_free(heap, pin);
    assert_int_equal(heap_generation_of(heap, holder), GENERATION_2);
    finish_and_check();
    assert_int_equal(node_id(holder), 7);
}

TEST(moved_to_a_new_object_in_the_pinned_heap)
{
    begin();
    hide_in(node_new(1, 7, ALLOCATE_PINNED));
    finish_and_check();
    assert_int_equal(node_id(black->slots[0]), 7);
}

TEST(moved_to_a_new_large_object)
{
    begin();
    hide_in(node_new(LARGE_OBJECT_BYTES / WORD_BYTES, 7, 0));
    finish_and_check();
    assert_int_equal(heap->spaces[SPACE_LARGE].used_bytes, object_size(black->slots[0]));
}

TEST(moved_to_a_region_that_is_promoted_untraced)
{
    begin();
    struct object *holder = node_new(1, 7, 0);
    hide_in(holder);
    promote_untraced();
    assert_int_equal(heap_generation_of(heap, holder), GENERATION_2);
    finish_and_check();
    assert_int_equal(node_id(holder), 7);
}

// The linker sends a promotion here after each region, and this plays a marker that runs meanwhile.
static bool marks_between_regions;

WRAP(void, background_parse_later, struct heap *of, struct region *region)
{
    real_background_parse_later(of, region);
    if (marks_between_regions && mark_begin_round(heap))
        mark_all_there_is();
}

static struct object *node_in_another_region(const struct object *other)
{
    struct object *node = node_new(1, 0, 0);
    while (map_region(&heap->map, node) == map_region(&heap->map, other))
        node = node_new(1, 0, 0);
    return node;
}

// No card covers a reference from one region of the nursery to another.
static void hide_behind_a_promotion(struct object *holder, struct object *next)
{
    object_set(thread, next, 0, prey);
    cut_path();
    mark_all_there_is();
    object_set(thread, black, 0, holder);
    marks_between_regions = true;
    promote_untraced();
    marks_between_regions = false;
    assert_true(map_is_marked(&heap->map, holder));
    finish_and_check();
}

TEST(reached_by_the_marker_during_an_untraced_promotion) // [mark.rise-together]
{
    begin();
    struct object *holder = node_new(1, 0, 0), *next = node_in_another_region(holder);
    object_set(thread, holder, 0, next);
    hide_behind_a_promotion(holder, next);
}

TEST(reached_through_a_type_during_an_untraced_promotion)
{
    begin();
    struct handle *loader = observe(NULL);
    const struct host_type type = {.hidden = &loader->object};
    struct object *holder = allocate(&type, 0, 0, 0);
    loader->object = node_in_another_region(holder);
    handle_wrote(heap, loader, loader->object);
    hide_behind_a_promotion(holder, loader->object);
}

TEST(moved_to_the_type_of_a_new_large_object)
{
    begin();
    const struct host_type type = {.has_slots = true, .hidden = &observe(prey)->object};
    object_set(thread, black, 0, allocate(&type, LARGE_OBJECT_BYTES / WORD_BYTES, 0, 0));
    cut_path();
    finish_and_check();
}

TEST(rescued_through_a_weak_handle)
{
    begin();
    const struct handle *weak = observe(prey);
    cut_path();
    mark_all_there_is();
    collect(GENERATION_1);
    assert_ptr_equal(weak->object, prey);
    object_set(thread, black, 0, weak->object);
    finish_and_check();
}

TEST(resurrected_for_its_finalizer)
{
    begin();
    assert_true(finalizers_register(heap, prey));
    cut_path();
    finish_mark();
    assert_null(prey_alive->object);
    assert_ptr_equal(finalizers_next(heap), prey);
    assert_list(prey, PREY_LENGTH);
}

static void assert_finish_gives_up(void)
{
    assert_true(heap->background.finish_wanted);
    collect_for(REASON_MARK_READY);
    assert_true(heap_is_marking(heap));
    assert_non_null(prey_alive->object);
    assert_non_null(garbage_alive->object);
}

TEST(a_finish_gives_up_while_a_marker_is_inside)
{
    begin();
    mark_all_there_is();
    assert_true(turnstile_enter(&heap->background.turnstile));
    assert_finish_gives_up();
    turnstile_leave(&heap->background.turnstile);
    finish_and_check();
}

// The linker sends the collector's waits here, and this plays a marker that leaves after a few.
static unsigned waits_until_marker_leaves;

WRAP(void, os_wait, uint32_t *word, uint32_t expected, uint64_t ns)
{
    if (word == &heap->background.rounds && waits_until_marker_leaves > 0 &&
        --waits_until_marker_leaves == 0)
        turnstile_leave(&heap->background.turnstile);
    real_os_wait(word, expected, ns);
}

// As if generation 2 had grown by that many of the mark's allowances.
static void assist_after_growth(double allowances, size_t coming_bytes)
{
    const size_t grown_bytes = (size_t)(allowances * (double)heap->background.goal.allowance_bytes);
    uint32_t assist_at_us = (uint32_t)(os_now_ns() / MICROSECOND) - 1;
    heap->tenured_bytes += grown_bytes;
    background_assist(heap, &assist_at_us, coming_bytes);
    heap->tenured_bytes -= grown_bytes;
}

TEST(a_mutator_far_ahead_of_the_mark_waits_for_the_marker_that_holds_it_up)
{
    const size_t hours_of_turns = (size_t)1 << 44;
    begin();
    mark_all_there_is();
    assert_true(turnstile_enter(&heap->background.turnstile));
    assist_after_growth(3, 0); // Its turn ends, though the marker stays.

    waits_until_marker_leaves = 3;
    assist_after_growth(1.9, hours_of_turns); // Behind, but not overdue.
    assert_int_equal(waits_until_marker_leaves, 3);
    assist_after_growth(3, hours_of_turns);
    assert_int_equal(waits_until_marker_leaves, 0);
    finish_and_check();
}

TEST(a_finish_gives_up_when_out_of_time)
{
    enum { LONG_PREY = 1000000 }; // No machine marks ten objects in a nanosecond.
    begin_with("pause_goal=100us,nursery=64MB", LONG_PREY);
    thread->roots[ROOT_SPARE] = prey;
    cut_path();
    mark_all_there_is();
    assert_finish_gives_up();
    // What the attempt had begun must not be lost.
    object_set(thread, black, 0, prey);
    thread->roots[ROOT_SPARE] = NULL;
    finish_mark();
    assert_only_garbage_died(LONG_PREY);
}

TEST(resurrection_that_runs_out_of_time_goes_on_in_the_background)
{
    enum { LONG_PREY = 1000000 };
    begin_with("pause_goal=100us,nursery=64MB", LONG_PREY);
    assert_true(finalizers_register(heap, prey));
    const struct handle *long_weak = handle_new(heap, HANDLE_WEAK_LONG, list_last(prey), NULL);
    cut_path();
    for (int attempt = 0; attempt < 100 && finalizers_ready_count(heap) == 0; attempt++) {
        mark_all_there_is();
        collect_for(REASON_MARK_READY);
    }
    assert_true(heap_is_marking(heap));
    assert_null(prey_alive->object);
    // Its finalizer runs meanwhile, and keeps what the marker has not reached.
    assert_ptr_equal(finalizers_next(heap), prey);
    object_set(thread, black, 0, prey);
    finish_mark();
    assert_null(finalizers_next(heap));
    assert_ptr_equal(long_weak->object, list_last(prey));
    assert_list(prey, LONG_PREY);
}

TEST(an_allocation_in_generation_2_ends_a_mark_that_is_ready)
{
    begin();
    mark_all_there_is();
    assert_false(background_finish_is_urgent(&heap->background, false));
    for (int attempt = 0; attempt < 100 && heap_is_marking(heap); attempt++) {
        node_new(1, 0, ALLOCATE_PINNED);
        mark_all_there_is();
    }
    assert_null(garbage_alive->object);
}

static void abandon_by(struct request request)
{
    begin();
    const struct handle *marked = observe(black);
    thread->roots[ROOT_BLACK] = node_new(1, 0, ALLOCATE_PINNED);
    const struct handle *born_black = observe(thread->roots[ROOT_BLACK]);
    thread->roots[ROOT_BLACK] = NULL;
    const struct handle *moved_prey = observe(prey);
    collect_on_request(heap, request);
    assert_false(heap_is_marking(heap));
    assert_false(world->watching);
    assert_null(marked->object);
    assert_null(born_black->object);
    prey = moved_prey->object;
    assert_only_garbage_died(PREY_LENGTH);

    begin_background_mark();
    finish_and_check();
}

TEST(a_blocking_collection_abandons_the_mark)
{
    abandon_by((struct request){OLDEST_GENERATION, .reason = REASON_REQUESTED});
}

TEST(a_compaction_abandons_the_mark)
{
    abandon_by((struct request){OLDEST_GENERATION, .reason = REASON_REQUESTED, .compact = true});
}

// It is slow to notice that it has been called away. A collection that does not wait ends
// meanwhile.
static void *linger_as_a_marker(void *overtaken)
{
    struct turnstile *turnstile = &heap->background.turnstile;
    for (const uint64_t until_ns = os_now_ns() + 100 * MILLISECOND; os_now_ns() < until_ns;)
        os_yield();
    *(bool *)overtaken = !heap_is_marking(heap);
    turnstile_leave(turnstile);
    return NULL;
}

TEST(a_blocking_collection_waits_for_a_marker_that_is_inside)
{
    begin();
    bool overtaken = true;
    pthread_t marker;
    assert_true(turnstile_enter(&heap->background.turnstile));
    assert_int_equal(pthread_create(&marker, NULL, linger_as_a_marker, &overtaken), 0);
    collect(OLDEST_GENERATION);
    assert_int_equal(pthread_join(marker, NULL), 0);
    assert_false(overtaken);
}

// The sweep lists regions for a helper to parse, and the blocking collection then frees them.
TEST(a_blocking_collection_during_the_sweep_leaves_no_freed_region_to_parse)
{
    start_stepped("verify,nursery=64MB");
    list_new(&thread->roots[ROOT_PATH], PATH_LENGTH, 1);
    promote_untraced();
    begin_background_mark();
    while (heap_is_marking(heap)) {
        mark_all_there_is();
        collect_for(REASON_MARK_READY);
    }
    thread->roots[ROOT_PATH] = NULL;
    collect(OLDEST_GENERATION);
    assert_int_equal(heap->blocks.used_count, 0);
    assert_int_equal(heap->background.unparsed, 0);
}

// Only some of the helpers mark. Waking the wrong one shows as a hang.
TEST(helpers_finish_the_mark_of_an_idle_program)
{
    enum { MARK_COUNT = 8 };
    start_with_helpers("workers=4");
    for (int i = 0; i < MARK_COUNT; i++) {
        while (LOAD(&heap->crew.sleeper_count, RELAXED) < LOAD(&heap->crew.helper_count, RELAXED))
            os_yield();
        begin_background_mark();
        const bool entered = host_enter_blocking(heap);
        while (heap_is_marking(heap))
            os_yield();
        host_leave_blocking(heap, entered);
    }
    assert_int_equal(heap->history.background_count, MARK_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(prey_that_is_cut_off_dies),
        HEAP_TEST(hidden_behind_a_black_object),
        HEAP_TEST(hidden_on_a_page_that_was_just_rescanned),
        HEAP_TEST(hidden_by_a_store_that_is_still_in_its_buffer),
        HEAP_TEST(found_by_a_rescan_beside_the_program),
        HEAP_TEST(moved_to_a_root),
        HEAP_TEST(held_by_an_interior_pointer),
        HEAP_TEST(moved_to_a_handle),
        HEAP_TEST(moved_to_a_dependent_handle),
        HEAP_TEST(moved_to_a_young_object),
        HEAP_TEST(moved_to_an_object_that_is_then_tenured),
        HEAP_TEST(moved_to_an_object_that_is_tenured_in_place),
        HEAP_TEST(moved_to_a_new_object_in_the_pinned_heap),
        HEAP_TEST(moved_to_a_new_large_object),
        HEAP_TEST(moved_to_a_region_that_is_promoted_untraced),
        HEAP_TEST(reached_by_the_marker_during_an_untraced_promotion),
        HEAP_TEST(reached_through_a_type_during_an_untraced_promotion),
        HEAP_TEST(moved_to_the_type_of_a_new_large_object),
        HEAP_TEST(rescued_through_a_weak_handle),
        HEAP_TEST(resurrected_for_its_finalizer),
        HEAP_TEST(resurrection_that_runs_out_of_time_goes_on_in_the_background),
        HEAP_TEST(an_allocation_in_generation_2_ends_a_mark_that_is_ready),
        HEAP_TEST(a_finish_gives_up_while_a_marker_is_inside),
        HEAP_TEST(a_mutator_far_ahead_of_the_mark_waits_for_the_marker_that_holds_it_up),
        HEAP_TEST(a_finish_gives_up_when_out_of_time),
        HEAP_TEST(a_blocking_collection_abandons_the_mark),
        HEAP_TEST(a_blocking_collection_waits_for_a_marker_that_is_inside),
        HEAP_TEST(a_compaction_abandons_the_mark),
        HEAP_TEST(a_blocking_collection_during_the_sweep_leaves_no_freed_region_to_parse),
        HEAP_TEST(helpers_finish_the_mark_of_an_idle_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
