// support.c: see support.h.
#include "support.h"

#include <stdio.h>
#include <unistd.h>

const gari_type node_type = {.name = "node",
                             .size = sizeof(node),
                             .refs = GARI_REF(node, next) | GARI_REF(node, other),
                             .ref_names = "next other"};
const gari_type vector_type = {
    .name = "vector", .size = sizeof(vector), .elem_size = sizeof(node *), .elem_refs = 1};
const gari_type bytes_type = {.name = "bytes", .size = sizeof(bytes), .elem_size = 1};
gari_heap *heap;
bool is_short_run;

gari_thread *start(gari_config config)
{
    gari_heap_free(heap);
    heap = gari_heap_new(&config);
    return gari_attach(heap);
}

int free_heap(void **state)
{
    (void)state;
    gari_heap_free(heap);
    heap = NULL;
    return 0;
}

void give_up(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    _exit(EXIT_FAILURE);
}

node *new_node(gari_thread *t, long value)
{
    node *made = gari_new(t, &node_type);
    made->value = value;
    return made;
}

node *new_list(gari_thread *t, long count)
{
    node *list = NULL;
    GARI_ROOTS(t, list);
    for (long i = 0; i < count; i++) {
        node *first = new_node(t, i);
        first->next = list;
        list = first;
    }
    return list;
}

bool is_list(const node *list, long count)
{
    for (; list && list->value == count - 1; list = list->next)
        count--;
    return !list && count == 0;
}

void churn(gari_thread *t)
{
    for (const uint64_t before = gari_collection_count(t, 0);
         gari_collection_count(t, 0) == before;)
        memset(((bytes *)gari_new_array(t, &bytes_type, 1000))->byte, 0x55, 1000);
}

void move_all(gari_thread *t)
{
    gari_collect(t, 0, GARI_FORCED);
    gari_collect(t, 2, GARI_COMPACT);
}

void *join(void *thread)
{
    REQUIRE(pthread_join(*(pthread_t *)thread, NULL) == 0);
    return NULL;
}

pthread_t spawn(void *(*run)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run, NULL) == 0);
    return thread;
}

void run_threads(gari_thread *t, void *(*run)(void *))
{
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        threads[i] = spawn(run);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        gari_blocking(t, join, &threads[i]);
}

static pthread_t collecting_thread;
static bool should_stop;

static void *keep_collecting(void *unused)
{
    gari_thread *t = gari_attach(heap);
    while (!__atomic_load_n(&should_stop, __ATOMIC_RELAXED)) {
        REQUIRE(is_list(new_list(t, 10000), 10000));
        gari_collect(t, 2, GARI_BACKGROUND);
    }
    gari_detach(t);
    return unused;
}

void begin_collecting_elsewhere(void)
{
    should_stop = false;
    collecting_thread = spawn(keep_collecting);
}

void end_collecting_elsewhere(gari_thread *t)
{
    __atomic_store_n(&should_stop, true, __ATOMIC_RELAXED);
    gari_blocking(t, join, &collecting_thread);
}
