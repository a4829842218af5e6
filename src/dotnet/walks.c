// walks.c: see walks.h.
#include "dotnet/walks.h"

#include "core/cells.h"
#include "dotnet/frozen.h"

enum { REPORT_PINNED = 1, REPORT_WEAK = 2, REPORT_REF_COUNTED = 8 };

struct object *walks_containing_object(SELF, const void *address)
{
    return cells_find(dotnet.heap, address);
}

// The slots among a bitmap word's worth of an object's words.
struct slot_window {
    struct object **first;
    uint64_t slots;
};

static void note_slot(void *state, struct object **slot)
{
    struct slot_window *window = state;
    window->slots |= UINT64_C(1) << (slot - window->first);
}

// Profilers match references to fields by their order, and the tracers' order is backwards.
static bool each_slot_in_order(struct object *object, slot_callback *callback, void *state)
{
    const struct host_type *type = host_type(object);
    if (!host_has_slots(type))
        return true;
    struct object **end = (struct object **)(cell_of(object) + object_size(object));
    for (struct object **first = (struct object **)object; first < end; first += BITMAP_WORD_BITS) {
        struct slot_window window = {first, 0};
        host_each_slot_within(object, type, (char *)first, (char *)(first + BITMAP_WORD_BITS),
                              note_slot, &window);
        for (; window.slots; window.slots &= window.slots - 1) {
            struct object **slot = first + __builtin_ctzll(window.slots);
            if (*slot && !callback(object, slot, state))
                return false;
        }
    }
    return true;
}

void walks_slots(SELF, struct object *object, slot_callback *callback, void *state)
{
    if (object)
        each_slot_in_order(object, callback, state);
}

struct target_walk {
    object_callback *callback;
    void *state;
};

static bool report_target(UNUSED struct object *holder, struct object **slot, void *state)
{
    const struct target_walk *walk = state;
    return walk->callback(*slot, walk->state);
}

// The hidden reference is often why an assembly does not unload, so a graph must show it.
void walks_targets(SELF, struct object *object, object_callback *callback, void *state)
{
    if (!object)
        return;
    const struct host_type *type = host_type(object);
    struct object *loader = host_has_hidden_reference(type) ? host_hidden_reference(type) : NULL;
    if (!loader || callback(loader, state))
        each_slot_in_order(object, report_target, &(struct target_walk){callback, state});
}

// The heap refers to them, so a graph without them would have loose ends.
static bool each_frozen_object(object_callback *callback, void *state)
{
    for (struct frozen_objects objects = frozen_objects_above(NULL); objects.start;
         objects = frozen_objects_above(objects.start)) {
        for (const char *at = objects.start; at < objects.end;) {
            struct object *object = (struct object *)at;
            at += object_size(object);
            if (!callback(object, state))
                return false;
        }
    }
    return true;
}

void walks_heap(SELF, object_callback *callback, void *state, int generation, bool large_too)
{
    const struct heap *heap = dotnet.heap;
    if (generation >= OLDEST_GENERATION && !each_frozen_object(callback, state))
        return;
    size_t block = 0;
    for (const struct region *region; (region = region_next_by_address(heap, &block));) {
        const int own = (int)generation_of_space(region->space);
        if (own > OLDEST_GENERATION ? !large_too : own > generation)
            continue;
        struct cell_walk walk = cells_walk(&heap->map, region, !region_is_swept(heap, region));
        for (struct object *object; (object = cells_next(&walk));) {
            if (!callback(object, state))
                return;
        }
    }
}

void walks_heap_outside_collection(SELF, object_callback *callback, void *state, int generation,
                                   bool large_too)
{
    lock_acquire(&dotnet.heap->sweep.helper_lock);
    mutator_close_all(dotnet.heap);
    walks_heap(self, callback, state, generation, large_too);
    lock_release(&dotnet.heap->sweep.helper_lock);
}

void walks_ready_roots(SELF, root_callback *callback, struct scan_context *scan)
{
    for (size_t id = FINALIZERS_ORDINARY; id <= FINALIZERS_CRITICAL; id++) {
        const struct object_list *list = &dotnet.heap->finalizers.lists[id];
        for (size_t i = 0; i < list->count; i++)
            callback(&object_list_items(list)[i], scan, 0);
    }
}

struct handle_walk {
    handle_callback *callback;
    struct scan_context *scan;
};

static void report_handle(struct heap *heap, struct handle *handle, void *state)
{
    const struct handle_walk *walk = state;
    const unsigned kind = handle_kind(&heap->handles, handle);
    uint32_t flags = kind == HANDLE_PINNED ? REPORT_PINNED : 0;
    if (kind == HANDLE_CONDITIONAL)
        flags = REPORT_REF_COUNTED | (host_is_held(handle->object) ? 0 : REPORT_WEAK);
    else if (kind == HANDLE_WEAK_SHORT || kind == HANDLE_WEAK_LONG || kind == HANDLE_WEAK_INTERIOR)
        flags = REPORT_WEAK;
    const bool dependent = kind == HANDLE_DEPENDENT;
    if (!dependent || handle->extra)
        walk->callback(&handle->object, dependent ? handle->extra : NULL, flags, walk->scan,
                       dependent);
}

void walks_handles(SELF, handle_callback *callback, UNUSED int generation,
                   struct scan_context *scan)
{
    handles_each(dotnet.heap, true, HANDLE_EVERY_KIND - HANDLE_BIT(HANDLE_DEPENDENT), report_handle,
                 &(struct handle_walk){callback, scan});
}

void walks_dependent_handles(SELF, handle_callback *callback, UNUSED int generation,
                             struct scan_context *scan)
{
    handles_each(dotnet.heap, true, HANDLE_BIT(HANDLE_DEPENDENT), report_handle,
                 &(struct handle_walk){callback, scan});
}

// The bounds are object addresses, as those of survivors are.
struct range {
    unsigned generation;
    char *start, *end, *reserved_end;
};

static struct range range_of(const struct map *map, const struct region *region)
{
    char *start = (char *)object_in(region_start(map, region));
    return (struct range){generation_of_space(region->space), start,
                          start + (region->sole ? region_used_bytes(region) : region_bytes(region)),
                          start + region_bytes(region)};
}

unsigned walks_range_of(SELF, const struct object *object, char **start, char **end,
                        char **reserved_end)
{
    const struct map *map = &dotnet.heap->map;
    const struct range range = map_contains(map, object)
                                   ? range_of(map, map_region(map, object))
                                   : (struct range){.generation = OLDEST_GENERATION};
    *start = range.start;
    *end = range.end;
    *reserved_end = range.reserved_end;
    return range.generation;
}

// Regions are far smaller than .NET's, so neighbours are joined.
void walks_generations(SELF, range_callback *callback, void *state)
{
    const struct heap *heap = dotnet.heap;
    size_t block = 0;
    for (const struct region *region = region_next_by_address(heap, &block); region;) {
        struct range range = range_of(&heap->map, region);
        while ((region = region_next_by_address(heap, &block))) {
            const struct range next = range_of(&heap->map, region);
            if (next.generation != range.generation || next.start != range.end)
                break;
            range.end = next.end;
            range.reserved_end = next.reserved_end;
        }
        callback(state, (int)range.generation, range.start, range.end, range.reserved_end);
    }
}
