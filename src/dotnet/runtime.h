// runtime.h: the one heap of a .NET process, and the way to its runtime.
#pragma once
#include "core/heap.h"
#include "dotnet/abi.h"

struct dotnet {
    runtime_ref runtime;
    struct heap *heap;
    // Native AOT has the JIT runtime's interface and object layout, but:
    //
    // [aot.direct-values] It reads and writes a dependent handle's value with the built-in
    // collector's code, which finds the word through the sheet's header; see debugger_handles.h.
    // That code's barrier calls the absent built-in heap unless the header says generation 0, so
    // nothing tells of such a store, and each pause begins by looking for them.
    //
    // [aot.no-frame] A thread may enter blocking only where the runtime has left a frame from which
    // to walk its stack: in Alloc, GarbageCollect, StartNoGCRegion and GetTotalBytesInUse.
    //
    // Its barrier knows no ages, and dirties a whole card byte at any store of a heap reference.
    bool is_native_aot;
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
