"""Measures gari against .NET's collector and C's allocators. docs/benchmarks.md has the method."""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import peers
import programs
import tuning
from features import FEATURES
from measure import Comparison, compare, compare_command
from table import LEGEND, PEAK, STALL, TIME, Column, markdown

CPU = Column("CPU, s", "cpu_seconds")
PAUSES = Column("Total pause, ms", "pause_total_seconds", scale=1000, times_shorter=True)
WORST_PAUSE = Column("Worst pause, ms", "pause_worst_seconds", scale=1000, times_shorter=True)
FILL_STALL = Column("Worst stall filling, ms", "fill_stall_ms", times_shorter=True)
STEADY_STALL = Column("Worst stall steady, ms", "steady_stall_ms", times_shorter=True)
LATENCY = Column("Worst latency, ms", "worst_latency_ms", times_shorter=True)
REQUESTS = Column("Requests/s", "requests_per_second", more_is_better=True)
SERVER_PEAK = Column("Server's peak MB", "peak_rss_mb")
OPERATION = Column("Operation, ms", "operation_ms", times_shorter=True)


@dataclass(frozen=True)
class Group:
    programs: list[str]
    columns: list[Column]
    has_mean: bool = True


KINDS = "linq trees json cache immutable pipeline buffers graph pinned finalizers".split()
TUNED = "-tuned"
GROUPS = {
    "kinds": Group(KINDS, [TIME, CPU, PEAK, PAUSES, STALL]),
    "tuned": Group([kind + TUNED for kind in KINDS], [TIME, PEAK, STALL]),
    "others": Group(
        "words forest xml sessions orders awaits batches backlog sockets images digits".split()
        + "lists leases tangle".split(),
        [TIME, CPU, PEAK, PAUSES, STALL],
    ),
    "libraries": Group("jint lucene efcore roslyn".split(), [TIME, CPU, PEAK, PAUSES, WORST_PAUSE]),
    "latency": Group(
        ["frames", "paced"], [TIME, CPU, PEAK, PAUSES, FILL_STALL, STEADY_STALL, LATENCY]
    ),
    "compilers": Group(["csc", "fsc"], [TIME, CPU, PEAK, PAUSES, WORST_PAUSE]),
    "web": Group(["service"], [REQUESTS, LATENCY, SERVER_PEAK, PAUSES, WORST_PAUSE]),
    "features": Group([*FEATURES, "empty"], [OPERATION, TIME, PEAK], has_mean=False),
}
PROGRAMS = {
    **{title: group.programs for title, group in GROUPS.items()},
    "c": [*peers.PROGRAMS],
    "c-features": [*peers.FEATURES],
}
COMPILERS = {"csc": programs.csc, "fsc": programs.fsc}
WITHOUT_REPORT = {*COMPILERS, "empty"}
DEMO = "cache"


@cache
def built(project: str, folder: Path) -> str:
    print(f"Building bench/{project}", file=sys.stderr)
    return str(programs.build_project(project, folder / project))


def command_for(name: str, folder: Path, live_mb: int | None) -> list[str]:
    """Builds what the program needs, and returns a command that prints only its checksum."""
    if name in COMPILERS:
        compilation = COMPILERS[name](folder / name)
        then_hash = '"$@" >&2 && sha256sum <"$0" && rm "$0"'
        return ["sh", "-c", then_hash, str(compilation.output), *compilation.command]
    if name == "service":
        return [sys.executable, str(programs.BENCH / "serve_once.py"), built("service", folder)]
    if name == "empty":
        return ["dotnet", built("empty", folder)]
    if name in GROUPS["libraries"].programs:
        return ["dotnet", built("libraries", folder), name]
    if name.endswith(TUNED):
        command = command_for(name.removesuffix(TUNED), folder, None)
        settings = tuning.fastest_settings(command)
        print(f"The built-in collector is fastest on {name} with {settings}", file=sys.stderr)
        return tuning.with_settings(settings, command)
    if feature := FEATURES.get(name):
        workload = ["dotnet", built("workloads", folder), feature.workload, str(feature.size)]
        return ["env", *feature.environment, *workload]
    size = [str(live_mb)] if live_mb and name in GROUPS["latency"].programs else []
    return ["dotnet", built("workloads", folder), name, *size]


def results_file(folder: Path, name: str, settings: str | None, live_mb: int | None) -> Path:
    return folder / f"{'.'.join(str(part) for part in (name, live_mb, settings) if part)}.json"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def compare_options(runs: int, settings: str | None, library: str | None) -> list[str]:
    options = ["--runs", str(runs)]
    options += ["--options", settings] if settings else []
    return options + (["--library", library] if library else [])


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name}: {' '.join(names)}" for name, names in PROGRAMS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"groups and their programs:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a group or a program (default: all)")
    add("--build-dir", type=Path, default=Path("build"), help="where gari is (default: build)")
    add("--runs", type=positive, default=5, help="runs on each collector (default: 5)")
    add("--library", help="the collector to measure (default: the one beside gari)")
    add("--options", help="gari's settings, such as pause_goal=1ms")
    add("--live-mb", type=positive, help="live heap of the latency programs (default: 600)")
    add("--demo", action="store_true", help=f"show gari compare's own report on '{DEMO}'")
    arguments = parser.parse_intermixed_args()
    for name in arguments.names:
        if name not in PROGRAMS and not any(name in names for names in PROGRAMS.values()):
            parser.error(f"there is no group or program '{name}'; there are:\n{listing}")
    if arguments.demo and arguments.names:
        parser.error("--demo takes no names")
    return arguments


def chosen(group: str, names: Sequence[str]) -> list[str]:
    everything = not names or group in names
    return [program for program in PROGRAMS[group] if everything or program in names]


def run_c_group(names: Sequence[str], folder: Path, rounds: int, settings: str | None) -> None:
    binaries = peers.build(folder / "c")
    results: dict[str, peers.Runs] = {}
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        results[name] = peers.measure(binaries, name, rounds, settings)
        results_file(folder, name, settings, None).write_text(json.dumps(results[name]) + "\n")
    print(*peers.tables(results), sep="\n")


def main() -> int:
    arguments = parse_arguments()
    gari = arguments.build_dir.resolve() / "gari"
    folder = gari.parent / "bench"
    options = compare_options(arguments.runs, arguments.options, arguments.library)

    if arguments.demo:
        print("An LRU cache, which works a collector hard. `make bench` also runs the dull cases.")
        sys.stdout.flush()
        return subprocess.call(compare_command(gari, options, command_for(DEMO, folder, None)))

    results: dict[str, Comparison] = {}
    for title, group in GROUPS.items():
        names = chosen(title, arguments.names)
        for name in names:
            command = command_for(name, folder, arguments.live_mb)
            print(f"Measuring {name}", file=sys.stderr)
            results[name] = compare(gari, options, command, reports=name not in WITHOUT_REPORT)
            stored = results_file(folder, name, arguments.options, arguments.live_mb)
            stored.write_text(json.dumps(asdict(results[name])) + "\n")
        if names:
            table = markdown(group.columns, {name: results[name] for name in names}, group.has_mean)
            print(f"### {title.capitalize()}\n\n{table}\n", flush=True)
    if results:
        print(LEGEND, end="\n\n", flush=True)
    if names := chosen("c", arguments.names) + chosen("c-features", arguments.names):
        run_c_group(names, folder, arguments.runs, arguments.options)
    return 0


if __name__ == "__main__":
    programs.exit_with(main)
