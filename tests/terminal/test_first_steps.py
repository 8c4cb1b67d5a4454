"""`init`, the man page, and completion in the real shells."""

import os
import pty
import re
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["FAULTLINE"])
ENVIRONMENT = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "COLUMNS": "100"}

# What is typed, and a word that must be offered for it.
COMPLETIONS = (
    ("faultline camp", "campaign"),
    ("faultline run --expl", "--explain"),
    ("faultline flit encode --prot", "--protocol"),
    ("faultline presets ualink-8", "ualink-800"),
    ("faultline sweep --set phy.fec.interl", "phy.fec.interleave="),
)


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def shell(self, script: str, program: str = "bash") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [program, "-c", script],
            capture_output=True,
            text=True,
            cwd=self.folder,
            env={**ENVIRONMENT, "HOME": str(self.folder)},
            check=False,
        )


class Init(InFolder):
    def test_its_scenario_passes_with_no_warning(self) -> None:
        done = self.shell("faultline init my.yaml && faultline run my.yaml")
        self.assertEqual(done.returncode, 0)
        self.assertIn("1 by fec and 1 by arq", done.stdout)
        self.assertNotIn("warning", done.stderr)
        self.assertEqual(self.shell("faultline init").stdout, (self.folder / "my.yaml").read_text())

    def test_the_blocks_in_its_comments_work(self) -> None:
        text = re.sub(r"^#(?=\w|  \w|    \w)", "", self.shell("faultline init").stdout, flags=re.M)
        text = re.sub(r"^(faults|expect):\n(  .*\n)*", "", text, flags=re.M)
        (self.folder / "my.yaml").write_text(text)
        self.assertIn("15 points", self.shell("faultline sweep my.yaml").stdout)
        self.assertRegex(self.shell("faultline design my.yaml").stdout, "^Recommended")

    def test_it_replaces_no_file(self) -> None:
        (self.folder / "my.yaml").write_text("mine")
        done = self.shell("faultline init my.yaml")
        self.assertEqual(done.returncode, 2)
        self.assertIn("my.yaml: this file exists", done.stderr)
        self.assertEqual((self.folder / "my.yaml").read_text(), "mine")


class ManPage(InFolder):
    def test_groff_takes_it_and_it_has_every_flag(self) -> None:
        done = self.shell("faultline man | groff -man -Tascii -ww -P-cbou")
        self.assertEqual(done.stderr, "")
        listing = self.shell("faultline --help").stdout.partition("Subcommands:")[2]
        sections = {part.split()[0]: part for part in re.split(r"\n   faultline ", done.stdout)[1:]}
        self.assertEqual(list(sections), re.findall(r"^  (\w+)  ", listing, re.MULTILINE))
        for command, section in sections.items():
            flags = re.findall(r"^ +(--[\w-]+)", self.shell(f"faultline {command} -h").stdout, re.M)
            self.assertEqual([flag for flag in flags if flag not in section], [], command)


class Completion(InFolder):
    def test_bash(self) -> None:
        for typed, word in COMPLETIONS:
            done = self.shell(
                f"source <(faultline completion bash); COMP_WORDS=({typed});"
                'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _faultline faultline "${COMP_WORDS[-1]}" '
                '"${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
            )
            self.assertEqual(done.stdout.split(), [word])

    def test_fish(self) -> None:
        for typed, word in COMPLETIONS:
            done = self.shell(f"faultline completion fish | source; complete -C '{typed}'", "fish")
            self.assertEqual((done.stdout.split()[0], done.stderr), (word, ""))

    def test_zsh(self) -> None:
        """It completes only on a terminal. Tab is pressed, and the finished line is echoed."""
        (self.folder / ".zshrc").write_text(
            "autoload compinit; compinit -u; source <(faultline completion zsh)\n"
            "bindkey -e; PS1=ready%#\n"
        )
        child, screen = pty.fork()
        if child == 0:
            home = {"HOME": str(self.folder), "ZDOTDIR": str(self.folder), "TERM": "xterm"}
            os.execvpe("zsh", ["zsh", "-i"], {**ENVIRONMENT, **home})

        def read_until(pattern: str) -> re.Match[str]:
            seen = ""
            while not (found := re.search(pattern, seen, re.DOTALL)):
                self.assertTrue(select.select([screen], [], [], 60)[0], seen)
                seen += os.read(screen, 4096).decode(errors="replace")
            return found

        read_until("ready[#%]")
        for typed, word in COMPLETIONS:
            os.write(screen, f"{typed}\t\x01printf 'got:%s:\\n' \n".encode())
            offered = read_until(r"(got:faultline:.*)ready[#%]")[1]
            self.assertEqual(re.findall("got:(.*):", offered)[-1], word)
        os.close(screen)
        os.waitpid(child, 0)


if __name__ == "__main__":
    unittest.main()
