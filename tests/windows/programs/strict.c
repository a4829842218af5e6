// strict.c: see strict.h.
#include "strict.h"

#include "cmocka.h"

JOBOBJECT_EXTENDED_LIMIT_INFORMATION strict_job;
DWORD strict_cpu_rate[2];

static size_t committed_within(const char *start, const char *end)
{
    size_t bytes = 0;
    MEMORY_BASIC_INFORMATION range;
    for (const char *at = start; at < end && VirtualQuery(at, &range, sizeof range);
         at += range.RegionSize) {
        if (range.State == MEM_COMMIT && range.Type == MEM_PRIVATE)
            bytes += min(range.RegionSize, (size_t)(end - at));
    }
    return bytes;
}

size_t strict_committed_bytes(void)
{
    return committed_within(NULL, (const char *)UINTPTR_MAX);
}

static void *WINAPI allocate(void *start, SIZE_T bytes, DWORD type, DWORD protection)
{
    if (type == MEM_RESET) {
        assert_int_equal((uintptr_t)start % 4096 + bytes % 4096, 0);
        assert_int_equal(committed_within(start, (char *)start + bytes), bytes);
        return start;
    }
    if (type == MEM_COMMIT && strict_job.ProcessMemoryLimit > 0 &&
        strict_committed_bytes() + bytes - committed_within(start, (char *)start + bytes) >
            strict_job.ProcessMemoryLimit)
        return NULL;
    return VirtualAllocEx(GetCurrentProcess(), start, bytes, type, protection);
}

static BOOL WINAPI query_job(HANDLE job, JOBOBJECTINFOCLASS kind, void *answer, DWORD bytes,
                             DWORD *written)
{
    const bool is_memory = kind == JobObjectExtendedLimitInformation;
    assert_true(!job && !written && (is_memory || kind == JobObjectCpuRateControlInformation));
    assert_int_equal(bytes, is_memory ? sizeof strict_job : sizeof strict_cpu_rate);
    memcpy(answer, is_memory ? (void *)&strict_job : (void *)strict_cpu_rate, bytes);
    return TRUE;
}

// Calls to a DLL go through these pointers, and the linker takes the first that it finds.
__typeof__(allocate) *allocate_pointer __asm__("__imp_VirtualAlloc") = allocate;
__typeof__(query_job) *query_job_pointer __asm__("__imp_QueryInformationJobObject") = query_job;
