using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

static class CollectibleAssemblies
{
    /// <summary>Has no instance fields, so only its type ties an instance to its assembly.</summary>
    public sealed class Plugin
    {
        static long number;
        static (long Number, string Text) pair = (0, "");
        static readonly List<int> Items = [];
        [ThreadStatic] static string? perThread;

        /// <summary>Advances a static of every kind, and shows them all.</summary>
        public override string ToString()
        {
            pair = (pair.Number + 1, pair.Text + "p");
            Items.Add(0);
            perThread += "t";
            return $"{++number} {pair.Number} {pair.Text.Length} {Items.Count} {perThread.Length}";
        }
    }

    public static class Holder
    {
        public static object? Held = null;
    }

    /// <summary>Loads this assembly again, asks for it to be unloaded, and keeps what `use` returns.</summary>
    static WeakReference Load(Func<Assembly, object?> use, StrongBox<object?> kept) => Heap.Garbage(() =>
    {
        var context = new AssemblyLoadContext(name: null, isCollectible: true);
        kept.Value = use(context.LoadFromAssemblyPath(Child.Program));
        context.Unload();
        return context;
    }, trackResurrection: true);

    static Type PluginType(Assembly assembly) => assembly.GetType(typeof(Plugin).FullName!, throwOnError: true)!;

    static object NewPlugin(Assembly assembly) => Activator.CreateInstance(PluginType(assembly))!;

    // Unloading goes through several stages, each ended by a collection and a finalizer.
    static bool Unloads(WeakReference weak)
    {
        for (int stage = 0; stage < 10 && weak.IsAlive; stage++)
            Heap.CollectEverything();
        return !weak.IsAlive;
    }

    static void AssertHoldsItsAssembly(Func<Assembly, object> make)
    {
        var kept = new StrongBox<object?>();
        WeakReference context = Load(make, kept);
        Heap.Shake();
        Assert.False(Unloads(context));
        kept.Value = null;
        Assert.True(Unloads(context));
    }

    [Test]
    static void AnInstanceHoldsItsAssembly() => AssertHoldsItsAssembly(NewPlugin);

    [Test]
    static void AnEmptyArrayHoldsItsAssembly() =>
        AssertHoldsItsAssembly(assembly => Array.CreateInstance(PluginType(assembly), 0));

    // Born old and without references, it is all that keeps a young loader object alive.
    [Test]
    static void ALargeArrayOfPlainValuesHoldsItsAssembly() => AssertHoldsItsAssembly(assembly =>
        Array.CreateInstance(assembly.GetType(typeof(Value).FullName!, throwOnError: true)!, LargeLength));

    public record struct Value(int Number);

    public static class Caller
    {
        // The result keeps the call from being a tail call.
        public static int Call(Action action)
        {
            action();
            return 0;
        }
    }

    // The stack walker reports the loader object from a variable of its own.
    [Test]
    static unsafe void ARunningMethodHoldsItsAssembly()
    {
        var kept = new StrongBox<object?>();
        WeakReference context = Load(assembly => assembly.GetType(typeof(Caller).FullName!)!.GetMethod(nameof(Caller.Call)), kept);
        var call = (delegate*<Action, int>)Heap.Apart(() => ((MethodInfo)kept.Value!).MethodHandle.GetFunctionPointer());
        call(() =>
        {
            kept.Value = null;
            Heap.Shake();
            Assert.False(Unloads(context));
        });
        Assert.True(Unloads(context));
    }

    [Test]
    static void StaticsSurviveMoves()
    {
        StrongBox<object?>[] plugins = [.. Enumerable.Range(0, 5).Select(_ => new StrongBox<object?>())];
        foreach (StrongBox<object?> plugin in plugins)
        {
            Heap.Scattered(100, id => new Node(id), generation: 0);
            Load(NewPlugin, plugin);
        }
        int calls = 0;
        void Call()
        {
            string expected = string.Join(' ', Enumerable.Repeat(++calls, 5));
            Assert.All(plugins, plugin => Assert.Equal(expected, plugin.Value!.ToString()));
        }
        Call();
        Heap.Shake(Call);
    }

    [Test]
    static void StaticsDieWithTheirAssemblyEvenWhenTheyReferToIt()
    {
        WeakReference? held = null;
        WeakReference context = Load(assembly =>
        {
            object plugin = NewPlugin(assembly);
            assembly.GetType(typeof(Holder).FullName!)!.GetField(nameof(Holder.Held))!.SetValue(null, plugin);
            held = new WeakReference(plugin);
            return plugin.ToString();
        }, new());
        Assert.True(Unloads(context));
        Assert.False(held!.IsAlive);
    }

    [Test]
    static void ManyLoadsAllUnload()
    {
        var contexts = new List<WeakReference>();
        for (int round = 0; round < 30; round++)
        {
            contexts.Add(Load(assembly => NewPlugin(assembly).ToString(), new()));
            GC.Collect(round % 3);
        }
        Assert.All(contexts, context => Assert.True(Unloads(context)));
    }

    [Test]
    static void ADynamicAssemblyLivesAsLongAsItsInstance()
    {
        var kept = new StrongBox<object?>();
        WeakReference type = Heap.Garbage(() =>
        {
            Type made = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.RunAndCollect)
                .DefineDynamicModule("Made").DefineType("Thing", TypeAttributes.Public).CreateType();
            kept.Value = Activator.CreateInstance(made);
            return made;
        }, trackResurrection: true);
        Heap.Shake(() => Assert.Equal("Thing", kept.Value!.ToString()));
        Assert.False(Unloads(type));
        kept.Value = null;
        Assert.True(Unloads(type));
    }

    [Test]
    static void ADynamicMethodLivesAsLongAsItsDelegate()
    {
        var kept = new StrongBox<Func<string>?>();
        WeakReference method = Heap.Garbage(() =>
        {
            var made = new DynamicMethod("Made", typeof(string), []);
            ILGenerator code = made.GetILGenerator();
            code.Emit(OpCodes.Ldstr, new string('x', 3));
            code.Emit(OpCodes.Ret);
            kept.Value = made.CreateDelegate<Func<string>>();
            return made;
        }, trackResurrection: true);
        Heap.Shake(() => Assert.Equal("xxx", kept.Value!()));
        kept.Value = null;
        Assert.True(Unloads(method));
    }

    // Each needs several collections and finalizers in turn before its code is freed.
    [Test(Unstressed = true)]
    static void AStreamOfDynamicMethodsIsUnloaded()
    {
        var methods = new List<WeakReference>();
        for (int number = 0; number < 300; number++)
        {
            methods.Add(Heap.Garbage(() =>
            {
                Func<int> compiled = Expression.Lambda<Func<int>>(Expression.Constant(number)).Compile();
                Heap.Churn();
                Assert.Equal(number, compiled());
                return compiled.Method;
            }, trackResurrection: true));
        }
        Wait.Until(() =>
        {
            Heap.CollectEverything();
            return !methods.Any(method => method.IsAlive);
        });
    }
}
