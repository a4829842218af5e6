// debugger_handles.h: the core's handles, laid out so that a debugger reads them where they are.
//
// The built-in collector keeps handles in aligned 64 KB sheets: a 4 KB header, then rows of 64
// words. A row holds the objects of handles of one type, or the extra words of another row. A clump
// of the core's is one or two such rows, so only the headers need writing, once for each clump.
// Native AOT reads them too, as it runs. [aot.direct-values]
#pragma once
#include "core/handles.h"
#include "dotnet/abi.h"

struct handle_map;

// What a debugger starts from. Null if there is no memory.
const struct handle_map *debugger_handles_init(uint32_t runtime_interface);

// In handle_interface.c.
enum handle_type handle_type_of_kind(enum handle_kind kind);
