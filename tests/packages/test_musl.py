"""The tarball for musl, under the C tests and under .NET's own build for musl."""

import json
import shutil
from pathlib import Path

from support import BUILD, HERE, MUSL, SOURCE, VERSION, PackageTest

BEHAVIOUR = BUILD / "behaviour/behaviour.dll"
RUNTIME_PACK = "microsoft.netcore.app.runtime.linux-musl-x64"
# The behaviour tests in which the C library or the runtime's own build could matter most.
CHOSEN = (
    "BackgroundCollections. Compaction. Exit. Finalization. Graphs. Handles. InteriorPointers. "
    "OutOfMemory. Pins. Stores. Threads."
).split()


class Musl(PackageTest):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.unpack_tarball("linux-musl-x64")
        self.lib = self.prefix / "lib"
        borrowed = self.borrow_from_glibc()
        self.borrowing = [f"-L{borrowed}", f"-Wl,-rpath,{borrowed}", "-Wl,--allow-shlib-undefined"]

    def lay_out_runtime(self) -> Path:
        """Returns its `dotnet`."""
        shutil.copy(HERE / "musl/Runtime.csproj", self.folder)
        asked = "-getProperty:NuGetPackageRoot,BundledNETCoreAppPackageVersion"
        self.output("dotnet", "restore", "--disable-build-servers", "-p:NuGetAudit=false")
        cache, version = json.loads(self.output("dotnet", "msbuild", asked))["Properties"].values()
        pack = Path(cache, RUNTIME_PACK, version, "runtimes/linux-musl-x64")

        root = self.folder / "dotnet"
        framework = root / "shared/Microsoft.NETCore.App" / version
        shutil.copytree(pack / "native", framework)
        shutil.copytree(pack / "lib/net10.0", framework, dirs_exist_ok=True)
        resolver = root / "host/fxr" / version
        resolver.mkdir(parents=True)
        (framework / "libhostfxr.so").rename(resolver / "libhostfxr.so")

        linking = [f"-L{resolver}", "-lhostfxr", f"-Wl,-rpath,{resolver}", *self.borrowing]
        self.output(*MUSL, HERE / "musl/launcher.c", "-o", root / "dotnet", *linking)
        return root / "dotnet"

    def test_libraries_export_only_their_public_names(self) -> None:
        self.assert_exports_are_public(self.prefix)

    def test_c_suites(self) -> None:
        embed = SOURCE / "tests/embed"
        # That suite needs swapcontext, which musl does not have.
        sources = sorted({*embed.glob("*.c")} - {embed / "processes_test.c", embed / "first_program.c"})
        suites = [s.stem.removesuffix("_test") for s in sources if s.stem.endswith("_test")]
        options = ["-Wl,--defsym=processes_suite=0", f'-DGARI_VERSION="{VERSION}"']
        gari = [f"-I{self.prefix}/include", f"-L{self.lib}", "-lgari", f"-Wl,-rpath,{self.lib}"]
        cmocka = [*self.borrowing, "-l:libcmocka.so.0"]
        self.output(*MUSL, *options, *sources, "-o", "client", *gari, *cmocka)
        self.output("./client", "--short", *suites)

    def test_dotnet_behaviour(self) -> None:
        dotnet = self.lay_out_runtime()
        gari = self.lib / "libgari_clr.so"
        self.environment["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"  # There is no ICU for musl.
        said = self.output(dotnet, BEHAVIOUR, "--runtime", "10", "--gari", gari, *CHOSEN)
        self.assertRegex(said, r"(?m)^[1-9]\d+ passed, 0 failed")
