"""`gari run`, with a mock runtime and collector."""

import os
import shutil
import signal

from support import GARI, MOCK_COLLECTOR, MOCK_RUNTIME, PROFILER, CommandTest, shell


class PassingThrough(CommandTest):
    def test_streams_and_status(self) -> None:
        result = self.gari("run", *shell("runtime; cat; echo oops >&2; exit 7"), input="text")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (7, "text", "oops\n"))

    def test_arguments(self) -> None:
        arguments = ["--help", "", "a  b", "--", "*", "\udcff"]
        result = self.gari("run", *shell('runtime; printf "%s|" "$@"'), "name", *arguments)
        self.assert_output(result, "|".join(arguments) + "|")

    def test_death_by_signal(self) -> None:
        for number in signal.SIGTERM, signal.SIGKILL, signal.SIGABRT, signal.SIGSEGV:
            result = self.gari("run", *shell(f"ulimit -c 0; kill -{number.value} $$"))
            self.assertEqual(result.returncode, -number)

    def test_the_command_inherits_no_file_of_ours(self) -> None:
        command = "ls", "/proc/self/fd"
        self.assertEqual(self.gari("run", *command).stdout, self.execute(*command).stdout)

    def test_ignored_and_blocked_signals(self) -> None:
        def ignore_and_block() -> None:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        command = "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"
        direct = self.execute(*command, preexec_fn=ignore_and_block).stdout
        self.assertIn("SigIgn", direct)
        self.assertEqual(self.gari("run", *command, preexec_fn=ignore_and_block).stdout, direct)

    def test_closed_streams(self) -> None:
        result = self.gari("run", MOCK_RUNTIME, preexec_fn=lambda: os.closerange(0, 2))
        self.assert_output(result, "")

    def test_commands_that_cannot_start(self) -> None:
        (self.folder / "app.dll").touch()
        self.assert_fails(self.gari("run", "./absent"), 127, "cannot run './absent': not found")
        self.assert_fails(self.gari("run", "./app.dll"), 126, "did you mean 'dotnet ./app.dll'?")
        self.assert_fails(self.gari("run", "dotnet build"), 127, "a word of its own")
        self.assert_fails(self.gari("run", "dotnet app.dll"), 127, "a word of its own")
        self.assert_fails(self.gari("run", "A=/b", "true"), 127, "set variables before 'gari'")


class ChoosingGari(CommandTest):
    def variable(self, name: str, *options: str) -> str:
        return self.gari("run", *options, "printenv", name).stdout.rstrip("\n")

    def test_a_command_that_never_loads_gari_gets_a_warning(self) -> None:
        result = self.gari("run", "env", "-i", MOCK_RUNTIME)
        self.assert_fails(result, 0, "gari: warning: 'env' did not run on gari")

    def test_a_grandchild_in_another_folder_counts(self) -> None:
        self.environment["TMPDIR"] = "scratch"
        self.assert_output(self.gari("run", *shell("cd / && (runtime; true); true")), "")

    def test_a_missing_temporary_folder_is_no_obstacle(self) -> None:
        self.environment["TMPDIR"] = "absent"
        self.assert_output(self.gari("run", MOCK_RUNTIME), "")

    def test_an_outer_witness_is_told(self) -> None:
        self.assert_output(self.gari("run", GARI, "run", *self.library_option, MOCK_RUNTIME), "")

    def test_inherited_choices_are_replaced(self) -> None:
        for name in "DOTNET_GCPath", "DOTNET_GCName", "COMPlus_GCPath", "COMPlus_GCName":
            self.environment[name] = "libclrgc.so"
        self.assertNotIn("libclrgc.so", self.gari("run", "env").stdout)
        name = self.variable("DOTNET_GCName")
        self.assertTrue(os.path.samefile(f"{self.folder}/{name}", MOCK_COLLECTOR))

    def test_settings_are_added_last(self) -> None:
        self.assertEqual(self.variable("GARI_OPTIONS", "--options=verify"), "verify")
        self.environment["GARI_OPTIONS"] = "stats"
        self.assertEqual(self.variable("GARI_OPTIONS"), "stats")
        both = self.variable("GARI_OPTIONS", "--options=verify", "--options", "stress=3")
        self.assertEqual(both, "stats,verify,stress=3")


class FindingTheLibrary(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.library_option = []
        for name in "bin", "lib":
            (self.folder / "prefix" / name).mkdir(parents=True)
        self.program = str(self.folder / "link")
        os.symlink(shutil.copy(GARI, self.folder / "prefix/bin"), self.program)

    def test_beside_the_real_executable_before_lib(self) -> None:
        for place in "lib", "bin":
            library = self.folder / "prefix" / place / "libgari_clr.so"
            shutil.copy(MOCK_COLLECTOR, library)
            result = self.gari("run", *shell('runtime; echo "$DOTNET_GCPath"'))
            self.assert_output(result, f"{library}\n")

    def test_a_relative_choice_survives_a_change_of_folder(self) -> None:
        shutil.copy(MOCK_COLLECTOR, self.folder / "mine.so")
        self.assert_output(self.gari("run", "--library=mine.so", *shell("cd /; runtime")), "")

    def test_nothing_runs_without_a_usable_library(self) -> None:
        (self.folder / "text.so").write_text("text")
        for option, message in [
            ("--", f"libgari_clr.so is in neither {self.folder}/prefix/bin nor"),
            ("--library=absent.so", "cannot use --library 'absent.so': No such file"),
            ("--library=text.so", "cannot load the collector"),
            (f"--library={PROFILER}", "is not a .NET collector"),
        ]:
            self.assert_fails(self.gari("run", option, "echo", "ran"), 125, message)

    def test_compare_needs_the_profiler(self) -> None:
        result = self.compare("--library", MOCK_COLLECTOR, MOCK_RUNTIME)
        self.assert_fails(result, 125, "libgari_pauses.so is in neither")
