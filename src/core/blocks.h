// blocks.h: which blocks are free, and which hold memory of the machine's.
//
// Runs are handed out lowest first, so the heap stays dense, and memory goes back from the top.
//
// [blocks.closed-unread] A dump holds all accessible memory, even what was discarded, and some
// systems charge for it, so chunks that are free and hold none may be *closed*. Scans read a little
// past a region's end, so the block before a closed chunk is free too.
//
// Every call but the first two needs the heap's lock.
#pragma once
#include "core/inspection.h"
#include "core/lock.h"
#include "core/map.h"
#include "core/table.h"

enum {
    BLOCKS_TABLE_COUNT = 13,
    BLOCKS_SIZE_CLASSES = 32,
    CHUNK_BLOCKS = OS_HUGE_PAGE_BYTES / BLOCK_BYTES
};

#define BLOCKS_ARE_CLOSED (HOST_IS_INSPECTED || OS_CHARGES_COMMIT)

struct block_run {
    size_t first, count; // A count of zero means none.
};

struct blocks {
    struct lock commit_lock; // For the next two.
    size_t committed;        // Blocks that are accessible, with their side tables.
    struct table tables[BLOCKS_TABLE_COUNT];
    uint64_t *free;    // Set for each free block below `top`.
    uint64_t *touched; // Clear for a block that is all zeroes and holds no memory.
    uint64_t *closed;  // A bit per chunk below `top`.
    size_t top;        // No block from here up has been used.
    size_t used_count, most_used_count;
    size_t touched_count; // Free ones included.
    size_t least_idle_count;
    size_t new_without_huge_count; // Touched since huge pages were stopped.
    bool huge_pages;
    size_t limit_count;                      // Nothing is taken past this.
    size_t search_from[BLOCKS_SIZE_CLASSES]; // No free run of 2^i blocks starts lower.
};

// Reserves up to `bytes`, less if the address space is short, and fills in `map`.
bool blocks_init(struct blocks *blocks, struct map *map, size_t bytes);
void blocks_destroy(struct blocks *blocks);

// The limit covers the side tables too.
void blocks_set_limit(struct blocks *blocks, const struct map *map, size_t bytes);
INLINE size_t blocks_room_bytes(const struct blocks *blocks)
{
    return excess(blocks->limit_count, blocks->used_count) << BLOCK_SHIFT;
}
// How many blocks may be taken, if `spare_bytes` of room must be left.
INLINE size_t blocks_allowed_count(const struct blocks *blocks, size_t spare_bytes)
{
    return excess(blocks_room_bytes(blocks), spare_bytes) >> BLOCK_SHIFT;
}
size_t blocks_committed_bytes(const struct blocks *blocks);
// Makes the first `block_count` blocks accessible. Needs no lock.
bool blocks_commit(struct blocks *blocks, size_t block_count);
// Where blocks_take would start such a run.
size_t blocks_find(struct blocks *blocks, size_t least);
bool blocks_could_take(struct blocks *blocks, const struct map *map, size_t count);

// The lowest free run of at least `least` blocks, cut to `most`. If `dirty` is given, it is set to
// the leading number of blocks that may not be zero.
struct block_run blocks_take(struct blocks *blocks, const struct map *map, size_t least,
                             size_t most, size_t *dirty);
void blocks_give(struct blocks *blocks, struct block_run run);

// Giving memory back takes three steps, so that the slow one needs no lock: borrow the highest
// free run that holds memory, discard it, and return it.
struct block_run blocks_borrow_idle(struct blocks *blocks, size_t below, size_t most);
void blocks_discard(const struct map *map, struct block_run run);
void blocks_return_discarded(struct blocks *blocks, struct block_run run);
// All three at once, until no more than `count` blocks hold memory, or no free one does.
void blocks_discard_down_to(struct blocks *blocks, const struct map *map, size_t count);
// Closes the chunk that starts at `block`, if it can be. Nothing may be touching it.
void blocks_close(struct blocks *blocks, const struct map *map, size_t block);
// The same for what was committed ahead of `top`.
void blocks_close_ahead(struct blocks *blocks);
// How many free blocks have held memory, unused, ever since the last call.
size_t blocks_restart_idle_count(struct blocks *blocks);
// The kernel would fill small gaps in again to make huge pages, so they are off until the heap next
// grows. Every free block under `touched_bytes` or the top is then taken to hold memory.
void blocks_stop_huge_pages(struct blocks *blocks, const struct map *map, size_t touched_bytes);
