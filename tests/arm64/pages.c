// pages.c: shows a process the page size in TEST_PAGE_KB, on a kernel or emulator with smaller
// ones.
//
// It stands before libc. Mappings are aligned and lengths are rounded up, as that kernel would do.
// A call that it would refuse, or that would affect far more than was meant, aborts.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPLACE(result, name, ...)                                                                 \
    __attribute__((visibility("default"))) result paged_##name(__VA_ARGS__) __asm__(#name);        \
    result paged_##name(__VA_ARGS__)
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { SMALLEST_PAGE_BYTES = 4 << 10, LARGEST_PAGE_BYTES = 64 << 10 };

static size_t page_bytes, real_pages_per_page;

__attribute__((constructor)) static void choose_size(void)
{
    const char *kilobytes = getenv("TEST_PAGE_KB");
    page_bytes = kilobytes ? strtoul(kilobytes, NULL, 10) << 10 : getauxval(AT_PAGESZ);
    real_pages_per_page = page_bytes / getauxval(AT_PAGESZ);
    if (!real_pages_per_page || page_bytes > LARGEST_PAGE_BYTES || page_bytes & (page_bytes - 1)) {
        fprintf(stderr, "TEST_PAGE_KB must be a power of two, from the real size up to 64\n");
        abort();
    }
}

static size_t whole_pages(size_t bytes)
{
    if (!page_bytes) // Another library's constructor has come first.
        choose_size();
    return (bytes + page_bytes - 1) & -page_bytes;
}

static uintptr_t aligned(const char *call, uintptr_t value)
{
    if (value != whole_pages(value)) {
        fprintf(stderr, "%s: %#zx is not a multiple of the page size, %#zx\n", call, value,
                page_bytes);
        abort();
    }
    return value;
}

REPLACE(int, getpagesize, void)
{
    return (int)whole_pages(1);
}

REPLACE(long, sysconf, int name)
{
    const long page = paged_getpagesize(), real = REAL(sysconf)(name);
    if (name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES)
        return real / (long)real_pages_per_page;
    return name == _SC_PAGESIZE ? page : real;
}

REPLACE(void *, mmap, void *start, size_t bytes, int access, int flags, int file, off_t offset)
{
    bytes = whole_pages(bytes);
    aligned("mmap", (uintptr_t)offset);
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))
        return (void *)syscall(SYS_mmap, aligned("mmap", (uintptr_t)start), bytes, access, flags,
                               file, offset);
    char *room = (char *)syscall(SYS_mmap, start, bytes + page_bytes, PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (room == MAP_FAILED)
        return MAP_FAILED;
    const size_t before = -(uintptr_t)room % page_bytes;
    void *mapped =
        (void *)syscall(SYS_mmap, room + before, bytes, access, flags | MAP_FIXED, file, offset);
    const size_t kept = mapped == MAP_FAILED ? 0 : bytes;
    if (before > 0)
        syscall(SYS_munmap, room, before);
    syscall(SYS_munmap, room + before + kept, bytes - kept + page_bytes - before);
    return mapped;
}

REPLACE(void *, mmap64, void *start, size_t bytes, int access, int flags, int file, off_t offset)
{
    return paged_mmap(start, bytes, access, flags, file, offset);
}

REPLACE(int, munmap, void *start, size_t bytes)
{
    return (int)syscall(SYS_munmap, aligned("munmap", (uintptr_t)start), whole_pages(bytes));
}

REPLACE(int, mprotect, void *start, size_t bytes, int access)
{
    return (int)syscall(SYS_mprotect, aligned("mprotect", (uintptr_t)start), whole_pages(bytes),
                        access);
}

REPLACE(int, madvise, void *start, size_t bytes, int advice)
{
    if (advice == MADV_HUGEPAGE && whole_pages(1) > SMALLEST_PAGE_BYTES) {
        fprintf(stderr, "madvise: a huge page would have 32 MB or more\n");
        abort();
    }
    bytes = advice == MADV_DONTNEED ? aligned("madvise", bytes) : whole_pages(bytes);
    return (int)syscall(SYS_madvise, aligned("madvise", (uintptr_t)start), bytes, advice);
}

// A page is resident if any part of it is.
REPLACE(int, mincore, void *start, size_t bytes, unsigned char *residence)
{
    aligned("mincore", (uintptr_t)start);
    unsigned char parts[LARGEST_PAGE_BYTES / SMALLEST_PAGE_BYTES];
    for (size_t page = 0; page * page_bytes < bytes; page++) {
        if (syscall(SYS_mincore, (char *)start + page * page_bytes, page_bytes, parts) != 0)
            return -1;
        residence[page] = 0;
        for (size_t part = 0; part < real_pages_per_page; part++)
            residence[page] |= parts[part] & 1;
    }
    return 0;
}

static bool counts_pages(const char *path)
{
    return strcmp(path, "/proc/self/statm") == 0;
}

// A file with the counts of this moment, in pages of the size shown. .NET's own reading, through
// open64, stays in real pages, so its tests of resident memory mean nothing here.
static int open_recounted(const char *path)
{
    whole_pages(0);
    FILE *real = REAL(fopen)(path, "re");
    if (!real)
        return -1;
    const int file = memfd_create("statm", MFD_CLOEXEC);
    for (char count[24]; fscanf(real, "%23s", count) == 1;)
        dprintf(file, "%lu ", strtoul(count, NULL, 10) / real_pages_per_page);
    fclose(real);
    lseek(file, 0, SEEK_SET);
    return file;
}

REPLACE(int, open, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return counts_pages(path) ? open_recounted(path) : openat(AT_FDCWD, path, flags, mode);
}

REPLACE(FILE *, fopen, const char *path, const char *mode)
{
    return counts_pages(path) ? fdopen(open_recounted(path), mode) : REAL(fopen)(path, mode);
}
