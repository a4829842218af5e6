// entry.c: the two functions that the runtime looks for when it loads the library.
#include "dotnet/debugger.h"
#include "dotnet/runtime.h"
#include "dotnet/settings.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT void GC_VersionInfo(struct version_info *version);
EXPORT int32_t GC_Initialize(runtime_ref runtime, const void **heap, const void **handle_manager,
                             void *debugger_variables);

struct dotnet dotnet;
struct dotnet_layout dotnet_layout;
static uint32_t runtime_interface;

void GC_VersionInfo(struct version_info *version)
{
    runtime_interface = version->major; // It arrives holding the runtime's own.
    *version = (struct version_info){GC_INTERFACE_MAJOR, GC_INTERFACE_MINOR, 0, "gari"};
}

// The runtime's version alone does not settle it: a newer .NET may keep the number and still
// expect more of the collector. It says what it was built for in the debugger's variables, which
// only Native AOT leaves blank.
static bool choose_layout(const uint8_t *built_for)
{
    dotnet.is_native_aot = built_for[0] == 0 && built_for[1] == 0;
    if (dotnet.is_native_aot
            ? runtime_interface < RUNTIME_INTERFACE_9
            : built_for[0] != GC_INTERFACE_MAJOR || built_for[1] > GC_INTERFACE_MINOR)
        return false;
    switch (runtime_interface) {
    case RUNTIME_INTERFACE_8:
        dotnet_layout.collectible_flag = 0x10000000;
        dotnet_layout.critical_finalizer_flag = 0x08000000;
        return true;
    case RUNTIME_INTERFACE_9:
    case RUNTIME_INTERFACE_10:
        dotnet_layout.collectible_flag = dotnet.is_native_aot ? 0 : 0x00200000;
        dotnet_layout.critical_finalizer_flag = 0x00000002;
        return true;
    default:
        return false;
    }
}

// Lets `gari run` know that a process really started on gari.
static void tell_witness(void)
{
    const char *path = os_variable("GARI_WITNESS");
    char line[32];
    snprintf(line, sizeof line, "%llu\n", (unsigned long long)os_process_id());
    if (path)
        os_append(path, line);
    os_variable_free(path);
}

static void print_summary(void)
{
    report_summary(dotnet.heap);
}

// The heap is made here, since .NET 8 and 9 create handles before they call IGCHeap::Initialize.
int32_t GC_Initialize(runtime_ref runtime, const void **heap, const void **handle_manager,
                      void *debugger_variables)
{
    static interface_slot *const *const heap_object = heap_interface;
    static interface_slot *const *const handle_manager_object = handle_manager_interface;
    const uint8_t *built_for = debugger_variables;
    if (dotnet.runtime) {
        say("this process has a second .NET runtime, such as a Native AOT library, and gari can "
            "serve only one. Publish that library without IlcStandaloneGCSupport.");
        return HRESULT_FAIL;
    }
    if (!choose_layout(built_for)) {
        say("version " GARI_VERSION
            " runs on .NET 8, 9 and 10, and does not know this runtime (its "
            "interface is %u, for collector interface %u.%u). Use a gari that supports it, or "
            "unset "
            "DOTNET_GCPath and DOTNET_GCName.",
            runtime_interface, built_for[0], built_for[1]);
        return HRESULT_FAIL;
    }
    dotnet.runtime = runtime;
    struct heap_config config;
    if (!settings_read(&config))
        return HRESULT_INVALID_ARGUMENT;
    dotnet.heap = heap_create(&config);
    if (!dotnet.heap || !debugger_describe(debugger_variables, runtime_interface)) {
        say("cannot reserve address space for the heap; raise the limit set by `ulimit -v`");
        return HRESULT_OUT_OF_MEMORY;
    }
    if (config.options.stats)
        atexit(print_summary);
    tell_witness();
    *heap = &heap_object;
    *handle_manager = &handle_manager_object;
    return HRESULT_OK;
}
