// map.h: the heap's one reservation, and the side tables that describe each address in it.
//
// Memory is handed out in blocks. A run of blocks in use is a region, which has one age. An object
// lives in a cell: the host's header, if it keeps one before the object's address, and the object.
// Bitmaps have a bit per word and speak of cells.
#pragma once
#include "core/bitmap.h"
#include "core/host_extras.h"

enum {
    BLOCK_SHIFT = 13, // Small enough that rounding up a large object wastes under a tenth.
    BLOCK_BYTES = 1 << BLOCK_SHIFT,
    // These four are fixed by the .NET write barrier.
    CARD_SHIFT = 8,
    CARD_BYTE_SHIFT = 11,
    BUNDLE_SHIFT = 21,
    PAGE_SHIFT = 12,
};

// What the write barrier compares: it dirties a card when the stored object has a lower age than
// the slot. AGE_OLD is the one value that the .NET struct-copy barrier treats as oldest.
enum age { AGE_EDEN = 0, AGE_SURVIVOR = 1, AGE_FIRST_SLICE = 2, AGE_OLD = 0x82 };

// What tracers need to know of a block. A free block has no flags.
enum block_flag {
    BLOCK_YOUNGER = 1,                          // Its age is below AGE_OLD.
    BLOCK_OLD = 2,                              // In generation 2; stays so while the marker runs.
    BLOCK_CONDEMNED = 4,                        // The rest last for one collection.
    BLOCK_AGED = 8,                             // Its objects have survived before.
    BLOCK_TENURING = 16,                        // Its survivors go to generation 2.
    BLOCK_IN_PLACE = 32,                        // Its survivors are not copied.
    BLOCK_IN_SLICE = BLOCK_YOUNGER | BLOCK_OLD, // Both; see slices.h.
    BLOCK_RISING = BLOCK_TENURING | BLOCK_OLD,  // Both; see [mark.rise-together].
};

enum space_id {
    SPACE_EDEN,
    SPACE_YOUNG_LARGE, // Large objects without references, which young collections may free.
    SPACE_SURVIVOR,
    SPACE_OLD,
    SPACE_LARGE,
    SPACE_PINNED,
    SPACE_COUNT,
    SPACE_FIRST_OLD = SPACE_OLD,
};

// There is one of these per block, but only a region's first block fills in more than `head`.
// Links are block numbers; block 0 is never used, so 0 ends a list.
//
// [region.walkable] Unless it is `sole`, a region is cells from end to end, objects or fillers,
// except where an allocator is at work.
struct region {
    uint32_t head; // The first block of the region that this block is in.
    uint32_t blocks;
    uint32_t next;                       // In its space.
    uint32_t next_reusable;              // In its bin.
    uint32_t first_hole;                 // Offset from the region's start, or NO_HOLE.
    uint32_t free_bytes;                 // In fillers, or after a sole object.
    uint8_t pin_weight, last_pin_weight; // How much of it pins hold, and held; see young.c.
    uint8_t space;
    uint8_t epoch;     // Differs from the heap's while the region waits to be swept.
    uint8_t survivals; // Collections that its large object, or its pins, have stayed young for.
    bool sole;         // Holds one object, at its start; only its first mark bit is used.
    bool parsed;       // Each object's start bit is set. Otherwise none can be trusted.
    bool has_keepers;  // This young collection left some object in place.
};

// [slots.tagged] A slot's word is a reference if `(word & mask) == bits`, to the object at
// `word & address_mask`. Its other bits stay when the object moves.
struct tagging {
    uintptr_t mask, bits, address_mask;
};

// Constant after start-up, so hot loops work from a copy in registers.
struct map {
    char *base;
    size_t bytes;
    uint8_t *flags;         // Per block: enum block_flag.
    uint8_t *ages;          // Per block: enum age.
    struct region *regions; // Per block.
    uint64_t *starts;       // The first word of each object's cell; fillers have none.
    uint64_t *marks;        // Every word of each marked cell.
    uint8_t *cards;         // A bit per 256 bytes; see cards.h.
    uint8_t *bundles;       // A byte per 2 MB: some card under it may be dirty.
    uint8_t *watch;         // A byte per page; see watch.h.
    uint64_t *taken_cards;  // Room for an entry per card byte.
#if HOST_TAGS_SLOTS
    struct tagging tagging; // The host sets it, before the first allocation.
#endif
};

