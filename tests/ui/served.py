"""Starts weir ui in a scratch folder, and a browser to look at it."""

import os
import shutil

from recorded import Case
from selenium import webdriver
from selenium.webdriver.chrome.service import Service


class Served(Case):
    def serve(self, *arguments: str) -> str:
        """Return the page's address."""
        self.server = self.start("ui", *arguments)
        assert self.server.stdout
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.terminate)
        return str(self.server.stdout.readline()).strip()


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    switches = """headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync window-size=1200,800""".split()
    if os.geteuid() == 0:
        switches.append("no-sandbox")
    for switch in switches:
        options.add_argument(f"--{switch}")  # type: ignore[no-untyped-call]
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)
