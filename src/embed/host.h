// host.h: libgari's objects as the core sees them; see core/host_calls.h and core/host_extras.h.
//
//   object       the address of a gari_type, with flags in its top byte
//   object + 8   an array's length
#pragma once
#include "core/base.h"

#include <gari.h>

enum { HOST_HEADER_BYTES = 0, HOST_SMALLEST_CELL = 8 };

#define HOST_FLAG_BITS ((uintptr_t)0xff << 56)
#define HOST_TAGS_SLOTS 1
#define HOST_OWNS_HANDLES 1
#define HOST_HAS_OPAQUE_OBJECTS 1
#define HOST_CHECKS_PROGRAM 1
#define HOST_MAY_STOP_LATE 1
#define HOST_KEEPS_RESERVE 1

// Running threads change the flags atomically.
#define FLAG_DISPOSED GARI_DISPOSED_BIT
#define FLAG_REGISTERED ((uintptr_t)1 << 62) // On one of the core's lists of finalizers.
#define FLAG_SUPPRESSED ((uintptr_t)1 << 61)
#define FLAG_HASHED ((uintptr_t)1 << 60)

struct host_type {
    gari_type is;
};

struct object {
    uintptr_t header;
    size_t length; // Only in an array.
};

// A single word, and an array of bytes.
__attribute__((visibility("hidden"))) extern const struct host_type filler_types[2];

INLINE const struct host_type *host_type(const struct object *object)
{
    return (const struct host_type *)(LOAD((const uintptr_t *)object, ACQUIRE) & GARI_TYPE_BITS);
}

INLINE size_t host_size(const struct object *object, const struct host_type *type)
{
    if (LIKELY(!type->is.elem_size))
        return type->is.size;
    return round_up(type->is.size + object->length * type->is.elem_size, WORD_BYTES);
}

INLINE bool host_has_slots(const struct host_type *type)
{
    return type->is.refs | type->is.elem_refs;
}

INLINE bool host_has_hidden_reference(const struct host_type *type)
{
    (void)type;
    return false;
}

INLINE bool host_is_filler(const struct host_type *type)
{
    return (uintptr_t)type - (uintptr_t)filler_types < sizeof filler_types;
}

INLINE void host_write_filler(char *cell, size_t bytes)
{
    uintptr_t *words = (uintptr_t *)cell;
    words[0] = (uintptr_t)&filler_types[bytes > WORD_BYTES];
    if (bytes > WORD_BYTES)
        words[1] = bytes - sizeof(gari_array_header);
}

typedef void slot_visitor(void *state, struct object **slot);

// Slots go from last to first, so a depth-first trace follows the order of allocation.
INLINE void embed_each_of(char *first, uint64_t refs, bool clip, const char *start, const char *end,
                          slot_visitor *visit, void *state)
{
    while (refs) {
        const unsigned word = log2_floor(refs);
        char *slot = first + (size_t)word * WORD_BYTES;
        refs ^= UINT64_C(1) << word;
        if (!clip || (slot >= start && slot < end))
            visit(state, (struct object **)slot);
    }
}

INLINE void embed_each_slot(struct object *object, const gari_type *type, bool clip,
                            const char *start, const char *end, slot_visitor *visit, void *state)
{
    const uint64_t refs = type->refs, elem_refs = type->elem_refs;
    if (UNLIKELY(elem_refs)) {
        const size_t stride = type->elem_size;
        char *first = (char *)object + type->size, *at = first + object->length * stride;
        if (stride == WORD_BYTES) {
            const char *lowest = clip && first < start ? start : first;
            for (at = clip && at > end ? (char *)end : at; at > lowest;)
                visit(state, (struct object **)(at -= WORD_BYTES));
        } else {
            if (clip && at > end)
                at -= (size_t)(at - end) / stride * stride;
            while (at > first && (!clip || at > start))
                embed_each_of(at -= stride, elem_refs, clip, start, end, visit, state);
        }
    }
    embed_each_of((char *)object, refs, clip, start, end, visit, state);
}

INLINE void host_each_slot(struct object *object, const struct host_type *type, size_t size,
                           slot_visitor *visit, void *state)
{
    (void)size;
    embed_each_slot(object, &type->is, false, NULL, NULL, visit, state);
}

INLINE void host_each_slot_within(struct object *object, const struct host_type *type,
                                  const char *start, const char *end, slot_visitor *visit,
                                  void *state)
{
    embed_each_slot(object, &type->is, true, start, end, visit, state);
}

INLINE bool host_is_opaque(const struct host_type *type)
{
    return type->is.trace;
}

void host_each_opaque_slot(struct object *object, slot_visitor *visit, void *state);
uint64_t host_unnoticed_ns(const struct heap *heap);
void host_verifying(struct heap *heap);
bool host_barrier_saw(struct heap *heap, const struct object *holder, const void *slot);
void host_explain(struct heap *heap, const struct object *holder, const void *slot,
                  bool is_missed_barrier);
