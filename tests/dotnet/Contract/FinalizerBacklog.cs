using System.Diagnostics;

/// <summary>Garbage that is made faster than the finalizer thread can take it.</summary>
static class FinalizerBacklog
{
    const int Limit = 64 * MB;
    const string HardLimit = "DOTNET_GCHeapHardLimit=4000000";
    const int Payload = 32 * KB;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop(int count, Action<Finalizable>? finalizer = null)
    {
        for (int id = 0; id < count; id++)
            Heap.Sink = new Finalizable(id, finalizer) { Item = new byte[Payload] };
        Heap.Sink = null;
    }

    static void AssertFinalized(int count)
    {
        Heap.CollectEverything();
        Assert.Equal(count, Finalizable.Runs);
    }

    static void WorkSlowly(Finalizable _)
    {
        long start = Stopwatch.GetTimestamp();
        while (Stopwatch.GetElapsedTime(start).TotalMicroseconds < 60)
            Thread.SpinWait(1);
    }

    static void Outrun(int threads)
    {
        const int Count = 3 * Limit / Payload;
        Wait.ForThreads(threads, _ => Drop(Count / threads, WorkSlowly));
        AssertFinalized(Count);
    }

    [Test(HardLimit, GariOnly = true, Unstressed = true)]
    static void SlowsTheAllocatorInsteadOfExhaustingTheHeap() => Outrun(threads: 1);

    [Test(HardLimit, GariOnly = true, Unstressed = true)]
    static void SlowsManyAllocators() => Outrun(threads: 4);

    [Test(HardLimit, GariOnly = true, Unstressed = true)]
    static void OutlastsAFinalizerThatIsHeldUpBriefly()
    {
        const int Count = 2 * Limit / Payload;
        using var heldUp = new ManualResetEventSlim();
        Drop(1, _ =>
        {
            heldUp.Set();
            Thread.Sleep(500);
        });
        GC.Collect();
        heldUp.Wait();
        Drop(Count);
        AssertFinalized(1 + Count);
    }

    /// <summary>Runs the action while a finalizer waits for a lock that this thread holds.</summary>
    static void WhileAFinalizerWaits(Action action)
    {
        object gate = new();
        using var waiting = new ManualResetEventSlim();
        lock (gate)
        {
            Drop(1, _ =>
            {
                waiting.Set();
                lock (gate)
                    return;
            });
            GC.Collect();
            waiting.Wait();
            action();
        }
    }

    [Test(HardLimit, Unstressed = true)]
    static void AFinalizerThatWaitsForTheAllocatorDoesNotStopIt()
    {
        const int Count = Limit / 2 / Payload;
        WhileAFinalizerWaits(() =>
        {
            Drop(Count);
            Heap.Churn(2 * Limit);
        });
        AssertFinalized(1 + Count);
    }

    [Test(HardLimit, Unstressed = true)]
    static void BehindAStuckFinalizerEndsInARecoverableException()
    {
        bool exhausted = false;
        WhileAFinalizerWaits(() =>
        {
            try
            {
                Drop(2 * Limit / Payload);
            }
            catch (OutOfMemoryException)
            {
                exhausted = true; // Assert.Throws would allocate.
            }
        });
        Heap.CollectEverything();
        Assert.True(exhausted);
        new Pool(Limit / 4).Add(Limit / 4, Pool.Medium);
    }

    [Test(HardLimit, Unstressed = true)]
    static void TheFinalizerThreadNeverWaitsForItself()
    {
        const int Count = Limit / 2 / Payload;
        Drop(1, _ =>
        {
            Drop(Count);
            Heap.Churn(2 * Limit);
        });
        Heap.CollectEverything();
        AssertFinalized(1 + Count);
    }
}
