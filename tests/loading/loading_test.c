// loading_test.c: the library refuses a runtime that it does not know, and says why.
//
// The interface is declared afresh here, as a runtime has it, so that a slip in abi.h shows.
#include "unit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct version {
    uint32_t major, minor, build;
    const char *name;
};
typedef void version_function(struct version *version);
typedef int32_t initialize_function(void *runtime, void **heap, void **handles, void *variables);

static void *exported(const char *name)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);
    assert_non_null(library);
    void *function = dlsym(library, name);
    assert_non_null(function);
    return function;
}

// The runtime is null, so a library that goes on to call it crashes the test.
static const char *refusal(uint32_t runtime_interface, uint8_t major, uint8_t minor)
{
    struct version version = {.major = runtime_interface};
    ((version_function *)exported("GC_VersionInfo"))(&version);
    assert_string_equal(version.name, "gari");

    initialize_function *initialize = (initialize_function *)exported("GC_Initialize");
    FILE *errors = tmpfile();
    assert_non_null(errors);
    const int real_errors = dup(STDERR_FILENO);
    dup2(fileno(errors), STDERR_FILENO);
    void *heap = NULL, *handles = NULL;
    uint8_t variables[1024] = {major, minor};
    const int32_t result = initialize(NULL, &heap, &handles, variables);
    dup2(real_errors, STDERR_FILENO);
    close(real_errors);
    static char message[1024];
    memset(message, 0, sizeof message);
    assert_true(pread(fileno(errors), message, sizeof message - 1, 0) > 0);
    fclose(errors);

    assert_true(result < 0);
    assert_null(heap);
    assert_null(handles);
    return message;
}

static void assert_refused(uint32_t runtime_interface, uint8_t major, uint8_t minor)
{
    const char *message = refusal(runtime_interface, major, minor);
    char offered[128];
    snprintf(offered, sizeof offered, "interface is %u, for collector interface %u.%u",
             runtime_interface, major, minor);
    assert_ptr_equal(strstr(message, "gari: "), message);
    assert_non_null(strstr(message, offered));
    assert_non_null(strstr(message, ".NET 8, 9 and 10"));
    assert_non_null(strstr(message, "unset DOTNET_GCPath"));
}

TEST(a_newer_runtime_is_refused)
{
    assert_refused(99, 5, 5);
}

TEST(an_older_runtime_is_refused)
{
    assert_refused(0, 2, 0);
}

TEST(a_known_runtime_that_expects_a_newer_collector_is_refused)
{
    assert_refused(4, 5, 99);
    assert_refused(4, 6, 0);
}

// Native AOT does not say which collector interface it was built for.
TEST(an_unknown_native_aot_is_refused)
{
    assert_refused(1, 0, 0);
    assert_refused(99, 0, 0);
}

static uintptr_t answer_no(void)
{
    return 0;
}

static uintptr_t count_one_cpu(void)
{
    return 1;
}

// The library stays in use afterwards, so this test comes last.
TEST(a_second_runtime_in_the_process_is_refused)
{
    enum { CPU_COUNT_SLOT = 47 };
    static uintptr_t (*calls[CPU_COUNT_SLOT + 1])(void);
    static void *runtime = calls;
    for (size_t slot = 0; slot <= CPU_COUNT_SLOT; slot++)
        calls[slot] = slot == CPU_COUNT_SLOT ? count_one_cpu : answer_no;
    ((version_function *)exported("GC_VersionInfo"))(&(struct version){.major = 4});
    void *heap = NULL, *handles = NULL;
    uint64_t variables[128] = {0};
    initialize_function *initialize = (initialize_function *)exported("GC_Initialize");
    assert_int_equal(initialize(&runtime, &heap, &handles, variables), 0);

    assert_non_null(strstr(refusal(4, 0, 0), "second .NET runtime"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newer_runtime_is_refused),
        cmocka_unit_test(an_older_runtime_is_refused),
        cmocka_unit_test(a_known_runtime_that_expects_a_newer_collector_is_refused),
        cmocka_unit_test(an_unknown_native_aot_is_refused),
        cmocka_unit_test(a_second_runtime_in_the_process_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
