// closing_test.c: a heap that closes its free chunks, on a system that may refuse to open them.
#include "../common/wrap.h"
#include "core/release.h"
#include "fixture.h"

enum { MOST_REFUSALS = 1000 };
enum { ROOT_CLOSED, ROOT_FIRST_FENCE, ROOT_OPEN, ROOT_SECOND_FENCE };

// The linker sends the collector's commits here.
static unsigned refusals_left;

WRAP(bool, os_commit, void *start, size_t bytes)
{
    if (refusals_left == 0)
        return real_os_commit(start, bytes);
    refusals_left--;
    return false;
}

static struct object *try_buffer(size_t bytes)
{
    return object_new(thread, &leaf_type, 0, (bytes - sizeof(struct object)) / WORD_BYTES,
                      ALLOCATE_PINNED);
}

// The lowest gap that fits is closed. A search for one block more would find the open one.
TEST(an_allocation_ends_though_its_exact_gap_cannot_be_opened)
{
    start_stepped("concurrent=off,workers=1");
    void **roots = thread->roots;
    roots[ROOT_CLOSED] = try_buffer(6 * MB);
    roots[ROOT_FIRST_FENCE] = try_buffer(MB);
    roots[ROOT_OPEN] = try_buffer(8 * MB);
    roots[ROOT_SECOND_FENCE] = try_buffer(MB);
    const void *gap = roots[ROOT_CLOSED];
    roots[ROOT_CLOSED] = NULL;
    collect(OLDEST_GENERATION);
    release_free_blocks(heap, SIZE_MAX);
    roots[ROOT_OPEN] = NULL;
    collect(OLDEST_GENERATION);

    refusals_left = MOST_REFUSALS;
    try_buffer(6 * MB);
    assert_in_range(refusals_left, 1, MOST_REFUSALS - 1);
    refusals_left = 0;
    assert_ptr_equal(try_buffer(6 * MB), gap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(an_allocation_ends_though_its_exact_gap_cannot_be_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
