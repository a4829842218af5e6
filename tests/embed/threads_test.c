// threads_test.c: safepoints, blocking, the finalizer thread and several heaps.
#include "support.h"

#include <errno.h>
#include <unistd.h>

static node *shared;
static long push_count;

// It exits without detaching.
static void *push_many(void *unused)
{
    gari_thread *t = gari_attach(heap);
    for (long i = 0; i < push_count; i++) {
        node *first = new_node(t, 1);
        GARI_SET(t, first, other, new_list(t, 2));
        node *second = NULL;
        do {
            second = __atomic_load_n(&shared->next, __ATOMIC_ACQUIRE);
            GARI_SET(t, first, next, second);
        } while (!gari_cas(t, &shared->next, (uintptr_t)second, (uintptr_t)first));
    }
    return unused;
}

TEST(threads_share_a_lock_free_list)
{
    gari_thread *t = START(.options = "verify,nursery=256KB,workers=2");
    shared = gari_new_pinned(t, &node_type);
    gari_root_add(heap, &shared, 1);
    push_count = is_short_run ? 3000 : 30000;
    run_threads(t, push_many);
    move_all(t);
    long count = 0;
    for (const node *link = shared->next; link && is_list(link->other, 2); link = link->next)
        count++;
    assert_int_equal(count, THREAD_COUNT * push_count);
}

enum { HASHED_COUNT = 2000 };
static vector *hashed;
static uint64_t first_hashes[HASHED_COUNT];

static void *hash_all(void *unused)
{
    gari_thread *t = gari_attach(heap);
    for (size_t i = 0; i < 3 * HASHED_COUNT; i++) {
        const uint64_t hash = gari_hash(t, hashed->item[i % HASHED_COUNT]);
        const uint64_t before =
            __atomic_exchange_n(&first_hashes[i % HASHED_COUNT], hash, __ATOMIC_RELAXED);
        REQUIRE(before == 0 || before == hash);
        new_list(t, 4);
        if (i % 1500 == 0)
            gari_collect(t, 2, i % 3000 ? GARI_BACKGROUND : GARI_COMPACT);
    }
    return unused;
}

TEST(threads_agree_on_hashes)
{
    gari_thread *t = START(.options = "nursery=256KB,workers=2");
    hashed = gari_new_array(t, &vector_type, HASHED_COUNT);
    gari_root_add(heap, &hashed, 1);
    for (size_t i = 0; i < HASHED_COUNT; i++)
        GARI_SET(t, hashed, item[i], new_node(t, 0));
    run_threads(t, hash_all);
    assert_true(first_hashes[HASHED_COUNT - 1] == gari_hash(t, hashed->item[HASHED_COUNT - 1]));
}

static _Thread_local jmp_buf on_oom;

static void raise_oom(gari_thread *t, size_t wanted, void *data)
{
    (void)t, (void)wanted, (void)data;
    longjmp(on_oom, 1);
}

// Every kind of allocation gets its turn to fail, and the list must be whole when one does.
static NOINLINE void hoard(gari_thread *t, node *volatile *list)
{
    for (long i = 0;; i++) {
        node *first = i % 50 ? gari_new(t, &node_type) : gari_new_pinned(t, &node_type);
        first->value = i;
        GARI_SET(t, first, next, *list);
        *list = first;
        GARI_SET(t, first, other,
                 i % 7    ? gari_new_array(t, &vector_type, i % 1000 == 1 ? 12000 : i % 90)
                 : i % 14 ? (void *)gari_weak_new(t, first)
                          : (void *)gari_ephemeron_new(t, first, (uintptr_t)first->next));
    }
}

static NOINLINE void run_out_once(gari_thread *t)
{
    node *volatile list = NULL;
    if (setjmp(on_oom) == 0)
        hoard(t, &list);
    REQUIRE(!list || is_list(list, list->value + 1));
    // A stale word on any stack may point into the list, and must not keep the heap full.
    for (node *link = list, *next; link; link = next) {
        next = link->next;
        link->next = NULL;
    }
}

static void *run_out_often(void *unused)
{
    gari_thread *t = gari_attach(heap);
    for (int round = 0; round < (is_short_run ? 1 : 8); round++)
        run_out_once(t);
    return unused;
}

TEST(threads_run_out_of_memory_together)
{
    gari_thread *t = START(.heap_limit = 4 << 20, .on_oom = raise_oom, .options = "verify");
    run_threads(t, run_out_often);
    if (setjmp(on_oom))
        fail_msg("the heap is still full");
    assert_true(is_list(new_list(t, 50000), 50000));
}

static bool is_done;

static void *collect_and_finish(void *unused)
{
    gari_thread *t = gari_attach(heap);
    move_all(t);
    churn(t);
    gari_detach(t);
    __atomic_store_n(&is_done, true, __ATOMIC_RELEASE);
    return unused;
}

