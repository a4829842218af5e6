// reports_test.c: gari_why_alive and the census. tests/snapshot reads the snapshots.
#include "support.h"

#include <errno.h>

static void expect_path(gari_thread *t, const void *object, const char *first, const char *second)
{
    char text[2000];
    assert_true(gari_why_alive_text(t, object, text, sizeof text));
    if (!strstr(text, first) || !strstr(strstr(text, first), second))
        fail_msg("%s", text);
}

TEST(why_alive_names_the_root_and_the_path)
{
    static vector *subscribers;
    gari_thread *t = START(.options = "verify");
    node *leaked = new_node(t, 1), *list = new_list(t, 100), *last = list;
    expect_path(t, leaked, "node is held by a word on a C stack", "-> node");
    subscribers = gari_new_array(t, &vector_type, 5);
    gari_root_add(heap, &subscribers, 1);
    gari_root_name(heap, &subscribers, "subscribers");
    GARI_SET(t, subscribers, item[3], list);
    while (last->next)
        last = last->next;
    GARI_SET(t, last, other, leaked);
    expect_path(t, leaked, "root 'subscribers', slot 0\n  -> vector", "element 3");
    expect_path(t, leaked, "86 more objects", "field other at offset 16");
    gari_handle_new(t, leaked, GARI_STRONG);
    gari_root_remove(heap, &subscribers);
    expect_path(t, leaked, "the strong handle", "-> node");
    char tiny[8];
    assert_true(gari_why_alive_text(t, leaked, tiny, sizeof tiny));
    assert_string_equal(tiny, "node is");
    churn(t);

    t = START(PRECISE);
    assert_false(gari_why_alive(t, new_node(t, 1)));
    node *key = gari_using(t, new_node(t, 1)), *value = new_node(t, 2);
    gari_using(t, gari_ephemeron_new(t, key, (uintptr_t)value));
    expect_path(t, value, "an ephemeron whose key, node", "-> node");
    node *late_key = new_node(t, 3), *late_value = new_node(t, 4);
    gari_using(t, gari_ephemeron_new(t, late_key, (uintptr_t)late_value));
    assert_false(gari_why_alive(t, late_value));
    gari_using(t, late_key);
    expect_path(t, late_value, "a scope", "as the key of the ephemeron");
}

TEST(the_census_counts_what_is_reachable_and_collects_nothing)
{
    gari_thread *t = START(PRECISE);
    gari_using(t, new_list(t, 10));
    new_list(t, 1000);
    gari_using(t, gari_new_array(t, &bytes_type, 100001));
    gari_using(t, gari_weak_new(t, gari_new_array(t, &vector_type, 1)));
    gari_census_row rows[4];
    memset(rows, 0xff, sizeof rows);
    size_t type_count = 0;
    assert_int_equal(gari_census(t, NULL, 0, &type_count), GARI_OK);
    assert_int_equal(type_count, 3);
    assert_int_equal(gari_census(t, rows, LENGTH(rows), NULL), GARI_OK);
    assert_true(rows[0].type == &bytes_type && rows[0].count == 1 && rows[0].bytes == 100024);
    assert_true(rows[1].type == &node_type && rows[1].count == 10 && rows[1].bytes == 320);
    assert_string_equal(rows[2].type->name, "gari_weak");
    assert_true(!rows[3].type && rows[3].count == 0);
    assert_int_equal(gari_collection_count(t, 0), 0);
}

static void print_census_of_many_types(void)
{
    static gari_type types[1000];
    gari_thread *t = START(PRECISE);
    for (size_t i = 0; i < LENGTH(types); i++) {
        types[i] = (gari_type){.name = "100%s", .size = i == 700 ? 64 : 8};
        gari_using(t, gari_new(t, &types[i]));
    }
    gari_census_print(t, 1);
}

TEST(the_printed_census_adds_up)
{
    char text[1000];
    assert_int_equal(run_in_child(print_census_of_many_types, text, sizeof text), 0);
    assert_string_equal(text, "gari:        bytes    objects  type\n"
                              "gari:           64          1  100%s\n"
                              "gari:         7992        999  (other types)\n"
                              "gari:         8056       1000  (all)\n");
}

TEST(a_snapshot_that_cannot_be_written_says_why)
{
    gari_thread *t = START(.options = "verify");
    for (long count = 1; count <= 10000; count *= 10000) {
        const node *list = new_list(t, count);
        assert_int_equal(gari_snapshot(t, "no such folder/a.heapsnapshot"), GARI_E_IO);
        assert_int_equal(errno, ENOENT);
#ifndef _WIN32
        assert_int_equal(gari_snapshot(t, "/dev/full"), GARI_E_IO);
        assert_int_equal(errno, ENOSPC);
#endif
        move_all(t);
        assert_true(is_list(list, count));
    }
}

TEST(reports_are_right_while_another_thread_collects)
{
    gari_thread *t = START(.workers = 2, .options = "nursery=128KB");
    vector *kept = gari_new_array(t, &vector_type, 2000);
    begin_collecting_elsewhere();
    for (size_t i = 0; i < (is_short_run ? 10 : 200); i++) {
        GARI_SET(t, kept, item[i], gari_new_array(t, &bytes_type, 8));
        gari_census_row rows[3];
        assert_int_equal(gari_census(t, rows, LENGTH(rows), NULL), GARI_OK);
        size_t found = 0;
        for (size_t row = 0; row < LENGTH(rows); row++)
            found += rows[row].type == &bytes_type ? rows[row].count : 0;
        assert_int_equal(found, i + 1);
        assert_int_equal(gari_snapshot(t, NULL_DEVICE), GARI_OK);
        assert_true(gari_why_alive_text(t, kept->item[i / 2], NULL, 0));
        new_list(t, 2000);
    }
    end_collecting_elsewhere(t);
}

SUITE(reports, CASE(why_alive_names_the_root_and_the_path),
      CASE(the_census_counts_what_is_reachable_and_collects_nothing),
      CASE(the_printed_census_adds_up), CASE(a_snapshot_that_cannot_be_written_says_why),
      CASE(reports_are_right_while_another_thread_collects))
