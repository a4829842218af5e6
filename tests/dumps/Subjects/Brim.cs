/// <summary>Fills its thread's allocation context to the last byte, puts objects beyond it, and stops itself.</summary>
static class Brim
{
    const int ArrayOverhead = 24;

    static volatile object? sink;
    static object[]? beyond;

    public static void Run()
    {
        Signals.AllowCreatedump();
        beyond = new object[20];
        Console.WriteLine("ready");
        Signals.StopHere(); // The first call allocates.

        GC.Collect(0); // Takes every context back.
        long before = RoomPlusAConstant();
        sink = new object();
        sink = new byte[RoomPlusAConstant() - before - ArrayOverhead];
        for (int i = 0; i < beyond.Length; i++)
            beyond[i] = new byte[10_000]; // Too large to start a new context.
        Signals.StopHere();
    }

    // The rough total counts whole contexts, and the thread's own only what it has used.
    static long RoomPlusAConstant() => GC.GetTotalAllocatedBytes() - GC.GetAllocatedBytesForCurrentThread();
}
