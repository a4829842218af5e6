// cells.c: see cells.h.
#include "core/cells.h"

enum { PARSE_PREFETCH_BYTES = 1024 };

void region_parse(const struct heap *heap, struct region *region, bool by_marks)
{
    const struct map map = heap->map;
    if (!region->sole) {
        // Whole words are stored, so parsers that race write the same values.
        uint64_t *word = region_bits(map.starts, region), bits = 0;
        struct cell_walk walk = cells_walk(&map, region, by_marks);
        for (const struct object *object; (object = cells_next(&walk));) {
            __builtin_prefetch(cell_of(object) + PARSE_PREFETCH_BYTES);
            const size_t bit = map_bit(&map, cell_of(object));
            if (word != &map.starts[bit / BITMAP_WORD_BITS]) {
                STORE(word, bits, RELAXED);
                word = &map.starts[bit / BITMAP_WORD_BITS];
                bits = 0;
            }
            bits |= UINT64_C(1) << bit % BITMAP_WORD_BITS;
        }
        STORE(word, bits, RELAXED);
    }
    STORE(&region->parsed, true, RELEASE);
}

struct object *cells_find(const struct heap *heap, const void *address)
{
    const struct map *map = &heap->map;
    const char *inside = (const char *)address - HOST_HEADER_BYTES;
    if (!map_contains(map, inside) || map_block(map, inside) >= heap->blocks.top ||
        !map_flags(map, inside))
        return NULL;

    struct region *region = map_region(map, inside);
    size_t bit = map_bit(map, region_start(map, region));
    if (!region->sole) {
        region_ensure_parsed(heap, region);
        bit = bitmap_previous(map->starts, bit, map_bit(map, inside));
    }
    if (bit == BITMAP_NONE || (!region_is_swept(heap, region) && !bitmap_test(map->marks, bit)))
        return NULL;
    struct object *object = object_in(map_bit_address(map, bit));
    const bool is_filler = host_is_filler(host_type(object));
    return !is_filler && inside < cell_of(object) + object_size(object) ? object : NULL;
}
