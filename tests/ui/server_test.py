"""Who may use the server of weir ui, and how it ends."""

import json
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from served import Served

ENDLESS = """
weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 1000000000000000}
      - {name: none, type: filter, where: n < 0}
      - {name: write, type: flat_file_destination, path: out.csv}
"""
EXECUTIONS = "api/packages/0/executions"


class Server(Served):
    def setUp(self):
        super().setUp()
        self.write("package.yaml", ENDLESS)
        self.write("other.env.yaml", "parameters: {}")
        self.url = urlsplit(self.serve())
        self.origin = f"http://{self.url.netloc}"

    def ask(self, path, body=None, root=None, **headers):
        connection = HTTPConnection(self.url.netloc)
        self.addCleanup(connection.close)
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, (root or self.url.path) + path, text, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def test_it_finds_the_packages_of_its_folder(self):
        self.assertEqual(self.ask("api/packages"), (200, '["package.yaml"]'))

    def test_it_serves_no_file_of_its_folder(self):
        self.assertEqual(self.ask("package.yaml")[0], 404)

    def test_it_listens_on_loopback_alone(self):
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        port = f":{self.url.port:04X}"
        listening = [cells[1] for cells in sockets if cells[3] == "0A" and cells[1].endswith(port)]
        self.assertEqual(listening, ["0100007F" + port])

    def test_it_needs_the_token(self):
        for root in "/", f"/{'0' * 32}/", self.url.path[:-2] + "/":
            for path in "", "api/packages":
                self.assertEqual(self.ask(path, root=root)[0], 403)
        self.assertNotEqual(urlsplit(self.serve()).path, self.url.path)

    def test_it_checks_host_and_origin(self):
        self.assertEqual(self.ask("", Host=f"localhost:{self.url.port}")[0], 200)
        self.assertEqual(self.ask("", Host=f"other.invalid:{self.url.port}")[0], 403)
        self.assertEqual(self.ask("", Origin="http://other.invalid")[0], 403)
        for headers in {}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}:
            self.assertEqual(self.ask(EXECUTIONS, {"taps": []}, **headers)[0], 403)
        self.assertEqual(self.listed(), [])

    def test_a_bad_tap_starts_nothing(self):
        tap = {"task": "flow", "output": "count", "max_rows": 1}
        for change in {"output": "--file=x"}, {"max_rows": -1}, {"filter": "n >"}, {"task": ""}:
            status, text = self.ask(EXECUTIONS, {"taps": [tap | change]}, Origin=self.origin)
            self.assertEqual(status, 400, change)
            self.assertTrue(json.loads(text)["error"])
        self.assertEqual([run for run in self.listed() if run["started"]], [])

    def test_it_keeps_to_its_own_packages(self):
        self.write("another.yaml", ENDLESS)
        execution = self.weir("execution", "create", "another.yaml")
        status, text = self.ask(f"{EXECUTIONS}/{execution}")
        self.assertEqual(status, 400)
        self.assertIn("another package", text)

    def test_its_end_cancels_the_runs_that_it_started(self):
        execution = json.loads(self.ask(EXECUTIONS, {"taps": []}, Origin=self.origin)[1])
        self.wait_until(lambda: self.show(execution)["tasks"])
        self.server.terminate()
        self.finish(self.server)
        self.assertEqual(self.show(execution)["status"], "cancelled")
        self.assertEqual(list(self.folder.glob("*out*")), [])

    def test_a_port_that_is_taken_is_refused(self):
        self.refuses("cannot listen on port", "ui", "--port", str(self.url.port))
