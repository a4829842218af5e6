// debugger_handles.c: see debugger_handles.h.
#include "dotnet/debugger_handles.h"

#include "dotnet/runtime.h"

#include <stdlib.h>

enum {
    SHEET_BYTES = 64 << 10,
    SHEET_HEADER_BYTES = 4 << 10,
    SHEET_ROWS = (SHEET_BYTES - SHEET_HEADER_BYTES) / HANDLE_ROW_BYTES,
    NO_ROW = 0xff,
    MOST_TYPES = 13, // On .NET 10; earlier ones have one fewer. The last is for extra words.
    MAP_BUCKETS = 10,
};
_Static_assert(offsetof(struct handle, extra) == HANDLE_ROW_BYTES, "extra words are the next row");

// A sheet's header has three arrays with an entry for each type, and then a trailer.
struct sheet {
    uint8_t generations[SHEET_ROWS * 4]; // Must stay zero. [aot.direct-values]
    uint8_t next_row[SHEET_ROWS];        // The rows of each type form a ring.
    uint64_t free_handles[SHEET_ROWS];
    uint8_t row_type[SHEET_ROWS], extra_row[SHEET_ROWS], locks[SHEET_ROWS];
    uint8_t last_row[]; // Of each type.
};
enum { SHEET_BYTES_PER_TYPE = 6 };

struct __attribute__((packed)) sheet_trailer {
    struct sheet *next;
    const void *table;
    uint8_t flags, first_free_row, used_rows, committed_rows;
};

// One map has one bucket, which has one table.
struct handle_map {
    const void *const *buckets;
    const void *next_map, *index_limit;

    const void *bucket_list[MAP_BUCKETS];
    const void *bucket[2], *table_list[1];
    // It starts with 32 bits of flags for each type, and then the first sheet. gari has no use for
    // the rest, but a debugger reads it.
    uintptr_t table[64];
};

static struct handle_map *map;
static size_t type_count;

const struct handle_map *debugger_handles_init(uint32_t runtime_interface)
{
    type_count = runtime_interface < RUNTIME_INTERFACE_10 ? MOST_TYPES - 1 : MOST_TYPES;
    map = malloc(sizeof *map);
    if (map)
        *map = (struct handle_map){.buckets = map->bucket_list,
                                   .bucket_list = {map->bucket},
                                   .bucket = {map->table_list},
                                   .table_list = {map->table}};
    return map;
}

static struct sheet_trailer *trailer_of(struct sheet *sheet)
{
    return (struct sheet_trailer *)(sheet->last_row + type_count * SHEET_BYTES_PER_TYPE);
}

static void add_sheet(struct sheet *sheet)
{
    uintptr_t *first =
        &map->table[round_up(type_count * sizeof(uint32_t), WORD_BYTES) / WORD_BYTES];
    memset(sheet->last_row, NO_ROW, type_count);
    *trailer_of(sheet) = (struct sheet_trailer){
        .next = (struct sheet *)*first, .table = map->table, .first_free_row = NO_ROW};
    STORE(first, (uintptr_t)sheet, RELEASE);
}

static void add_rows(struct sheet *sheet, uint8_t row, enum handle_kind kind)
{
    const enum handle_type type = handle_type_of_kind(kind);
    const uint8_t last = sheet->last_row[type];
    sheet->row_type[row] = (uint8_t)type;
    sheet->extra_row[row] = handle_kind_has_extra(kind) ? row + 1 : NO_ROW;
    if (handle_kind_has_extra(kind))
        sheet->row_type[row + 1] = (uint8_t)(type_count - 1);
    sheet->next_row[row] = last == NO_ROW ? row : sheet->next_row[last];
    trailer_of(sheet)->committed_rows = trailer_of(sheet)->used_rows =
        (uint8_t)(row + handle_kind_rows(kind));
    if (last != NO_ROW)
        STORE(&sheet->next_row[last], row, RELEASE);
    STORE(&sheet->last_row[type], row, RELEASE);
}

bool host_accepts_clump(struct heap *heap, size_t row, unsigned kind)
{
    const size_t offset = row * HANDLE_ROW_BYTES % SHEET_BYTES;
    if (offset < SHEET_HEADER_BYTES ||
        offset + handle_kind_rows(kind) * HANDLE_ROW_BYTES > SHEET_BYTES)
        return false;
    struct sheet *sheet =
        (struct sheet *)(heap->handles.entries.start + row * HANDLE_ROW_BYTES - offset);
    if (offset == SHEET_HEADER_BYTES)
        add_sheet(sheet);
    add_rows(sheet, (uint8_t)((offset - SHEET_HEADER_BYTES) / HANDLE_ROW_BYTES), kind);
    return true;
}
