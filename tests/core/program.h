// program.h: a seeded random program that edits the heap and its shadow alike, and aborts if they
// ever differ.
#pragma once
#include "core/base.h"

struct run {
    const char *options;
    uint64_t steps;
    unsigned thread_count;
    bool stepped; // There are no helpers, and the program moves the marker between its own stores.
    // The heap swings by tens of megabytes, the program changes its wishes, and it rests for
    // seconds, which only a simulated clock can afford.
    bool is_moody;
    bool reports;
    // Without a heap limit, memory may run out only in this many first steps. Then `end_faults` is
    // called, if there is one.
    uint64_t faulty_steps;
    void (*end_faults)(void);
};

// Runs on a heap of its own. False if that could not be made.
bool program_run(const struct run *run, uint64_t seed);
