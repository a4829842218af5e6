// pause.c: see pause.h.
#include "dotnet/pause.h"

#include "dotnet/debugger.h"
#include "dotnet/events.h"

// Written by the thread that stopped the world.
static struct {
    const struct tracer *tracer; // While the runtime may ask what survived.
    unsigned condemned;
    uint32_t scan_number;
    size_t thread_count;
    bool is_gathering;
} current;

static void set_barrier(enum barrier_operation operation)
{
    const struct map *map = &dotnet.heap->map;
    const uintptr_t base = (uintptr_t)map->base;
    struct barrier_arguments arguments = {
        .operation = operation,
        .is_suspended = true,
        .cards = (uintptr_t)map->cards - (base >> CARD_BYTE_SHIFT),
        .bundles = (uintptr_t)map->bundles - (base >> BUNDLE_SHIFT),
        .lowest = map->base,
        .highest = map->base + map->bytes,
        .ephemeral_low = map->base,
        .ephemeral_high = map->base + map->bytes,
        .write_watch =
            operation == BARRIER_WATCH_ON ? (uintptr_t)map->watch - (base >> PAGE_SHIFT) : 0,
        .region_ages = (uintptr_t)map->ages - (base >> BLOCK_SHIFT),
        .region_shift = BLOCK_SHIFT,
        .bitwise_cards = true,
    };
    RUNTIME(StompWriteBarrier, &arguments);
}

int32_t pause_install_barrier(SELF)
{
    dotnet_layout.filler_type = RUNTIME(GetFreeObjectMethodTable);
    set_barrier(BARRIER_INITIALIZE);
    RUNTIME(DiagUpdateGenerationBounds); // Or a profiler that asks for them gets an error.
    return HRESULT_OK;
}

void host_watch_stores(UNUSED struct heap *heap, bool on)
{
    set_barrier(on ? BARRIER_WATCH_ON : BARRIER_WATCH_OFF);
}

bool host_enter_blocking(UNUSED struct heap *heap)
{
    return RUNTIME(EnablePreemptiveGC);
}

void host_leave_blocking(UNUSED struct heap *heap, bool entered)
{
    if (entered)
        RUNTIME(DisablePreemptiveGC);
}

void host_stop_world(UNUSED struct heap *heap)
{
    RUNTIME(SuspendEE, SUSPEND_FOR_COLLECTION);
    debugger_pause_begins();
    if (dotnet.is_native_aot)
        handles_find_young_values(dotnet.heap); // [aot.direct-values]
}

void host_start_world(UNUSED struct heap *heap)
{
    debugger_pause_ends();
    RUNTIME(RestartEE, true);
    events_world_restarted();
    // Wakes the finalizer thread only if the runtime has chores that waited for a collection, such
    // as freeing the code of unloaded assemblies.
    RUNTIME(EnableFinalization, false);
}

struct context_visit {
    void (*visit)(struct heap *, struct context *);
};

static void visit_context(struct alloc_context *context, void *state)
{
    current.thread_count++;
    ((const struct context_visit *)state)->visit(dotnet.heap, &context->core);
}

void host_each_context(UNUSED struct heap *heap, void (*visit)(struct heap *, struct context *))
{
    current.thread_count = 0;
    RUNTIME(GcEnumAllocContexts, visit_context, &(struct context_visit){visit});
}

size_t host_prepare_roots(UNUSED struct heap *heap)
{
    // A new context holds zero, and must not look as if it had been scanned.
    current.scan_number = current.scan_number == UINT32_MAX ? 1 : current.scan_number + 1;
    current.is_gathering = true;
    return current.thread_count;
}

bool pause_claims_stack(SELF, struct alloc_context *context)
{
    // A heap dump scans the stacks again, after the collection has.
    return !current.is_gathering ||
           EXCHANGE(&context->scanned_in, current.scan_number, RELAXED) != current.scan_number;
}

// Some slots are the stack walker's own variables, and are gone by the time they could be updated.
// They lie between this call's frame and the scan context, which is in host_scan_roots's frame.
static void add_root(struct object **slot, struct scan_context *scan, uint32_t flags)
{
    const bool transient = (uintptr_t)slot > (uintptr_t)__builtin_frame_address(0) &&
                           (uintptr_t)slot < (uintptr_t)scan;
    roots_add(
        dotnet.heap, (unsigned)scan->thread_number, transient ? NULL : (void **)slot, (char *)*slot,
        (flags & SCAN_INTERIOR ? ROOT_INTERIOR : 0) | (flags & SCAN_PINNED ? ROOT_PINNED : 0));
}

