// inspected.c: the calls of core/inspection.h. Nothing reads this heap from outside, but so the
// core takes the steps that it takes for .NET: it covers new cells, and closes free chunks.
#include "core/inspection.h"

void host_region_placed(UNUSED struct heap *heap, UNUSED const struct region *region)
{
}

void host_region_freed(UNUSED struct heap *heap, UNUSED const struct region *region)
{
}

void host_region_is_blank(UNUSED const char *start, UNUSED size_t bytes)
{
}

bool host_accepts_clump(UNUSED struct heap *heap, UNUSED size_t row, UNUSED unsigned kind)
{
    return true;
}

void host_finalizers_changed(UNUSED struct heap *heap)
{
}
