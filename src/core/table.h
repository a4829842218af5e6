// table.h: an array whose address never changes: reserved whole, committed as it grows.
#pragma once
#include "core/base.h"
#include "os/os.h"

struct table {
    char *start;
    size_t reserved_bytes, committed_bytes;
};

// Returns the start, or NULL if the address space cannot be had.
static inline void *table_reserve(struct table *table, size_t bytes)
{
    bytes = round_up(bytes, OS_GRAIN_BYTES);
    *table = (struct table){os_reserve(bytes), bytes, 0};
    return table->start;
}

static inline void table_free(struct table *table)
{
    if (table->start)
        os_unreserve(table->start, table->reserved_bytes);
    *table = (struct table){0};
}

// Zeroes a table that no other thread is using. It must be grown again before its next use.
static inline void table_clear(struct table *table)
{
    if (OS_CHARGES_COMMIT) {
        os_decommit(table->start, table->committed_bytes);
        table->committed_bytes = 0;
    } else {
        os_discard(table->start, table->committed_bytes);
    }
}

// Makes the first `bytes` usable, and about `extra` more if they are not yet. New memory is zero.
static inline bool table_grow_with(struct table *table, size_t bytes, size_t extra)
{
    if (LIKELY(bytes <= table->committed_bytes))
        return true;
    if (bytes > table->reserved_bytes)
        return false;
    bytes = min_size(round_up(bytes + extra, OS_GRAIN_BYTES), table->reserved_bytes);
    if (!os_commit(table->start + table->committed_bytes, bytes - table->committed_bytes))
        return false;
    table->committed_bytes = bytes;
    return true;
}

static inline bool table_grow(struct table *table, size_t bytes)
{
    return table_grow_with(table, bytes, bytes / 4);
}

// The same for a table that may move when it outgrows its reservation, or has none yet.
static inline bool table_grow_or_move(struct table *table, size_t bytes)
{
    if (LIKELY(bytes <= table->reserved_bytes))
        return table_grow(table, bytes);
    struct table larger;
    if (!table_reserve(&larger, 2 * bytes) || !table_grow(&larger, bytes)) {
        table_free(&larger);
        return false;
    }
    if (table->start)
        memcpy(larger.start, table->start, table->committed_bytes);
    table_free(table);
    *table = larger;
    return true;
}
