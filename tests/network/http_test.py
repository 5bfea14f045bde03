import servers
from flows import Flows

LOCATIONS = """
location /put/ {
  dav_methods PUT; create_full_put_path on; auth_basic x; auth_basic_user_file users;
}
location /echo {
  return 200 "[$request_method $args|$http_authorization|$http_x_key|$content_length]";
}
location /here { absolute_redirect off; return 302 /echo; }
location /away { return 302 https://127.0.0.1:SECURE/echo; }
location /down { return 302 http://127.0.0.1:PLAIN/echo; }
location /round { return 302 /round; }
location /busy { limit_req zone=each; limit_req_status 429; add_header Retry-After 1 always; }
location /slow { limit_rate 1k; }
"""
LARGE = "x" * 1000000


class Http(Flows):
    @classmethod
    def setUpClass(cls):
        cls.site = cls.enterClassContext(servers.scratch())
        cls.port, secure = cls.enterClassContext(servers.nginx(cls.site, LOCATIONS))
        cls.plain, cls.secure = f"http://127.0.0.1:{cls.port}", f"https://127.0.0.1:{secure}"
        cls.trust = {"ca_file": str(cls.site / "certificate.pem")}
        for name in "large", "busy", "slow":
            (cls.site / "files" / name).write_text(LARGE)

    def http(self, url, code=0, **keys):
        then = [{"name": "say", "type": "log", "message": "${{ reply }}"}]
        self.task({"type": "http", "url": url} | keys, code, variables={"reply": ""}, then=then)

    def fetches_nothing(self, url, words, **keys):
        self.http(url, code=1, download="got/a", **keys)
        self.assertIn(words, self.log)
        self.assertEqual(list(self.folder.glob("got/*")), [])

    def test_a_download_and_an_upload(self):
        self.http(self.secure + "/large", download="got/a", **self.trust)
        self.http(self.secure + "/large", download="got/a", code=2, **self.trust)
        self.http(self.plain + "/put/a", upload="got/a", code=1)
        self.assertIn("answered 401", self.log)
        self.http(self.plain + "/put/a", upload="got/a", user="loader", password=servers.PASSWORD)
        self.assertEqual((self.site / "files/put/a").read_text(), LARGE)

    def test_only_a_whole_reply_from_the_right_server_is_kept(self):
        self.fetches_nothing(self.secure + "/large", "certificate")
        self.fetches_nothing(
            self.secure.replace("127.0.0.1", "localhost"), "localhost", **self.trust
        )
        self.fetches_nothing(self.plain + "/absent?key=1", "/absent answered 404")
        self.fetches_nothing(self.plain + "/slow", "timed out", timeout="1s")
        with servers.cutting_relay(self.port, 100000) as port:
            self.fetches_nothing(f"http://127.0.0.1:{port}/large", "bytes remaining")

    def test_text_stays_text(self):
        self.http(self.plain + "/echo", into="reply", query={"a b": "1&c=é"}, body="é")
        self.assertRegex(self.log, r"(?i)\[POST a%20b=1%26c%3D%C3%A9\|\|\|2\]")
        for keys in (
            {"headers": {"X-Key": "a\r\nX-More: b"}},
            {"token": "a\nb"},
            {"headers": {"a: b": "c"}},
        ):
            self.http(self.plain + "/echo", code=2, **keys)
        for url in self.plain + "/echo\r\nX: y", f"file://{self.site}/users":
            self.http(url, code=2)

    def test_credentials_stay_with_their_server(self):
        keys = {"into": "reply", "token": "hush-hush", "headers": {"X-Key": "mine"}} | self.trust
        self.http(self.plain + "/here", **keys)
        self.assertIn("[GET |Bearer ***|mine|]", self.log)
        self.http(self.plain + "/away", **keys)
        self.assertIn("[GET |||]", self.log)
        self.fetches_nothing(self.secure + "/down", "which has no TLS", **self.trust)
        self.fetches_nothing(self.plain + "/round", "redirects more than")

    def test_retry_after_is_honoured(self):
        loop = {
            "type": "foreach",
            "items": [1, 2, 3],
            "as": "n",
            "delay_validation": True,
            "tasks": [
                {
                    "name": "get",
                    "type": "http",
                    "url": self.plain + "/busy",
                    "download": "got${{ n }}",
                }
            ],
        }
        self.task(loop)
        self.assertIn("asks for a wait of 1 s", self.log)
        self.assertEqual([self.read(f"got{n}") for n in (1, 2, 3)], [LARGE] * 3)

    def test_it_is_refused_in_a_transaction(self):
        self.task({"type": "http", "url": self.plain}, code=2, transaction="required")
        self.assertIn("cannot be rolled back", self.log)
