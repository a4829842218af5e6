// graphs_test.c: shapes that overflow the work lists, through every kind of collection.
#include "fixture.h"

// This much stress makes the work lists tiny, and never comes round to a collection.
#define TINY_LISTS "verify,stress=1000000000,nursery=64MB"

enum {
    DEPTH = 50000,
    WIDTH = 30000,
    BUSH_SLOTS = 200,
    STRETCH_SLOTS = 4096,
    ALIAS_COUNT = 1 << 20
};
enum { ROOT_GRAPH, ROOT_SPARE };

struct shape {
    void (*build)(void);
    void (*check)(void);
};

// A list with a leaf on either side of each link, so that leaves pile up in any order of tracing.
static void build_comb(void)
{
    void **roots = thread->roots;
    for (size_t id = 1; id <= DEPTH; id++) {
        roots[ROOT_SPARE] = node_new(3, id, 0);
        object_set(thread, roots[ROOT_SPARE], 1, roots[ROOT_GRAPH]);
        roots[ROOT_GRAPH] = roots[ROOT_SPARE];
        for (size_t slot = 0; slot < 3; slot += 2) {
            struct object *leaf = node_new(0, id + slot, 0);
            object_set(thread, roots[ROOT_GRAPH], slot, leaf);
        }
    }
}

static void check_comb(void)
{
    struct object *node = thread->roots[ROOT_GRAPH];
    for (size_t id = DEPTH; id > 0; id--) {
        assert_int_equal(node_id(node), id);
        assert_int_equal(node_id(node->slots[0]), id);
        assert_int_equal(node_id(node->slots[2]), id + 2);
        node = node->slots[1];
    }
}

// One large array of short lists.
static void build_fan(void)
{
    thread->roots[ROOT_GRAPH] = node_new(WIDTH, 0, 0);
    for (size_t i = 0; i < WIDTH; i++) {
        list_new(&thread->roots[ROOT_SPARE], 1 + i % 3, 1);
        object_set(thread, thread->roots[ROOT_GRAPH], i, thread->roots[ROOT_SPARE]);
    }
}

static void check_fan(void)
{
    const struct object *fan = thread->roots[ROOT_GRAPH];
    for (size_t i = 0; i < WIDTH; i++)
        assert_list(fan->slots[i], 1 + i % 3);
}

// Arrays that are scanned in pieces, each leading to the next from its middle.
static size_t bush_slot_count(size_t id)
{
    return BUSH_SLOTS * (1 + id % 4);
}

static void build_bushes(void)
{
    void **roots = thread->roots;
    for (size_t id = 1; id <= WIDTH / BUSH_SLOTS; id++) {
        const size_t count = bush_slot_count(id);
        roots[ROOT_SPARE] = roots[ROOT_GRAPH];
        roots[ROOT_GRAPH] = node_new(count, id, 0);
        for (size_t slot = 0; slot < count; slot++) {
            struct object *child = slot == count / 2 ? roots[ROOT_SPARE] : node_new(0, slot, 0);
            object_set(thread, roots[ROOT_GRAPH], slot, child);
        }
    }
}

static void check_bushes(void)
{
    struct object *bush = thread->roots[ROOT_GRAPH];
    for (size_t id = WIDTH / BUSH_SLOTS; id > 0; id--) {
        const size_t count = bush_slot_count(id);
        assert_int_equal(node_id(bush), id);
        for (size_t slot = 0; slot < count; slot++) {
            if (slot != count / 2)
                assert_int_equal(node_id(bush->slots[slot]), slot);
        }
        bush = bush->slots[count / 2];
    }
}

// Neighbouring stretches of one array refer to the same objects, so workers race to copy them.
static size_t first_alias_of(size_t slot)
{
    return slot - slot % (4 * STRETCH_SLOTS) + slot % STRETCH_SLOTS;
}

static void build_aliases(void)
{
    thread->roots[ROOT_GRAPH] = node_new(ALIAS_COUNT, 0, 0);
    for (size_t slot = 0; slot < ALIAS_COUNT; slot++) {
        const struct object *table = thread->roots[ROOT_GRAPH];
        struct object *node = slot == first_alias_of(slot) ? node_new(0, slot, 0)
                                                           : table->slots[first_alias_of(slot)];
        object_set(thread, thread->roots[ROOT_GRAPH], slot, node);
    }
}

