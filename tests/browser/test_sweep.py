"""The reports of sweeps."""

import base64
import re
import struct
import unittest
from pathlib import Path

from browser import SCENARIOS, BrowserTest, data_of, texts_of

CODES = ["RS(544,514)", "RS(528,514)", "RS(272,258)"]
COLOURS_OF_IMAGE = """
    const image = Object.assign(new Image(), {src: arguments[0]});
    image.decode().then(() => {
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const {buffer} = context.getImageData(0, 0, image.width, image.height).data;
      const bytesOf = (pixel) => [...new Uint8Array(Uint32Array.of(pixel).buffer, 0, 3)];
      arguments[1]([...new Set(new Uint32Array(buffer))].map((pixel) =>
        '#' + bytesOf(pixel).map((byte) => byte.toString(16).padStart(2, '0')).join('')));
    });"""


class Waterfalls(BrowserTest):
    report: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.report = cls.make("sweep", SCENARIOS / "studies/codes_bursts.yaml")

    def setUp(self) -> None:
        self.open(self.report)
        self.ber = self.chart("Post-FEC BER")

    def decades(self) -> list[int]:
        return [int(tick.partition("e")[2] or 0) for tick in self.texts(".y-tick", self.ber)]

    def test_page(self) -> None:
        self.check_page(self.report)

    def test_a_saved_svg_stands_alone(self) -> None:
        svg = self.saved_svg(self.ber)
        self.assertEqual(texts_of(svg, "title"), "Post-FEC BER against channel BER")
        self.assertEqual(texts_of(svg, "y-title"), "Post-FEC BER")
        self.assertEqual(texts_of(svg, "x-title"), "Channel BER Channel BER")
        self.assertEqual(texts_of(svg, "panel-title"), "Interleave 1 Interleave 4")
        self.assertEqual(texts_of(svg, "legend"), " ".join([*CODES, "target 1e-15"]))
        self.assertIn("212.5", texts_of(svg, "conditions"))
        self.assertIn("0.75", texts_of(svg, "conditions"))
        self.assertIn("RS(528,514): meets 1e-15 at 3.49e-5", texts_of(svg, "crossing-text"))

    def test_a_saved_png_is_the_svg_at_twice_its_size(self) -> None:
        svg = self.saved_svg(self.ber)
        png = self.save(self.ber, "png").read_bytes()
        self.assertEqual(png[:4], b"\x89PNG")
        size = tuple(2 * int(svg.attrib[side]) for side in ("width", "height"))
        self.assertEqual(struct.unpack(">II", png[16:24]), size)
        colours = self.driver.execute_async_script(
            COLOURS_OF_IMAGE, "data:image/png;base64," + base64.b64encode(png).decode()
        )
        wanted = {curve.get("stroke") for curve in svg.findall(".//*[@class='curve']")}
        self.assertLessEqual({"#ffffff", *wanted}, set(colours))

    def test_curves_differ_without_their_colour(self) -> None:
        svg = self.saved_svg(self.ber)
        for role, trait in (("curve", "stroke-dasharray"), ("marker", "d")):
            marks = svg.findall(f".//*[@class='{role}']")
            self.assertEqual(len({mark.get(trait) for mark in marks}), len(CODES), role)

    def test_the_axis_keeps_to_the_decades_that_matter(self) -> None:
        self.assertTrue(-22 <= min(self.decades()) <= -17)
        self.assertRegex(self.text(".note", self.ber), r"Below the axis: \d+ points")
        self.control("Whole range", self.ber).click()
        self.assertLessEqual(min(self.decades()), -40)
        self.assertNotIn("Below the axis", self.text(".note", self.ber))

    def test_the_crossings_of_the_target_are_the_programs(self) -> None:
        crossings = data_of(self.report)["result"]["crossings"]
        wanted = sorted(float(f"{one['at']:.3g}") for one in crossings if one["at"])
        said = self.text(".crossing-text", self.ber)
        self.assertEqual(sorted(map(float, re.findall(r"meets 1e-15 at (\S+)", said))), wanted)
        self.assertEqual(len(self.all(".crossing", self.ber)), len(wanted))
        self.assertEqual(said.count("stays above 1e-15"), len(crossings) - len(wanted))

    def test_a_typed_level_is_met_near_where_the_program_finds_it(self) -> None:
        self.enter("Level", "1e-9", self.ber)
        estimates = re.findall(
            r"(RS\S+): meets 1e-9 near (\S+), between (\S+) and (\S+)",
            self.text(".crossing-text", self.ber),
        )
        scenario = SCENARIOS / "studies/codes_bursts.yaml"
        other = self.make("sweep", scenario, "--set", "sweep.targets.post_fec_ber=1e-9")
        roots = [one for one in data_of(other)["result"]["crossings"] if one["at"]]
        roots.sort(key=lambda one: one["params"]["phy.fec.interleave"])
        self.assertEqual(len(roots), 5)
        for (code, near, *between), root in zip(estimates, roots, strict=True):
            self.assertEqual(code, root["params"]["variant"])
            self.assertEqual([float(end) for end in between], root["between"])
            self.assertTrue(1 / 2 < float(near) / root["at"] < 2, (near, root))
        self.assertEqual(self.layout_faults(), [])

    def test_the_level_can_be_dragged(self) -> None:
        line = self.one(".level", self.ber)
        self.point_at(line).click_and_hold().move_by_offset(0, -60).release().perform()
        level = self.control("Level", self.ber).get_attribute("value")
        self.assertTrue(1e-13 < float(level) < 1e-10, level)
        self.assertIn(f"meets {level} near", self.text(".crossing-text", self.ber))

    def test_a_level_that_is_no_number_is_refused(self) -> None:
        for text in ("low", "-1", "0", "NaN"):
            self.enter("Level", text, self.ber)
            self.assertEqual(len(self.all("input:invalid", self.ber)), 1, text)
            self.assertEqual(self.layout_faults(), [])

    def test_a_tooltip_names_the_point_and_its_value(self) -> None:
        self.assertEqual(
            self.tooltip(self.one(".marker", self.ber)),
            "RS(544,514), Interleave 1, channel BER 1e-08 | Post-FEC BER: 1.49e-16",
        )

    def test_a_bound_is_drawn_and_rounded_as_one(self) -> None:
        self.assertEqual(self.all(".bound", self.ber), [])
        fit = self.chart("Undetected errors of one link")
        self.assertIn("upper bound", self.text(".legend", fit))
        hollow = self.all(".bound + .marker[fill='#fff']", fit)
        self.assertEqual(len(hollow), len(self.all(".marker", fit)))
        self.control("Whole range", fit).click()
        # It is 1.341e-19.
        self.assertIn("< 1.35e-19 FIT", self.tooltip(self.one(".marker", fit)))

    def test_the_keys_can_change_roles(self) -> None:
        self.choose("Panels", "variant")
        chart = self.chart("Post-FEC BER")
        self.assertEqual(self.texts(".panel-title", chart), CODES)
        self.assertEqual(self.texts(".legend", chart)[:2], ["interleave 1", "interleave 4"])
        self.assertEqual(self.layout_faults(), [])


