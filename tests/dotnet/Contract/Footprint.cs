/// <summary>Resident memory follows what is live, however that is scattered.</summary>
static class Footprint
{
    const long Live = 95 * MB;
    const long Allowed = 2 * Live + 50 * MB;

    [Test(GariOnly = true, DefaultsOnly = true)]
    static void HolesBetweenLargeObjectsAreReleased()
    {
        var pool = new Pool(4 * Live);
        pool.Add(4 * Live, Pool.Large);
        pool.ShrinkTo(Live);
        GC.Collect();
        Resident.AssertFallsUnder(Allowed, seconds: 2);
        pool.Check();
    }

    // The sizes grow, so that old holes are too small for new objects. Under Wine the process
    // passes this bound by up to 6%.
    [Test(GariOnly = true, DefaultsOnly = true, Only = "Linux")]
    static void ReplacingLargeObjectsStaysNearTheLiveSize()
    {
        var pool = new Pool(Live);
        for (int length = LargeLength; length < 8 * MB; length += length / 16)
        {
            pool.Add(Live / 8, random => (random.Next(length, 2 * length), false));
            Resident.AssertUnder(Allowed);
        }
        pool.Check();
    }

    [Test(GariOnly = true, DefaultsOnly = true)]
    static void HugeArraysAreResidentOnlyWhereWritten()
    {
        long before = Resident.Bytes;
        for (int round = 0; round < 8; round++)
        {
            Heap.Garbage(() =>
            {
                var sparse = new byte[GB - round];
                Assert.Equal(-1, sparse.AsSpan(300 * MB, 2 * MB).IndexOfAnyExcept((byte)0));
                sparse.AsSpan(300 * MB + round * 5000, MB).Fill(1);
                return sparse;
            });
            Resident.AssertUnder(before + 200 * MB);
            GC.Collect();
        }
    }

    const int PinCount = 4000;
    const int BytesBetweenPins = 100 * KB;
    const long AllowedWithPins = 150 * MB;

    static GCHandle Pin() => GCHandle.Alloc(Bytes.New(256), GCHandleType.Pinned);

    static void Check(IEnumerable<GCHandle> pins) => Bytes.CheckAll(pins.Select(pin => (byte[])pin.Target!));

    [Test(GariOnly = true, DefaultsOnly = true)]
    static void TheSpaceRoundPinsIsReused()
    {
        var pins = new List<GCHandle>();
        while (pins.Count < PinCount)
        {
            pins.Add(Pin());
            Heap.Churn(BytesBetweenPins);
            Resident.AssertUnder(AllowedWithPins);
        }
        Check(pins);
    }

    [Test(GariOnly = true, DefaultsOnly = true)]
    static void ThePagesBetweenPinsAreReleased()
    {
        var pins = new List<GCHandle>();
        var neighbours = new Pool(GB);
        while (pins.Count < PinCount)
        {
            pins.Add(Pin());
            neighbours.Add(BytesBetweenPins, _ => (4 * KB, false));
        }
        neighbours.ShrinkTo(0);
        GC.Collect();
        Resident.AssertFallsUnder(AllowedWithPins, seconds: 2);
        Check(pins);
    }

    [Test(GariOnly = true, DefaultsOnly = true)]
    static void ThePagesBetweenSurvivorsOfThePinnedHeapAreReleased()
    {
        var pool = new Pool(GB);
        pool.Add(400 * MB, Pool.Pinned);
        pool.ShrinkTo(PinCount * 4 * KB);
        GC.Collect();
        Resident.AssertFallsUnder(AllowedWithPins, seconds: 2);
        pool.Check();
    }
}
