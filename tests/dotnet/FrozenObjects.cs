/// <summary>The runtime keeps literals and type objects outside the collector's heap.</summary>
static class FrozenObjects
{
    static object[] Frozen() => ["a literal", typeof(Node)];

    [Test]
    static void BelongToNoGeneration() =>
        Assert.All(Frozen(), frozen => Assert.Equal(int.MaxValue, GC.GetGeneration(frozen)));

    [Test]
    static void NeverMoveOrDie()
    {
        object[] holder = Frozen();
        nint[] addresses = Heap.AddressesOf(holder);
        Heap.Shake(() => Assert.Equal(addresses, Heap.AddressesOf(holder)));

        WeakReference[] weak = [Heap.Garbage(() => "another literal"), Heap.Garbage(() => typeof(Route), true)];
        Heap.Shake(() => Assert.All(weak, reference => Assert.True(reference.IsAlive)));
    }

    [Test]
    static void KeepTheirDependentsAlive()
    {
        DependentHandle handle = Heap.Apart(() => new DependentHandle("a key", Node.List(10)));
        Heap.Shake(() => Node.CheckList(10, (Node?)handle.Dependent));
    }

    [Test]
    static void CanBePinnedLockedAndHashed()
    {
        const string Literal = "a literal to pin";
        GCHandle pin = GCHandle.Alloc(Literal, GCHandleType.Pinned);
        lock (Literal)
        {
            int hashCode = RuntimeHelpers.GetHashCode(Literal);
            Heap.Shake(() => Assert.Equal(hashCode, RuntimeHelpers.GetHashCode(Literal)));
            Assert.True(Monitor.IsEntered(Literal));
        }
        Assert.Equal(Literal, Marshal.PtrToStringUni(pin.AddrOfPinnedObject()));
    }

    [Test(JitOnly = true)]
    static void MadeLaterAreFrozenToo()
    {
        Type[] types = [.. typeof(object).Assembly.GetExportedTypes()];
        string?[] names = [.. types.Select(type => type.FullName)];
        Heap.Shake();
        Assert.All(types, type => Assert.Equal(int.MaxValue, GC.GetGeneration(type)));
        Assert.Equal(names, types.Select(type => type.FullName));
    }
}