static struct scan_context scan_context_for(unsigned worker)
{
    return (struct scan_context){
        .thread_number = (int)worker,
        .thread_count = (int)dotnet.heap->crew.size,
        .promotion = true,
    };
}

void host_scan_roots(UNUSED struct heap *heap, unsigned worker)
{
    struct scan_context scan = scan_context_for(worker);
    RUNTIME(GcScanRoots, add_root, (int)current.condemned, OLDEST_GENERATION, &scan);
    if (worker == 0)
        events_stacks_scanned();
}

// Whatever a COM reference tracker holds is a root, unless the runtime is told of generation 2. A
// background mark that began with those roots would never free a cycle through native objects.
void host_trace_begins(UNUSED struct heap *heap, unsigned generation, unsigned rooted_generation)
{
    current.condemned = generation;
    RUNTIME(GcStartWork, (int)rooted_generation, OLDEST_GENERATION);
    RUNTIME(BeforeGcScanRoots, (int)generation, false, false);
}

void host_trace_ends(UNUSED struct heap *heap, unsigned rooted_generation)
{
    current.is_gathering = false;
    RUNTIME(GcDone, (int)rooted_generation);
}

void host_after_strong_tracing(UNUSED struct heap *heap, const struct tracer *tracer)
{
    struct scan_context scan = scan_context_for(0);
    events_strong_tracing_done(tracer);
    current.tracer = tracer;
    RUNTIME(AfterGcScanRoots, (int)current.condemned, OLDEST_GENERATION, &scan);
    current.tracer = NULL;
}

bool pause_is_promoted(SELF, struct object *object)
{
    return !current.tracer || !object || current.tracer->survivor(dotnet.heap, object);
}

static void update_sync_block(struct object **slot, UNUSED uintptr_t *extra, UNUSED uintptr_t scan,
                              uintptr_t tracer)
{
    *slot = ((const struct tracer *)tracer)->survivor(dotnet.heap, *slot);
}

// Below generation 2 the runtime visits only the entries that pause_is_ephemeral picks out.
void host_update_weak_roots(UNUSED struct heap *heap, const struct tracer *tracer)
{
    struct scan_context scan = scan_context_for(0);
    const unsigned condemned = current.condemned;
    current.condemned = tracer->whole ? OLDEST_GENERATION : GENERATION_1;
    RUNTIME(SyncBlockCacheWeakPtrScan, update_sync_block, (uintptr_t)&scan, (uintptr_t)tracer);
    current.condemned = condemned;
    events_weak_tracing_done(tracer);
}

bool pause_is_ephemeral(SELF, const struct object *object)
{
    return map_flags(&dotnet.heap->map, object) & BLOCK_YOUNGER;
}

unsigned pause_condemned_generation(SELF)
{
    return current.condemned;
}

// The runtime reads only the first word, which in the object itself may carry a tag.
struct object *host_hidden_reference(const struct host_type *type)
{
    return RUNTIME(GetLoaderAllocatorObjectForGC, (const struct object *)&type);
}

bool host_is_held(struct object *object)
{
    return RUNTIME(RefCountedHandleCallbacks, object);
}

enum finalization host_judge_finalizable(struct object *object)
{
    if (RUNTIME(EagerFinalized, object)) // This is how a WeakReference frees its handle.
        return FINALIZE_NOT;
    if (*header_of(object) & HEADER_FINALIZER_SUPPRESSED) {
        *header_of(object) &= ~HEADER_FINALIZER_SUPPRESSED; // It may yet be resurrected.
        return FINALIZE_NOT;
    }
    const bool critical = host_type(object)->flags & dotnet_layout.critical_finalizer_flag;
    events_note_finalizable(object, critical);
    return critical ? FINALIZE_CRITICAL : FINALIZE_ORDINARY;
}

void host_wake_finalizer(UNUSED struct heap *heap)
{
    RUNTIME(EnableFinalization, true);
}
