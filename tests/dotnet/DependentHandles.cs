static class DependentHandles
{
    [Test]
    static void TheDependentLivesExactlyAsLongAsTheTarget()
    {
        GCHandle root = Heap.Apart(() => GCHandle.Alloc(new Node(1)));
        DependentHandle handle = Heap.Apart(() => new DependentHandle(root.Target, Node.List(100)));
        WeakReference dependent = Heap.Garbage(() => handle.Dependent!);
        Heap.Shake(() => Node.CheckList(100, (Node?)handle.Dependent));
        root.Free();
        GC.Collect();
        Assert.Equal((null, null), handle.TargetAndDependent);
        Assert.False(dependent.IsAlive);
    }

    [Test]
    static void ADependentDoesNotKeepItsOwnTargetAlive()
    {
        DependentHandle handle = Heap.Apart(() =>
        {
            var target = new Node(1);
            return new DependentHandle(target, new Node(2) { Next = target });
        });
        GC.Collect();
        Assert.Equal((null, null), handle.TargetAndDependent);
    }

    [Test]
    static void BothEndsFollowMoves()
    {
        Node[] nodes = Heap.Scattered(2000, id => new Node(id));
        DependentHandle[] handles = [.. nodes.Chunk(2).Select(pair => new DependentHandle(pair[0], pair[1]))];
        Heap.Move(nodes);
        Assert.Equal(nodes, handles.SelectMany(handle => new[] { handle.Target, handle.Dependent }));
    }

    [Test]
    static void AYoungTargetKeepsAnOldDependentAlive()
    {
        var target = new StrongBox<Node>();
        DependentHandle handle = Heap.Apart(() =>
        {
            Node old = Heap.Aged(new Node(2));
            return new DependentHandle(target.Value = new Node(1), old);
        });
        Heap.Shake(() => Node.Check(2, handle.Dependent));
        Assert.Same(target.Value, handle.Target);
    }

    // Enough to fill several sheets, and among other kinds: Native AOT finds each dependent by itself.
    [Test]
    static void OldHandlesKeepYoungDependents()
    {
        const int Count = 10_000;
        var target = new Node(0);
        var handles = new DependentHandle[Count];
        for (int id = 0; id < Count; id++)
        {
            handles[id] = new DependentHandle(target, null);
            GCHandle.Alloc(target, id % 3 == 0 ? GCHandleType.Weak : GCHandleType.Normal);
        }
        Heap.Aged(target);
        for (int id = 0; id < Count; id++)
            handles[id].Dependent = new Node(id);
        Heap.Shake(() => Node.CheckAll([.. handles.Select(handle => handle.Dependent)]));
        Assert.All(handles, handle => Assert.Same(target, handle.Target));
    }

    // Shuffled, so that no single pass over the handles can find the whole chain.
    [Test]
    static void AChainLivesAndDiesWithItsHead()
    {
        const int Length = 500;
        var handles = new DependentHandle[Length];
        GCHandle head = Heap.Apart(() =>
        {
            Node[] nodes = [.. Enumerable.Range(0, Length + 1).Select(id => new Node(id))];
            int[] order = [.. Enumerable.Range(0, Length)];
            new Random(1).Shuffle(order);
            foreach (int id in order)
                handles[id] = new DependentHandle(nodes[id], new Node(id) { Next = nodes[id + 1] });
            return GCHandle.Alloc(nodes[0]);
        });
        Heap.Shake(() => Node.CheckAll([.. handles.Select(handle => handle.Dependent)]));
        head.Free();
        GC.Collect();
        Assert.All(handles, handle => Assert.Equal((null, null), handle.TargetAndDependent));
    }

    [Test]
    static void ATargetAwaitingFinalizationKeepsItsChain()
    {
        var table = new ConditionalWeakTable<object, object>();
        object? seen = null;
        Heap.Apart(() =>
        {
            var target = new Finalizable(0, self => seen = table.GetValue(table.GetValue(self, _ => 0), _ => 0));
            var middle = new Node(1);
            table.Add(middle, new Node(2));
            table.Add(target, middle);
        });
        Heap.CollectEverything();
        Node.Check(2, seen);
        Assert.Empty(table);
    }

    [Test]
    static void AWeakTableKeepsOnlyEntriesWithLivingKeys()
    {
        var table = new ConditionalWeakTable<Node, Node>();
        var kept = new List<Node>();
        Heap.Apart(() =>
        {
            for (int id = 0; id < 10_000; id++)
            {
                var key = new Node(id);
                table.Add(key, new Node(~id) { Next = key });
                if (id % 10 == 0)
                    kept.Add(key);
            }
        });
        Heap.Shake();
        Assert.Equal(kept.Count, table.Count());
        Assert.All(kept, key => Node.Check(~key.Id, table.GetValue(key, _ => key)));
    }
}
