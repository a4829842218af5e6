using System.Collections;

/// <summary>
/// Reference tracking, by which WinUI lets cycles through native objects die. A reference that the
/// tracker holds is a root, except while the runtime is told that generation 2 is being collected.
/// </summary>
static unsafe class TrackedComObjects
{
    static readonly Guid IUnknown = new("00000000-0000-0000-c000-000000000046");
    static readonly Guid IReferenceTracker = new("11d3b13a-180e-4789-a8be-7712882893e6");
    static readonly Guid IReferenceTrackerTarget = new("64bd43f8-bfee-4ec4-b7eb-2935158dae21");
    const int QueryInterface = 0, AddRefFromReferenceTracker = 3, Peg = 5, GetReferenceTrackerManager = 6, SlotCount = 10;
    const int NoInterface = unchecked((int)0x80004002);

    sealed class Wrappers : ComWrappers
    {
        protected override ComInterfaceEntry* ComputeVtables(object target, CreateComInterfaceFlags flags, out int count)
        {
            count = 0;
            return null;
        }

        protected override object CreateObject(nint unknown, CreateObjectFlags flags) => new();

        protected override void ReleaseObjects(IEnumerable objects) => throw new NotSupportedException();
    }

    static readonly Wrappers Com = new();

    static nint* SlotsOf(nint unknown) => *(nint**)unknown;

    // Some methods are called during a pause, when no managed code can run. Any native function that returns 0 will do.
    static nint ObjectThatDoesNothing()
    {
        var words = (nint*)NativeMemory.Alloc(1 + SlotCount, (nuint)sizeof(nint));
        words[0] = (nint)(words + 1);
        new Span<nint>(words + 1, SlotCount).Fill(NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "sched_yield"));
        return (nint)words;
    }

    [UnmanagedCallersOnly]
    static int Query(nint self, Guid* wanted, nint* found)
    {
        *found = *wanted == IUnknown || *wanted == IReferenceTracker ? self : 0;
        return *found == 0 ? NoInterface : 0;
    }

    [UnmanagedCallersOnly]
    static int GetManager(nint self, nint* manager)
    {
        *manager = ObjectThatDoesNothing();
        return 0;
    }

    /// <summary>Imports a tracker that finds no references, which turns tracking on.</summary>
    static object StartTracking()
    {
        nint tracker = ObjectThatDoesNothing();
        SlotsOf(tracker)[QueryInterface] = (nint)(delegate* unmanaged<nint, Guid*, nint*, int>)&Query;
        SlotsOf(tracker)[GetReferenceTrackerManager] = (nint)(delegate* unmanaged<nint, nint*, int>)&GetManager;
        return Com.GetOrCreateObjectForComInstance(tracker, CreateObjectFlags.TrackerObject);
    }

    static void Call(nint unknown, int slot) => ((delegate* unmanaged<nint, int>)SlotsOf(unknown)[slot])(unknown);

    /// <summary>Makes an object that only the tracker holds.</summary>
    static WeakReference Tracked(int id, int generation, bool pegged) => Heap.Garbage(() =>
    {
        var node = new Node(id);
        nint unknown = Com.GetOrCreateComInterfaceForObject(node, CreateComInterfaceFlags.TrackerSupport);
        Guid wanted = IReferenceTrackerTarget;
        nint target;
        Assert.Equal(0, ((delegate* unmanaged<nint, Guid*, nint*, int>)SlotsOf(unknown)[QueryInterface])(unknown, &wanted, &target));
        Call(target, AddRefFromReferenceTracker);
        if (pegged)
            Call(target, Peg);
        Marshal.Release(target);
        Marshal.Release(unknown);
        return Heap.Aged(node, generation);
    });

    static void OnlyThePeggedSurvive(Action collectGeneration2)
    {
        object tracker = StartTracking();
        WeakReference oldPegged = Tracked(0, generation: 2, pegged: true);
        WeakReference old = Tracked(1, generation: 2, pegged: false);
        WeakReference youngPegged = Tracked(2, generation: 0, pegged: true);
        WeakReference young = Tracked(3, generation: 0, pegged: false);
        GC.Collect(0);
        Heap.Apart(() => Node.CheckAll([oldPegged.Target, old.Target, youngPegged.Target, young.Target]));

        collectGeneration2();
        Assert.False(old.IsAlive);
        Assert.False(young.IsAlive);
        Heap.Shake(() =>
        {
            Node.Check(0, oldPegged.Target);
            Node.Check(2, youngPegged.Target);
        });
        GC.KeepAlive(tracker);
    }

    [Test(Only = "Linux", Unstressed = true)]
    static void OnlyThePeggedSurviveABlockingCollection() => OnlyThePeggedSurvive(GC.Collect);

    [Test(Only = "Linux", Unstressed = true)]
    static void OnlyThePeggedSurviveABackgroundCollection() => OnlyThePeggedSurvive(() =>
    {
        // The built-in collector may block instead.
        static long Last() => Math.Max(GC.GetGCMemoryInfo(GCKind.Background).Index, GC.GetGCMemoryInfo(GCKind.FullBlocking).Index);
        long before = Last();
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        Wait.Until(() => Last() > before);
    });
}
