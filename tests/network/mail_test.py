import email
import email.policy
import logging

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

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address[:3].isdigit():
            return f"{address[:3]} not now or never"
        envelope.rcpt_tos.append(address)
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
        task["subject"] = "Done"
        self.task(task | self.login | keys, code, then=[servers.error_kind()])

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

    def test_quoted_names(self):
        names = {
            '"Doe, Jane"': "Doe, Jane",
            '"a@example.test"': "a@example.test",
            r'"J \"<x>\" \\ é"': 'J "<x>" \\ é',
            'Jane "JD" Doe': 'Jane "JD" Doe',
            '""': "",
        }
        self.send(to=[f"{name} <a@example.test>" for name in names], **self.trust)
        shown = [address.display_name for address in self.messages[0]["To"].addresses]
        self.assertEqual(shown, list(names.values()))
        self.send(code=2, to='"A" <a@example.test>, "B" <b@example.test>', **self.trust)

    def test_only_a_fault_that_may_pass_is_of_the_connection(self):
        for keys, words, kind in [
            ({"password": "wrong-one"}, "check 'user'", "other"),
            ({"to": "550@example.test"}, "550 not now or never", "other"),
            ({"to": "451@example.test"}, "451 not now or never", "connection"),
            ({"url": f"smtp://127.0.0.1:{servers.free_port()}"}, "connect", "connection"),
        ]:
            self.send(code=1, **keys, **self.trust)
            self.assertIn(words, self.log)
            self.assertIn(f"kind={kind}", self.log)

    def test_implicit_tls(self):
        url = self.serve(ssl_context=servers.tls_context(self.site), auth_require_tls=False)
        url = url.replace("smtp:", "smtps:")
        self.send(code=1, url=url, tls="none")
        self.assertIn("not who it should be", self.log)
        self.send(code=1, url=url, password="wrong-one", **self.trust)
        self.send(url=url, body="whole", **self.trust)
        self.assertEqual([each.get_body().get_content() for each in self.messages], ["whole"])
        self.send(code=1, url=self.serve().replace("smtp:", "smtps:"), **self.trust)
        self.assertIn("does not start with TLS", self.log)
