// account.h: all that the report keeps of one heap. Its size does not grow with the run's length.
#pragma once
#include "cli/report/series.h"

#include <stdint.h>

enum {
    WORST_COUNT = 5,
    MOST_TALLIES = 16,
    BINS_PER_DOUBLING = 32, // So a percentile is right to about 1%.
    BIN_COUNT = 40 * BINS_PER_DOUBLING,
    MANY_PINS = 100,
    MANY_WAITING = 1000,
};

// The pauses that had one word.
struct tally {
    struct word word;
    double count, paused_ns, worst_ns;
};

struct tallies {
    struct tally *items;
    size_t count;
};

struct account {
    double heap_id;
    size_t ordinal;         // From 1, in order of appearance.
    struct process process; // Its strings are null if the log lacks the start.
    bool has_ended;
    double start_ns, end_ns, lost_count;

    double pause_count, paused_ns, phase_ns[PHASE_COUNT];
    double over_goal_count, long_count, long_phase_ns[PHASE_COUNT];
    uint32_t *bins; // By length.
    struct pause worst[WORST_COUNT], last;
    struct tallies kinds, reasons, whys, nursery_rules;

    double allocated_bytes, large_bytes, promoted_bytes, survival[2];
    double first_sizes[AREA_COUNT], peak_sizes[AREA_COUNT], peak_heap_bytes, peak_resident_bytes;
    double mark_count, live_bytes, background_count, background_ns[2];
    double mark_begun_ns,
        ended_mark_ns; // When the running one began; the length of one that the last pause ended.
    double pinned_pause_count, most_pins, most_young_hole_bytes;
    double waiting_run, longest_waiting_run, most_waiting;
    struct series by_time, by_allocation;
    size_t finding_count; // Once the log has been read.
};

// All the heaps of a log.
struct accounts {
    struct account **items;
    size_t count, room;
    void *by_id; // A tree of tsearch's.
};

// Makes the account if this is the heap's first record.
struct account *accounts_find(struct accounts *accounts, double heap_id);
void accounts_free(struct accounts *accounts);

// See record_visitor.
bool account_add(struct account *account, struct record *record);

// The pause that this share of them are no longer than.
double account_percentile_ns(const struct account *account, double share);
double bin_start_ns(size_t bin);
// Zeroes if the word never came.
struct tally tallies_get(const struct tallies *tallies, const char *word);
