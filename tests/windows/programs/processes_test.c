// processes_test.c: libgari's suite of that name, for Windows: fibers, threads and commit charge.
#include "strict.h"
#include "support.h"

#include <errno.h>
#include <stdio.h>

#define MB ((size_t)1 << 20)
enum { TURN_COUNT = 3, PATIENCE_MS = 120000 };

static void *first_fiber;
static ULONG_PTR fiber_lowest, fiber_end;
static int turn_count;

static void switch_to(void *fiber)
{
    SwitchToFiber(fiber);
}

static void WINAPI run_fiber(void *unused)
{
    (void)unused;
    GetCurrentThreadStackLimits(&fiber_lowest, &fiber_end);
    SwitchToFiber(first_fiber);
    gari_thread *t = gari_current(heap);
    for (const node *list = new_list(t, 40);; turn_count++) {
        t = gari_stack_switch(t, NULL, switch_to, first_fiber);
        move_all(t);
        REQUIRE(is_list(list, 40));
    }
}

TEST(a_fiber_keeps_its_own_roots)
{
    gari_thread *t = START(.options = "verify,stress=50");
    const node *mine = new_list(t, 9);
    first_fiber = ConvertThreadToFiber(NULL);
    void *fiber = CreateFiber(0, run_fiber, NULL);
    SwitchToFiber(fiber);
    gari_stack *stack = gari_stack_new(t, (void *)fiber_lowest, fiber_end - fiber_lowest);
    for (int i = 0; i <= TURN_COUNT; i++) {
        gari_stack_switch(t, stack, switch_to, fiber);
        move_all(t);
    }
    gari_stack_free(t, stack);
    DeleteFiber(fiber);
    ConvertFiberToThread();
    assert_true(turn_count == TURN_COUNT && is_list(mine, 9) && gari_current(heap) == t);
}

static NOINLINE uintptr_t hidden_list(gari_thread *t)
{
    return ~(uintptr_t)new_list(t, 30);
}

static NOINLINE void wipe_stack(void)
{
    char zeroes[16384] = {0};
    gari_keep_alive(zeroes);
}

// On Windows a function must preserve xmm6 to xmm15, so a compiler may keep a reference there.
TEST(a_vector_register_is_a_root)
{
    gari_thread *t = START(.options = "verify,stress=1000000");
    register uintptr_t kept __asm__("xmm15") = 0;
    uintptr_t hidden = hidden_list(t);
    __asm__ volatile("not %1; movq %1, %0; xor %1, %1" : "=x"(kept), "+r"(hidden));
    wipe_stack();
    move_all(t);
    __asm__ volatile("movq %1, %0" : "=r"(hidden) : "x"(kept));
    assert_true(is_list((const node *)hidden, 30));
}

static void *exit_thread(void *unused)
{
    (void)unused;
    ExitThread(0);
}

static DWORD WINAPI attach_and_end(void *while_blocking)
{
    gari_thread *t = gari_attach(heap);
    new_list(t, 10);
    if (while_blocking)
        gari_blocking(t, exit_thread, NULL);
    return 0;
}

TEST(a_thread_of_the_system_is_detached_when_it_ends)
{
    gari_thread *t = START(.options = "verify");
    for (uintptr_t i = 0; i < 10; i++) {
        HANDLE thread = CreateThread(NULL, 0, attach_and_end, (void *)(i % 2), 0, NULL);
        while (WaitForSingleObject(thread, 0) == WAIT_TIMEOUT)
            gari_collect(t, 0, GARI_FORCED);
        CloseHandle(thread);
    }
    free_heap(NULL); // It aborts if one is still attached.
}

static HANDLE is_blocking, may_end;

static void *end_when_told(void *unused)
{
    SignalObjectAndWait(is_blocking, may_end, INFINITE, FALSE);
    return exit_thread(unused);
}

static DWORD WINAPI block_and_end(void *unused)
{
    gari_blocking(gari_attach(heap), end_when_told, unused);
    return 0;
}

static void *collect_once(void *unused)
{
    gari_collect(gari_attach(heap), 0, GARI_FORCED);
    return unused;
}

// It holds the loader's lock, which a thread that the pause waits for may need.
TEST(an_ending_thread_does_not_wait_for_the_world_to_stop)
{
    gari_thread *t = START(.options = "verify");
    is_blocking = CreateEventW(NULL, TRUE, FALSE, NULL);
    may_end = CreateEventW(NULL, TRUE, FALSE, NULL);
    HANDLE ending = CreateThread(NULL, 0, block_and_end, NULL, 0, NULL);
    WaitForSingleObject(is_blocking, INFINITE);
    gari_poll(t);
    pthread_t collecting = spawn(collect_once);
    while (!__atomic_load_n(&t->poll, __ATOMIC_ACQUIRE))
        SwitchToThread();
    SetEvent(may_end);
    const DWORD waited = WaitForSingleObject(ending, PATIENCE_MS);
    gari_blocking(t, join, &collecting);
    assert_int_equal(waited, WAIT_OBJECT_0);
    CloseHandle(ending);
    CloseHandle(may_end);
    CloseHandle(is_blocking);
}

