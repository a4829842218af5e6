// collect.h: starting collections. Every call here may be made by a mutator or a helper, and
// blocks the caller until the collection is over.
#pragma once
#include "core/policy.h"

struct request {
    unsigned generation;
    enum reason reason;
    bool optional;   // Decline if too little has been allocated to make it worthwhile.
    bool background; // Return once marking has begun, if it can run in the background.
    bool compact;
    bool aggressive; // Compact large objects too, and give back all the memory that is free.
};

// Does exactly what is asked: see "What a program may rely on" in docs/architecture.md.
void collect_on_request(struct heap *heap, struct request request);
// Does what the policy thinks best, unless another thread has collected since the count of
// collections was `seen`.
void collect_automatically(struct heap *heap, enum reason reason, uint64_t seen);
// What a failed allocation needs.
struct need {
    size_t bytes;
    size_t block_count; // Just what it asks for: a longer run may be free where that is refused.
    bool takes_pinned_hole;
    size_t spare_bytes; // Of the heap's room, that it must leave.
};

// The allocation has failed `attempt` times before. False if even compacting left no room for it.
bool collect_for_room(struct heap *heap, struct need need, unsigned attempt);
// One step of compacting a quiet program's heap. False if there is none to take now.
bool collect_to_tidy(struct heap *heap);

// For callers that plan a collection themselves. The first returns what the second needs.
bool collect_lock(struct heap *heap);
void collect_unlock(struct heap *heap, bool entered);
// Needs the lock. Returns whether `need`, if given, could be met at the pause's end, before other
// threads had a chance to take the room.
bool collect_pause(struct heap *heap, const struct plan *plan, const struct need *need);
