// control.c: what System.GC offers to ask of the collector.
#include "embed/embed.h"

// Memory outside the heap starts a collection when it has grown by half of all that is held.
#define LEAST_PRESSURE_BYTES (16 * MB)

static void *collect_now(struct thread *thread, void *request)
{
    collect_on_request(core_of(thread), *(const struct request *)request);
    return NULL;
}

void gari_collect(gari_thread *t, int generation, unsigned flags)
{
    struct thread *thread = thread_of(t, __func__);
    if (generation < 0 || flags >= 2 * GARI_AGGRESSIVE)
        misuse(thread,
               "gari_collect: give a generation from 0 to 2 and flags such as GARI_FORCED, "
               "not %d and %#x",
               generation, flags);
    struct request request = {
        .generation = (unsigned)min_size((size_t)generation, OLDEST_GENERATION),
        .reason = REASON_REQUESTED,
        .optional = flags & GARI_OPTIMIZED,
        .background = flags & GARI_BACKGROUND,
        .compact = flags & (GARI_COMPACT | GARI_AGGRESSIVE),
        .aggressive = flags & GARI_AGGRESSIVE,
    };
    thread_call(thread, collect_now, &request);
}

gari_status gari_set_heap_limit(gari_heap *heap, size_t bytes)
{
    if (!heap_set_limit(heap->core, bytes))
        return GARI_E_NO_ROOM;
    STORE(&heap->limit_bytes, LOAD(&heap->core->limit_bytes, RELAXED), RELAXED);
    STORE(&heap->reserve_tried_at, 0, RELAXED);
    return GARI_OK;
}

void gari_set_latency(gari_heap *heap, gari_latency latency)
{
    static const enum preference preferences[] = {[GARI_INTERACTIVE] = PREFER_BALANCE,
                                                  [GARI_BATCH] = PREFER_THROUGHPUT,
                                                  [GARI_LOW_LATENCY] = PREFER_SHORT_PAUSES};
    if ((size_t)latency >= LENGTH(preferences))
        fatal("gari_set_latency: %d is not a gari_latency", (int)latency);
    STORE(&heap->core->wishes.preference, preferences[latency], RELAXED);
}

void gari_add_memory_pressure(gari_thread *t, size_t bytes)
{
    gari_heap *heap = thread_of(t, __func__)->heap;
    const size_t total = FETCH_ADD(&heap->pressure_bytes, bytes, RELAXED) + bytes;
    const size_t added = FETCH_ADD(&heap->new_pressure_bytes, bytes, RELAXED) + bytes;
    const size_t held = excess(total, added) + heap_used_bytes(heap->core);
    if (added >= max_size(LEAST_PRESSURE_BYTES, held / 2) && !heap_is_marking(heap->core) &&
        !reprieve_is_active(&heap->core->reprieve))
        gari_collect(t, GARI_MAX_GENERATION, GARI_BACKGROUND);
}

void gari_remove_memory_pressure(gari_thread *t, size_t bytes)
{
    struct thread *thread = thread_of(t, __func__);
    const size_t total = FETCH_SUB(&thread->heap->pressure_bytes, bytes, RELAXED);
    if (bytes > total)
        misuse(thread, "gari_remove_memory_pressure: %zu bytes, but only %zu were added", bytes,
               total);
}

static void *begin_reprieve(struct thread *thread, void *bytes)
{
    return (void *)(uintptr_t)reprieve_begin(core_of(thread), (uintptr_t)bytes, true);
}

gari_status gari_no_gc_begin(gari_thread *t, size_t bytes)
{
    static const gari_status statuses[] = {[REPRIEVE_GRANTED] = GARI_OK,
                                           [REPRIEVE_NO_ROOM] = GARI_E_NO_ROOM,
                                           [REPRIEVE_TOO_LARGE] = GARI_E_NO_ROOM,
                                           [REPRIEVE_IN_PROGRESS] = GARI_E_STATE};
    return statuses[(uintptr_t)thread_call(thread_of(t, __func__), begin_reprieve, (void *)bytes)];
}

gari_status gari_no_gc_end(gari_thread *t)
{
    const enum reprieve_state state = reprieve_end(core_of(thread_of(t, __func__)));
    return state == REPRIEVE_ACTIVE ? GARI_OK
           : state == REPRIEVE_NONE ? GARI_E_STATE
                                    : GARI_E_COLLECTED;
}
