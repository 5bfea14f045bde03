import gzip
import io
import shutil
import tarfile
import zipfile

from flows import Flows

FILES = {"a.csv": "1\n" * 50000, "deep/é b.txt": "two", "empty": ""}
UNPACK = {"type": "archive", "operation": "unpack", "destination": "out"}
FAIL = [{"name": "fail", "type": "assert", "that": "1 == 2"}]


class Archive(Flows):
    def contents(self, name):
        files = [path for path in (self.folder / name).rglob("*") if path.is_file()]
        return {str(path.relative_to(self.folder / name)): path.read_text() for path in files}

    def zip(self, files):
        with zipfile.ZipFile(self.folder / "in.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)

    def is_refused(self, name, words, **keys):
        self.task(UNPACK | {"source": name} | keys, code=1)
        self.assertIn(words, self.log)
        self.assertEqual(self.contents("out"), {})

    def test_each_format_goes_to_and_from_python(self):
        for name, text in FILES.items():
            self.write(f"in/{name}", text)
        for kind, extension in ("zip", "zip"), ("tar", "tar"), ("gztar", "tar.gz"):
            ours = f"ours.{extension}"
            self.task({"type": "archive", "operation": "pack", "source": "in", "destination": ours})
            shutil.unpack_archive(self.folder / ours, self.folder / f"by_python_{kind}")
            self.assertEqual(self.contents(f"by_python_{kind}"), FILES)
            theirs = shutil.make_archive(self.folder / "theirs", kind, self.folder / "in")
            self.task(UNPACK | {"source": theirs, "destination": kind})
            self.assertEqual(self.contents(kind), FILES)
        self.task(
            {
                "type": "archive",
                "operation": "pack",
                "source": "in/*.csv",
                "destination": "a.csv.gz",
            }
        )
        self.assertEqual(
            gzip.decompress((self.folder / "a.csv.gz").read_bytes()).decode(), FILES["a.csv"]
        )
        self.task(UNPACK | {"source": "a.csv.gz"})
        self.assertEqual(self.contents("out"), {"a.csv": FILES["a.csv"]})

    def test_it_is_undone_with_its_transaction_and_replaces_only_if_told(self):
        self.zip(FILES)
        self.write("out/empty", "mine")
        unpack = UNPACK | {"source": "in.zip"}
        self.task(unpack, code=1)
        self.task(unpack | {"if_exists": "overwrite"}, transaction="required", then=FAIL, code=1)
        self.assertIn("task: succeeded", self.log)
        self.assertEqual(self.contents("out"), {"empty": "mine"})
        self.task(unpack | {"if_exists": "overwrite"})
        self.assertEqual(self.contents("out"), FILES)

    def test_nothing_is_written_outside_the_destination(self):
        (self.folder / "out").mkdir()
        (self.folder / "out/link").symlink_to(self.home)
        for name in "../x", "a/../../x", "..\\x", f"{self.folder}/x", "link/x", ".weir/x":
            self.zip({"first": "1", name: "2"})
            self.is_refused("in.zip", "would lie outside the destination")
        self.assertFalse((self.folder / "x").exists() or (self.home / "x").exists())
        for kind in tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE:
            with tarfile.open(self.folder / "in.tar", "w") as archive:
                entry = tarfile.TarInfo("odd")
                entry.type, entry.linkname = kind, "../package.yaml"
                archive.addfile(entry)
            self.is_refused("in.tar", "is a link or a device")

    def test_the_limit_on_size(self):
        self.zip(FILES)
        self.is_refused("in.zip", "raise 'max_size'", max_size="64KiB")

    def test_one_that_is_cut_or_changed_unpacks_nothing(self):
        self.zip(FILES)
        packed = (self.folder / "in.zip").read_bytes()
        tar = io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as archive:
            archive.add(self.folder / "in.zip", "a")
        stored = gzip.compress(tar.getvalue(), compresslevel=0)
        for name, data in [
            ("in.zip", packed[: packed.index(b"PK\3\4", 1)]),
            ("in.zip", packed.replace(b"1\n1", b"1\n2", 1)),
            ("in.tgz", stored[:-4]),
            ("in.tgz", stored.replace(b"1\n1", b"1\n2", 1)),
            ("in.gz", stored[:-4]),
            ("in.tar", tar.getvalue()[:5000]),
            ("in.zip", b"text"),
            ("in.zip", b""),
        ]:
            (self.folder / name).write_bytes(data)
            self.is_refused(name, "it must be a whole zip, tar or gzip file")
