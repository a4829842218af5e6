// cmocka.h: stands in for cmocka, which Debian does not build for mingw-w64. It has only what the
// suites use, and the first failure ends the program.
#pragma once
#include "os/os.h"

#include <inttypes.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*set_up)(void **state), (*tear_down)(void **state);
};

int stand_in_run(const struct CMUnitTest *tests, size_t count);
OS_PRINTF(3, 4)
__attribute__((noreturn)) void stand_in_fail(const char *file, int line, const char *format, ...);

static inline void stand_in_range(const char *file, int line, uintmax_t value, uintmax_t least,
                                  uintmax_t most)
{
    if (value < least || value > most)
        stand_in_fail(file, line, "%ju is not from %ju to %ju", value, least, most);
}

static inline void stand_in_equal(const char *file, int line, uintmax_t value, uintmax_t wanted)
{
    stand_in_range(file, line, value, wanted, wanted);
}

static inline void stand_in_text(const char *file, int line, const char *text, const char *wanted)
{
    if (strcmp(text, wanted) != 0)
        stand_in_fail(file, line, "\"%s\" is not \"%s\"", text, wanted);
}

// The suites also take this from glibc.
static inline void *memrchr(const void *start, int byte, size_t count)
{
    while (count-- > 0) {
        if (((const char *)start)[count] == (char)byte)
            return (char *)start + count;
    }
    return NULL;
}

#define cmocka_unit_test_setup_teardown(test, set_up, tear_down)                                   \
    ((struct CMUnitTest){#test, test, set_up, tear_down})
#define cmocka_unit_test_teardown(test, tear_down)                                                 \
    cmocka_unit_test_setup_teardown(test, NULL, tear_down)
#define cmocka_unit_test(test) cmocka_unit_test_teardown(test, NULL)
// No suite has a set-up for its whole group.
#define cmocka_run_group_tests(tests, ...) stand_in_run(tests, sizeof(tests) / sizeof *(tests))
#define cmocka_run_group_tests_name(name, ...) cmocka_run_group_tests(__VA_ARGS__)

#define fail_msg(...) stand_in_fail(__FILE__, __LINE__, __VA_ARGS__)
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("expected %s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_int_equal(a, b) stand_in_equal(__FILE__, __LINE__, (uintmax_t)(a), (uintmax_t)(b))
#define assert_in_range(value, least, most)                                                        \
    stand_in_range(__FILE__, __LINE__, (uintmax_t)(value), (uintmax_t)(least), (uintmax_t)(most))
#define assert_string_equal(a, b) stand_in_text(__FILE__, __LINE__, a, b)
