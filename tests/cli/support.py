"""What the end-to-end tests share. CTest passes the paths of the programs in the environment."""

import json
import os
from typing import Any

from folder_test import FolderTest, Result

GARI = os.environ["TEST_GARI"]
PROFILER = os.environ["TEST_PROFILER"]
MOCK_COLLECTOR = os.environ["TEST_MOCK_COLLECTOR"]
MOCK_RUNTIME = os.environ["TEST_MOCK_RUNTIME"]


def shell(script: str) -> list[str]:
    """A command that runs `script`, in which `runtime` starts the mock runtime."""
    return ["sh", "-c", 'runtime() { "$TEST_MOCK_RUNTIME" "$@"; }; ' + script]


class CommandTest(FolderTest):
    """Runs gari, and checks that it leaves no temporary file."""

    program = GARI
    library_option = ["--library", MOCK_COLLECTOR]

    def setUp(self) -> None:
        super().setUp()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.environment["TMPDIR"] = str(self.scratch)

    def tearDown(self) -> None:
        self.assertEqual(list(self.scratch.glob("gari-*")), [])

    def gari(self, action: str, *arguments: str, **keywords: Any) -> Result:
        return self.execute(self.program, action, *self.library_option, *arguments, **keywords)

    def compare(self, *arguments: str, **keywords: Any) -> Result:
        """One run a side, unless the arguments say otherwise."""
        return self.gari("compare", "--runs=1", "--warmup=0", *arguments, **keywords)

    def report(self, *arguments: str, **keywords: Any) -> Any:
        result = self.compare("--json", *arguments, **keywords)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def assert_output(self, result: Result, expected: str) -> None:
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, expected, ""))

    def assert_fails(self, result: Result, status: int, message: str) -> None:
        self.assertIn(message, result.stderr)
        self.assertEqual((result.returncode, result.stdout), (status, ""))

    def assert_both_sides(self, report: Any, figure: str, expected: int | None) -> None:
        found = {side: runs[0][figure] for side, runs in report["runs"].items()}
        self.assertEqual(found, {"builtin": expected, "gari": expected})
