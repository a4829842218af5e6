"""Help, and what the user is told about a bad command line."""

import re
from pathlib import Path

from support import GARI, MOCK_RUNTIME, CommandTest

MISTAKES = {
    "": "say what to do",
    "rnu -- true": "did you mean 'gari run'?",
    "compair -- true": "did you mean 'gari compare'?",
    "--verison": "did you mean 'gari version'?",
    "dotnet app.dll": "put 'gari run --' before it",
    "RUN -- true": "did you mean 'gari run'?",
    "compare --JSON true": "did you mean --json?",
    "\u2014help": "typographic dash",
    "run \u2013 true": "'\u2013' starts with a typographic dash; type -- instead",
    "report a \u2014html b": "'\u2014html' starts with a typographic dash",
    "report \u2014html b a": "'\u2014html' starts with a typographic dash",
    "--runs 3 compare true": "'run', 'compare' or 'report' must come before '--runs'",
    "run": "no command to run",
    "compare --json --": "no command to compare",
    "compare --rnus=3 -- true": "unknown option '--rnus=3'; did you mean --runs?",
    "compare --json -json -- true": "unknown option '-json'; did you mean --json?",
    "compare --colour -- true": "unknown option '--colour'\n",
    "compare --json=yes -- true": "--json takes no value",
    "compare --runs": "--runs needs a value",
    "compare --prepare -- true": "--prepare needs a value",
    "compare --runs 0 true": "--runs takes a whole number from 1 to 1000, not '0'",
    "compare --runs 2.5 true": "not '2.5'",
    "compare --runs= true": "not ''",
    "compare --runs 4294967297 true": "not '4294967297'",
    "compare --warmup -1 true": "--warmup takes a whole number from 0 to 1000, not '-1'",
    "run --json true": "--json is an option of 'gari compare'",
    "compare --log a true": "--log is an option of 'gari run', not of 'gari compare'",
    "run --html a true": "--html is an option of 'gari report', not of 'gari run'",
    "report --options stats a": "--options is an option of 'gari run', not of 'gari report'",
    "run --log -- true": "--log needs a value",
    "run --log= true": "--log needs the name of a file, not ''",
    "reprot a": "did you mean 'gari report'?",
    "report": "no log to report on",
    "report --html a.html": "no log to report on",
    "report a --html": "--html needs a value",
    "report a --html --trace b": "--html needs the name of a file, not '--trace'",
    "report a --hmtl b": "did you mean --html?",
    "report a b": "for several, use 'cat a b | gari report -'",
    "report a -- b": "reads one file",
    "report a --pid x": "--pid takes a whole number",
}


class Arguments(CommandTest):
    def test_mistakes_are_named(self) -> None:
        for line, message in MISTAKES.items():
            with self.subTest(line):
                self.assert_fails(self.execute(GARI, *line.split()), 2, message)

    def test_a_number_may_have_spaces_or_a_line_end(self) -> None:
        report = self.report("--runs", " 2\r", MOCK_RUNTIME)
        self.assertEqual(len(report["runs"]["gari"]), 2)

    def test_help_is_the_same_everywhere(self) -> None:
        text = self.execute(GARI, "--help").stdout
        self.assertTrue(text.startswith("Usage: gari run"))
        for line in "-h", "help", "run --help", "compare --json -h":
            self.assert_output(self.execute(GARI, *line.split()), text)

    def test_the_manual_has_every_option(self) -> None:
        manual = (Path(__file__).parents[2] / "docs/command.md").read_text()
        options = re.findall(r"--[a-z-]+", self.execute(GARI, "--help").stdout)
        self.assertIn("--runs", options)
        self.assertEqual([option for option in options if option not in manual], [])

    def test_version(self) -> None:
        self.assertRegex(self.execute(GARI, "--version").stdout, r"^gari \d+\.\d+\.\d+\n$")

    def test_output_that_cannot_be_written_is_an_error(self) -> None:
        result = self.execute("sh", "-c", '"$0" --help >/dev/full', GARI)
        self.assert_fails(result, 1, "cannot write the output")
