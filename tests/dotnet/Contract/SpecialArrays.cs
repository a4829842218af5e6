static class SpecialArrays
{
    [Test]
    static void UninitializedOnesAreUsableAndHaveCleanHeaders()
    {
        var kept = new List<byte[]>();
        foreach (bool pinned in (bool[])[false, true])
            for (int length = 1; length < 4 * MB; length *= 3)
            {
                Heap.Sink = Bytes.New(length, pinned);
                Heap.Sink = null;
                GC.Collect();
                byte[] bytes = GC.AllocateUninitializedArray<byte>(length, pinned);
                Assert.Equal(length, bytes.Length);
                lock (bytes)
                    Bytes.New(length).CopyTo(bytes, 0);
                kept.Add(bytes);
            }
        Heap.Shake(() => Bytes.CheckAll(kept));
    }

    [Test]
    static void UninitializedOnesOfReferencesAreStillZeroed()
    {
        foreach (bool pinned in (bool[])[false, true])
            foreach (int length in (int[])[1000, LargeLength])
            {
                Heap.Garbage(() => Bytes.New(8 * length, pinned));
                GC.Collect();
                Assert.DoesNotContain(GC.AllocateUninitializedArray<object?>(length, pinned), item => item is not null);
            }
    }

    [Test]
    static void OneMayExceed4GB()
    {
        var numbers = new long[550_000_000];
        (numbers[0], numbers[^1]) = (1, 2);
        ref long last = ref numbers[^1];
        Heap.Compact();
        Assert.Equal((1, 0, 2), (numbers[0], numbers[^2], last));
        Assert.InRange(GC.GetTotalMemory(forceFullCollection: false), 4 * GB, 5 * GB);
        GC.KeepAlive(numbers);
    }

    // Wide, so that scanning a huge array of them touches few pages.
    [StructLayout(LayoutKind.Explicit, Size = 60 * KB)]
    struct Wide
    {
        [FieldOffset(0)] public Node? Node;
    }

    // Under Native AOT this fails on the built-in collector too.
    [Test(DefaultsOnly = true, JitOnly = true)]
    static void ReferencesBeyond4GBIntoAnArrayAreTracedAndUpdated()
    {
        var array = new Wide[(4 * GB + 16 * MB) / (60 * KB)];
        Node[] LastHundred() => [.. Enumerable.Range(0, 100).Select(id => array[^(id + 1)].Node!)];
        for (int id = 0; id < 100; id++)
            array[^(id + 1)].Node = new Node(id);
        foreach (int generation in (int[])[0, 2])
        {
            Heap.Compact(generation);
            Heap.Churn();
            Node.CheckAll(LastHundred());
        }
    }
}
