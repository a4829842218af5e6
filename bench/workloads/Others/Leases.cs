using System.Runtime.InteropServices;

namespace Gari.Bench;

/// <summary>Buffers that are pinned far apart, with much garbage between them, and stay so for many collections.</summary>
internal static class Leases
{
    private const int LeaseCount = 100_000;
    private const int Held = 3_000;
    private const int BufferBytes = 4096;
    private const int GarbagePerLease = 1_000;

    public static long Run(double scale, Meter meter)
    {
        var held = new Queue<GCHandle>(Held + 1);
        var recent = new byte[16][];
        long checksum = 0;
        for (int lease = 0; lease < LeaseCount * scale; lease++)
        {
            held.Enqueue(GCHandle.Alloc(new byte[BufferBytes], GCHandleType.Pinned));
            if (held.Count > Held)
                held.Dequeue().Free();
            for (int number = 0; number < GarbagePerLease; number++)
                recent[number % recent.Length] = new byte[20 + number % 100];
            checksum = checksum.Mix(recent[lease % recent.Length].Length);
            meter.Tick();
        }
        foreach (var pin in held)
            pin.Free();
        return checksum;
    }
}
