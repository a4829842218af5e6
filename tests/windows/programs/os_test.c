// os_test.c: the calls of src/os on Windows.
#include "../../unit/unit.h"
#include "core/base.h"
#include "os/limits.h"
#include "os/threads.h"
#include "os/windows_text.h"
#include "strict.h"

#include <stdio.h>

TEST(only_committed_memory_is_charged_and_readable)
{
    const size_t before = strict_committed_bytes();
    char *start = os_reserve(GB);
    assert_int_equal((uintptr_t)start % OS_HUGE_PAGE_BYTES, 0);
    assert_true(!os_can_read(start) && strict_committed_bytes() == before);
    assert_true(os_commit(start, 8 * MB));
    os_decommit(start, 0);
    os_decommit(start + 2 * MB, 2 * MB);
    assert_int_equal(strict_committed_bytes() - before, 6 * MB);
    assert_true(os_can_read(start) && !os_can_read(start + 2 * MB) && os_can_read(start + 4 * MB));
    os_unreserve(start, GB);
    assert_int_equal(strict_committed_bytes(), before);
}

static bool is_done;

static void *keep_reading(void *byte)
{
    while (!LOAD(&is_done, RELAXED))
        (void)*(volatile char *)byte;
    return NULL;
}

TEST(discarded_memory_is_zero_and_stays_readable)
{
    const size_t page = os_page_bytes(), bytes = 2 * MB + page;
    char *start = os_reserve(4 * MB);
    assert_true(os_commit(start, 4 * MB));
    struct os_thread reader;
    assert_true(os_thread_start(&reader, keep_reading, start + page));
    for (int round = 0; round < 50; round++) {
        memset(start, 1, 4 * MB);
        os_discard(start + page, bytes);
        assert_true(start[page - 1] == 1 && !memchr(start + page, 1, bytes) && start[page + bytes]);
    }
    STORE(&is_done, true, RELAXED);
    os_thread_join(reader);
    os_unreserve(start, 4 * MB);
}

TEST(zeroing_reaches_pages_that_are_resident_and_those_that_are_not)
{
    char *start = os_reserve(8 * MB);
    assert_true(os_commit(start, 8 * MB));
    memset(start, 1, 3 * MB);
    for (size_t at = 3 * MB; at < 8 * MB; at += MB / 8)
        start[at] = start[at + MB / 8 - 1] = 1;
    os_zero(start + 8, 8 * MB - 9);
    assert_true(start[7] == 1 && !memchr(start + 8, 1, 8 * MB - 9) && start[8 * MB - 1] == 1);
    os_unreserve(start, 8 * MB);
}

static void assert_memory_limits(DWORD flags, uint64_t hard_bytes, uint64_t soft_bytes)
{
    strict_job.BasicLimitInformation.LimitFlags = flags;
    const struct os_limits limits = os_read_limits("");
    assert_int_equal(limits.memory_bytes, hard_bytes);
    assert_int_equal(limits.memory_soft_bytes, soft_bytes);
    assert_int_equal(os_read_memory_use("") > 0, soft_bytes > 0);
}

TEST(the_tightest_of_a_jobs_limits_counts)
{
    enum { JOB = JOB_OBJECT_LIMIT_JOB_MEMORY, PROCESS = JOB_OBJECT_LIMIT_PROCESS_MEMORY };
    strict_job.JobMemoryLimit = 6 * GB;
    strict_job.ProcessMemoryLimit = 8 * GB;
    strict_job.BasicLimitInformation.MaximumWorkingSetSize = 7 * GB;
    assert_memory_limits(PROCESS, 8 * GB, 8 * GB);
    assert_memory_limits(JOB | PROCESS | JOB_OBJECT_LIMIT_WORKINGSET, 6 * GB, 6 * GB);
    assert_memory_limits(PROCESS | JOB_OBJECT_LIMIT_WORKINGSET, 8 * GB, 7 * GB);
    assert_memory_limits(JOB_OBJECT_LIMIT_WORKINGSET, 0, 7 * GB);
    assert_memory_limits(0, 0, 0);
    strict_job.ProcessMemoryLimit = 0;
}

static unsigned cpu_count_at(DWORD flags, DWORD rate)
{
    strict_cpu_rate[0] = flags;
    strict_cpu_rate[1] = rate;
    return os_read_limits("").cpu_count;
}

