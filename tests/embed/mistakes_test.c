// mistakes_test.c: each mistake runs in a child process, and must be given its name.
#define GARI_CHECKED
#include "support.h"

#include <pthread.h>
#include <unistd.h>

static void expect(void (*act)(void), int status_wanted, const char *words)
{
    char text[2000];
    const int status = run_in_child(act, text, sizeof text);
    if (status != status_wanted || !strstr(text, words) || strncmp(text, "gari: ", 6) != 0)
        fail_msg("expected \"%s\", but got status %d and: %s", words, status, text);
}

#define MISTAKE(name, words)                                                                       \
    static void commit_##name(void);                                                               \
    TEST(name)                                                                                     \
    {                                                                                              \
        expect(commit_##name, CHILD_ABORTED, words);                                               \
    }                                                                                              \
    static void commit_##name(void)

MISTAKE(missed_barrier, "missed barrier: type 'node', field other at offset 16, of the object")
{
    gari_thread *t = START(.options = "verify");
    node *old = new_node(t, 1);
    move_all(t);
    GARI_SET(t, old, next, new_node(t, 2)); // This dirties the same card.
    old->other = new_node(t, 3);
    gari_collect(t, 0, GARI_FORCED);
}

MISTAKE(missed_barrier_in_array, "missed barrier: type 'vector', element 15000, of the object")
{
    setenv("GARI_OPTIONS", "verify", 1);
    gari_thread *t = START(PRECISE);
    vector *large = gari_new_array(t, &vector_type, 20000);
    large->item[15000] = new_node(t, 1);
    churn(t);
}

static node *foreign_slot;

static void trace_foreign(void *owner, gari_visit *visit, void *state)
{
    (void)owner;
    visit(state, &foreign_slot);
}

MISTAKE(missed_wrote, "call gari_wrote")
{
    static const gari_type type = {.name = "table", .size = 8, .trace = trace_foreign};
    gari_thread *t = START(.options = "verify");
    gari_using(t, gari_new(t, &type));
    move_all(t);
    foreign_slot = new_node(t, 1);
    churn(t);
}

MISTAKE(missed_root, "is not a root (at or after " __FILE__)
{
    gari_thread *t = START(PRECISE, .options = "stress=1,seed=5");
    node *forgotten = new_node(t, 1), *holder = new_node(t, 2);
    GARI_SET(t, holder, next, forgotten);
}

static NOINLINE void fill_global(gari_thread *t)
{
    foreign_slot = new_node(t, 1);
}

static NOINLINE void wipe_stack(void)
{
    char zeroes[8192] = {0};
    gari_keep_alive(zeroes);
}

MISTAKE(missed_global_root, "stale reference")
{
    gari_thread *t = START(.options = "stress=1");
    fill_global(t);
    wipe_stack();
    node *holder = new_node(t, 2);
    GARI_SET(t, holder, next, foreign_slot);
}

MISTAKE(stale_root, "holds a stale reference")
{
    gari_thread *t = START(PRECISE, .options = "stress=1");
    node *late = new_node(t, 1);
    gari_poll(t);
    GARI_ROOTS(t, late);
    gari_poll(t);
}

MISTAKE(stale_field, "stale reference: type 'node', field next at offset 8")
{
    gari_thread *t = START(PRECISE, .options = "verify,stress=1");
    node *forgotten = new_node(t, 1), *holder = new_node(t, 2);
    holder->next = forgotten;
    gari_poll(t);
}

static NOINLINE void jump_out_of_roots(gari_thread *t, jmp_buf *landing, size_t depth)
{
    char *padding = __builtin_alloca(depth);
    gari_keep_alive(padding);
    gari_frame *frame = (gari_frame *)(void *)padding;
    gari_frame_push(t, frame, &foreign_slot, 1);
    longjmp(*landing, 1);
}

static void forget_to_unwind(size_t depth)
{
    jmp_buf landing;
    START(.workers = 1);
    if (setjmp(landing) == 0)
        jump_out_of_roots(gari_current(heap), &landing, depth);
    gari_collect(gari_current(heap), 0, GARI_FORCED);
}

MISTAKE(missed_unwind_overwritten, "call gari_unwind")
{
    forget_to_unwind(sizeof(gari_frame));
}

MISTAKE(missed_unwind_intact, "call gari_unwind")
{
    forget_to_unwind(200000);
}

MISTAKE(unknown_root, "has not been added as a root")
{
    START(PRECISE);
    gari_root_add(heap, &foreign_slot, 1);
    gari_root_remove(heap, &foreign_slot);
    gari_root_remove(heap, &foreign_slot);
}

MISTAKE(other_heap, "is in another heap")
{
    gari_thread *t = START(PRECISE), *u = gari_attach(gari_heap_new(NULL));
    node *holder = new_node(t, 1);
    GARI_SET(t, holder, next, new_node(u, 2));
}

MISTAKE(overflowing_array, "the size of an array of type 'vector' overflows")
{
    gari_new_array(START(PRECISE), &vector_type, SIZE_MAX / 8 + 2);
}

MISTAKE(out_of_memory, "out of memory: no room for 32 bytes of type 'node'")
{
    new_list(START(.heap_limit = 2 << 20), 1000000);
}

static void do_nothing(gari_thread *t, void *object)
{
    (void)t, (void)object;
}

MISTAKE(finalizers_never_run, "garbage is waiting for gari_run_finalizers")
{
    static const gari_type type = {.name = "mortal", .size = 1000, .finalize = do_nothing};
    gari_thread *t = START(.heap_limit = 2 << 20);
    for (int i = 0; i < 10000; i++)
        gari_new(t, &type);
}

MISTAKE(null_thread, "gari_new: this thread is not attached: its gari_thread is null")
{
    START(PRECISE);
    new_node(NULL, 1);
}

MISTAKE(detached_thread, "has been detached")
{
    gari_thread *t = START(PRECISE);
    new_node(t, 1);
    gari_detach(t);
    new_node(t, 2);
}

static void *allocate_with(void *t)
{
    return gari_new(t, &node_type);
}

static void on_another_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run, argument);
    pthread_join(thread, NULL);
}

