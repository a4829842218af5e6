// memory_test.c: how blocks are handed out, what objects waste, and collecting with no room left.
#include "fixture.h"

enum { ROOT_LIST, ROOT_TABLE, ROOT_SPARE };

static struct block_run take(size_t least, size_t most)
{
    return blocks_take(&heap->blocks, &heap->map, least, most, NULL);
}

TEST(the_lowest_run_that_fits_is_taken)
{
    enum { BLOCK_COUNT = 1 << 16, RUN_COUNT = 100 };
    static bool used[BLOCK_COUNT] = {true}; // Block 0 is never handed out.
    struct block_run runs[RUN_COUNT] = {0};
    start_stepped("");
    for (size_t step = 1; step < 5000; step++) {
        struct block_run *run = &runs[step * step / 7 % RUN_COUNT];
        if (run->count > 0)
            blocks_give(&heap->blocks, *run);
        memset(&used[run->first], false, run->count);

        const size_t count = 1 + step * 2654435761U % 1009 % (step % 3 ? 9 : 150);
        size_t lowest = 0;
        for (const bool *taken; (taken = memrchr(&used[lowest], true, count));)
            lowest = (size_t)(taken - used) + 1;
        *run = take(count, count);
        assert_int_equal(run->first, lowest);
        assert_int_equal(run->count, count);
        memset(&used[run->first], true, run->count);
    }
}

TEST(a_run_is_cut_to_its_gap_and_to_the_limit)
{
    start_stepped("heap_limit=2MB");
    const size_t limit = heap->blocks.limit_count;
    assert_in_range(limit, 2 * MB / BLOCK_BYTES * 9 / 10, 2 * MB / BLOCK_BYTES - 1);
    const struct block_run gap = take(3, 3);
    assert_int_equal(take(limit - 5, limit - 5).count, limit - 5);
    blocks_give(&heap->blocks, gap);
    assert_int_equal(take(2, 4).count, 3);
    assert_int_equal(take(3, 3).count, 0);
    assert_in_range(take(1, 4).count, 1, 2);
}

TEST(free_blocks_count_against_the_limit_until_they_are_discarded)
{
    start_stepped("heap_limit=8MB");
    const size_t third = heap->blocks.limit_count / 3;
    const struct block_run small = take(third, third);
    memset(map_block_start(&heap->map, small.first), 1, small.count * BLOCK_BYTES);
    assert_int_equal(take(1, 1).count, 1);
    blocks_give(&heap->blocks, small);
    assert_int_equal(take(third * 5 / 2, third * 5 / 2).count, third * 5 / 2);
    assert_in_range(heap_committed_bytes(heap), 1, 8 * MB);
    assert_int_equal(*map_block_start(&heap->map, small.first + small.count * 3 / 4), 0);
}

static struct object *buffer_new(size_t bytes, unsigned flags)
{
    return allocate(&leaf_type, 0, (bytes - sizeof(struct object)) / WORD_BYTES, flags);
}

static void assert_little_waste(size_t size, size_t live_bytes)
{
    const size_t held_bytes = heap->blocks.used_count * BLOCK_BYTES;
    if (held_bytes > live_bytes + live_bytes / 10)
        fail_msg("%zu bytes in objects of %zu hold %zu", live_bytes, size, held_bytes);
}

// Sizes just past a multiple of the block, or past a fraction of a region, waste the most.
static void check_waste(unsigned flags)
{
    static const size_t sizes[] = {8192,  8200,  10928, 16384, 16392, 24584,  32768,  32776,  43696,
                                   65536, 65544, 84992, 85000, 90120, 131080, 262152, 1048584};
    start_stepped("nursery=64MB");
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        const size_t count = 12 * MB / sizes[i];
        thread->roots[ROOT_TABLE] = node_new(count, 0, 0);
        for (size_t slot = 0; slot < count; slot++) {
            struct object *buffer = buffer_new(sizes[i], flags);
            object_set(thread, thread->roots[ROOT_TABLE], slot, buffer);
        }
        for (unsigned collections = 0; collections < 3; collections++) {
            assert_little_waste(sizes[i], count * sizes[i]);
            collect(GENERATION_1);
        }
        thread->roots[ROOT_TABLE] = NULL;
        collect(OLDEST_GENERATION);
        assert_int_equal(heap->blocks.used_count, 0);
    }
}

TEST(objects_from_8_kb_waste_under_a_tenth)
{
    check_waste(0);
}

TEST(pinned_objects_from_8_kb_waste_under_a_tenth)
{
    check_waste(ALLOCATE_PINNED);
}

