static class Threads
{
    static void Mutate(int threads, bool requestCollections)
    {
        var exchange = new Node?[256];
        Wait.ForThreads(threads, number => new Mutator(number + 1, exchange).Run(Scaled(400_000) / threads, requestCollections));
    }

    [Test]
    static void MutateUnderAutomaticCollections()
    {
        int before = GC.CollectionCount(0);
        do
            Mutate(threads: 4, requestCollections: false);
        while (GC.CollectionCount(0) < before + 3);
    }

    [Test]
    static void MutateAndRequestCollections() => Mutate(threads: 4, requestCollections: true);

    [Test]
    static void MutateOnFarMoreThreadsThanCores() => Mutate(threads: 32, requestCollections: false);

    [Test("DOTNET_gcServer=1")]
    static void MutateInServerMode() => Mutate(threads: 4, requestCollections: true);

    [Test("DOTNET_gcConcurrent=0")]
    static void MutateInNonConcurrentMode() => Mutate(threads: 4, requestCollections: true);

    // The runtime then reports every word of every stack as a pin, whatever it points at.
    [Test("DOTNET_gcConservative=1")]
    static void MutateWithConservativeStacks() => Mutate(threads: 4, requestCollections: true);

    // The keywords are those of collections, handles and moves. tests/traces reads the events.
    [Test("DOTNET_EnableEventPipe=1", "DOTNET_EventPipeOutputPath=/dev/null",
        "DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:400003:5")]
    static void MutateWhileTraced() => Mutate(threads: 4, requestCollections: true);

    [Test]
    static void WhatAThreadAllocatedOutlivesIt()
    {
        var lists = new Node[200];
        for (int i = 0; i < lists.Length; i++)
        {
            var thread = new Thread(() => lists[i] = Node.List(10));
            thread.Start();
            thread.Join();
            if (i % 20 == 0)
                GC.Collect(i % 3);
        }
        Heap.Shake(() => Array.ForEach(lists, list => Node.CheckList(10, list)));
    }

    [ThreadStatic] static object? perThread;

    [Test]
    static void AThreadStaticDiesWithItsThread()
    {
        WeakReference? weak = null;
        var thread = new Thread(() =>
        {
            weak = Heap.Garbage(() => perThread = new Node(1));
            Heap.Shake(() => Node.Check(1, perThread));
        });
        thread.Start();
        thread.Join();
        // The runtime finishes with a thread some time after Join returns.
        Wait.Until(() =>
        {
            Heap.CollectEverything();
            return !weak!.IsAlive;
        });
    }

    [Test]
    static void AThreadThatNeverAllocatesIsStoppedAndUpdated()
    {
        Node[] nodes = Heap.Scattered(2000, id => new Node(id));
        var state = new StrongBox<int>();
        Task spinner = Wait.StartThread(() =>
        {
            Node inRegister = nodes[1000];
            Volatile.Write(ref state.Value, 1);
            while (Volatile.Read(ref state.Value) == 1 && inRegister.Id == 1000)
            {
            }
            Assert.Same(nodes[1000], inRegister);
        });
        Wait.Until(() => Volatile.Read(ref state.Value) == 1);
        Heap.Move(nodes);
        Volatile.Write(ref state.Value, 2);
        spinner.Wait();
    }

    [Test]
    static void SuspendedAsyncMethodsKeepTheirLocals() => Task.WaitAll([.. Enumerable.Range(0, 100).Select(async id =>
    {
        Node list = Node.List(50);
        for (int round = 0; round < 10; round++)
        {
            await Task.Yield();
            if (id == round)
                Heap.Compact(round % 3);
            Node.CheckList(50, list);
        }
    })]);
}
