"""The reports of campaigns."""

import unittest

from browser import SCENARIOS, BrowserTest, data_of, texts_of


class Campaigns(BrowserTest):
    def test_a_layers_worth_has_a_baseline_and_a_reason(self) -> None:
        report = self.make("campaign", SCENARIOS / "campaigns/ntp_paper.yaml")
        self.check_page(report)
        self.assertNotIn("time saving", self.text("main"))
        policies = data_of(report)["result"]["policies"]
        chart = self.chart("What each layer is worth")
        svg = self.saved_svg(chart)
        baselines = [f"{name}: baseline {one['goodput']:.1%}" for name, one in policies.items()]
        self.assertEqual(texts_of(svg, "panel-title"), " ".join(baselines))
        self.assertIn("parity", texts_of(svg, "note"))
        changes = [
            round(100 * (without - one["goodput"]), 1)
            for one in policies.values()
            for without in one["goodput_without"].values()
        ]
        written = texts_of(svg, "value").replace("\N{MINUS SIGN}", "-").split()
        self.assertEqual([float(text) for text in written], changes)
        tip = self.tooltip(self.one(".bar", chart))
        self.assertRegex(tip, r"^restart, with this layer off: FEC \| Goodput: \S+ \(95%: ")

    def test_upkeep(self) -> None:
        small = ["--set", "campaign.seeds=2", "--set", "campaign.duration=5d"]
        self.check_page(self.make("campaign", SCENARIOS / "campaigns/upkeep.yaml", *small))
        self.assertIn("Monitor", self.texts(".y-tick", self.chart("What each layer is worth")))

    def test_a_trace(self) -> None:
        self.check_page(self.make("campaign", SCENARIOS / "campaigns/from_a_trace.yaml"))

    def test_a_sweep_has_a_curve_for_each_policy(self) -> None:
        scenario = (
            "{campaign: {layers_off: false, policies: [restart, ntp]},"
            " sweep: {over: {campaign.failed_fraction: [0.001, 0.002]}}}"
        )
        report = self.make("campaign", self.write("swept.yaml", scenario))
        self.check_page(report)
        chart = self.chart("Goodput against")
        self.assertEqual(
            self.texts(".legend", chart), ["policy restart", "policy ntp", "95% interval"]
        )
        tip = self.tooltip(self.all(".marker", chart)[-1])
        self.assertRegex(tip, r"^policy ntp, .*0\.002 \|")
        wanted = 100 * data_of(report)["result"]["points"][-1]["policies"]["ntp"]["goodput"]
        self.assertAlmostEqual(float(tip.split("Goodput: ")[1].split("%")[0]), wanted, delta=0.06)


if __name__ == "__main__":
    unittest.main()
