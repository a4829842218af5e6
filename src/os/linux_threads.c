// linux_threads.c: threads.h on Linux.
#include "os/os.h"
#include "os/threads.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

_Thread_local void *os_local_value;

bool os_thread_start(struct os_thread *thread, os_thread_main *run, void *argument)
{
    sigset_t all, before;
    pthread_t made = 0;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&made, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thread->handle = (uintptr_t)made;
    return started;
}

void os_thread_join(struct os_thread thread)
{
    pthread_join((pthread_t)thread.handle, NULL);
}

bool os_thread_is_current(struct os_thread thread)
{
    return pthread_equal((pthread_t)thread.handle, pthread_self());
}

bool os_thread_start_detached(os_thread_main *run, void *argument, size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

// How large the calling thread's stack may become, given what pthreads reports.
static size_t full_stack_bytes(size_t reported)
{
#ifndef __GLIBC__
    // For the first thread, musl reports only what is mapped so far.
    struct rlimit limit;
    if (os_thread_system_id() == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0 &&
        limit.rlim_cur > reported)
        return limit.rlim_cur;
#endif
    return reported;
}

bool os_find_stack(struct os_stack *stack)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    const char *end = (char *)lowest + bytes;
    const size_t full_bytes = full_stack_bytes(bytes);
    *stack = (struct os_stack){full_bytes < (uintptr_t)end ? end - full_bytes : NULL, end};
    return true;
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void run_at_exit(void *at_exit)
{
    ((void (*)(void))at_exit)();
}

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, run_at_exit) == 0;
}

bool os_watch_thread(void (*at_exit)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_exit_key);
    return has_exit_key && pthread_setspecific(exit_key, (void *)at_exit) == 0;
}

int os_defer_cancellation(void)
{
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

void os_restore_cancellation(int state)
{
    pthread_setcancelstate(state, NULL);
}

void *os_call_then(void *(*call)(void *), void *argument, void (*after)(void *), void *state)
{
    void *result = NULL;
    pthread_cleanup_push(after, state);
    result = call(argument);
    pthread_cleanup_pop(true);
    return result;
}

void os_call_keeping_errors(void (*call)(void *), void *argument)
{
    const int error = errno;
    call(argument);
    errno = error;
}
