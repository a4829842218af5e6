"""The short examples, and the code of docs/embedding.md."""

import unittest

from support import run


class Example(unittest.TestCase):
    def check(self, name: str, *lines: str) -> str:
        """Checks the standard output, and returns the standard error."""
        result = run(name)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout.splitlines(), list(lines))
        return result.stderr


class DefaultsOnly(Example):
    """Stress ages objects early, and changes what is allocated."""

    def test_generations(self) -> None:
        self.check(
            "generations",
            "new: generation 0",
            "after collecting generation 0: generation 1",
            "after collecting generation 1: generation 2",
            "after collecting generation 2: generation 2",
            "large: generation 2",
        )

    def test_builder(self) -> None:
        report = self.check(
            "builder",
            "concatenation: 60000 bytes of text, 300.2 MB allocated",
            "builder: 60000 bytes of text, 0.2 MB allocated",
            "same text",
        )
        self.assertRegex(report, r"concatenation.*\n.*builder")


class BadSetting(unittest.TestCase):
    def test_each_example_stops_with_the_reason(self) -> None:
        for name in "generations", "builder", "leaks", "growing", "stuttering", "disposal", "guide":
            with self.subTest(name):
                result = run(name, prefix=["env", "GARI_OPTIONS=colour=red"])
                self.assertIn("unknown setting 'colour'", result.stderr)
                self.assertEqual(result.returncode, 1)


class AnyMode(Example):
    def test_leaks(self) -> None:
        paths = self.check(
            "leaks",
            "in a static list: still alive",
            "taken off the list: collected",
            "subscribed to an event: still alive",
            "unsubscribed: collected",
            "in a cache: still alive",
            "evicted: collected",
        )
        steps = "all_sessions link session on_shutdown event subscribers link session recent cache 3"
        self.assertRegex(paths, "(?s)" + ".*".join(rf"\b{step}\b" for step in steps.split()))

    def test_disposal(self) -> None:
        opening = ["  open connection", "  open cursor"]
        closing = ["  close cursor", "  close connection"]
        by_hand = ["  close connection", "  the connection is disposed", "  close cursor"]
        self.check(
            "disposal",
            *["at the end", *opening, "  work", *closing],
            *["early return", "  open connection", "  close connection"],
            *["longjmp", *opening, *closing],
            *["closed by hand", *opening, *by_hand],
        )

    def test_guide(self) -> None:
        self.check(
            "guide", "99999", "1 2 3", "the worker allocated: 1", "# -1", "out of memory, then 4"
        )
