"""The page of weir ui, in Chromium. WEIR_SCREENSHOTS may name a folder for pictures of it."""

import os

from selenium.webdriver.common.by import By
from served import Served, open_browser
from server_test import ENDLESS

PACKAGE = """weir: 1
name: <i>sales
tasks:
  - {name: fetch, type: file_system, operation: copy, source: drop.csv, destination: <i>.csv}
  - name: load
    type: data_flow
    components:
      - {name: read, type: flat_file_source, path: <i>.csv, columns: {id: int64, <i>: string}}
      - {name: write, type: flat_file_destination, path: out.csv}
"""


class Page(Served):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.get("about:blank")
        # A fetch that the server refuses is logged too, and is no fault of the page's.
        entries = self.browser.get_log("browser")
        self.assertEqual([entry for entry in entries if entry["source"] != "network"], [])

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def sees(self, selector, words=""):
        self.wait_until(lambda: any(words in text for text in self.texts(selector)))

    def click(self, selector):
        self.sees(selector)
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def tap(self, output, where, rows):
        self.click("#tab-flow")
        self.click(f'[data-path="{output}"] .pill')
        self.sees("#tap-filter")
        self.browser.find_element(By.ID, "tap-filter").send_keys(where)
        self.browser.find_element(By.ID, "tap-limit").clear()
        self.browser.find_element(By.ID, "tap-limit").send_keys(f"{rows}\n")
        self.sees("#plan")

    def photograph(self, name):
        if folder := os.environ.get("WEIR_SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def test_a_cross_goes_when_validation_is_delayed_and_a_tap_shows_its_rows(self):
        self.write("package.yaml", PACKAGE)
        self.write("drop.csv", 'id,<i>\n1,a\n2,"<i>b,\n""c""</i>"\n3,\n4,d\n')
        url = self.serve()
        self.browser.get(url)
        self.sees('.card[data-name="load"] .icon.error')
        self.sees(".card .problem", "Line 8")
        self.sees("#panel", "<i>.csv")
        self.assertEqual((self.texts("h1"), self.texts("i")), (["<i>sales"], []))
        self.photograph("broken")

        self.write("package.yaml", PACKAGE + "    delay_validation: true\n")
        self.sees('.card[data-name="load"] .icon.delayed')
        self.assertEqual(self.texts(".icon.error"), [])

        self.tap("read", "-id < -1", 2)
        self.click("#run")
        self.sees("#run-status", "succeeded")
        self.sees("#rows td", "NULL")
        self.assertEqual(self.texts("#rows th, #rows td"),
                         ["id", "<i>", "2", '<i>b,\n"c"</i>', "3", "NULL"])
        self.assertEqual(self.texts("i"), [])
        self.sees('[data-path="read"] text', "4 rows")
        self.assertEqual((self.home / "ui-taps").stat().st_mode & 0o777, 0o700)

        for view in "timeline", "trends":
            self.click(f"#tab-{view}")
            self.sees(f'[data-key="{view}"] [data-name="load"] .bar.succeeded')
            self.photograph(view)
        script = "return performance.getEntriesByType('resource').map(entry => entry.name)"
        self.assertEqual({name[:len(url)] for name in self.browser.execute_script(script)}, {url})

    def test_a_running_flow_is_counted_tapped_and_stopped(self):
        self.write("package.yaml", ENDLESS)
        self.browser.get(self.serve())
        self.click("#tab-flow")
        self.click("#run")
        count = '[data-path="count"] text'
        self.sees(count, "rows")
        first = self.texts(count)
        self.wait_until(lambda: self.texts(count) != first)
        self.tap("count", "n % 10 == 7", 20)
        self.wait_until(lambda: [text[-1] for text in self.texts("#rows td")] == ["7"] * 20)
        self.click("#stop")
        self.sees("#run-status", "cancelled")

    def test_broken_yaml_is_shown_and_mended(self):
        self.write("package.yaml", "weir: 1\ntasks: [\n")
        self.browser.get(self.serve())
        self.sees("#panel td", "package.yaml:")
        self.write("package.yaml", ENDLESS)
        self.sees('.card[data-name="flow"]')
        self.sees("#validity", "Valid")

    def test_failures_handlers_and_given_values(self):
        self.write("package.yaml", """weir: 1
parameters: {word: {type: string}, place: {type: string}, key: {type: string, sensitive: true}}
handlers:
  on_failure:
    - {name: alarm, type: log, message: alarm}
tasks:
  - {name: check, type: assert, that: 1 == 2, message: "${{ word }} ${{ place }} ${{ key }}"}
  - {name: mend, type: log, message: mended, after: [{task: check, result: failure}]}
  - {name: tidy, type: log, message: tidied, after: [{task: check, result: completion}]}
""")
        self.write("test.yaml", "parameters: {place: there}")
        self.browser.get(self.serve("-p", "word=<i>hi", "-p", "key=s3cret", "--env", "test.yaml"))
        self.sees(".card.handler")
        self.sees(".caption.failure")
        self.click("#run")
        self.sees("#panel td", "<i>hi there ***")
        self.assertNotIn("s3cret", self.browser.page_source)
        self.photograph("failed")

    def test_a_package_of_hundreds_of_tasks_is_drawn(self):
        tasks = "".join(f"  - {{name: t{i}, type: log, message: hi}}\n" for i in range(500))
        self.write("package.yaml", f"weir: 1\ntasks:\n{tasks}")
        self.browser.get(self.serve())
        self.sees('.card[data-name="t499"]')
