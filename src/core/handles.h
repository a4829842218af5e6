// handles.h: references held at fixed addresses outside the heap.
//
// [handles.young-listed] A handle that refers to a young object is listed as young, so a young
// collection visits no other.
//
// Handles may be made and freed by any thread, even during a pause. Only a thread that a pause
// would wait for may put an object in one.
#pragma once
#include "core/host_extras.h"
#include "core/lock.h"
#include "core/table.h"

enum handle_kind {
    HANDLE_UNUSED,
    HANDLE_STRONG,
    HANDLE_PINNED,
    HANDLE_WEAK_SHORT,  // Cleared before finalizable objects are resurrected.
    HANDLE_WEAK_LONG,   // Cleared after.
    HANDLE_CONDITIONAL, // Strong while host_is_held; otherwise long weak.
    // Only the kinds from here on have `extra`.
    HANDLE_DEPENDENT,     // Long weak; `extra` is an object that lives as long as this one.
    HANDLE_WEAK_INTERIOR, // Long weak; `extra` is the address of a pointer into the object.
    // [handles.owned] These two are long weak, and the collection that finds the object dead frees
    // them. They need HOST_OWNS_HANDLES.
    HANDLE_OWNED_WEAK, // `extra` is short weak.
    HANDLE_EPHEMERON,  // `extra` lives as long as both the object and a key, which is long weak.
    HANDLE_KIND_COUNT,
};
#define HANDLE_BIT(kind) (1U << (kind))
#define HANDLE_EVERY_KIND (HANDLE_BIT(HANDLE_KIND_COUNT) - 1 - HANDLE_BIT(HANDLE_UNUSED))
#define HANDLE_OWNED_KINDS                                                                         \
    (HOST_OWNS_HANDLES ? HANDLE_BIT(HANDLE_OWNED_WEAK) | HANDLE_BIT(HANDLE_EPHEMERON) : 0)
// Those that keep `extra` alive.
#define HANDLE_DEPENDENT_KINDS                                                                     \
    (HANDLE_BIT(HANDLE_DEPENDENT) | (HANDLE_OWNED_KINDS & HANDLE_BIT(HANDLE_EPHEMERON)))

enum { CLUMP_HANDLES = 64, HANDLE_ROW_BYTES = CLUMP_HANDLES * WORD_BYTES };

// A clump's memory is a row with the `object` of each handle, and then a row for each further field
// that its kind has. So handles overlap: never copy one, index an array of them, or touch a field
// that the kind lacks.
struct handle {
    struct object *object;
    void *other_objects[CLUMP_HANDLES - 1];
    void *extra;
    void *other_extras[CLUMP_HANDLES - 1];
    struct object *key; // An ephemeron's. It starts as null, and `extra` must be null while it is.
};

INLINE bool handle_kind_has_extra(enum handle_kind kind)
{
    return kind >= HANDLE_DEPENDENT;
}

INLINE size_t handle_kind_rows(enum handle_kind kind)
{
    return 1 + (size_t)handle_kind_has_extra(kind) + (kind == HANDLE_EPHEMERON);
}

// Handles come in clumps of one kind, so a pass touches only the kinds it is for. A clump's number
// is that of its first row. Links are clump numbers; row 0 is never used.
struct handle_clump {
    uint64_t used, young; // A bit per handle.
    uint32_t next, next_young, next_with_room;
    uint8_t kind;
    bool is_listed_young;
};

struct handle_lists {
    uint32_t all, young, with_room;
};

struct handles {
    struct spin_lock lock;
    struct table entries, clumps;
    struct handle_lists lists[HANDLE_KIND_COUNT];
    size_t row_count, count;
};

bool handles_init(struct handles *handles, size_t capacity);
void handles_destroy(struct handles *handles);

// Null when out of memory.
struct handle *handle_new(struct heap *heap, enum handle_kind kind, struct object *object,
                          void *extra);
void handle_free(struct heap *heap, struct handle *handle);
// For a visitor of handles_each, and the handle that it was given.
void handle_free_visited(struct heap *heap, struct handle *handle);
// The barrier: call it after putting `object` in either word of a handle, or in its key.
void handle_wrote(struct heap *heap, const struct handle *handle, const struct object *object);
// The barrier's stand-in, for a host whose program stores dependent handles' values without it.
// Call it as soon as the world has stopped. It reads every dependent handle.
void handles_find_young_values(struct heap *heap);

INLINE size_t handle_index(const struct handles *handles, const struct handle *handle)
{
    return (size_t)((const char *)handle - handles->entries.start) / WORD_BYTES;
}

INLINE struct handle_clump *handle_clump(const struct handles *handles, const struct handle *handle)
{
    return (struct handle_clump *)handles->clumps.start +
           handle_index(handles, handle) / CLUMP_HANDLES;
}

INLINE enum handle_kind handle_kind(const struct handles *handles, const struct handle *handle)
{
    return handle_clump(handles, handle)->kind;
}

// Null for any other kind.
INLINE struct object *handle_key(const struct handles *handles, const struct handle *handle)
{
    return HOST_OWNS_HANDLES && handle_kind(handles, handle) == HANDLE_EPHEMERON ? handle->key
                                                                                 : NULL;
}

// `extra`, for the kinds where that is an object.
INLINE struct object *handle_value(const struct handle *handle, unsigned kind)
{
    return HANDLE_BIT(kind) & (HANDLE_DEPENDENT_KINDS | HANDLE_OWNED_KINDS) ? handle->extra : NULL;
}

INLINE bool handle_is_listed(const struct handles *handles, const struct handle *handle)
{
    return LOAD(&handle_clump(handles, handle)->young, RELAXED) >>
               handle_index(handles, handle) % CLUMP_HANDLES &
           1;
}

// Visits the handles of the given kinds that are not null: all, or those listed as young.
// `visit` must not make or free handles.
void handles_each(struct heap *heap, bool whole, unsigned kinds,
                  void (*visit)(struct heap *, struct handle *, void *state), void *state);
// Stops listing the handles that no longer refer to anything young.
void handles_age(struct heap *heap);