TEST(a_polling_thread_lets_others_collect)
{
    gari_thread *t = START(.options = "verify,nursery=256KB");
    const node *list = new_list(t, 100);
    is_done = false;
    pthread_t other = spawn(collect_and_finish);
    while (!__atomic_load_n(&is_done, __ATOMIC_ACQUIRE))
        gari_poll(t);
    gari_blocking(t, join, &other);
    assert_true(is_list(list, 100));
}

static void *allocate_inside(gari_thread *t, void *unused)
{
    const node *list = new_list(t, 30);
    pthread_t other = spawn(collect_and_finish);
    gari_blocking(t, join, &other);
    REQUIRE(is_list(list, 30));
    return unused;
}

static void *call_back(void *t)
{
    gari_reenter(t, allocate_inside, NULL);
    pthread_t other = spawn(collect_and_finish);
    join(&other);
    errno = EPIPE;
    return t;
}

TEST(a_blocking_thread_keeps_its_locals_and_may_reenter)
{
    gari_thread *t = START(.options = "verify,nursery=256KB");
    const node *list = new_list(t, 100);
    assert_ptr_equal(gari_blocking(t, call_back, t), t);
    assert_int_equal(errno, EPIPE);
    assert_true(gari_collection_count(t, 2) >= 2 && is_list(list, 100));
}

static pthread_barrier_t meeting;

