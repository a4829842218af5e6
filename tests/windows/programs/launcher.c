// launcher.c: does the work of dotnet.exe, which the runtime packs leave out.
#include <stdint.h>
#include <windows.h>

#define LOW_END ((uintptr_t)1 << 32)
enum { GRAIN_BYTES = 64 << 10 };

typedef int host_main(int argc, wchar_t **argv);
host_main wmain;

// Windows loads the runtime far above 4 GB, and Wine 8 below. There the JIT of .NET 9 and 10 gives
// up on some methods, and .NET 10 then crashes, whichever collector it has.
static void take_low_addresses(void)
{
    MEMORY_BASIC_INFORMATION range;
    for (uintptr_t at = GRAIN_BYTES, end = 0;
         at < LOW_END && VirtualQuery((void *)at, &range, sizeof range); at = end) {
        const uintptr_t start = at + -at % GRAIN_BYTES;
        end = min(at + range.RegionSize, LOW_END);
        if (range.State == MEM_FREE && start < end)
            VirtualAlloc((void *)start, end - start, MEM_RESERVE, PAGE_NOACCESS);
    }
}

int wmain(int argc, wchar_t **argv)
{
    take_low_addresses();
    FARPROC run = GetProcAddress(LoadLibraryW(L"hostfxr.dll"), "hostfxr_main");
    return run ? ((host_main *)(void (*)(void))run)(argc, argv) : ERROR_MOD_NOT_FOUND;
}
