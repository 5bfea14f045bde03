import os
import re
import shutil
from pathlib import Path

import servers
from flows import Flows

ODD = 'é "b" %41;\\.csv'


class Promises:
    """`self.server` has the settings that reach `self.files`."""

    @classmethod
    def setUpClass(cls):
        cls.site = cls.enterClassContext(servers.scratch())
        cls.files = cls.site / "files"
        cls.server = cls.start_server()

    def setUp(self):
        super().setUp()
        for path in self.files.iterdir():
            (shutil.rmtree if path.is_dir() and not path.is_symlink() else Path.unlink)(path)

    def transfer(self, operation, code=0, **keys):
        say = {"name": "say", "type": "log", "message": "<${{ name }}>"}
        then = [{"name": "each", "type": "foreach", "rows": "names", "as": "name", "tasks": [say]}]
        then.append(servers.error_kind())
        task = {"type": "transfer", "operation": operation, "into": "names"} | self.server | keys
        self.task(task, code, variables={"names": {"type": "rows"}}, then=then)

    def there(self):
        return {path.name: path.read_text() for path in self.files.iterdir()}

    def test_put_list_get_and_delete(self):
        files = {"a.csv": "1\r\n" * 300000, ODD: "two", "c.txt": ""}
        for name, text in files.items():
            self.write(f"out/{name}", text)
        self.transfer("put", local="out/*")
        self.assertEqual(set(self.there()), set(files))
        self.transfer("list", pattern="*.TXT")
        self.assertEqual((self.log.count("<c.txt>"), self.log.count(".csv>")), (1, 0))
        self.transfer("get", local="in")
        for name, text in files.items():
            self.assertEqual((self.folder / "in" / name).read_bytes(), text.encode())
        self.transfer("delete", file=ODD)
        self.assertEqual(set(self.there()), {"a.csv", "c.txt"})
        self.transfer("delete", file=ODD, code=1)

    def test_nothing_is_replaced_unless_it_is_told(self):
        (self.files / "a").write_text("theirs")
        self.write("a", "ours")
        for operation, local in ("put", "a"), ("get", "."):
            self.transfer(operation, local=local, code=1)
            self.transfer(operation, local=local, if_exists="skip")
        self.assertEqual((self.there(), self.read("a")), ({"a": "theirs"}, "ours"))
        self.transfer("put", local="a", if_exists="overwrite")
        self.assertEqual(self.there(), {"a": "ours"})

    def test_an_empty_folder_and_an_absent_file(self):
        self.transfer("get", local="in")
        self.transfer("get", local="in", file="absent", code=1)
        self.assertIn("kind=other", self.log)
        self.assertEqual(list(self.folder.glob("in/*")), [])
        self.write("a", "")
        for operation, local in ("get", "in"), ("put", "a"):
            self.transfer(operation, url=self.server["url"] + "/absent", local=local, code=1)
            self.assertIn("kind=other", self.log)

    def test_a_drop_folder_that_cannot_be_listed(self):
        drop = self.files / "drop"
        drop.mkdir()
        (drop / "a").write_text("theirs")
        (drop / "a").chmod(0o200)
        drop.chmod(0o333)
        self.addCleanup(drop.chmod, 0o777)
        self.write("out/a", "ours")
        self.write("out/b", "new")
        keys = {"url": self.server["url"] + "/drop", "local": "out/*"}
        self.transfer("put", code=1, **keys)
        self.assertIn("exists already", self.log)
        self.assertFalse((drop / "b").exists())
        self.transfer("put", if_exists="skip", **keys)
        self.assertEqual(((drop / "a").stat().st_size, (drop / "b").read_text()), (6, "new"))
        self.transfer("put", if_exists="overwrite", **keys)
        self.assertEqual((drop / "a").read_text(), "ours")
        self.transfer("get", url=keys["url"], local="in", code=1)
        self.assertIn("kind=other", self.log)

    def test_get_passes_over_folders_but_not_over_a_file_that_it_cannot_read(self):
        for name in "b", "done", "locked z":
            (self.files / name).mkdir()
        (self.files / "locked z").chmod(0)
        self.addCleanup((self.files / "locked z").chmod, 0o777)
        (self.files / "link").symlink_to("done")
        for name in "a", "z":
            (self.files / name).write_text(name)
        (self.folder / "in/done").mkdir(parents=True)
        self.transfer("get", local="in")
        self.assertEqual(re.findall("<(.*)>", self.log), ["a", "z"])
        self.assertEqual(sorted(os.listdir(self.folder / "in")), ["a", "done", "z"])
        self.assertEqual(self.read("in/z"), "z")
        self.transfer("get", local="named", file="b", code=1)
        (self.files / "z").chmod(0)
        self.transfer("get", local="again", code=1)
        self.assertIn("'z'", self.log)

    def test_a_name_is_only_a_name(self):
        (self.files / "a").write_text("kept")
        for keys in {"file": "b\r\nDELE a"}, {"file": "../files/a"}, {"pattern": "*"}:
            self.transfer("delete", code=2, **keys)
        self.transfer("delete", file="*", code=1)
        self.assertEqual(self.there(), {"a": "kept"})


