static class Handles
{
    static readonly GCHandleType[] WeakKinds = [GCHandleType.Weak, GCHandleType.WeakTrackResurrection];

    static GCHandle ToNewNode(long id, GCHandleType kind) => Heap.Apart(() => GCHandle.Alloc(new Node(id), kind));

    static bool IsCleared(GCHandle handle) => Heap.Apart(() => handle.Target is null);

    [Test]
    static void AStrongHandleIsARootUntilFreed()
    {
        GCHandle strong = ToNewNode(1, GCHandleType.Normal);
        WeakReference weak = Heap.Garbage(() => strong.Target!);
        Heap.Shake(() => Node.Check(1, strong.Target));
        strong.Free();
        GC.Collect();
        Assert.False(weak.IsAlive);
    }

    [Test]
    static void WeakHandlesFollowTheLivingAndForgetTheDead()
    {
        foreach (GCHandleType kind in WeakKinds)
        {
            Node[] nodes = Heap.Scattered(2000, id => new Node(id));
            GCHandle[] living = [.. nodes.Select(node => GCHandle.Alloc(node, kind))];
            GCHandle[] dead = [.. nodes.Select(node => ToNewNode(node.Id, kind))];
            Heap.Move(nodes);
            Assert.Equal(nodes, living.Select(handle => handle.Target));
            Assert.All(dead, handle => Assert.Null(handle.Target));
        }
    }

    [Test(Unstressed = true)]
    static void AnOldWeakHandleTracksANewYoungTarget()
    {
        foreach (GCHandleType kind in WeakKinds)
        {
            Node old = Heap.Aged(new Node(0));
            GCHandle handle = GCHandle.Alloc(old, kind);
            Heap.Shake();

            var young = new Node(1);
            handle.Target = young;
            Heap.Shake(() => Assert.Same(young, handle.Target));

            Heap.Apart(() => { handle.Target = new Node(2); });
            GC.Collect(0);
            Assert.True(IsCleared(handle));
        }
    }

    [Test]
    static void FreedHandlesAreReusedForOtherKinds()
    {
        var random = new Random(1);
        GCHandleType[] kinds = [GCHandleType.Normal, .. WeakKinds];
        var handles = new (GCHandle Handle, GCHandleType Kind)[10_000];
        for (int round = 0; round < 6; round++)
        {
            for (int id = 0; id < handles.Length; id++)
            {
                if (round > 0 && random.Next(2) == 0)
                    continue;
                if (round > 0)
                    handles[id].Handle.Free();
                GCHandleType kind = kinds[random.Next(kinds.Length)];
                handles[id] = (ToNewNode(id, kind), kind);
            }
            GC.Collect(round % 3);
        }
        for (int id = 0; id < handles.Length; id++)
        {
            if (handles[id].Kind == GCHandleType.Normal)
                Node.Check(id, handles[id].Handle.Target);
            else
                Assert.True(IsCleared(handles[id].Handle));
        }
    }

    [Test(DefaultsOnly = true)]
    static void EachCostsLittleMoreThanAWord()
    {
        const int Count = 2_000_000;
        byte[] target = Heap.Aged(new byte[8]);
        long before = Resident.Bytes;
        for (int i = 0; i < Count; i++)
            GCHandle.Alloc(target, (GCHandleType)(i % 4));
        Resident.AssertUnder(before + 13 * Count);
    }

    [Test]
    static void ThreadsShareTheHandleTable() => Wait.ForThreads(4, number =>
    {
        for (int round = 0; round < 20; round++)
        {
            GCHandle[] handles = [.. Enumerable.Range(0, 500).Select(id => ToNewNode(id * 4 + number, GCHandleType.Normal))];
            GC.Collect(round % 3);
            for (int id = 0; id < handles.Length; id++)
            {
                Node.Check(id * 4 + number, handles[id].Target);
                handles[id].Free();
            }
        }
    });
}