static void *fail_to_open(void *unused)
{
    SetLastError(ERROR_SHARING_VIOLATION);
    return unused;
}

TEST(the_last_error_outlasts_gari_blocking)
{
    gari_thread *t = START(PRECISE);
    begin_collecting_elsewhere();
    while (gari_collection_count(t, 0) < 20) {
        gari_blocking(gari_current(heap), fail_to_open, NULL);
        assert_true(gari_current(heap) == t && GetLastError() == ERROR_SHARING_VIOLATION);
    }
    end_collecting_elsewhere(t);
}

TEST(a_heap_with_its_first_object_is_charged_under_six_megabytes)
{
    const size_t before = strict_committed_bytes();
    new_node(START(.workers = 2), 1);
    assert_in_range(strict_committed_bytes() - before, 1, 6 * MB);
    free_heap(NULL);
    assert_in_range(strict_committed_bytes(), 0, before + MB / 4);
}

static void *doze(void *unused)
{
    Sleep(50);
    return unused;
}

TEST(the_charge_follows_the_heap_up_and_down)
{
    const size_t before = strict_committed_bytes();
    gari_thread *t = START(PRECISE);
    for (int round = 0; round < 2; round++) {
        node *list = new_list(t, 128 * MB / sizeof(node));
        GARI_ROOTS(t, list);
        assert_true(is_list(list, 128 * MB / sizeof(node)));
        assert_in_range(strict_committed_bytes() - before, 128 * MB, 256 * MB);
        list = new_list(t, 1000);
        for (const ULONGLONG start = GetTickCount64();
             strict_committed_bytes() > before + 32 * MB;) {
            assert_true(GetTickCount64() - start < PATIENCE_MS);
            gari_blocking(t, doze, NULL);
        }
        assert_true(is_list(list, 1000));
    }
}

static size_t fill_with_megabytes(gari_thread *t)
{
    vector *kept = gari_new_array(t, &vector_type, 1000);
    GARI_ROOTS(t, kept);
    size_t count = 0;
    for (bytes *more; count < 1000 && (more = gari_try_new_array(t, &bytes_type, MB)); count++) {
        REQUIRE(more->byte[MB / 2] == 0);
        more->byte[MB / 2] = 1;
        GARI_SET(t, kept, item[count], (node *)more);
    }
    return count;
}

TEST(a_full_job_is_out_of_memory_and_recovers)
{
    const size_t limit = strict_committed_bytes() + 200 * MB;
    strict_job.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
    strict_job.ProcessMemoryLimit = limit;
    gari_thread *t = START(PRECISE, .workers = 2);
    for (int round = 0; round < 3; round++)
        assert_in_range(fill_with_megabytes(t), 130, limit / 4 * 3 / MB);
    t = START(PRECISE, .workers = 2, .heap_limit = 1000 * MB); // Now it is a commit that fails.
    for (int round = 0; round < 3; round++)
        assert_in_range(fill_with_megabytes(t), 150, 200);
    free_heap(NULL);
    strict_job = (JOBOBJECT_EXTENDED_LIMIT_INFORMATION){0};
}

static void assert_starts_with_brace(const wchar_t *path)
{
    FILE *file = _wfopen(path, L"rb");
    assert_non_null(file);
    assert_int_equal(fgetc(file), '{');
    fclose(file);
    assert_true(DeleteFileW(path));
}

TEST(paths_are_utf_8)
{
    SetEnvironmentVariableW(L"GARI_OPTIONS", L"log=.\\журнал 日誌.jsonl");
    gari_thread *t = START(PRECISE);
    SetEnvironmentVariableW(L"GARI_OPTIONS", NULL);
    assert_int_equal(gari_snapshot(t, "куча 🙂.heapsnapshot"), GARI_OK);
    assert_int_equal(gari_snapshot(t, "no such folder\\a.heapsnapshot"), GARI_E_IO);
    assert_int_equal(errno, ENOENT);
    free_heap(NULL);
    assert_starts_with_brace(L"журнал 日誌.jsonl");
    assert_starts_with_brace(L"куча 🙂.heapsnapshot");
}

SUITE(processes, CASE(a_heap_with_its_first_object_is_charged_under_six_megabytes),
      CASE(a_fiber_keeps_its_own_roots), CASE(a_vector_register_is_a_root),
      CASE(a_thread_of_the_system_is_detached_when_it_ends),
      CASE(an_ending_thread_does_not_wait_for_the_world_to_stop),
      CASE(the_last_error_outlasts_gari_blocking), CASE(the_charge_follows_the_heap_up_and_down),
      CASE(a_full_job_is_out_of_memory_and_recovers), CASE(paths_are_utf_8))