class Sftp(Promises, Flows):
    @classmethod
    def start_server(cls):
        cls.port = cls.enterClassContext(servers.sshd(cls.site))
        return {"url": f"sftp://127.0.0.1:{cls.port}{cls.files}", "user": servers.USER.pw_name,
                "private_key": f"{cls.site}/client", "known_hosts": f"{cls.site}/host.known"}

    def test_an_unknown_server_or_user_is_refused(self):
        self.write("none.known", "")
        for known in f"{self.site}/other.known", "none.known":
            self.transfer("list", known_hosts=known, code=1)
            self.assertIn("not who it should be", self.log)
            self.assertIn("kind=other", self.log)
        self.transfer("list", private_key=f"{self.site}/other", code=1)
        self.assertIn("kind=other", self.log)
        self.environment["HOME"] = str(self.home)
        self.server = {key: value for key, value in self.server.items() if key != "known_hosts"}
        self.transfer("list", code=1)
        self.assertIn(".ssh/known_hosts", self.log)

    def test_a_cut_connection_leaves_no_file(self):
        (self.files / "large").write_text("x" * 3000000)
        with servers.cutting_relay(self.port, 500000) as port:
            self.write("known", f"[127.0.0.1]:{port} {(self.site / 'host.pub').read_text()}")
            url = f"sftp://127.0.0.1:{port}{self.files}"
            self.transfer("get", url=url, known_hosts="known", local="in", code=1)
        self.assertIn("kind=connection", self.log)
        self.assertEqual(list((self.folder / "in").iterdir()), [])

    def test_many_files_take_one_login(self):
        for name in "abcde":
            self.write(f"out/{name}", name)
        before = (self.site / "log").read_text().count("Accepted")
        self.transfer("put", local="out/*")
        self.assertEqual((self.site / "log").read_text().count("Accepted"), before + 1)


class Ftps(Promises, Flows):
    @classmethod
    def start_server(cls):
        port = cls.enterClassContext(servers.ftpd(cls.site, has_tls=True))
        return {"url": f"ftp://127.0.0.1:{port}", "ca_file": f"{cls.site}/certificate.pem"}

    def test_tls_and_its_certificate_are_required(self):
        with servers.ftpd(self.site, has_tls=False) as port:
            self.transfer("list", url=f"ftp://127.0.0.1:{port}", code=1)
            self.assertIn("it offers no TLS", self.log)
            self.transfer("list", url=f"ftp://127.0.0.1:{port}", tls="none")
        self.server = {key: value for key, value in self.server.items() if key != "ca_file"}
        self.transfer("list", code=1)
        self.assertIn("not who it should be", self.log)

    def test_a_server_that_hides_its_files_is_sent_one_only_with_overwrite(self):
        (self.files / "a").write_text("theirs")
        self.write("a", "ours")
        with servers.ftpd(self.site, True, "cmds_denied=SIZE,MDTM,NLST,LIST") as port:
            keys = {"url": f"ftp://127.0.0.1:{port}", "local": "a"}
            self.transfer("put", code=1, **keys)
            self.assertIn("does not say which files it has", self.log)
            self.assertEqual(self.there(), {"a": "theirs"})
            self.transfer("put", if_exists="overwrite", **keys)
        self.assertEqual(self.there(), {"a": "ours"})

    def test_a_slow_server_is_given_the_end_of_a_file(self):
        text = "x" * 600000
        self.write("a", text)
        with servers.ftpd(self.site, True, "anon_max_rate=1000000") as port:
            self.transfer("put", url=f"ftp://127.0.0.1:{port}", local="a")
        self.assertTrue(self.there() == {"a": text})

    def test_many_small_files_each_resume_the_tls_session(self):
        files = {f"{number}.csv": "1" * (number % 3) for number in range(60)}
        for name, text in files.items():
            self.write(f"out/{name}", text)
        self.transfer("put", local="out/*")
        self.assertEqual(self.there(), files)


class ImplicitFtps(Promises, Flows):
    @classmethod
    def start_server(cls):
        port = cls.enterClassContext(servers.ftpd(cls.site, True, "implicit_ssl=YES"))
        return {"url": f"ftps://127.0.0.1:{port}", "ca_file": f"{cls.site}/certificate.pem"}

    def test_its_certificate_and_a_login_are_required(self):
        self.transfer("list", user="unknown", password="wrong-one", code=1)
        self.assertIn("kind=other", self.log)
        self.server = {"url": self.server["url"]}
        for tls in "required", "none":
            self.transfer("list", tls=tls, code=1)
            self.assertIn("not who it should be", self.log)
