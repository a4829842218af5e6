// windows.c: os.h on Windows, but for memory, which is in windows_memory.c.
#include "os/os.h"
#include "os/windows_text.h"

#include <stdlib.h>
#include <string.h>

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

enum { NS_PER_SECOND = 1000000000, NS_PER_MS = 1000000, NS_PER_TIMER_UNIT = 100 };
enum { LONGEST_NAP_NS = 100000, LONGEST_MESSAGE = 1024 };

unsigned os_cpu_count(void)
{
    DWORD_PTR allowed = 0, all = 0;
    // A process that spans processor groups has no mask.
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) || allowed == 0)
        return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return (unsigned)__builtin_popcountll(allowed);
}

uint64_t os_now_ns(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    const uint64_t ticks = (uint64_t)now.QuadPart, per_second = (uint64_t)rate.QuadPart;
    return ticks / per_second * NS_PER_SECOND + ticks % per_second * NS_PER_SECOND / per_second;
}

// False on a Windows too old to have precise timers.
static bool nap(uint64_t ns)
{
    HANDLE timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (!timer)
        return false;
    const LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(ns / NS_PER_TIMER_UNIT) - 1};
    const bool is_set = SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE);
    if (is_set)
        WaitForSingleObject(timer, INFINITE);
    CloseHandle(timer);
    return is_set;
}

// A wait for an address times out only on a tick of the clock, 16 ms apart. The shortest waits are
// polls, which it harms less to sleep through a wake-up.
void os_wait(uint32_t *word, uint32_t expected, uint64_t timeout_ns)
{
    if (__atomic_load_n(word, __ATOMIC_SEQ_CST) != expected ||
        (timeout_ns <= LONGEST_NAP_NS && nap(timeout_ns)))
        return;
    const uint64_t ms = timeout_ns / NS_PER_MS + 1;
    WaitOnAddress(word, &expected, sizeof *word,
                  timeout_ns == OS_FOREVER ? INFINITE
                  : ms < INFINITE          ? (DWORD)ms
                                           : INFINITE - 1);
}

void os_wake(uint32_t *word, unsigned thread_count)
{
    if (thread_count == 1)
        WakeByAddressSingle(word);
    else
        WakeByAddressAll(word);
}

uintptr_t os_thread_id(void)
{
    return GetCurrentThreadId();
}

long os_thread_system_id(void)
{
    return (long)GetCurrentThreadId();
}

void os_yield(void)
{
    SwitchToThread();
}

// Windows would raise the priority of a thread that wakes.
void os_be_unobtrusive(void)
{
    SetThreadPriorityBoost(GetCurrentThread(), TRUE);
}

// Under Wine 8, FlushProcessWriteBuffers does nothing. Taking away a page that has been written to
// also interrupts every processor that runs this process.
static struct {
    SRWLOCK lock;
    char *page; // Null on Windows itself.
} wine_fence;

bool os_enable_fence(void)
{
    if (!GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version"))
        return true;
    AcquireSRWLockExclusive(&wine_fence.lock);
    if (!wine_fence.page)
        wine_fence.page = VirtualAlloc(NULL, 1, MEM_RESERVE | MEM_COMMIT, PAGE_NOACCESS);
    ReleaseSRWLockExclusive(&wine_fence.lock);
    return wine_fence.page;
}

static void protect_fence_page(DWORD protection)
{
    DWORD before = 0;
    if (!VirtualProtect(wine_fence.page, 1, protection, &before)) {
        os_write_error("gari: VirtualProtect stopped working\n");
        abort();
    }
}

void os_fence_all_threads(void)
{
    FlushProcessWriteBuffers();
    if (!wine_fence.page)
        return;
    AcquireSRWLockExclusive(&wine_fence.lock);
    protect_fence_page(PAGE_READWRITE);
    __atomic_fetch_add(wine_fence.page, 1, __ATOMIC_SEQ_CST);
    protect_fence_page(PAGE_NOACCESS);
    ReleaseSRWLockExclusive(&wine_fence.lock);
}

// A console would show bytes in its own code page.
void os_write_error(const char *text)
{
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    wchar_t wide[LONGEST_MESSAGE];
    DWORD mode = 0, written = 0;
    if (GetConsoleMode(errors, &mode) && widen(text, wide, LONGEST_MESSAGE))
        WriteConsoleW(errors, wide, (DWORD)wcslen(wide), &written, NULL);
    else
        WriteFile(errors, text, (DWORD)strlen(text), &written, NULL);
}
