// series.h: the course of a run in a fixed amount of memory.
//
// Pauses go into buckets by a key that never falls, such as the time. When there are too many, the
// buckets become twice as wide. Merging keeps extremes, so no width hides the longest pause.
#pragma once
#include "cli/report/record.h"

enum weight { WEIGHT_YOUNG, WEIGHT_BACKGROUND, WEIGHT_FULL, WEIGHT_COUNT };

struct bucket {
    double key; // Of its first pause.
    double end_ns, pause_count, paused_ns;
    struct {
        double number, at_ns, length_ns;
        enum weight weight;
    } worst;
    double allocated_bytes, promoted_bytes;
    double sizes[AREA_COUNT];               // When their sum was highest.
    double committed_bytes, resident_bytes; // The most. The second may be NAN.
    double live_bytes, live_at_ns;          // By the last mark, or NAN.
    // The least that the heap held, and that the process held outside it, which may be NAN.
    double least_heap_bytes, least_outside_bytes;
};

struct series {
    struct bucket *buckets;
    size_t count, room;
    int width_power;
};

void series_add(struct series *series, double key, const struct pause *pause, size_t most_buckets);
