// runtime.h: the one heap of a .NET process, and the way to its runtime.
#pragma once
#include "core/heap.h"
#include "dotnet/abi.h"

struct dotnet {
    runtime_ref runtime;
    struct heap *heap;
    bool is_native_aot; // See aot.c.
};
__attribute__((visibility("hidden"))) extern struct dotnet dotnet;

#define RUNTIME(call, ...) (*dotnet.runtime)->call(dotnet.runtime, ##__VA_ARGS__)

// The interfaces that the runtime is given.
extern interface_slot *const heap_interface[];
extern interface_slot *const handle_manager_interface[];

INLINE uint32_t *header_of(struct object *object)
{
    return (uint32_t *)object - 1;
}