static void *meet_twice(void *unused)
{
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

// It is given the record that the other thread has just left.
static void *attach_next(void *unused)
{
    gari_thread *t = gari_attach(heap);
    node *list = new_list(t, 10);
    GARI_ROOTS(t, list);
    gari_blocking(t, meet_twice, NULL);
    REQUIRE(gari_total_memory(t, true) == 10 * sizeof(node) && is_list(list, 10));
    return unused;
}

TEST(a_thread_may_detach_inside_blocks_of_roots)
{
    gari_thread *t = START(PRECISE, .options = "verify");
    pthread_t other;
    pthread_barrier_init(&meeting, NULL, 2);
    {
        node *outer = new_node(t, 1), *inner = NULL;
        GARI_ROOTS(t, outer);
        GARI_ROOTS(t, inner);
        gari_detach(t);
        other = spawn(attach_next);
        pthread_barrier_wait(&meeting);
    }
    pthread_barrier_wait(&meeting);
    join(&other);
    pthread_barrier_destroy(&meeting);
}

// The checkers see what goes wrong here.
TEST(a_heap_may_be_freed_inside_a_block_of_roots)
{
    gari_thread *t = START(.workers = 1);
    node *list = new_list(t, 10);
    GARI_ROOTS(t, list);
    free_heap(NULL);
}

static NOINLINE void jump_out_of_roots(gari_thread *t, size_t depth)
{
    gari_frame *frame = __builtin_alloca(depth);
    gari_frame_push(t, frame, NULL, 0);
    frame->outer = (gari_frame *)8; // As later calls may leave it.
    longjmp(on_oom, 1);
}

static NOINLINE void detach_after_a_jump(size_t depth)
{
    if (setjmp(on_oom) == 0)
        jump_out_of_roots(gari_attach(heap), depth);
    gari_detach(gari_current(heap));
}

// A cancelled thread's cleanup handler does this.
TEST(a_thread_may_detach_after_jumping_out_of_roots)
{
    gari_detach(START(PRECISE));
    for (size_t depth = sizeof(gari_frame); depth < 1024; depth += 16)
        detach_after_a_jump(depth);
}

#ifdef _WIN32 // Its threads cannot be cancelled.
#define CANCELLATION_CASES
#else
#define CANCELLATION_CASES                                                                         \
    CASE(a_thread_may_be_cancelled_while_blocking), CASE(a_thread_may_exit_while_blocking_again),  \
        CASE(a_thread_may_exit_inside_a_finalizer),

static void *wait_to_be_cancelled(void *unused)
{
    __atomic_store_n(&is_done, true, __ATOMIC_RELEASE);
    pthread_testcancel();
    return unused;
}

static NOINLINE void block_with_roots(gari_thread *t)
{
    node *list = new_list(t, 10);
    GARI_ROOTS(t, list);
    pthread_cancel(pthread_self());
    gari_collect(t, 0, GARI_FORCED); // Not yet, though a pause reaches a cancellation point.
    gari_blocking(t, wait_to_be_cancelled, NULL);
}

// By now the frame of roots has been written over, so no pause may begin before the detachment.
static void linger(void *unused)
{
    (void)unused;
    char scribble[4096];
    memset(scribble, 0x55, sizeof scribble);
    gari_keep_alive(scribble);
    usleep(20000);
}

static void *get_cancelled(void *unused)
{
    gari_thread *t = gari_attach(heap);
    pthread_cleanup_push(linger, NULL);
    block_with_roots(t);
    pthread_cleanup_pop(false);
    return unused;
}

static void test_for_cancellation(const gari_event *event, void *unused)
{
    (void)event, (void)unused;
    pthread_testcancel();
}

TEST(a_thread_may_be_cancelled_while_blocking)
{
    gari_thread *t = START(PRECISE, .on_event = test_for_cancellation, .options = "verify");
    is_done = false;
    pthread_t other = spawn(get_cancelled);
    while (pthread_tryjoin_np(other, NULL) == EBUSY)
        gari_collect(t, 0, GARI_FORCED);
    assert_true(is_done);
}

static void *exit_thread(void *unused)
{
    pthread_exit(unused);
}

static void *block_again(gari_thread *t, void *unused)
{
    new_list(t, 10);
    return gari_blocking(t, exit_thread, unused);
}

static void *reenter_and_block(void *t)
{
    return gari_reenter(t, block_again, NULL);
}

static void *block_twice(void *unused)
{
    gari_thread *t = gari_attach(heap);
    gari_blocking(t, reenter_and_block, t);
    return unused;
}

TEST(a_thread_may_exit_while_blocking_again)
{
    gari_thread *t = START(PRECISE, .options = "verify");
    run_threads(t, block_twice);
    assert_int_equal(gari_total_memory(t, true), 0);
}

static void finalize_and_exit(gari_thread *t, void *object)
{
    (void)object;
    gari_blocking(t, exit_thread, NULL);
}

static void *run_finalizers(void *unused)
{
    gari_run_finalizers(gari_attach(heap));
    return unused;
}

TEST(a_thread_may_exit_inside_a_finalizer)
{
    static const gari_type type = {.name = "fatal", .size = 8, .finalize = finalize_and_exit};
    gari_thread *t = START(PRECISE);
    gari_new(t, &type);
    gari_collect(t, 0, GARI_FORCED);
    run_threads(t, run_finalizers);
    gari_wait_for_finalizers(t);
    assert_int_equal(gari_total_memory(t, true), 0);
}
#endif

static pthread_t main_thread;
static int finalized_count;

static void finalize_elsewhere(gari_thread *t, void *object)
{
    (void)object;
    REQUIRE(!pthread_equal(pthread_self(), main_thread) && is_list(new_list(t, 100), 100));
    gari_wait_for_finalizers(t); // It must not wait for itself.
    finalized_count++;
}

TEST(the_finalizer_thread_runs_them_all)
{
    static const gari_type type = {.name = "mortal", .size = 8, .finalize = finalize_elsewhere};
    gari_thread *t = START(PRECISE, .finalizer_thread = true, .options = "nursery=256KB");
    main_thread = pthread_self();
    finalized_count = 0;
    for (int i = 0; i < 500; i++)
        gari_new(t, &type);
    gari_collect(t, 2, GARI_FORCED);
    gari_wait_for_finalizers(t);
    assert_int_equal(finalized_count, 500);
}

TEST(heaps_are_independent)
{
    gari_thread *t = START(.options = "verify");
    gari_heap *second = gari_heap_new(NULL);
    gari_thread *u = gari_attach(second);
    const node *mine = new_list(t, 10), *theirs = new_list(u, 20);
    move_all(u);
    assert_true(gari_collection_count(t, 0) == 0 && gari_generation(t, mine) == 0);
    assert_true(is_list(theirs, 20) && gari_current_for(theirs) == u && gari_current(heap) == t);
    gari_heap_free(second);
    move_all(t);
    assert_true(is_list(mine, 10));
}

static NOINLINE bool list_survives_far_down_the_stack(gari_thread *t)
{
    volatile char frame[1 << 20]; // Valgrind takes a larger one for a change of stack.
    frame[0] = 10;
    const node *list = new_list(t, frame[0]);
    move_all(t);
    return is_list(list, frame[0]);
}

TEST(the_first_stack_may_grow_after_attaching)
{
    assert_true(list_survives_far_down_the_stack(START(.options = "verify")));
}

SUITE(threads, CASE(threads_share_a_lock_free_list), CASE(threads_agree_on_hashes),
      CASE(threads_run_out_of_memory_together), CASE(a_polling_thread_lets_others_collect),
      CASE(a_blocking_thread_keeps_its_locals_and_may_reenter),
      CASE(a_thread_may_detach_inside_blocks_of_roots),
      CASE(a_heap_may_be_freed_inside_a_block_of_roots),
      CASE(a_thread_may_detach_after_jumping_out_of_roots),
      CANCELLATION_CASES CASE(the_finalizer_thread_runs_them_all), CASE(heaps_are_independent),
      CASE(the_first_stack_may_grow_after_attaching))
