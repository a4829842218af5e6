// prefault.c: see prefault.h.
#include "core/heap.h"

enum {
    STEP_BYTES = OS_HUGE_PAGE_BYTES,
    FROM_BYTES = 16 << 20, // What is touched ahead may never be used, so small heaps go without.
    MOST_AHEAD_BYTES = 16 << 20,
    SMALL_PAGE_STRETCH_BYTES = 64 << 20,
};
#define SLOW_STEP_NS MILLISECOND

void prefault_note_growth(struct heap *heap)
{
    const size_t top = heap->blocks.top << BLOCK_SHIFT;
    const size_t wanted = round_up(top + min_size(top / 16, MOST_AHEAD_BYTES), STEP_BYTES);
    if (wanted <= heap->prefault.wanted_bytes || top < FROM_BYTES || heap->crew.size == 1 ||
        wanted >> BLOCK_SHIFT > heap->blocks.limit_count / 4 * 3)
        return;
    STORE(&heap->prefault.wanted_bytes, wanted, RELEASE);
    crew_wake(&heap->crew, CREW_MOST_WORKERS);
}

bool prefault_is_wanted(const struct heap *heap)
{
    return LOAD(&heap->prefault.done_bytes, ACQUIRE) < LOAD(&heap->prefault.wanted_bytes, ACQUIRE);
}

// The program may be using the memory already, so the write must change nothing.
__attribute__((no_sanitize("thread"))) static void touch(void *start, size_t bytes)
{
    const size_t page_bytes = os_page_bytes();
    for (size_t offset = 0; offset < bytes; offset += page_bytes)
        FETCH_ADD((volatile uintptr_t *)((char *)start + offset), 0, RELAXED);
}

bool prefault_step(struct heap *heap)
{
    struct prefault *prefault = &heap->prefault;
    // Read once: chunks may have been closed if nothing was wanted for a while before a later read.
    const size_t wanted = LOAD(&prefault->wanted_bytes, ACQUIRE);
    if (prefault->done_bytes >= wanted)
        return false;
    const struct map *map = &heap->map;
    // Memory below the top has been touched, or is a large object's and may never be.
    const size_t top = round_up(LOAD(&heap->blocks.top, RELAXED) << BLOCK_SHIFT, STEP_BYTES);
    const size_t at = max_size(prefault->done_bytes, top);
    STORE(&prefault->done_bytes, at, RELEASE);
    if (at >= wanted)
        return false;

    // Well ahead, since a commit by the program would have to wait for a fault taken here.
    const bool committed =
        blocks_commit(&heap->blocks, min_size(at + MOST_AHEAD_BYTES, map->bytes) >> BLOCK_SHIFT);
    const uint64_t start_ns = os_now_ns();
    if (committed)
        touch(map->base + at, STEP_BYTES);
    const bool slow = os_now_ns() - start_ns > SLOW_STEP_NS;
    STORE(&prefault->done_bytes, at + STEP_BYTES, RELEASE); // The chunk may now be closed.

    if (prefault->small_pages_until > 0 && at + STEP_BYTES >= prefault->small_pages_until) {
        // The kernel may now merge them at its leisure, and the mappings become one again.
        os_use_huge_pages(map->base + prefault->small_pages_from,
                          prefault->small_pages_until - prefault->small_pages_from, true);
        prefault->small_pages_until = 0;
    } else if (slow && prefault->small_pages_until == 0) {
        prefault->small_pages_from = at + STEP_BYTES;
        prefault->small_pages_until = min_size(at + SMALL_PAGE_STRETCH_BYTES, map->bytes);
        os_use_huge_pages(map->base + prefault->small_pages_from,
                          prefault->small_pages_until - prefault->small_pages_from, false);
    }
    return true;
}
