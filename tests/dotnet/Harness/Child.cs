using System.Diagnostics;
using System.Text.Json.Nodes;

/// <summary>A finished run of this same program, on this same runtime.</summary>
sealed record Child(int Status, string Output, string Errors)
{
    /// <summary>Empty under Native AOT, where the process's own file is the program.</summary>
    public static string Program { get; } = typeof(Child).Assembly.Location;

    public static bool IsNativeAot => Program == "";

    /// <summary>The words that start this program, with another runtimeconfig.json if one is given.</summary>
    public static string[] Command(string? runtimeconfig = null) =>
        runtimeconfig is not null ? [Environment.ProcessPath!, "exec", "--runtimeconfig", runtimeconfig, Program]
        : IsNativeAot ? [Environment.ProcessPath!]
        : [Environment.ProcessPath!, Program];

    /// <summary>Writes a temporary runtimeconfig.json with these properties. The caller deletes it.</summary>
    public static string WriteRuntimeconfig(JsonObject properties)
    {
        JsonNode config = JsonNode.Parse(File.ReadAllText(Path.ChangeExtension(Program, "runtimeconfig.json")))!;
        config["runtimeOptions"]!["configProperties"] = properties;
        string path = Path.Join(Path.GetTempPath(), $"gari-{Guid.NewGuid():N}.runtimeconfig.json");
        File.WriteAllText(path, config.ToJsonString());
        return path;
    }

    /// <summary>Starts a process with one more variable and these properties, which prints its settings.</summary>
    public static Child Configuration(string variable, JsonObject properties)
    {
        string? path = properties.Count > 0 ? WriteRuntimeconfig(properties) : null;
        Child child = RunCommand([variable], [.. Command(path), "--configuration"]);
        if (path is not null)
            File.Delete(path);
        return child;
    }

    /// <summary>Runs a command with these variables added to this process's own.</summary>
    public static Child RunCommand(IEnumerable<string> environment, string[] command)
    {
        var start = new ProcessStartInfo(command[0], command[1..])
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        foreach (string[] pair in environment.Select(variable => variable.Split('=', 2)))
            start.Environment[pair[0]] = pair[1];

        using Process process = Process.Start(start)!;
        Task<string> output = process.StandardOutput.ReadToEndAsync();
        Task<string> errors = process.StandardError.ReadToEndAsync();
        bool hung = !process.WaitForExit(2 * Wait.Patience);
        if (hung)
            process.Kill(entireProcessTree: true);
        process.WaitForExit();
        return new Child(process.ExitCode, output.Result.ReplaceLineEndings("\n"), errors.Result + (hung ? "Killed: it hung.\n" : ""));
    }
}
