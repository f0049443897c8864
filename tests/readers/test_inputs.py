import gzip
import io
import lzma
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from readers.made_files import WRITERS, blocks, documents, documents_in, tarred, text, text_of, zipped

from kolokat.errors import InputError
from kolokat.readers import jobs
from kolokat.readers.inputs import find
from kolokat.tables import unpacking

PARAGRAPHS = ["Green tea & café noir", 'The central bank\'s rate is "high"; ' * 5 + "so they say.", "solar panels"]


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def names(*inputs, **options):
    return [document.name.replace(os.sep, "/") for document in documents_in(find(inputs), **options)]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_blocks(tmp_path, suffix):
    path = tmp_path / f"a.{suffix.upper()}"
    assert blocks(path, WRITERS[suffix](PARAGRAPHS)) == PARAGRAPHS


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.text("abčžĐ", min_size=1), min_size=1).map(" ".join), min_size=1, max_size=4))
def test_any_words_survive_any_format(tmp_path, paragraphs):
    for suffix in WRITERS.keys() - {"pdf"}:
        assert blocks(tmp_path / f"a.{suffix}", WRITERS[suffix](paragraphs)) == paragraphs


@pytest.mark.parametrize(
    "suffix", ["txt", "txt.gz", "xz", "zip", "tar.gz", "html", "docx", "odt", "epub", "xml", "pdf"]
)
def test_standard_input_is_told_by_its_content(monkeypatch, suffix):
    data = WRITERS[suffix](PARAGRAPHS)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.encode() if isinstance(data, str) else data)))
    sources = find(["-"])
    assert [text_of(document).split() for document in documents_in(sources)] == [" ".join(PARAGRAPHS).split()]


def test_folders(tmp_path, monkeypatch):
    hidden = dict.fromkeys([".git/a.txt", "~$lock.docx", "old.kolokat/a.txt"], "x")
    monkeypatch.chdir(fill(tmp_path, {"b.txt": "b", "a/z.txt": "z", "a/0042": "n", "c.txt": "", **hidden}))
    assert names(".") == ["a/0042", "a/z.txt", "b.txt", "c.txt"]
    assert names("b.txt", "a", tmp_path / "b.txt", "a/../a") == ["b.txt", "a/0042", "a/z.txt"]
    done = []
    names(".", progress=done.append)
    assert sum(done) == find(".").size == 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not UTF-8")
def test_links_and_odd_names(tmp_path, monkeypatch):
    monkeypatch.chdir(fill(tmp_path, {"a.txt": "a", os.fsdecode(b"\xe8.txt"): "b"}))
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "b.txt").symlink_to("a.txt")
    os.mkfifo("pipe.txt")
    assert names(".") == ["a.txt", "\\udce8.txt"]


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt: .*check the path"):
        find([tmp_path / "gone.txt"])
    with pytest.raises(InputError, match="holds no documents"):
        find([tmp_path])
    with pytest.raises(InputError, match=r"no documents, only .*a\.png"):
        documents(fill(tmp_path, {"a.png": b"\x89PNG"}))


def test_a_mixed_folder(tmp_path):
    others = {
        "a.jpg": b"\xff\xd8",
        "tool": bytes(99),
        "meta.xml": "<a>b</a>",
        "terms.tsv": "term\tfreq\na b\t2",
        "a.pages": "x",
    }
    assert text(fill(tmp_path, {"a.txt": "green tea", **others})) == "green tea"
    for name in ("tool", "meta.xml", "terms.tsv", "a.pages"):
        with pytest.raises(InputError, match=name):
            documents(tmp_path / name)


def test_unreadable_documents(tmp_path, caplog):
    fill(tmp_path, {"a.txt": "green tea", "cut.docx": WRITERS["docx"](["a"])[:99], "odd.odt": "PK"})
    with pytest.raises(InputError, match=r"cut\.docx: damaged.*odd\.odt: .*--skip-unreadable"):
        documents(tmp_path)
    assert text(tmp_path, skip_unreadable=True) == "green tea"
    assert len(caplog.records) == 2


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10_000), st.binary(max_size=4), st.booleans())
def test_damage_is_never_a_crash(tmp_path, place, noise, cut):
    for suffix in WRITERS:
        data = WRITERS[suffix](PARAGRAPHS)
        data = data.encode() if isinstance(data, str) else data
        at = place % len(data)
        fill(tmp_path, {f"a.{suffix}": data[:at] + noise + (b"" if cut else data[at + len(noise) :])})
    fill(tmp_path, {"sound.txt": "green tea"})
    assert text(tmp_path, skip_unreadable=True, workers=1).endswith("green tea")


def test_archives_within_archives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inner = tarred({"./x.txt": b"x", "y.png": b"y"})
    parts = {
        "b.docx": WRITERS["docx"](["b"]),
        "a.tgz": inner,
        "__MACOSX/._b.docx": "?",
        "../c.txt.gz": gzip.compress(b"c"),
    }
    fill(tmp_path, {"all.zip": zipped(parts)})
    assert names("all.zip") == ["all.zip/../c.txt.gz", "all.zip/a.tgz/x.txt", "all.zip/b.docx"]
    assert os.listdir() == ["all.zip"]  # noqa: PTH208


def test_a_damaged_member_loses_no_other(tmp_path):
    data = zipped({"a.txt.gz": b"not gzip", "b.zip": b"not zip", "c.txt": "green tea"})
    assert text(tmp_path / "a.zip", data, skip_unreadable=True) == "green tea"


def test_bombs(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "FREE", 1 << 20)
    big = b"a " * (2 << 20)
    nested = b"a"
    for _ in range(6):
        nested = zipped({"a.zip": nested})
    bombs = {"a.gz": gzip.compress(big), "a.xz": lzma.compress(big, preset=0), "a.tgz": tarred({"a.txt": big})}
    bombs |= {"a.zip": zipped({"a.txt": big}), "a.docx": zipped({"word/document.xml": big}), "deep.zip": nested}
    for name, data in bombs.items():
        with pytest.raises(InputError, match="unpack it first"):
            documents(tmp_path / name, data)


def test_names_are_distinct(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path, {"a.vert": '<doc id="x">\na\n</doc>\n<doc id="x">\nb\n</doc>\n'})
    assert documents("a.vert")[0].names == ["a.vert#x", "a.vert#x (2)"]


def test_workers_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_POOL_AFTER", -1)
    fill(tmp_path, {f"{n}.{suffix}": WRITERS[suffix]([f"text {n}"]) for n in range(30) for suffix in ("docx", "txt")})
    fill(tmp_path, {"15.pdf": "damaged"})
    assert documents(tmp_path, workers=2, skip_unreadable=True) == documents(tmp_path, workers=1, skip_unreadable=True)


def test_a_script_needs_no_main_guard(tmp_path):
    script = "from kolokat.readers import inputs, jobs\njobs._POOL_AFTER = -1\n"
    script += "print(sum(hasattr(item, 'utf8') for item in inputs.read(inputs.find('.'), workers=2)))"
    fill(tmp_path, {"a.html": "a", "b.html": "b", "script.py": script})
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("2\n", "")
