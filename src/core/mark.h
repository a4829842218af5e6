// mark.h: finding what is alive in generation 2, in a pause or beside the running program.
//
// An object is white until it is marked, grey while it waits on a work list, and black once it is
// marked and scanned.
//
// [mark.no-hidden-white] A black object refers to a white one only from a page that is dirty in
// the write watch or waiting to be rescanned. Marking is complete when, with the world stopped,
// nothing is grey, no such page is left, and the roots and young objects have shaded their targets.
//
// [mark.born-black] What is allocated in generation 2 during marking, or traced into it, is marked
// at once, and what it refers to is shaded. What is promoted untraced is white, and the cards that
// led to it become dirty pages.
//
// [mark.rise-together] A marker goes on while regions are promoted untraced, one by one. It could
// enter the first and pass over a reference into the next, which is still young, and no card covers
// such a reference. So all are labelled as rising before any is old. A marker does not enter a
// rising region: it dirties the page that led there, and so comes back.
//
// [mark.no-stale-reference] A background marker goes on through young collections, so a young
// object that it reads from a slot may be gone, and its block old, by the time it looks. It follows
// a reference only if the slot still holds it after the block was seen to be old. Nothing frees or
// moves an old block while marking lasts.
#pragma once
#include "core/lock.h"
#include "core/tracer.h"
#include "core/work.h"

// One thread's part.
struct marker {
    size_t marked_bytes;     // Not yet added to the total.
    struct work_stack stack; // Grey objects, spans, and pages to rescan.
};

struct marking {
    struct work_pool pool;
    _Alignas(CACHE_LINE_BYTES) size_t next_page; // Of the running round of rescans.
    size_t page_count;                           // Where that round ends.
    size_t marked_bytes;
    uint64_t deadline_ns;  // For the workers of a pause.
    unsigned follow_flags; // References lead on only into blocks with one of these.
    bool in_background;    // Changes only with the world stopped.
    bool overflowed;       // Work was turned into dirty pages for lack of a packet.
    // Marked objects that wait for a pause. [opaque.world-stopped]
    struct spin_lock opaque_lock;
    struct table opaque;
    size_t opaque_count;
};

// When a marker that runs beside the program must stop.
struct mark_limit {
    uint64_t deadline_ns;
    bool (*is_called_away)(const struct heap *heap);
};

// The sweep must be complete. In the background the young generations are left to their own
// collections; otherwise they are marked too.
void mark_begin(struct heap *heap, bool in_background);
// Its `drain` stops at `marking.deadline_ns`.
extern const struct tracer mark_tracer;

// For the workers of a pause. The object is old.
void mark_shade(struct heap *heap, struct marker *marker, struct object *object);
// Hands a marker's private work to the pool.
void mark_flush(struct heap *heap, struct marker *marker);

// Starts a round that rescans each dirty page once. Returns false if one is still running.
bool mark_begin_round(struct heap *heap);
// With the world stopped: starts a round afresh, so that it misses no page.
void mark_begin_last_round(struct heap *heap);
// How many pages a round would rescan now, counting no further than `most`.
size_t mark_count_dirty_pages(const struct heap *heap, size_t most);
size_t mark_marked_bytes(const struct heap *heap);
bool mark_has_work(const struct heap *heap);
// Marks beside the running program until no work is left to take, or the limit is reached.
void mark_concurrently(struct heap *heap, struct mark_limit limit);
