"""Runs a command, and keeps taking the CPU from random threads of its processes for a while.

A starved thread runs only when a core is idle, so give the command more to do than there are cores.
"""

import argparse
import contextlib
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

ROUND_SECONDS = 0.04
CHANCE_EACH_ROUND = 0.07
STARVED_SECONDS = (0.03, 0.06, 0.12, 0.25, 0.4)
ENDED = (FileNotFoundError, ProcessLookupError)


def threads_under(process: int) -> Iterator[int]:
    with contextlib.suppress(*ENDED):
        for task in Path(f"/proc/{process}/task").iterdir():
            yield int(task.name)
            with contextlib.suppress(*ENDED):
                for child in (task / "children").read_text().split():
                    yield from threads_under(int(child))


def starve_some(process: int, starved_until: dict[int, float]) -> dict[int, float]:
    """Sets every thread's policy, since a new thread inherits that of a starved one."""
    now = time.monotonic()
    renewed = {}
    for thread in threads_under(process):
        until = starved_until.get(thread, now)
        if until <= now and random.random() < CHANCE_EACH_ROUND:
            until = now + random.choice(STARVED_SECONDS)
        with contextlib.suppress(*ENDED):
            os.sched_setscheduler(thread, os.SCHED_IDLE if until > now else os.SCHED_OTHER, os.sched_param(0))
            renewed[thread] = until
    return renewed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    command = parser.parse_args().command
    if not command:
        parser.error("give a command to run")
    starved_until: dict[int, float] = {}
    with subprocess.Popen(command) as child:
        try:
            while child.poll() is None:
                starved_until = starve_some(child.pid, starved_until)
                time.sleep(ROUND_SECONDS)
        except PermissionError:
            child.terminate()
            sys.exit("starve.py: giving a thread its CPU back needs root, or `ulimit -e 20`")
    return child.returncode


if __name__ == "__main__":
    sys.exit(main())
