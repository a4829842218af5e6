"""The tarball for arm64, under the emulator of tests/arm64."""

from support import BUILD, C_PROGRAM, C_PROGRAM_OUTPUT, EMULATE_ARM64, PackageTest

OLD_ROOT = BUILD / "release/old-system-arm64/aarch64-conda-linux-gnu/sysroot"


class Arm64(PackageTest):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.unpack_tarball("linux-arm64")
        self.lib = self.prefix / "lib"

    def test_libraries_export_only_their_public_names(self) -> None:
        self.assert_exports_are_public(self.prefix)

    def test_libraries_load_on_an_old_glibc_with_any_page_size(self) -> None:
        for library in (self.lib / "libgari.so", self.lib / "libgari_clr.so"):
            self.assert_loads_on_old_glibc(library)
            headers = self.output("readelf", "--program-headers", "--wide", library).splitlines()
            alignments = {line.split()[-1] for line in headers if " LOAD " in line}
            self.assertEqual(alignments, {"0x10000"})

    def test_a_program_runs_on_an_old_glibc(self) -> None:
        compiler = ["aarch64-linux-gnu-gcc", "-O2", f"--sysroot={OLD_ROOT}", f"-B{OLD_ROOT}/usr/lib64"]
        gari = [f"-I{self.prefix}/include", f"-L{self.lib}", f"-Wl,-rpath,{self.lib}", "-pthread"]
        for library in ("-l:libgari.a", "-l:libgari.so"):
            self.output(*compiler, C_PROGRAM, "-o", "program", *gari, library)
            said = self.output(*EMULATE_ARM64, "./program", QEMU_LD_PREFIX=OLD_ROOT)
            self.assertEqual(said, C_PROGRAM_OUTPUT)
