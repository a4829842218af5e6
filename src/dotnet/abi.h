// abi.h: the structures and calls of the runtime's standalone-GC interface, 64-bit, .NET 8 to 10.
//
// An interface is a pointer to a pointer to a table of functions, each taking the interface first.
// Later runtimes only add slots at the end. The names of slots are the runtime's own.
//
// [abi.same-on-windows] Microsoft's compiler reverses a group of overloads, gives a destructor one
// slot rather than two, and returns structures through a pointer. No call returns a structure, and
// no structure has a `long` or a bit-field. Only IGCHandleStore has overloads, which share one
// function here, or a destructor, which comes last. Text is UTF-8 on every system.
#pragma once
#include "core/mutator.h"

enum {
    GC_INTERFACE_MAJOR = 5,
    GC_INTERFACE_MINOR = 5,
    // The major version of the runtime's side.
    RUNTIME_INTERFACE_8 = 1,
    RUNTIME_INTERFACE_9 = 2,
    RUNTIME_INTERFACE_10 = 4,
};

#define HRESULT_OK 0
#define HRESULT_FAIL ((int32_t)0x80004005)
#define HRESULT_OUT_OF_MEMORY ((int32_t)0x8007000e)
#define HRESULT_INVALID_ARGUMENT ((int32_t)0x80070057)
#define HRESULT_TIMEOUT ((int32_t)0x800705b4)

#define HEADER_FINALIZER_SUPPRESSED 0x40000000U

struct version_info {
    uint32_t major, minor, build;
    const char *name;
};

// All after the first four words are the collector's to use.
struct alloc_context {
    struct context core;
    uint32_t scanned_in; // The last scan of roots that took this thread's stack.
    uint32_t shortages;  // Times that collecting left it no room; see aot.c.
};
_Static_assert(sizeof(struct alloc_context) == 56, "the runtime allocates these");

struct scan_context {
    void *thread;
    int thread_number, thread_count;
    uintptr_t stack_limit;
    bool promotion, concurrent;
    void *unused, *method;
    int root_kind;
};

enum barrier_operation { BARRIER_INITIALIZE = 2, BARRIER_WATCH_ON = 3, BARRIER_WATCH_OFF = 4 };

// The tables are indexed by absolute address.
struct barrier_arguments {
    enum barrier_operation operation;
    bool is_suspended, check_upper_bound;
    uintptr_t cards, bundles;
    char *lowest, *highest, *ephemeral_low, *ephemeral_high;
    uintptr_t write_watch, region_ages;
    uint8_t region_shift;
    bool bitwise_cards;
};

enum { SUSPEND_FOR_COLLECTION = 1 };
enum { SCAN_INTERIOR = 1, SCAN_PINNED = 2 };
enum {
    NEW_FINALIZABLE = 1,
    NEW_WITH_REFERENCES = 2,
    NEW_ZEROING_OPTIONAL = 16,
    NEW_LARGE = 32,
    NEW_PINNED = 64,
};
enum {
    COLLECT_NON_BLOCKING = 1,
    COLLECT_BLOCKING = 2,
    COLLECT_OPTIMIZED = 4,
    COLLECT_COMPACTING = 8,
    COLLECT_AGGRESSIVE = 16,
};
enum latency_mode {
    LATENCY_BATCH,
    LATENCY_INTERACTIVE,
    LATENCY_LOW,
    LATENCY_SUSTAINED_LOW,
    LATENCY_NO_GC
};
enum { LARGE_COMPACT_NEVER = 1, LARGE_COMPACT_ONCE = 2 };
enum config_type { CONFIG_INTEGER, CONFIG_TEXT, CONFIG_BOOLEAN };

enum handle_type {
    TYPE_WEAK_SHORT,
    TYPE_WEAK_LONG,
    TYPE_STRONG,
    TYPE_PINNED,
    TYPE_VARIABLE,
    TYPE_REF_COUNTED,
    TYPE_DEPENDENT,
    TYPE_ASYNC_PINNED,
    TYPE_SIZED_REF,
    TYPE_WEAK_NATIVE_COM,
    TYPE_WEAK_INTERIOR,
    TYPE_CROSS_REFERENCE,
    HANDLE_TYPE_COUNT,
};

typedef void root_callback(struct object **slot, struct scan_context *scan, uint32_t flags);
typedef void weak_callback(struct object **slot, uintptr_t *extra, uintptr_t first,
                           uintptr_t second);
typedef void config_callback(void *state, const char *name, const char *public_name,
                             enum config_type type, int64_t value);

