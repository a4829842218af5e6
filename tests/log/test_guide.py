"""Runs the commands in docs/diagnosing.md, and expects the output that the page shows."""

import re

from logs import BUILD, HERE, LogTest

ROOT = HERE.parents[1]
SEPARATOR = "=== next command ==="
# Left to itself, the tool would ask a symbol server for files that it does not need here.
OFFLINE = """dotnet-dump() {
    [[ $1 != analyze ]] || set -- "$1" "$2" -c 'setsymbolserver -disable' "${@:3}"
    command dotnet-dump "$@"
}
"""
FIGURE = re.compile(r"\b(0x)?[0-9a-f]{10,}\b|<?\d[\d,]*(\.\d+)?( ?(ms|s|MiB|GiB)\b)?")


def steps_of(text: str) -> list[tuple[str, str]]:
    """Each command, with the output under it."""
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    return [
        (step.partition("\n")[0], step.partition("\n")[2])
        for step in re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]
    ]


def without_figures(text: str) -> str:
    """One pause may go over the goal on a busy machine, so that plural goes too."""
    return FIGURE.sub("N", " ".join(text.split())).replace("N pauses over", "N pause over")


class Guide(LogTest):
    def follow(self, heading: str) -> None:
        opening, *sections = (ROOT / "docs/diagnosing.md").read_text().split("\n## ")
        [section] = [section for section in sections if section.startswith(heading + "\n")]
        steps = steps_of(opening + section)
        self.assertGreater(len(steps), 3)
        (self.folder / "build").symlink_to(BUILD)
        (self.folder / "examples").symlink_to(ROOT / "examples")
        self.environment["PATH"] = f"{BUILD / 'tools'}:{self.environment['PATH']}"
        script = OFFLINE + "".join(f"{command}\necho {SEPARATOR}\n" for command, _ in steps)
        result = self.execute("bash", "-e", "-o", "pipefail", "-c", "exec 2>&1\n" + script)
        self.assertEqual(result.returncode, 0, result.stdout)

        for (command, shown), output in zip(steps, result.stdout.split(SEPARATOR)):
            rest = without_figures(output)
            for part in filter(None, map(without_figures, shown.split("..."))):
                self.assertIn(part, rest, f"in the output of: {command}")
                rest = rest.partition(part)[2]


class C(Guide):
    def test_it_grows(self) -> None:
        self.follow("A C program grows")

    def test_it_stutters(self) -> None:
        self.follow("A C program stutters")


class Dotnet(Guide):
    def test_it_grows(self) -> None:
        self.follow("A .NET program grows")

    def test_it_stutters(self) -> None:
        self.follow("A .NET program stutters")
