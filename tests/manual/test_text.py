"""Every link of the manual leads somewhere, and no walkthrough has a command that is never run."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import pages  # noqa: E402

SHELLS = ("sh", "bash", "shell", "zsh")
COMMAND = r"(\$ |(\./)?(build/)?faultline |\./dev |examples/\S+/check)"
SET_UP = ("./dev run scenarios/tour.yaml", "./dev test")


def prose(text: str) -> str:
    return pages.FENCE.sub("", text)


def anchors(text: str) -> set[str]:
    """As GitHub makes them: a repeated heading gets a number."""
    found: set[str] = set()
    for heading in re.findall(r"^#+ (.*)", prose(text), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = name = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{name}-{repeats}"
        found.add(anchor)
    return found


def broken_links(page: Path) -> list[str]:
    broken = []
    text = re.sub(r"`[^`]*`", "", prose(page.read_text()))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
            broken.append(link)
    return broken


def untested_commands(text: str) -> list[str]:
    blocks = pages.blocks(text)
    tested = " ".join(command.text for block in blocks for command in pages.commands(block))
    found = [line.strip() for line in prose(text).splitlines() if re.match(" {4,}" + COMMAND, line)]
    for block in blocks:
        if block.language == "console" or (block.title and block.title in tested):
            continue
        for line in block.lines:
            if block.language in SHELLS or re.match(" *" + COMMAND, line):
                found.append(line.partition("#")[0].strip())
    return [line for line in found if line]


class Manual(unittest.TestCase):
    def test_links_and_anchors_resolve(self) -> None:
        for page in pages.all_pages():
            with self.subTest(page=str(page.relative_to(pages.ROOT))):
                self.assertEqual(broken_links(page), [])

    def test_walkthroughs_have_commands_only_in_console_blocks(self) -> None:
        for page in filter(pages.is_walkthrough, pages.all_pages()):
            with self.subTest(page=str(page.relative_to(pages.ROOT))):
                allowed = SET_UP if page == pages.ROOT / "README.md" else ()
                untested = untested_commands(page.read_text())
                self.assertEqual([line for line in untested if line not in allowed], [])


class Checks(unittest.TestCase):
    def test_a_missing_file_or_heading_is_found(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "a.md")
            page.write_text(
                "# TLM-2.0, `run`\n## Limits\n## Limits\n```sh\n# Comment\n```\n"
                "[a](#tlm-20-run) [b](a.md#limits-1) [c](https://example.org) `[d](code)`\n"
                "[e](b.md) [two\nlines](a.md#limits-2) ![f](#comment)\n"
            )
            self.assertEqual(broken_links(page), ["b.md", "a.md#limits-2", "#comment"])

    def test_a_command_that_is_never_run_is_found(self) -> None:
        text = (
            "```sh\nls  # lists\n```\n```\nbuild/faultline run a\n```\n\n    ./dev lint\n"
            '```sh title="idle.sh"\npwd\n```\n```sh title="used.sh"\ndate\n```\n'
            "```yaml\npreset: nvlink5\n```\n```console\n$ sh used.sh\n```\n"
        )
        self.assertEqual(
            untested_commands(text), ["./dev lint", "ls", "build/faultline run a", "pwd"]
        )


if __name__ == "__main__":
    unittest.main()
