"""No shipped scenario prints a line that is wider than the terminal."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import tempfile
import termios
import unicodedata
import unittest
from pathlib import Path

PROGRAM = os.environ["FAULTLINE"]
SCENARIOS = Path(__file__).resolve().parents[2] / "scenarios"
FILES = sorted(path for path in SCENARIOS.rglob("*.yaml") if path.parent.name != "presets")
TOUR = SCENARIOS / "link/tour.yaml"


def run(
    *arguments: object, columns: int | None, given: str = ""
) -> subprocess.CompletedProcess[str]:
    environment = {key: value for key, value in os.environ.items() if key != "COLUMNS"}
    if columns is not None:
        environment["COLUMNS"] = str(columns)
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(
            [PROGRAM, *map(str, arguments)],
            input=given,
            capture_output=True,
            text=True,
            cwd=folder,
            env=environment,
            check=False,
        )


def widest(text: str) -> int:
    return max(
        sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)
        for line in text.splitlines()
    )


def command_for(path: Path) -> list[object]:
    """A campaign's seeds and a search's runs change its numbers, and not its layout."""
    blocks = re.findall(r"^(\w+):", path.read_text(), re.MULTILINE)
    if "campaign" in blocks:
        return ["campaign", path, "--set", "campaign.seeds=2"]
    if path.parent.name == "chaos":
        return ["chaos", path, "--runs", 20]
    if path.parent.name == "verify":
        return ["verify", path]
    return [next((name for name in ("sweep", "design") if name in blocks), "run"), path]


class Width(unittest.TestCase):
    def assert_fits(self, *arguments: object, columns: int | None) -> str:
        done = run(*arguments, columns=columns)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertLessEqual(
            widest(done.stdout + done.stderr), min(columns or 100, 100), done.stdout
        )
        return done.stdout

    def test_every_scenario_fits_80_columns_and_has_no_absurd_number(self) -> None:
        self.assertGreater(len(FILES), 80)
        for path in FILES:
            with self.subTest(path=path.name):
                text = self.assert_fits(*command_for(path), columns=80)
                self.assertNotRegex(text, r"\de[-+]\d\d\d|\de\+\d+ y")

    def test_a_pipe_or_a_wide_terminal_gets_100_columns(self) -> None:
        for name in ("tour.yaml", "studies/codes_bursts.yaml", "design/backplane.yaml"):
            for columns in (None, 200):
                text = self.assert_fits(*command_for(SCENARIOS / name), columns=columns)
                self.assertGreater(widest(text), 80)

    def test_a_narrow_terminal_loses_no_word(self) -> None:
        arguments = ("run", TOUR, "--explain", "lost NAK")
        wide = set(self.assert_fits(*arguments, columns=100).replace(str(TOUR), "").split())
        for columns in (60, 40):
            narrow = self.assert_fits(*arguments, columns=columns)
            self.assertEqual([word for word in wide if word not in narrow and word != "():"], [])
        self.assert_fits("run", TOUR, "--explain", "burst", columns=20)

    def test_the_terminal_is_asked_for_its_width(self) -> None:
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 64, 0, 0))
        subprocess.run([PROGRAM, "presets"], stdout=terminal, env={}, check=True)
        self.assertIn(widest(os.read(screen, 1 << 16).decode()), range(55, 65))
        os.close(screen)
        os.close(terminal)

    def test_ideographs_count_twice(self) -> None:
        name = "\u8a66\u9a13" * 40
        text = self.assert_fits("run", TOUR, "--set", f"name={name}", columns=60)
        self.assertIn(name, "".join(text.split()))

    def test_help_fits(self) -> None:
        listing = self.assert_fits("--help", columns=80)
        commands = re.findall(r"^  (\w+)  ", listing.partition("Subcommands:")[2], re.MULTILINE)
        self.assertIn("campaign", commands)
        for command in commands:
            self.assert_fits(command, "--help", columns=80)

    def test_wrapped_yaml_still_says_the_same(self) -> None:
        def resolved(yaml: str) -> object:
            return json.loads(run("check", "-", "--json", "-", columns=80, given=yaml).stdout)

        for path in sorted((SCENARIOS / "presets").glob("*.yaml")):
            with self.subTest(path=path.name):
                shown = self.assert_fits("presets", path.stem, columns=80)
                self.assertEqual(resolved(shown), resolved(path.read_text()))
        for path in FILES:
            if path.parent.name != "verify":
                with self.subTest(path=path.name):
                    shown = self.assert_fits("check", path, columns=80)
                    if command_for(path)[0] == "run":
                        wide = run("check", path, columns=100).stdout
                        self.assertEqual(resolved(shown), resolved(wide))


if __name__ == "__main__":
    unittest.main()
