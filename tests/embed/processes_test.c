// processes_test.c: coroutines, fork, signals and what a heap costs its process.
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, YIELD_COUNT = 3 };

static struct coroutine {
    ucontext_t own, caller;
    gari_stack *stack;
    char *memory;
    int progress;
    bool is_taken;
} coroutines[2], crowd[8];
static _Thread_local struct coroutine *current;
static bool is_precise;
static int disposed_count;

static void swap_in(void *argument)
{
    current = argument;
    swapcontext(&current->caller, &current->own);
}

static void swap_out(void *argument)
{
    struct coroutine *coroutine = argument;
    swapcontext(&coroutine->own, &coroutine->caller);
}

static void count_disposal(gari_thread *t, void *object)
{
    (void)t, (void)object;
    disposed_count++;
}

static void generate(void)
{
    static const gari_type type = {.name = "resource", .size = 8, .dispose = count_disposal};
    struct coroutine *self = current;
    gari_thread *t = gari_current(heap);
    GARI_SCOPE(t);
    gari_using(t, gari_new(t, &type));
    node *list = new_list(t, 40), *framed = is_precise ? list : NULL;
    GARI_ROOTS(t, framed);
    for (; self->progress < YIELD_COUNT; self->progress++) {
        t = gari_stack_switch(t, NULL, swap_out, self);
        move_all(t);
        REQUIRE(is_list(is_precise ? framed : list, 40));
    }
}

static void resume(gari_thread *t, struct coroutine *coroutine)
{
    gari_stack_switch(t, coroutine->stack, swap_in, coroutine);
}

static void *resume_elsewhere(void *coroutine)
{
    gari_thread *t = gari_attach(heap);
    resume(t, coroutine);
    gari_detach(t);
    return NULL;
}

static void *run_on_a_thread(void *coroutine)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, resume_elsewhere, coroutine) == 0);
    pthread_join(thread, NULL);
    return NULL;
}

static void prepare(gari_thread *t, struct coroutine *coroutine, void (*run)(void))
{
    *coroutine = (struct coroutine){.memory = malloc(STACK_BYTES)};
    coroutine->stack = gari_stack_new(t, coroutine->memory, STACK_BYTES);
    getcontext(&coroutine->own);
    coroutine->own.uc_stack = (stack_t){.ss_sp = coroutine->memory, .ss_size = STACK_BYTES};
    coroutine->own.uc_link = &coroutine->caller;
    makecontext(&coroutine->own, run, 0);
}

TEST(coroutines_keep_their_own_roots_and_scopes)
{
    for (int precise = 0; precise < 2; precise++) {
        is_precise = precise;
        disposed_count = 0;
        gari_thread *t = START(.roots = precise ? GARI_PRECISE : GARI_CONSERVATIVE,
                               .options = "verify,stress=50");
        node *mine = new_list(t, 9);
        GARI_ROOTS(t, mine);
        prepare(t, &coroutines[0], generate);
        prepare(t, &coroutines[1], generate);
        resume(t, &coroutines[1]); // This one never ends.
        for (int i = 0; i <= YIELD_COUNT; i++) {
            resume(t, &coroutines[0]);
            move_all(t);
        }
        gari_blocking(t, run_on_a_thread, &coroutines[1]);
        assert_true(coroutines[0].progress == YIELD_COUNT && coroutines[1].progress == 1);
        assert_true(disposed_count == 1 && is_list(mine, 9));
        for (size_t i = 0; i < LENGTH(coroutines); i++) {
            gari_stack_free(t, coroutines[i].stack);
            free(coroutines[i].memory);
        }
        assert_int_equal(disposed_count, 2);
    }
}

static ucontext_t landing; // A fortified longjmp may refuse to change stacks.
static bool child_jumps, has_jumped;

// It yields to the first thread's own stack, past its parent, and another thread resumes it.
static void be_child(void)
{
    gari_stack_switch(gari_current(heap), NULL, swap_out, &coroutines[1]);
    has_jumped = child_jumps;
    if (child_jumps)
        setcontext(&landing);
}

static void swap_to_child(void *unused)
{
    (void)unused;
    coroutines[1].caller = coroutines[0].caller;
    swapcontext(&coroutines[0].own, &coroutines[1].own);
}

