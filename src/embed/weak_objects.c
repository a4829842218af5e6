// weak_objects.c: weak references, ephemerons and weak maps. The first two each own a handle,
// which the core frees with them. [handles.owned]
#include "embed/embed.h"

struct gari_weak {
    gari_header header;
    struct handle *handle;
};

struct gari_ephemeron {
    gari_header header;
    struct handle *handle;
    uintptr_t rest; // The value's bits, less the address that the handle holds.
    uint64_t hash;  // Of the key, in a map.
};

// Open addressing. An ephemeron whose key has gone keeps its place until the table is rebuilt.
struct entries {
    gari_array_header header;
    uintptr_t ephemerons[];
};

struct gari_weakmap {
    gari_header header;
    uintptr_t entries;
    size_t taken_count;
};

enum { LEAST_ENTRIES = 8 };

static const gari_type weak_type = {.name = "gari_weak", .size = sizeof(gari_weak)};
static const gari_type ephemeron_type = {.name = "gari_ephemeron", .size = sizeof(gari_ephemeron)};
static const gari_type entries_type = {.name = "gari_weakmap entries",
                                       .size = sizeof(struct entries),
                                       .elem_size = WORD_BYTES,
                                       .elem_refs = 1};
static const gari_type weakmap_type = {.name = "gari_weakmap",
                                       .size = sizeof(gari_weakmap),
                                       .refs = GARI_REF(gari_weakmap, entries),
                                       .ref_names = "entries"};

static struct thread *expect(gari_thread *t, const void *object, const gari_type *type,
                             const char *call)
{
    struct thread *thread = thread_of(t, call);
    checks_object(thread, object, call);
    if (gari_type_of(object) != type)
        misuse(thread, "%s: the object is a '%s', not a %s", call, gari_type_of(object)->name,
               type->name);
    return thread;
}

// Allocates while `count` words are roots. No frame is left if `on_oom` does not return.
static void *allocate_holding(gari_thread *t, const gari_type *type, size_t length,
                              uintptr_t *words, size_t count)
{
    gari_frame frame;
    gari_frame_push(t, &frame, words, count);
    void *object = type->elem_size ? gari_try_new_array(t, type, length) : gari_try_new(t, type);
    gari_frame_pop(&frame);
    if (!object)
        out_of_memory((struct thread *)t, type->name, type->size + length * type->elem_size);
    return object;
}

// A pointer outside the heap may have any bits, so it does not go through a tagged word.
static void *held_object(const gari_thread *t, void *before, uintptr_t word)
{
    return map_contains(&core_of((const struct thread *)t)->map, before) ? object_of(t, word)
                                                                         : before;
}

gari_weak *gari_weak_new(gari_thread *t, void *object)
{
    struct thread *thread = thread_of(t, __func__);
    if (object)
        checks_object(thread, object, __func__);
    uintptr_t held = word_for(t, object);
    gari_weak *weak = allocate_holding(t, &weak_type, 0, &held, 1);
    weak->handle = handle_for(thread, HANDLE_OWNED_WEAK, weak, held_object(t, object, held));
    return weak;
}

void *gari_weak_get(gari_thread *t, const gari_weak *weak)
{
    expect(t, weak, &weak_type, __func__);
    return weak->handle->extra;
}

static void set_value(struct thread *thread, gari_ephemeron *ephemeron, uintptr_t value)
{
    struct heap *heap = core_of(thread);
    struct object *target = word_target(&heap->map, (void *)value);
    target = map_contains(&heap->map, target) ? target : NULL;
    if (target)
        checks_object(thread, target, "an ephemeron's value");
    ephemeron->rest = value ^ (uintptr_t)target;
    ephemeron->handle->extra = target;
    handle_wrote(heap, ephemeron->handle, target);
}

// The ephemeron is new, so its handle is listed as young.
static void fill(struct thread *thread, gari_ephemeron *ephemeron, void *key, uintptr_t value)
{
    ephemeron->handle = handle_for(thread, HANDLE_EPHEMERON, ephemeron, NULL);
    ephemeron->handle->key = key;
    set_value(thread, ephemeron, value);
}

gari_ephemeron *gari_ephemeron_new(gari_thread *t, void *key, uintptr_t value)
{
    struct thread *thread = thread_of(t, __func__);
    checks_object(thread, key, __func__);
    uintptr_t held[] = {word_for(t, key), value};
    gari_ephemeron *ephemeron = allocate_holding(t, &ephemeron_type, 0, held, LENGTH(held));
    fill(thread, ephemeron, held_object(t, key, held[0]), held[1]);
    return ephemeron;
}

