// settings.c: see settings.h.
#include "dotnet/settings.h"

#include "core/collect.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAST_LARGE_OBJECT_BYTES = 85000, MOST_CONSERVE_LEVEL = 9, KEY_BYTES = 64 };
enum { REFRESH_OK, REFRESH_TOO_LOW, REFRESH_INVALID };

enum knob_id {
    SERVER,
    CONCURRENT,
    RETAIN,
    LARGE_OBJECT_BYTES,
    HEAP_COUNT,
    MOST_HEAP_COUNT,
    HIGH_LOAD_PERCENT,
    CONSERVE_LEVEL,
    NURSERY_BYTES,
    MOST_NURSERY_BYTES,
    PHYSICAL_BYTES,
    LIMIT,
    LIMIT_PERCENT,
    PART_LIMITS,                           // Small, large and pinned objects.
    PART_LIMIT_PERCENTS = PART_LIMITS + 3, // The same.
    KNOB_COUNT = PART_LIMIT_PERCENTS + 3,
};

// One of .NET's own settings. The runtime parses the numbers, in its own formats.
struct knob {
    const char *name;       // In GC.GetConfigurationVariables.
    const char *key;        // After DOTNET_.
    const char *public_key; // In runtimeconfig.json.
    enum config_type type;
};

#define LIMIT_KNOB(part)                                                                           \
    {                                                                                              \
        "GCHeapHardLimit" part, "GCHeapHardLimit" part, "System.GC.HeapHardLimit" part,            \
            CONFIG_INTEGER                                                                         \
    }

static const struct knob knobs[KNOB_COUNT] = {
    {"ServerGC", "gcServer", "System.GC.Server", CONFIG_BOOLEAN},
    {"ConcurrentGC", "gcConcurrent", "System.GC.Concurrent", CONFIG_BOOLEAN},
    {"RetainVM", "GCRetainVM", "System.GC.RetainVM", CONFIG_BOOLEAN},
    {"LOHThreshold", "GCLOHThreshold", "System.GC.LOHThreshold", CONFIG_INTEGER},
    {"HeapCount", "GCHeapCount", "System.GC.HeapCount", CONFIG_INTEGER},
    {"MaxHeapCount", "GCMaxHeapCount", "System.GC.MaxHeapCount", CONFIG_INTEGER},
    {"GCHighMemPercent", "GCHighMemPercent", "System.GC.HighMemoryPercent", CONFIG_INTEGER},
    {"GCConserveMem", "GCConserveMemory", "System.GC.ConserveMemory", CONFIG_INTEGER},
    {"Gen0Size", "GCgen0size", "System.GC.Gen0Size", CONFIG_INTEGER},
    {"GCGen0MaxBudget", "GCgen0MaxBudget", "System.GC.Gen0MaxBudget", CONFIG_INTEGER},
    {"GCTotalPhysicalMemory", "GCTotalPhysicalMemory", "System.GC.TotalPhysicalMemory",
     CONFIG_INTEGER},
    LIMIT_KNOB(""),
    LIMIT_KNOB("Percent"),
    LIMIT_KNOB("SOH"),
    LIMIT_KNOB("LOH"),
    LIMIT_KNOB("POH"),
    LIMIT_KNOB("SOHPercent"),
    LIMIT_KNOB("LOHPercent"),
    LIMIT_KNOB("POHPercent"),
};

// These steer nothing in gari, but programs look them up by name. They are reported as set.
static const struct knob idle_knobs[] = {
    {"NoAffinitize", "GCNoAffinitize", "System.GC.NoAffinitize", CONFIG_BOOLEAN},
    {"GCCpuGroup", "GCCpuGroup", "System.GC.CpuGroup", CONFIG_BOOLEAN},
    {"GCLargePages", "GCLargePages", "System.GC.LargePages", CONFIG_BOOLEAN},
    {"GCHeapAffinitizeMask", "GCHeapAffinitizeMask", "System.GC.HeapAffinitizeMask",
     CONFIG_INTEGER},
    {"GCHeapAffinitizeRanges", "GCHeapAffinitizeRanges", "System.GC.HeapAffinitizeRanges",
     CONFIG_TEXT},
    {"GCDynamicAdaptationMode", "GCDynamicAdaptationMode", "System.GC.DynamicAdaptationMode",
     CONFIG_INTEGER},
    {"GCName", "GCName", "System.GC.Name", CONFIG_TEXT},
    {"GCPath", "GCPath", "System.GC.Path", CONFIG_TEXT},
};

static uint64_t values[KNOB_COUNT]; // Zero if not set.
static uint64_t own_limit_bytes;    // gari's heap_limit, which outranks .NET's limits.