TEST(free_memory_is_given_up_only_past_the_peak_in_use)
{
    enum { COUNT = 48 };
    start_stepped("nursery=1MB,concurrent=off");
    struct object *table = thread->roots[ROOT_TABLE] = node_new(COUNT, 0, ALLOCATE_PINNED);
    for (size_t i = 0; i < COUNT; i++)
        object_set(thread, table, i, buffer_new(MB, ALLOCATE_PINNED));
    for (size_t i = 0; i < COUNT; i++)
        object_set(thread, table, i, i % 3 ? NULL : table->slots[i]);
    collect(OLDEST_GENERATION);
    const size_t peak_bytes = heap->blocks.touched_count * BLOCK_BYTES;

    // None of these fits a gap.
    object_set(thread, table, 1, buffer_new(3 * MB, ALLOCATE_PINNED));
    assert_in_range(heap->blocks.touched_count * BLOCK_BYTES, peak_bytes + MB, peak_bytes + 4 * MB);
    for (size_t i = 4; i < COUNT * 2 / 3; i += 3)
        object_set(thread, table, i, buffer_new(3 * MB, ALLOCATE_PINNED));
    assert_in_range(heap->blocks.touched_count * BLOCK_BYTES, peak_bytes, peak_bytes * 3 / 2);
}

static void collect_with_spare_blocks(size_t spare_count)
{
    enum { NODE_COUNT = 50000 };
    start_stepped("verify,nursery=64MB");
    list_new(&thread->roots[ROOT_SPARE], NODE_COUNT, 1);
    list_new(&thread->roots[ROOT_LIST], NODE_COUNT, 1);
    const struct handle *garbage = observe(thread->roots[ROOT_SPARE]);
    thread->roots[ROOT_SPARE] = NULL;
    const struct object *last = list_last(thread->roots[ROOT_LIST]);

    for (unsigned generation = GENERATION_0; generation < GENERATION_2; generation++) {
        heap->blocks.limit_count = heap->blocks.used_count + spare_count;
        collect(generation);
        assert_list(thread->roots[ROOT_LIST], NODE_COUNT);
        assert_ptr_equal(list_last(thread->roots[ROOT_LIST]), last);
        assert_int_equal(heap_generation_of(heap, last), generation + 1);
        assert_null(garbage->object);
        assert_int_equal(heap_used_bytes(heap), NODE_COUNT * object_size(last));
    }
}

TEST(a_young_collection_with_no_room_to_copy_into)
{
    collect_with_spare_blocks(0);
}

TEST(a_young_collection_that_runs_out_of_room_part_way)
{
    collect_with_spare_blocks(20);
}

// Returns how many objects there was room for. They are in a list.
static size_t fill_heap_with(size_t payload_words, unsigned flags)
{
    size_t count = 0;
    for (struct object *node; (node = object_new(thread, &plain_type, 1, payload_words, flags));) {
        *object_payload(node) = ++count;
        object_set(thread, node, 0, thread->roots[ROOT_LIST]);
        thread->roots[ROOT_LIST] = node;
    }
    return count;
}

static size_t fill_heap(unsigned flags)
{
    return fill_heap_with(29, flags);
}

TEST(a_full_heap_refuses_and_recovers)
{
    start_stepped("verify,heap_limit=4MB");
    for (int round = 0; round < 2; round++) {
        const size_t count = fill_heap(0);
        assert_list(thread->roots[ROOT_LIST], count);
        assert_in_range(count * object_size(thread->roots[ROOT_LIST]), 4 * MB * 85 / 100, 4 * MB);
        thread->roots[ROOT_LIST] = NULL;
    }
}

