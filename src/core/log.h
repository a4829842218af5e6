// log.h: the `log` setting: a line of JSON for each pause. docs/log.md is the format.
//
// [log.outside-pauses] A pause only reads the clock and notes figures. Its line is made and written
// after the world has started again, still under the collector's lock, which guards all of this.
//
// [log.whole-lines] A line is one write to the end of the file, short enough for a pipe to keep it
// together. A line that cannot be written is dropped, and the next says how many were.
#pragma once
#include "core/phases.h"
#include "core/report.h"
#include "os/files.h"

// What a pause did to a background mark.
enum mark_step { MARK_UNTOUCHED, MARK_BEGUN, MARK_RETRIED, MARK_FINISHED, MARK_ABANDONED };

// The pause under way. Its parts fill this in, whether or not there is a log.
struct log_entry {
    uint64_t start_ns, lap_ns, phase_ns[PHASE_COUNT];
    struct report report;
    struct young_outcome young;
    struct mark_outcome mark; // If the pause marked the whole heap, or finished a mark.
    enum mark_step mark_step;
    size_t promoted_bytes; // Of small objects, into generation 2.
    size_t allocated_bytes, large_bytes, tenured_bytes, waiting_count; // As the pause began.
};

struct log {
    bool is_on, has_started, has_complained;
    struct log_entry entry;
    uint64_t process_id, heap_id, parent_id; // A child of fork takes a new id.
    uint64_t origin_ns, resident_due_ns;
    uint64_t lost_count;
    // As the pause before left them.
    uint64_t ended_ns, allocated_bytes;
    size_t young_large_bytes, tenured_bytes;
    struct os_appender file;
};

void log_open(struct heap *heap);
// Writes the last line. Needs the collector's lock, or that no other thread uses the heap.
void log_close(struct heap *heap);

// The world has stopped, and contexts are closed.
void log_pause_begins(struct heap *heap, uint64_t start_ns);
// The time since the last call was spent on `phase`.
void log_phase(struct heap *heap, enum phase phase);
// The world is about to start.
void log_pause_ends(struct heap *heap, uint64_t pause_ns);
// The world has started.
void log_write_pause(struct heap *heap, const struct plan *plan);
