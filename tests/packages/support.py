"""What the package tests share. CTest passes the build folder and version in the environment."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BUILD = Path(os.environ["TEST_BUILD"])
VERSION = os.environ["TEST_VERSION"]
PACKAGES = BUILD / "packages"

C_PROGRAM = SOURCE / "tests/embed/first_program.c"
C_PROGRAM_OUTPUT = "9999999 is in generation 1\n"

OLD_SYSTEM = BUILD / "release/old-system"
OLD_GLIBC = OLD_SYSTEM / "x86_64-conda-linux-gnu/sysroot/lib64"
OLDEST_GLIBC = (2, 27)  # That of .NET 10 itself.

EMULATE_ARM64 = (SOURCE / "tests/arm64/emulate.sh", BUILD / "arm64")
MUSL = ("musl-gcc", "-O2", "-D_GNU_SOURCE", "-idirafter", "/usr/include")

WINE = (SOURCE / "tests/windows/wine.sh", BUILD)

Word = str | Path


def on_old_glibc(program: Path) -> list[Word]:
    """A command that runs `program` on glibc 2.28.

    The loader becomes the process's executable, so it goes where the program expects to be.
    """
    loader = shutil.copy(OLD_GLIBC / "ld-linux-x86-64.so.2", program.parent)
    return [loader, "--inhibit-cache", "--library-path", f"{OLD_GLIBC}:{OLD_SYSTEM}/lib", program]


class PackageTest(unittest.TestCase):
    """Works outside the checkout, with nothing in the environment to choose a collector."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="gari package ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GARI_", "COMPlus_", "DOTNET_GC", "LD_", "MAKE"))
        } | {"LC_ALL": "C.UTF-8"}

    def attempt(self, *command: Word, **variables: Word) -> subprocess.CompletedProcess[str]:
        """Its stdout holds stderr too."""
        return subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def output(self, *command: Word, **variables: Word) -> str:
        result = self.attempt(*command, **variables)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}")
        return result.stdout

    def unpack_tarball(self, platform: str) -> Path:
        name = f"gari-{VERSION}-{platform}"
        self.output("tar", "-xzf", PACKAGES / f"{name}.tar.gz")
        return self.folder / name

    def build_with_cmake(self, project: str, *options: str) -> Path:
        """Builds a copy of that folder with the C program, and returns the build folder."""
        shutil.copytree(HERE / project, self.folder / project)
        shutil.copy(C_PROGRAM, self.folder / project / "program.c")
        self.output("cmake", "-S", project, "-B", "built", *options)
        self.output("cmake", "--build", "built")
        return self.folder / "built"

    def borrow_from_glibc(self) -> Path:
        """Returns a folder in which a musl program finds libstdc++ and cmocka."""
        borrowed = self.folder / "borrowed"
        borrowed.mkdir()
        for name in ("libstdc++.so.6", "libgcc_s.so.1"):
            shutil.copy(OLD_SYSTEM / "lib" / name, borrowed)
        shutil.copy(self.output("cc", "-print-file-name=libcmocka.so.0").strip(), borrowed)
        # They ask for glibc's loader by this name. For the rest of glibc, musl stands in by itself.
        stand_in = borrowed / "ld-linux-x86-64.so.2"
        self.output(*MUSL, "-shared", "-fPIC", HERE / "musl/glibc_names.c", "-o", stand_in)
        return borrowed

    def exported_by(self, library: Path) -> set[str]:
        listing = self.output("nm", "--dynamic", "--defined-only", library)
        return {line.split()[-1] for line in listing.splitlines()}

    def assert_loads_on_old_glibc(self, binary: Path) -> None:
        listing = self.output("readelf", "--version-info", "--dynamic", binary)
        versions = re.findall(r"GLIBC_(\d+)\.(\d+)", listing)
        newest = max((int(major), int(minor)) for major, minor in versions)
        self.assertLessEqual(newest, OLDEST_GLIBC, binary)
        self.assertNotRegex(listing, "RPATH|RUNPATH|GLIBC_ABI")

    def assert_exports_are_public(self, prefix: Path) -> None:
        libgari = [prefix / "lib/libgari.a", prefix / "lib/libgari.so"]
        self.output(SOURCE / "tests/embed/exports.sh", prefix / "include", *libgari)
        collector = self.exported_by(prefix / "lib/libgari_clr.so")
        self.assertEqual(collector, {"GC_Initialize", "GC_VersionInfo"})
