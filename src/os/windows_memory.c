// windows_memory.c: the memory calls of os.h on Windows.
//
// Windows charges for memory when it is committed, touched or not, and only os_decommit ends the
// charge. Memory that is merely reserved is free, and faults.
#include "os/os.h"

#include <string.h>
#include <windows.h>

#include <psapi.h>

enum { PAGE_BYTES = 4096, DISCARD_STEP_BYTES = 1 << 20 };

size_t os_page_bytes(void)
{
    return PAGE_BYTES;
}

// A part of a reservation cannot be released, so the padding stays.
void *os_reserve(size_t bytes)
{
    char *raw = VirtualAlloc(NULL, bytes + OS_HUGE_PAGE_BYTES, MEM_RESERVE, PAGE_NOACCESS);
    return raw ? raw + -(uintptr_t)raw % OS_HUGE_PAGE_BYTES : NULL;
}

void os_unreserve(void *start, size_t bytes)
{
    (void)bytes;
    MEMORY_BASIC_INFORMATION range;
    if (VirtualQuery(start, &range, sizeof range))
        VirtualFree(range.AllocationBase, 0, MEM_RELEASE);
}

bool os_commit(void *start, size_t bytes)
{
    return bytes == 0 || VirtualAlloc(start, bytes, MEM_COMMIT, PAGE_READWRITE);
}

void os_decommit(void *start, size_t bytes)
{
    if (bytes > 0) // Zero would mean the whole reservation.
        VirtualFree(start, bytes, MEM_DECOMMIT);
}

// Other threads may be reading the pages, so they cannot be decommitted even for a moment. A page
// that is reset keeps its bytes until Windows wants it, and so is zeroed first. That makes it
// resident, hence the steps. Unlocking a page that is not locked takes it from the working set.
void os_discard(void *start, size_t bytes)
{
    for (char *next = start, *end = next + bytes; next < end; next += DISCARD_STEP_BYTES) {
        const size_t left = (size_t)(end - next);
        const size_t step = left < DISCARD_STEP_BYTES ? left : DISCARD_STEP_BYTES;
        memset(next, 0, step);
        VirtualAlloc(next, step, MEM_RESET, PAGE_READWRITE);
        VirtualUnlock(next, step);
    }
}

static bool is_mostly_resident(char *step)
{
    enum { PAGE_COUNT = DISCARD_STEP_BYTES / PAGE_BYTES };
    PSAPI_WORKING_SET_EX_INFORMATION pages[PAGE_COUNT];
    for (size_t i = 0; i < PAGE_COUNT; i++)
        pages[i].VirtualAddress = step + i * PAGE_BYTES;
    if (!QueryWorkingSetEx(GetCurrentProcess(), pages, sizeof pages))
        return true;
    size_t count = 0;
    for (size_t i = 0; i < PAGE_COUNT; i++)
        count += pages[i].VirtualAttributes.Valid;
    return count > PAGE_COUNT / 2;
}

// Every page is written, since one that is not resident may be in the page file.
void os_zero(void *start, size_t bytes)
{
    char *next = start, *end = next + bytes;
    const size_t head_bytes = -(uintptr_t)start % PAGE_BYTES;
    if (head_bytes < bytes)
        next = (char *)memset(next, 0, head_bytes) + head_bytes;
    for (; end - next >= DISCARD_STEP_BYTES; next += DISCARD_STEP_BYTES) {
        if (is_mostly_resident(next))
            memset(next, 0, DISCARD_STEP_BYTES);
        else
            os_discard(next, DISCARD_STEP_BYTES);
    }
    memset(next, 0, (size_t)(end - next));
}

// Large pages need a privilege, and cannot be committed a few at a time.
void os_use_huge_pages(void *start, size_t bytes, bool wanted)
{
    (void)start, (void)bytes, (void)wanted;
}

static MEMORYSTATUSEX memory_status(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status;
}

uint64_t os_physical_bytes(void)
{
    return memory_status().ullTotalPhys;
}

// With a small page file, what may still be committed runs out first.
uint64_t os_available_bytes(void)
{
    const MEMORYSTATUSEX status = memory_status();
    return status.ullAvailPhys < status.ullAvailPageFile ? status.ullAvailPhys
                                                         : status.ullAvailPageFile;
}

uint64_t os_resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.WorkingSetSize;
}

size_t os_address_space_left(void)
{
    return SIZE_MAX;
}

bool os_can_read(const void *address)
{
    MEMORY_BASIC_INFORMATION range;
    return VirtualQuery(address, &range, sizeof range) && range.State == MEM_COMMIT &&
           !(range.Protect & (PAGE_NOACCESS | PAGE_EXECUTE | PAGE_GUARD));
}
