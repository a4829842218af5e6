"""Usage: tidy_database.py FROM_DIR... TO_DIR

Copies a compile database without its repeats. clang-tidy analyses a file once for each entry,
and builds that differ only in their sanitizer would show it the same code again. Each later
database, of another platform, adds the files that those before it lack, once each.
"""

import json
import shlex
import sys
from pathlib import Path

NAME = "compile_commands.json"
INSPECTED = "-DHOST_IS_INSPECTED=1"  # The .NET host shows that code already.


def what_is_compiled(entry: dict[str, str]) -> tuple[str, ...]:
    flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-D", "-U", "-I"))]
    return (entry["file"], *(flag for flag in flags if flag != INSPECTED))


def read(folder: Path) -> list[dict[str, str]]:
    entries: list[dict[str, str]] = json.loads((folder / NAME).read_text())
    return entries


def main(first: Path, others: list[Path], destination: Path) -> None:
    distinct = {what_is_compiled(entry): entry for entry in reversed(read(first))}  # The earliest wins.
    for other in others:
        known = {entry["file"] for entry in distinct.values()}
        distinct |= {(entry["file"],): entry for entry in read(other) if entry["file"] not in known}
    (destination / NAME).write_text(json.dumps(list(distinct.values())))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folders = [Path(argument) for argument in sys.argv[1:]]
    main(folders[0], folders[1:-1], folders[-1])
