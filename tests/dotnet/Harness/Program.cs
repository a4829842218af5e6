static class Program
{
    static int Main(string[] words)
    {
        if (Arguments.Parse(words) is not { } arguments)
            return Refuse(Arguments.Usage);
        if (arguments.Runtime != Environment.Version.Major)
            return Refuse($"This is .NET {Environment.Version}, not {arguments.Runtime}.");

        return arguments.Mode switch
        {
            "--configuration" => Print(GC.GetConfigurationVariables().Select(pair => $"{pair.Key}={pair.Value}")),
            "--list" => Print(Chosen(arguments).Select(test => test.Name)),
            "--here" => RunHere(arguments),
            _ => RunEach(arguments),
        };
    }

    static int Refuse(string message)
    {
        Console.Error.WriteLine(message);
        return 2;
    }

    static int Print(IEnumerable<string> lines)
    {
        Console.WriteLine(string.Join('\n', lines));
        return 0;
    }

    static IEnumerable<TestCase> Chosen(Arguments arguments) =>
        from test in TestCase.All
        where arguments.Gari is not null || !test.Needs.GariOnly
        where arguments.Options == "" || !test.Needs.DefaultsOnly
        where !Child.IsNativeAot || !(test.Needs.JitOnly || test.InRuntimeconfig.Length > 0)
        where test.Needs.Only is null || OperatingSystem.IsOSPlatform(test.Needs.Only)
        where test.Needs.AddressSpace == 0 || OperatingSystem.IsLinux()
        where arguments.Names.Count == 0 || arguments.Names.Any(test.Name.Contains)
        select test;

    static string Passed(TestCase test) => $"ok   {test.Name}";

    static int RunHere(Arguments arguments)
    {
        if (TestCase.All.SingleOrDefault(test => arguments.Names.SequenceEqual([test.Name])) is not { } test)
            return Refuse("--here takes the full name of one test; see --list.");
        try
        {
            Collector.Prove(gariExpected: arguments.Gari is not null);
            // Every test starts with empty young generations and whole allocation budgets.
            Heap.CollectEverything();
            Heap.CollectEverything();
            test.Run();
        }
        catch (Exception failure)
        {
            Console.Error.WriteLine(failure);
            return 1;
        }
        return Print([Passed(test)]);
    }

    static int RunEach(Arguments arguments)
    {
        TestCase[] tests = [.. Chosen(arguments).SelectMany(test => Enumerable.Repeat(test, arguments.Repeats))];
        if (tests.Length == 0)
            return Refuse("No test has such a name; see --list.");

        int passed = tests.Count(test => RunInChild(test, arguments));
        Console.WriteLine($"{passed} passed, {tests.Length - passed} failed");
        return passed == tests.Length ? 0 : 1;
    }

    static bool RunInChild(TestCase test, Arguments arguments)
    {
        string[] environment = test.Environment;
        string? runtimeconfig = test.InRuntimeconfig.Length == 0 ? null
            : Child.WriteRuntimeconfig(new(test.InRuntimeconfig.Select(setting => setting.Property)));
        string[] command = [.. Child.Command(runtimeconfig), "--here", test.Name, "--runtime", $"{arguments.Runtime}"];
        if (test.Needs.AddressSpace > 0)
            command = ["prlimit", $"--as={test.Needs.AddressSpace}", .. command];
        if (arguments.Gari is { } library)
        {
            string options = string.Join(',', arguments.Options.Split(',')
                .Where(option => !(test.Needs.Unstressed && option.Contains("stress"))));
            environment = [Collector.VariableThatLoads(library), $"GARI_OPTIONS={options}", .. environment];
            command = [.. command, "--gari", library];
        }

        Child child = Child.RunCommand(environment, command);
        if (child.Status == 0 && child.Output.Contains(Passed(test)))
        {
            if (runtimeconfig is not null)
                File.Delete(runtimeconfig); // After a failure, the command that repeats it needs the file.
            return true;
        }
        // Only failures are printed, so that a log which is cut short still shows them.
        Console.WriteLine($"""
            FAIL {test.Name} (exit status {child.Status})
            {child.Output}{child.Errors}To repeat it:
              {string.Join(' ', [.. environment, .. command])}

            """);
        return false;
    }
}
