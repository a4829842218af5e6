// handles.c: see handles.h.
#include "core/heap.h"

static struct handle_clump *clump_at(const struct handles *handles, size_t number)
{
    return (struct handle_clump *)handles->clumps.start + number;
}

// The lowest handle of those that `bits` picks out of a clump.
static struct handle *first_of(const struct handles *handles, size_t number, uint64_t bits)
{
    return (struct handle *)(handles->entries.start + number * HANDLE_ROW_BYTES +
                             (size_t)__builtin_ctzll(bits) * WORD_BYTES);
}

static uint64_t bit_of(const struct handles *handles, const struct handle *handle)
{
    return UINT64_C(1) << handle_index(handles, handle) % CLUMP_HANDLES;
}

static uint32_t clump_number(const struct handles *handles, const struct handle *handle)
{
    return (uint32_t)(handle_index(handles, handle) / CLUMP_HANDLES);
}

bool handles_init(struct handles *handles, size_t capacity)
{
    const size_t rows = capacity / CLUMP_HANDLES *
                        handle_kind_rows(HOST_OWNS_HANDLES ? HANDLE_EPHEMERON : HANDLE_DEPENDENT);
    handles->row_count = 1;
    return table_reserve(&handles->entries, rows * HANDLE_ROW_BYTES) &&
           table_reserve(&handles->clumps, rows * sizeof(struct handle_clump));
}

void handles_destroy(struct handles *handles)
{
    table_free(&handles->entries);
    table_free(&handles->clumps);
}

static bool add_clump(struct heap *heap, enum handle_kind kind)
{
    struct handles *handles = &heap->handles;
    for (;; handles->row_count++) {
        const size_t rows = handles->row_count + handle_kind_rows(kind);
        if (!table_grow(&handles->entries, rows * HANDLE_ROW_BYTES) ||
            !table_grow(&handles->clumps, rows * sizeof(struct handle_clump)))
            return false;
        if (!HOST_IS_INSPECTED || host_accepts_clump(heap, handles->row_count, kind))
            break;
    }
    struct handle_lists *lists = &handles->lists[kind];
    *clump_at(handles, handles->row_count) =
        (struct handle_clump){.next = lists->all, .kind = (uint8_t)kind};
    lists->all = lists->with_room = (uint32_t)handles->row_count;
    handles->row_count += handle_kind_rows(kind);
    return true;
}

static bool refers_to_young(const struct heap *heap, const struct handle *handle, unsigned kind)
{
    return heap_is_young(heap, handle->object) || heap_is_young(heap, handle_value(handle, kind)) ||
           heap_is_young(heap, handle_key(&heap->handles, handle));
}

static void list_as_young(struct handles *handles, uint32_t number, uint64_t bits)
{
    struct handle_clump *clump = clump_at(handles, number);
    STORE(&clump->young, clump->young | bits, RELAXED);
    if (!clump->is_listed_young) {
        clump->is_listed_young = true;
        clump->next_young = handles->lists[clump->kind].young;
        handles->lists[clump->kind].young = number;
    }
}

struct handle *handle_new(struct heap *heap, enum handle_kind kind, struct object *object,
                          void *extra)
{
    struct handles *handles = &heap->handles;
    struct handle_lists *lists = &handles->lists[kind];
    struct handle *handle = NULL;
    spin_acquire(&handles->lock);
    if (lists->with_room || add_clump(heap, kind)) {
        const uint32_t number = lists->with_room;
        struct handle_clump *clump = clump_at(handles, number);
        handle = first_of(handles, number, ~clump->used);
        if (handle_kind_has_extra(kind))
            handle->extra = extra;
        handle->object = object;
        clump->used |= bit_of(handles, handle);
        if (clump->used == UINT64_MAX)
            lists->with_room = clump->next_with_room;
        if (refers_to_young(heap, handle, kind))
            list_as_young(handles, number, bit_of(handles, handle));
        handles->count++;
    }
    spin_release(&handles->lock);
    return handle;
}

