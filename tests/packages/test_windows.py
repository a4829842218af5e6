"""The zip for Windows, under Wine."""

import zipfile

from support import C_PROGRAM, C_PROGRAM_OUTPUT, PACKAGES, SOURCE, VERSION, WINE, PackageTest


class Windows(PackageTest):
    def setUp(self) -> None:
        super().setUp()
        name = f"gari-{VERSION}-win-x64"
        with zipfile.ZipFile(PACKAGES / f"{name}.zip") as package:
            package.extractall(self.folder)
        self.prefix = self.folder / name

    def test_libraries_need_only_windows_and_export_only_their_public_names(self) -> None:
        libraries = [self.prefix / each for each in ("bin/gari.dll", "lib/gari_clr.dll", "lib/libgari.a")]
        self.output(SOURCE / "tests/windows/libraries.sh", self.prefix / "include", *libraries)

    def test_a_program_runs_with_either_library(self) -> None:
        program = self.prefix / "bin/program.exe"
        compiler = ["x86_64-w64-mingw32-gcc", "-O2", f"-I{self.prefix}/include", f"-L{self.prefix}/lib"]
        for linking in (["-lgari"], ["-l:libgari.a", "-lsynchronization"]):
            self.output(*compiler, C_PROGRAM, "-o", program, *linking)
            self.assertEqual(self.output(*WINE, program), C_PROGRAM_OUTPUT)

    def test_cmake_finds_it(self) -> None:
        toolchain = f"-DCMAKE_TOOLCHAIN_FILE={SOURCE}/scripts/windows.cmake"
        built = self.build_with_cmake("client", toolchain, f"-Dgari_DIR={self.prefix}/lib/cmake/gari")
        programs = list(built.glob("*.exe"))
        self.assertEqual(len(programs), 2)
        for program in programs:
            beside_library = program.rename(self.prefix / "bin" / program.name)
            self.assertEqual(self.output(*WINE, beside_library), C_PROGRAM_OUTPUT)