void *gari_ephemeron_key(gari_thread *t, const gari_ephemeron *ephemeron)
{
    expect(t, ephemeron, &ephemeron_type, __func__);
    return ephemeron->handle->key;
}

uintptr_t gari_ephemeron_value(gari_thread *t, const gari_ephemeron *ephemeron)
{
    expect(t, ephemeron, &ephemeron_type, __func__);
    return ephemeron->handle->key ? ephemeron->rest | (uintptr_t)ephemeron->handle->extra : 0;
}

gari_weakmap *gari_weakmap_new(gari_thread *t)
{
    return gari_new(t, &weakmap_type);
}

// The place of the key's ephemeron, or the empty one where it belongs. A null key finds no entry.
static uintptr_t *place_for(const gari_thread *t, struct entries *entries, const void *key,
                            uint64_t hash)
{
    for (size_t place = hash;; place++) {
        uintptr_t *word = &entries->ephemerons[place & (entries->header.length - 1)];
        const gari_ephemeron *ephemeron = object_of(t, *word);
        if (!ephemeron || (key && ephemeron->hash == hash && ephemeron->handle->key == key))
            return word;
    }
}

static gari_ephemeron *find(gari_thread *t, const gari_weakmap *map, const void *key,
                            const char *call)
{
    struct thread *thread = expect(t, map, &weakmap_type, call);
    checks_object(thread, key, call);
    uint64_t hash = 0;
    if (!map->entries || !hashes_find(core_of(thread), key, &hash))
        return NULL;
    return object_of(t, *place_for(t, object_of(t, map->entries), key, hash));
}

static size_t place_count(const gari_thread *t, const gari_weakmap *map)
{
    return map->entries ? ((struct entries *)object_of(t, map->entries))->header.length : 0;
}

// Null if the place is empty, or its key has gone.
static gari_ephemeron *living_at(const gari_thread *t, const gari_weakmap *map, size_t place)
{
    gari_ephemeron *ephemeron =
        object_of(t, ((struct entries *)object_of(t, map->entries))->ephemerons[place]);
    return ephemeron && ephemeron->handle->key ? ephemeron : NULL;
}

size_t gari_weakmap_count(gari_thread *t, const gari_weakmap *map)
{
    expect(t, map, &weakmap_type, __func__);
    size_t count = 0;
    for (size_t place = 0; place < place_count(t, map); place++)
        count += living_at(t, map, place) != NULL;
    return count;
}

static void move_entries(gari_thread *t, gari_weakmap *map, struct entries *to)
{
    map->taken_count = 0;
    for (size_t place = 0; place < place_count(t, map); place++) {
        const gari_ephemeron *ephemeron = living_at(t, map, place);
        if (ephemeron) {
            gari_store(t, place_for(t, to, NULL, ephemeron->hash), word_for(t, ephemeron));
            map->taken_count++;
        }
    }
    gari_store(t, &map->entries, word_for(t, to));
}

void gari_weakmap_set(gari_thread *t, gari_weakmap *map, void *key, uintptr_t value)
{
    gari_ephemeron *ephemeron = find(t, map, key, __func__);
    if (ephemeron) {
        set_value((struct thread *)t, ephemeron, value);
        return;
    }
    const uint64_t hash = gari_hash(t, key);
    uintptr_t held[] = {word_for(t, map), word_for(t, key), value};
    if (map->taken_count >= place_count(t, map) / 4 * 3) {
        const size_t length =
            max_size((size_t)4 << log2_floor(gari_weakmap_count(t, map) + 1), LEAST_ENTRIES);
        struct entries *entries = allocate_holding(t, &entries_type, length, held, LENGTH(held));
        move_entries(t, object_of(t, held[0]), entries);
    }
    ephemeron = allocate_holding(t, &ephemeron_type, 0, held, LENGTH(held));
    ephemeron->hash = hash;
    fill((struct thread *)t, ephemeron, held_object(t, key, held[1]), held[2]);
    map = object_of(t, held[0]);
    gari_store(t, place_for(t, object_of(t, map->entries), NULL, hash), word_for(t, ephemeron));
    map->taken_count++;
}

bool gari_weakmap_get(gari_thread *t, const gari_weakmap *map, const void *key, uintptr_t *value)
{
    const gari_ephemeron *ephemeron = find(t, map, key, __func__);
    if (ephemeron && value)
        *value = gari_ephemeron_value(t, ephemeron);
    return ephemeron;
}

bool gari_weakmap_remove(gari_thread *t, gari_weakmap *map, const void *key)
{
    gari_ephemeron *ephemeron = find(t, map, key, __func__);
    if (ephemeron) {
        ephemeron->handle->extra = NULL;
        ephemeron->handle->key = NULL;
    }
    return ephemeron;
}
