// features.c: programs that each isolate one cost of a collector. SHRINK divides their sizes.
#include "plain_tree.h"

#include <stdlib.h>

enum {
    TREE_DEPTH = 22, // 200 MB.
    OPERATIONS = 1000000,
    BATCHES = 5,
    LARGE_COUNT = 20000,
    LARGE_LEAST_BYTES = 100000,
    MOST_FRAMES = 100000,
    FRAME_ALLOCATIONS = 60000000,
};

static const gari_type bytes_type = {
    .name = "bytes", .size = sizeof(gari_array_header), .elem_size = 1};
static const gari_type references_type = {
    .name = "references", .size = sizeof(gari_array_header), .elem_size = 8, .elem_refs = 1};

// The same number of nodes is marked at every size.
uint64_t run_collect(struct job *job)
{
    const int halvings = 63 - __builtin_clzll((uint64_t)job->shrink);
    const int depth = TREE_DEPTH - halvings;
    struct node *tree = build_bottom_up(job, depth);
    for (long left = (long)BATCHES << halvings; left > 0; left--)
        gari_collect(job->t, 2, 0);
    return count_and_free(job, tree, depth);
}

static uint64_t make_handles(struct job *job, gari_handle_kind kind)
{
    const long count = shrunk(job, OPERATIONS);
    gari_handle **handles = calloc((size_t)count, sizeof(gari_handle *));
    uint64_t made = 0;
    for (long batch = 0; handles && batch < BATCHES; batch++) {
        for (long i = 0; i < count; i++, made++)
            handles[i] = gari_handle_new(job->t, new_node(job->t, NULL, NULL), kind);
        for (long i = 0; i < count; i++)
            gari_handle_free(job->t, handles[i]);
    }
    free(handles);
    return made;
}

uint64_t run_strong_handles(struct job *job)
{
    return make_handles(job, GARI_STRONG);
}

uint64_t run_pinned_handles(struct job *job)
{
    return make_handles(job, GARI_PINNED);
}

uint64_t run_weak_handles(struct job *job)
{
    return make_handles(job, GARI_WEAK);
}

static long finalized_count;

static void count_finalized(gari_thread *t, void *object)
{
    (void)t, (void)object;
    finalized_count++;
}

// A stale word on the stack may keep a few objects, so the checksum allows for that.
uint64_t run_finalization(struct job *job)
{
    static const gari_type type = {.name = "finalizable", .size = 32, .finalize = count_finalized};
    const long count = shrunk(job, OPERATIONS);
    for (long batch = 0; batch < BATCHES; batch++) {
        for (long i = 0; i < count; i++)
            gari_new(job->t, &type);
        gari_collect(job->t, 2, 0);
        gari_run_finalizers(job->t);
    }
    return finalized_count > (BATCHES - 1) * count;
}

uint64_t run_pinned_arrays(struct job *job)
{
    uint64_t bytes = 0;
    for (long i = shrunk(job, (long)BATCHES * OPERATIONS); i > 0; i--) {
        const gari_array_header *array =
            gari_new_pinned_array(job->t, &bytes_type, (size_t)64 << i % 7);
        bytes += array->length;
    }
    return bytes;
}

static uint64_t make_large(struct job *job, const gari_type *type)
{
    uint64_t length = 0;
    for (long i = shrunk(job, LARGE_COUNT); i > 0; i--) {
        const gari_array_header *array =
            gari_new_array(job->t, type, ((size_t)LARGE_LEAST_BYTES << i % 4) / type->elem_size);
        length += array->length;
    }
    return length;
}

uint64_t run_large_bytes(struct job *job)
{
    return make_large(job, &bytes_type);
}

uint64_t run_large_references(struct job *job)
{
    return make_large(job, &references_type);
}

static __attribute__((noinline)) uint64_t descend(struct job *job, long frames)
{
    struct node *volatile held = new_node(job->t, NULL, NULL);
    uint64_t sum = frames > 0 ? descend(job, frames - 1) : 0;
    for (long i = 0; frames == 0 && i < FRAME_ALLOCATIONS; i++)
        held = new_node(job->t, NULL, NULL);
    return sum + !held->left;
}

uint64_t run_deep_stack(struct job *job)
{
    return descend(job, shrunk(job, MOST_FRAMES));
}