MISTAKE(borrowed_thread, "belongs to another thread")
{
    gari_thread *t = START(PRECISE);
    new_node(t, 1);
    on_another_thread(allocate_with, t);
}

MISTAKE(allocation_while_blocking, "called inside gari_blocking")
{
    gari_thread *t = START(PRECISE);
    gari_blocking(t, allocate_with, t);
}

MISTAKE(other_header, "the header and the library do not match")
{
    gari_attach_abi(gari_heap_new(NULL), GARI_ABI_VERSION + 1);
}

MISTAKE(copy_out_of_bounds, "3 elements from index 2 do not fit in a 'bytes' of length 4")
{
    gari_thread *t = START(PRECISE);
    bytes *text = gari_new_array(t, &bytes_type, 4);
    gari_copy(t, text, 2, text, 0, 3);
}

MISTAKE(handle_freed_twice, "freed already")
{
    gari_thread *t = START(PRECISE);
    gari_handle *handle = gari_handle_new(t, NULL, GARI_STRONG);
    gari_handle_free(t, handle);
    gari_handle_free(t, handle);
}

static void *free_it(void *given)
{
    gari_heap_free(given);
    return NULL;
}

MISTAKE(heap_freed_too_soon, "is still attached")
{
    on_another_thread(free_it, gari_heap_of(START(PRECISE)));
}

static const struct malformed {
    gari_type type;
    const char *words;
} malformed_types[] = {
    {{.size = 16}, "it has no name"},
    {{.name = "t"}, "must include a gari_header"},
    {{.name = "t", .size = 20}, "multiple of 8"},
    {{.name = "t", .size = 16, .refs = 1}, "name the header"},
    {{.name = "t", .size = 16, .refs = 4}, "beyond its size"},
    {{.name = "t", .size = 16, .elem_refs = 1}, "no elem_size"},
    {{.name = "t", .size = 16, .refs = 2, .trace = trace_foreign},
     "both a trace callback and refs"},
    {{.name = "t", .size = 8, .elem_size = 1}, "gari_array_header"},
    {{.name = "t", .size = 16, .elem_size = 8, .refs = 2}, "name the header"},
    {{.name = "t", .size = 16, .elem_size = 8, .elem_refs = 2}, "beyond its elem_size"},
    {{.name = "t", .size = 16, .elem_size = 12, .elem_refs = 1}, "multiples of 8"},
};

// The fast path is open by then, and must not let it through.
static void allocate_malformed(void)
{
    const struct malformed *malformed = &malformed_types[child_case];
    gari_thread *t = START(PRECISE);
    new_node(t, 1);
    if (malformed->type.elem_size)
        gari_new_array(t, &malformed->type, 1);
    else
        gari_new(t, &malformed->type);
}

