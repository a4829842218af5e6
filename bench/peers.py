"""The groups `c` and `c-features`: the workloads of bench/c on libgari, Boehm's collector and mimalloc."""

import json
import os
import shlex
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from measure import WARM_MEMORY, Comparison, Run
from programs import BENCH, ProgramError, output_of
from table import PEAK, STALL, TIME, Column, markdown

PEERS = {
    "boehm": "Boehm on its defaults",
    "boehm_tuned": "Boehm tuned, with gari's memory",
    "mimalloc": "mimalloc with explicit frees",
}
WORKLOADS = "gcbench binary-trees strings map mid-life scheme".split()


class Program(NamedTuple):
    workload: str
    threads: int = 1  # Each does all of the work.
    shrink: int = 1


THROUGHPUT = {
    f"{workload}-{threads}": Program(workload, threads)
    for workload in WORKLOADS
    for threads in (1, 2)
}
PROGRAMS = {**THROUGHPUT, "large-heap": Program("large-heap"), "new-heap": Program("new-heap")}
COUNTED = "strong-handles pinned-handles weak-handles finalization pinned-arrays".split()
FEATURES = {
    "c-collect-tiny": Program("collect", shrink=1000),
    "c-collect-large": Program("collect"),
    **{
        f"c-{workload}-{label}": Program(workload, shrink=shrink)
        for workload in COUNTED
        for label, shrink in (("100k", 10), ("1m", 1))
    },
    **{f"c-{workload}": Program(workload) for workload in ("large-bytes", "large-references")},
    **{f"c-threads-{count}": Program("strings", count, count) for count in (10, 100, 1000)},
    "c-deep-stack-10000": Program("deep-stack", shrink=10),
    "c-deep-stack-100000": Program("deep-stack"),
}
NEW_HEAP = [
    Column("To the first object, ms", "new_heap_ms", times_shorter=True),
    Column("Resident KB", "new_heap_bytes", scale=2**-10),
]
LEGEND = """\
In the C tables cells are medians: peer → gari (ratio), and `~` marks figures whose ranges overlap.
A name ends with its number of threads. The interpreter reports no stall, and cannot free explicitly."""

Runs = dict[str, list[Run]]  # By allocator.


def build(folder: Path) -> Path:
    """Builds bench/c in a folder of its own, and returns the folder that has its programs."""
    print("Building bench/c", file=sys.stderr)
    settings = ["-DGARI_TESTS=ON", "-DGARI_DOTNET_TESTS=OFF", "-DGARI_COMMAND=OFF"]
    output_of(["cmake", "-S", str(BENCH.parent), "-B", str(folder), *settings])
    jobs = str(os.cpu_count() or 1)
    output_of(["cmake", "--build", str(folder), "--parallel", jobs, "--target", "c_benchmarks"])
    return folder / "peers"


def _run_once(program: Path, arguments: Sequence[str], environment: Sequence[str]) -> Run:
    if not program.is_file():
        raise ProgramError(f"{program} was not built: run scripts/set-up.sh bench")
    start = time.perf_counter()
    output = output_of(["env", *environment, str(program), *arguments])
    return {"wall_seconds": time.perf_counter() - start, **json.loads(output)}


def allocators_for(name: str) -> list[str]:
    if name == "new-heap" or name in FEATURES:
        return ["gari", "boehm"]
    return ["gari", *(peer for peer in PEERS if peer != "mimalloc" or PROGRAMS[name].workload != "scheme")]


def one_round(folder: Path, name: str, settings: str | None, shrink: int = 1) -> dict[str, Run]:
    """Runs a program once on each allocator, gari first since its peak sizes tuned Boehm's heap."""
    workload, threads, own_shrink = {**PROGRAMS, **FEATURES}[name]
    runs: dict[str, Run] = {}
    for allocator in allocators_for(name):
        environment = [f"GARI_OPTIONS={settings or ''}"]
        if allocator == "boehm_tuned":
            environment.append(f"GC_INITIAL_HEAP_SIZE={runs['gari']['peak_memory_bytes']}")
        arguments = [workload, str(threads), str(max(shrink, own_shrink))]
        runs[allocator] = _run_once(folder / allocator, arguments, environment)
        if runs[allocator]["checksum"] != runs["gari"]["checksum"]:
            raise ProgramError(f"{name} has different checksums on gari and {allocator}")
    return runs


def measure(folder: Path, name: str, rounds: int, settings: str | None) -> Runs:
    runs: Runs = {}
    for _ in range(rounds):
        output_of(shlex.split(WARM_MEMORY))
        for allocator, run in one_round(folder, name, settings).items():
            runs.setdefault(allocator, []).append(run)
    return runs


def _against(peer: str, runs: Runs) -> Comparison:
    def overlaps(figure: str) -> bool:
        theirs, ours = ([run[figure] for run in runs[side]] for side in (peer, "gari"))
        return bool(min(theirs) <= max(ours) and min(ours) <= max(theirs))

    return Comparison(runs, list(filter(overlaps, runs["gari"][0])), [], baseline=peer)


def tables(results: Mapping[str, Runs]) -> Iterator[str]:
    for peer, title in PEERS.items():
        rows = {
            name: _against(peer, runs)
            for name, runs in results.items()
            if name in THROUGHPUT and peer in runs
        }
        if rows:
            yield f"### C: {title}\n\n{markdown([TIME, PEAK, STALL], rows, True)}\n"
    if runs := results.get("large-heap"):
        rows = {title: _against(peer, runs) for peer, title in PEERS.items()}
        yield f"### C: a cache of 300 MB\n\n{markdown([TIME, PEAK, STALL], rows, False)}\n"
    if runs := results.get("new-heap"):
        rows = {PEERS["boehm"]: _against("boehm", runs)}
        yield f"### C: creating a heap\n\n{markdown(NEW_HEAP, rows, False)}\n"
    if rows := {name: _against("boehm", runs) for name, runs in results.items() if name in FEATURES}:
        yield f"### C: features, against {PEERS['boehm']}\n\n{markdown([TIME, PEAK], rows, False)}\n"
    yield LEGEND
