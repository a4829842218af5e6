"""A base for tests that run programs as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

Result = subprocess.CompletedProcess[str]
Word = str | bytes | Path


class FolderTest(unittest.TestCase):
    """Works in a folder of its own, with nothing in the environment to choose a collector."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="gari test ")  # Spaces find faults of quoting.
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GARI_", "CORECLR_", "COMPlus_", "DOTNET_GC"))
        }

    def execute(self, *command: Word, **keywords: Any) -> Result:
        if "input" not in keywords:
            keywords.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
            **keywords,
        )
