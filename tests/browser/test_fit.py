"""The reports of fits."""

import unittest

from browser import ROOT, BrowserTest, data_of, texts_of

DUMPS = ROOT / "tests/fixtures/counters"
# A real port, from a test fixture of github.com/yuuki/rdma_exporter.
CONNECTX_7 = [22858119037881, 65755507, 7970, 177, 64, 2, 1, 1, 3]


def csv_of(counts: list[int]) -> str:
    return "".join(f"{index},{count}\n" for index, count in enumerate([*counts, *[0] * 16][:16]))


class Fits(BrowserTest):
    def test_a_poor_fit_is_called_so_in_words(self) -> None:
        dump = self.write("real.csv", csv_of(CONNECTX_7))
        self.check_page(self.make("fit", dump, "--interleave", "2"))
        self.assertIn("misses its counts", self.text(".warning:has(~ figure)"))
        chart = self.chart("FEC histogram")
        svg = self.saved_svg(chart)
        self.assertIn("The fit is poor", texts_of(svg, "note"))
        self.assertIn("3.6e-19", texts_of(svg, "note"))
        self.assertIn("interleave of 2", texts_of(svg, "conditions"))
        tip = self.tooltip(self.all(".bar", chart)[3])
        self.assertEqual(tip, "Bad symbols: 3 | Observed: 177 | Fitted: 182")

    def test_a_good_fit_is_not(self) -> None:
        self.check_page(self.make("fit", DUMPS / "mlxlink_quad.txt"))
        self.assertEqual(self.all(".warning"), [])
        self.assertNotIn("poor", self.text(".note"))

    def test_too_few_errors_predict_nothing(self) -> None:
        dump = self.write("quiet.csv", csv_of([10**9, 5]))
        self.check_page(self.make("fit", dump, "--code", "544,514,10"))
        self.assertIn("There is no prediction", self.text(".note", self.chart("FEC histogram")))
        self.assertNotIn("predicted", self.texts(".legend"))

    def test_both_codes_are_drawn_if_the_dump_names_neither(self) -> None:
        self.check_page(self.make("fit", DUMPS / "sonic_kr4.txt"))
        codes = sorted(title.split()[-1] for title in self.texts(".title"))
        self.assertEqual(codes, ["RS(528,514)", "RS(544,514)"])

    def test_a_fleet_shows_every_port_on_demand(self) -> None:
        made = [
            self.write(
                f"switch{index}.csv", csv_of([10**12, 10**6 * index, 900 * index, 7 * index])
            )
            for index in range(1, 22)
        ]
        real = [DUMPS / name for name in ("junos.txt", "portstat.json", "ethtool_per_lane.txt")]
        report = self.make("fit", *made, *real, self.write("broken", "nothing"), status=2)
        data = data_of(report)
        ports, blocks = data["result"]["ports"], data["view"]["summary"]
        self.check_page(report, [one for one in blocks if not one["part"].startswith("port:")])
        ranking = self.chart(f"The 24 worst of {len(ports)} ports")
        worst = min(ports, key=lambda port: port["rank"])
        tip = self.tooltip(self.one(".marker", ranking))
        self.assertIn(f"{worst['file'].rpartition('/')[2]}, {worst['name']}", tip)
        options = self.all("option", self.control("Port"))
        for index, port in enumerate(ports):
            options[port["rank"] - 1].click()
            own = [one for one in blocks if one["part"] == f"port:{index}"]
            self.assertTrue(own)
            self.assertEqual(self.unshown(own), [])
            if index >= len(made):
                self.assertEqual(self.layout_faults(), [])


if __name__ == "__main__":
    unittest.main()
