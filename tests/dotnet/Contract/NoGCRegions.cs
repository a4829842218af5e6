static class NoGCRegions
{
    const int Budget = 16 * MB;

    static void AllocateUntilACollection()
    {
        for (int before = GC.CollectionCount(0); GC.CollectionCount(0) == before;)
            Heap.Churn();
    }

    [Test]
    static void NoCollectionHappensWithinTheBudget()
    {
        GCLatencyMode usual = GCSettings.LatencyMode;
        Assert.True(GC.TryStartNoGCRegion(2 * Budget, lohSize: Budget));
        int before = GC.CollectionCount(0);
        Heap.Churn(Budget - MB);
        for (int i = 0; i < Budget / MB - 1; i++)
            Heap.Sink = Bytes.New(MB);
        Assert.Equal(before, GC.CollectionCount(0));
        Assert.Equal(GCLatencyMode.NoGCRegion, GCSettings.LatencyMode);
        GC.EndNoGCRegion();
        Assert.Equal(usual, GCSettings.LatencyMode);
    }

    [Test]
    static void ManyThreadsThatAllocateLittleDoNotEndIt()
    {
        const int Threads = 150;
        Assert.True(GC.TryStartNoGCRegion(2 * MB + 1, lohSize: 1));
        for (int i = 0; i < Threads; i++)
        {
            var thread = new Thread(() => Heap.Sink = Bytes.New(100));
            thread.Start();
            thread.Join();
        }
        GC.EndNoGCRegion();
    }

    [Test]
    static void OneCanFollowAnother()
    {
        foreach (bool disallowFullBlockingGC in (bool[])[false, true, false])
        {
            Assert.True(GC.TryStartNoGCRegion(MB, disallowFullBlockingGC));
            Node list = Node.List(1000);
            GC.EndNoGCRegion();
            Heap.Shake(() => Node.CheckList(1000, list));
        }
    }

    [Test]
    static void EndingOutsideOneThrows() => Assert.Throws<InvalidOperationException>(GC.EndNoGCRegion);

    [Test]
    static void NestingThrows()
    {
        Assert.True(GC.TryStartNoGCRegion(Budget));
        Assert.Throws<InvalidOperationException>(() => GC.TryStartNoGCRegion(MB));
    }

    [Test]
    static void SettingTheLatencyModeInsideOneThrows()
    {
        Assert.True(GC.TryStartNoGCRegion(Budget));
        Assert.Throws<InvalidOperationException>(() => GCSettings.LatencyMode = GCLatencyMode.Batch);
        GC.EndNoGCRegion();
    }

    [Test("DOTNET_GCHeapHardLimit=8000000")]
    static void AnImpossibleBudgetIsRefused()
    {
        // Either refusal is documented.
        try
        {
            Assert.False(GC.TryStartNoGCRegion(GB));
        }
        catch (ArgumentOutOfRangeException)
        {
        }
        Assert.NotEqual(GCLatencyMode.NoGCRegion, GCSettings.LatencyMode);
    }

    [Test]
    static void ARequestedCollectionEndsIt() => AssertEndedBy(GC.Collect);

    [Test]
    static void ExceedingTheBudgetEndsIt() => AssertEndedBy(AllocateUntilACollection);

    static void AssertEndedBy(Action action)
    {
        Assert.True(GC.TryStartNoGCRegion(MB));
        action();
        Assert.NotEqual(GCLatencyMode.NoGCRegion, GCSettings.LatencyMode);
        Assert.Throws<InvalidOperationException>(GC.EndNoGCRegion);
    }

    [Test]
    static void TheCallbackRunsOncePastItsThreshold()
    {
        using var called = new ManualResetEventSlim();
        Assert.True(GC.TryStartNoGCRegion(Budget));
        GC.RegisterNoGCRegionCallback(Budget / 2, called.Set);
        Heap.Churn(Budget / 8);
        GC.WaitForPendingFinalizers();
        Assert.False(called.IsSet);
        Heap.Churn(Budget / 2);
        Wait.Until(() => called.IsSet);
        GC.EndNoGCRegion();
    }

    // With no size given for large objects, the region's budget is twice what was asked.
    [Test]
    static void ACallbackMaySetAnotherBeyondTheSizeAskedFor()
    {
        using var first = new ManualResetEventSlim();
        using var second = new ManualResetEventSlim();
        Assert.True(GC.TryStartNoGCRegion(Budget));
        GC.RegisterNoGCRegionCallback(Budget / 8, () =>
        {
            GC.RegisterNoGCRegionCallback(Budget + Budget / 2, second.Set);
            first.Set();
        });
        Heap.Churn(Budget / 4);
        Wait.Until(() => first.IsSet);
        Assert.False(second.IsSet);
        Heap.Churn(2 * Budget);
        Wait.Until(() => second.IsSet);
    }

    [Test]
    static void ACallbackNeedsARegionRoomAndNoOtherCallback()
    {
        static void Register(long threshold) => GC.RegisterNoGCRegionCallback(threshold, () => { });
        Assert.Throws<InvalidOperationException>(() => Register(MB));
        Assert.True(GC.TryStartNoGCRegion(Budget));
        Assert.Throws<InvalidOperationException>(() => Register(4 * Budget));
        Register(Budget / 2);
        Assert.Throws<InvalidOperationException>(() => Register(Budget / 2));
        GC.EndNoGCRegion();
    }
}
