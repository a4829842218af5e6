using System.Diagnostics;

static class Hardships
{
    // tests/faults also runs this with threads and system calls refused.
    [Test(DefaultsOnly = true)]
    static void AHeapGrowsAndShrinks()
    {
        var pool = new Pool(48 * MB);
        pool.Add(200 * MB, Pool.Mixed);
        pool.ShrinkTo(MB);
        GC.Collect(2, GCCollectionMode.Aggressive);
        pool.Add(20 * MB, Pool.Mixed);
        pool.Check();
    }

    [Test(Unstressed = true, Only = "Linux")]
    static void TheProcessMayBeStoppedAndContinued()
    {
        const string Script = "for round in 1 2 3 4 5 6 7 8; do kill -STOP $0; sleep 0.06; kill -CONT $0; sleep 0.02; done";
        using Process stopper = Process.Start("sh", ["-c", Script, $"{Environment.ProcessId}"]);
        var exchange = new Node?[8];
        Wait.ForThreads(3, seed =>
        {
            while (!stopper.HasExited)
                new Mutator(seed, exchange).Run(5000, requestCollections: true);
        });
        Assert.Equal(0, stopper.ExitCode);
    }
}
