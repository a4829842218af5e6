"""What the tests of the log share. CTest passes the build folder in the environment."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from folder_test import FolderTest, Word

HERE = Path(__file__).parent
BUILD = Path(os.environ["TEST_BUILD"])
PROGRAMS = BUILD / "tests/log"
GARI = BUILD / "gari"
WRITER = PROGRAMS / "log_writer"
SAMPLE = HERE / "version-1.jsonl"
MS = 1_000_000
MB = 1 << 20

Record = dict[str, Any]


def read_records(path: Path) -> list[Record]:
    return [json.loads(line.decode("utf-8")) for line in path.read_bytes().splitlines()]


def events(records: Iterable[Record], event: str) -> list[Record]:
    return [record for record in records if record["event"] == event]


def as_line(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def start(heap: int = 1, **members: Any) -> Record:
    return events(read_records(SAMPLE), "start")[0] | {"heap": heap, "pid": 100 + heap} | members


def pause(number: int, length_ns: int, heap: int = 1, **members: Any) -> Record:
    """A made-up pause of generation 0, a second after the one before."""
    head = {"gari": 1, "event": "pause", "heap": heap, "n": number, "at_ns": number * 1000 * MS}
    body = {"pause_ns": length_ns, "kind": "young", "reason": "allocation", "goal_ns": 3 * MS}
    return head | body | {"phases_ns": {"copy": length_ns}, "allocated": MB} | members


def fact(report: str, label: str) -> str:
    """The value and the first line of detail."""
    found = re.search(rf"^  {label}  +(.*)$", report, re.MULTILINE)
    assert found, f"no {label} in:\n{report}"
    return " ".join(found[1].split())


def findings(report: str) -> list[str]:
    return re.findall(r"^! (.*)$", report, re.MULTILINE)


def unwrapped(report: str) -> str:
    return " ".join(report.split())


class LogTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.log = self.folder / "gc.jsonl"

    def output_of(self, *command: Word, **keywords: Any) -> str:
        result = self.execute(*command, **keywords)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def write_log(self, records: Iterable[Record]) -> None:
        self.log.write_text("".join(map(as_line, records)))

    def report(self, *options: str | Path) -> str:
        return self.output_of(GARI, "report", self.log.name, *options)

    def view(self, script: str, file: str) -> Any:
        """What a viewer made of the file."""
        return json.loads(self.output_of("node", HERE / script, PROGRAMS, file))
