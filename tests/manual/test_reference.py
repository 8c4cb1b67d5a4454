"""The reference pages show the real output of their commands."""

import sys
import unittest

sys.dont_write_bytecode = True
import pages  # noqa: E402


class Reference(unittest.TestCase):
    def test_commands_print_what_is_shown(self) -> None:
        for page in pages.all_pages():
            if not pages.is_walkthrough(page):
                with self.subTest(page=str(page.relative_to(pages.ROOT))):
                    problems = pages.check(page.read_text())
                    self.assertFalse(bool(problems), "\n".join([*problems, "Run ./dev docs."]))


if __name__ == "__main__":
    unittest.main()
