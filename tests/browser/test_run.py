"""The reports of runs."""

import itertools
import json
import re
import unittest
from pathlib import Path

from browser import SCENARIOS, WIDTHS, BrowserTest, data_of, texts_of


class Tour(BrowserTest):
    report: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.report = cls.make("run", SCENARIOS / "tour.yaml")

    def setUp(self) -> None:
        self.open(self.report)

    def go_to_minute(self, minute: float) -> None:
        self.script(
            "arguments[0].value = arguments[1] * arguments[0].max;"
            "arguments[0].dispatchEvent(new Event('input'))",
            self.control("Time"),
            minute / 60,
        )

    def link_counts(self) -> list[str]:
        return self.texts(".legend", self.chart("The links at"))

    def test_page(self) -> None:
        self.check_page(self.report)
        self.assertLess(self.report.stat().st_size, 2_000_000)
        self.choose("As", "wires")
        self.assertEqual(self.layout_faults(), [])

    def test_every_saved_chart_has_a_title_named_axes_and_the_conditions(self) -> None:
        charts = self.all("figure")
        self.assertEqual(len(charts), 9)
        for chart in charts:
            svg = self.saved_svg(chart)
            for role in ("title", "x-title", "y-title"):
                self.assertTrue(texts_of(svg, role), (svg.get("aria-label"), role))
            self.assertIn("RS(544,514)", texts_of(svg, "conditions"))

    def test_the_ladder_names_the_layer_and_when_it_learned(self) -> None:
        tip = self.tooltip(self.all(".marker", self.chart("Which layer"))[3])
        self.assertRegex(tip, r"^dead_link \| Fabric, by reroute \| Detected after 67 ns \| ")
        self.assertRegex(tip, r"learned of it after [\d.]+ (us|s) \| Recovered after 1.5 s$")

    def test_no_marker_of_a_chain_covers_another(self) -> None:
        for width in WIDTHS:
            self.resize(width)
            boxes = self.script(
                "return [...arguments[0].querySelectorAll('.marker')]"
                ".map((mark) => mark.getBoundingClientRect().toJSON())",
                self.chart("When each layer"),
            )
            self.assertGreater(len(boxes), 30)
            for one, other in itertools.combinations(boxes, 2):
                across = min(one["right"], other["right"]) - max(one["left"], other["left"])
                down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
                self.assertLessEqual(min(across, down), 0)

    def test_the_links_are_shown_at_any_time(self) -> None:
        narrowed = "1 up, with fewer lanes"
        for minute, counts in {
            2: ["1,296 up"],
            12: ["1 down", narrowed, "1,294 up"],
            16: [narrowed, "1,295 up"],
            18: ["72 down", narrowed, "1,223 up"],
            30: ["18 down", narrowed, "1,277 up"],
            40: ["36 down", narrowed, "1,259 up"],
            55: [narrowed, "1,295 up"],
        }.items():
            self.go_to_minute(minute)
            self.assertEqual(self.link_counts(), counts, minute)

    def test_the_grid_names_the_link_under_the_pointer(self) -> None:
        self.go_to_minute(12)
        tip = self.tooltip(self.one(".links.down"))
        self.assertEqual(tip, "gpu20.link7 to switch7.link20 | Down")
        tip = self.tooltip(self.one(".links.narrowed"))
        self.assertEqual(tip, "gpu11.link2 to switch2.link11 | Up, with 1 of 2 lanes")

    def test_every_link_of_the_dead_switch_is_listed(self) -> None:
        self.unfold()
        self.assertNotIn("elsewhere", self.text("td"))
        self.go_to_minute(18)
        table = self.one("figure + details .table")
        self.enter("Filter", "switch4. down dead_switch", table)
        self.assertEqual(self.text(".status", table), "Rows 1 to 20 of 72")

    def test_the_time_follows_a_click_and_steps_from_change_to_change(self) -> None:
        outages = self.chart("Faults, repairs")
        self.point_at(self.one(".span.down", outages)).click().perform()
        self.assertEqual(self.link_counts()[0], "1 down")
        self.press("Previous change", self.chart("The links at"))
        self.assertEqual(self.link_counts()[0], "1 retraining")

    def test_each_fault_has_its_target_and_its_repair(self) -> None:
        outages = self.chart("Faults, repairs")
        tips = {self.tooltip(marker) for marker in self.all(".marker", outages)}
        for tip in (
            "dead_switch | Target: switch4, 72 links | Starts at 17 min | Ends at 19 min",
            "dead_lane | Target: gpu11.link2, 1 link | Starts at 6 min | "
            "Not repaired within the run",
            "burst | Target: gpu3.link5, 1 link | Starts at 3 min | Ends at 3 min",
        ):
            self.assertIn(tip, tips)