void handle_free_visited(struct heap *heap, struct handle *handle)
{
    struct handles *handles = &heap->handles;
    struct handle_clump *clump = handle_clump(handles, handle);
    if (handle_key(handles, handle))
        handle->key = NULL;
    if (clump->used == UINT64_MAX) {
        clump->next_with_room = handles->lists[clump->kind].with_room;
        handles->lists[clump->kind].with_room = clump_number(handles, handle);
    }
    clump->used &= ~bit_of(handles, handle);
    STORE(&handle->object, NULL, RELAXED);
    handles->count--;
}

void handle_free(struct heap *heap, struct handle *handle)
{
    spin_acquire(&heap->handles.lock);
    handle_free_visited(heap, handle);
    spin_release(&heap->handles.lock);
}

void handle_wrote(struct heap *heap, const struct handle *handle, const struct object *object)
{
    struct handles *handles = &heap->handles;
    if (!heap_is_young(heap, object) || handle_is_listed(handles, handle))
        return;
    spin_acquire(&handles->lock);
    list_as_young(handles, clump_number(handles, handle), bit_of(handles, handle));
    spin_release(&handles->lock);
}

void handles_find_young_values(struct heap *heap)
{
    struct handles *handles = &heap->handles;
    spin_acquire(&handles->lock);
    for (uint32_t number = handles->lists[HANDLE_DEPENDENT].all; number;) {
        const struct handle_clump *clump = clump_at(handles, number);
        // The list runs backwards and skips rows, which the processor does not foresee.
        prefetch_range(&first_of(handles, clump->next, 1)->extra, HANDLE_ROW_BYTES, false);
        uint64_t found = 0;
        for (uint64_t bits = clump->used & ~clump->young; bits; bits &= bits - 1) {
            if (heap_is_young(heap, first_of(handles, number, bits)->extra))
                found |= bits & -bits;
        }
        if (found)
            list_as_young(handles, number, found);
        number = clump->next;
    }
    spin_release(&handles->lock);
}

static void visit_clump(struct heap *heap, uint32_t number, bool whole,
                        void (*visit)(struct heap *, struct handle *, void *state), void *state)
{
    const struct handles *handles = &heap->handles;
    const struct handle_clump *clump = clump_at(handles, number);
    const uint64_t chosen = whole ? clump->used : clump->used & clump->young;
    // A young collection reads the object itself to learn its fate.
    for (uint64_t bits = whole ? 0 : chosen; bits; bits &= bits - 1)
        __builtin_prefetch(first_of(handles, number, bits)->object);
    for (uint64_t bits = chosen; bits; bits &= bits - 1) {
        if (first_of(handles, number, bits)->object)
            visit(heap, first_of(handles, number, bits), state);
    }
}

void handles_each(struct heap *heap, bool whole, unsigned kinds,
                  void (*visit)(struct heap *, struct handle *, void *state), void *state)
{
    struct handles *handles = &heap->handles;
    spin_acquire(&handles->lock);
    for (; kinds; kinds &= kinds - 1) {
        const struct handle_lists *lists = &handles->lists[__builtin_ctz(kinds)];
        for (uint32_t number = whole ? lists->all : lists->young; number;) {
            visit_clump(heap, number, whole, visit, state);
            number =
                whole ? clump_at(handles, number)->next : clump_at(handles, number)->next_young;
        }
    }
    spin_release(&handles->lock);
}

void handles_age(struct heap *heap)
{
    struct handles *handles = &heap->handles;
    const bool any_young = heap_has_young(heap);
    spin_acquire(&handles->lock);
    for (unsigned kind = 0; kind < HANDLE_KIND_COUNT; kind++) {
        uint32_t next = handles->lists[kind].young;
        handles->lists[kind].young = 0;
        for (uint32_t number; (number = next);) {
            struct handle_clump *clump = clump_at(handles, number);
            uint64_t still_young = 0;
            for (uint64_t bits = any_young ? clump->used & clump->young : 0; bits;
                 bits &= bits - 1) {
                if (refers_to_young(heap, first_of(handles, number, bits), kind))
                    still_young |= bits & -bits;
            }
            next = clump->next_young;
            STORE(&clump->young, 0, RELAXED);
            clump->is_listed_young = false;
            if (still_young)
                list_as_young(handles, number, still_young);
        }
    }
    spin_release(&handles->lock);
}
