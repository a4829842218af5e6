// background.h: the course of a background collection, and what else helpers do between pauses.
//
//   1. A young collection begins the mark: the write watch goes on and the roots are shaded.
//   2. Helpers mark. Mutators assist when the mark falls behind their allocation.
//   3. Rounds of rescans follow, until few enough pages are dirty for one short pause.
//   4. A collection of generation 1 tries to finish. If a marker is still at work, or time runs
//      out, it gives up and step 2 goes on.
//   5. Mutators sweep; then young collections evacuate the slices.
//
// Whoever reads the heap beside the running program does so inside the turnstile. Regions of
// generation 2 are freed or moved only after it has been seen barred and empty.
#pragma once
#include "core/mark.h"
#include "core/report.h"
#include "core/turnstile.h"

struct region;

struct background {
    struct turnstile turnstile;
    uint32_t unparsed;  // A stack of regions, linked through `next_reusable`.
    uint32_t rounds;    // Of rescans in this mark, and attempts to finish.
    bool finish_wanted; // The next allocation should try to finish.
    bool finish_failed; // An attempt has run out of time.
    uint64_t finish_wanted_ns;
    uint64_t helper_ns, program_ns; // Spent on this mark by helpers; by assists and pauses.
    size_t tenured_at_begin_bytes;
    size_t white_bytes; // Promoted untraced since it began.
    struct mark_goal goal;
    struct report report;
};

// A mark that needed no rescans can wait for the next young collection, and save a pause. It cannot
// if pages are being dirtied quickly, or if the program allocates old objects, which bring none on.
INLINE bool background_finish_is_urgent(const struct background *background, bool allocates_old)
{
    return LOAD(&background->finish_wanted, RELAXED) &&
           (allocates_old || LOAD(&background->rounds, RELAXED) > 0);
}

// Inside the turnstile: marks until the limit. False if there was nothing to do.
bool background_advance(struct heap *heap, struct mark_limit limit);
// For helpers: does some work and returns 0, or returns how long to sleep.
uint64_t background_work(struct heap *heap, unsigned worker);
// For mutators. Blocks while it marks.
void background_assist(struct heap *heap, uint32_t *assist_at_us, size_t coming_bytes);

// Before a pause that collects the whole heap, with the collector's lock.
void background_wait_for_markers(struct heap *heap);
// After a pause.
void background_wake(struct heap *heap);

// The rest need a stopped world.
void background_begin(struct heap *heap, const struct plan *plan);
void background_shade_roots(struct heap *heap, uint64_t pause_start_ns);
// A collection of generation 1 has just run.
bool background_try_finish(struct heap *heap, uint64_t pause_start_ns);
// Forgets the running mark, if there is one. No marker may be inside.
void background_abandon(struct heap *heap);
// Has a helper set an old region's start bits, if it lacks them, before a pause needs them. This
// one may also be called by the sweep.
void background_parse_later(struct heap *heap, struct region *region);
// Lets markers in again.
void background_resume(struct heap *heap);
