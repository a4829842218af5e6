// launcher.c: does the work of dotnet.exe, which the runtime packs leave out. It also makes up
// for two ways in which Wine 8 fails .NET, whichever collector that has.
#include <stdbool.h>
#include <stdint.h>
#include <windows.h>
#include <winternl.h>

#define LOW_END ((uintptr_t)1 << 32)
enum { GRAIN_BYTES = 64 << 10, LIBRARY_LOADED = 1 };

typedef int host_main(int argc, wchar_t **argv);
host_main wmain;

// Windows loads the runtime far above 4 GB, and Wine 8 below. There the JIT of .NET 9 and 10 gives
// up on some methods, and .NET 10 then crashes.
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

// The runtime interrupts a thread only if Windows can say that it is not in a system call or an
// exception. Wine 8 cannot, so a collection would wait for ever for a loop that does not allocate.
static BOOL WINAPI get_context(HANDLE thread, CONTEXT *context)
{
    const bool asks = context->ContextFlags & CONTEXT_EXCEPTION_REQUEST;
    const BOOL succeeded = GetThreadContext(thread, context);
    if (asks)
        context->ContextFlags |= CONTEXT_EXCEPTION_REPORTING;
    return succeeded;
}

struct loaded_library {
    ULONG flags;
    const UNICODE_STRING *path, *name;
    char *start;
};
typedef void CALLBACK load_listener(ULONG reason, const struct loaded_library *, void *);
typedef NTSTATUS NTAPI listener_adder(ULONG flags, load_listener *, void *, void **cookie);

static void *find(const wchar_t *library, const char *name)
{
    return (void *)GetProcAddress(LoadLibraryW(library), name);
}

static void CALLBACK mend_runtime(ULONG reason, const struct loaded_library *library,
                                  void *replaced)
{
    if (reason != LIBRARY_LOADED || _wcsicmp(library->name->Buffer, L"coreclr.dll") != 0)
        return;
    const IMAGE_NT_HEADERS *headers =
        (void *)(library->start + ((IMAGE_DOS_HEADER *)library->start)->e_lfanew);
    const IMAGE_DATA_DIRECTORY table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    void **imports = (void **)(library->start + table.VirtualAddress);
    VirtualProtect(imports, table.Size, PAGE_READWRITE, &(DWORD){0});
    for (size_t i = 0; i < table.Size / sizeof *imports; i++) {
        if (imports[i] == replaced)
            imports[i] = (void *)get_context;
    }
}

int wmain(int argc, wchar_t **argv)
{
    take_low_addresses();
    listener_adder *add_listener = find(L"ntdll.dll", "LdrRegisterDllNotification");
    add_listener(0, mend_runtime, find(L"kernel32.dll", "GetThreadContext"), &(void *){NULL});
    host_main *run = find(L"hostfxr.dll", "hostfxr_main");
    return run ? run(argc, argv) : ERROR_MOD_NOT_FOUND;
}