TEST(malformed_type)
{
    for (child_case = 0; child_case < LENGTH(malformed_types); child_case++)
        expect(allocate_malformed, CHILD_ABORTED, malformed_types[child_case].words);
}

static const struct bad_config {
    gari_config config;
    const char *words;
} bad_configs[] = {
    {{0}, "set it to sizeof(gari_config)"},
    {{sizeof(gari_config), .heap_limit = 5}, "heap_limit cannot be 5"},
    {{sizeof(gari_config), .options = "verfy"}, "unknown setting 'verfy'"},
    {{sizeof(gari_config), .ref_mask = 1, .ref_bits = 2}, "outside ref_mask"},
    {{sizeof(gari_config), .ref_mask = 15}, "only the low 3"},
};

static void make_bad_heap(void)
{
    if (gari_heap_new(&bad_configs[child_case].config))
        abort();
}

TEST(bad_config)
{
    for (child_case = 0; child_case < LENGTH(bad_configs); child_case++)
        expect(make_bad_heap, 0, bad_configs[child_case].words);
}

static void *collect(void *unused)
{
    gari_collect(gari_attach(heap), 0, GARI_FORCED);
    return unused;
}

// The thread waits, without blocking, until gari has complained of it.
static void hold_up_a_collection(void)
{
    char text[400];
    int ends[2];
    pthread_t thread;
    const int errors = dup(STDERR_FILENO);
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    START(PRECISE);
    pthread_create(&thread, NULL, collect, NULL);
    const ssize_t length = read(ends[0], text, sizeof text);
    REQUIRE(length > 0 && write(errors, text, (size_t)length) == length);
}

TEST(slow_to_stop)
{
    expect(hold_up_a_collection, 0, "has kept a collection waiting");
}

enum { SLEEP_US = 2500000 };
static bool is_blocking;

static void *stand_by(void *ends)
{
    char byte;
    __atomic_store_n(&is_blocking, true, __ATOMIC_RELAXED);
    REQUIRE(read(*(int *)ends, &byte, 1) == 0);
    return NULL;
}

static int stand_by_ends[2];

static void *block_until_closed(void *unused)
{
    gari_blocking(gari_attach(heap), stand_by, stand_by_ends);
    return unused;
}

// The helper that finishes the mark waits for this thread, and another is blocking throughout.
static void sleep_through_a_mark(void)
{
    gari_thread *t = START(.workers = 2, .concurrent = GARI_ON);
    REQUIRE(pipe(stand_by_ends) == 0);
    pthread_t other = spawn(block_until_closed);
    while (!__atomic_load_n(&is_blocking, __ATOMIC_RELAXED))
        gari_poll(t);
    const node *list = new_list(t, 10000);
    move_all(t);
    do // The mark may end before the call returns.
        gari_collect(t, 2, GARI_BACKGROUND);
    while (!t->marking);
    while (!__atomic_load_n(&t->poll, __ATOMIC_RELAXED))
        usleep(1000);
    usleep(SLEEP_US);
    gari_poll(t);
    REQUIRE(is_list(list, 10000) && gari_stats(t).pause_worst_ns / 1000 < SLEEP_US);
    close(stand_by_ends[1]);
    gari_blocking(t, join, &other);
}

TEST(a_sleep_that_holds_nobody_up_is_no_mistake)
{
    char text[400];
    assert_int_equal(run_in_child(sleep_through_a_mark, text, sizeof text), 0);
    assert_string_equal(text, "");
}

SUITE(mistakes, CASE(missed_barrier), CASE(missed_barrier_in_array), CASE(missed_wrote),
      CASE(missed_root), CASE(missed_global_root), CASE(finalizers_never_run), CASE(stale_root),
      CASE(stale_field), CASE(missed_unwind_overwritten), CASE(missed_unwind_intact),
      CASE(unknown_root), CASE(other_heap), CASE(overflowing_array), CASE(out_of_memory),
      CASE(null_thread), CASE(detached_thread), CASE(borrowed_thread),
      CASE(allocation_while_blocking), CASE(other_header), CASE(copy_out_of_bounds),
      CASE(handle_freed_twice), CASE(heap_freed_too_soon), CASE(malformed_type), CASE(bad_config),
      CASE(slow_to_stop), CASE(a_sleep_that_holds_nobody_up_is_no_mistake))
