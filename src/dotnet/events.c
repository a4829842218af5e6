// events.c: see events.h.
#include "dotnet/events.h"

#include "dotnet/following.h"
#include "dotnet/histories.h"
#include "dotnet/listeners.h"
#include "dotnet/notices.h"
#include "dotnet/walks.h"

enum { START_BLOCKING, START_BACKGROUND, START_FOREGROUND };
enum { MARK_STACKS, MARK_READY_QUEUE, MARK_HANDLES, MARK_OLDER, MARK_NEWLY_READY = 7 };

// Under the collector's lock.
static struct {
    const struct report *blocking; // While one runs.
    struct account account;        // Of the running trace.
    size_t strong_bytes;
    bool awaits_weak_tracing;
    bool background_ended; // In this pause.
} current;

// A trace that follows objects is told what a profiler would be.
static unsigned traced_generation(const struct report *report)
{
    return listeners_want(LISTENING_SURVIVAL) ? following_generation(report) : report->generation;
}

static void fire_range(UNUSED void *state, int generation, char *start, char *end,
                       char *reserved_end)
{
    FIRE(GCGenerationRange, (uint8_t)generation, start, (uint64_t)(end - start),
         (uint64_t)(reserved_end - start));
}

static void fire_ranges(void)
{
    if (listeners_want(LISTENING_SURVIVAL))
        walks_generations(NULL, fire_range, NULL);
}

static void fire_start(const struct heap *heap, const struct report *report)
{
    const bool background = report->kind == REPORT_BACKGROUND;
    const bool foreground =
        report->kind == REPORT_YOUNG && heap_is_marking(heap) && !report->plan.abandon_marking;
    if (background || !report->plan.begin_marking)
        FIRE(GCTriggered, histories_reason(report));
    FIRE(GCStart, (uint32_t)report->index, traced_generation(report), histories_reason(report),
         background   ? START_BACKGROUND
         : foreground ? START_FOREGROUND
                      : START_BLOCKING);
}

static void fire_end(const struct report *report)
{
    const struct generation_size *after = report->after;
    const size_t *survived = report->survived_bytes_of;
    histories_fire(report, &current.account);
    FIRE(GCEnd, (uint32_t)report->index, traced_generation(report));
    FIRE(GCHeapStats, after[0].bytes, survived[0], after[1].bytes, survived[1], after[2].bytes,
         survived[2], after[3].bytes, survived[3], after[4].bytes, survived[4],
         current.account.finalizable_bytes, current.account.finalizable_count,
         (uint32_t)report->pin_count, RUNTIME(GetActiveSyncBlockCount),
         (uint32_t)LOAD(&dotnet.heap->handles.count, RELAXED));
}

static bool fires_pins(const struct report *report)
{
    return listeners_want(LISTENING_DETAILS) && report->kind != REPORT_BACKGROUND &&
           report->plan.method != METHOD_UNTRACED;
}

static void fire_pinned_handle(UNUSED struct heap *heap, struct handle *handle, UNUSED void *state)
{
    FIRE(PinObjectAtGCTime, handle->object, &handle->object);
}

static void fire_pinned_root(UNUSED struct heap *heap, struct root *root, UNUSED const void *state)
{
    if (root->flags & ROOT_PINNED)
        FIRE(PinObjectAtGCTime, root->object, (struct object **)root->slot);
}

// The runtime reads a pinned object's type, which it cannot do in the midst of a collection. So
// handles are told of before they have aged, and stacks once the collection is over.
void host_collection_begins(struct heap *heap, const struct report *report)
{
    current.account = (struct account){.start_ns = report->start_ns};
    current.blocking = report->kind == REPORT_BACKGROUND ? NULL : report;
    following_ask(heap);
    if (listeners_want(LISTENING_COLLECTIONS))
        fire_start(heap, report);
    fire_ranges();
    if (fires_pins(report))
        handles_each(heap, report->kind == REPORT_FULL, HANDLE_BIT(HANDLE_PINNED),
                     fire_pinned_handle, NULL);
    notices_collection_begins(report);
    RUNTIME(DiagGCStart, (int)following_generation(report), report->reason == REASON_REQUESTED);
    following_collection_begins(report);
}

void host_collection_ends(struct heap *heap, const struct report *report)
{
    const bool background = report->kind == REPORT_BACKGROUND;
    if (fires_pins(report))
        roots_each(heap, fire_pinned_root, NULL);
    following_collection_ends(report);
    notices_collection_ends(report);
    RUNTIME(DiagGCEnd, report->index, (int)following_generation(report),
            (int)histories_reason(report), background);
    fire_ranges();
    current.blocking = NULL;
    current.background_ended = background && !report->abandoned;
    if (current.background_ended)
        return;
    if (listeners_want(LISTENING_COLLECTIONS))
        fire_end(report);
    current.account = (struct account){.start_ns = report->end_ns};
}

void events_world_restarted(void)
{
    if (current.background_ended && listeners_want(LISTENING_COLLECTIONS))
        fire_end(&dotnet.heap->background.report);
    current.background_ended = false;
    current.account = (struct account){0};
}

static bool fires_marks(void)
{
    return listeners_want(LISTENING_COLLECTIONS) && current.blocking &&
           current.blocking->plan.method != METHOD_UNTRACED;
}

// Tools take each mark's time from the one before, and expect all of these.
void events_stacks_scanned(void)
{
    if (!fires_marks())
        return;
    FIRE(GCMarkWithType, 0, MARK_STACKS, 0);
    FIRE(GCMarkWithType, 0, MARK_READY_QUEUE, 0);
    if (current.blocking->kind == REPORT_YOUNG)
        FIRE(GCMarkWithType, 0, MARK_HANDLES, 0);
}

// One trace runs from all the roots at once, so the last kind of root gets all its bytes.
void events_strong_tracing_done(const struct tracer *tracer)
{
    current.awaits_weak_tracing = listeners_want(LISTENING_COLLECTIONS);
    if (!current.awaits_weak_tracing)
        return;
    current.account.strong_end_ns = os_now_ns();
    current.strong_bytes = tracer->kept_bytes(dotnet.heap);
    if (fires_marks())
        FIRE(GCMarkWithType, 0, current.blocking->kind == REPORT_YOUNG ? MARK_OLDER : MARK_HANDLES,
             current.strong_bytes);
}

void events_note_finalizable(struct object *object, bool critical)
{
    current.account.finalizable_count++;
    following_note_finalizable(object, critical);
}

// A full collection comes here again when it moves what it has marked.
void events_weak_tracing_done(const struct tracer *tracer)
{
    if (!current.awaits_weak_tracing)
        return;
    current.awaits_weak_tracing = false;
    current.account.weak_end_ns = os_now_ns();
    current.account.finalizable_bytes = tracer->kept_bytes(dotnet.heap) - current.strong_bytes;
    if (fires_marks())
        FIRE(GCMarkWithType, 0, MARK_NEWLY_READY, current.account.finalizable_bytes);
}
