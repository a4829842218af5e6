namespace Gari.Bench;

/// <summary>A graph whose edges go anywhere, so that no trace finds its next object in the cache.</summary>
internal static class Tangle
{
    private const int Nodes = 1_600_000;
    private const int EdgesPerNode = 4;

    private sealed class Node(string name)
    {
        public string Name = name;
        public readonly Node[] Edges = new Node[EdgesPerNode];
    }

    public static long Run(double scale, Meter meter)
    {
        var random = new Random(1);
        var nodes = new Node[(int)(Nodes * scale) + 1];
        for (int id = 0; id < nodes.Length; id++)
        {
            var node = nodes[id] = new Node($"node-{id}");
            for (int edge = 0; edge < EdgesPerNode; edge++)
                node.Edges[edge] = nodes[random.Next(id + 1)];
            meter.TickEvery64(id);
        }
        for (int change = 0; change < nodes.Length; change++)
        {
            var node = nodes[random.Next(nodes.Length)];
            node.Name = $"changed-{change}";
            node.Edges[change % EdgesPerNode] = nodes[random.Next(nodes.Length)];
            meter.TickEvery64(change);
        }
        return nodes[^1].Edges.Aggregate(0L, (sum, node) => sum.Mix(node.Name));
    }
}
