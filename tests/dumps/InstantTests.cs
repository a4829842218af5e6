using System.Diagnostics;

/// <summary>The heap of a busy program can be read at whatever instant it is stopped.</summary>
static class InstantTests
{
    const int EachPhase = 3, AnywhereCount = 12;

    /// <summary>The program stops itself; the collector's helpers stop wherever they are.</summary>
    public static void TheHeapIsWholeBetweenAllocations(Bench bench)
    {
        Process busy = bench.Start(Collector.Gari, Bench.Subject(nameof(Busy), "true"));
        var wanted = new Dictionary<Phase, int> { [Phase.Marking] = EachPhase, [Phase.Sweeping] = EachPhase, [Phase.Idle] = EachPhase };
        for (var clock = Stopwatch.StartNew(); wanted.Values.Any(count => count > 0); Signals.Continue(busy))
        {
            Assert.True(clock.Elapsed < Bench.Patience, $"Still to be seen: {string.Join(' ', wanted)}");
            Signals.WaitUntilStopped(busy);
            using var snapshot = new Snapshot(busy);
            Phase phase = snapshot.Phase;
            if (wanted.GetValueOrDefault(phase) == 0)
                continue;
            Assert.Equal(0, snapshot.CountLost());
            if (phase != Phase.Sweeping) // Dead objects that wait for the sweep may refer to freed ones.
                Assert.Empty(snapshot.Faults());
            if (--wanted[phase] == 0 && phase == Phase.Marking)
                CheckWithSos(bench, bench.CollectStopped(busy));
        }
    }

    /// <summary>ClrMD skips the spare bytes after a context. A reader that ignores an empty context needs a filler there.</summary>
    public static void TheHeapIsWholeWhenAContextIsExactlyFull(Bench bench)
    {
        Process brim = bench.Start(Collector.Gari, Bench.Subject(nameof(Brim)));
        Signals.WaitUntilStopped(brim);
        Signals.Continue(brim);
        Signals.WaitUntilStopped(brim);
        using var snapshot = new Snapshot(brim);
        MemoryRange context = Assert.Single(snapshot.Heap.EnumerateAllocationContexts());
        Assert.Equal(0UL, context.Length);
        Assert.True(snapshot.Heap.GetObject(context.End).IsFree);
        Assert.Empty(snapshot.Faults());
        Assert.Equal(0, snapshot.CountLost());
    }

    static void CheckWithSos(Bench bench, string dump)
    {
        ulong keeper;
        using (var snapshot = new Snapshot(dump))
        {
            Assert.Equal(Phase.Marking, snapshot.Phase);
            keeper = snapshot.Heap.EnumerateObjects().Last(found => found.Type?.Name == "Busy+Keeper");
        }
        string report = bench.Analyze(dump, "dumpheap -stat", $"gcroot {keeper:x}", "verifyheap");
        Assert.Matches($@"{Busy.KeeperCount:n0} +[\d,]+ Busy\+Keeper\n", report);
        Assert.Matches(@"-> \w+ +Busy\+Keeper\[\]", report);
        Assert.Contains("No heap corruption detected", report);
    }

    /// <summary>
    /// On any collector a thread may be stopped before it has given its new object a type, which is
    /// one fault. More is wrong only within a few instructions of a change, so seldom.
    /// </summary>
    public static void TheHeapIsWalkableWhereverThreadsStop(Bench bench)
    {
        Process busy = bench.Start(Collector.Gari, Bench.Subject(nameof(Busy), "false"));
        var random = new Random(1);
        int looks = 0, bad = 0, pauses = 0;
        MemoryRange[] lastContexts = [];
        for (var clock = Stopwatch.StartNew(); looks < AnywhereCount || pauses == 0; Signals.Continue(busy))
        {
            Assert.True(clock.Elapsed < Bench.Patience, $"Only {looks} looks and {pauses} pauses");
            Thread.Sleep(random.Next(2, 20));
            Signals.Stop(busy);
            using var snapshot = new Snapshot(busy);
            pauses += snapshot.Phase == Phase.Pause ? 1 : 0;
            if (snapshot.Phase is Phase.Pause or Phase.Sweeping || looks == AnywhereCount)
                continue;
            MemoryRange[] contexts = [.. snapshot.Heap.EnumerateAllocationContexts()];
            if (contexts.SequenceEqual(lastContexts)) // It got no CPU, and this instant has been counted.
                continue;
            lastContexts = contexts;
            (List<string> faults, int lost) = (snapshot.Faults(), snapshot.CountLost());
            Console.WriteLine($"{snapshot.Phase}: {lost} objects lost, {faults.Count} faults {faults.FirstOrDefault()}");
            looks++;
            bad += faults.Count > 1 || lost > 0 ? 1 : 0;
        }
        Assert.InRange(bad, 0, AnywhereCount / 4);
    }
}
