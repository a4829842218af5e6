using System.Diagnostics.Metrics;
using System.Text.Json;

/// <summary>Sizes and counts, against a heap whose contents are known.</summary>
static class Figures
{
    const int Small = 8 * MB, Large = 6 * MB, Pinned = 3 * MB;
    const int Slack = 3 * MB / 2; // For what the runtime and the test hold themselves.

    static byte[][] Arrays(int bytes, int each, bool pinned = false) =>
        [.. Enumerable.Range(0, bytes / each).Select(_ => GC.AllocateArray<byte>(each - ArrayOverhead, pinned))];

    static object KnownHeap() => Heap.Aged(new[] { Arrays(Small, KB), Arrays(Large, 256 * KB), Arrays(Pinned, KB, pinned: true) });

    static void AssertAbout(long expected, double actual) => Assert.InRange(actual, expected, expected + Slack);

    [Test]
    static void HeapStatisticsAndHistoriesDescribeTheHeap()
    {
        object known = KnownHeap();
        Trace trace = Trace.While(Trace.Collect, () =>
        {
            Heap.CollectEverything();
            Assert.True(GC.TryStartNoGCRegion(8 * MB)); // The next collection is the one asked for.
            byte[][] young = Arrays(MB, KB);
            Heap.Churn(MB);
            foreach (byte[] array in young[..100])
                GCHandle.Alloc(array, GCHandleType.Pinned);
            for (int i = 0; i < 900; i++)
                GCHandle.Alloc(known);
            Heap.Apart(() => Heap.Sink = Enumerable.Range(0, 50).Select(id => new Finalizable(id) { Item = new byte[10 * KB] }).ToArray().Length);
            GC.Collect(0);
            GC.Collect();
            GC.KeepAlive(young);
        });
        (TraceGC previous, TraceGC young, TraceGC full) = (trace.Collections[^3], trace.Collections[^2], trace.Collections[^1]);
        Assert.InRange(young.HeapStats.TotalPromotedSize0, MB + 500 * KB, MB + 600 * KB);
        Assert.InRange(young.AllocedSinceLastGCMB * 1e6, 2 * MB + 500 * KB, 2 * MB + 700 * KB);
        Assert.InRange(young.HeapStats.FinalizationPromotedCount, 50, 55);
        Assert.InRange(young.HeapStats.FinalizationPromotedSize, 500 * KB, 520 * KB);
        Assert.InRange(young.HeapStats.PinnedObjectCount, 100, 110);
        Assert.InRange(young.HeapStats.GCHandleCount - previous.HeapStats.GCHandleCount, 900, 1100);
        Assert.InRange(young.PerHeapMarkTimes[0].MarkPromoted.Sum(), MB, MB + 600 * KB);

        AssertAbout(Small, full.HeapStats.TotalPromotedSize2);
        AssertAbout(Large, full.HeapStats.TotalPromotedSize3);
        AssertAbout(Large, full.HeapStats.GenerationSize3);
        AssertAbout(Pinned, full.HeapStats.GenerationSize4);
        GCPerHeapHistoryGenData[] generations = full.PerHeapHistories[0].GenData;
        AssertAbout(Small, generations[2].ObjSpaceBefore);
        AssertAbout(Pinned, generations[4].NonePinnedSurv + generations[4].PinnedSurv);
        Assert.InRange(full.GlobalHeapHistory.MemoryPressure, 0, 100);
        GC.KeepAlive(known);
    }

    // Nothing is allocated meanwhile, so gari has swept nothing.
    [Test(GariOnly = true)]
    static void WhatABackgroundCollectionFoundDeadIsNotCounted()
    {
        object known = KnownHeap();
        Heap.Apart(() => Heap.Sink = KnownHeap());
        Heap.Sink = null;
        Background.Collect();
        GCMemoryInfo info = GC.GetGCMemoryInfo(GCKind.Background);
        long Used(int generation) => info.GenerationInfo[generation].SizeAfterBytes - info.GenerationInfo[generation].FragmentationAfterBytes;
        AssertAbout(Small + Large + Pinned, GC.GetTotalMemory(forceFullCollection: false));
        AssertAbout(Small, Used(2));
        AssertAbout(Large, Used(3));
        AssertAbout(Pinned, Used(4));
        GC.KeepAlive(known);
    }

