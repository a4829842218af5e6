// no_gc.c: see no_gc.h.
#include "dotnet/no_gc.h"

enum { END_OK, END_NOT_IN_ONE, END_INDUCED, END_EXCEEDED };
enum { CALLBACK_OK, CALLBACK_NOT_STARTED, CALLBACK_TOO_LATE, CALLBACK_ALREADY_SET };
_Static_assert(REPRIEVE_GRANTED == 0 && REPRIEVE_NO_ROOM == 1 && REPRIEVE_TOO_LARGE == 2 &&
                   REPRIEVE_IN_PROGRESS == 3,
               "these are the runtime's codes too");

static struct spin_lock lock;
static struct no_gc_callback *waiting, *due;

int no_gc_begin(SELF, uint64_t total_bytes, bool large_is_known, UNUSED uint64_t large_bytes,
                bool no_full_collection)
{
    // Unless the program says how it divides, the total may be spent on both small and large.
    return (int)reprieve_begin(dotnet.heap, large_is_known ? total_bytes : 2 * total_bytes,
                               !no_full_collection);
}

int no_gc_end(SELF)
{
    static const int codes[] = {[REPRIEVE_NONE] = END_NOT_IN_ONE,
                                [REPRIEVE_ACTIVE] = END_OK,
                                [REPRIEVE_ENDED_BY_REQUEST] = END_INDUCED,
                                [REPRIEVE_ENDED_BY_ALLOCATION] = END_EXCEEDED};
    return codes[reprieve_end(dotnet.heap)];
}

// Once a callback is due, the program may set another, even from the first.
int no_gc_set_callback(SELF, struct no_gc_callback *callback, uint64_t after_bytes)
{
    struct reprieve *reprieve = &dotnet.heap->reprieve;
    spin_acquire(&lock);
    const int answer = !reprieve_is_active(reprieve)                   ? CALLBACK_NOT_STARTED
                       : waiting                                       ? CALLBACK_ALREADY_SET
                       : after_bytes > LOAD(&reprieve->bytes, RELAXED) ? CALLBACK_TOO_LATE
                                                                       : CALLBACK_OK;
    if (answer == CALLBACK_OK) {
        waiting = callback;
        STORE(&reprieve->alarm_bytes, after_bytes, RELEASE);
    }
    spin_release(&lock);
    if (answer == CALLBACK_OK && !reprieve_is_active(reprieve)) // It ended meanwhile.
        host_reprieve_alarm(dotnet.heap, false);
    return answer;
}

void host_reprieve_alarm(struct heap *heap, bool passed)
{
    spin_acquire(&lock);
    if (waiting) {
        waiting->scheduled = true;
        waiting->abandoned = !passed;
        waiting->next = due;
        due = waiting;
        waiting = NULL;
    }
    spin_release(&lock);
    host_wake_finalizer(heap);
}

struct no_gc_callback *no_gc_take_due_callbacks(SELF)
{
    spin_acquire(&lock);
    struct no_gc_callback *callbacks = due;
    due = NULL;
    spin_release(&lock);
    return callbacks;
}
