// host.h: .NET objects as the core sees them; see core/host_calls.h.
//
//   object - 8   padding, then a 32-bit header: hash code, thin lock or sync-block index
//   object       MethodTable pointer
//   object + 8   32-bit length, for arrays and strings
#pragma once
#include "core/base.h"

enum { HOST_HEADER_BYTES = 8, HOST_SMALLEST_CELL = 24 };
#define HOST_IS_INSPECTED 1 // Debuggers read the heap from dumps.
#define HOST_OVERDRAWS 1

struct context;
bool host_may_overdraw(struct context *context);

// The start of a MethodTable.
struct host_type {
    uint32_t flags; // The low half is the component size, if there are components.
    uint32_t base_bytes;
};

#define TYPE_HAS_COMPONENTS 0x80000000U
#define TYPE_HAS_REFERENCES 0x01000000U

// Set once, at start-up.
struct dotnet_layout {
    uint32_t collectible_flag, critical_finalizer_flag; // These moved after .NET 8.
    const struct host_type *filler_type;
};
__attribute__((visibility("hidden"))) extern struct dotnet_layout dotnet_layout;

INLINE const struct host_type *host_type(const struct object *object)
{
    return (const struct host_type *)(LOAD((const uintptr_t *)object, RELAXED) & ~(uintptr_t)3);
}

INLINE size_t host_size(const struct object *object, const struct host_type *type)
{
    if (!(type->flags & TYPE_HAS_COMPONENTS))
        return type->base_bytes;
    const size_t length = ((const uint32_t *)object)[2];
    return round_up(type->base_bytes + length * (uint16_t)type->flags, WORD_BYTES);
}

INLINE bool host_has_slots(const struct host_type *type)
{
    return type->flags & TYPE_HAS_REFERENCES;
}

// An instance of an unloadable type keeps that type's loader alive.
INLINE bool host_has_hidden_reference(const struct host_type *type)
{
    return type->flags & dotnet_layout.collectible_flag;
}

INLINE bool host_is_filler(const struct host_type *type)
{
    return type == dotnet_layout.filler_type;
}

// The runtime's free object: an array of bytes.
INLINE void host_write_filler(char *cell, size_t bytes)
{
    uintptr_t *words = (uintptr_t *)cell;
    words[0] = 0;
    words[1] = (uintptr_t)dotnet_layout.filler_type;
    words[2] = bytes - HOST_SMALLEST_CELL;
}

// The reference map lies below the MethodTable, and word -1 is a count n.
//
// n > 0: run i, from 1, starts at the offset in word -2i. Its length is word -2i-1 plus the
// object's size, which lets one rule serve classes and arrays of references.
//
// n < 0, an array of structs: the pattern starts at the offset in word -2, and is the -n words
// from -3 down, each a count of references and then of bytes to skip.

typedef void slot_visitor(void *state, struct object **slot);

INLINE void dotnet_each_struct_slot(struct object *object, const struct host_type *type,
                                    size_t size, const char *start, const char *end,
                                    slot_visitor *visit, void *state)
{
    const intptr_t *words = (const intptr_t *)type;
    const size_t stride = (uint16_t)type->flags;
    char *at = (char *)object + words[-2];
    if (at < start)
        at += (size_t)(start - at) / stride * stride;
    if (end > (char *)object + size - HOST_HEADER_BYTES)
        end = (char *)object + size - HOST_HEADER_BYTES;
    while (at < end) {
        for (intptr_t i = 0; i > words[-1]; i--) {
            const uint32_t *step = (const uint32_t *)&words[i - 3];
            for (uint32_t left = step[0]; left > 0; left--, at += WORD_BYTES) {
                if (at >= start && at < end)
                    visit(state, (struct object **)at);
            }
            at += step[1];
        }
    }
}

// Slots go from last to first, so a depth-first trace follows the order of allocation.
INLINE void dotnet_each_slot(struct object *object, const struct host_type *type, size_t size,
                             bool clip, const char *start, const char *end, slot_visitor *visit,
                             void *state)
{
    const intptr_t *words = (const intptr_t *)type;
    if (UNLIKELY(words[-1] < 0)) {
        dotnet_each_struct_slot(object, type, size, start, end, visit, state);
        return;
    }
    const intptr_t *run = words - 2 * words[-1];
    do {
        const char *first = (char *)object + run[0], *at = first + (run[-1] + (intptr_t)size);
        if (clip) {
            first = first < start ? start : first;
            at = at > end ? end : at;
        }
        while (at > first) {
            at -= WORD_BYTES;
            visit(state, (struct object **)at);
        }
    } while ((run += 2) < words);
}

// For types that have slots.
INLINE void host_each_slot(struct object *object, const struct host_type *type, size_t size,
                           slot_visitor *visit, void *state)
{
    dotnet_each_slot(object, type, size, false, (char *)object, (char *)object + size, visit,
                     state);
}

INLINE void host_each_slot_within(struct object *object, const struct host_type *type,
                                  const char *start, const char *end, slot_visitor *visit,
                                  void *state)
{
    dotnet_each_slot(object, type, host_size(object, type), true, start, end, visit, state);
}
