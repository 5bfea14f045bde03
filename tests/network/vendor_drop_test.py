import email
import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing

import servers
from aiosmtpd.controller import Controller
from flows import Flows


def orders(number):
    return f"id,item,price\n{number},pen,1\n"


class VendorDrop(Flows):
    async def handle_DATA(self, server, session, envelope):
        self.subject = email.message_from_bytes(envelope.content)["Subject"]
        return "250 OK"

    def setUp(self):
        super().setUp()
        self.copy_example("vendor_drop")
        self.site = self.enterContext(servers.scratch())
        port = self.enterContext(servers.sshd(self.site))
        mail = Controller(self, "127.0.0.1", servers.free_port())
        mail.start()
        self.addCleanup(mail.stop)
        parameters = {
            "vendor": f"sftp://127.0.0.1:{port}{self.site}/files",
            "vendor_user": servers.USER.pw_name,
            "private_key": f"{self.site}/client",
            "known_hosts": f"{self.site}/host.known",
            "mail_server": f"smtp://127.0.0.1:{mail.port}",
            "mail_tls": "none",
        }
        self.write("test.env.yaml", json.dumps({"parameters": parameters}))

    def drop(self, name, files):
        with zipfile.ZipFile(self.site / "files" / name, "w") as archive:
            for inner, text in files.items():
                archive.writestr(zipfile.ZipInfo(inner), text)

    def load(self, summary, ids):
        self.weir("run", "package.yaml", "--env", "test.env.yaml")
        self.assertIn(summary, self.subject)
        self.assertEqual(os.listdir(self.site / "files"), [])
        self.assertEqual([*self.folder.glob("inbox/*"), *self.folder.glob("unpacked/*")], [])
        with closing(sqlite3.connect(self.folder / "warehouse.db")) as database:
            self.assertEqual(sorted(id for id, in database.execute("select id from orders")), ids)

    def test_the_samples(self):
        for day in (self.folder / "samples").iterdir():
            self.drop(f"{day.stem}.zip", {day.name: day.read_text()})
        self.load("2 loaded, 1 quarantined", [1, 2, 5])
        self.load("0 loaded, 0 quarantined", [1, 2, 5])
        self.assertEqual(
            [len(list(self.folder.glob(f"{name}/*"))) for name in ("archive", "quarantine")], [2, 1]
        )

    def test_a_namesake_does_not_replace_a_file_that_waits(self):
        self.drop("orders.zip", {"a.csv": orders(1)})
        (self.folder / "inbox").mkdir()
        shutil.move(self.site / "files/orders.zip", self.folder / "inbox")
        self.drop("orders.zip", {"a.csv": orders(2)})
        self.load("2 loaded", [1, 2])
        self.drop("orders.zip", {"a.csv": orders(2)})
        self.load("0 loaded", [1, 2])

    def test_every_csv_file_is_loaded_and_nothing_is_left(self):
        self.drop("1.zip", {"a.csv": orders(1), "B.CSV": orders(2), "readme.txt": "hello"})
        self.drop("2.zip", {"a.csv": orders(3), "deep/er/a.csv": orders(4), "readme.txt": "hello"})
        self.drop("3.zip", {"only/a.csv": orders(5)})
        self.load("3 loaded, 0 quarantined", [1, 2, 3, 4, 5])

    def test_a_bad_zip_file_does_not_hold_up_the_rest(self):
        self.drop("1.zip", {"readme.txt": "hello"})
        self.drop("2.zip", {"a.csv": orders(1), "deep/a.csv": orders("x")})
        self.drop("3.zip", {"../a.csv": orders(2)})
        self.drop("4.zip", {})
        self.drop("5.zip", {"a.csv": orders(3)})
        self.load("1 loaded, 4 quarantined", [3])
