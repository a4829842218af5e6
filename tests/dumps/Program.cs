// Usage: dumps TEST BUILD_DIR DOTNET     runs one test, with DOTNET as the subject's launcher
//        dumps SUBJECT                   is the program that a test looks at
switch (args)
{
    case [nameof(Zoo)]:
        Zoo.Run();
        return 0;
    case [nameof(Spike)]:
        Spike.Run();
        return 0;
    case [nameof(Brim)]:
        Brim.Run();
        return 0;
    case [nameof(Busy), var stops]:
        Busy.Run(bool.Parse(stops));
        return 0;
    case [var name, var build, var launcher] when Test(name) is { } test:
        using (var bench = new Bench(Path.GetFullPath(build), launcher))
        {
            try
            {
                test(bench);
                return 0;
            }
            catch (Exception failure) // An unhandled one would leave the subjects running.
            {
                Console.Error.WriteLine(failure);
                return 1;
            }
        }
    default:
        Console.Error.WriteLine("usage: dumps leak|census|server|crash|spike|marking|anywhere|full BUILD_DIR DOTNET");
        return 2;
}

static Action<Bench>? Test(string name) => name switch
{
    "leak" => SosTests.TheLeakIsFound,
    "census" => CensusTests.ADumpShowsWhatTheBuiltInShows,
    "server" => CensusTests.ServerModeShowsTheSame,
    "crash" => CensusTests.ACrashDumpShowsTheSame,
    "spike" => SosTests.ADumpShrinksWithTheHeap,
    "marking" => InstantTests.TheHeapIsWholeBetweenAllocations,
    "anywhere" => InstantTests.TheHeapIsWalkableWhereverThreadsStop,
    "full" => InstantTests.TheHeapIsWholeWhenAContextIsExactlyFull,
    _ => null,
};