static uint64_t read_knob(const struct knob *knob)
{
    // Only the JIT runtime answers for what is unset.
    const bool by_default = knob == &knobs[CONCURRENT];
    bool on = false;
    int64_t number = 0;
    if (knob->type == CONFIG_BOOLEAN)
        return RUNTIME(GetBooleanConfigValue, knob->key, knob->public_key, &on) ? on : by_default;
    return RUNTIME(GetIntConfigValue, knob->key, knob->public_key, &number) ? (uint64_t)number : 0;
}

static void read_knobs(enum knob_id first)
{
    for (enum knob_id id = first; id < KNOB_COUNT; id++)
        values[id] = read_knob(&knobs[id]);
}

// Zero if none is set. The three kinds of object share one limit, the sum of theirs.
static bool find_limit(const struct options *options, uint64_t *limit_bytes)
{
    const uint64_t *parts = &values[PART_LIMITS], *percents = &values[PART_LIMIT_PERCENTS];
    const uint64_t part_bytes = parts[0] + parts[1] + parts[2];
    const uint64_t part_percent = percents[0] + percents[1] + percents[2];
    *limit_bytes = own_limit_bytes ? own_limit_bytes : part_bytes;
    if (*limit_bytes == 0 && part_percent == 0)
        *limit_bytes = values[LIMIT];
    const uint64_t percent = part_percent ? part_percent : values[LIMIT_PERCENT];
    if (*limit_bytes == 0 && percent > 0 && percent < 100)
        *limit_bytes = machine_read(options, "").total_bytes * percent / 100;
    return part_percent < 100;
}

static void apply_knobs(struct heap_config *config)
{
    struct options *options = &config->options;
    values[LARGE_OBJECT_BYTES] = max_size(values[LARGE_OBJECT_BYTES], LEAST_LARGE_OBJECT_BYTES);
    values[SERVER] = values[SERVER] && config->cpu_count > 1; // As the runtime itself decides.
    if (values[SERVER]) {
        const uint64_t asked = values[HEAP_COUNT] ? values[HEAP_COUNT] : values[MOST_HEAP_COUNT];
        options->workers =
            min_size(min_size(asked ? asked : SIZE_MAX, config->cpu_count), CREW_MOST_WORKERS);
    }
    options->concurrent = values[CONCURRENT];
    options->retain_memory = values[RETAIN];
    options->high_load_percent = min_size(values[HIGH_LOAD_PERCENT], 99);
    options->conserve_level = min_size(values[CONSERVE_LEVEL], MOST_CONSERVE_LEVEL);
    options->nursery_bytes = values[NURSERY_BYTES] >= 64 * KB ? values[NURSERY_BYTES] : 0;
    options->most_nursery_bytes =
        values[MOST_NURSERY_BYTES] ? max_size(values[MOST_NURSERY_BYTES], 64 * KB) : 0;
    options->physical_bytes = values[PHYSICAL_BYTES];
}

// The runtime looks for DOTNET_GariName in the environment first, then for Gari.Name.
static bool read_own_setting(struct options *options, const struct option_rule *option)
{
    char key[KEY_BYTES], public_key[KEY_BYTES];
    snprintf(key, sizeof key, "Gari%s", option->title);
    snprintf(public_key, sizeof public_key, "Gari.%s", option->title);
    const char *text = NULL;
    if (!RUNTIME(GetStringConfigValue, key, public_key, &text))
        return true;
    struct option_error error;
    const bool accepted = options_set(options, option->name, text, &error);
    RUNTIME(FreeStringConfigValue, text);
    if (!accepted)
        say("in %s: %s", public_key, error.text);
    return accepted;
}

static bool read_variable(struct options *options)
{
    const char *text = os_variable("GARI_OPTIONS");
    struct option_error error;
    const bool accepted = !text || options_parse(options, text, &error);
    os_variable_free(text);
    if (!accepted)
        say("in GARI_OPTIONS: %s", error.text);
    return accepted;
}

// A runtime's heap is never destroyed. The wait is bounded, since a pause may never end now.
static void close_log(void)
{
    if (!dotnet.heap)
        return;
    for (const uint64_t deadline_ns = os_now_ns() + SECOND;
         !lock_try(&dotnet.heap->collector_lock);) {
        if (os_now_ns() > deadline_ns)
            return;
        os_yield();
    }
    log_close(dotnet.heap);
    lock_release(&dotnet.heap->collector_lock);
}

