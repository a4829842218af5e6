// windows_limits.c: limits.h on Windows, where a container is a job object. There are no files to
// read, so `root` means nothing.
#include "os/limits.h"

#include <windows.h>

#include <psapi.h>

enum { WHOLE_MACHINE_RATE = 10000 };

// JOBOBJECT_CPU_RATE_CONTROL_INFORMATION, whose newer members mingw-w64 lacks.
struct cpu_rate {
    DWORD flags;
    union {
        DWORD capped_rate;
        struct {
            WORD least_rate, most_rate;
        };
    };
};
enum { RATE_IS_ON = 1, RATE_IS_CAPPED = 4, RATE_HAS_RANGE = 16 };

// Zero stands for no limit.
static uint64_t tighter(uint64_t a, uint64_t b)
{
    return a != 0 && (b == 0 || a < b) ? a : b;
}

// Past the hard limit a commit fails. Past a limit on the working set, pages go to the page file.
static struct os_limits read_memory_limits(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL))
        return (struct os_limits){0};
    const JOBOBJECT_BASIC_LIMIT_INFORMATION *basic = &job.BasicLimitInformation;
    const uint64_t hard =
        tighter(basic->LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY ? job.JobMemoryLimit : 0,
                basic->LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY ? job.ProcessMemoryLimit : 0);
    const uint64_t working_set =
        basic->LimitFlags & JOB_OBJECT_LIMIT_WORKINGSET ? basic->MaximumWorkingSetSize : 0;
    return (struct os_limits){.memory_bytes = hard,
                              .memory_soft_bytes = tighter(hard, working_set)};
}

static unsigned read_cpu_count(void)
{
    struct cpu_rate job = {0};
    if (!QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &job, sizeof job,
                                   NULL) ||
        !(job.flags & RATE_IS_ON))
        return 0;
    const unsigned rate = job.flags & RATE_IS_CAPPED   ? job.capped_rate
                          : job.flags & RATE_HAS_RANGE ? job.most_rate
                                                       : 0;
    return (rate * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) + WHOLE_MACHINE_RATE - 1) /
           WHOLE_MACHINE_RATE;
}

struct os_limits os_read_limits(const char *root)
{
    (void)root;
    struct os_limits limits = read_memory_limits();
    limits.cpu_count = read_cpu_count();
    return limits;
}

// Only this process's share: Windows documents no way to ask what a whole job uses now.
uint64_t os_read_memory_use(const char *root)
{
    (void)root;
    const struct os_limits limits = read_memory_limits();
    PROCESS_MEMORY_COUNTERS counters = {0};
    if (limits.memory_soft_bytes == 0 ||
        !GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters))
        return 0;
    return limits.memory_soft_bytes == limits.memory_bytes ? counters.PagefileUsage
                                                           : counters.WorkingSetSize;
}
