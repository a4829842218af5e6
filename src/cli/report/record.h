// record.h: one line of a log, as docs/log.md defines it.
//
// Nothing in a log is trusted. Figures are checked to be numbers from 0 to 2^63, and are kept as
// doubles so that no sum wraps round. Words hold only letters, digits, '.' and '_', and other text
// holds no control characters.
#pragma once
#include "core/phases.h"

#include <stdbool.h>
#include <stddef.h>

enum { NEWEST_FORMAT = 1, WORD_ROOM = 24, MOST_WHYS = 4 };
enum area { AREA_0, AREA_1, AREA_2, AREA_LARGE, AREA_PINNED, AREA_COUNT };

struct word {
    char text[WORD_ROOM];
};

struct process {
    char *command, *settings; // Ready to show.
    struct word release, host;
    double id, unix_us, limit_bytes;
    bool is_forked;
};

struct pause {
    double number, at_ns, length_ns, generation, phase_ns[PHASE_COUNT];
    struct word kind, reason, whys[MOST_WHYS], background, nursery_by;
    double allocated_bytes, large_bytes, promoted_bytes;
    double before[AREA_COUNT], after[AREA_COUNT], holes[AREA_COUNT], committed_bytes;
    double resident_bytes, live_bytes; // NAN if not given.
    double survival[2], mark_ns[2], waiting_counts[2];
    double pin_count, goal_ns, nursery_bytes;
};

enum event {
    EVENT_START,
    EVENT_PAUSE,
    EVENT_END,
    EVENT_BLANK,
    EVENT_UNKNOWN, // From a later release.
    EVENT_TOO_NEW,
    EVENT_CUT,     // The beginning of a record.
    EVENT_FAULTY,  // A record in which `fault` is wrong.
    EVENT_FOREIGN, // Something else.
};

struct record {
    enum event event;
    bool follows_cut; // The line starts with what was left of another.
    const char *fault;
    double format, heap_id, lost_count;
    struct process process; // Of a start.
    struct pause pause;     // An end has some of these members too.
};

// Call it once, before any thread parses.
void record_prepare(void);
// Any thread may call this. `line` has no line end.
void record_parse(const char *line, size_t length, struct record *record);
void process_free(struct process *process);

bool word_is(const struct word *word, const char *text);
// Its kind, with the two generations of young collection told apart.
struct word kind_of(const struct pause *pause);
double sum_of_areas(const double bytes[AREA_COUNT]);
// The index of the largest figure.
enum phase longest_phase(const double phase_ns[PHASE_COUNT]);
