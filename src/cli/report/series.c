#include "cli/report/series.h"

#include "cli/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum weight weight_of(const struct pause *pause)
{
    if (pause->generation >= 2)
        return WEIGHT_FULL;
    return pause->background.text[0] != '\0' ? WEIGHT_BACKGROUND : WEIGHT_YOUNG;
}

static struct bucket bucket_of(double key, const struct pause *pause)
{
    struct bucket bucket = {
        .key = key,
        .end_ns = pause->at_ns + pause->length_ns,
        .pause_count = 1,
        .paused_ns = pause->length_ns,
        .worst = {pause->number, pause->at_ns, pause->length_ns, weight_of(pause)},
        .allocated_bytes = pause->allocated_bytes,
        .promoted_bytes = pause->promoted_bytes,
        .committed_bytes = pause->committed_bytes,
        .resident_bytes = pause->resident_bytes,
        .live_bytes = pause->live_bytes,
        .live_at_ns = pause->at_ns,
        .least_heap_bytes = sum_of_areas(pause->after),
        .least_outside_bytes = pause->resident_bytes - pause->committed_bytes,
    };
    memcpy(bucket.sizes, pause->after, sizeof bucket.sizes);
    return bucket;
}

// fmin and fmax pass over a NAN.
static void merge(struct bucket *into, const struct bucket *later)
{
    into->end_ns = later->end_ns;
    into->pause_count += later->pause_count;
    into->paused_ns += later->paused_ns;
    if (later->worst.length_ns > into->worst.length_ns)
        into->worst = later->worst;
    into->allocated_bytes += later->allocated_bytes;
    into->promoted_bytes += later->promoted_bytes;
    if (sum_of_areas(later->sizes) > sum_of_areas(into->sizes))
        memcpy(into->sizes, later->sizes, sizeof into->sizes);
    into->committed_bytes = fmax(into->committed_bytes, later->committed_bytes);
    into->resident_bytes = fmax(into->resident_bytes, later->resident_bytes);
    if (!isnan(later->live_bytes)) {
        into->live_bytes = later->live_bytes;
        into->live_at_ns = later->live_at_ns;
    }
    into->least_heap_bytes = fmin(into->least_heap_bytes, later->least_heap_bytes);
    into->least_outside_bytes = fmin(into->least_outside_bytes, later->least_outside_bytes);
}

static void append(struct series *series, struct bucket bucket)
{
    struct bucket *next = series->buckets + series->count;
    if (series->count > 0 && floor(ldexp(next[-1].key, -series->width_power)) ==
                                 floor(ldexp(bucket.key, -series->width_power))) {
        merge(next - 1, &bucket);
    } else {
        *next = bucket;
        series->count++;
    }
}

void series_add(struct series *series, double key, const struct pause *pause, size_t most_buckets)
{
    if (series->count == series->room) {
        series->room = series->room * 3 / 2 + 4;
        series->buckets =
            allocated(reallocarray(series->buckets, series->room, sizeof(struct bucket)));
    }
    append(series, bucket_of(key, pause));
    while (series->count > most_buckets) {
        const size_t count = series->count;
        series->width_power++;
        series->count = 0;
        for (size_t i = 0; i < count; i++)
            append(series, series->buckets[i]);
    }
}
