// host_calls.h: what the core asks of its host.
//
// The core is compiled once per host, against that host's "host.h". That header describes objects,
// with inline functions, since they run once per object:
//
//   HOST_HEADER_BYTES     bytes of a cell that come before the object's address
//   HOST_SMALLEST_CELL    the smallest object or filler
//   host_type             the object's first word, less its two low bits, which are the core's
//   host_size             bytes in its cell, a multiple of WORD_BYTES
//   host_has_slots, host_each_slot, host_each_slot_within
//   host_has_hidden_reference   whether it keeps alive an object that no slot of its names
//   host_is_filler, host_write_filler
//
// host_extras.h and inspection.h have what it may add. The calls below run per collection, or for
// rare objects.
#pragma once
#include "core/host_extras.h"
#include "core/inspection.h"

struct context;
struct report;
struct tracer;

// Between these the calling thread touches no object, so a pause need not wait for it. The first
// returns what the second needs. A pause may have happened by the time the second returns.
bool host_enter_blocking(struct heap *heap);
void host_leave_blocking(struct heap *heap, bool entered);

// The caller is blocking, or is a helper.
void host_stop_world(struct heap *heap);
void host_start_world(struct heap *heap);
// Starts a thread that calls crew_helper_main.
bool host_start_helper(struct heap *heap);

// The rest are called with the world stopped, unless they say otherwise.

void host_each_context(struct heap *heap, void (*visit)(struct heap *, struct context *));
// Calls roots_add for each root on the threads' stacks. Several workers may be in here at once;
// each thread's stack goes to one of them. host_prepare_roots comes first, and returns how many
// stacks there are.
size_t host_prepare_roots(struct heap *heap);
void host_scan_roots(struct heap *heap, unsigned worker);
// While this is on, the barrier dirties the watch byte of every page it stores into.
void host_watch_stores(struct heap *heap, bool on);

// A background collection begins just before a young one, and ends just after another; or, if it is
// abandoned, just before the collection that takes its place.
void host_collection_begins(struct heap *heap, const struct report *report);
// The heap is walkable.
void host_collection_ends(struct heap *heap, const struct report *report);
// These two surround each attempt to tell the living from the dead in generations 0 to
// `generation`. The roots gathered between them serve up to `rooted_generation`, which is older if
// a mark begins.
void host_trace_begins(struct heap *heap, unsigned generation, unsigned rooted_generation);
void host_trace_ends(struct heap *heap, unsigned rooted_generation);
// Everything strongly reachable has been found; nothing has been resurrected yet.
void host_after_strong_tracing(struct heap *heap, const struct tracer *tracer);
// Clears or updates the host's own weak references, through `tracer->survivor`.
void host_update_weak_roots(struct heap *heap, const struct tracer *tracer);

// May be called from a background marker.
struct object *host_hidden_reference(const struct host_type *type);
// Whether a conditional handle to this object, so far unreached, is a root.
bool host_is_held(struct object *object);

enum finalization { FINALIZE_ORDINARY, FINALIZE_CRITICAL, FINALIZE_NOT };
// What to do with a registered object that has just been found dead.
enum finalization host_judge_finalizable(struct object *object);
// There are objects to finalize. The world is running.
void host_wake_finalizer(struct heap *heap);
// A reprieve has passed its alarm, or else has ended before it. Called by any thread, once.
void host_reprieve_alarm(struct heap *heap, bool passed);
