// aot.c: where Native AOT differs from the JIT runtime, whose interface and object layout it has.
//
// [aot.direct-values] It reads and writes a dependent handle's value with the built-in collector's
// code, which finds the word through the sheet's header; see debugger_handles.h. That code's
// barrier calls the absent built-in heap unless the header says generation 0. So nothing can tell
// of such a store, and each pause begins by looking for them.
//
// [aot.no-frame] A thread may enter blocking only where the runtime has left a frame from which to
// walk its stack: in Alloc, GarbageCollect, StartNoGCRegion and GetTotalBytesInUse.
//
// [aot.throw-allocates] A first exception allocates as it is thrown, for static constructors. If
// that fails it throws again, without end. So a thread that has been refused may overdraw a little.
//
// Its barrier knows no ages, and dirties a whole card byte at any store of a heap reference. It
// reports parts of stacks conservatively, as pinned interior pointers. The core allows both.
#include "dotnet/runtime.h"

// Another thread's collection takes a piece away, so one is not enough.
enum { PIECES_AFTER_A_REFUSAL = 8 };

bool host_may_overdraw(struct context *context)
{
    return dotnet.is_native_aot &&
           ((struct alloc_context *)context)->shortages++ % (PIECES_AFTER_A_REFUSAL + 1) != 0;
}