TEST(a_cap_on_a_jobs_cpu_is_rounded_up)
{
    const unsigned all = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    assert_int_equal(cpu_count_at(1 | 4, 1), 1);
    assert_int_equal(cpu_count_at(1 | 4, 10000), all);
    assert_int_equal(cpu_count_at(1 | 16, MAKELONG(1, 10000)), all);
    assert_int_equal(cpu_count_at(1 | 2, 5), 0); // A weight.
    assert_int_equal(cpu_count_at(4, 5000), 0);
}

static void *set_and_wake(void *word)
{
    Sleep(20);
    STORE((uint32_t *)word, 1, SEQ_CST);
    os_wake(word, 1);
    return NULL;
}

TEST(a_wait_ends_when_woken_or_out_of_time)
{
    uint32_t word = 0;
    const uint64_t start_ns = os_now_ns();
    os_wait(&word, 1, OS_FOREVER);
    os_wait(&word, 0, 0);
    os_wait(&word, 0, 50 * MICROSECOND);
    os_wait(&word, 0, 40 * MILLISECOND);
    assert_true(os_now_ns() - start_ns >= 20 * MILLISECOND);
    struct os_thread waker;
    assert_true(os_thread_start(&waker, set_and_wake, &word) && !os_thread_is_current(waker));
    while (!LOAD(&word, SEQ_CST))
        os_wait(&word, 0, OS_FOREVER);
    os_thread_join(waker);
}

static const char *append(const char *path)
{
    struct os_appender appender;
    os_appender_init(&appender, path);
    const char *fault = os_appender_write(&appender, "c\n", 2);
    os_appender_close(&appender);
    return fault ? fault : "";
}

TEST(appenders_share_a_file_whose_path_is_long)
{
    char folder[201] = "", path[500], text[16] = "";
    wchar_t wide[WIDE_PATH_LENGTH];
    memset(folder, 'f', sizeof folder - 1);
    snprintf(path, sizeof path, "%s/%sé", folder, folder);
    assert_true(widen_path(folder, wide));
    CreateDirectoryW(wide, NULL);
    assert_true(widen_path(path, wide) && wcsncmp(wide, L"\\\\?\\", 4) == 0);
    DeleteFileW(wide);

    struct os_appender first;
    os_appender_init(&first, path);
    assert_null(os_appender_write(&first, "a\n", 2));
    assert_string_equal(append(path), "");
    assert_null(os_appender_write(&first, "b\n", 2));
    FILE *file = _wfopen(wide, L"rb");
    assert_true(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    assert_string_equal(text, "a\nc\nb\n");
    os_appender_close(&first);

    snprintf(path, sizeof path, "//server/share/%s/%s", folder, folder);
    assert_true(widen_path(path, wide) && wcsncmp(wide, L"\\\\?\\UNC\\server\\share\\f", 22) == 0);
}

TEST(an_appender_says_why_it_cannot_write)
{
    SetLastError(ERROR_CRC);
    assert_string_equal(append("no such folder\\log"), "its folder does not exist");
    assert_string_equal(append("."), "it is a folder");
    assert_string_equal(append("a<b"), "its name is not a valid one");
    assert_string_equal(append("\\\\.\\pipe\\gari-nobody"), "nothing is reading it");
    assert_int_equal(GetLastError(), ERROR_CRC);
}

static int argument_count;
static char **arguments;

// tests/windows/CMakeLists.txt passes arguments that need quoting.
TEST(the_command_line_is_split_as_the_c_runtime_splits_it)
{
    char text[1000];
    const size_t length = os_command_line(text, sizeof text);
    const char *next = text + strlen(text) + 1;
    assert_true(argument_count > 1 && strstr(text, "os_test.exe"));
    for (int i = 1; i < argument_count; next += strlen(next) + 1)
        assert_string_equal(next, arguments[i++]);
    assert_ptr_equal(next, text + length);
    assert_int_equal(os_command_line(text, 3), 3);
}

int main(int argc, char **argv)
{
    argument_count = argc;
    arguments = argv;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_committed_memory_is_charged_and_readable),
        cmocka_unit_test(discarded_memory_is_zero_and_stays_readable),
        cmocka_unit_test(zeroing_reaches_pages_that_are_resident_and_those_that_are_not),
        cmocka_unit_test(the_tightest_of_a_jobs_limits_counts),
        cmocka_unit_test(a_cap_on_a_jobs_cpu_is_rounded_up),
        cmocka_unit_test(a_wait_ends_when_woken_or_out_of_time),
        cmocka_unit_test(appenders_share_a_file_whose_path_is_long),
        cmocka_unit_test(an_appender_says_why_it_cannot_write),
        cmocka_unit_test(the_command_line_is_split_as_the_c_runtime_splits_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
