/// <summary>.NET's own settings take effect, and are reported under the built-in collector's keys.</summary>
static class UsualSettings
{
    // The built-in collector takes this one from the environment only.
    const string Physical800MB = "DOTNET_GCTotalPhysicalMemory=32000000";

    static long Available => GC.GetGCMemoryInfo().TotalAvailableMemoryBytes;

    static void AssertReported(string key, object value) =>
        Assert.Equal(value is int number ? (long)number : value, Assert.Contains(key, GC.GetConfigurationVariables()));

    static void AssertLimit(long limit)
    {
        Assert.Equal(limit, Available);
        AssertReported("GCHeapHardLimit", limit);
        Assert.Throws<OutOfMemoryException>(() => new byte[limit]);
        Bytes.Check(Bytes.New((int)limit / 8));
    }

    [Test]
    static void TheDefaultsAreReported()
    {
        Assert.False(GCSettings.IsServerGC);
        AssertReported("ServerGC", false);
        AssertReported("ConcurrentGC", true);
        AssertReported("RetainVM", false);
        foreach (string key in (string[])["GCHeapHardLimitPercent", "GCHeapHardLimitSOH", "GCHeapHardLimitPOHPercent", "GCConserveMem"])
            AssertReported(key, 0);
    }

    // Native AOT of .NET 9 passes no text settings on.
    [Test("DOTNET_GCHeapAffinitizeRanges=0-1", "DOTNET_GCNoAffinitize=1", "DOTNET_GCHeapAffinitizeMask=3", JitOnly = true)]
    static void ThoseWithNoEffectAreReportedAsSet()
    {
        AssertReported("GCHeapAffinitizeRanges", "0-1");
        AssertReported("NoAffinitize", true);
        AssertReported("GCHeapAffinitizeMask", 3);
        AssertReported("GCLargePages", false);
        foreach (string key in (string[])["GCName", "GCCpuGroup", "GCDynamicAdaptationMode"])
            Assert.Contains(key, GC.GetConfigurationVariables());
    }

    [Test, Setting("GCHeapHardLimit", "HeapHardLimit", 160 * MB)]
    static void HeapHardLimit() => AssertLimit(160 * MB);

    [Test("DOTNET_GCHeapHardLimit=0xA000000", JitOnly = true)]
    static void AHexadecimalPrefixIsAllowed() => AssertLimit(160 * MB);

    [Test(Physical800MB), Setting("GCHeapHardLimitPercent", "HeapHardLimitPercent", 25)]
    static void HeapHardLimitPercent()
    {
        AssertLimit(200 * MB);
        AssertReported("GCHeapHardLimitPercent", 25);
    }

    [Test, Setting("GCHeapHardLimit", "HeapHardLimit", 160 * MB), Setting("GCHeapHardLimitPercent", "HeapHardLimitPercent", 50)]
    static void ALimitInBytesWinsOverAPercentage() => AssertLimit(160 * MB);

    [Test]
    [Setting("GCHeapHardLimitSOH", "HeapHardLimitSOH", 128 * MB)]
    [Setting("GCHeapHardLimitLOH", "HeapHardLimitLOH", 64 * MB)]
    [Setting("GCHeapHardLimitPOH", "HeapHardLimitPOH", 32 * MB)]
    static void LimitsForEachObjectHeapAddUp()
    {
        AssertLimit(224 * MB);
        AssertReported("GCHeapHardLimitSOH", 128 * MB);
        AssertReported("GCHeapHardLimitLOH", 64 * MB);
        AssertReported("GCHeapHardLimitPOH", 32 * MB);
    }

    [Test(Physical800MB)]
    [Setting("GCHeapHardLimitSOHPercent", "HeapHardLimitSOHPercent", 16)]
    [Setting("GCHeapHardLimitLOHPercent", "HeapHardLimitLOHPercent", 12)]
    [Setting("GCHeapHardLimitPOHPercent", "HeapHardLimitPOHPercent", 4)]
    static void PercentagesForEachObjectHeapAddUp()
    {
        AssertLimit(256 * MB);
        AssertReported("GCHeapHardLimitSOHPercent", 16);
        AssertReported("GCHeapHardLimitLOHPercent", 12);
        AssertReported("GCHeapHardLimitPOHPercent", 4);
    }

    // It stands for a container's limit, of which the heap gets three quarters.
    [Test(Physical800MB)]
    static void TotalPhysicalMemory() => AssertLimit(600 * MB);

    [Test(Physical800MB), Setting("GCHighMemPercent", "HighMemoryPercent", 70)]
    static void HighMemoryPercent()
    {
        Assert.InRange(GC.GetGCMemoryInfo().HighMemoryLoadThresholdBytes, 559 * MB, 561 * MB);
        AssertReported("GCHighMemPercent", 70);
    }

    [Test(Unstressed = true), Setting("GCLOHThreshold", "LOHThreshold", MB)]
    static void LargeObjectThreshold()
    {
        byte[] under = Bytes.New(MB - KB);
        Assert.Equal(0, GC.GetGeneration(under));
        Assert.Equal(2, GC.GetGeneration(Bytes.New(MB)));
        Heap.Shake(() => Bytes.Check(under));
        if (Environment.Version.Major > 8)
            AssertReported("LOHThreshold", MB);
    }

    [Test(Unstressed = true), Setting("GCLOHThreshold", "LOHThreshold", KB)]
    static void TheLargeObjectThresholdCannotBeLowered() => Assert.Equal(0, GC.GetGeneration(Bytes.New(80 * KB)));

    // The built-in collector of .NET 8 crashes here.
    [Test("DOTNET_GCLOHThreshold=6400000", GariOnly = true, Unstressed = true)]
    static void AHugeLargeObjectThresholdIsHarmless()
    {
        byte[][] arrays = [Bytes.New(MB), Bytes.New(5 * MB), Bytes.New(20 * MB)];
        Heap.Compact();
        Bytes.CheckAll(arrays);
    }

    [Test, Setting("GCConserveMemory", "ConserveMemory", 7)]
    static void ConserveMemory() => AssertReported("GCConserveMem", 7);

    [Test, Setting("GCRetainVM", "RetainVM", true)]
    static void RetainVM() => AssertReported("RetainVM", true);

    // It has no key, in the report or in runtimeconfig.json.
    [Test("DOTNET_GCgen0size=100000", Unstressed = true)]
    static void Gen0Size() => Assert.InRange(Heap.CollectionsDuring(64 * MB), 32, 128);

    [Test, Setting("gcConcurrent", "Concurrent", false)]
    static void Concurrent()
    {
        Assert.Equal(GCLatencyMode.Batch, GCSettings.LatencyMode);
        AssertReported("ConcurrentGC", false);
    }

    // The runtime ignores a request for the server collector on one processor, and Native AOT
    // unless it was published with that collector.
    [Test(JitOnly = true), Setting("gcServer", "Server", true), Setting("GCHeapCount", "HeapCount", 1)]
    static void ServerAndHeapCount()
    {
        Assert.Equal(Environment.ProcessorCount > 1, GCSettings.IsServerGC);
        AssertReported("ServerGC", GCSettings.IsServerGC);
        AssertReported("HeapCount", 1);
    }

    [Test(JitOnly = true)]
    static void TheEnvironmentWinsOverRuntimeconfig()
    {
        Child child = Child.Configuration("DOTNET_GCHeapHardLimit=A000000", new() { ["System.GC.HeapHardLimit"] = GB });
        Assert.Contains($"GCHeapHardLimit={160 * MB}", child.Output.Split('\n'));
    }
}
