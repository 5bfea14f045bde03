import gzip
import io
import os
import shutil
import subprocess
import tarfile
import zipfile
from unittest import mock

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
            self.is_damaged(name, data)

    def is_damaged(self, name, data):
        (self.folder / name).write_bytes(data)
        self.is_refused(name, "it must be a whole zip, tar or gzip file")

    def test_a_tar_file_must_end_where_its_entries_do(self):
        for kind in tarfile.GNU_FORMAT, tarfile.PAX_FORMAT:
            tar = io.BytesIO()
            with tarfile.open(fileobj=tar, mode="w", format=kind) as archive:
                for name in "a", "long" * 40, "c":
                    entry = tarfile.TarInfo(name)
                    entry.size = 512
                    archive.addfile(entry, io.BytesIO(b"1" * 512 if name == "a" else bytes(512)))
                end = archive.offset
            whole = tar.getvalue()
            for size in range(512, end + 1, 512):
                self.is_damaged("in.tar", whole[:size])
            self.is_damaged("in.tgz", gzip.compress(whole[:1024]))
            self.is_damaged("in.tar", whole[:1024] + bytes(512) + whole[1536:])
            self.is_damaged("in.tar", whole + whole)

    def test_a_sparse_file_keeps_its_length(self):
        files = {"a": "", "b": "start", "c": "1" * (256 << 10)}
        for name, text in files.items():
            self.write(name, text)
            os.truncate(self.folder / name, 1 << 20)
        subprocess.run(["tar", "cSf", "in.tar", *files], cwd=self.folder, check=True)
        self.task(UNPACK | {"source": "in.tar"})
        for name, text in files.items():
            self.assertTrue(self.read(f"out/{name}") == text.ljust(1 << 20, "\0"), name)

    def test_zeros_are_not_an_archive_but_an_empty_one_is(self):
        for name, size in ("in.zip", 1024), ("in.gz", 10240), ("in", 1024), ("in.tar", 102400):
            self.is_damaged(name, bytes(size))
        (self.folder / "nothing").mkdir()
        for kind in "zip", "tar", "gztar":
            empty = self.folder / f"empty.{kind.replace('gztar', 'tgz')}"
            pack = {"type": "archive", "operation": "pack", "source": "nothing"}
            self.task(pack | {"destination": empty.name})
            self.task(UNPACK | {"source": empty.name, "destination": kind})
            self.assertEqual(list((self.folder / kind).iterdir()), [])

    def test_a_cut_zip_file_is_not_taken_for_one_within_it(self):
        self.zip({"inner.csv": "1"})
        inner = (self.folder / "in.zip").read_bytes()
        self.zip({"inner.zip": inner, "more": "2" * 1000})
        outer = (self.folder / "in.zip").read_bytes()
        end = outer.index(inner) + len(inner)
        for size in end, end + 500, len(outer) - 22, len(outer) - 1:
            for name in "in.zip", "in":
                self.is_damaged(name, outer[:size])
        (self.folder / "in.zip").write_bytes(outer)
        self.task(UNPACK | {"source": "in.zip"})
        self.assertEqual((self.folder / "out/inner.zip").read_bytes(), inner)

    def test_zip64_with_a_comment_and_padding(self):
        with mock.patch("zipfile.ZIP64_LIMIT", 1):
            with zipfile.ZipFile(self.folder / "in.zip", "w") as archive:
                archive.comment = b"from the vendor"
                archive.writestr("a", "one")
        with (self.folder / "in.zip").open("ab") as file:
            file.write(bytes(100))
        self.task(UNPACK | {"source": "in.zip"})
        self.assertEqual(self.contents("out"), {"a": "one"})

    def test_every_part_of_a_gzip_file_counts(self):
        first, second = gzip.compress(b"1\n"), gzip.compress(b"2\n")
        for rest in b"\0\0" + second[2:], b"xx" + second[2:], second[:1]:
            self.is_damaged("a.gz", first + rest)
        (self.folder / "a.gz").write_bytes(first + second + bytes(100))
        self.task(UNPACK | {"source": "a.gz"})
        self.assertEqual(self.contents("out"), {"a": "1\n2\n"})
