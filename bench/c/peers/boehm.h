// boehm.h: Boehm's collector as its manual first shows it, or with TUNED set up for speed.
//
// Tuned means inline free lists, no interior pointers (so no extra byte in each object) and
// parallel marking from the start. Whoever runs it sets the heap's size in GC_INITIAL_HEAP_SIZE.
#pragma once
#define GC_THREADS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    void *free_lists[GC_TINY_FREELISTS]; // By size in granules.
} gari_thread;

enum { NEEDS_FREES = false };

static inline void peer_start(void)
{
    if (TUNED)
        GC_set_all_interior_pointers(0);
    GC_INIT();
    if (TUNED)
        GC_start_mark_threads();
}

static inline gari_thread *peer_attach(void)
{
    return GC_MALLOC_UNCOLLECTABLE(sizeof(gari_thread));
}

static inline void peer_detach(gari_thread *t)
{
    GC_FREE(t);
}

// The collector does not follow the links of a pointer-free list, so those are left to its own
// thread-local ones. This is GC_MALLOC_WORDS without its call into the library for each object,
// which only incremental mode needs.
static inline void *peer_object(gari_thread *t, size_t size, bool has_references)
{
    if (!has_references)
        return GC_MALLOC_ATOMIC(size);
    const size_t granules = (size + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES;
    if (!TUNED || granules >= GC_TINY_FREELISTS)
        return GC_MALLOC(size);

    void **list = &t->free_lists[granules];
    if (__builtin_expect(!*list, false))
        GC_generic_malloc_many(granules * GC_GRANULE_BYTES, GC_I_NORMAL, list);
    void **object = *list;
    if (object) {
        *list = *object;
        *object = NULL;
        GC_PREFETCH_FOR_WRITE(*list);
    }
    return object;
}

static inline void *peer_array(gari_thread *t, size_t size, bool has_references)
{
    return peer_object(t, size, has_references);
}

static inline void peer_free(void *object)
{
    (void)object;
}

// For features.c. Nothing moves, so a pinned handle is a strong one.

typedef void *gari_handle;
typedef enum { GARI_STRONG, GARI_PINNED, GARI_WEAK } gari_handle_kind;
typedef void peer_finalizer(gari_thread *t, void *object);

#define gari_new_pinned_array gari_new_array
#define gari_collect(t, generation, flags) GC_gcollect()
#define gari_run_finalizers(t) GC_invoke_finalizers()

// A weak handle is tagged, and lies where the collector does not look.
static inline gari_handle *gari_handle_new(gari_thread *t, void *object, gari_handle_kind kind)
{
    (void)t;
    const bool weak = kind == GARI_WEAK;
    gari_handle *handle = weak ? malloc(sizeof *handle) : GC_MALLOC_UNCOLLECTABLE(sizeof *handle);
    if (!handle)
        abort();
    *handle = object;
    if (weak)
        GC_general_register_disappearing_link(handle, object);
    return (gari_handle *)((uintptr_t)handle + weak);
}

static inline void gari_handle_free(gari_thread *t, gari_handle *tagged)
{
    (void)t;
    gari_handle *handle = (gari_handle *)((uintptr_t)tagged & ~(uintptr_t)1);
    if (handle == tagged) {
        GC_FREE(handle);
        return;
    }
    GC_unregister_disappearing_link(handle);
    free(handle);
}

static inline void peer_call_finalizer(void *object, void *finalizer)
{
    ((peer_finalizer *)finalizer)(NULL, object);
}

static inline void peer_finalize_later(void *object, peer_finalizer *finalizer)
{
    GC_register_finalizer_no_order(object, peer_call_finalizer, (void *)finalizer, NULL, NULL);
}
