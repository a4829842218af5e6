"""Tests the tests: builds a copy of gari that can drop one step at a time, and expects a test to fail for each."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from faults import FAULTS, Fault

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
TARGETS = "shadow_model unit_graphs unit_marking unit_slices interleaved_core interleaved_pool embed_client gari_clr".split()


def with_fault(source: str, fault: Fault) -> str:
    before, rest = fault.place.split("«")
    dropped, after = rest.split("»")
    if source.count(before + dropped + after) != 1:
        sys.exit(f"{fault.name}: its place is not in src/{fault.file} exactly once")
    choice = f"{fault.instead} : ({dropped})" if fault.instead else f"(void)0 : (void)({dropped})"
    return source.replace(before + dropped + after, f'{before}(DROPPED("{fault.name}") ? {choice}){after}')


def copy_with_faults(name: str, folder: Path) -> None:
    """Leaves a file that is already right alone, so that it is not compiled again."""
    content, copy = (PROJECT / name).read_bytes(), folder / name
    for fault in FAULTS:
        if name == f"src/{fault.file}":
            content = with_fault(content.decode(), fault).encode()
    if not copy.exists() or copy.read_bytes() != content:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        shutil.copymode(PROJECT / name, copy)


def build_copy(folder: Path) -> Path:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=PROJECT, text=True).splitlines():
        if (PROJECT / name).is_file() and not (PROJECT / name).is_relative_to(folder.parent):
            copy_with_faults(name, folder)
    build = folder / "build"
    flags = ["-DGARI_TESTS=ON", "-DGARI_DOTNET_TESTS=OFF", "-DCMAKE_BUILD_TYPE=Faulty"]
    flags.append(f"-DCMAKE_C_FLAGS_FAULTY=-O1 -w -DNDEBUG -D_GNU_SOURCE -include {folder}/tests/mutants/dropped.h")
    for arguments in ["-S", str(folder), "-B", str(build), *flags], ["--build", str(build), "--target", *TARGETS]:
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    return build


def passes(test: str, dropped: str, faulty_build: Path, build: Path) -> bool:
    if test.startswith("behaviour "):
        command = ["dotnet", str(build / "behaviour/behaviour.dll"), "--gari", "libgari_clr.so", "--options", "verify"]
        command += test.split()[1:]
    else:
        command = ["ctest", "--no-tests=error", "--timeout", "300", "-R", f"^{test}$"]
    environment = {**os.environ, "GARI_DROP": dropped}
    return subprocess.run(command, cwd=faulty_build, env=environment, capture_output=True, check=False).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="try the faults whose names contain one of these (default: all)")
    parser.add_argument("--build-dir", type=Path, default=Path("build"), help="where `make test` has built")
    arguments = parser.parse_args()
    build = arguments.build_dir.resolve()
    chosen = [fault for fault in FAULTS if any(name in fault.name for name in arguments.names or [""])]
    if not chosen:
        sys.exit("No fault has such a name; see faults.py.")
    faulty_build = build_copy(build / "mutants")
    for test in sorted({fault.test for fault in chosen}):
        if not passes(test, "", faulty_build, build):
            sys.exit(f"{test} fails with no fault switched on")
    missed = 0
    for fault in chosen:
        is_missed = passes(fault.test, fault.name, faulty_build, build)
        missed += is_missed
        print(f"{'MISSED' if is_missed else 'caught'} {fault.name} ({fault.test})", flush=True)
    print(f"{len(chosen) - missed} of {len(chosen)} faults were caught")
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
