"""Makes reports with the program in $FAULTLINE, and reads them in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.ui import Select, WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
SCENARIOS = ROOT / "scenarios"
PROGRAM = str(Path(os.environ.get("FAULTLINE", ROOT / "build/faultline")).resolve())
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
WIDTHS = (1280, 800)
# No test waits this long unless it is about to fail.
PATIENCE_S = 100


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise RuntimeError(f"{name} is not on PATH; ./dev test installs it")
    return path


def start_chromium(folder: Path) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = find_program("chromium")
    for flag in (
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={folder / 'profile'}",
    ):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(find_program("chromedriver")), options=options)
    driver.set_script_timeout(PATIENCE_S)
    return driver


def plain(text: str) -> str:
    """With one plain space for any run of spaces, hard ones too."""
    return " ".join(text.split())


def data_of(report: Path) -> Any:
    found = re.search(r'<script id="data"[^>]*>(.*?)</script>', report.read_text(), re.S)
    assert found
    return json.loads(found[1])


def texts_of(svg: ElementTree.Element, role: str) -> str:
    return plain(" ".join(node.text or "" for node in svg.findall(f".//*[@class='{role}']")))


class BrowserTest(unittest.TestCase):
    """The tests of a class share a browser. Any message on its console fails a test."""

    folder: Path
    driver: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.driver = start_chromium(cls.folder)
        cls.addClassCleanup(cls.driver.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.console(), [])

    def console(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser")]

    @classmethod
    def write(cls, name: str, text: str) -> Path:
        (cls.folder / name).write_text(text)
        return cls.folder / name

    @classmethod
    def new_report(cls) -> Path:
        return Path(tempfile.mkdtemp(dir=cls.folder)) / "report.html"

    @classmethod
    def make(cls, *arguments: str | Path, status: int = 0) -> Path:
        report = cls.new_report()
        done = subprocess.run(
            [PROGRAM, *arguments, "--html", report], cwd=cls.folder, capture_output=True, text=True
        )
        assert done.returncode == status, f"exit status {done.returncode}: {done.stderr}"
        return report

    def script(self, source: str, *arguments: Any) -> Any:
        return self.driver.execute_script(source, *arguments)

    def settle(self) -> None:
        """Waits for the events of a resize or a toggle, which come before the next frame."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))"
        )

    def resize(self, width: int) -> None:
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False},
        )
        self.settle()

    def open(self, report: Path, width: int = WIDTHS[0]) -> None:
        self.driver.get("about:blank")
        self.resize(width)
        self.driver.get(report.as_uri())
        self.assertEqual(self.console(), [])
        self.assertEqual(len(self.all("footer")), 1)

    def unfold(self) -> None:
        self.script("for (const one of document.querySelectorAll('details')) one.open = true")
        self.settle()

    def all(self, selector: str, within: WebElement | None = None) -> list[WebElement]:
        return (within or self.driver).find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector: str, within: WebElement | None = None) -> WebElement:
        return (within or self.driver).find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str, within: WebElement | None = None) -> list[str]:
        found = self.script(
            "return [...(arguments[1] ?? document).querySelectorAll(arguments[0])]"
            ".map((node) => node.textContent)",
            selector,
            within,
        )
        return [plain(text) for text in found]

    def text(self, selector: str, within: WebElement | None = None) -> str:
        return " ".join(self.texts(selector, within))

    def rows(self, within: WebElement) -> list[list[str]]:
        """Those of the first piece of a table."""
        found = self.script(
            "return [...arguments[0].querySelector('tbody').rows]"
            ".map((row) => [...row.cells].map((cell) => cell.textContent))",
            within,
        )
        return [[plain(cell) for cell in row] for row in found]

    def chart(self, start_of_title: str) -> WebElement:
        return self.one(f"figure:has(svg[aria-label^='{start_of_title}'])")

    def control(self, label: str, within: WebElement | None = None) -> WebElement:
        path = f".//label[normalize-space(text())='{label}']/*"
        return (within or self.one("main")).find_element(By.XPATH, path)

    def choose(self, label: str, option: str, within: WebElement | None = None) -> None:
        Select(self.control(label, within)).select_by_visible_text(option)

    def enter(self, label: str, text: str, within: WebElement | None = None) -> None:
        self.control(label, within).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def press(self, label: str, within: WebElement) -> None:
        within.find_element(By.XPATH, f".//button[text()='{label}']").click()

    def point_at(self, mark: WebElement) -> ActionChains:
        x, y = self.script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "const {x, y, width, height} = arguments[0].getBoundingClientRect();"
            "return [Math.round(x + width / 2), Math.round(y + height / 2)]",
            mark,
        )
        self.settle()
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def tooltip(self, mark: WebElement) -> str:
        self.point_at(mark).perform()
        self.settle()
        return " | ".join(self.texts("#tooltip p"))

    def save(self, chart: WebElement, kind: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
        )
        self.press(f"Save {kind.upper()}", chart)

        def saved(_: object) -> Path | None:
            return next((path for path in folder.glob(f"*.{kind}") if path.stat().st_size), None)

        return WebDriverWait(self.driver, PATIENCE_S, poll_frequency=0.02).until(saved)

    def saved_svg(self, chart: WebElement) -> ElementTree.Element:
        return ElementTree.parse(self.save(chart, "svg")).getroot()

    def layout_faults(self) -> list[str]:
        return self.script(LAYOUT_FAULTS + "return layoutFaults();")

    def unshown(self, blocks: list[Any]) -> list[str]:
        """The texts of the terminal's blocks that are not shown, on any page of a table."""
        shown = self.script("""
            const texts = [];
            const read = (block) => {
              for (const node of [block, ...block.querySelectorAll('td, th')])
                texts.push(node.textContent.replace(/^Warning: /, ''));
            };
            for (const block of document.querySelectorAll('[data-part]')) {
              if (!block.checkVisibility()) continue;
              read(block);
              const next = block.querySelector('.buttons button + button');
              while (next && !next.disabled) next.click(), read(block);
            }
            return texts;""")
        wanted = []
        for block in blocks:
            wanted += [block.get("text", ""), *block.get("titles", [])]
            wanted += [cell for row in block.get("rows", []) for cell in row]
        return sorted(set(wanted) - set(shown) - {""})

    def check_page(self, report: Path, blocks: list[Any] | None = None) -> None:
        """What every report must do, at both widths. It stays open at the narrower one."""
        data = data_of(report)
        views = [run["view"] for run in data["result"].get("runs", [data])]
        if blocks is None:
            blocks = [block for view in views for block in view["summary"]]
        self.assertTrue(blocks)
        self.open(report)
        self.unfold()
        for width in WIDTHS:
            self.resize(width)
            self.assertEqual(self.layout_faults(), [], f"at {width} pixels")
        self.assertEqual(self.unshown(blocks), [])
        self.assertEqual(self.script("return performance.getEntriesByType('resource')"), [])