TEST(large_objects_move_only_for_an_aggressive_request)
{
    enum { COUNT = 32, SLOTS = LARGE_OBJECT_BYTES / WORD_BYTES, PIN = COUNT - 3 };
    start_stepped("verify,nursery=64MB");
    struct object *table = thread->roots[ROOT_TABLE] = node_new(COUNT, 0, ALLOCATE_PINNED);
    struct object *before[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        object_set(thread, table, i, before[i] = node_new(SLOTS, i, 0));
    for (size_t i = 0; i < COUNT; i += 2) {
        object_set(thread, table, i, NULL);
        object_set(thread, before[i + 1], 0, before[(i + 3) % COUNT]);
    }
    assert_non_null(handle_new(heap, HANDLE_PINNED, before[PIN], NULL));
    struct request request = {OLDEST_GENERATION, .reason = REASON_REQUESTED, .compact = true};
    collect_on_request(heap, request);
    for (size_t i = 1; i < COUNT; i += 2) {
        assert_ptr_equal(table->slots[i], before[i]);
        object_set(thread, before[i], SLOTS - 1, node_new(0, i, 0));
    }
    thread->roots[ROOT_SPARE] = object_payload(before[COUNT - 1]);
    thread->root_flags[ROOT_SPARE] = ROOT_INTERIOR;

    request.aggressive = true;
    collect_on_request(heap, request);
    collect(GENERATION_1); // The cards must have moved with the objects.
    for (size_t i = 1; i < COUNT; i += 2) {
        struct object *large = table->slots[i];
        assert_true(i == PIN ? large == before[i] : large < before[COUNT * 5 / 8]);
        assert_int_equal(node_id(large), i);
        assert_ptr_equal(large->slots[0], table->slots[(i + 2) % COUNT]);
        assert_int_equal(node_id(large->slots[SLOTS - 1]), i);
    }
    assert_ptr_equal(thread->roots[ROOT_SPARE], object_payload(table->slots[COUNT - 1]));
    assert_int_equal(heap->spaces[SPACE_LARGE].used_bytes, COUNT / 2 * object_size(before[PIN]));
}

TEST(a_full_heap_reuses_the_holes_between_pinned_objects)
{
    start_stepped("verify,heap_limit=4MB");
    const size_t count = fill_heap(ALLOCATE_PINNED);
    for (struct object *node = thread->roots[ROOT_LIST]; node && node->slots[0];
         node = node->slots[0])
        object_set(thread, node, 0, node->slots[0]->slots[0]);
    assert_in_range(fill_heap(ALLOCATE_PINNED), count * 4 / 10, count);
}

TEST(pinned_and_large_objects_leave_just_the_room_for_a_handler)
{
    static const size_t sizes[] = {4 * KB, 20 * KB, 90 * KB, 300 * KB};
    start_stepped("heap_limit=20MB");
    for (size_t i = 0; i < 2 * LENGTH(sizes); i++) {
        const size_t bytes = sizes[i / 2];
        const unsigned flags = i % 2 || bytes < LARGE_OBJECT_BYTES ? ALLOCATE_PINNED : 0;
        assert_true(heap_set_limit(heap, 20 * MB + i * 40 * KB));
        fill_heap_with(bytes / WORD_BYTES, flags);
        assert_in_range(blocks_room_bytes(&heap->blocks), 512 * KB, 512 * KB + bytes + BLOCK_BYTES);
        thread->roots[ROOT_LIST] = NULL;
        collect(2);
    }
}

TEST(pinned_objects_fill_a_large_heap_in_few_compactions)
{
    start_stepped("heap_limit=400MB,concurrent=off");
    fill_heap_with(4 * KB / WORD_BYTES, ALLOCATE_PINNED);
    assert_in_range(heap->history.counts[OLDEST_GENERATION], 1, 60);
}

TEST(an_object_that_cannot_be_registered_for_finalizing_leaves_no_trace)
{
    static const unsigned flags[] = {0, ALLOCATE_PINNED};
    static const size_t word_counts[] = {1, LARGE_OBJECT_BYTES / WORD_BYTES};
    start_stepped("verify");
    finalizers_destroy(&heap->finalizers); // Now its lists cannot grow.
    for (size_t i = 0; i < LENGTH(flags) * LENGTH(word_counts); i++) {
        assert_null(object_new(thread, &leaf_type, 0, word_counts[i / 2],
                               flags[i % 2] | ALLOCATE_FINALIZABLE));
        collect(0);
        collect(2);
        assert_int_equal(heap_used_bytes(heap), 0);
    }
}

TEST(a_stale_word_does_not_keep_a_large_object_that_was_taken_back)
{
    start_stepped("verify");
    finalizers_destroy(&heap->finalizers);
    assert_null(object_new(thread, &leaf_type, 0, LARGE_OBJECT_BYTES, ALLOCATE_FINALIZABLE));
    thread->roots[ROOT_SPARE] =
        map_block_start(&heap->map, heap->spaces[SPACE_YOUNG_LARGE].regions.first);
    thread->root_flags[ROOT_SPARE] = ROOT_INTERIOR | ROOT_PINNED;
    collect(2);
    assert_int_equal(heap_used_bytes(heap), 0);
}

TEST(a_reprieve_keeps_the_first_cause_of_its_end)
{
    start_stepped("");
    assert_int_equal(reprieve_begin(heap, MB, false), REPRIEVE_GRANTED);
    collect(0);
    reprieve_cut_short(heap, REPRIEVE_ENDED_BY_ALLOCATION);
    assert_int_equal(reprieve_end(heap), REPRIEVE_ENDED_BY_REQUEST);
    reprieve_cut_short(heap, REPRIEVE_ENDED_BY_ALLOCATION);
    assert_int_equal(reprieve_end(heap), REPRIEVE_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(the_lowest_run_that_fits_is_taken),
        HEAP_TEST(a_run_is_cut_to_its_gap_and_to_the_limit),
        HEAP_TEST(free_blocks_count_against_the_limit_until_they_are_discarded),
        HEAP_TEST(objects_from_8_kb_waste_under_a_tenth),
        HEAP_TEST(pinned_objects_from_8_kb_waste_under_a_tenth),
        HEAP_TEST(free_memory_is_given_up_only_past_the_peak_in_use),
        HEAP_TEST(a_young_collection_with_no_room_to_copy_into),
        HEAP_TEST(a_young_collection_that_runs_out_of_room_part_way),
        HEAP_TEST(a_full_heap_refuses_and_recovers),
        HEAP_TEST(large_objects_move_only_for_an_aggressive_request),
        HEAP_TEST(a_full_heap_reuses_the_holes_between_pinned_objects),
        HEAP_TEST(pinned_and_large_objects_leave_just_the_room_for_a_handler),
        HEAP_TEST(pinned_objects_fill_a_large_heap_in_few_compactions),
        HEAP_TEST(an_object_that_cannot_be_registered_for_finalizing_leaves_no_trace),
        HEAP_TEST(a_stale_word_does_not_keep_a_large_object_that_was_taken_back),
        HEAP_TEST(a_reprieve_keeps_the_first_cause_of_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
