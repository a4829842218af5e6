"""`make install`, the tarball and the Debian package, which all hold the same tree."""

import json
import re
import shlex
import shutil
from pathlib import Path

from support import (
    BUILD,
    C_PROGRAM,
    C_PROGRAM_OUTPUT,
    HERE,
    PACKAGES,
    SOURCE,
    VERSION,
    PackageTest,
    on_old_glibc,
)

SUBJECT = BUILD / "tests/cli/subject/subject.dll"
MINOR_VERSION = VERSION.rpartition(".")[0]


class Tree(PackageTest):
    def install(self) -> Path:
        raise NotImplementedError

    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.install().rename(self.folder / "moved")
        self.gari = self.prefix / "bin/gari"
        self.lib = self.prefix / "lib"

    def test_command_runs_every_runtime_through_a_link(self) -> None:
        link = self.folder / "link"
        link.symlink_to(self.gari)
        launchers = {8: f"{BUILD}/dotnet8/dotnet", 9: f"{BUILD}/dotnet9/dotnet", 10: "dotnet"}
        for major, dotnet in launchers.items():
            said = self.output(link, "run", "--", dotnet, SUBJECT, "identify")
            self.assertEqual(said, f"gari on {major}\n")

    def test_command_measures_pauses_with_its_own_libraries(self) -> None:
        options = ["--json", "--runs", "1", "--warmup", "0"]
        said = self.output(self.gari, "compare", *options, "--", "dotnet", SUBJECT, "collect", "3")
        report = json.loads(said[said.index("{") :])
        self.assertEqual(report["library"], str(self.lib / "libgari_clr.so"))
        self.assertGreaterEqual(report["runs"]["gari"][0]["pause_count"], 3)

    def test_manual_page_is_well_formed_and_has_every_option(self) -> None:
        page = self.prefix / "share/man/man1/gari.1"
        self.assertEqual(self.output("groff", "-man", "-ww", "-z", page), "")
        option = re.compile(r"--[a-z][a-z-]*")
        self.assertEqual(
            set(option.findall(page.read_text().replace("\\-", "-"))),
            set(option.findall(self.output(self.gari, "--help"))),
        )

    def test_pkg_config(self) -> None:
        self.environment["PKG_CONFIG_PATH"] = str(self.lib / "pkgconfig")
        self.assertEqual(self.output("pkg-config", "--modversion", "gari"), f"{VERSION}\n")
        for linking in (list[str](), ["--static"]):
            flags = shlex.split(self.output("pkg-config", "--cflags", "--libs", *linking, "gari"))
            self.output("cc", "-O2", C_PROGRAM, "-o", "program", *linking, *flags)
            self.assertEqual(self.output("./program", LD_LIBRARY_PATH=self.lib), C_PROGRAM_OUTPUT)

    def test_find_package(self) -> None:
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        built = self.build_with_cmake("client", prefix, f"-DWANTED={MINOR_VERSION}")
        for program in ("static", "shared"):
            self.assertEqual(self.output(built / program), C_PROGRAM_OUTPUT)
        soname = f"[libgari.so.{MINOR_VERSION}]"
        self.assertIn(soname, self.output("readelf", "-d", built / "shared"))
        self.assertNotIn("libgari", self.output("readelf", "-d", built / "static"))
        older = self.attempt("cmake", "-S", HERE / "client", "-B", "older", prefix, "-DWANTED=0.0")
        self.assertIn('requested version "0.0"', " ".join(older.stdout.split()))

    def test_libraries_export_only_their_public_names(self) -> None:
        self.assert_exports_are_public(self.prefix)
        self.assertEqual(self.exported_by(self.lib / "libgari_pauses.so"), {"DllGetClassObject"})


class Installed(Tree):
    def install(self) -> Path:
        self.output("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        return self.folder / "prefix"


class Tarball(Tree):
    def install(self) -> Path:
        return self.unpack_tarball("linux-x64")

    def test_needs_no_newer_glibc_than_dotnet_does(self) -> None:
        for binary in (self.gari, *self.lib.glob("*.so")):
            self.assert_loads_on_old_glibc(binary)

    def test_command_runs_on_an_old_glibc(self) -> None:
        gari = on_old_glibc(self.gari)
        shutil.copy(SOURCE / "tests/log/version-1.jsonl", self.folder / "log")
        report = self.output(self.gari, "report", "log")
        self.assertEqual(self.output(*gari, "report", "log"), report)
        self.assertEqual(self.output(*gari, "run", "dotnet", SUBJECT, "identify"), "gari on 10\n")


class Debian(Tree):
    package = PACKAGES / f"gari_{VERSION}_amd64.deb"

    def install(self) -> Path:
        self.output("dpkg-deb", "--extract", self.package, "root")
        return self.folder / "root/usr"

    def test_this_system_meets_its_dependencies(self) -> None:
        plan = self.output("apt-get", "install", "--simulate", "--reinstall", self.package)
        self.assertIn("Inst gari ", plan)

    def test_files_belong_to_root_and_only_root_writes_them(self) -> None:
        for line in self.output("dpkg-deb", "--contents", self.package).splitlines():
            self.assertRegex(line, r"^(l.{9}|.rw.r-.r-.) root/root .* \./usr/")
