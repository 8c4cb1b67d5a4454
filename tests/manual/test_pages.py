"""The checker of the manual fails when it should, and rewrites only what it should."""

import sys
import unittest

sys.dont_write_bytecode = True
import pages  # noqa: E402


def console(*lines: str) -> str:
    return "\n".join(["Before.", "```console", *lines, "```", "After.", ""])


class Check(unittest.TestCase):
    def test_the_programs_output_must_be_the_one_shown(self) -> None:
        encode = "$ echo 1 2 3 | build/faultline fec encode --code 7,3,3"
        self.assertEqual(pages.check(console(encode, "1 2 3 7 6 4 5")), [])
        (problem,) = pages.check(console(encode, "1 2 3 7 6 4 4"))
        self.assertIn("line 3", problem)
        self.assertIn("1 2 3 7 6 4 5", problem)

    def test_only_a_gap_leaves_lines_out(self) -> None:
        real = list("abcab")
        for shown in ("a b c a b", "...", "a ...", "... a b", "a ... c ... b", "a b ... c a b"):
            self.assertEqual(pages.align(shown.split(), real), shown.split())
        for shown in ("", "a b", "b ...", "... a", "a c ...", "... c ... c ...", "a b c a b c ..."):
            self.assertIsNone(pages.align(shown.split(), real), shown)

    def test_a_failure_must_be_shown_with_its_status(self) -> None:
        self.assertEqual(pages.check(console("$ (exit 2)", "$ echo $?", "2")), [])
        self.assertIn("exits with 2", pages.check(console("$ (exit 2)", "$ true"))[0])
        self.assertEqual(len(pages.check(console("$ true", "$ echo $?", "1"))), 1)

    def test_a_page_that_cannot_be_run_is_refused(self) -> None:
        for lines in (["output with no command"], ["$ exit 0", "$ true"]):
            with self.assertRaises(ValueError):
                pages.check(console(*lines))

    def test_files_are_written_in_their_turn(self) -> None:
        text = "".join(
            f'```yaml title="in/a.yaml"\n{body}\n```\n' + console("$ cat \\", "  in/a.yaml", body)
            for body in ("a: 'it'", "b: $HOME")
        )
        self.assertEqual(pages.check(text), [])

    def test_dev_run_stands_for_the_program(self) -> None:
        text = console("$ ./dev run scenarios/link/fec_limit.yaml --json - | grep -c ^{", "1")
        self.assertEqual(pages.check(text), [])

    def test_a_command_cannot_write_to_the_sources(self) -> None:
        self.assertEqual(pages.check(console("$ touch scenarios/stray")), [])
        self.assertFalse((pages.ROOT / "scenarios/stray").exists())


class Refresh(unittest.TestCase):
    def test_output_is_replaced(self) -> None:
        stale = console("$ seq 2", "$ echo $COLUMNS", "old", "older")
        fresh = console("$ seq 2", "1", "2", "$ echo $COLUMNS", "100")
        self.assertEqual(pages.refresh(stale), (fresh, []))

    def test_a_block_in_a_list_keeps_its_indent(self) -> None:
        text = "1. Step\n   ```console\n   $ echo a\n{}   ```\n"
        self.assertEqual(pages.refresh(text.format("")), (text.format("   a\n"), []))

    def test_gaps_are_kept_when_only_numbers_change(self) -> None:
        command = r"$ printf 'title\nrate  1.5e-3\nend\n'"
        stale = console(command, "...", "rate 20", "...")
        self.assertEqual(pages.refresh(stale), (console(command, "...", "rate  1.5e-3", "..."), []))

    def test_what_cannot_be_mended_is_left_and_reported(self) -> None:
        for text in (console("$ seq 3", "...", "gone"), console("$ false", "kept")):
            fresh, problems = pages.refresh(text)
            self.assertEqual(fresh, text)
            self.assertEqual(len(problems), 1)


if __name__ == "__main__":
    unittest.main()
