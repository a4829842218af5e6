static class OutOfMemory
{
    const int Limit = 64 * MB;
    const string HardLimit = "DOTNET_GCHeapHardLimit=4000000"; // Hexadecimal.

    /// <summary>Allocates into the empty slots until memory runs out, and returns the bytes it got.</summary>
    static long Fill(byte[]?[] slots, int length, bool pinned = false)
    {
        long filled = 0;
        try
        {
            for (int i = 0; i < slots.Length; i++)
            {
                if (slots[i] is not null)
                    continue;
                slots[i] = Bytes.New(length, pinned);
                filled += length;
            }
        }
        catch (OutOfMemoryException)
        {
            return filled;
        }
        throw new InvalidOperationException($"the limit was ignored: {filled} bytes allocated");
    }

    // Allocates nothing, since the heap may be full.
    static void CheckAndClear(byte[]?[] slots)
    {
        foreach (byte[]? bytes in slots)
            Bytes.Check(bytes);
        Array.Clear(slots);
    }

    static void FillAndRecover(int length, bool pinned = false)
    {
        var slots = new byte[]?[2 * Limit / length];
        for (int round = 0; round < 2; round++)
        {
            long filled = Fill(slots, length, pinned);
            CheckAndClear(slots);
            Assert.InRange(filled, Collector.IsGari ? Limit / 2 : Limit / 4, Limit);
        }
    }

    [Test(HardLimit, Unstressed = true)]
    static void WithSmallObjectsIsRecoverable() => FillAndRecover(KB);

    [Test(HardLimit)]
    static void WithMediumObjectsIsRecoverable() => FillAndRecover(40 * KB);

    [Test(HardLimit)]
    static void WithLargeObjectsIsRecoverable() => FillAndRecover(MB);

    // The built-in collector can crash here.
    [Test(HardLimit, GariOnly = true)]
    static void WithPinnedObjectsIsRecoverable() => FillAndRecover(40 * KB, pinned: true);

    [Test("GARI_OPTIONS=verify,heap_limit=64MB", GariOnly = true)]
    static void UnderGarisOwnLimitIsRecoverable() => FillAndRecover(40 * KB);

    [Test(HardLimit)]
    static void OneRequestBeyondTheLimitHarmsNothing()
    {
        Node list = Node.List(1000);
        Assert.Throws<OutOfMemoryException>(() => new byte[2 * Limit]);
        Assert.Throws<OutOfMemoryException>(() => new long[Array.MaxLength]);
        Heap.Shake(() => Node.CheckList(1000, list));
    }

    [Test(HardLimit, GariOnly = true)]
    static void OfLargeObjectsLeavesRoomToHandleIt() => AssertLeavesRoom(LargeLength, pinned: false);

    [Test(HardLimit, GariOnly = true)]
    static void OfPinnedObjectsLeavesRoomToHandleIt() => AssertLeavesRoom(4 * KB, pinned: true);

    [Test(HardLimit, GariOnly = true)]
    static void NeverComesWithinARegionThatWasGranted()
    {
        var slots = new byte[]?[2 * Limit / LargeLength];
        Fill(slots, LargeLength);
        for (int i = 0; !GC.TryStartNoGCRegion(3 * LargeLength, lohSize: 2 * LargeLength); i++)
            slots[i] = null;
        Heap.Sink = Bytes.New(LargeLength);
        Heap.Sink = Bytes.New(4 * KB, pinned: true);
        GC.EndNoGCRegion();
        CheckAndClear(slots);
    }

    static void AssertLeavesRoom(int length, bool pinned)
    {
        byte[]?[] slots = new byte[]?[2 * Limit / length], small = new byte[]?[160];
        Fill(slots, length, pinned);
        for (int i = 0; i < small.Length; i++)
            small[i] = Bytes.New(KB);
        CheckAndClear(slots);
        CheckAndClear(small);
    }

    [Test(HardLimit, Unstressed = true)]
    static void NeverComesFromGarbage()
    {
        var random = new Random(1);
        var window = new byte[]?[2000];
        for (long total = 0; total < 10L * Limit;)
        {
            int length = random.Next(100) == 0 ? random.Next(MB / 2) : random.Next(8 * KB);
            ref byte[]? slot = ref window[random.Next(window.Length)];
            Bytes.Check(slot);
            slot = Bytes.New(length);
            total += length;
        }
    }

    // No hole left here fits the second size, so only compaction can make room for it.
    [Test(HardLimit, Unstressed = true)]
    static void ComesOnlyAfterCompacting()
    {
        var slots = new byte[]?[2 * Limit / KB];
        Fill(slots, KB);
        for (int i = 0; i < slots.Length; i++)
            if (i % 4 != 0)
                slots[i] = null;
        long filled = Fill(slots, 16 * KB);
        CheckAndClear(slots);
        Assert.InRange(filled, Limit / 3, Limit);
    }

    [Test(HardLimit, Unstressed = true)]
    static void OnManyThreadsAtOnceIsRecoverable()
    {
        const int Threads = 4;
        byte[]?[][] slots = [.. Enumerable.Range(0, Threads).Select(_ => new byte[]?[Limit / KB])];
        int started = 0, stopped = 0;
        void Work(int number)
        {
            Meet(ref started, Threads);
            Fill(slots[number], 4 * KB);
            CheckAndClear(slots[number]);
            Meet(ref stopped, Threads);
            Node.CheckList(10_000, Node.List(10_000));
        }
        // This thread takes part, since waiting for the others may allocate.
        Task[] others = [.. Enumerable.Range(1, Threads - 1).Select(number => Wait.StartThread(() => Work(number)))];
        Work(0);
        Task.WaitAll(others);
    }

    // A barrier that allocates nothing.
    static void Meet(ref int arrived, int expected)
    {
        Interlocked.Increment(ref arrived);
        while (Volatile.Read(ref arrived) < expected)
            Thread.Yield();
    }
}
