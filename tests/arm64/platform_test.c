// platform_test.c: what only arm64 asks of libgari, and that the emulation is what it claims to be.
#include "support.h"

#include <unistd.h>

TEST(pages_have_the_size_that_was_asked_for)
{
    const char *kilobytes = getenv("TEST_PAGE_KB");
    REQUIRE(kilobytes);
    assert_int_equal(sysconf(_SC_PAGESIZE), strtol(kilobytes, NULL, 10) << 10);
}

// Where memory itself is a large part of them, it need only start.
TEST(a_heap_leaves_most_of_39_bits_of_addresses)
{
    const size_t all_bytes = (size_t)1 << 39;
    const size_t memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t fair_bytes = 2 * memory_bytes > all_bytes / 16 ? 2 * memory_bytes : all_bytes / 16;
    const gari_thread *t = START();
    assert_in_range((uintptr_t)&t, 0, all_bytes);
    if (fair_bytes <= all_bytes / 4)
        assert_in_range(t->bytes, memory_bytes, fair_bytes + (2 << 20));
}

// Returns the complement of a new object's address, which no scan takes for a reference.
static NOINLINE uintptr_t new_hidden(gari_thread *t, gari_handle **weak)
{
    node *made = new_node(t, 1);
    *weak = gari_handle_new(t, made, GARI_WEAK);
    return ~(uintptr_t)made;
}

static NOINLINE void wipe_stack(void)
{
    char used[16 << 10] = {0};
    gari_keep_alive(used);
}

typedef void holder(gari_thread *t, uintptr_t hidden);

static NOINLINE bool stays_put(holder *collect_holding)
{
    gari_thread *t = START();
    gari_handle *weak = NULL;
    const uintptr_t hidden = new_hidden(t, &weak);
    wipe_stack();
    collect_holding(t, hidden);
    return ~(uintptr_t)gari_handle_get(t, weak) == hidden;
}

static void hold_nowhere(gari_thread *t, uintptr_t hidden)
{
    (void)hidden;
    gari_collect(t, 0, GARI_FORCED);
}

#ifdef __aarch64__
// A function that collects with the address in one register, and nowhere else.
#define HOLDER(name, type, constraint, reveal)                                                     \
    static void hold_in_##name(gari_thread *t, uintptr_t hidden)                                   \
    {                                                                                              \
        register type held __asm__(#name);                                                         \
        __asm__ volatile(reveal : "=" constraint(held) : "r"(hidden));                             \
        gari_collect(t, 0, GARI_FORCED);                                                           \
        __asm__ volatile("" : : constraint(held));                                                 \
    }
#define GENERAL(name) HOLDER(name, uintptr_t, "r", "mvn %0, %1")
// Compilers spill pointers to these.
#define FLOATING(name) HOLDER(name, double, "w", "fmov %d0, %1\n not %0.8b, %0.8b")
GENERAL(x19)
GENERAL(x28)
FLOATING(d8)
FLOATING(d15)
#endif

TEST(a_register_that_calls_preserve_is_a_root)
{
    assert_false(stays_put(hold_nowhere));
#ifdef __aarch64__
    assert_true(stays_put(hold_in_x19));
    assert_true(stays_put(hold_in_x28));
    assert_true(stays_put(hold_in_d8));
    assert_true(stays_put(hold_in_d15));
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_register_that_calls_preserve_is_a_root),
                                       CASE(pages_have_the_size_that_was_asked_for),
                                       CASE(a_heap_leaves_most_of_39_bits_of_addresses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
