static class FullCollectionNotifications
{
    // Microsoft documents notifications for blocking collections only.
    const string Blocking = "DOTNET_gcConcurrent=0";

    [Test(Blocking)]
    static void AreNotApplicableUntilRegistered()
    {
        Assert.Equal(GCNotificationStatus.NotApplicable, GC.WaitForFullGCApproach(0));
        Assert.Equal(GCNotificationStatus.NotApplicable, GC.WaitForFullGCComplete(0));
    }

    [Test(Blocking, Unstressed = true)]
    static void TimeOutWhileNothingHappens()
    {
        GC.RegisterForFullGCNotification(10, 10);
        Assert.Equal(GCNotificationStatus.Timeout, GC.WaitForFullGCApproach(1));
        Assert.Equal(GCNotificationStatus.Timeout, GC.WaitForFullGCComplete(1));
    }

    [Test(Blocking, Unstressed = true)]
    static void CancellingReleasesAWaiter()
    {
        GC.RegisterForFullGCNotification(10, 10);
        Task waiter = Wait.StartThread(() => Assert.Contains(
            GC.WaitForFullGCApproach(), (GCNotificationStatus[])[GCNotificationStatus.Canceled, GCNotificationStatus.NotApplicable]));
        GC.CancelFullGCNotification();
        waiter.Wait();
    }

    // Native AOT leaves no frame from which to walk the waiter's stack, so there a pause ends the wait.
    [Test(Blocking, Unstressed = true, GariOnly = true)]
    static void AWaiterHoldsUpNoCollectionAndKeepsItsRoots()
    {
        GC.RegisterForFullGCNotification(10, 10);
        using var started = new ManualResetEventSlim();
        Task waiter = Wait.StartThread(() =>
        {
            Node list = Node.List(1000);
            started.Set();
            while (GC.WaitForFullGCApproach() == GCNotificationStatus.Timeout)
                Assert.True(Child.IsNativeAot);
            Node.CheckList(1000, list);
        });
        started.Wait();
        for (int round = 0; round < 20; round++)
        {
            Thread.Sleep(1);
            Heap.Compact(1);
            Heap.Churn();
        }
        GC.CancelFullGCNotification();
        waiter.Wait();
    }

    [Test(Blocking, Unstressed = true)]
    static void AnnounceAFullCollectionAndItsEnd()
    {
        GC.RegisterForFullGCNotification(50, 50);
        int before = GC.CollectionCount(2);
        void AllocateUntil(Func<int, GCNotificationStatus> poll) => Wait.Until(() =>
        {
            Heap.Sink = new object[LargeLength / 5];
            return poll(0) == GCNotificationStatus.Succeeded;
        });
        AllocateUntil(GC.WaitForFullGCApproach);
        AllocateUntil(GC.WaitForFullGCComplete);
        Assert.True(GC.CollectionCount(2) > before);
    }
}
