// strict.h: where Wine is lenient or silent, this answers as Microsoft documents. A program that is
// linked with it calls these in place of the system's VirtualAlloc and QueryInformationJobObject.
//
// Memory that is reset keeps its bytes, and must be committed already. A job's limit refuses
// commits.
#pragma once
#include <stddef.h>
#include <windows.h>

// The job that the process is in. Set these while no other thread runs.
extern JOBOBJECT_EXTENDED_LIMIT_INFORMATION strict_job;
extern DWORD strict_cpu_rate[2];

// The private memory that the process has committed, which Windows would charge it for.
size_t strict_committed_bytes(void);
