using System.Collections.Concurrent;
using System.Diagnostics.Tracing;
using System.IO.Pipes;
using System.Runtime.Versioning;

/// <summary>What the runtime asks of a collector only on Windows, or in another calling convention there.</summary>
[SupportedOSPlatform("windows")]
static class WindowsOnly
{
    [Test(Only = "Windows", JitOnly = true)]
    static void BuiltInComKeepsAnObjectWhileItIsCounted()
    {
        nint unknown = 0;
        WeakReference weak = Heap.Garbage(() =>
        {
            int[] target = [7];
            unknown = Marshal.GetIUnknownForObject(target);
            return target;
        });
        Heap.Shake(() => Heap.Apart(() => Assert.Equal([7], (int[])Marshal.GetObjectForIUnknown(unknown))));
        Assert.Equal(0, Marshal.Release(unknown));
        Heap.CollectEverything();
        Assert.False(weak.IsAlive);
    }

    [DllImport("ole32", PreserveSig = false)]
    static extern nint CreateStreamOnHGlobal(nint memory, bool deleteOnRelease);

    static int CountOf(nint unknown)
    {
        Marshal.AddRef(unknown);
        return Marshal.Release(unknown);
    }

    [Test(Only = "Windows", JitOnly = true)]
    static void AWrapperOfANativeComObjectMovesAndReleasesIt()
    {
        nint stream = CreateStreamOnHGlobal(0, deleteOnRelease: true);
        Heap.Apart(() =>
        {
            object wrapper = Marshal.GetObjectForIUnknown(stream);
            Heap.Shake(() => Assert.Same(wrapper, Marshal.GetObjectForIUnknown(stream)));
            Assert.True(CountOf(stream) > 1);
            GC.KeepAlive(wrapper);
        });
        Wait.Until(() =>
        {
            Heap.CollectEverything();
            return CountOf(stream) == 1;
        });
    }

    [Test(Only = "Windows")]
    static void AnOverlappedReadFillsItsBufferAfterCollections()
    {
        string name = $"gari-{Guid.NewGuid():N}";
        using var reader = new NamedPipeServerStream(name, PipeDirection.In, 1, PipeTransmissionMode.Byte, PipeOptions.Asynchronous);
        using var writer = new NamedPipeClientStream(".", name, PipeDirection.Out);
        writer.Connect();
        reader.WaitForConnection();
        byte[] buffer = new byte[3];
        Task<int> read = reader.ReadAsync(buffer).AsTask();
        Heap.Shake();
        writer.Write([1, 2, 3]);
        Assert.Equal(3, read.Result);
        Assert.Equal([1, 2, 3], buffer);
    }

    sealed class Listener : EventListener
    {
        public static readonly ConcurrentQueue<EventWrittenEventArgs> Events = [];

        protected override void OnEventSourceCreated(EventSource source)
        {
            if (source.Name == "Microsoft-Windows-DotNETRuntime")
                EnableEvents(source, EventLevel.Verbose, (EventKeywords)1);
        }

        protected override void OnEventWritten(EventWrittenEventArgs written) => Events.Enqueue(written);

        public static bool Saw(string name, string field, Func<long, bool> fits) => Events.Any(each =>
            each.EventName!.StartsWith(name) && fits(Convert.ToInt64(each.Payload![each.PayloadNames!.IndexOf(field)])));
    }

    // Past the fourth, arguments go on the stack.
    [Test(Only = "Windows", Unstressed = true)]
    static void EventsCarryTheirArguments()
    {
        using var listener = new Listener();
        Heap.Sink = new byte[3 * MB];
        GC.Collect();
        int count = GC.CollectionCount(0);
        Wait.Until(() => Listener.Saw("GCStart", "Count", value => value == count)
            && Listener.Saw("GCHeapStats", "GenerationSize3", value => value >= 3 * MB && value < 8 * MB)
            && Listener.Saw("GCAllocationTick", "ObjectSize", value => value >= 3 * MB && value < 3 * MB + KB));
    }
}
