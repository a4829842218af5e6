// recorder.c: a .NET profiler that lists what it is told about collections, for Following.cs.
//
// RECORDER=basic asks only for starts, ends and bounds, which leaves background collections on.
// Slot numbers are those of the runtime's corprof.idl. Callbacks come with the world stopped.
#include "cli/profiler_shell.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INFO_GET_GENERATION_BOUNDS = 54, INFO_SET_EVENT_MASK_2 = 82, INFO_ENUMERATE_OBJECTS = 114 };
enum {
    CALLBACK_MOVED = 49,
    CALLBACK_STARTED = 73,
    CALLBACK_SURVIVING = 74,
    CALLBACK_FINISHED = 75,
    CALLBACK_FINALIZABLE_QUEUED = 76,
};
enum { MONITOR_GC = 0x80, HIGH_BASIC_GC = 0x10 };
enum { MOST_NOTES = 1 << 24, MOST_BOUNDS = 1 << 16, OLDEST_GENERATION = 2 };

// As in Support/Follower.cs.
enum note_kind { STARTED, BOUNDS_BEFORE, MOVED, SURVIVING, BOUNDS_AFTER, FINISHED, QUEUED };
struct note {
    uint64_t kind, start, length;
    uint64_t value; // A generation, or a new start.
};

struct bounds {
    int generation;
    uintptr_t start, length, reserved_length;
};

static struct com_object *info;
static struct note notes[MOST_NOTES];
static size_t note_count;

static void note(enum note_kind kind, uint64_t start, uint64_t length, uint64_t value)
{
    if (note_count == MOST_NOTES)
        abort();
    notes[note_count++] = (struct note){kind, start, length, value};
}

static void note_bounds(enum note_kind kind)
{
    typedef hresult (*get_bounds)(struct com_object *, uint32_t, uint32_t *, struct bounds *);
    static struct bounds bounds[MOST_BOUNDS];
    uint32_t count = 0;
    if (((get_bounds)info->methods[INFO_GET_GENERATION_BOUNDS])(info, MOST_BOUNDS, &count,
                                                                bounds) != S_OK ||
        count > MOST_BOUNDS)
        abort();
    for (uint32_t i = 0; i < count; i++)
        note(kind, bounds[i].start, bounds[i].length, (uint64_t)bounds[i].generation);
}

static hresult started(struct com_object *self, int generation_count, const int collected[])
{
    (void)self, (void)generation_count;
    note(STARTED, 0, 0, collected[OLDEST_GENERATION] ? OLDEST_GENERATION : collected[1] != 0);
    note_bounds(BOUNDS_BEFORE);
    return S_OK;
}

static hresult finished(void)
{
    note_bounds(BOUNDS_AFTER);
    note(FINISHED, 0, 0, 0);
    return S_OK;
}

static hresult moved(struct com_object *self, uint32_t count, const uintptr_t starts[],
                     const uintptr_t new_starts[], const uint32_t lengths[])
{
    (void)self;
    for (uint32_t i = 0; i < count; i++)
        note(MOVED, starts[i], lengths[i], new_starts[i]);
    return S_OK;
}

static hresult surviving(struct com_object *self, uint32_t count, const uintptr_t starts[],
                         const uint32_t lengths[])
{
    (void)self;
    for (uint32_t i = 0; i < count; i++)
        note(SURVIVING, starts[i], lengths[i], starts[i]);
    return S_OK;
}

static hresult queued(struct com_object *self, uint32_t is_critical, uintptr_t object)
{
    (void)self;
    note(QUEUED, object, 0, is_critical);
    return S_OK;
}

static hresult initialize(struct com_object *self, struct com_object *runtime_info)
{
    (void)self;
    typedef hresult (*set_event_mask)(struct com_object *, uint32_t, uint32_t);
    const char *mode = getenv("RECORDER");
    const int basic = mode && strcmp(mode, "basic") == 0;
    info = runtime_info;
    return ((set_event_mask)info->methods[INFO_SET_EVENT_MASK_2])(info, basic ? 0 : MONITOR_GC,
                                                                  basic ? HIGH_BASIC_GC : 0);
}

void profiler_set_callbacks(method methods[CALLBACK_SLOTS])
{
    methods[CALLBACK_INITIALIZE] = (method)initialize;
    methods[CALLBACK_MOVED] = (method)moved;
    methods[CALLBACK_STARTED] = (method)started;
    methods[CALLBACK_SURVIVING] = (method)surviving;
    methods[CALLBACK_FINISHED] = (method)finished;
    methods[CALLBACK_FINALIZABLE_QUEUED] = (method)queued;
}

// The caller is in cooperative mode, so no collection is under way.
__attribute__((visibility("default"))) size_t recorder_notes(const struct note **first);

size_t recorder_notes(const struct note **first)
{
    *first = notes;
    return note_count;
}

struct census {
    uintptr_t type;
    int count, sleep_at_count;
};

static int count_object(const uintptr_t *object, struct census *census)
{
    if (*object == census->type && ++census->count == census->sleep_at_count)
        sleep(2); // A helper looks for work twice a second.
    return 1;
}

// Walks the heap between collections, which .NET 9 was the first to allow. Negative on failure.
__attribute__((visibility("default"))) int recorder_count(uintptr_t type, int sleep_at_count);

int recorder_count(uintptr_t type, int sleep_at_count)
{
    typedef hresult (*enumerate)(struct com_object *, int (*)(const uintptr_t *, struct census *),
                                 struct census *);
    struct census census = {type, 0, sleep_at_count};
    const hresult result =
        ((enumerate)info->methods[INFO_ENUMERATE_OBJECTS])(info, count_object, &census);
    return result == S_OK ? census.count : -1;
}