static void check_aliases(void)
{
    const struct object *table = thread->roots[ROOT_GRAPH];
    for (size_t slot = 0; slot < ALIAS_COUNT; slot++) {
        assert_int_equal(node_id(table->slots[slot]), first_alias_of(slot));
        assert_ptr_equal(table->slots[slot], table->slots[first_alias_of(slot)]);
    }
}

static const struct shape shapes[] = {{build_comb, check_comb},
                                      {build_fan, check_fan},
                                      {build_bushes, check_bushes},
                                      {build_aliases, check_aliases}};

static void collect_in_background(void)
{
    begin_background_mark();
    if (world->without_helpers)
        finish_mark();
    while (heap_is_marking(heap)) // Allocating is where this thread stops for a pause.
        node_new(0, 0, 0);
}

static void collect_every_way(const struct shape *shape)
{
    const struct request requests[] = {
        {GENERATION_0, .reason = REASON_REQUESTED},
        {GENERATION_2, .reason = REASON_REQUESTED},
        {GENERATION_2, .reason = REASON_REQUESTED, .compact = true},
    };
    // Each kind meets the graph while it is young, and the later kinds meet it older.
    for (size_t first = 0; first < LENGTH(requests); first++) {
        shape->build();
        thread->roots[ROOT_SPARE] = NULL;
        for (size_t i = first; i < LENGTH(requests); i++) {
            collect_on_request(heap, requests[i]);
            shape->check();
        }
        collect_in_background();
        shape->check();
        thread->roots[ROOT_GRAPH] = NULL;
        collect(OLDEST_GENERATION);
        assert_int_equal(heap_used_bytes(heap), 0);
    }
}

TEST(a_very_deep_graph)
{
    start_stepped(TINY_LISTS);
    collect_every_way(&shapes[0]);
}

TEST(a_very_wide_graph)
{
    start_stepped(TINY_LISTS);
    collect_every_way(&shapes[1]);
}

TEST(a_deep_graph_of_wide_objects)
{
    start_stepped(TINY_LISTS);
    collect_every_way(&shapes[2]);
}

// Makes a node that leads to a new key, whose value is `value`.
static struct object *way_to(struct object *value, struct handle **handle)
{
    struct object *way = node_new(1, 0, 0), *key = node_new(0, 0, 0);
    object_set(thread, way, 0, key);
    *handle = handle_new(heap, HANDLE_DEPENDENT, key, value);
    return way;
}

// Each value of the chain has more children than the lists hold, and each child leads to a key.
// Nothing is collected while it is built.
TEST(a_chain_of_wide_dependent_values)
{
    enum { LINK_COUNT = 12 };
    static struct handle *handles[LINK_COUNT][BUSH_SLOTS];
    start_stepped(TINY_LISTS);
    struct object *bush = node_new(0, 0, 0);
    for (size_t link = 0; link < LINK_COUNT; link++) {
        struct object *next = bush;
        bush = node_new(BUSH_SLOTS, 0, 0);
        for (size_t slot = 0; slot < BUSH_SLOTS; slot++)
            object_set(thread, bush, slot,
                       way_to(slot ? node_new(0, slot, 0) : next, &handles[link][slot]));
    }
    thread->roots[ROOT_GRAPH] = bush;
    tenure_all();
    collect_in_background();
    for (size_t link = 0; link < LINK_COUNT; link++) {
        for (size_t slot = 0; slot < BUSH_SLOTS; slot++)
            assert_int_equal(node_id(handles[link][slot]->extra), slot);
    }
}

static void collect_with_many_workers(const char *options)
{
    start_with_helpers(options);
    for (size_t i = 0; i < LENGTH(shapes); i++)
        collect_every_way(&shapes[i]);
    assert_int_equal(LOAD(&heap->crew.helper_count, RELAXED), heap->crew.size - 1);
}

TEST(more_workers_than_cores)
{
    collect_with_many_workers("verify,nursery=64MB,workers=64");
}

TEST(many_workers_with_tiny_lists)
{
    collect_with_many_workers(TINY_LISTS ",workers=12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(a_very_deep_graph),
        HEAP_TEST(a_very_wide_graph),
        HEAP_TEST(a_deep_graph_of_wide_objects),
        HEAP_TEST(a_chain_of_wide_dependent_values),
        HEAP_TEST(more_workers_than_cores),
        HEAP_TEST(many_workers_with_tiny_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
