static class AllocatedBytes
{
    // The runtime's own threads allocate a little now and then.
    const int Slack = 16 * KB;

    [Test]
    static void ThePreciseTotalIncludesThreadsThatHaveEnded()
    {
        Wait.ForThreads(4, _ => { }); // Native AOT allocates more for its first threads.
        long before = GC.GetTotalAllocatedBytes(precise: true);
        Wait.ForThreads(4, _ => Heap.Churn(MB));
        GC.Collect();
        Assert.InRange(GC.GetTotalAllocatedBytes(precise: true) - before, 4 * MB, 4 * MB + Slack);
    }

    [Test]
    static void ThePreciseTotalIncludesLargeAndPinnedObjects()
    {
        long before = GC.GetTotalAllocatedBytes(precise: true);
        Heap.Sink = Bytes.New(MB);
        Heap.Sink = Bytes.New(MB, pinned: true);
        Assert.InRange(GC.GetTotalAllocatedBytes(precise: true) - before, 2 * MB, 2 * MB + Slack);
    }

    [Test]
    static void TheRoughTotalIsClose()
    {
        Heap.Churn(8 * MB);
        Assert.InRange(GC.GetTotalAllocatedBytes() - GC.GetTotalAllocatedBytes(precise: true), -MB, MB);
    }

    // The built-in collector's counters can go backwards or negative.
    [Test(GariOnly = true)]
    static void CountersStaySaneWhileThreadsComeAndGo()
    {
        Task work = Wait.StartThread(() =>
        {
            for (int round = 0; round < Scaled(100); round++)
            {
                Wait.ForThreads(4, _ => Heap.Churn());
                GC.Collect(round % 3);
            }
        });
        for (long last = 0; !work.IsCompleted;)
        {
            long total = GC.GetTotalAllocatedBytes(precise: true);
            Assert.InRange(total, last, long.MaxValue);
            Assert.InRange(GC.GetTotalMemory(forceFullCollection: false), 1, GB);
            last = total;
            Thread.Sleep(1); // A precise count stops every thread, so the others need a turn.
        }
        work.Wait();
    }

    // The built-in collector subtracts the holes round young pins from too little, and goes negative.
    [Test(GariOnly = true, Unstressed = true)]
    static void CountersStaySaneAmongYoungPins()
    {
        long empty = GC.GetTotalMemory(forceFullCollection: true);
        byte[] live = Bytes.New(MB);
        var pins = new Queue<GCHandle>();
        (long thread, long total) = (0, 0);
        for (int step = 1; step <= 1000; step++)
        {
            pins.Enqueue(GCHandle.Alloc(new byte[100], GCHandleType.Pinned));
            if (pins.Count > 100)
                pins.Dequeue().Free();
            Heap.Churn(64 * KB);
            if (step % 70 == 0)
                GC.Collect(step % 3);
            Assert.InRange(GC.GetTotalMemory(forceFullCollection: false), empty / 2 + MB, 100 * MB);
            Assert.InRange(GC.GetAllocatedBytesForCurrentThread(), thread + 64 * KB, long.MaxValue);
            Assert.InRange(GC.GetTotalAllocatedBytes(precise: true), total + 64 * KB, long.MaxValue);
            (thread, total) = (GC.GetAllocatedBytesForCurrentThread(), GC.GetTotalAllocatedBytes(precise: true));
        }
        Bytes.Check(live);
    }
}
