"""The page of weir ui, in Chromium. WEIR_SCREENSHOTS may name a folder for pictures of it."""

import os

from selenium.webdriver.common.by import By
from served import Served, open_browser
from server_test import ENDLESS

LOAD = "each_file/one_file/load"
DELAY = "delay_validation: true"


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

    def tap(self, path, where=""):
        self.click(f'[data-path="{path}"] rect')
        self.browser.find_element(By.NAME, "filter").send_keys(where)
        self.click("#add-tap")

    def photograph(self, name):
        if folder := os.environ.get("WEIR_SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def test_a_cross_goes_when_validation_is_delayed_and_a_tap_shows_its_rows(self):
        self.copy_example("daily_load")
        good = self.read("package.yaml")
        self.write("package.yaml", good.replace(DELAY, ""))
        self.browser.get(self.serve())
        self.sees(f'[data-name="{LOAD}:write"] > .cross', "line 43: ")
        self.sees("#faults", "sales")
        self.assertEqual(self.texts(".delayed"), [])
        self.photograph("broken")

        self.write("package.yaml", good)
        self.sees('.delayed[data-name="each_file/one_file"]', "delayed validation")
        self.assertEqual(self.texts(".cross"), [])

        self.tap(f"{LOAD}:read.error")
        self.sees("#planned-taps", "read.error")
        self.click("#run")
        self.sees("#execution h2", "succeeded")
        self.sees("#tapped td", "'three' is not a valid int32")
        self.assertEqual(self.texts("#tapped td")[:4], ["5", "2026-03-03", "Whisk", "three"])
        self.sees(f'[data-path="{LOAD}:priced"] text', "5 rows")
        self.assertEqual(len(self.texts("#execution .bar")), 5)
        self.photograph("tapped")

        # A tap is for one run, and the history keeps its rows.
        self.weir("run", "package.yaml")
        self.wait_until(lambda: len(self.texts(".trend rect")) == 2)
        self.click("#history tr:nth-child(2)")
        self.wait_until(lambda: not self.texts("#tapped td"))
        self.click("#history tr:nth-child(3)")
        self.sees("#tapped td", "Whisk")

    def test_a_running_flow_is_counted_tapped_and_stopped(self):
        self.write("package.yaml", ENDLESS)
        self.browser.get(self.serve())
        self.click("#run")
        count = '[data-path="flow:count"] text'
        self.sees(count, ",")
        first = self.texts(count)
        self.wait_until(lambda: self.texts(count) != first)
        self.tap("flow:count", "n % 10 == 7")
        self.sees("#tapped h2", "1,000 rows")
        self.assertEqual({text[-1] for text in self.texts("#tapped td")}, {"7"})
        self.click("#stop")
        self.sees("#execution h2", "cancelled")

    def test_users_text_stays_text(self):
        markup = "<img src=x onerror=alert(1)>"
        self.write("in.csv", f'{markup}\n"{markup},\n=1"\n')
        self.write("package.yaml", f"""
weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - {{name: read, type: flat_file_source, path: in.csv, columns: {{"{markup}": string}}}}
      - {{name: write, type: flat_file_destination, path: out.csv}}
  - {{name: end, type: assert, that: 1 == 2, message: "{markup}"}}
""")
        self.browser.get(self.serve())
        self.tap("flow:read")
        self.sees("#planned-taps", "flow:read")
        self.click("#run")
        self.sees("#execution .fault", markup)
        self.sees("#tapped td", f"{markup},\n=1")
        self.assertEqual(self.texts("#tapped th"), [markup])
        self.assertEqual(self.texts("img"), [])
        fetched = self.browser.execute_script(
            "return performance.getEntriesByType('resource').map(entry => entry.name)")
        self.assertTrue(all(url.startswith(self.browser.current_url) for url in fetched), fetched)

    def test_broken_yaml_is_shown_and_mended(self):
        self.write("package.yaml", "weir: 1\ntasks: [\n")
        self.browser.get(self.serve())
        self.sees("#faults .fault", "package.yaml line")
        self.click("#run")
        self.sees("#problem", "error")
        self.write("package.yaml", ENDLESS)
        self.sees('[data-name="flow:count"]')
        self.assertEqual(self.texts(".fault"), [])

    def test_a_closed_box_shows_the_cross_of_its_contents(self):
        self.copy_example("daily_load")
        self.write("package.yaml", self.read("package.yaml").replace(DELAY, ""))
        self.browser.get(self.serve())
        self.click('[data-name="each_file"] > .toggle')
        self.sees('[data-name="each_file"] > .cross', "line 43: ")
        self.assertEqual(len(self.texts(".box")), 2)

    def test_the_star_schema_is_drawn(self):
        self.copy_example("star_schema")
        self.browser.get(self.serve())
        self.sees(".component", "slowly_changing_dimension")
        self.photograph("star_schema")
