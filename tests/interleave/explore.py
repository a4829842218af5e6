"""Runs the interleaved programs under one seeded schedule after another, each with settings of its own."""

import argparse
import itertools
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

PATIENCE_SECONDS = 300  # For one run, which takes about a tenth of a second on a quiet machine.


@dataclass(frozen=True)
class Run:
    environment: dict[str, str]
    command: list[str]
    rounds: range = range(0)  # Seeds for standard input.

    def __str__(self) -> str:
        command = shlex.join(["env", *(f"{name}={value}" for name, value in self.environment.items()), *self.command])
        return f"seq {self.rounds[0]} {self.rounds[-1]} | {command}" if self.rounds else command


def choose_options(random: Random, stresses: list[int], limit_mb: int) -> str:
    stress = random.choice(stresses)
    choices = [
        (True, f"verify,workers={random.choice([1, 2, 2, 2, 3, 8])}"),
        (stress > 0, f"stress={stress}"),
        (stress == 0 or random.random() < 0.3, f"nursery={random.choice([64, 128, 256, 1024])}KB"),
        (random.random() < (0.3 if stress else 0.9), f"pause_goal={random.choice([100, 100, 200, 1000])}us"),
        (random.random() < 0.05, "concurrent=off"),
        (random.random() < 0.15, f"heap_limit={limit_mb}MB"),
    ]
    return ",".join(option for is_chosen, option in choices if is_chosen)


def on_core(random: Random, folder: Path, seed: int) -> Run:
    threads, is_moody = random.choice([1, 1, 1, 2, 3]), random.random() < 0.2
    options = choose_options(random, [0, 2, 8, 8, 8, 24], limit_mb=random.choice([3, 6]) * threads + 40 * is_moody)
    command = [str(folder / "interleaved_core"), "--seed", str(seed), "--steps", "30000", "--threads", str(threads)]
    return Run({"SCHEDULE": str(seed)}, [*command, *["--moody"] * is_moody, options])


def on_libgari(random: Random, folder: Path, seed: int) -> Run:
    options = choose_options(random, [0, 10, 100, 400], limit_mb=24)
    command = [str(folder / "interleaved_libgari"), str(random.randrange(24)), str(random.choice([1, 2, 4, 8])), "1500"]
    return Run({"SCHEDULE": str(seed), "GARI_OPTIONS": f"{options},seed={seed % 2**32}"}, command, range(seed, seed + 2))


def on_pool(_: Random, folder: Path, seed: int) -> Run:
    return Run({"SCHEDULE": str(seed)}, [str(folder / "interleaved_pool")])


PROGRAMS = {"core": on_core, "libgari": on_libgari, "pool": on_pool}


def perform(run: Run) -> str:
    """Returns the run's last line, which sums up its schedule."""
    seeds = "".join(f"{seed}\n" for seed in run.rounds)
    environment = {**os.environ, **run.environment}
    try:
        ended = subprocess.run(
            run.command, env=environment, input=seeds, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        sys.exit(f"FAIL: it hung. To repeat it:\n  {run}")
    if ended.returncode != 0:
        sys.exit(f"{ended.stderr}FAIL: it exited with status {ended.returncode}. To repeat it:\n  {run}")
    return ended.stdout.splitlines()[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", choices=PROGRAMS)
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=int(time.time()) * 1000, help="of the first run (default: by the time)")
    parser.add_argument("--seconds", type=float, default=600, help="in all (default: 600)")
    parser.add_argument("--runs", type=int, help="make this many, however long they take")
    arguments = parser.parse_args()
    folder = arguments.build_dir.resolve() / "tests/interleave"
    deadline, switch_count = time.monotonic() + arguments.seconds, 0
    for count in itertools.count(1):
        seed = arguments.seed + count - 1
        run = PROGRAMS[arguments.program](Random(seed), folder, seed)
        summary = perform(run)
        if count % 50 == 1 and perform(run) != summary:
            sys.exit(f"FAIL: this ran differently the second time:\n  {run}")
        switch_count += int(summary.split()[0])
        if count == arguments.runs or (not arguments.runs and time.monotonic() >= deadline):
            break
    print(f"{count:,} schedules from seed {arguments.seed}, with {switch_count:,} switches and no failure")


if __name__ == "__main__":
    main()
