#!/usr/bin/python3
"""Draws one of the plots in docs/, most of them from the results that run.py has left.

It names the system's Python, which is the one that finds the system's matplotlib.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from measure import Comparison, Run, compare
from programs import BENCH, ProgramError, exit_with
from run import GROUPS, command_for, results_file
from table import PEAK, STALL, TIME

try:
    import matplotlib
    from matplotlib.figure import Figure
except ImportError:
    sys.exit("plot.py: matplotlib is missing: run scripts/set-up.sh bench")

PAUSE_GOAL = "pause_goal=1ms"
# These colours stay distinct to colour-blind readers.
STYLES = {
    "built-in": {"color": "#d55e00"},
    "gari": {"color": "#0072b2"},
    f"gari, {PAUSE_GOAL}": {"color": "#009e73", "linestyle": "--"},
}
# Text stays text and ids stay the same, so that the files are small and their diffs quiet.
SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gari",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
}


def stored(build: Path, name: str, settings: str | None = None) -> Comparison:
    path = results_file(build / "bench", name, settings, None)
    if not path.is_file():
        options = f" --options {settings}" if settings else ""
        raise ProgramError(f"{path} does not exist: run bench/run.py {name}{options}")
    return Comparison(**json.loads(path.read_text()))


def draw_ratios(figure: Figure, build: Path) -> None:
    names = GROUPS["kinds"].programs + GROUPS["others"].programs
    results = [stored(build, name) for name in names]
    panels = {"Times faster": TIME, "Share of the peak memory": PEAK, "Times shorter worst stall": STALL}
    figure.set_figheight(4.6)
    for axes, (title, column) in zip(figure.subplots(1, len(panels), sharey=True), panels.items()):
        ratios = [column.ratio(result) or 0 for result in results]
        wins = [(ratio >= 1) == column.times_shorter for ratio in ratios]
        colors = [STYLES["gari" if win else "built-in"]["color"] for win in wins]
        labels = [f"{ratio:.{2 if ratio < 10 else 0}f}" for ratio in ratios]
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.bar_label(axes.barh(names, ratios, color=colors), labels, padding=2, bbox=backing)
        axes.axvline(1, color="#444444", linewidth=0.8)
        axes.axhline(len(GROUPS["kinds"].programs) - 0.5, color="#777777", linewidth=0.8, linestyle=":")
        axes.set(title=title, xlim=(0, max(ratios) * 1.2), ylim=(len(names) - 0.4, -0.6))
        axes.grid(False)
    figure.supxlabel("gari against the built-in collector. The line is a tie, and orange bars are losses.", fontsize=9)


def tail(runs: Sequence[Run]) -> tuple[list[float], list[float]]:
    """For each bucket of the pooled histograms: one in how many was that slow, and its bound in ms."""
    counts: Counter[float] = Counter()
    for run in runs:
        counts.update(dict(run["latency_histogram_us"]))
    total = remaining = sum(counts.values())
    rarities = []
    for bound in sorted(counts):
        remaining -= counts[bound]
        rarities.append(total / max(remaining, 1))
    return rarities, [bound / 1000 for bound in sorted(counts)]


def draw_latency(figure: Figure, build: Path) -> None:
    units = {"frames": "Frame time, ms", "paced": "Request latency, ms"}
    for axes, (name, unit) in zip(figure.subplots(1, len(units)), units.items()):
        usual = stored(build, name).runs
        with_goal = stored(build, name, PAUSE_GOAL).runs
        for label, runs in zip(STYLES, (usual["builtin"], usual["gari"], with_goal["gari"])):
            rarities, milliseconds = tail(runs)
            axes.step(rarities, milliseconds, where="pre", label=label, **STYLES[label])
        axes.set(title=name, xlabel="Percentile", ylabel=unit, xscale="log", yscale="log")
        nines = range(len(str(round(rarities[-1]))))
        axes.set_xticks([10**n for n in nines], [f"{100 - 100 / 10**n:.10g}" for n in nines])
        axes.tick_params(axis="x", labelsize=7.5)
        axes.set_xlim(1, rarities[-1])
        low, high = axes.get_ylim()
        steps = (1, 2, 5) if high / low < 1000 else (1,)
        ticks = [step * 10.0**power for power in range(-3, 4) for step in steps]
        axes.set_yticks([tick for tick in ticks if low <= tick <= high])
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    figure.axes[-1].legend(loc="lower right")


def draw_memory(figure: Figure, build: Path) -> None:
    axes = figure.subplots()
    command = command_for("spike", build / "bench", None)
    runs = compare(build / "gari", ["--runs", "1"], command, reports=True).runs
    for label, side in (("built-in", "builtin"), ("gari", "gari")):
        (run,) = runs[side]
        dropped = run["dropped_at_seconds"]
        seconds = [time - dropped for time, _ in run["resident_mb"]]
        axes.plot(seconds, [size for _, size in run["resident_mb"]], label=label, **STYLES[label])
    axes.axvline(0, color="#777777", linewidth=0.8, linestyle=":")
    axes.set(
        title="800 MB loaded, 98% of it dropped, then idle",
        xlabel="Seconds since the data was dropped",
        ylabel="Resident memory, MB",
    )
    axes.set_ylim(bottom=0)
    axes.legend(loc="center right")


PLOTS = {"ratios": draw_ratios, "latency": draw_latency, "memory": draw_memory}


def main() -> int:
    parser = argparse.ArgumentParser(description="Draws one of the plots in docs/.")
    parser.add_argument("plot", choices=PLOTS)
    parser.add_argument("--output", type=Path, help="an .svg or .png file (default: docs/PLOT.svg)")
    parser.add_argument("--build-dir", type=Path, default=Path("build"), help="default: build")
    arguments = parser.parse_args()
    output = arguments.output or BENCH.parent / "docs" / f"{arguments.plot}.svg"
    if output.suffix not in (".svg", ".png") or not output.parent.is_dir():
        raise ProgramError(f"{output} is not an .svg or .png file in a folder that exists")

    matplotlib.rcParams.update(SETTINGS)
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    PLOTS[arguments.plot](figure, arguments.build_dir.resolve())
    figure.savefig(output, dpi=150, metadata={"Date": None})
    print(output)
    return 0


if __name__ == "__main__":
    exit_with(main)
