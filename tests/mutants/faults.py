"""The deliberate faults, and for each a test that must catch it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    name: str
    file: str  # Under src/.
    place: str  # Occurs once in the file. The expression between « and » is what is dropped.
    test: str  # A name in CTest, or "behaviour NAME", which is part of behaviour.net10.verify.
    instead: str | None = None  # The expression's value when dropped, if it needs one.


FAULTS = [
    Fault("fence-before-rescan", "core/mark.c", "«os_fence_all_threads()»;", "unit.marking"),
    Fault("fence-against-markers", "core/collect.c", "«background_wait_for_markers(heap)»;", "unit.marking"),
    Fault("fence-of-finish", "core/background.c", "if (!«turnstile_is_empty(turnstile_read(&background->turnstile))»)\n        return false;", "interleave.core", "true"),
    Fault("race-to-copy", "core/evacuate.c", "    if («parallel»)", "interleave.core", "false"),
    Fault("race-to-mark", "core/mark.c", "set_marks(&scan->map, object, size, «shared»);", "interleave.core", "false"),
    Fault("race-to-set-start-bit", "core/mutator.c", "map_bit(&heap->map, cell), «true»);", "interleave.core", "false"),
    Fault("race-for-packet", "core/work.c", "«((list >> 32) + 1)» << 32", "interleave.pool", "0"),
    Fault("barrier-of-copies", "core/evacuate.c", "«cards_dirty(&scan->map, slot)»;", "shadow.stepped"),
    Fault("barrier-into-slices", "core/evacuate.c", "«slices_remember(scan->heap, slot, age)»;", "unit.slices"),
    Fault("barrier-of-survivors", "core/evacuate.c", "«mark_shade(scan->heap, &scan->worker->marker, target)»;", "unit.marking"),
    Fault("barrier-of-compaction", "core/compact.c", "«cards_dirty(&update->map, (const char *)slot + update->moved_by)»;", "shadow.stepped"),
    Fault("barrier-of-untraced", "core/young.c", "«watch_dirty_range(map, start, start + 1)»;", "unit.marking"),
    Fault("fence-of-untraced", "core/young.c", "«label_as_rising(heap)»;", "unit.marking"),
    Fault("barrier-of-rising", "core/mark.c", "«watch_dirty_range(&scan->map, slot, (const char *)slot + 1)»;", "unit.marking"),
    Fault("pin-in-nursery", "core/young.c", "«roots_each_pinned(heap, tracer.whole, evacuation_pin)»;", "shadow.stepped"),
    Fault("pin-in-compaction", "core/compact.c", "«roots_each_pinned(heap, true, pin)»;", "shadow.stepped"),
    Fault("root-awaiting-finalizer", "core/roots.c", "«finalizers_keep_ready(heap, tracer)»;", "shadow.stepped"),
    Fault("root-at-end-of-mark", "core/background.c", "«roots_keep_all(heap, &mark_tracer)»;\n    allow(", "unit.marking"),
    Fault("root-behind-chain", "core/weak.c", "if (!«tracer->drain(heap)»)", "unit.graphs", "true"),
    Fault("root-in-type", "core/evacuate.c", "«keep_for(heap, worker, cell_of(holder), host_hidden_reference(host_type(holder)), 0)»;", "shadow.stepped"),
    Fault("fix-interior-root", "core/roots.c", "«(root->value - (char *)root->object)»;", "shadow.stepped", "0"),
    Fault("fix-interior-handle", "core/weak.c", "«*(char **)handle->extra += (char *)survivor - (char *)handle->object»;", "shadow.stepped"),
    Fault("c-barrier-of-cas", "embed/barrier.c", "«stored(thread, slot, desired)»;", "embed.threads"),
    Fault("c-barrier-while-marking", "embed/barrier.c", "«watch_dirty_range(map, slot, slot + 1)»;", "embed.marking"),
    Fault("c-barrier-of-copy-while-marking", "embed/barrier.c", "«watch_dirty_range(map, start, end)»;", "embed.marking"),
    Fault("c-barrier-of-handle", "embed/handles.c", "«handle_wrote(core_of(thread), entry, object)»;", "embed.weak"),
    Fault("c-barrier-of-ephemeron", "embed/weak_objects.c", "«handle_wrote(heap, ephemeron->handle, target)»;", "embed.weak"),
    Fault("c-pin-by-stack", "embed/sources.c", "ROOT_INTERIOR | «ROOT_PINNED»", "embed.objects", "0"),
    Fault("c-root-past-the-end", "embed/sources.c", "«offer(search, NULL, (void *)(word - 1))»;", "embed.objects"),
    Fault("c-root-in-scope", "embed/sources.c", "«offer(&search, &stack->used[i], stack->used[i])»;", "embed.disposal"),
    Fault("c-fix-traced-slot", "core/compact.c", "«update_reference(update, slot, ((const struct update *)update)->cell)»;", "embed.model"),
    Fault("net-barrier-while-marking", "dotnet/pause.c", "«set_barrier(on ? BARRIER_WATCH_ON : BARRIER_WATCH_OFF)»;", "behaviour StoresDuringAMark."),
    Fault("net-barrier-of-handle", "dotnet/handle_interface.c", "«handle_wrote(dotnet.heap, handle, object)»;", "behaviour Handles."),
    Fault("net-barrier-of-dependent", "dotnet/handle_interface.c", "«handle_wrote(dotnet.heap, handle, value)»;", "behaviour Stores."),
    Fault("net-pin-by-stack", "dotnet/pause.c", "«flags & SCAN_PINNED» ?", "behaviour Pins.", "0"),
    Fault("net-fix-sync-block", "dotnet/pause.c", "«*slot = ((const struct tracer *)tracer)->survivor(dotnet.heap, *slot)»;", "behaviour SyncBlocks."),
]