static void swap_out_for_good(void *unused)
{
    (void)unused;
    setcontext(&coroutines[1].caller);
}

static void be_parent(void)
{
    const gari_mark mark = gari_save(gari_current(heap));
    has_jumped = false;
    getcontext(&landing);
    if (has_jumped)
        gari_unwind(&mark);
    else
        REQUIRE(gari_stack_switch(gari_current(heap), coroutines[1].stack, swap_to_child, NULL) ==
                gari_current(heap));
    gari_thread *t = gari_current(heap);
    const node *list = new_list(t, 40);
    move_all(t);
    coroutines[0].progress = is_list(list, 40);
    gari_stack_switch(t, NULL, swap_out_for_good, NULL);
}

TEST(a_coroutine_may_end_on_another_thread_than_its_parent_was_on)
{
    for (int jumps = 0; jumps < 2; jumps++) {
        child_jumps = jumps;
        gari_thread *t = START(.options = "verify");
        prepare(t, &coroutines[0], be_parent);
        prepare(t, &coroutines[1], be_child);
        coroutines[1].own.uc_link = &coroutines[0].own;
        makecontext(&coroutines[1].own, be_child, 0);
        resume(t, &coroutines[0]);
        gari_blocking(t, run_on_a_thread, &coroutines[1]);
        assert_true(coroutines[0].progress);
        for (size_t i = 0; i < LENGTH(coroutines); i++) {
            gari_stack_free(t, coroutines[i].stack);
            free(coroutines[i].memory);
        }
    }
}

static void finalize_and_yield(gari_thread *t, void *object)
{
    (void)object;
    REQUIRE(t == gari_current(heap));
    coroutines[0].progress++;
    gari_stack_switch(t, NULL, swap_out, &coroutines[0]);
}

static void run_finalizers(void)
{
    gari_run_finalizers(gari_current(heap));
}

TEST(a_finalizer_may_yield_and_be_resumed_elsewhere_or_never)
{
    static const gari_type type = {.name = "yielding", .size = 8, .finalize = finalize_and_yield};
    static const gari_type counted = {.name = "counted", .size = 8, .finalize = count_disposal};
    gari_thread *t = START(PRECISE);
    gari_new(t, &type);
    gari_new(t, &type);
    gari_collect(t, 0, GARI_FORCED);
    prepare(t, &coroutines[0], run_finalizers);
    resume(t, &coroutines[0]);
    gari_wait_for_finalizers(t); // It must not wait for a coroutine that this thread may resume.
    gari_blocking(t, run_on_a_thread, &coroutines[0]);
    assert_int_equal(coroutines[0].progress, 2);
    gari_stack_free(t, coroutines[0].stack);
    free(coroutines[0].memory);

    disposed_count = 0;
    gari_new(t, &counted);
    gari_total_memory(t, true);
    assert_int_equal(disposed_count, 1);
}

enum { TURN_COUNT = 3000 };

static void hold_lists_across_turns(void)
{
    struct coroutine *self = current;
    for (gari_thread *t = gari_current(heap);; self->progress++) {
        const node *list = new_list(t, 50);
        t = gari_stack_switch(t, NULL, swap_out, self);
        REQUIRE(is_list(new_list(t, 100), 100) && is_list(list, 50));
    }
}

static void *schedule(void *unused)
{
    gari_thread *t = gari_attach(heap);
    for (size_t next = 0, turns = 0; turns < TURN_COUNT; next++) {
        struct coroutine *coroutine = &crowd[next % LENGTH(crowd)];
        if (!__atomic_exchange_n(&coroutine->is_taken, true, __ATOMIC_ACQUIRE)) {
            resume(t, coroutine);
            __atomic_store_n(&coroutine->is_taken, false, __ATOMIC_RELEASE);
            turns++;
        }
        gari_poll(t);
    }
    return unused;
}