INLINE char *cell_of(const struct object *object)
{
    return (char *)object - HOST_HEADER_BYTES;
}

INLINE struct object *object_in(const char *cell)
{
    return (struct object *)(cell + HOST_HEADER_BYTES);
}

INLINE size_t map_offset(const struct map *map, const void *address)
{
    return (uintptr_t)address - (uintptr_t)map->base;
}

INLINE bool map_contains(const struct map *map, const void *address)
{
    return map_offset(map, address) < map->bytes;
}

INLINE size_t map_block(const struct map *map, const void *address)
{
    return map_offset(map, address) >> BLOCK_SHIFT;
}

INLINE char *map_block_start(const struct map *map, size_t block)
{
    return map->base + (block << BLOCK_SHIFT);
}

INLINE size_t map_bit(const struct map *map, const void *address)
{
    return map_offset(map, address) / WORD_BYTES;
}

INLINE char *map_bit_address(const struct map *map, size_t bit)
{
    return map->base + bit * WORD_BYTES;
}

// Takes any reference: null and objects outside the heap have no flags.
INLINE unsigned map_flags(const struct map *map, const void *address)
{
    return map_contains(map, address) ? LOAD(&map->flags[map_block(map, address)], ACQUIRE) : 0;
}

INLINE unsigned map_age(const struct map *map, const void *address)
{
    return LOAD(&map->ages[map_block(map, address)], RELAXED);
}

INLINE struct region *map_region(const struct map *map, const void *address)
{
    return &map->regions[map->regions[map_block(map, address)].head];
}

INLINE bool map_is_marked(const struct map *map, const struct object *object)
{
    return bitmap_test(map->marks, map_bit(map, cell_of(object)));
}

INLINE size_t region_bytes(const struct region *region)
{
    return (size_t)region->blocks << BLOCK_SHIFT;
}

INLINE char *region_start(const struct map *map, const struct region *region)
{
    return map_block_start(map, region->head);
}

INLINE char *region_end(const struct map *map, const struct region *region)
{
    return region_start(map, region) + region_bytes(region);
}

INLINE size_t region_used_bytes(const struct region *region)
{
    return region_bytes(region) - region->free_bytes;
}

// The part of a bitmap that covers a region. Regions never share a word.
INLINE uint64_t *region_bits(uint64_t *bitmap, const struct region *region)
{
    return bitmap + (size_t)region->head * (BLOCK_BYTES / WORD_BYTES / BITMAP_WORD_BITS);
}

INLINE size_t region_bit_count(const struct region *region)
{
    return region->sole ? BITMAP_WORD_BITS : region_bytes(region) / WORD_BYTES;
}

INLINE void region_clear_bits(uint64_t *bitmap, const struct region *region)
{
    memset(region_bits(bitmap, region), 0, region_bit_count(region) / 8);
}

// Reads a slot that mutators or other workers may be writing.
INLINE struct object *slot_load(struct object *const *slot)
{
    return LOAD(slot, ACQUIRE);
}

INLINE struct tagging map_tagging(const struct map *map)
{
#if HOST_TAGS_SLOTS
    return map->tagging;
#else
    (void)map;
    return (struct tagging){0, 0, UINTPTR_MAX};
#endif
}

// The object that a slot's word refers to, or null. [slots.tagged]
INLINE struct object *word_target(const struct map *map, const void *word)
{
    const struct tagging tagging = map_tagging(map);
    return ((uintptr_t)word & tagging.mask) == tagging.bits
               ? (struct object *)((uintptr_t)word & tagging.address_mask)
               : NULL;
}

// A reference's word, once its object is at `target`.
INLINE struct object *word_moved(const struct map *map, const void *word, const void *target)
{
    return (struct object *)(((uintptr_t)word & ~map_tagging(map).address_mask) |
                             (uintptr_t)target);
}

// Only for an object that is neither forwarded nor kept; see evacuate.h.
INLINE size_t object_size(const struct object *object)
{
    return host_size(object, host_type(object));
}