class OtherSweeps(BrowserTest):
    def sweep(self, scenario: str, status: int = 0) -> None:
        self.check_page(self.make("sweep", self.write("in.yaml", scenario), status=status))

    def test_samples_have_intervals_and_what_was_never_seen_is_a_bound(self) -> None:
        self.sweep(
            "sweep: {method: monte_carlo, stop: {codewords: 20000},"
            " over: {phy.channel.ber: [1e-5, 1.5e-3, 2e-3]}}"
        )
        chart = self.chart("Codeword error ratio")
        unseen, seen, _ = self.all(".marker", chart)
        self.assertRegex(self.tooltip(unseen), r"ratio: < \S+$")
        self.assertRegex(self.tooltip(seen), r"ratio: \S+ \(95%: \S+ to \S+\)$")
        self.assertEqual(len(self.all("g .interval", chart)), 2)
        self.enter("Level", "1e-9", chart)
        self.assertEqual(self.text(".crossing-text", chart), "Stays above 1e-9 where it is known")

    def test_a_whole_number_is_not_interpolated(self) -> None:
        self.sweep(
            "{phy: {channel: {model: dfe, ber: 1e-5, propagation: 0.75}},"
            " sweep: {over: {phy.fec.interleave: [1, 2, 4]}, targets: {post_fec_ber: 1e-15}}}"
        )
        said = self.text(".crossing-text", self.chart("Post-FEC BER"))
        self.assertEqual(said, "Meets 1e-15 between 1 and 2")

    def test_a_fourth_key_is_held_at_a_value_that_the_chart_names(self) -> None:
        self.sweep(
            "{phy: {channel: {model: dfe, propagation: 0.75}}, sweep: {over: {"
            " phy.length: [2m, 30m], phy.precoding: [false, true], phy.fec.interleave: [1, 2, 4],"
            " phy.channel.ber: [1e-6, 1e-5, 1e-4, 1e-3]}}}"
        )
        near = self.tooltip(self.one(".marker", self.chart("Mean latency")))
        self.choose("Cable length", "30m")
        self.assertIn("For cable length 30m.", self.text(".note", self.chart("Mean latency")))
        far = self.tooltip(self.one(".marker", self.chart("Mean latency")))
        near_ns, far_ns = (float(re.findall(r"([\d.]+) ns", tip)[0]) for tip in (near, far))
        self.assertAlmostEqual(far_ns - near_ns, 28 * 5, delta=1)

    def test_a_sweep_that_fails_says_so(self) -> None:
        self.sweep(
            "sweep: {over: {phy.channel.ber: [1e-4, 1e-3]}, require: {post_fec_ber: {max: 1e-12}}}",
            status=1,
        )
        self.assertEqual(self.texts("h1 .badge"), ["failed"])

    def test_too_many_curves_are_thinned_from_the_first_to_the_last(self) -> None:
        self.sweep(
            "sweep: {over: {phy.length: {from: 1m, to: 20m, step: 1m},"
            " phy.channel.ber: {from: 1e-4, to: 1e-3, points: 21}}}"
        )
        chart = self.chart("Mean latency")
        curves = self.texts(".legend", chart)
        self.assertEqual(len(curves), 12)
        self.assertRegex(" ".join(curves), r"^cable length 1 ?m .* 20 ?m$")
        self.assertIn("Only 12 of the 20 values of cable length", self.text(".note", chart))
        self.assertIn("On top of each other", self.text(".note", self.chart("Post-FEC BER")))

    def test_a_link_with_no_errors(self) -> None:
        self.sweep("{phy: {channel: {ber: 0}}, sweep: {over: {phy.lanes: [1, 2]}}}")

    def test_variants_of_a_job(self) -> None:
        self.check_page(self.make("sweep", SCENARIOS / "studies/mesh_or_switch.yaml"))
        self.assertEqual(
            self.texts(".x-tick", self.chart("Time in collectives")), ["switches", "mesh"]
        )


if __name__ == "__main__":
    unittest.main()
