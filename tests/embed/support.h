// support.h: the types and heaps that the suites share.
#pragma once
#include <gari.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define NOINLINE __attribute__((noinline))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define TEST(name) static void name(__attribute__((unused)) void **state)
#define SUITE(name, ...)                                                                           \
    int name##_suite(void)                                                                         \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests_name(#name, tests, NULL, NULL);                              \
    }
#define CASE(name) cmocka_unit_test_teardown(name, free_heap)
// For threads and child processes, where cmocka cannot be used.
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
// Makes a heap for one test, and attaches to it.
#define START(...) start((gari_config){.size = sizeof(gari_config), __VA_ARGS__})
#define PRECISE .roots = GARI_PRECISE

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#define NULL_DEVICE "NUL"
#define pipe(ends) _pipe(ends, 4096, _O_BINARY)
#define setenv(name, value, replaces) _putenv_s(name, value)
#else
#define NULL_DEVICE "/dev/null"
#endif

typedef struct node {
    gari_header h;
    struct node *next, *other;
    long value;
} node;

typedef struct {
    gari_array_header h;
    node *item[];
} vector;

typedef struct {
    gari_array_header h;
    char byte[];
} bytes;

extern const gari_type node_type, vector_type, bytes_type;
extern gari_heap *heap;
extern bool is_short_run; // Under a slow checker.

gari_thread *start(gari_config config);
int free_heap(void **state);
__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);

node *new_node(gari_thread *t, long value);
// Values from `count` - 1 down to 0.
node *new_list(gari_thread *t, long count);
bool is_list(const node *list, long count);
// Allocates garbage until there has been a collection.
void churn(gari_thread *t);
// Moves what it can, twice, so that everything ends in generation 2.
void move_all(gari_thread *t);

enum { THREAD_COUNT = 3 };
// Runs that many, and waits for them.
void run_threads(gari_thread *t, void *(*run)(void *));
pthread_t spawn(void *(*run)(void *));
// For gari_blocking, with the address of a pthread_t.
void *join(void *thread);

// Between these, another thread allocates and begins background collections.
void begin_collecting_elsewhere(void);
void end_collecting_elsewhere(gari_thread *t);

// Runs `act` in a child process, and collects its standard error. Returns zero if it ran to its
// end. Of the parent's variables, `act` may rely only on `child_case`.
enum { CHILD_ABORTED = -1 };
extern size_t child_case;
int run_in_child(void (*act)(void), char *errors, size_t size);

int objects_suite(void), weak_suite(void), disposal_suite(void), control_suite(void),
    threads_suite(void), processes_suite(void), mistakes_suite(void), model_suite(void),
    reports_suite(void), marking_suite(void);
