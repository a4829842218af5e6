sealed record Arguments(string? Gari, string Options, int Runtime, int Repeats, string? Mode, IReadOnlyList<string> Names)
{
    public const string Usage = """
        usage: dotnet behaviour.dll [OPTION]... [NAME]...
        Runs the tests whose names contain a NAME, or all of them, each in its own process.
          --gari LIBRARY    test this libgari_clr.so, not the built-in collector
          --options TEXT    GARI_OPTIONS for the tests
          --runtime MAJOR   fail unless this is the .NET version in use
          --repeat COUNT    run each test this many times, to find a rare failure
          --list            print the tests' names
          --here            run one test in this process, as for a debugger
          --configuration   print the loaded collector's settings
        """;

    /// <summary>Returns null if the words do not fit the usage.</summary>
    public static Arguments? Parse(string[] words)
    {
        var parsed = new Arguments(null, "", Environment.Version.Major, 1, null, []);
        var rest = new Queue<string>(words);
        while (parsed is not null && rest.TryDequeue(out string? word))
        {
            parsed = word switch
            {
                "--gari" when rest.Count > 0 => parsed with { Gari = Path.GetFullPath(rest.Dequeue()) },
                "--options" when rest.Count > 0 => parsed with { Options = rest.Dequeue() },
                "--runtime" when rest.Count > 0 && int.TryParse(rest.Dequeue(), out int major) =>
                    parsed with { Runtime = major },
                "--repeat" when rest.Count > 0 && int.TryParse(rest.Dequeue(), out int count) && count > 0 =>
                    parsed with { Repeats = count },
                "--list" or "--here" or "--configuration" => parsed with { Mode = word },
                _ when word.StartsWith('-') => null,
                _ => parsed with { Names = [.. parsed.Names, word] },
            };
        }
        return parsed;
    }
}
