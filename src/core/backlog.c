// backlog.c: the part of finalizers.h that keeps garbage from outrunning the finalizer.
#include "core/heap.h"

#define LOOK_EVERY_NS (100 * MICROSECOND)
#define LONGEST_LOOK_NS (20 * MILLISECOND) // After a longer one, the whole process may have stood.
#define BRIEF_PATIENCE_NS (50 * MILLISECOND)
#define LONG_PATIENCE_NS (2 * SECOND)
#define USUAL_BACKLOG_BYTES (32 * MB)

enum { LIMIT_PARTS = 8 };

void finalizers_weigh_backlog(struct heap *heap, size_t ready_before, size_t bytes)
{
    struct finalizers *finalizers = &heap->finalizers;
    const size_t ready = finalizers_ready_count(heap);
    const size_t backlog_bytes = ready_before * finalizers->bytes_per_ready + bytes;
    const size_t most_bytes = min_size(max_size(USUAL_BACKLOG_BYTES, heap->policy.headroom_bytes),
                                       (heap->blocks.limit_count << BLOCK_SHIFT) / LIMIT_PARTS);
    finalizers->bytes_per_ready = backlog_bytes / ready + 1;
    STORE(&finalizers->most_ready,
          backlog_bytes > most_bytes ? most_bytes / finalizers->bytes_per_ready + 1 : 0, RELAXED);
}

// Gives up if the finalizer makes no progress: it may be waiting for the caller.
static void wait_for_backlog(struct heap *heap, size_t most, bool briefly)
{
    struct finalizers *finalizers = &heap->finalizers;
    const uint64_t patience_ns = briefly ? BRIEF_PATIENCE_NS : LONG_PATIENCE_NS;
    uint64_t *stuck_at_count = briefly ? &finalizers->slow_at_count : &finalizers->stuck_at_count;
    uint64_t count = LOAD(&finalizers->taken_count, RELAXED);
    if (finalizers_ready_count(heap) <= most ||
        LOAD(&finalizers->finalizing_thread, RELAXED) == os_thread_id() ||
        LOAD(stuck_at_count, RELAXED) == count + 1)
        return;

    const bool entered = host_enter_blocking(heap);
    uint64_t waited_ns = 0;
    for (uint32_t never = 0; finalizers_ready_count(heap) > most;) {
        const uint64_t start_ns = os_now_ns();
        os_wait(&never, 0, LOOK_EVERY_NS);
        waited_ns += min_size(os_now_ns() - start_ns, LONGEST_LOOK_NS);
        const uint64_t latest_count = LOAD(&finalizers->taken_count, RELAXED);
        if (latest_count != count) {
            count = latest_count;
            waited_ns = 0;
        } else if (waited_ns > patience_ns) {
            STORE(stuck_at_count, count + 1, RELAXED);
            STORE(&finalizers->most_ready, 0, RELAXED);
            break;
        }
    }
    host_leave_blocking(heap, entered);
}

void finalizers_wait(struct heap *heap)
{
    wait_for_backlog(heap, 0, !heap->finalizers.has_thread);
}

// Two are finalized for each that is made, so the backlog shrinks while the program keeps moving.
void finalizers_throttle(struct heap *heap)
{
    const size_t most = LOAD(&heap->finalizers.most_ready, RELAXED);
    if (most == 0)
        return;
    const size_t ready = finalizers_ready_count(heap);
    if (ready > most)
        wait_for_backlog(heap, ready - 2, true);
    else
        STORE(&heap->finalizers.most_ready, 0, RELAXED);
}
