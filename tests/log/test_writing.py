"""What the collector writes, and that a log which cannot be written never harms the program."""

import os
import re
import resource
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from logs import GARI, HERE, PROGRAMS, WRITER, LogTest, events, fact, read_records, unwrapped


class Writing(LogTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment["GARI_OPTIONS"] = "log=gc.jsonl"
        (self.folder / "elsewhere").mkdir()

    def begin(self, *steps: str) -> "subprocess.Popen[str]":
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [WRITER, *steps], cwd=self.folder, env=self.environment, text=True,
            stdin=pipe, stdout=pipe, stderr=pipe,
        )  # fmt: skip
        self.addCleanup(process.kill)
        return process

    def pause_counts(self, log: Path | None = None) -> list[int]:
        """Of each heap, in order of starting."""
        records = read_records(log or self.log)
        counts = Counter(record["heap"] for record in events(records, "pause"))
        return [counts[record["heap"]] for record in events(records, "start")]

    def assert_unharmed(self, cause: str, **keywords: Any) -> None:
        result = self.execute(WRITER, "50", **keywords)
        self.assertEqual((result.returncode, result.stdout.split()[0]), (0, "50"))
        self.assertRegex(result.stderr, rf"\Agari: cannot write the log /.*{cause}.*\n\Z")

    def test_the_lines_add_up_to_the_collectors_own_totals(self) -> None:
        totals = self.output_of(WRITER, "watch", self.log, "200").split()
        records = read_records(self.log)
        pauses = events(records, "pause")
        self.assertEqual(
            [record["event"] for record in records], ["start"] + ["pause"] * 200 + ["end"]
        )
        self.assertEqual([record["n"] for record in pauses], list(range(1, 201)))
        sums = [sum(record[name] for record in pauses) for name in ("pause_ns", "allocated")]
        self.assertEqual([200, *sums], list(map(int, totals)))
        self.assertEqual({record["allocated"] for record in pauses}, {640})
        for earlier, record in zip(pauses, pauses[1:]):
            self.assertEqual(sum(record["phases_ns"].values()), record["pause_ns"])
            self.assertGreater(record["at_ns"], earlier["at_ns"] + earlier["pause_ns"])

    def test_the_policy_says_why(self) -> None:
        def choices(options: str) -> set[tuple[Any, ...]]:
            self.environment["GARI_OPTIONS"] = f"log=gc.jsonl,{options}"
            self.log.unlink(missing_ok=True)
            self.output_of(PROGRAMS / "log_patient", "middle_age", "sick")
            return {
                (record["kind"], record.get("background"), why, record["nursery_by"])
                for record in events(read_records(self.log), "pause")
                for why in record.get("why", [])
            }

        blocking = choices("concurrent=off,nursery=2MB")
        self.assertIn(("untraced", None, "most_survive", "setting"), blocking)
        self.assertIn(("full", None, "headroom_used", "setting"), blocking)
        self.assertIn(("full", None, "not_concurrent", "setting"), blocking)
        self.assertIn(
            ("begun", "headroom_used"), {each[1:3] for each in choices("pause_goal=100us")}
        )

    def test_the_manual_has_every_name_and_word(self) -> None:
        root = HERE.parents[1]
        source = "".join((root / "src/core" / name).read_text() for name in ("log.c", "phases.h"))
        words = set(re.findall(r'"([a-z][a-z0-9_]*)"', source))
        self.assertGreater(len(words), 60)
        self.assertEqual(
            words - set(re.findall(r"`(\w+)`", (root / "docs/log.md").read_text())), set()
        )

    def test_processes_share_a_file(self) -> None:
        processes = [self.begin("wait", "2000") for _ in range(6)]
        for process in processes:
            assert process.stdin
            process.stdin.write("\n")
            process.stdin.flush()
        for process in processes:
            self.assertEqual((process.communicate()[1], process.returncode), ("", 0))
        self.assertEqual(self.pause_counts(), [2000] * 6)

    def test_each_heap_has_an_id(self) -> None:
        self.output_of(WRITER, "2", "heap", "3")
        self.assertEqual(self.pause_counts(), [2, 3])

    def test_a_child_of_fork_is_a_new_heap_in_the_same_file(self) -> None:
        self.output_of(WRITER, "2", "chdir", "fork", "3")
        self.assertEqual(self.pause_counts(), [5, 3])
        parent, child = events(read_records(self.log), "start")
        self.assertEqual(child["forked_from"], parent["heap"])
        self.assertIn(f"Process {child['pid']} (forked)", self.report())

    def test_a_reused_descriptor_is_left_alone(self) -> None:
        self.output_of(WRITER, "2", "chdir", "reuse", "3")
        self.assertEqual((self.folder / "elsewhere/own.txt").read_text(), "")
        self.assertEqual(self.pause_counts(), [5])

    def test_the_log_does_not_take_the_place_of_a_closed_stdout(self) -> None:
        self.output_of("sh", "-c", '"$0" 2 wait >&-', WRITER, input="\n")
        self.assertEqual(self.pause_counts(), [2])

    def test_a_killed_program_loses_nothing(self) -> None:
        self.assertEqual(self.execute(WRITER, "7", "die").returncode, -9)
        self.assertEqual(self.pause_counts(), [7])
        self.assertIn("The log has no end for this heap", self.report())

    def test_any_command_line_is_valid_json(self) -> None:
        texts = ['"\\\n\x01\x1f', "", "é€😀", '{"gari":1']
        bad = [b"\xff", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82"]
        self.output_of(WRITER, *texts, *bad)
        command = read_records(self.log)[0]["command"]
        self.assertEqual(command[1:], texts + ["\ufffd" * len(each) for each in bad])

    def test_a_long_command_line_is_cut_to_what_a_pipe_keeps_together(self) -> None:
        for arguments in ["€" * 9000], ["\x01" * 9000], [""] * 9000:
            self.log.unlink(missing_ok=True)
            self.output_of(WRITER, *arguments)
            self.assertEqual(read_records(self.log)[0]["command"][-1], "...")
            self.assertLess(self.log.read_bytes().index(b"\n"), 4096)

    def test_a_file_that_cannot_be_had(self) -> None:
        os.mkfifo(self.folder / "fifo")
        causes = {
            "no/gc.jsonl": "its folder does not exist",
            "elsewhere": "it is a folder",
            "x" * 300: "its name is too long",
            "/dev/full": "the disk is full",
            "fifo": "nothing is reading it",
        }
        for path, cause in causes.items():
            with self.subTest(cause):
                self.environment["GARI_OPTIONS"] = f"log={path}"
                self.assert_unharmed(cause)

    def test_a_file_size_limit_cuts_one_line_and_spares_the_next_run(self) -> None:
        self.assert_unharmed(
            "file-size limit",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        )
        whole_count = self.log.read_text().count("\n") - 1
        self.output_of(WRITER, "77")
        counts = re.findall(r"of the run, in (\d+) pauses", self.report())
        self.assertIn(counts, [[str(whole_count + cut_is_whole), "77"] for cut_is_whole in (0, 1)])

    def open_fifo(self) -> int:
        os.mkfifo(self.log)
        return os.open(self.log, os.O_RDONLY | os.O_NONBLOCK)

    def test_a_reader_that_goes_away(self) -> None:
        for signal_step in "0", "block", "pend":
            with self.subTest(signal_step):
                self.log.unlink(missing_ok=True)
                reader = self.open_fifo()
                process = self.begin(signal_step, "2", "wait", "3")
                assert process.stdout
                process.stdout.readline()
                os.close(reader)
                self.assertIn("nothing is reading it", process.communicate("\n")[1])
                self.assertEqual(process.returncode, 0)

    def test_a_reader_that_stalls_gets_whole_lines_and_a_count_of_the_rest(self) -> None:
        with open(self.open_fifo(), "rb") as reader:
            process = self.begin("5000", "wait", "1")
            assert process.stdout
            process.stdout.readline()
            text = reader.read()
            self.assertIn("its reader is not keeping up", process.communicate("\n")[1])
            text += reader.read()
        self.log.unlink()
        self.log.write_bytes(text)
        pauses = events(read_records(self.log), "pause")
        self.assertEqual(len(pauses) + sum(record.get("lost", 0) for record in pauses), 5001)
        self.assertIn("lines could not be written", unwrapped(self.report()))

    def test_gari_run_gives_every_descendant_the_same_file(self) -> None:
        self.environment["GARI_OPTIONS"] = "nursery=1MB"
        name = " a, \"b\" 'c'\n=.jsonl "
        script = '"$0" 2 && cd elsewhere && "$0" 3'
        self.output_of(
            GARI, "run", "--log", name, "--options=workers=1", "sh", "-c", script, WRITER
        )
        self.assertEqual(self.pause_counts(self.folder / name), [2, 3])
        settings = read_records(self.folder / name)[0]["settings"]
        self.assertEqual((settings["nursery"], settings["workers"]), (1 << 20, 1))

    def test_gari_run_adds_to_a_log_and_to_nothing_else(self) -> None:
        for count in "2", "3":
            self.output_of(GARI, "run", "--log", self.log, WRITER, count)
        self.assertEqual(self.pause_counts(), [2, 3])
        self.assertIn("in 2 pauses", fact(self.report(), "Paused"))
        self.log.write_text("precious\n")
        result = self.execute(GARI, "run", "--log", self.log, WRITER, "2")
        self.assertIn("which is not a gari log", result.stderr)
        self.assertEqual((result.returncode, self.log.read_text()), (2, "precious\n"))

    def test_gari_run_still_warns_if_nothing_ran_on_gari(self) -> None:
        result = self.execute(GARI, "run", "--log", self.log, "true")
        self.assertIn("did not run on gari", result.stderr)
