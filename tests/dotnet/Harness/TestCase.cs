using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;

/// <summary>Marks a static method as a test. Each test runs in a process of its own.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class TestAttribute(params string[] environment) : Attribute
{
    /// <summary>Variables for the test's process, as NAME=VALUE.</summary>
    public string[] Environment { get; } = environment;

    /// <summary>Checks something that gari promises and the built-in collector does not.</summary>
    public bool GariOnly { get; init; }

    /// <summary>
    /// Runs without the stress setting: an unrequested collection would change the answer, or the
    /// test is about when the collector starts one.
    /// </summary>
    public bool Unstressed { get; init; }

    /// <summary>Is left out when gari has options, which change how much memory or time it takes.</summary>
    public bool DefaultsOnly { get; init; }

    /// <summary>Asks for what Native AOT does not give on any collector, such as a runtimeconfig.json.</summary>
    public bool JitOnly { get; init; }

    /// <summary>Runs only on this system: "Linux" or "Windows".</summary>
    public string? Only { get; init; }

    /// <summary>Limits the process to this many bytes of address space, as `ulimit -v` does. Linux only.</summary>
    public long AddressSpace { get; init; }
}

/// <summary>
/// Gives a test one of .NET's settings, by its names without `DOTNET_` and `System.GC.`. The test
/// then runs twice: with its settings in the environment, and with them in runtimeconfig.json.
/// </summary>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
sealed class SettingAttribute(string variable, string property, object value) : Attribute
{
    public string Variable => $"DOTNET_{variable}={Convert.ToInt64(value):X}";

    public KeyValuePair<string, JsonNode?> Property => new($"System.GC.{property}", JsonSerializer.SerializeToNode(value));
}

sealed record TestCase(string Name, TestAttribute Needs, Action Run)
{
    public string[] Environment { get; private init; } = Needs.Environment;

    public SettingAttribute[] InRuntimeconfig { get; private init; } = [];

    public static IEnumerable<TestCase> All =>
        from type in typeof(TestCase).Assembly.GetTypes()
        from method in type.GetMethods(BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic)
        let needs = method.GetCustomAttribute<TestAttribute>()
        where needs is not null
        orderby type.Name
        let test = new TestCase($"{type.Name}.{method.Name}", needs, method.CreateDelegate<Action>())
        from variant in test.Variants([.. method.GetCustomAttributes<SettingAttribute>()])
        select variant;

    TestCase[] Variants(SettingAttribute[] settings) => settings.Length == 0 ? [this] :
    [
        this with { Name = $"{Name}.ByEnvironment", Environment = [.. Environment, .. settings.Select(each => each.Variable)] },
        this with { Name = $"{Name}.ByRuntimeconfig", InRuntimeconfig = settings },
    ];
}
