import gzip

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
location /other { return 303 /echo; }
location /same { return 304; }
location /refuse { return 400 "$args $http_authorization"; }
location /astray { return 302 https://127.0.0.1:SECURE/$arg_key; }
location /coded/ { add_header Content-Encoding $arg_as; types { application/gzip gz; } }
location /stored/ { types { application/gzip gz; } }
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
        then.append(servers.error_kind())
        self.task({"type": "http", "url": url} | keys, code, variables={"reply": ""}, then=then)

    def fetches_nothing(self, url, words, **keys):
        self.http(url, code=1, download="got/a", **keys)
        self.assertIn(words, self.log)
        self.assertEqual(list(self.folder.glob("got/*")), [])

    def serve(self, name, data):
        (self.site / "files" / name).parent.mkdir(exist_ok=True)
        (self.site / "files" / name).write_bytes(data)
        return f"{self.plain}/{name}?as=gzip"

    def fetched(self, url, name="a.csv"):
        self.http(url, download=name, if_exists="overwrite")
        return (self.folder / name).read_bytes()

    def test_a_download_and_an_upload(self):
        self.http(self.secure + "/large", download="got/a", **self.trust)
        self.http(self.secure + "/large", download="got/a", code=2, **self.trust)
        self.http(self.plain + "/put/a", upload="got/a", code=1)
        self.assertIn("answered 401", self.log)
        self.http(self.plain + "/put/a", upload="got/a", user="loader", password=servers.PASSWORD)
        self.assertEqual((self.site / "files/put/a").read_text(), LARGE)

    def test_only_a_whole_reply_from_the_right_server_is_kept(self):
        self.fetches_nothing(self.secure + "/large", "certificate")
        self.assertIn("kind=other", self.log)
        self.fetches_nothing(
            self.secure.replace("127.0.0.1", "localhost"), "localhost", **self.trust
        )
        self.fetches_nothing(self.plain + "/absent?key=1", "/absent answered 404")
        self.fetches_nothing(self.plain + "/slow", "timed out", timeout="1s")
        with servers.cutting_relay(self.port, 100000) as port:
            self.fetches_nothing(f"http://127.0.0.1:{port}/large", "bytes remaining")
        self.assertIn("kind=connection", self.log)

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

    def test_a_body_is_sent_or_refused(self):
        self.write("sent", "four")
        for keys in {"body": "four"}, {"upload": "sent"}:
            self.http(self.plain + "/echo", method="GET", into="reply", **keys)
            self.assertIn("[GET |||4]", self.log)
            self.http(self.plain + "/other", method="GET", into="reply", **keys)
            self.assertIn("[GET |||]", self.log)
            self.http(self.plain + "/away", method="GET", code=1, **keys, **self.trust)
            self.assertIn("answered 302", self.log)
        for keys in {"body": "four"}, {"upload": "sent"}, {"download": "a"}:
            self.http(self.plain + "/echo", method="HEAD", code=2, **keys)
            self.assertIn("HEAD has no", self.log)

    def test_an_encoded_reply_is_decoded(self):
        text = LARGE.encode()
        packed = gzip.compress(text)
        self.assertTrue(self.fetched(self.serve("coded/a", packed * 2)) == text * 2)
        self.http(self.serve("coded/b", gzip.compress(b"<short>")), into="reply")
        self.assertIn("<short>", self.log)
        self.fetches_nothing(self.serve("coded/c", packed[:-20]), "ends early")
        self.fetches_nothing(self.serve("coded/d", packed + b"more"), "is damaged")
        self.fetches_nothing(self.plain + "/coded/a?as=br", "encoded as 'br'")

    def test_a_gzip_file_stays_one(self):
        for text in b"id\n1\n", b"":
            packed = gzip.compress(text)
            for url, name in [
                (self.serve("stored/a.csv.gz", packed), "a"),
                (self.serve("coded/a.csv.gz", packed), "a"),
                (self.serve("coded/a.csv", packed), "a.csv.gz"),
                (self.serve("coded/twice.csv.gz", gzip.compress(packed)), "a.csv.gz"),
            ]:
                self.assertEqual(self.fetched(url, name), packed, url)

    def test_an_old_download_does_not_pass_for_a_new_one(self):
        self.write("a", "old")
        keys = {"download": "a", "if_exists": "overwrite"}
        self.http(self.plain + "/absent", code=1, **keys)
        self.http(self.plain + "/same", success_codes=[200, 304], **keys)
        self.assertEqual(self.read("a"), "old")
        self.http(self.plain + "/absent", success_codes=[200, 404], **keys)
        self.assertEqual([path.name for path in self.folder.glob("*a")], [])

    def test_an_escaped_secret_is_masked(self):
        self.environment["KEY"] = "zq+xj/vw= é"
        parameters = {"key": {"type": "string", "default": {"from_env": "KEY"}}}
        task = {"type": "http", "query": {"day": "1 2", "key": "${{ key }}"}}
        task |= {"user": "loader", "password": servers.PASSWORD}
        for path, words in ("/refuse", "'day=1%202&*** Basic ***'"), ("/astray", "***"):
            url = self.plain + path
            self.task(task | {"url": url}, code=1, parameters=parameters)
            self.assertIn(words, self.log)
            self.assertNotRegex(self.log, "zq|xj|vw")
