// heap.c: making and destroying a heap.
#include "core/worker.h"

enum {
    STRESS_STACK_LIMIT = 32,
    STRESS_PACKETS = 3,
    // Outside server mode a pause is short, and more workers than this cost more than they save.
    DEFAULT_MOST_WORKERS = 8,
    // Bytes of reservation for each thing that a side list has room for.
    BYTES_PER_HANDLE = 256,
    BYTES_PER_FINALIZER = 256,
    BYTES_PER_PACKET = 256 << 10,
};
#define USUAL_RESERVATION_BYTES (256 * GB)
#define MOST_RESERVATION_BYTES (1024 * GB) // Card and handle numbers have 32 bits.

static size_t reservation_bytes(const struct options *options)
{
    const size_t most_used = max_size(os_physical_bytes(), options->heap_limit_bytes);
    const size_t wanted =
        clamp_size(2 * most_used, USUAL_RESERVATION_BYTES, MOST_RESERVATION_BYTES);
    return min_size(wanted, os_address_space_left() / 2); // The program needs addresses too.
}

static bool reserve_lists(struct heap *heap)
{
    const size_t bytes = heap->map.bytes;
    const size_t packets = heap->options.stress ? STRESS_PACKETS : bytes / BYTES_PER_PACKET;
    return handles_init(&heap->handles, min_size(bytes / BYTES_PER_HANDLE, UINT32_MAX)) &&
           finalizers_init(&heap->finalizers, bytes / BYTES_PER_FINALIZER) &&
           work_pool_init(&heap->evacuation.pool, packets) &&
           work_pool_init(&heap->marking.pool, packets) && slices_init(&heap->slices) &&
           roots_init(heap);
}

static struct heap *map_heap(unsigned worker_count)
{
    const size_t bytes =
        round_up(sizeof(struct heap) + worker_count * sizeof(struct worker), OS_GRAIN_BYTES);
    struct heap *heap = os_reserve(bytes);
    if (!heap)
        return NULL;
    if (!os_commit(heap, bytes)) {
        os_unreserve(heap, bytes);
        return NULL;
    }
    heap->own_bytes = bytes;
    heap->workers = (struct worker *)(heap + 1);
    heap->crew.size = worker_count;
    return heap;
}

struct heap *heap_create(const struct heap_config *config)
{
    const size_t workers = config->options.workers
                               ? config->options.workers
                               : min_size(config->cpu_count, DEFAULT_MOST_WORKERS);
    struct heap *heap = map_heap((unsigned)clamp_size(workers, 1, CREW_MOST_WORKERS));
    if (!heap)
        return NULL;
    heap->options = config->options;
    heap->options.concurrent = heap->options.concurrent && os_enable_fence();
    heap->host = config->host;
    heap->work_stack_limit = heap->options.stress ? STRESS_STACK_LIMIT : WORK_STACK_ENTRIES;
    heap->eden.space = SPACE_EDEN;
    heap->pinned.space = SPACE_PINNED;
    heap->history.created_ns = os_now_ns();
    turnstile_open(&heap->background.turnstile);
    if (!blocks_init(&heap->blocks, &heap->map, reservation_bytes(&heap->options)) ||
        !reserve_lists(heap)) {
        heap_destroy(heap);
        return NULL;
    }
    heap_set_limit(heap, heap->options.heap_limit_bytes);
    heap->upkeep.spare_machine_bytes = heap->machine.high_load_bytes;
    heap->policy =
        policy_start(&heap->options, heap->blocks.limit_count << BLOCK_SHIFT, os_now_ns());
    heap->finalizers.has_thread = config->has_finalizer_thread;
    heap->policy.stress_state += heap->options.seed << 32;
    log_open(heap);
    return heap;
}

void heap_destroy(struct heap *heap)
{
    crew_stop(heap);
    log_close(heap);
    for (unsigned i = 0; i < heap->crew.size; i++)
        table_free(&heap->workers[i].roots.table);
    handles_destroy(&heap->handles);
    finalizers_destroy(&heap->finalizers);
    work_pool_destroy(&heap->evacuation.pool);
    work_pool_destroy(&heap->marking.pool);
    table_free(&heap->marking.opaque);
    slices_destroy(&heap->slices);
    table_free(&heap->verifier_starts);
    blocks_destroy(&heap->blocks);
    os_unreserve(heap, heap->own_bytes);
}

bool heap_set_limit(struct heap *heap, size_t limit_bytes)
{
    const struct machine machine = machine_read(&heap->options, "");
    limit_bytes = limit_bytes ? limit_bytes : machine_default_heap_limit(&machine);
    lock_acquire(&heap->lock);
    const bool fits = !limit_bytes || heap->blocks.used_count << BLOCK_SHIFT <= limit_bytes;
    if (fits) {
        heap->machine = machine;
        STORE(&heap->limit_bytes, limit_bytes, RELAXED);
        blocks_set_limit(&heap->blocks, &heap->map, limit_bytes ? limit_bytes : SIZE_MAX);
    }
    lock_release(&heap->lock);
    return fits;
}

void heap_count_lists(struct heap *heap)
{
    if (!LOAD(&heap->limit_bytes, RELAXED))
        return;
    spin_acquire(&heap->handles.lock);
    const size_t row_count = heap->handles.row_count;
    spin_release(&heap->handles.lock);
    const size_t packet_count =
        heap->evacuation.pool.committed + LOAD(&heap->marking.pool.committed, RELAXED);
    const size_t list_bytes =
        row_count * HANDLE_ROW_BYTES + heap->finalizers.room * 2 * sizeof(struct object *) +
        packet_count * sizeof(struct packet) + heap->verifier_starts.committed_bytes;
    lock_acquire(&heap->lock);
    if (heap->limit_bytes)
        blocks_set_limit(&heap->blocks, &heap->map, excess(heap->limit_bytes, list_bytes));
    lock_release(&heap->lock);
}

struct machine heap_machine(struct heap *heap)
{
    lock_acquire(&heap->lock);
    const struct machine machine = heap->machine;
    lock_release(&heap->lock);
    return machine;
}

size_t heap_room_bytes(struct heap *heap)
{
    lock_acquire(&heap->lock);
    const size_t bytes = blocks_room_bytes(&heap->blocks);
    lock_release(&heap->lock);
    return bytes;
}

size_t heap_budget_left_bytes(struct heap *heap)
{
    lock_acquire(&heap->collector_lock);
    const size_t bytes = heap->policy.nursery_bytes +
                         excess(heap->policy.headroom_bytes, LOAD(&heap->tenured_bytes, RELAXED));
    lock_release(&heap->collector_lock);
    return bytes;
}

size_t heap_used_bytes(const struct heap *heap)
{
    // An open allocator has not told its space what it took, so eden is counted apart.
    size_t bytes = LOAD(&heap->nursery_used_bytes, RELAXED) + heap->policy.carried_bytes;
    for (enum space_id id = SPACE_SURVIVOR; id < SPACE_COUNT; id++)
        bytes += LOAD(&heap->spaces[id].used_bytes, RELAXED);
    return bytes;
}

size_t heap_committed_bytes(const struct heap *heap)
{
    struct lock *lock = (struct lock *)&heap->lock;
    lock_acquire(lock);
    const size_t bytes = blocks_committed_bytes(&heap->blocks);
    lock_release(lock);
    return bytes;
}
