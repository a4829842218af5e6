using System.Diagnostics;

/// <summary>ClrMD finds all that the zoo holds, where the zoo put it.</summary>
static class CensusTests
{
    static readonly string[] Expected =
    [
        $"finalizable Zoo+Critical: {Zoo.ReadyCount}",
        $"finalizable Zoo+Doomed: {Zoo.ReadyCount}",
        $"finalizable Zoo+Registered: {Zoo.OldCount + Zoo.MiddleCount + Zoo.NewCount}",
        "frozen literal: 1",
        $"handle Dependent Zoo+Held Zoo+Value: {Zoo.HandleCount}",
        $"handle Pinned Zoo+Pin[]: {Zoo.PinCount}",
        $"handle Strong Zoo+Held: {Zoo.HandleCount}",
        $"handle WeakLong Zoo+Held: {Zoo.HandleCount}",
        $"handle WeakShort Zoo+Held: {Zoo.HandleCount}",
        $"in Generation0 Zoo+New: {Zoo.NewCount}",
        $"in Generation0 Zoo+New[]: {Zoo.NewCount}",
        $"in Generation1 Zoo+Middle: {Zoo.MiddleCount}",
        $"in Generation2 Zoo+Old: {Zoo.OldCount}",
        "in Large Zoo+Big[]: 2",
        "in Large Zoo+Old[]: 1",
        $"in Pinned Zoo+Fixed[]: {Zoo.NewCount}",
        $"ready Zoo+Critical: {Zoo.ReadyCount}",
        $"ready Zoo+Doomed: {Zoo.ReadyCount}",
    ];

    // A slow pause would shrink the nursery, and a collection would then age the newest objects.
    static Process StartZoo(Bench bench, Collector collector, params (string, string)[] variables) =>
        bench.Start(collector, Bench.Subject(nameof(Zoo)), [("GARI_OPTIONS", "nursery=4MB"), .. variables]);

    public static void ADumpShowsWhatTheBuiltInShows(Bench bench)
    {
        using var builtIn = new Snapshot(bench.Collect(StartZoo(bench, Collector.BuiltIn), "Heap"));
        Assert.Equal(Expected, Census(builtIn));
        Check(bench.Collect(StartZoo(bench, Collector.Gari), "Heap"), server: false);
    }

    // With one CPU the runtime has no server mode.
    public static void ServerModeShowsTheSame(Bench bench) => Check(
        bench.Collect(StartZoo(bench, Collector.Gari, ("DOTNET_gcServer", "1"), ("DOTNET_PROCESSOR_COUNT", "2")), "Heap"),
        server: true);

    public static void ACrashDumpShowsTheSame(Bench bench)
    {
        string dump = bench.NewPath();
        Process zoo = StartZoo(bench, Collector.Gari, ("DOTNET_DbgEnableMiniDump", "1"), ("DOTNET_DbgMiniDumpName", dump));
        zoo.StandardInput.WriteLine("crash");
        Bench.ReadToEnd(zoo);
        Check(dump, server: false);
    }

    static void Check(string dump, bool server)
    {
        using var snapshot = new Snapshot(dump);
        ClrHeap heap = snapshot.Heap;
        Assert.Equal(server, heap.IsServer);
        Assert.Equal(Phase.Idle, snapshot.Phase);
        Assert.Equal(Expected, Census(snapshot));
        Assert.Empty(snapshot.Faults());
        Assert.Equal(0, snapshot.CountLost());

        ClrSubHeap only = heap.SubHeaps.Single();
        Assert.Equal(2UL * Zoo.ReadyCount * sizeof(ulong), only.FinalizerQueueRoots.Length);
        Assert.Equal([Zoo.NewCount, Zoo.MiddleCount, Zoo.OldCount], only.GenerationalFinalizableObjects.Select(range =>
            Entries(heap, range).Count(entry => entry.Type?.Name == "Zoo+Registered")));
    }

    static IEnumerable<ClrObject> Entries(ClrHeap heap, MemoryRange range)
    {
        for (ulong place = range.Start; place < range.End; place += sizeof(ulong))
            yield return heap.GetObject(heap.Runtime.DataTarget.DataReader.ReadPointer(place));
    }

    static IEnumerable<string> Census(Snapshot snapshot) => Sightings(snapshot.Heap)
        .Where(text => text.Contains("Zoo+") || text.StartsWith("frozen"))
        .GroupBy(text => text, (text, same) => $"{text}: {same.Count()}")
        .Order(StringComparer.Ordinal);

    static IEnumerable<string> Sightings(ClrHeap heap)
    {
        foreach (ClrSegment segment in heap.Segments)
        {
            foreach (ClrObject found in segment.EnumerateObjects(carefully: true))
            {
                if (found.Type?.Name is "Zoo+Old" or "Zoo+Old[]" or "Zoo+Middle" or "Zoo+New" or "Zoo+New[]" or "Zoo+Big[]" or "Zoo+Fixed[]"
                    && segment.Kind != GCSegmentKind.Frozen)
                    yield return $"in {segment.Kind} {found.Type.Name}";
                if (segment.Kind == GCSegmentKind.Frozen && found.Type is { IsString: true } && found.AsString() == Zoo.Literal)
                    yield return "frozen literal";
            }
        }
        foreach (ClrHandle handle in heap.Runtime.EnumerateHandles())
        {
            if (handle.Object.Type?.Name is "Zoo+Held" or "Zoo+Pin[]")
                yield return $"handle {handle.HandleKind} {handle.Object.Type.Name} {handle.Dependent.Type?.Name}".TrimEnd();
        }
        foreach (ClrObject found in heap.EnumerateFinalizableObjects())
            yield return $"finalizable {found.Type!.Name}";
        foreach (ClrRoot root in heap.EnumerateFinalizerRoots())
            yield return $"ready {root.Object.Type!.Name}";
    }
}
