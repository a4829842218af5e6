// inspected.c: the calls of core/inspection.h. Nothing reads this heap from outside, but so the
// core takes the steps that it takes for .NET: it covers new cells, and closes free chunks.
#include "core/inspection.h"

#define IGNORED __attribute__((unused))

void host_region_placed(IGNORED struct heap *heap, IGNORED const struct region *region)
{
}

void host_region_freed(IGNORED struct heap *heap, IGNORED const struct region *region)
{
}

void host_region_is_blank(IGNORED const char *start, IGNORED size_t bytes)
{
}

bool host_accepts_clump(IGNORED struct heap *heap, IGNORED size_t row, IGNORED unsigned kind)
{
    return true;
}

void host_finalizers_changed(IGNORED struct heap *heap)
{
}
