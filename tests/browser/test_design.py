"""The reports of design searches."""

import re
import unittest
from pathlib import Path

from browser import SCENARIOS, BrowserTest, data_of, texts_of

BACKPLANE = SCENARIOS / "design/backplane.yaml"
CHOICE = "RS(528,514) x 1, precoding on, crc32, go_back_n, 12 flits, timeout 224 ns"


class Backplane(BrowserTest):
    report: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.report = cls.make("design", BACKPLANE)

    def setUp(self) -> None:
        self.open(self.report)
        self.table = self.one("#candidates")
        self.candidates = data_of(self.report)["result"]["candidates"]

    def test_page(self) -> None:
        self.check_page(self.report)

    def test_it_opens_with_the_answer(self) -> None:
        before_charts = self.text("main > :not(figure, figure ~ *)")
        for words in ("RS(528,514)", "224 ns", "margin", "binds", "runner-up", "RS(255,239)"):
            self.assertIn(words, before_charts)

    def test_the_recommendation_is_what_its_marker_names(self) -> None:
        markers = self.all(".recommended")
        self.assertEqual(len(markers), 4)
        for marker in markers:
            tip = self.tooltip(marker)
            self.assertTrue(tip.startswith(f"Recommended: {CHOICE}"), tip)
            self.assertNotIn("Rejected", tip)
            # They are 1.569 and 0.1073, and are rounded to the safe side.
            self.assertIn("Margin in raw BER: 1.56", tip)
            self.assertIn("Undetected errors of all 1,296 links: 0.11 FIT", tip)

    def test_a_rejected_design_says_why(self) -> None:
        tip = self.tooltip(self.one(".rejected", self.chart("Goodput against")))
        self.assertRegex(tip, r"^Rejected: .*\| Fails on ")

    def test_a_saved_chart_names_the_choice_and_the_targets(self) -> None:
        svg = self.saved_svg(self.chart("Goodput against"))
        self.assertEqual(texts_of(svg, "x-title"), "Mean latency (ns)")
        self.assertEqual(texts_of(svg, "y-title"), "Goodput (GB/s)")
        for words in (CHOICE, "latency ≤ 120 ns", "goodput ≥ 48 GB/s"):
            self.assertIn(words, texts_of(svg, "note"))
        self.assertIn("0.75", texts_of(svg, "conditions"))

    def test_the_filter_finds_why_a_code_lost(self) -> None:
        self.assertEqual(
            self.text(".status", self.table), f"Rows 1 to 15 of {len(self.candidates):,}"
        )
        self.enter("Filter", "rs(255,239) crc16", self.table)
        wanted = sum(
            one["code"] == "RS(255,239)" and one["crc"] == "crc16" for one in self.candidates
        )
        self.press("Next", self.table)
        self.assertEqual(self.text(".status", self.table), f"Rows 16 to 30 of {wanted}")
        rows = self.rows(self.table)
        self.assertEqual(len({name for name, *_ in rows}), 15)
        for name, why, *_ in rows:
            self.assertRegex(name, r"^RS\(255,239\).*crc16")
            self.assertRegex(why, r"goodput [\d.]+ < 48 GB/s")
        self.enter("Filter", "no such design", self.table)
        self.assertEqual(self.text(".status", self.table), "No row matches")

    def test_a_column_sorts_by_its_numbers(self) -> None:
        latencies = [one["latency_ns"] for one in self.candidates if one["latency_ns"]]
        column = self.texts("th", self.table).index("Mean latency (ns)")
        for wanted in (min(latencies), max(latencies)):
            self.press("Mean latency (ns)", self.table)
            self.assertAlmostEqual(float(self.rows(self.table)[0][column]), wanted, delta=0.05)

    def test_the_map_of_codes_counts_each_candidate(self) -> None:
        chart = self.chart("Which targets")
        codes, cells = self.texts(".y-tick", chart), self.texts(".value", chart)
        columns = len(cells) // len(codes)
        for row, code in enumerate(codes):
            own = [one for one in self.candidates if one["code"] == code]
            counts = [int(re.sub(r"\D", "", cell)) for cell in cells[row * columns :][:columns]]
            slow = sum(
                one["goodput_gbytes_per_s"] is not None and one["goodput_gbytes_per_s"] < 48
                for one in own
            )
            self.assertEqual(counts[2], slow, code)
            self.assertEqual(counts[-1], sum(one["passes"] for one in own), code)


class NoDesign(BrowserTest):
    def test_page(self) -> None:
        impossible = [
            "--set",
            "design.targets.latency_ns=1",
            "--set",
            "design.search.interleave=[1]",
        ]
        self.check_page(self.make("design", BACKPLANE, *impossible, status=1))
        self.assertEqual(self.texts("h1 .badge"), ["failed"])
        self.assertEqual(self.all(".recommended"), [])
        self.assertTrue(self.all(".rejected"))


if __name__ == "__main__":
    unittest.main()
