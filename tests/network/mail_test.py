import email
import email.policy
import json
import logging
import sqlite3
import zipfile
from contextlib import closing

import servers
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from flows import Flows

logging.getLogger("mail.log").disabled = True


class Mail(Flows):
    async def handle_DATA(self, server, session, envelope):
        self.recipients = envelope.rcpt_tos
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"

    def serve(self, **options):
        def authenticate(server, session, envelope, mechanism, login):
            return AuthResult(success=login.password.decode() == servers.PASSWORD, handled=False)

        server = Controller(
            self, "127.0.0.1", servers.free_port(), authenticator=authenticate, **options
        )
        server.start()
        self.addCleanup(server.stop)
        return f"smtp://127.0.0.1:{server.port}"

    def setUp(self):
        super().setUp()
        self.messages = []
        self.site = self.enterContext(servers.scratch())
        self.login = {
            "url": self.serve(tls_context=servers.tls_context(self.site), auth_required=True),
            "user": "loader",
            "password": servers.PASSWORD,
        }
        self.trust = {"ca_file": f"{self.site}/certificate.pem"}

    def send(self, code=0, **keys):
        task = {
            "type": "send_mail",
            "from": "Lóad, nightly <weir@example.test>",
            "to": "a@example.test",
        }
        self.task(task | {"subject": "Done"} | self.login | keys, code)

    def test_a_message_with_a_file(self):
        self.write('é "1".csv', "a\n.\n")
        subject = "Loaded é" + "😀" * 30
        self.send(
            subject=subject + "\r\nBcc: c@example.test",
            body=f".\né {servers.PASSWORD}",
            bcc=["b@example.test"],
            attachments="*.csv",
            **self.trust,
        )
        [message] = self.messages
        self.assertEqual(self.recipients, ["a@example.test", "b@example.test"])
        self.assertEqual(
            (message["Subject"], message["Bcc"]), (subject + "  Bcc: c@example.test", None)
        )
        self.assertEqual(message["From"].addresses[0].display_name, "Lóad, nightly")
        self.assertEqual(message.get_body().get_content(), ".\né ***")
        [file] = message.iter_attachments()
        self.assertEqual(
            (file.get_filename(), file.get_payload(decode=True)), ('é "1".csv', b"a\n.\n")
        )

    def test_nothing_is_sent_without_tls_a_login_or_a_sound_address(self):
        self.send(code=1)
        self.assertIn("not who it should be", self.log)
        self.send(code=1, password="wrong-one", **self.trust)
        self.send(code=1, url=self.serve())
        self.assertIn("it offers no TLS", self.log)
        for address in (
            "a@example.test\r\nBcc: b@example.test",
            "a@example.test, b@example.test",
            "a",
        ):
            self.send(code=2, to=address, **self.trust)
        self.assertEqual(self.messages, [])

    def test_the_vendor_drop(self):
        self.copy_example("vendor_drop")
        port = self.enterContext(servers.sshd(self.site))
        for day in (self.folder / "samples").iterdir():
            with zipfile.ZipFile(self.site / f"files/{day.stem}.zip", "w") as drop:
                drop.write(day, day.name)
        self.write(
            "test.env.yaml",
            json.dumps(
                {
                    "parameters": {
                        "vendor": f"sftp://127.0.0.1:{port}{self.site}/files",
                        "vendor_user": servers.USER.pw_name,
                        "private_key": f"{self.site}/client",
                        "known_hosts": f"{self.site}/host.known",
                        "mail_server": self.serve(),
                        "mail_tls": "none",
                    }
                }
            ),
        )
        for summary in "2 loaded, 1 quarantined", "0 loaded, 0 quarantined":
            self.weir("run", "package.yaml", "--env", "test.env.yaml")
            self.assertIn(summary, self.messages[-1]["Subject"])
        self.assertEqual(list((self.site / "files").iterdir()), [])
        self.assertEqual(
            [len(list(self.folder.glob(f"{name}/*"))) for name in ("archive", "quarantine")], [2, 1]
        )
        with closing(sqlite3.connect(self.folder / "warehouse.db")) as database:
            self.assertEqual(
                database.execute("select id from orders").fetchall(), [(1,), (2,), (5,)]
            )