class CloseUps(BrowserTest):
    def burst(self, bits: int, interleave: int) -> None:
        fault = {"id": "hit", "at": "5us", "kind": "burst", "bits": bits, "offset_bits": 0}
        scenario = {
            "preset": "nvlink5",
            "phy": {"fec": {"interleave": interleave}},
            "faults": [fault],
        }
        self.check_page(self.make("run", self.write("in.yaml", json.dumps(scenario))))

    def test_a_burst_is_shared_among_the_codewords(self) -> None:
        self.burst(bits=400, interleave=4)
        chart = self.chart("The symbols")
        hits = self.all(".hit", chart)
        self.assertEqual(len(hits), 40)
        self.assertEqual(self.texts(".value", chart), ["10: corrected"] * 4)
        # In the order of their places, neighbours on the lane are of different codewords.
        hits.sort(key=lambda hit: float(hit.get_attribute("x")))
        pattern = r"Symbol \d+ of codeword (\d) \| Position (\d+) on lane 0"
        named = [re.findall(pattern, self.tooltip(hit))[0] for hit in hits[:4]]
        self.assertEqual([position for _, position in named], list("0123"))
        self.assertEqual(sorted(codeword for codeword, _ in named), list("0123"))
        self.assertEqual(self.all(".arrow"), [])

    def test_a_replay_runs_down_the_page_from_the_loss_to_the_nak_to_the_flits(self) -> None:
        self.burst(bits=400, interleave=2)
        self.assertEqual(self.texts(".value", self.chart("The symbols")), ["20: uncorrectable"] * 2)
        chart = self.chart("Flits, ACKs and NAKs")

        def ends(selector: str) -> list[float]:
            arrow = self.one(selector, chart)
            return [float(arrow.get_attribute(name)) for name in ("x1", "y1", "x2", "y2")]

        for arrow in self.all(".arrow", chart):
            self.assertLess(float(arrow.get_attribute("y1")), float(arrow.get_attribute("y2")))
        nak, replay = ends(".arrow.nak"), ends(".arrow.replay")
        self.assertEqual((nak[0], nak[2]), (replay[2], replay[0]))
        self.assertLessEqual(nak[3], replay[1])
        labels = self.text(".label", chart)
        lost = re.findall(r"NAK (\d+)", labels)[0]
        self.assertRegex(labels, rf"flits {lost}-.* lost .*NAK {lost} .*replay {lost}-")

    def test_each_fault_can_be_chosen(self) -> None:
        self.check_page(self.make("run", SCENARIOS / "link/tour.yaml"))
        faults = self.texts("option", self.control("Fault"))
        self.assertGreaterEqual(len(faults), 5)
        for fault in faults:
            self.choose("Fault", fault)
            self.assertIn(f"'{fault}'", self.text(".title"))
            self.assertEqual(self.layout_faults(), [], fault)


class OtherRuns(BrowserTest):
    def test_a_failed_run_says_why_before_any_chart(self) -> None:
        scenario = "{faults: [{id: hit, kind: burst, bits: 2000}], expect: {faults: {hit: fec}}}"
        self.check_page(self.make("run", self.write("in.yaml", scenario), status=1))
        self.assertEqual(self.texts("h1 .badge"), ["failed"])
        self.assertIn("expected fec, got arq", self.text("article > :has(~ .tiles)"))

    def test_several_runs_share_a_report(self) -> None:
        mesh = self.write(
            "mesh.yaml",
            "{topology: {kind: mesh, gpus: 4}, phy: {fec: none},"
            " workload: {kind: collective, bytes: 1MiB}}",
        )
        others = ["fabric/two_racks", "link/silent_corruption", "protocols/pcie6_recovery"]
        self.check_page(self.make("run", mesh, *(SCENARIOS / f"{name}.yaml" for name in others)))
        self.assertEqual(len(self.all("h1")), 4)

    def test_576_gpus_have_a_cell_for_each_link(self) -> None:
        report = self.make("run", SCENARIOS / "jobs/eight_racks.yaml")
        self.check_page(report)
        cells = sum(path.get_attribute("d").count("M") for path in self.all("path.links"))
        self.assertEqual(cells, len(data_of(report)["result"]["runs"][0]["links"]))

    def test_many_faults_come_a_part_at_a_time(self) -> None:
        faults = [
            {
                "id": f"burst_{index}",
                "at": f"{index + 1}us",
                "kind": "burst",
                "bits": 40 * index + 9,
            }
            for index in range(60)
        ]
        scenario = json.dumps({"duration": "70us", "faults": faults})
        self.check_page(self.make("run", self.write("in.yaml", scenario)))
        self.choose("Faults", "41 to 60 of 60")
        self.assertEqual(self.texts(".x-tick", self.chart("Which layer"))[-1], "burst_59")


if __name__ == "__main__":
    unittest.main()