bool settings_read(struct heap_config *config)
{
    *config = (struct heap_config){.options = options_default(),
                                   .cpu_count = RUNTIME(GetCurrentProcessCpuCount),
                                   .has_finalizer_thread = true};
    struct options *options = &config->options;
    options->host_name = "dotnet";
    options->process_bytes = 40 * MB;
    read_knobs(0);
    apply_knobs(config);
    for (size_t i = 0; i < OPTION_TOTAL; i++) {
        if (!read_own_setting(options, &option_table[i]))
            return false;
    }
    if (!read_variable(options))
        return false;
    if (options->log_path[0])
        atexit(close_log);
    own_limit_bytes = options->heap_limit_bytes;
    if (!find_limit(options, &options->heap_limit_bytes)) {
        say("the GCHeapHardLimitSOHPercent, LOHPercent and POHPercent settings must add up to less "
            "than 100; in the environment they are hexadecimal");
        return false;
    }
    return true;
}

size_t settings_large_object_bytes(void)
{
    return values[LARGE_OBJECT_BYTES];
}

// The runtime now answers with the limits that the program has set through AppContext.
int settings_refresh_limit(SELF)
{
    uint64_t before[KNOB_COUNT], limit_bytes = 0;
    const bool entered = collect_lock(dotnet.heap);
    memcpy(before, values, sizeof values);
    read_knobs(LIMIT);
    const uint64_t own_before = own_limit_bytes;
    if (memcmp(before, values, sizeof values) != 0)
        own_limit_bytes = 0;
    const int answer = !find_limit(&dotnet.heap->options, &limit_bytes) ? REFRESH_INVALID
                       : !heap_set_limit(dotnet.heap, limit_bytes)      ? REFRESH_TOO_LOW
                                                                        : REFRESH_OK;
    if (answer != REFRESH_OK) {
        memcpy(values, before, sizeof values);
        own_limit_bytes = own_before;
    }
    collect_unlock(dotnet.heap, entered);
    return answer;
}

void settings_describe(SELF, struct settings_description *description)
{
    const struct options *options = &dotnet.heap->options;
    *description = (struct settings_description){
        .heap_limit_bytes = dotnet.heap->limit_bytes,
        .large_object_bytes = settings_large_object_bytes(),
        .physical_bytes = options->physical_bytes,
        .least_nursery_bytes = options->nursery_bytes,
        .most_nursery_bytes = options->most_nursery_bytes,
        .high_load_percent = (uint32_t)options->high_load_percent,
        .concurrent = options->concurrent,
        .frozen_segments = true,
        .limit_was_given = options->heap_limit_bytes > 0,
        .no_affinity = true,
    };
}

// What is in force, where that may differ from what was set.
static uint64_t value_in_force(enum knob_id id)
{
    const struct heap *heap = dotnet.heap;
    switch (id) {
    case CONCURRENT:
        return heap->options.concurrent;
    case HEAP_COUNT:
        return values[SERVER] ? heap->crew.size : 1;
    case HIGH_LOAD_PERCENT:
        return machine_high_load_percent(&heap->options);
    case CONSERVE_LEVEL:
        return heap->options.conserve_level;
    case MOST_NURSERY_BYTES:
        return policy_most_nursery_bytes(&heap->policy);
    case LIMIT:
        return LOAD(&heap->limit_bytes, RELAXED);
    default:
        return values[id];
    }
}

static void report_as_set(const struct knob *knob, void *state, config_callback *report)
{
    if (knob->type != CONFIG_TEXT) {
        report(state, knob->name, knob->public_key, knob->type, (int64_t)read_knob(knob));
        return;
    }
    const char *text = NULL;
    const bool is_set = RUNTIME(GetStringConfigValue, knob->key, knob->public_key, &text);
    report(state, knob->name, knob->public_key, CONFIG_TEXT,
           (int64_t)(intptr_t)(is_set ? text : ""));
    if (is_set)
        RUNTIME(FreeStringConfigValue, text);
}

void settings_enumerate(SELF, void *state, config_callback *report)
{
    for (size_t i = 0; i < LENGTH(idle_knobs); i++)
        report_as_set(&idle_knobs[i], state, report);
    for (enum knob_id id = 0; id < KNOB_COUNT; id++)
        report(state, knobs[id].name, knobs[id].public_key, knobs[id].type,
               (int64_t)value_in_force(id));
    report(state, "Gari.Version", "Gari.Version", CONFIG_TEXT, (int64_t)(intptr_t)GARI_VERSION);
    for (const struct option_rule *option = option_table; option < option_table + OPTION_TOTAL;
         option++) {
        char name[KEY_BYTES];
        snprintf(name, sizeof name, "Gari.%s", option->title);
        if (option->type == OPTION_PATH)
            report(state, name, name, CONFIG_TEXT,
                   (int64_t)(intptr_t)((const char *)&dotnet.heap->options + option->offset));
        else
            report(state, name, name,
                   option->type == OPTION_SWITCH ? CONFIG_BOOLEAN : CONFIG_INTEGER,
                   (int64_t)option_value(&dotnet.heap->options, option));
    }
}
