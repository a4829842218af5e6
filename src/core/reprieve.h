// reprieve.h: a stretch of allocation in which the program is promised no collection.
#pragma once
#include "core/base.h"

enum reprieve_state {
    REPRIEVE_NONE,
    REPRIEVE_ACTIVE,
    REPRIEVE_ENDED_BY_REQUEST, // These two last until the program asks.
    REPRIEVE_ENDED_BY_ALLOCATION,
};

enum reprieve_answer {
    REPRIEVE_GRANTED,
    REPRIEVE_NO_ROOM,
    REPRIEVE_TOO_LARGE,
    REPRIEVE_IN_PROGRESS
};

struct reprieve {
    enum reprieve_state state;
    uint64_t start_bytes, bytes; // Of the heap's count of bytes allocated.
    uint64_t alarm_bytes;        // host_reprieve_alarm is due after this many; zero if not.
};

// Collects first, the whole heap only if that is needed and allowed.
enum reprieve_answer reprieve_begin(struct heap *heap, uint64_t bytes, bool may_collect_all);
// For the program. Returns the state it was in.
enum reprieve_state reprieve_end(struct heap *heap);
// For the collector. Does nothing unless one is active: another thread may just have ended it.
void reprieve_cut_short(struct heap *heap, enum reprieve_state cause);
// For allocation: whether the reprieve covers `bytes` more. Sounds the alarm if it is due.
bool reprieve_covers(struct heap *heap, size_t bytes);

INLINE bool reprieve_is_active(const struct reprieve *reprieve)
{
    return LOAD(&reprieve->state, ACQUIRE) == REPRIEVE_ACTIVE;
}
