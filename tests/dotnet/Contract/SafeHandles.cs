static class SafeHandles
{
    static int releases;

    sealed class Counted : SafeHandle
    {
        public Counted() : base(invalidHandleValue: 0, ownsHandle: true) => SetHandle(1);

        public override bool IsInvalid => handle == 0;

        protected override bool ReleaseHandle() => Interlocked.Increment(ref releases) > 0;
    }

    [Test]
    static void EachIsReleasedOnceWhetherDisposedOrDropped()
    {
        const int Count = 1000;
        Heap.Apart(() =>
        {
            Counted[] handles = Heap.Scattered(Count, _ => new Counted());
            Heap.Move(handles);
            Assert.Equal(0, releases);
            for (int i = 0; i < Count; i += 2)
                handles[i].Dispose();
        });
        Heap.CollectEverything();
        Heap.CollectEverything();
        Assert.Equal(Count, releases);
    }

    delegate int NativeComparer(nint key, nint item);

    [DllImport("libc", EntryPoint = "bsearch")]
    static extern nint SearchOnLinux(Counted key, nint items, nuint count, nuint size, NativeComparer compare);

    [DllImport("msvcrt", EntryPoint = "bsearch")]
    static extern nint SearchOnWindows(Counted key, nint items, nuint count, nuint size, NativeComparer compare);

    static nint Search(Counted key, nint items, nuint count, nuint size, NativeComparer compare) =>
        OperatingSystem.IsWindows()
            ? SearchOnWindows(key, items, count, size, compare)
            : SearchOnLinux(key, items, count, size, compare);

    [Test]
    static void OneStaysOpenWhileNativeCodeUsesIt()
    {
        int releasesDuringTheCall = -1;
        Heap.Apart(() => Search(new Counted(), items: 8, count: 1, size: 1, (_, _) =>
        {
            Heap.CollectEverything();
            releasesDuringTheCall = releases;
            return 0;
        }));
        Heap.CollectEverything();
        Assert.Equal((0, 1), (releasesDuringTheCall, releases));
    }

    [Test(Unstressed = true)]
    static void ADroppedFileIsClosedUnasked()
    {
        string path = Path.GetTempFileName();
        Heap.Garbage(() => File.OpenHandle(path, options: FileOptions.DeleteOnClose));
        Wait.Until(() =>
        {
            Heap.Churn(4 * MB);
            return !File.Exists(path);
        });
    }
}
