// workload.h: what a workload is given. Each is an ordinary gari program that also says where it
// would free each object, and builds for a peer against peers/gari.h.
#pragma once
#include <gari.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef PEER
enum { NEEDS_FREES = false };
#define peer_free(object) ((void)(object))
#endif

// One thread's run of a workload. Every thread does the whole work.
struct job {
    gari_thread *t;
    long shrink; // Divides the amount of work, for tests.
    uint64_t random;
    long objects_until_tick;
    double last_tick, worst_stall; // In seconds.
};

// Each returns a checksum, which is the same on every allocator.
uint64_t run_gcbench(struct job *job);
uint64_t run_trees(struct job *job);
uint64_t run_strings(struct job *job);
uint64_t run_map(struct job *job);
uint64_t run_cache(struct job *job);
uint64_t run_large_cache(struct job *job);
uint64_t run_scheme(struct job *job);
// These need a collector; see features.c.
uint64_t run_collect(struct job *job);
uint64_t run_strong_handles(struct job *job);
uint64_t run_pinned_handles(struct job *job);
uint64_t run_weak_handles(struct job *job);
uint64_t run_finalization(struct job *job);
uint64_t run_pinned_arrays(struct job *job);
uint64_t run_large_bytes(struct job *job);
uint64_t run_large_references(struct job *job);
uint64_t run_deep_stack(struct job *job);

// The worst stall is the longest gap between ticks.
void tick(struct job *job);

// Says that about this many more objects have been made or visited.
static inline void progress(struct job *job, long objects)
{
    job->objects_until_tick -= objects;
    if (job->objects_until_tick < 0)
        tick(job);
}

static inline long shrunk(const struct job *job, long amount)
{
    return (amount + job->shrink - 1) / job->shrink;
}

static inline uint32_t random_below(struct job *job, uint32_t bound)
{
    job->random = job->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((job->random >> 32) * bound >> 32);
}

static inline uint64_t checksum_add(uint64_t checksum, uint64_t part)
{
    return checksum * 31 + part;
}
