// Keeps a changing table alive through many collections, and says what it ran on, or what
// the setting named as its argument is.
var table = new Dictionary<int, string>();
for (int i = 0; i < 1_000_000; i++)
    table[i % 50_000] = i.ToString();
GC.Collect();
if (table.Any(entry => int.Parse(entry.Value) != 950_000 + entry.Key))
    throw new InvalidDataException("The table has changed.");

string collector = GC.GetConfigurationVariables().ContainsKey("Gari.Version") ? "gari" : "built-in";
Console.WriteLine(args is [string setting]
    ? GC.GetConfigurationVariables()[setting]
    : $"{collector} on {Environment.Version.Major}");
