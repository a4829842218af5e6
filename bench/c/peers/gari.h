// gari.h: the part of gari's interface that the workloads use, on another allocator.
//
// It leaves out what only gari needs, so a peer pays for no barrier, poll or header word. The
// interpreter reads an object's type, so it is built with PEER_KEEPS_TYPES and keeps that word.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Gives gari_thread, peer_start, peer_attach, peer_detach, peer_object, peer_array and peer_free.
// A collector also gives what features.c needs.
#include PEER

typedef struct {
    const char *name;
    size_t size;
    uint64_t refs;
    size_t elem_size;
    uint64_t elem_refs;
    void (*finalize)(gari_thread *t, void *object);
    const char *ref_names;
} gari_type;

typedef struct {
#ifdef PEER_KEEPS_TYPES
    const gari_type *type;
#endif
} gari_header;

typedef struct {
    gari_header header;
    size_t length;
} gari_array_header;

typedef struct gari_heap gari_heap;
typedef int gari_mark;

typedef struct {
    size_t size;
    uintptr_t ref_mask, ref_bits;
    void (*on_oom)(gari_thread *t, size_t bytes, void *context);
} gari_config;

#define GARI_REF(type, field) 1
#define GARI_SET(t, object, field, value) ((void)(t), (object)->field = (value))

// A peer has one heap, which is the process's.
static inline gari_heap *gari_heap_new(const gari_config *config)
{
    static char the_heap;
    (void)config;
    peer_start();
    return (gari_heap *)&the_heap;
}

static inline gari_thread *gari_attach(gari_heap *heap)
{
    (void)heap;
    return peer_attach();
}

static inline void gari_detach(gari_thread *t)
{
    peer_detach(t);
}

static inline void *with_type(gari_header *object, const gari_type *type)
{
    if (!object) {
        fprintf(stderr, "out of memory for a %s\n", type->name);
        abort();
    }
#ifdef PEER_KEEPS_TYPES
    object->type = type;
#endif
    return object;
}

// Not zeroed: the workloads set every field.
static inline void *gari_new(gari_thread *t, const gari_type *type)
{
    void *object = with_type(peer_object(t, type->size, type->refs != 0), type);
#ifdef PEER_FINALIZES
    if (type->finalize)
        peer_finalize_later(object, type->finalize);
#endif
    return object;
}

// Zeroed only if it holds references.
static inline void *gari_new_array(gari_thread *t, const gari_type *type, size_t length)
{
    const size_t size = type->size + length * type->elem_size;
    gari_array_header *array = with_type(peer_array(t, size, type->refs || type->elem_refs), type);
    array->length = length;
    return array;
}

static inline void gari_poll(gari_thread *t)
{
    (void)t;
}

#ifdef PEER_KEEPS_TYPES
#define gari_try_new_array gari_new_array
#define gari_type_of(object) (((const gari_header *)(object))->type)
#define gari_hash(t, object) ((void)(t), (uintptr_t)(object)) // Nothing moves.
#define gari_save(t) 0                                        // There are no scopes to unwind.
#define gari_unwind(mark) ((void)(mark))
#endif
