// survivors_test.c: a tool that follows objects by address, knowing only what survivors.h tells it.
#include "core/survivors.h"
#include "fixture.h"

enum { NODE_COUNT = 600 };

// Where the tool believes each object to be, before this collection and after it.
static char *before[NODE_COUNT], *after[NODE_COUNT];
static struct handle *truth[NODE_COUNT];

static void note(struct survivors range, UNUSED void *state)
{
    for (size_t i = 0; i < NODE_COUNT; i++) {
        if (before[i] >= range.start && before[i] < range.end)
            after[i] = before[i] + range.moved_by;
    }
}

static void follow(struct heap *followed, enum evidence evidence)
{
    const unsigned young = SPACE_BIT(SPACE_FIRST_OLD) - 1, all = SPACE_BIT(SPACE_COUNT) - 1;
    survivors_each(followed, evidence, evidence == EVIDENCE_STANDING ? all & ~young : all, note,
                   NULL);
}

static void collect_and_compare(struct request request)
{
    for (size_t i = 0; i < NODE_COUNT; i++) {
        before[i] = (char *)truth[i]->object;
        const bool is_left_alone = before[i] && request.generation < OLDEST_GENERATION &&
                                   heap_generation_of(heap, truth[i]->object) > request.generation;
        after[i] = is_left_alone ? before[i] : NULL;
    }
    request.reason = REASON_REQUESTED;
    collect_on_request(heap, request);
    for (size_t i = 0; i < NODE_COUNT; i++)
        assert_ptr_equal(after[i], truth[i]->object);
}

TEST(every_kind_of_collection_tells_who_lived_and_where_they_went)
{
    static const struct request requests[] = {{.generation = GENERATION_0},
                                              {.generation = GENERATION_1},
                                              {.generation = OLDEST_GENERATION},
                                              {.generation = OLDEST_GENERATION, .compact = true}};
    start_stepped("verify,nursery=64MB");
    heap->follower = follow;
    struct object *table = thread->roots[0] = node_new(NODE_COUNT, 0, ALLOCATE_PINNED);
    for (size_t round = 0; round < 3 * LENGTH(requests); round++) {
        for (size_t i = 0; i < NODE_COUNT; i++) {
            if (round == 0 || (i + round) % 5 == 0) {
                const size_t slots = i % 200 ? i % 7 : LARGE_OBJECT_BYTES / WORD_BYTES;
                object_set(thread, table, i, node_new(slots, i, 0));
                truth[i] = observe(table->slots[i]);
            }
            if ((i + round) % 7 == 0)
                object_set(thread, table, i, NULL);
        }
        collect_and_compare(requests[round % LENGTH(requests)]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(every_kind_of_collection_tells_who_lived_and_where_they_went),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
