// checks.c: see checks.h.
#include "embed/embed.h"
#include "embed/fields.h"

#define POISON_WORD (UINTPTR_MAX / 0xff * POISON_BYTE)

// Needs the lock or a stopped world.
static uint64_t *noted_bits(gari_heap *heap, const void *up_to)
{
    const struct map *map = &heap->core->map;
    struct table *bits = &heap->noted_stores.bits;
    if ((!bits->start && !table_reserve(bits, map->bytes / WORD_BYTES / 8 + WORD_BYTES)) ||
        !table_grow(bits, map_bit(map, up_to) / 8 + WORD_BYTES))
        fatal("no memory to verify the barrier");
    return (uint64_t *)bits->start;
}

void checks_note_stores(gari_heap *heap, const char *start, const char *end)
{
    const struct map *map = &heap->core->map;
    if (!heap->core->options.verify)
        return;
    spin_acquire(&heap->noted_stores.lock);
    bitmap_set_range(noted_bits(heap, end), map_bit(map, start), map_bit(map, end), false);
    spin_release(&heap->noted_stores.lock);
}

void host_trace_begins(struct heap *heap, UNUSED unsigned generation,
                       UNUSED unsigned rooted_generation)
{
    ((gari_heap *)heap->host)->noted_stores.is_relearning = false;
}

// A failed attempt to finish a mark is not verified, so the bits are not cleared yet.
void host_trace_ends(struct heap *heap, UNUSED unsigned rooted_generation)
{
    ((gari_heap *)heap->host)->noted_stores.is_relearning = true;
}

void host_verifying(struct heap *heap)
{
    const struct noted_stores *noted = &((gari_heap *)heap->host)->noted_stores;
    if (noted->is_relearning && noted->bits.start)
        memset(noted->bits.start, 0, noted->bits.committed_bytes);
}

bool host_barrier_saw(struct heap *heap, const struct object *holder, const void *slot)
{
    (void)holder;
    gari_heap *host = heap->host;
    if (host->noted_stores.is_relearning)
        checks_note_stores(host, slot, (const char *)slot + WORD_BYTES);
    return bitmap_test(noted_bits(host, slot), map_bit(&heap->map, slot)); // [stores.noted]
}

void host_explain(struct heap *heap, const struct object *holder, const void *slot,
                  bool is_missed_barrier)
{
    static const char stale_advice[] =
        "it was kept across a safepoint somewhere that is not a root, or is not a reference";
    if (!holder) {
        say("a root or handle holds a stale reference: %s", stale_advice);
        return;
    }
    char where[200];
    describe_slot(holder, slot, where, sizeof where);
    const gari_type *type = &host_type(holder)->is;
    const struct object *target = word_target(&heap->map, *(void *const *)slot);
    if (is_missed_barrier)
        say("missed barrier: type '%s', %s, of the object at %p refers to a younger '%s'; %s",
            type->name, where, (const void *)holder, host_type(target)->is.name,
            type->trace ? "call gari_wrote after changing it" : "store it with GARI_SET");
    else
        say("stale reference: type '%s', %s, of the object at %p holds %p: %s", type->name, where,
            (const void *)holder, (const void *)target, stale_advice);
}

static bool is_free(const struct heap *heap, const void *address)
{
    return map_block(&heap->map, address) >= LOAD(&heap->blocks.top, ACQUIRE) ||
           !map_flags(&heap->map, address);
}

bool checks_is_stale(const struct heap *heap, const void *object)
{
    if (is_free(heap, object))
        return true;
    const uintptr_t header = LOAD((const uintptr_t *)object, RELAXED);
    return header == 0 || header == POISON_WORD || host_is_filler(host_type(object));
}

static void check_target(const struct thread *thread, const void *object, const char *call)
{
    const struct heap *heap = core_of(thread);
    if (!map_contains(&heap->map, object)) {
        if (object && heaps_contain(object))
            misuse(thread, "%s: the object at %p is in another heap", call, object);
    } else if (checks_is_stale(heap, object)) {
        misuse(thread,
               "%s: stale reference %p: its object has moved or died, since it was kept "
               "across a safepoint somewhere that is not a root",
               call, object);
    }
}

void checks_before_store(const struct thread *thread, const void *slot, uintptr_t word)
{
    const struct heap *heap = core_of(thread);
    if (!map_contains(&heap->map, slot) || is_free(heap, slot) ||
        LOAD((const uintptr_t *)slot, RELAXED) == POISON_WORD)
        check_target(thread, slot, "GARI_SET");
    check_target(thread, word_target(&heap->map, (void *)word), "GARI_SET");
}

void checks_object(const struct thread *thread, const void *object, const char *call)
{
    if (!object)
        misuse(thread, "%s: the object is null", call);
    if (thread->checks_stores)
        check_target(thread, object, call);
}
