static class AddressSpace
{
    // The built-in collector of .NET 8 cannot start in this.
    const long Limit = 3 * GB;

    // By default glibc reserves 64 MB for each thread, which .NET 8 leaves no room for on any collector.
    [Test("MALLOC_ARENA_MAX=2", AddressSpace = Limit, GariOnly = true, Unstressed = true)]
    static void ALimitLeavesRoomForAHeapAndForThreads() => Wait.ForThreads(8, _ =>
    {
        var pool = new Pool(32 * MB);
        pool.Add(40 * MB, Pool.Medium);
        pool.Check();
    });

    [Test(AddressSpace = Limit, GariOnly = true, DefaultsOnly = true)]
    static void RunningOutIsRecoverable()
    {
        const int Length = 32 * MB;
        var arrays = new List<byte[]>();
        for (int round = 0; round < 2; round++)
        {
            Assert.Throws<OutOfMemoryException>(() =>
            {
                while (arrays.Count < Limit / Length)
                    arrays.Add(GC.AllocateUninitializedArray<byte>(Length));
            });
            Assert.InRange((long)arrays.Count * Length, Limit / 16, Limit); // .NET 8 itself takes most of it.
            arrays.Clear();
        }
    }

    // The kernel allows a process 65,530 mappings, so a mapping for each hole would end in a crash.
    [Test(DefaultsOnly = true, Only = "Linux")]
    static void AThinnedHeapNeedsFewMappings()
    {
        int before = Mappings();
        var pool = new Pool(GB);
        pool.Add(300 * MB, random => (random.Next(LargeLength, 2 * LargeLength), random.Next(2) == 0));
        pool.ShrinkTo(100 * MB);
        GC.Collect(2, GCCollectionMode.Aggressive);
        Assert.InRange(Mappings(), 1, before + 150);
        pool.Check();
    }

    static int Mappings() => File.ReadLines("/proc/self/maps").Count();

    [Test(GariOnly = true, DefaultsOnly = true, Only = "Linux")]
    static void AHeapOfWideGapsNeedsFewMappings()
    {
        int before = Mappings();
        var posts = new List<byte[]>();
        Heap.Garbage(() => Enumerable.Range(0, 200).Select(_ =>
        {
            posts.Add(GC.AllocateUninitializedArray<byte>(300 * KB, pinned: true));
            return GC.AllocateUninitializedArray<byte>(5 * MB);
        }).ToList());
        GC.Collect(2, GCCollectionMode.Aggressive);
        Assert.InRange(Mappings(), 1, before + 150);
        GC.KeepAlive(posts);
    }
}
