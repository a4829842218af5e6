// host_extras.h: what a host.h may add to those in host_calls.h. A host defines the macros of the
// extras that it has. The others compile to nothing.
#pragma once
#include "host.h"

struct context;

// Bits of an object's first word, above its type's address, in which the host keeps flags.
#ifndef HOST_FLAG_BITS
#define HOST_FLAG_BITS ((uintptr_t)0)
#endif

// Slots, and roots that have slots, hold tagged words: see struct tagging in map.h.
#ifndef HOST_TAGS_SLOTS
#define HOST_TAGS_SLOTS 0
#endif

// Handles may belong to objects: see HANDLE_OWNED_WEAK in handles.h.
#ifndef HOST_OWNS_HANDLES
#define HOST_OWNS_HANDLES 0
#endif

// An *opaque* object has slots that only a call of the program's can list. They may be outside the
// heap, there may be any number, and the program may move them about. It has no other slots.
//
// [opaque.world-stopped] They are listed only with the world stopped. A marker that meets such an
// object marks it and puts it aside; a pause scans what was put aside before a mark can end.
//
// [opaque.one-slot] To cards, slices and the write watch they are all one slot at the cell's start,
// but a dirty card or page anywhere on the object has them all scanned.
#ifndef HOST_HAS_OPAQUE_OBJECTS
INLINE bool host_is_opaque(const struct host_type *type)
{
    (void)type;
    return false;
}

// Visits each slot once.
INLINE void host_each_opaque_slot(struct object *object, slot_visitor *visit, void *state)
{
    (void)object, (void)visit, (void)state;
}
#endif

// Stopping the world may take any time, without the program being any the slower.
#ifndef HOST_MAY_STOP_LATE
// How long the last host_stop_world took before it held up any thread. That is not a pause.
INLINE uint64_t host_unnoticed_ns(const struct heap *heap)
{
    (void)heap;
    return 0;
}
#endif

// The program needs memory to report that it has none.
#ifndef HOST_OVERDRAWS
// Collecting has left no room for a small object. Whether its thread may pass the heap's limit.
INLINE bool host_may_overdraw(struct context *context)
{
    (void)context;
    return false;
}
#endif

// The host raises the limit for the code that handles running out, so no room need be left for it.
#ifndef HOST_KEEPS_RESERVE
#define HOST_KEEPS_RESERVE 0
#endif

// The program keeps the barrier and the roots by hand, so its mistakes are expected. There are
// the settings `oom` and `seed`, `stress` delays the reuse of memory, and the verifier asks more.
#ifndef HOST_CHECKS_PROGRAM
#define HOST_CHECKS_PROGRAM 0

// The verifier is starting.
INLINE void host_verifying(struct heap *heap)
{
    (void)heap;
}

// `slot` refers to a younger object. Returns whether the barrier has been told of it.
INLINE bool host_barrier_saw(struct heap *heap, const struct object *holder, const void *slot)
{
    (void)heap, (void)holder, (void)slot;
    return true;
}

// The verifier is about to abort over `slot`, which is null if a root is at fault.
INLINE void host_explain(struct heap *heap, const struct object *holder, const void *slot,
                         bool is_missed_barrier)
{
    (void)heap, (void)holder, (void)slot, (void)is_missed_barrier;
}
#endif
