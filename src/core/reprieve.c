// reprieve.c: see reprieve.h.
#include "core/collect.h"
#include "core/heap.h"
#include "core/mutator.h"

// Threads take the nursery in pieces, so the heap's count runs ahead of the program's own.
#define COUNTING_SLACK_BYTES MB
#define SLACK_PER_CONTEXT_BYTES (40 * KB)

static bool has_room(struct heap *heap, uint64_t bytes)
{
    // Regions are not filled to the last byte.
    return bytes + bytes / 8 + mutator_most_spare_bytes(heap) <= heap_room_bytes(heap);
}

static enum reprieve_answer make_room(struct heap *heap, uint64_t bytes, bool may_collect_all)
{
    if (reprieve_is_active(&heap->reprieve))
        return REPRIEVE_IN_PROGRESS;
    const size_t limit_bytes = LOAD(&heap->limit_bytes, RELAXED);
    if (bytes > (limit_bytes ? limit_bytes : heap_machine(heap).total_bytes))
        return REPRIEVE_TOO_LARGE;
    // A background mark could not end without a pause.
    struct plan plan = {METHOD_YOUNG, REASON_REQUESTED, GENERATION_1, .exact = true,
                        .abandon_marking = true};
    collect_pause(heap, &plan, NULL);
    if (!has_room(heap, bytes) && may_collect_all) {
        plan = policy_plan_for_room(POLICY_EFFORT_COUNT - 1);
        collect_pause(heap, &plan, NULL);
    }
    return has_room(heap, bytes) ? REPRIEVE_GRANTED : REPRIEVE_NO_ROOM;
}

enum reprieve_answer reprieve_begin(struct heap *heap, uint64_t bytes, bool may_collect_all)
{
    struct reprieve *reprieve = &heap->reprieve;
    const bool entered = collect_lock(heap);
    const enum reprieve_answer answer = make_room(heap, bytes, may_collect_all);
    if (answer == REPRIEVE_GRANTED) {
        STORE(&reprieve->start_bytes, LOAD(&heap->allocated_bytes, RELAXED), RELAXED);
        STORE(&reprieve->bytes, bytes, RELAXED);
        STORE(&reprieve->state, REPRIEVE_ACTIVE, RELEASE);
    }
    collect_unlock(heap, entered);
    return answer;
}

static void drop_alarm(struct heap *heap)
{
    if (EXCHANGE(&heap->reprieve.alarm_bytes, 0, ACQ_REL) > 0)
        host_reprieve_alarm(heap, false);
}

enum reprieve_state reprieve_end(struct heap *heap)
{
    const enum reprieve_state state = EXCHANGE(&heap->reprieve.state, REPRIEVE_NONE, ACQ_REL);
    drop_alarm(heap);
    return state;
}

void reprieve_cut_short(struct heap *heap, enum reprieve_state cause)
{
    enum reprieve_state active = REPRIEVE_ACTIVE;
    if (COMPARE_EXCHANGE(&heap->reprieve.state, &active, cause))
        drop_alarm(heap);
}

bool reprieve_covers(struct heap *heap, size_t bytes)
{
    struct reprieve *reprieve = &heap->reprieve;
    const uint64_t used = excess(LOAD(&heap->allocated_bytes, RELAXED) + bytes,
                                 LOAD(&reprieve->start_bytes, RELAXED));
    const uint64_t alarm_bytes = LOAD(&reprieve->alarm_bytes, RELAXED);
    if (alarm_bytes > 0 && used > alarm_bytes && EXCHANGE(&reprieve->alarm_bytes, 0, ACQ_REL) > 0)
        host_reprieve_alarm(heap, true);
    return used <= LOAD(&reprieve->bytes, RELAXED) + COUNTING_SLACK_BYTES +
                       LOAD(&heap->context_count, RELAXED) * SLACK_PER_CONTEXT_BYTES;
}
