"""The NuGet package, in projects outside the checkout."""

import json
import re
import shutil
import zipfile
from pathlib import Path

from support import BUILD, EMULATE_ARM64, HERE, PACKAGES, VERSION, WINE, PackageTest, on_old_glibc

# Apart from the user's own, which must neither get this Gari nor supply an older one.
CACHE = BUILD / "tests/packages/nuget"

LINUX = "--runtime=linux-x64"
SHARED = (LINUX, "--no-self-contained")
CONTAINED = (LINUX, "--self-contained")
SINGLE_FILE = "-p:PublishSingleFile=true"
NATIVE = "-p:PublishAot=true"
UNPACKING = "-p:IncludeAllContentForSelfExtract=true"


def setUpModule() -> None:
    shutil.rmtree(CACHE / "gari", ignore_errors=True)


def warnings_in(output: str) -> set[str]:
    return set(re.findall(r"warning (\w+)", output))


class NuGet(PackageTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= {
            "NUGET_PACKAGES": str(CACHE),
            "DOTNET_BUNDLE_EXTRACT_BASE_DIR": str(self.folder / "unpacked"),
            "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
            "MSBUILDDISABLENODEREUSE": "1",
            "UseSharedCompilation": "false",
            "NuGetAudit": "false",
            "CheckEolTargetFramework": "false",
            "DisableTransitiveFrameworkReferenceDownloads": "true",
        }
        self.major = 10
        shutil.copytree(HERE / "application", self.folder / "application")
        self.output("dotnet", "add", "application", "package", "Gari", "--source", PACKAGES)

    def target(self, major: int) -> None:
        project = self.folder / "application/Application.csproj"
        project.write_text(project.read_text().replace(f"net{self.major}.0", f"net{major}.0"))
        self.major = major

    def publish(self, *options: str, warnings: frozenset[str] = frozenset()) -> Path:
        """Returns the executable, whose folder has been moved."""
        said = self.output("dotnet", "publish", "application", "--output=published", *options)
        self.assertEqual(warnings_in(said), warnings, said)
        shutil.rmtree(self.folder / "moved", ignore_errors=True)
        return (self.folder / "published").rename(self.folder / "moved") / "Application"

    def assert_runs_on(self, collector: str, program: Path) -> None:
        installed = Path(shutil.which("dotnet") or "").resolve().parent
        root = installed if self.major == 10 else BUILD / f"dotnet{self.major}"
        said = self.output(program, DOTNET_ROOT=root, DOTNET_ROOT_X64=root)
        self.assertEqual(said, f"{collector} on {self.major}\n")

    def assert_published_on_gari(self, *ways: tuple[str, ...]) -> None:
        for options in ways:
            with self.subTest(options=options):
                self.assert_runs_on("gari", self.publish(*options))

    def test_run_and_the_switch(self) -> None:
        run = ["dotnet", "run", "--project", "application"]
        self.assertEqual(self.output(*run), "gari on 10\n")
        self.assertEqual(self.output(*run, UseGari=" False "), "built-in on 10\n")
        self.assertIn("UseGari must be true or false", self.attempt(*run, UseGari="flase").stdout)

    def test_test(self) -> None:
        shutil.copytree(HERE / "tested", self.folder / "tested")
        self.output("dotnet", "add", "tested", "package", "Gari", "--version", VERSION)
        said = self.output("dotnet", "test", "tested")
        self.assertRegex(said, r"Failed: +0, Passed: +1,")
        self.assertEqual(warnings_in(said), set())

    def test_publish_for_10(self) -> None:
        self.assert_runs_on("gari", self.publish(warnings=frozenset({"GARI008"})))
        self.assert_published_on_gari(
            (*SHARED, SINGLE_FILE),
            (*SHARED, SINGLE_FILE, UNPACKING),
            (*CONTAINED, SINGLE_FILE),
            (*CONTAINED, SINGLE_FILE, UNPACKING),
        )

    def test_self_contained_runs_on_an_old_glibc_too(self) -> None:
        program = self.publish(*CONTAINED)
        self.assert_runs_on("gari", program)
        self.assertEqual(self.output(*on_old_glibc(program)), "gari on 10\n")

    def test_publish_for_9(self) -> None:
        self.target(9)
        self.assert_published_on_gari(
            SHARED,
            (*SHARED, SINGLE_FILE),
            CONTAINED,
            (*CONTAINED, SINGLE_FILE),
            (*CONTAINED, SINGLE_FILE, UNPACKING),
        )

    def test_publish_for_8(self) -> None:
        self.target(8)
        self.assert_runs_on("built-in", self.publish(*SHARED, warnings=frozenset({"GARI005"})))
        self.assert_published_on_gari(
            CONTAINED, (*CONTAINED, SINGLE_FILE), (*CONTAINED, SINGLE_FILE, UNPACKING)
        )

    def test_publish_for_arm64(self) -> None:
        program = self.publish("--runtime=linux-arm64", "--self-contained")
        self.assertEqual(self.output(*EMULATE_ARM64, program), "gari on 10\n")

    def test_publish_for_windows(self) -> None:
        unpacked = f"Z:{self.folder}/unpacked".replace("/", "\\")
        self.environment["DOTNET_BUNDLE_EXTRACT_BASE_DIR"] = unpacked
        for major, options in ((10, ()), (9, (SINGLE_FILE, UNPACKING)), (8, ())):
            with self.subTest(major=major, options=options):
                self.target(major)
                program = self.publish("--runtime=win-x64", "--self-contained", *options)
                said = self.output(*WINE, program.with_suffix(".exe"))
                self.assertEqual(said, f"gari on {major}\n")

    def test_publish_for_musl(self) -> None:
        borrowed = self.borrow_from_glibc()
        options = ["--runtime=linux-musl-x64", "--self-contained"]
        for major, release in ((10, ""), (9, "9.0.23"), (8, "8.0.34")):
            with self.subTest(major=major):
                self.target(major)
                program = self.publish(*options, f"-p:RuntimeFrameworkVersion={release}")
                said = self.output(program, LD_LIBRARY_PATH=borrowed)
                self.assertEqual(said, f"gari on {major}\n")

    def set_pause_goal_to_1ms(self) -> None:
        option = '<RuntimeHostConfigurationOption Include="Gari.PauseGoal" Value="1ms" />'
        project = self.folder / "application/Application.csproj"
        ending = f"<ItemGroup>{option}</ItemGroup></Project>"
        project.write_text(project.read_text().replace("</Project>", ending))

    def test_native_aot_for_10(self) -> None:
        self.set_pause_goal_to_1ms()
        program = self.publish(NATIVE)
        self.assertEqual(self.output(program), "gari on 10\n")
        self.assertEqual(self.output(program, "Gari.PauseGoal"), "1000000\n")
        self.assertEqual(self.output(program, DOTNET_GCName=""), "built-in on 10\n")

        # By a link on PATH, in a folder whose name is longer than the runtime's first buffer.
        deep = self.folder / ("deep" * 50) / ("deep" * 50)
        deep.parent.mkdir()
        program = program.parent.rename(deep) / program.name
        (self.folder / "linked").symlink_to(program)
        self.assertEqual(self.output("linked", PATH=self.folder), "gari on 10\n")

        (deep / "libgari_clr.so").unlink()
        self.assertRegex(self.output(program), r"^gari: .*/libgari_clr.so, .*\nbuilt-in on 10\n$")
        self.assertEqual(self.output(self.publish(NATIVE, "-p:UseGari=false")), "built-in on 10\n")

    def test_native_aot_for_9(self) -> None:
        self.target(9)
        self.set_pause_goal_to_1ms()
        server = "-p:ServerGarbageCollection=true"
        program = self.publish(NATIVE, server, warnings=frozenset({"GARI009"}))
        self.assertEqual(self.output(program), "gari on 9\n")

    def test_warns_and_stays_out_where_it_cannot_be_loaded(self) -> None:
        cases = {
            "OutputType=Library": "GARI001",
            "TargetFramework=net7.0": "GARI002",
            "RuntimeIdentifier=win-arm64": "GARI003",
            "PublishAot=true;RuntimeIdentifier=win-x64": "GARI004",
            "RuntimeIdentifier=linux-musl-arm64": "GARI003",
            "PublishAot=true;TargetFramework=net8.0": "GARI004",
            "PublishAot=true;RuntimeIdentifier=linux-musl-x64": "GARI004",
            "PublishAot=true;StaticExecutable=true": "GARI004",
            "RollForward=LatestMajor": "GARI006",
            "PackAsTool=true": "GARI007",
            "UseGari=true": None,
        }
        # Only the first steps of a build, since the rest would download each target's packs.
        steps = ["-target:PrepareForBuild,AssignTargetPaths", "-p:SkipResolvePackageAssets=true"]
        steps += ["-getItem:RuntimeHostConfigurationOption,None", "-getResultOutputFile:items.json"]
        for setting, code in cases.items():
            with self.subTest(setting):
                said = self.output("dotnet", "msbuild", "application", *steps, f"-p:{setting}")
                self.assertEqual(warnings_in(said), {code} if code else set(), said)
                for kind in json.loads((self.folder / "items.json").read_text())["Items"].values():
                    self.assertEqual("libgari_clr.so" in json.dumps(kind), code is None)

    def test_a_warning_can_be_made_an_error(self) -> None:
        settings = ["-p:OutputType=Library", "-p:MSBuildWarningsAsErrors=GARI001"]
        said = self.attempt("dotnet", "build", "application", *settings).stdout
        self.assertIn("error GARI001", said)

    def test_carries_only_tested_platforms(self) -> None:
        with zipfile.ZipFile(PACKAGES / f"Gari.{VERSION}.nupkg") as package:
            libraries = [name for name in package.namelist() if name.endswith((".so", ".dll"))]
        tested = ("linux-x64", "linux-musl-x64", "linux-arm64")
        for_linux = [f"collectors/{each}/libgari_clr.so" for each in tested]
        self.assertCountEqual(libraries, [*for_linux, "collectors/win-x64/gari_clr.dll"])
