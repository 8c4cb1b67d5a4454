"""What holds for every report: it can be read, it needs no network, and users' text stays text."""

import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from browser import PATIENCE_S, PROGRAM, SCENARIOS, BrowserTest, data_of, texts_of

MARKUP = "</script><!--<img src=x onerror=console.error(1)>&amp;]]>"
LONG_NAME = "a_name_with_no_place_to_break_" * 6


class TheChecks(BrowserTest):
    """Each check finds what it is meant to find, in a page that is spoiled on purpose."""

    def setUp(self) -> None:
        self.report = self.make("run", self.write("in.yaml", "faults: [{kind: burst, bits: 9}]"))
        self.open(self.report, 800)
        self.assertEqual(self.layout_faults(), [])

    def faults_with(self, html: str) -> list[str]:
        self.script("document.body.insertAdjacentHTML('beforeend', arguments[0])", html)
        found = self.layout_faults()
        self.script("document.body.lastElementChild.remove()")
        return found

    def test_find_spoiled_layouts(self) -> None:
        for html, fault in {
            '<p style="width: 3em; overflow: auto; white-space: pre">1.34e-19': "cut off: 1.34e-19",
            '<svg width="50" height="20"><text x="30" y="15">1e-15</text></svg>': "cut off: 1e-15",
            '<svg width="50" height="20"><text y="28">1e-15</text></svg>': "cut off: 1e-15",
            '<p style="width: 45px">1.34e-19': "broken number: 1.34e-19",
            '<svg><text y="20">one</text><text x="9" y="26">two</text></svg>': "overlap: one / two",
            '<p>one<span style="margin-left: -12px">two': "overlap: one / two",
            '<p style="width: 900px">wide': "too wide: 928 pixels",
            "<p>NaN ns": "no value: NaN ns",
            '<svg><path class="NaN"/></svg>': "no value: NaN",
        }.items():
            with self.subTest(html):
                self.assertIn(fault, self.faults_with(html))

    def test_find_a_block_that_is_not_shown(self) -> None:
        blocks = data_of(self.report)["result"]["runs"][0]["view"]["summary"]
        self.assertEqual(self.unshown(blocks), [])
        self.script("document.querySelector('.lead').hidden = true")
        lead = next(block["text"] for block in blocks if block["kind"] == "lead")
        self.assertEqual(self.unshown(blocks), [lead])

    def test_find_a_request_which_the_page_refuses(self) -> None:
        beside = self.write("beside.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
        self.driver.execute_async_script(
            "Object.assign(new Image(), {onerror: () => arguments[1](), src: arguments[0]})",
            beside.as_uri(),
        )
        self.assertIn("Content Security Policy", "".join(self.console()))


class UnknownParts(BrowserTest):
    def test_are_shown_all_the_same(self) -> None:
        report = self.make("sweep", self.write("in.yaml", "sweep: {}"))
        page = report.read_text()
        self.assertIn('"part":"points"', page)
        report.write_text(page.replace('"part":"points"', '"part":"novel"'))
        self.check_page(report)


class UsersText(BrowserTest):
    def check_text(self, report: Path, chart: str, role: str) -> None:
        self.check_page(report)
        self.assertIn(MARKUP, self.text("main"))
        self.assertEqual(self.all("img"), [])
        saved = self.saved_svg(self.chart(chart))
        self.assertIn(MARKUP, texts_of(saved, role))
        self.assertFalse([node for node in saved.iter() if node.tag.endswith(("img", "script"))])

    def test_in_a_run(self) -> None:
        faults = [
            {"id": MARKUP, "at": "2us", "kind": "burst", "bits": 2000},
            {"id": LONG_NAME, "at": "4us", "kind": "lane_down", "lane": 0},
        ]
        scenario = {
            "name": f"{MARKUP} {LONG_NAME}",
            "description": MARKUP,
            "duration": "300us",
            "faults": faults,
        }
        report = self.make("run", self.write("run.yaml", json.dumps(scenario)))
        self.check_text(report, "Flits, ACKs and NAKs", "title")
        self.assertIn(MARKUP, self.tooltip(self.one(".marker", self.chart("Which layer"))))

    def test_in_a_sweep(self) -> None:
        variants = {MARKUP: {"phy.fec.interleave": 1}, LONG_NAME: {"phy.fec.interleave": 2}}
        scenario = {"sweep": {"variants": variants, "over": {"phy.channel.ber": [1e-4, 1e-3]}}}
        report = self.make("sweep", self.write("sweep.yaml", json.dumps(scenario)))
        self.check_text(report, "Post-FEC BER", "legend")
        self.choose("Across", "variant")
        self.assertEqual(self.layout_faults(), [])

    def test_in_a_fit(self) -> None:
        dump = (
            f"FEC parameters for {MARKUP}:\nfec_symbol_err_0: 1000000\nfec_symbol_err_1: 900\n"
            "fec_symbol_err_2: 80\nfec_symbol_err_3: 7\nfec_symbol_err_4_to_15: 0\n"
        )
        self.check_text(self.make("fit", self.write("dump", dump)), "FEC histogram", "title")


def processor_seconds(pid: int) -> float:
    """Of a process and of its living children."""
    try:
        ticks = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return ticks / os.sysconf("SC_CLK_TCK") + sum(processor_seconds(int(one)) for one in children)


class Interrupted(BrowserTest):
    def check_interrupted(self, command: str, scenario: str) -> None:
        """Ctrl-C comes after a set amount of work, whatever the load."""
        report = self.new_report()
        arguments = [command, self.write("long.yaml", scenario), "--threads", "1", "--html", report]
        quiet = subprocess.DEVNULL
        with subprocess.Popen([PROGRAM, *arguments], stdout=quiet, stderr=quiet) as program:
            deadline = time.monotonic() + PATIENCE_S
            while program.poll() is None and time.monotonic() < deadline:
                if processor_seconds(program.pid) >= 1:
                    break
                time.sleep(0.02)
            program.send_signal(signal.SIGINT)
        self.assertEqual(program.returncode, 3)
        self.check_page(report)
        self.assertEqual(self.texts("h1 .badge"), ["interrupted"])

    def test_run(self) -> None:
        self.check_interrupted(
            "run",
            "{duration: 1d, fidelity: bit, phy: {channel: {ber: 1e-4}}, faults: ["
            "{at: 1us, kind: burst, bits: 2000}, {id: never, at: 1h, kind: link_down}]}",
        )

    def test_sweep_with_some_points(self) -> None:
        self.check_interrupted(
            "sweep",
            "{fidelity: bit, phy: {channel: {ber: 1e-4}},"
            " sweep: {method: simulate, over: {duration: [2us, 4us, 1d]}}}",
        )

    def test_sweep_with_no_point(self) -> None:
        self.check_interrupted(
            "sweep",
            "{duration: 1d, fidelity: bit, phy: {channel: {ber: 1e-4}}, sweep: {method: simulate}}",
        )

    def test_design(self) -> None:
        self.check_interrupted("design", (SCENARIOS / "design/optical.yaml").read_text())

    def test_campaign(self) -> None:
        self.check_interrupted("campaign", "campaign: {gpus: 32768, seeds: 1000, duration: 366d}")


if __name__ == "__main__":
    unittest.main()
