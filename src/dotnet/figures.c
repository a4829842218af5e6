// figures.c: see figures.h. Most callers are threads that a pause waits for, so the history holds
// still. Counts, times, budgets and the bytes in use may be asked for during a pause too, by code
// that a stale answer does not harm, such as that of GC.AddMemoryPressure.
#include "dotnet/figures.h"

enum { NS_PER_TICK = 100, NOT_IN_A_GENERATION = INT32_MAX };

static const struct history *history(void)
{
    return &dotnet.heap->history;
}

// Reading the load takes system calls, so it is done once per collection, and only if asked.
static uint64_t memory_load_bytes(const struct machine *machine)
{
    static uint64_t read_for_count, load_bytes;
    const uint64_t count = LOAD(&history()->counts[0], RELAXED);
    if (LOAD(&read_for_count, ACQUIRE) != count) {
        STORE(&load_bytes, machine_load_bytes(machine), RELAXED);
        STORE(&read_for_count, count, RELEASE);
    }
    return LOAD(&load_bytes, RELAXED);
}

void figures_memory_info(SELF, uint64_t *high_load_bytes, uint64_t *available_bytes,
                         uint64_t *load_bytes, uint64_t *heap_bytes, uint64_t *free_bytes,
                         uint64_t *committed_bytes, uint64_t *survived_bytes, uint64_t *pin_count,
                         uint64_t *ready_count, uint64_t *index, uint32_t *generation,
                         uint32_t *pause_hundredths_percent, bool *compacted, bool *concurrent,
                         uint64_t *generation_sizes, uint64_t *pauses, enum report_kind kind)
{
    const struct report *report = &history()->last[kind];
    const struct machine machine = heap_machine(dotnet.heap);
    const uint64_t limit_bytes = LOAD(&dotnet.heap->limit_bytes, RELAXED);
    *high_load_bytes = machine.high_load_bytes;
    *available_bytes = limit_bytes ? limit_bytes : machine.total_bytes;
    *load_bytes = report->index ? memory_load_bytes(&machine) : 0;
    *heap_bytes = *free_bytes = 0;
    for (size_t i = 0; i < GENERATION_ID_COUNT; i++) {
        *heap_bytes += report->after[i].bytes;
        *free_bytes += report->after[i].free_bytes;
        *generation_sizes++ = report->before[i].bytes;
        *generation_sizes++ = report->before[i].free_bytes;
        *generation_sizes++ = report->after[i].bytes;
        *generation_sizes++ = report->after[i].free_bytes;
    }
    *committed_bytes = report->committed_bytes;
    *survived_bytes = report->survived_bytes;
    *pin_count = report->pin_count;
    *ready_count = report->ready_count;
    *index = report->index;
    *generation = report->generation;
    *pause_hundredths_percent = (uint32_t)(report->paused_share * 10000);
    *compacted = report->compacted;
    *concurrent = report->kind == REPORT_BACKGROUND;
    pauses[0] = report->pause_ns[0] / NS_PER_TICK;
    pauses[1] = report->pause_ns[1] / NS_PER_TICK;
}

uint32_t figures_memory_load_percent(SELF)
{
    const struct machine machine = heap_machine(dotnet.heap);
    return (uint32_t)(memory_load_bytes(&machine) * 100 / machine.total_bytes);
}

// As in .NET, a background collection counts from its beginning.
int figures_collection_count(SELF, int generation, int background_only)
{
    if (generation < 0 || generation > OLDEST_GENERATION)
        return 0;
    const uint64_t begun_count = LOAD(&history()->begun_counts[generation], RELAXED);
    if (!background_only)
        return (int)begun_count;
    // Background collections count from their beginning here too.
    const uint64_t blocking_count = history()->counts[generation] - history()->background_count;
    return generation == OLDEST_GENERATION ? (int)(begun_count - blocking_count) : 0;
}

unsigned figures_total_collection_count(SELF)
{
    return (unsigned)figures_collection_count(self, GENERATION_0, false);
}

unsigned figures_generation_of(SELF, const struct object *object)
{
    if (!map_contains(&dotnet.heap->map, object))
        return NOT_IN_A_GENERATION;
    return (unsigned)min_size(heap_generation_of(dotnet.heap, object), OLDEST_GENERATION);
}

size_t figures_used_bytes(SELF)
{
    return excess(heap_used_bytes(dotnet.heap), report_unswept_bytes(dotnet.heap));
}

uint64_t figures_allocated_bytes(SELF)
{
    return LOAD(&dotnet.heap->allocated_bytes, RELAXED);
}

int figures_last_pause_percent(SELF)
{
    return (int)(history()->last[REPORT_ANY].recently_paused_share * 100);
}

size_t figures_generation_bytes(SELF, int generation)
{
    return (unsigned)generation < GENERATION_ID_COUNT
               ? history()->last[REPORT_ANY].after[generation].bytes
               : 0;
}

uint64_t figures_generation_budget(SELF, int generation)
{
    const struct policy *policy = &dotnet.heap->policy;
    return generation == GENERATION_0   ? policy->nursery_bytes
           : generation == GENERATION_1 ? policy_survivor_budget(policy)
                                        : policy->old_budget_bytes;
}

static const struct report *last_of(int generation)
{
    return &history()->last_of_generation[clamp_size((size_t)generation, 0, OLDEST_GENERATION)];
}

size_t figures_last_start_ms(SELF, int generation)
{
    return last_of(generation)->start_ns / MILLISECOND;
}

size_t figures_last_duration_ms(SELF, int generation)
{
    return (last_of(generation)->end_ns - last_of(generation)->start_ns) / MILLISECOND;
}

size_t figures_now_ms(SELF)
{
    return os_now_ns() / MILLISECOND;
}

int64_t figures_total_pause_ticks(SELF)
{
    return (int64_t)(LOAD(&history()->pause_total_ns, RELAXED) / NS_PER_TICK);
}