TEST(coroutines_wander_between_threads_that_collect)
{
    gari_thread *t = START(.options = "verify,nursery=256KB");
    for (size_t i = 0; i < LENGTH(crowd); i++)
        prepare(t, &crowd[i], hold_lists_across_turns);
    run_threads(t, schedule);
    move_all(t); // The threads that they last ran on have ended.
    size_t turns = 0;
    for (size_t i = 0; i < LENGTH(crowd); i++) {
        turns += (size_t)crowd[i].progress + 1;
        gari_stack_free(t, crowd[i].stack);
        free(crowd[i].memory);
    }
    assert_int_equal(turns, THREAD_COUNT * TURN_COUNT);
    assert_true(gari_collection_count(t, 0) > 10);
}

static int finalized_count;

static void count_finalized(gari_thread *t, void *object)
{
    (void)t, (void)object;
    finalized_count++;
}

static void go_on_as_child(gari_thread *t, node *const *list)
{
    static const gari_type type = {.name = "mortal", .size = 8, .finalize = count_finalized};
    gari_fork_child(t);
    gari_new(t, &type);
    churn(t);
    gari_total_memory(t, true);
    REQUIRE(finalized_count == 1 && is_list(*list, 50000));
    gari_heap_free(heap);
    _exit(EXIT_SUCCESS);
}

static void *await_child(void *unused)
{
    int status = -1;
    REQUIRE(wait(&status) > 0 && status == 0);
    return unused;
}

// The sanitizers' own locks do not survive a fork by a process whose threads are busy.
TEST(both_sides_of_a_fork_go_on)
{
    gari_thread *t =
        START(PRECISE, .finalizer_thread = true, .workers = 3, .options = "verify,nursery=1MB");
    node *list = new_list(t, 50000);
    GARI_ROOTS(t, list);
#ifndef UNDER_ASAN
    begin_collecting_elsewhere();
#endif
    for (int i = 0; i < 10; i++) {
        gari_collect(t, 2, GARI_BACKGROUND);
        gari_fork_prepare(t);
        if (fork() == 0)
            go_on_as_child(t, &list);
        gari_fork_parent(t);
        gari_blocking(t, await_child, NULL);
    }
#ifndef UNDER_ASAN
    end_collecting_elsewhere(t);
#endif
    assert_true(is_list(list, 50000));
}

TEST(a_fork_with_two_heaps_leaves_the_thread_cancellable)
{
    gari_thread *t = START(PRECISE), *u = gari_attach(gari_heap_new(NULL));
    gari_fork_prepare(t);
    gari_fork_prepare(u);
    gari_fork_parent(t);
    gari_fork_parent(u);
    gari_heap_free(gari_heap_of(u));
    int before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &before);
    assert_int_equal(before, PTHREAD_CANCEL_ENABLE);
}

TEST(no_signal_handler_is_installed)
{
    struct sigaction before[NSIG] = {0}, after = {0};
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    gari_thread *t = START(.workers = 2);
    gari_collect(t, 2, GARI_BACKGROUND);
    churn(t);
    for (int number = 1; number <= SIGSYS; number++) {
        sigaction(number, NULL, &after);
        assert_true(after.sa_handler == before[number].sa_handler);
    }
}

static size_t resident_bytes(void)
{
    char text[200] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtoul(strchr(text, ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

TEST(a_heap_with_its_first_object_takes_under_a_megabyte)
{
    gari_heap *heaps[16];
    const size_t before = resident_bytes();
    for (size_t i = 0; i < LENGTH(heaps); i++)
        new_node(gari_attach(heaps[i] = gari_heap_new(NULL)), 1);
    const size_t each = (resident_bytes() - before) / LENGTH(heaps);
    for (size_t i = 0; i < LENGTH(heaps); i++)
        gari_heap_free(heaps[i]);
    assert_in_range(each, 1, 1 << 20);
}

SUITE(processes, CASE(coroutines_keep_their_own_roots_and_scopes),
      CASE(a_coroutine_may_end_on_another_thread_than_its_parent_was_on),
      CASE(a_finalizer_may_yield_and_be_resumed_elsewhere_or_never),
      CASE(coroutines_wander_between_threads_that_collect), CASE(both_sides_of_a_fork_go_on),
      CASE(a_fork_with_two_heaps_leaves_the_thread_cancellable),
      CASE(no_signal_handler_is_installed),
      CASE(a_heap_with_its_first_object_takes_under_a_megabyte))
