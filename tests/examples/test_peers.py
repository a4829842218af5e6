"""The C benchmarks, shrunk: every allocator must compute the same thing."""

import unittest

import peers
from support import BUILD


class Peers(unittest.TestCase):
    def test_checksums_agree_and_every_table_is_made(self) -> None:
        results: dict[str, peers.Runs] = {}
        for name in [*peers.PROGRAMS, *peers.FEATURES]:
            runs = peers.one_round(BUILD / "peers", name, None, shrink=50)
            checksums = {run["checksum"] for run in runs.values()}
            self.assertEqual(len(checksums), 1, name)
            self.assertEqual(checksums == {0}, name == "new-heap", name)
            results[name] = {allocator: [run] for allocator, run in runs.items()}
        text = "\n".join(peers.tables(results))
        self.assertEqual(text.count("### C: "), 6)
        self.assertEqual(text.count("| gcbench-2 |"), 3)
        self.assertEqual(text.count("| scheme-2 |"), 2)
