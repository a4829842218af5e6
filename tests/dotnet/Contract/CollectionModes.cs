static class CollectionModes
{
    static byte[][] LargeArraysBetweenHoles() => Heap.Apart(() =>
        Enumerable.Range(0, 80).Select(i => Bytes.New(LargeLength + i)).ToArray().Where((_, i) => i % 4 == 3).ToArray());

    [Test(Unstressed = true)]
    static void OptimizedDeclinesWhenLittleWasAllocated()
    {
        Node list = Heap.Aged(Node.List(100_000));
        GC.Collect();
        int before = GC.CollectionCount(0);
        for (int generation = 0; generation <= 2; generation++)
            GC.Collect(generation, GCCollectionMode.Optimized);
        Assert.Equal(before, GC.CollectionCount(0));
        GC.KeepAlive(list);
    }

    [Test]
    static void CompactOnceMovesLargeObjectsAndResetsItself()
    {
        byte[][] arrays = LargeArraysBetweenHoles();
        nint[] before = Heap.AddressesOf(arrays);
        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        GC.Collect();
        Assert.Equal(GCLargeObjectHeapCompactionMode.Default, GCSettings.LargeObjectHeapCompactionMode);
        Heap.AssertMostMoved(before, Heap.AddressesOf(arrays));
        Heap.Shake(() => Bytes.CheckAll(arrays));
    }

    [Test(Unstressed = true)]
    static void CompactOnceWaitsForAFullCollection()
    {
        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        GC.Collect(1);
        Assert.Equal(GCLargeObjectHeapCompactionMode.CompactOnce, GCSettings.LargeObjectHeapCompactionMode);
    }

    [Test]
    static void CompactOnceRespectsPinsAndUpdatesLargeArraysOfReferences()
    {
        object[][] holders = Heap.Apart(() =>
            Enumerable.Range(0, 40).Select(_ => new object[LargeLength / 5]).ToArray().Where((_, i) => i % 4 == 3).ToArray());
        byte[][] arrays = LargeArraysBetweenHoles();
        GCHandle pin = GCHandle.Alloc(arrays[^1], GCHandleType.Pinned);
        nint address = pin.AddrOfPinnedObject();
        for (int i = 0; i < holders.Length; i++)
            (holders[i][0], holders[i][^1]) = (new Node(i), arrays[i]);

        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        GC.Collect();
        Heap.Shake(() => Node.CheckAll([.. holders.Select(holder => holder[0])]));
        Assert.All(holders, (holder, i) => Assert.Same(arrays[i], holder[^1]));
        Assert.Equal(address, pin.AddrOfPinnedObject());
        Bytes.CheckAll(arrays);
    }

    // The count is read after the mode, so a mode that has been reset must find it changed.
    [Test]
    static void CompactOnceIsResetOnlyInsideTheCollection()
    {
        for (int round = 0; round < 20; round++)
        {
            int before = GC.CollectionCount(2);
            GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
            Task collection = Wait.StartThread(GC.Collect);
            while (GCSettings.LargeObjectHeapCompactionMode == GCLargeObjectHeapCompactionMode.CompactOnce)
                continue;
            Assert.NotEqual(before, GC.CollectionCount(2));
            collection.Wait();
        }
    }

    [Test("DOTNET_gcConcurrent=0")]
    static void CompactOnceIsUsedByACollectionThatNobodyAskedFor()
    {
        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        var pool = new Pool(16 * MB);
        for (int before = GC.CollectionCount(2); GC.CollectionCount(2) == before;)
            pool.Add(MB, Pool.Mixed);
        Assert.Equal(GCLargeObjectHeapCompactionMode.Default, GCSettings.LargeObjectHeapCompactionMode);
        pool.Check();
    }
}
