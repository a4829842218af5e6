using System.Text.Json.Nodes;

/// <summary>Each case starts a process, which inherits the variable that loads gari.</summary>
static class Settings
{
    static Child Start(string options, JsonObject? properties = null) =>
        Child.Configuration($"GARI_OPTIONS={options}", properties ?? []);

    static string Shown(string name, string options, JsonObject? properties = null)
    {
        Child child = Start(options, properties);
        Assert.True(child.Status == 0, child.Errors);
        return Assert.Single(child.Output.Split('\n'), line => line.StartsWith($"Gari.{name}=")).Split('=', 2)[1];
    }

    static void AssertRefused(Child child, params string[] mentions)
    {
        Assert.NotEqual(0, child.Status);
        Assert.Empty(child.Output);
        Assert.StartsWith("gari:", child.Errors);
        Assert.All(mentions, mention => Assert.Contains(mention, child.Errors, StringComparison.OrdinalIgnoreCase));
    }

    [Test(GariOnly = true)]
    static void TheVersionIsShown() => Assert.Matches(@"^\d+\.\d+\.\d+$", Shown("Version", ""));

    [Test(GariOnly = true, Only = "Linux")]
    static void MicrosoftsCollectorIsNotLoadedBesideGari() =>
        Assert.DoesNotContain("libclrgc", File.ReadAllText("/proc/self/maps"));

    [Test(GariOnly = true)]
    static void ABareNameMeansTrue()
    {
        Assert.Equal("False", Shown("Verify", ""));
        Assert.Equal("True", Shown("Verify", "verify"));
        Assert.Equal("False", Shown("Verify", "verify=false"));
    }

    [Test(GariOnly = true)]
    static void SizesTakeUnits()
    {
        foreach (string size in (string[])["1GB", "1024MB", "1048576KB", "1073741824", "1gb"])
            Assert.Equal($"{GB}", Shown("HeapLimit", $"heap_limit={size}"));
    }

    [Test(GariOnly = true)]
    static void TimesTakeUnits()
    {
        string second = Shown("PauseGoal", "pause_goal=1s");
        Assert.Equal(second, Shown("PauseGoal", "pause_goal=1000ms"));
        Assert.Equal(second, Shown("PauseGoal", "pause_goal=1000000us"));
        Assert.NotEqual(second, Shown("PauseGoal", "pause_goal=1ms"));
    }

    [Test(GariOnly = true)]
    static void NamesIgnoreCaseSeparatorsAndSpaces()
    {
        foreach (string options in (string[])["HEAP_LIMIT=1GB", "heap-limit=1GB", "HeapLimit=1GB", " verify , heap_limit = 1GB "])
            Assert.Equal($"{GB}", Shown("HeapLimit", options));
    }

    [Test(GariOnly = true, JitOnly = true)]
    static void RuntimeconfigIsRead()
    {
        Assert.Equal($"{GB}", Shown("HeapLimit", "", new() { ["Gari.HeapLimit"] = "1GB" }));
        Assert.Equal($"{GB}", Shown("HeapLimit", "", new() { ["Gari.HeapLimit"] = GB }));
        Assert.Equal("True", Shown("Verify", "", new() { ["Gari.Verify"] = true }));
    }

    [Test(GariOnly = true, JitOnly = true)]
    static void TheEnvironmentWinsOverRuntimeconfig()
    {
        Assert.Equal($"{2 * GB}", Shown("HeapLimit", "heap_limit=2GB", new() { ["Gari.HeapLimit"] = "1GB" }));
        Assert.Equal($"{GB}", Shown("HeapLimit", "verify", new() { ["Gari.HeapLimit"] = "1GB" }));
    }

    [Test(GariOnly = true)]
    static void AnUnknownNameStopsStartUpAndTheKnownOnesAreNamed() =>
        AssertRefused(Start("verify,nursary=8MB"), "nursary", "nursery");

    [Test(GariOnly = true)]
    static void ABadValueStopsStartUp()
    {
        foreach (string value in (string[])["lots", "-1", "8XB", "8MB8", "1ms", "99999999999999999999", "99999999999GB"])
            AssertRefused(Start($"nursery={value}"), "nursery", value, "MB");
        AssertRefused(Start("nursery="), "nursery");
        AssertRefused(Start("nursery"), "nursery");
        AssertRefused(Start("pause_goal=8MB"), "pause_goal", "8MB", "ms");
        AssertRefused(Start("verify=perhaps"), "verify", "perhaps", "off");
        AssertRefused(Start("stress=%s%n"), "stress", "%s%n");
    }

    [Test(GariOnly = true, JitOnly = true)]
    static void ABadValueInRuntimeconfigStopsStartUp() =>
        AssertRefused(Start("", new() { ["Gari.Nursery"] = "lots" }), "nursery", "lots");

    [Test(GariOnly = true)]
    static void StatsPrintsASummaryAndOtherwiseGariIsSilent()
    {
        Assert.Empty(Start("").Errors);
        Assert.StartsWith("gari:", Start("stats").Errors);
    }

    [Test("GARI_OPTIONS=nursery=2MB", GariOnly = true)]
    static void NurserySetsTheDistanceBetweenCollections() => Assert.InRange(Heap.CollectionsDuring(100 * MB), 40, 60);

    [Test("GARI_OPTIONS=stress=1", GariOnly = true)]
    static void StressCollectsFarMoreOften() => Assert.InRange(Heap.CollectionsDuring(4 * MB), 60, int.MaxValue);
}
