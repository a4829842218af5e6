using System.Buffers.Text;
using System.Diagnostics;
using Microsoft.Win32.SafeHandles;

/// <summary>The process's memory as the kernel counts it. Asking allocates nothing.</summary>
static class Resident
{
    static readonly SafeFileHandle? Statm = OperatingSystem.IsLinux() ? File.OpenHandle("/proc/self/statm") : null;

    // How much larger a new process is under Wine, which keeps a byte for each reserved page.
    static readonly long WinesOwnBytes =
        OperatingSystem.IsWindows() && NativeLibrary.TryGetExport(NativeLibrary.Load("ntdll"), "wine_get_version", out _)
            ? 88 * MB
            : 0;

    public static long Bytes
    {
        get
        {
            if (Statm is null)
                return Environment.WorkingSet - WinesOwnBytes;
            Span<byte> line = stackalloc byte[256];
            RandomAccess.Read(Statm, line, fileOffset: 0);
            Assert.True(Utf8Parser.TryParse(line[(line.IndexOf((byte)' ') + 1)..], out long pages, out _));
            return pages * Environment.SystemPageSize;
        }
    }

    public static void AssertUnder(long bound) => AssertFallsUnder(bound, seconds: 0);

    public static void AssertFallsUnder(long bound, int seconds, Action? meanwhile = null)
    {
        long start = Stopwatch.GetTimestamp();
        for (long bytes = Bytes; bytes >= bound; bytes = Bytes)
        {
            if (Stopwatch.GetElapsedTime(start).TotalSeconds >= seconds)
                Assert.Fail($"{bytes / MB} MB are resident after {seconds} s, not under {bound / MB} MB");
            meanwhile?.Invoke();
            Thread.Sleep(20);
        }
    }
}
