// report.h: what each collection did, for hosts to pass on.
#pragma once
#include "core/policy.h"
#include "core/space.h"

enum generation_id {
    GENERATION_0,
    GENERATION_1,
    GENERATION_2,
    GENERATION_LARGE,
    GENERATION_PINNED
};
enum { OLDEST_GENERATION = GENERATION_2, GENERATION_ID_COUNT = 5 };
enum report_kind { REPORT_ANY, REPORT_YOUNG, REPORT_FULL, REPORT_BACKGROUND, REPORT_KIND_COUNT };

struct generation_size {
    size_t bytes, free_bytes; // The first includes the second.
};

INLINE size_t generation_used_bytes(struct generation_size size)
{
    return size.bytes - size.free_bytes;
}

struct report {
    uint64_t index;   // From 1, in order of beginning. Zero if there has been no such collection.
    struct plan plan; // Of a background collection, that of the young one that began it.
    enum report_kind kind;
    enum reason reason;
    unsigned generation;
    bool compacted;
    bool abandoned; // A background collection that was given up, and so freed nothing.
    uint64_t start_ns, end_ns;
    uint64_t pause_ns[2];                       // A background collection has a first and a last.
    double paused_share, recently_paused_share; // Of all time, and of that since the one before.
    // What a mark has found dead counts as free, even if it waits to be swept.
    struct generation_size before[GENERATION_ID_COUNT], after[GENERATION_ID_COUNT];
    size_t survived_bytes, committed_bytes;
    size_t survived_bytes_of[GENERATION_ID_COUNT]; // By the generation that they were in.
    size_t pin_count, ready_count;
};

// Written only with the world stopped.
struct history {
    uint64_t counts[OLDEST_GENERATION + 1]; // A collection counts for each younger generation too.
    uint64_t begun_counts[OLDEST_GENERATION + 1]; // With the unfinished and the abandoned.
    uint64_t background_count, untraced_count, slice_count;
    uint64_t created_ns, pause_total_ns, pause_worst_ns;
    uint64_t previous_pause_end_ns; // Of the pause before the latest.
    size_t best_room_bytes; // The most that a pause has left under the limit since a compaction.
    // For the sweep that follows the last mark: what it found dead, and what is alive in generation
    // 2 besides the heap's `tenured_bytes`. That may wrap round.
    size_t dead_bytes[SPACE_COUNT], untenured_live_bytes;
    struct report last[REPORT_KIND_COUNT];
    struct report last_of_generation[OLDEST_GENERATION + 1];
};

// These need a stopped world.

struct report report_begin(struct heap *heap, enum report_kind kind, const struct plan *plan,
                           uint64_t start_ns);
// These two tell the host themselves. The second does nothing unless a mark is running.
void report_begin_background(struct heap *heap, const struct plan *plan, uint64_t start_ns);
void report_abandon_background(struct heap *heap);
void report_young(struct report *report, const struct young_outcome *outcome);
// A mark is complete, and nothing has been swept or moved since.
void report_marked(struct heap *heap, struct report *report, size_t survived_bytes);
// Counts the report and files it in the history.
void report_end(struct heap *heap, struct report *report);
// Charges the whole pause, with any failed attempt to finish a mark, to the last collection in it.
void report_prolong(struct heap *heap, uint64_t pause_ns);

// Any thread that a pause waits for may call these.

// Of the heap's used bytes, those that a mark has found dead and the sweep has yet to free.
size_t report_unswept_bytes(const struct heap *heap);
// One line on standard error, for the `stats` setting.
void report_summary(const struct heap *heap);
