"""Runs the commands that the manual shows. `pages.py [PAGE...]` writes their output into it.

A `console` block holds `$ command` lines, each followed by its standard output. A backslash
continues a command, and a line `...` stands for any lines left out. A command that fails must be
followed by `$ echo $?`. A block with `title="NAME"` is first written to that file.

The program is the one that $FAULTLINE names.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

ROOT = Path(__file__).resolve().parents[2]
GAP = "..."
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    language: str
    title: str | None
    start: int  # The index of its first line in the page.
    indent: str
    lines: list[str]


@dataclass
class Command:
    block: Block
    text: str
    start: int  # The index in the page of the first line of its output.
    shown: list[str]


@dataclass
class Outcome:
    lines: list[str]
    errors: str
    status: int


def all_pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def is_walkthrough(page: Path) -> bool:
    return page.name in ("README.md", "tutorial.md") or page.parent.name == "guides"


def blocks(text: str) -> list[Block]:
    found = []
    for fence in FENCE.finditer(text):
        indent, language, rest, body = fence.groups()
        title = re.search(r'title="([^"]+)"', rest)
        lines = [line.removeprefix(indent) for line in body.splitlines()]
        start = text.count("\n", 0, fence.start(4))
        found.append(Block(language, title[1] if title else None, start, indent, lines))
    return found


def commands(block: Block) -> list[Command]:
    if block.language != "console":
        return []
    found: list[Command] = []
    for number, line in enumerate(block.lines, block.start + 1):
        if found and found[-1].text.endswith("\\"):
            found[-1].text += "\n" + line
            found[-1].start = number
        elif line.startswith("$ "):
            found.append(Command(block, line[2:], number, []))
        elif found:
            found[-1].shown.append(line.rstrip())
        else:
            raise ValueError(f"line {number}: a console block must start with a command")
    return found


def furnish(folder: Path) -> None:
    """Makes it look like a built checkout. It holds copies, so no command can change a source."""
    for name in ("scenarios", "examples", "include", "tests", "docs", "python"):
        shutil.copytree(ROOT / name, folder / name)
    program = Path(os.environ["FAULTLINE"]).resolve(strict=True)
    (folder / "build").mkdir()
    for entry in program.parent.iterdir():
        if entry.name != "faultline":
            (folder / "build" / entry.name).symlink_to(entry)
    (folder / "build/faultline").symlink_to(program)


def run(text: str) -> list[tuple[Command, Outcome]]:
    """One shell runs the whole page, so `$?`, `cd` and variables work as they do for a reader."""
    listed = [command for block in blocks(text) for command in commands(block)]
    if not listed:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        logs, folder = Path(scratch), Path(scratch, "checkout")
        furnish(folder)
        script = []
        for block in blocks(text):
            if block.title:
                name, body = quote(block.title), quote("\n".join(block.lines))
                script.append(f"mkdir -p \"$(dirname {name})\"; printf '%s\\n' {body} >{name}")
            for command in commands(block):
                # The program is already built, and the folder has no ./dev.
                line = re.sub(r"^\./dev run ", "build/faultline run ", command.text)
                log = quote(str(logs / str(command.start)))
                script.append(f"{{ {line}\n}} >{log}.out 2>{log}.err")
                script.append(f"status_=$?; echo $status_ >{log}.status; (exit $status_)")
        (logs / "script").write_text("\n".join(script))
        environment = os.environ | {"COLUMNS": "100", "PYTHONDONTWRITEBYTECODE": "1"}
        shell = ["bash", str(logs / "script")]
        subprocess.run(shell, cwd=folder, env=environment, stdin=subprocess.DEVNULL)
        return [(command, read_outcome(logs / str(command.start))) for command in listed]


def read_outcome(log: Path) -> Outcome:
    if not log.with_suffix(".status").exists():
        raise ValueError(f"line {log.name}: the shell did not finish this command")
    out, errors, status = (log.with_suffix(end).read_text() for end in (".out", ".err", ".status"))
    return Outcome([line.rstrip() for line in out.splitlines()], errors, int(status))


def align(shown: list[str], real: list[str], key: Callable[[str], str] = str) -> list[str] | None:
    """The real lines that the shown ones stand for, with the same gaps, or None."""
    if GAP not in shown:
        return real if list(map(key, shown)) == list(map(key, real)) else None
    gap = shown.index(GAP)
    if align(shown[:gap], real[:gap], key) is None:
        return None
    for resume in range(gap, len(real) + 1):
        rest = align(shown[gap + 1 :], real[resume:], key)
        if rest is not None:
            return [*real[:gap], GAP, *rest]
    return None


def words_only(line: str) -> str:
    return " ".join(re.sub(r"\d[\d,.]*(e[-+]?\d+)?", "0", line).split())


def hidden_failures(results: list[tuple[Command, Outcome]]) -> list[str]:
    following = [command.text for command, _ in results[1:]] + [""]
    return [
        f"line {command.start}: `{command.text}` exits with {outcome.status}, "
        f"and `echo $?` does not follow it\n{outcome.errors}"
        for (command, outcome), after in zip(results, following, strict=False)
        if outcome.status != 0 and after != "echo $?"
    ]


def complaint(command: Command, outcome: Outcome) -> str:
    printed = "\n".join(outcome.lines)
    return f"line {command.start}: `{command.text}` prints something else:\n{printed}"


def check(text: str) -> list[str]:
    results = run(text)
    wrong = [complaint(c, o) for c, o in results if align(c.shown, o.lines) is None]
    return hidden_failures(results) + wrong


def refresh(text: str) -> tuple[str, list[str]]:
    """The page with the real output, and the problems that someone must mend by hand."""
    results = run(text)
    if problems := hidden_failures(results):
        return text, problems
    lines = text.split("\n")
    for command, outcome in reversed(results):
        shown, real = command.shown, outcome.lines
        fresh = (align(shown, real) or align(shown, real, words_only)) if GAP in shown else real
        if fresh is None:
            problems.insert(0, complaint(command, outcome))
        else:
            indented = [(command.block.indent + line).rstrip() for line in fresh]
            lines[command.start : command.start + len(shown)] = indented
    return "\n".join(lines), problems


def main() -> int:
    status = 0
    for page in [Path(name) for name in sys.argv[1:]] or all_pages():
        text = page.read_text()
        fresh, problems = refresh(text)
        if fresh != text:
            page.write_text(fresh)
            print(f"{page}: rewritten")
        for problem in problems:
            print(f"{page} needs a hand. As it was, at {problem}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
