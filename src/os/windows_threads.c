// windows_threads.c: threads.h on Windows, which has neither signals nor cancellation.
#include "os/threads.h"

#include <errno.h>
#include <windows.h>

// The program's own default may be too small for a finalizer.
enum { STACK_BYTES = 8 << 20 };

// On x64 the two kinds of function are called alike.
static HANDLE start(os_thread_main *run, void *argument, size_t stack_bytes)
{
    return CreateThread(NULL, stack_bytes, (LPTHREAD_START_ROUTINE)(void (*)(void))run, argument,
                        STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

bool os_thread_start(struct os_thread *thread, os_thread_main *run, void *argument)
{
    thread->handle = (uintptr_t)start(run, argument, STACK_BYTES);
    return thread->handle != 0;
}

void os_thread_join(struct os_thread thread)
{
    WaitForSingleObject((HANDLE)thread.handle, INFINITE);
    CloseHandle((HANDLE)thread.handle);
}

bool os_thread_is_current(struct os_thread thread)
{
    return GetThreadId((HANDLE)thread.handle) == GetCurrentThreadId();
}

bool os_thread_start_detached(os_thread_main *run, void *argument, size_t stack_bytes)
{
    HANDLE thread = start(run, argument, stack_bytes);
    if (thread)
        CloseHandle(thread);
    return thread != NULL;
}

bool os_find_stack(struct os_stack *stack)
{
    ULONG_PTR lowest = 0, end = 0;
    GetCurrentThreadStackLimits(&lowest, &end);
    *stack = (struct os_stack){(const char *)lowest, (const char *)end};
    return true;
}

// Both are set once, the function first.
static void (*exit_function)(void);
static DWORD local_index = TLS_OUT_OF_INDEXES;

static BOOL CALLBACK make_local(INIT_ONCE *once, void *at_exit, void **unused)
{
    (void)once, (void)unused;
    const DWORD index = TlsAlloc();
    exit_function = (void (*)(void))at_exit;
    __atomic_store_n(&local_index, index, __ATOMIC_RELEASE);
    return index != TLS_OUT_OF_INDEXES;
}

bool os_watch_thread(void (*at_exit)(void))
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    return InitOnceExecuteOnce(&once, make_local, (void *)at_exit, NULL);
}

void *os_local(void)
{
    const DWORD index = __atomic_load_n(&local_index, __ATOMIC_ACQUIRE);
    if (index == TLS_OUT_OF_INDEXES)
        return NULL;
    const DWORD error = GetLastError(); // TlsGetValue clears it.
    void *value = TlsGetValue(index);
    SetLastError(error);
    return value;
}

void os_set_local(void *value)
{
    TlsSetValue(local_index, value);
}

static void NTAPI on_thread_event(void *module, DWORD event, void *reserved)
{
    (void)module, (void)reserved;
    if (event == DLL_THREAD_DETACH && os_local())
        exit_function();
}

// The loader calls what is in these sections, in a program as in a DLL. A fiber-local destructor
// would not do: it follows the fiber, and not the thread.
__attribute__((used, section(".CRT$XLB"))) static const PIMAGE_TLS_CALLBACK thread_callback =
    on_thread_event;

int os_defer_cancellation(void)
{
    return 0;
}

void os_restore_cancellation(int state)
{
    (void)state;
}

void *os_call_then(void *(*call)(void *), void *argument, void (*after)(void *), void *state)
{
    void *result = call(argument);
    after(state);
    return result;
}

void os_call_keeping_errors(void (*call)(void *), void *argument)
{
    const DWORD system_error = GetLastError();
    const int error = errno;
    call(argument);
    errno = error;
    SetLastError(system_error);
}
