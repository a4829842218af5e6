namespace Gari.Bench;

/// <summary>Long linked lists, built and dropped one after another. A mark that follows one may never catch up.</summary>
internal static class Lists
{
    private const int ListCount = 12;
    private const int Length = 2_000_000;

    public static long Run(double scale, Meter meter)
    {
        long checksum = 0;
        for (int round = 0; round < ListCount; round++)
        {
            var list = new LinkedList<string>();
            for (int number = 0; number < Length * scale; number++)
            {
                list.AddLast(number.ToString());
                meter.TickEvery64(number);
            }
            checksum = checksum.Mix(list.Last!.Value);
        }
        return checksum;
    }
}