// IGCToCLR. Slots that gari does not call are only counted.
typedef const struct runtime_calls *const *runtime_ref;
struct runtime_calls {
    void (*SuspendEE)(runtime_ref, int reason);
    void (*RestartEE)(runtime_ref, bool finished);
    void (*GcScanRoots)(runtime_ref, root_callback *, int condemned, int oldest,
                        struct scan_context *);
    void (*GcStartWork)(runtime_ref, int condemned, int oldest);
    void (*BeforeGcScanRoots)(runtime_ref, int condemned, bool background, bool concurrent);
    void (*AfterGcScanRoots)(runtime_ref, int condemned, int oldest, struct scan_context *);
    void (*GcDone)(runtime_ref, int condemned);
    bool (*RefCountedHandleCallbacks)(runtime_ref, struct object *);
    void (*SyncBlockCacheWeakPtrScan)(runtime_ref, weak_callback *, uintptr_t, uintptr_t);
    void *slots_9_to_10[2];
    uint32_t (*GetActiveSyncBlockCount)(runtime_ref);
    void *slot_12;
    bool (*EnablePreemptiveGC)(runtime_ref);
    void (*DisablePreemptiveGC)(runtime_ref);
    void *slots_15_to_16[2];
    void (*GcEnumAllocContexts)(runtime_ref, void (*)(struct alloc_context *, void *), void *);
    struct object *(*GetLoaderAllocatorObjectForGC)(runtime_ref, const struct object *);
    bool (*CreateThread)(runtime_ref, void (*)(void *), void *, bool suspendable, const char *name);
    void (*DiagGCStart)(runtime_ref, int generation, bool induced);
    void (*DiagUpdateGenerationBounds)(runtime_ref);
    void (*DiagGCEnd)(runtime_ref, size_t index, int generation, int reason, bool concurrent);
    // Each of these four hands its first argument back to the heap, if a tool wants to know.
    void (*DiagWalkFReachableObjects)(runtime_ref, void *);
    void (*DiagWalkSurvivors)(runtime_ref, void *, bool compacting);
    void (*DiagWalkUOHSurvivors)(runtime_ref, void *, int generation);
    void (*DiagWalkBGCSurvivors)(runtime_ref, void *);
    void (*StompWriteBarrier)(runtime_ref, struct barrier_arguments *);
    void (*EnableFinalization)(runtime_ref, bool has_work);
    void *slot_29;
    bool (*EagerFinalized)(runtime_ref, struct object *);
    const struct host_type *(*GetFreeObjectMethodTable)(runtime_ref);
    bool (*GetBooleanConfigValue)(runtime_ref, const char *key, const char *public_key, bool *);
    bool (*GetIntConfigValue)(runtime_ref, const char *key, const char *public_key, int64_t *);
    bool (*GetStringConfigValue)(runtime_ref, const char *key, const char *public_key,
                                 const char **);
    void (*FreeStringConfigValue)(runtime_ref, const char *);
    void *slots_36_to_39[4];
    const struct event_calls *const *(*EventSink)(runtime_ref);
    void *slots_41_to_46[6];
    uint32_t (*GetCurrentProcessCpuCount)(runtime_ref);
};
_Static_assert(offsetof(struct runtime_calls, StompWriteBarrier) == 27 * sizeof(void *), "slot 27");
_Static_assert(sizeof(struct runtime_calls) == 48 * sizeof(void *), "the last slot is 47");

// IGCToCLREventSink.
typedef const struct event_calls *const *event_ref;
struct event_calls {
    void *slot_0;
    void (*GCStart)(event_ref, uint32_t index, uint32_t generation, uint32_t reason, uint32_t type);
    void (*GCEnd)(event_ref, uint32_t index, uint32_t generation);
    void (*GCGenerationRange)(event_ref, uint8_t generation, void *start, uint64_t used_bytes,
                              uint64_t reserved_bytes);
    // The size and the survivors of each of five generations; the bytes and count made ready to
    // finalize; the counts of pins, sync blocks and handles.
    void (*GCHeapStats)(event_ref, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                        uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t,
                        uint32_t, uint32_t);
    void *slots_5_to_8[4];
    void (*GCTriggered)(event_ref, uint32_t reason);
    void (*GCMarkWithType)(event_ref, uint32_t heap, uint32_t root_kind, uint64_t bytes);
    void *slot_11;
    void (*GCGlobalHeapHistory)(event_ref, uint64_t nursery_bytes, int32_t heap_count,
                                uint32_t generation, uint32_t nursery_reductions, uint32_t reason,
                                uint32_t mechanisms, uint32_t latency_mode, uint32_t load_percent,
                                uint32_t chosen_generations, uint32_t conditions,
                                uint32_t time_count, uint32_t time_bytes, const void *times);
    void *slot_13;
    void (*GCAllocationTick)(event_ref, uint64_t bytes, uint32_t kind, uint32_t heap,
                             struct object *, uint64_t object_bytes);
    void (*PinObjectAtGCTime)(event_ref, struct object *, struct object **root);
    void *slot_16;
    // The first seven describe the built-in collector's free lists.
    void (*GCPerHeapHistory)(event_ref, size_t, size_t, size_t, size_t, size_t, size_t, uint32_t,
                             uint32_t chosen_generations, uint32_t conditions,
                             uint32_t compaction_reason, uint32_t expansion_reason, uint32_t heap,
                             size_t extra_committed_bytes, uint32_t generation_count,
                             uint32_t generation_bytes, const void *generations);
    void *slots_18_to_33[16];
    void (*SetGCHandle)(event_ref, const void *handle, const struct object *, uint32_t type,
                        uint32_t generation);
    void *slot_35;
    void (*DestroyGCHandle)(event_ref, const void *handle);
};
_Static_assert(sizeof(struct event_calls) == 37 * sizeof(void *), "the last slot is 36");

// gari's own interfaces are tables of these. A function may leave out trailing parameters that it
// does not use, and is declared with SELF for the first.
typedef void interface_slot(void);
#define SLOT(function) ((interface_slot *)(function))
#define SELF UNUSED void *self // NOLINT(bugprone-macro-parentheses): it declares a parameter.
