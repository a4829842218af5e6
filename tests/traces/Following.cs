using Microsoft.Diagnostics.Tracing;

/// <summary>Tools that follow objects by address: profilers, and traces with the survival keyword.</summary>
static class Following
{
    const string Profiling = "CORECLR_ENABLE_PROFILING=1", Profiler = "CORECLR_PROFILER={0F7C9D36-5B1E-4A52-9E0B-6C1D2A7F4E83}";
    const string Stress = "GARI_OPTIONS=stress=12", Blocking = "DOTNET_gcConcurrent=0";
    const int StressedCollections = 500, StepsBetweenStressedRequests = 40_000;

    static unsafe Note[] ProfilersNotes()
    {
        nint library = NativeLibrary.Load(Tool.Setting("CORECLR_PROFILER_PATH"));
        var read = (delegate* unmanaged[SuppressGCTransition]<Note**, int>)NativeLibrary.GetExport(library, "recorder_notes");
        GC.Collect(); // A census is checked as the next collection begins.
        Note* first;
        int count = read(&first);
        return new Span<Note>(first, count).ToArray();
    }

    static IEnumerable<Note> TracesNotes(Trace trace)
    {
        bool isStarting = false;
        foreach (TraceEvent data in trace.Events)
        {
            isStarting = data is GCStartTraceData || (isStarting && data is GCGenerationRangeTraceData);
            Note[] notes = data switch
            {
                GCStartTraceData start => [new(NoteKind.Started, Value: (ulong)start.Depth)],
                GCEndTraceData => [new(NoteKind.Finished)],
                GCGenerationRangeTraceData range =>
                    [new(isStarting ? NoteKind.BoundsBefore : NoteKind.BoundsAfter, range.RangeStart, range.RangeUsedLength, (ulong)range.Generation)],
                GCBulkMovedObjectRangesTraceData moved =>
                    [.. Enumerable.Range(0, moved.Count).Select(moved.Values).Select(range => new Note(NoteKind.Moved, range.OldRangeBase, range.RangeLength, range.NewRangeBase))],
                GCBulkSurvivingObjectRangesTraceData surviving =>
                    [.. Enumerable.Range(0, surviving.Count).Select(surviving.Values).Select(range => new Note(NoteKind.Surviving, range.RangeBase, range.RangeLength, range.RangeBase))],
                _ => [],
            };
            foreach (Note note in notes)
                yield return note;
        }
    }

    static (Flock Flock, Follower Follower) FollowByProfiler(int collections, int stepsBetweenRequests, bool hearsOfRanges)
    {
        Flock flock = new Flock().Run(collections, stepsBetweenRequests);
        return (flock, new Follower(flock, hearsOfRanges).Replay(ProfilersNotes(), 0));
    }

    static (Flock Flock, Follower Follower) FollowByTrace(int collections, int stepsBetweenRequests)
    {
        var flock = new Flock();
        Trace trace = Trace.While("0x400001:4", () =>
        {
            GC.Collect(); // The trace may have missed the start of a background collection.
            flock.Run(collections, stepsBetweenRequests);
            GC.Collect();
        });
        int before = trace.Of<GCStartTraceData>().First().Count - 1;
        return (flock, new Follower(flock, hearsOfRanges: true).Replay(TracesNotes(trace), before));
    }

    static readonly string[] UsualFates = ["died in 0", "died in 1", "died in 2", "died in 3", "died in 4", "moved in 0", "moved in 2", "survived in 3", "survived in 4"];

    [Test(Profiling, Profiler)]
    static void AProfilerFollowsObjects() => FollowByProfiler(20, 5000, hearsOfRanges: true).Follower.AssertSaw(UsualFates);

    [Test(Blocking)]
    static void ATraceFollowsObjects() => FollowByTrace(20, 5000).Follower.AssertSaw(UsualFates);

    // "survived in 0" is untraced promotion, and "stayed in 0" a pin.
    [Test(Profiling, Profiler, Stress, GariOnly = true)]
    static void AProfilerFollowsObjectsThroughEveryBlockingKind() =>
        FollowByProfiler(StressedCollections, StepsBetweenStressedRequests, hearsOfRanges: true).Follower
            .AssertSaw([.. UsualFates, "survived in 0", "stayed in 0", "moved in 1", "moved in 3"]);

    [Test(Profiling, Profiler, Stress, "RECORDER=basic", GariOnly = true)]
    static void AProfilerKnowsTheGenerationsThroughMarksAndSlices() =>
        Assert.True(FollowByProfiler(StressedCollections, StepsBetweenStressedRequests, hearsOfRanges: false).Flock.SawASlice);

    [Test(Stress, GariOnly = true)]
    static void ATraceFollowsObjectsThroughEveryKind()
    {
        (Flock flock, Follower follower) = FollowByTrace(StressedCollections, StepsBetweenStressedRequests);
        follower.AssertSaw([.. UsualFates, "survived in 0", "stayed in 0", "moved in 0 during a mark", "died in the background", "survived in the background"]);
        Assert.True(flock.SawASlice);
    }

    sealed record Counted(long Number);

    // The walk is slow, so a helper that sweeps by the clock has time to change the heap under it.
    [Test(Profiling, Profiler, "RECORDER=basic", GariOnly = true)]
    static unsafe void AWalkBetweenCollectionsMeetsEveryObjectThoughTheSweepIsDue()
    {
        if (Environment.Version.Major < 9)
            return;
        nint library = NativeLibrary.Load(Tool.Setting("CORECLR_PROFILER_PATH"));
        var count = (delegate* unmanaged<nint, int, int>)NativeLibrary.GetExport(library, "recorder_count");
        nint type = typeof(Counted).TypeHandle.Value;
        var objects = new Counted[1_500_000];
        for (int i = 0; i < objects.Length; i++)
            objects[i] = new Counted(i);
        Assert.Equal(objects.Length, count(type, 0));
        Heap.Aged(objects);
        Background.Collect();
        Assert.Equal(objects.Length, count(type, objects.Length / 2));
        GC.KeepAlive(objects);
    }

    sealed class Critical : System.Runtime.ConstrainedExecution.CriticalFinalizerObject
    {
        ~Critical() => Heap.Sink = null;
    }

    [Test(Profiling, Profiler)]
    static void AProfilerIsToldOfObjectsQueuedForFinalizers()
    {
        (ulong ordinary, ulong critical, ulong suppressed) = Heap.Apart(() =>
        {
            object[] objects = [new Finalizable(), new Critical(), new Finalizable()];
            GC.SuppressFinalize(objects[2]);
            ulong[] addresses = [.. Heap.AddressesOf(objects).Select(address => (ulong)address)];
            return (addresses[0], addresses[1], addresses[2]);
        });
        Note[] notes = ProfilersNotes();
        Note[] queued = [.. notes[Array.FindLastIndex(notes, note => note.Kind == NoteKind.Started)..].Where(note => note.Kind == NoteKind.Queued)];
        Assert.Equal(0UL, Assert.Single(queued, note => note.Start == ordinary).Value);
        Assert.Equal(1UL, Assert.Single(queued, note => note.Start == critical).Value);
        Assert.DoesNotContain(queued, note => note.Start == suppressed);
    }
}