    /// <summary>The last value of each counter, by its name and tags.</summary>
    static Dictionary<string, double> Count(string provider, int seconds) => Tool.WithFile("counters.json", path =>
    {
        Tool.Run("dotnet-counters", "collect", "--process-id", Tool.Self, "--counters", provider,
                 "--format", "json", "--output", path, "--duration", $"{TimeSpan.FromSeconds(seconds):dd\\:hh\\:mm\\:ss}");
        using var document = JsonDocument.Parse(File.ReadAllText(path));
        return document.RootElement.GetProperty("Events").EnumerateArray()
            .GroupBy(sample => $"{sample.GetProperty("name")} {sample.GetProperty("tags")}".Trim())
            .ToDictionary(samples => samples.Key, samples => samples.Last().GetProperty("value").GetDouble());
    });

    /// <summary>The tool gives no sign of having a first sample, so it gets longer until it has.</summary>
    static Dictionary<string, double> CountUntil(string provider, string name)
    {
        for (int seconds = 2; ; seconds *= 2)
        {
            Assert.True(seconds < Wait.Patience.TotalSeconds, $"no sample of {name}");
            if (Count(provider, seconds) is var values && values.ContainsKey(name))
                return values;
        }
    }

    [Test(Trace.RoomyNursery)]
    static void DotnetCountersShowsTheHeap()
    {
        object known = KnownHeap();
        Dictionary<string, double> values = CountUntil(@"EventCounters\System.Runtime", "Gen 2 Size (B)");
        AssertAbout(Small, values["Gen 2 Size (B)"]);
        AssertAbout(Large, values["LOH Size (B)"]);
        AssertAbout(Pinned, values["POH (Pinned Object Heap) Size (B)"]);
        Assert.InRange(values["Gen 0 Size (B)"] + values["Gen 1 Size (B)"], 0, Slack);
        AssertAbout(Small + Large + Pinned, values["GC Heap Size (MB)"] * 1e6);
        Assert.InRange(values["GC Committed Bytes (MB)"] * 1e6, Small + Large + Pinned, 100 * MB);
        Assert.InRange(values["GC Fragmentation (%)"], 0, 10);
        Assert.InRange(values["Gen 0 GC Budget (MB)"], 1, 1000);
        Assert.InRange(values["% Time in GC since last GC (%)"], 0, 100);
        GC.KeepAlive(known);
    }

    /// <summary>What OpenTelemetry would export now, by name and generation.</summary>
    static Dictionary<string, double> Observe()
    {
        Dictionary<string, double> values = [];
        using var listener = new MeterListener();
        listener.InstrumentPublished = (instrument, _) => listener.EnableMeasurementEvents(instrument);
        listener.SetMeasurementEventCallback<long>((instrument, value, tags, _) => values[$"{instrument.Name} {tags.ToArray().FirstOrDefault().Value}".Trim()] = value);
        listener.SetMeasurementEventCallback<double>((instrument, value, _, _) => values[instrument.Name] = value);
        listener.Start();
        listener.RecordObservableInstruments();
        return values;
    }

    [Test(Trace.RoomyNursery)]
    static void TheRuntimesMeterIsTrue()
    {
        if (Environment.Version.Major < 9)
        {
            Assert.Empty(Observe()); // It has only the counters above.
            return;
        }
        object known = KnownHeap();
        Dictionary<string, double> before = Observe();
        Heap.Churn(MB);
        foreach (int generation in (int[])[0, 0, 0, 1, 1, 2])
            GC.Collect(generation);
        Dictionary<string, double> after = Observe();
        double Gain(string name) => after[$"dotnet.gc.{name}"] - before[$"dotnet.gc.{name}"];
        Assert.Equal([3, 2, 1], [Gain("collections gen0"), Gain("collections gen1"), Gain("collections gen2")]);
        Assert.InRange(Gain("heap.total_allocated"), MB - 64 * KB, MB + 128 * KB);
        Assert.True(Gain("pause.time") >= GC.GetGCMemoryInfo().PauseDurations[0].TotalSeconds);
        foreach ((string generation, int bytes) in ((string, int)[])[("gen2", Small), ("loh", Large), ("poh", Pinned)])
            AssertAbout(bytes, after[$"dotnet.gc.last_collection.heap.size {generation}"] - after[$"dotnet.gc.last_collection.heap.fragmentation.size {generation}"]);
        Assert.InRange(after["dotnet.gc.last_collection.memory.committed_size"], Small + Large + Pinned, 100 * MB);
        GC.KeepAlive(known);
    }
}
