import bz2
import csv
import gzip
import io
import json
import lzma
import pickle
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from readers.made_files import documents, documents_in, tarred, zipped

import kolokat
from kolokat.errors import InputError
from kolokat.readers import annotated, jobs, pieces, sources
from kolokat.readers.document import Text
from kolokat.readers.inputs import find
from kolokat.tables import unpacking

WORDS = {"green": "ADJ", "tea": "NOUN", "viša": "ADJ", "škola": "NOUN", "x^": "X", '"': "PUNCT", ",": "PUNCT"}
CORPORA = st.lists(
    st.lists(st.lists(st.sampled_from(list(WORDS)), min_size=1, max_size=5), min_size=1, max_size=3),
    min_size=2,
    max_size=5,
).map(lambda rest: [[["green", "tea"]] * 2, [["green", "tea"]], *rest])


def _conllu(corpus):
    def sentence(words):
        rows = (f"{n}\t{w}\t{w}\t{WORDS[w]}\t_\t_\t0\t_\t_\t_\n" for n, w in enumerate(words, 1))
        return "# newpar\n" * (len(words) == 3) + "".join(rows) + "\n"

    return "".join(f"# newdoc{' id = x' * (n % 2)}\n" + "".join(map(sentence, doc)) for n, doc in enumerate(corpus))


def _vertical(corpus):
    def sentence(words):
        return "<s>\n" + "".join(f"{w}\t{WORDS[w]}\t{w}\n" for w in words) + "</s>\n" + "<p>\n" * (len(words) == 3)

    return "".join("<doc>\n" + "".join(map(sentence, doc)) + "</doc>\n" for doc in corpus)


def _texts(corpus):
    return [".\n".join(map(" ".join, doc)) for doc in corpus]


def _csv(corpus):
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([("id", "text"), *enumerate(_texts(corpus))])
    return "Posts\n\n" + table.getvalue()


# Each with the bytes that tell its columns and that it has several documents.
FORMATS = {
    "txt": (lambda corpus: "\n\n".join(_texts(corpus)), 0),
    "conllu": (_conllu, 300),
    "vert": (_vertical, 280),
    "jsonl": (lambda corpus: "\n\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in _texts(corpus)), 0),
    "csv": (_csv, 60),
}
PACKINGS = {
    "": lambda name, data: data,
    ".gz": lambda name, data: gzip.compress(data),
    ".xz": lambda name, data: lzma.compress(data, preset=0),
    ".bz2": lambda name, data: bz2.compress(data),
    ".zip": lambda name, data: zipped({name: data}),
    ".tgz": lambda name, data: tarred({name: data}),
}


@contextmanager
def in_pieces(size, lead=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "BLOCK", size)
        patch.setattr(pieces, "LEAD", lead)
        yield


def joined(found):
    """Each document's text or tokens."""
    result = {}
    for piece in found:
        if isinstance(piece, Text):
            assert (piece.name in result) == piece.continues
            result[piece.name] = result.get(piece.name, "") + piece.utf8.decode()
        else:
            assert [name in result for name in piece.names] == [piece.continues] + [False] * (len(piece.names) - 1)
            for row in piece.table.rows(named=True):
                result.setdefault(piece.names[row.pop("document")], []).append(row)
    return result


def results(corpus):
    rows = corpus.extract(n=(2, 3), match="form", filter="none", min_freq=1, measure="pmi")
    return rows.rows(), corpus.concordance("green tea").rows(), corpus.concordance("škola").rows()


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=15)
@given(
    CORPORA,
    st.integers(7, 120),
    st.sampled_from(list(PACKINGS)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1250"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_pieces_make_the_same_documents(suffix, corpus, size, packing, encoding, line_end):
    write, lead = FORMATS[suffix]
    data = PACKINGS[packing](f"a.{suffix}", write(corpus).replace("\n", line_end).encode(encoding))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a.{suffix}{packing}")
        whole = joined(documents(path, data, code_pages=["cp1250"]))
        with in_pieces(size, max(lead, 60)):
            assert joined(documents(path, code_pages=["cp1250"])) == whole


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=2)
@given(CORPORA, st.integers(30, 120))
@example([[["green", "tea"]] * 2] * 6 + [[["viša", "škola"], ['"', "green", "tea"], [","]] * 3] * 2, 50)
def test_pieces_make_the_same_rows_and_offsets(suffix, corpus, size):
    write, lead = FORMATS[suffix]
    # Windows deletes no file that is mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path, index = Path(folder, f"a.{suffix}"), Path(folder, "a.kolokat")
        path.write_bytes(write(corpus).encode())
        whole = results(kolokat.read(path, lang="none"))
        with in_pieces(size, lead):
            assert results(kolokat.read(path, lang="none")) == whole
            kolokat.index(path, output=index, lang="none")
            assert results(kolokat.index(path, output=index, add=True)) == whole


@pytest.mark.parametrize(
    ("suffix", "fault", "place"),
    [
        ("conllu", b"prose\n", "line 161 "),
        ("jsonl", b"\n[\n", "row 80 "),
        ("csv", b"1,2,3,4\n", "row 44 "),
        ("txt", b"\xff", "line 79 "),
    ],
)
def test_a_late_error(tmp_path, caplog, suffix, fault, place):
    path = tmp_path / f"a.{suffix}"
    with pytest.raises(InputError, match=place) as whole:
        documents(
            path,
            FORMATS[suffix][0](
                [[["viša", "škola"][: 1 + (suffix != "txt")] + ["green"] * (suffix == "txt")]] * 40
            ).encode()
            + fault,
        )
    with in_pieces(64):
        with pytest.raises(InputError) as streamed:
            documents(path)
        kept = documents(path, skip_unreadable=True)
    assert str(streamed.value) == str(whole.value)
    count = {"txt": lambda piece: len(piece.utf8), "conllu": lambda piece: len(piece.table)}.get(suffix, lambda _: 1)
    assert f"kept the first {sum(map(count, kept))} " in caplog.text


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_MEMBER", 1000)
    monkeypatch.setattr(annotated, "LONGEST_SENTENCE", 1000)
    data = gzip.compress(b"tea\n" * 1000)
    with in_pieces(500):
        assert len(documents(tmp_path / "a.txt.gz", data)) == 8
        for name, cause in (("a.md.gz", "unpacked"), ("a.xlsx.gz", "unpacked"), ("a.vert.gz", "a sentence of over")):
            with pytest.raises(InputError, match=cause):
                documents(tmp_path / name, data)


def test_a_long_pipe(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PIPE_BYTES", 100)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"green tea " * 1000)))
    found, done = find("-", temp_dir=tmp_path), []
    with in_pieces(500):
        assert joined(documents_in(found, progress=done.append)) == {"stdin": "green tea " * 1000}
    assert len(done) > 5
    assert sum(done) == 10_000
    del found
    assert not list(tmp_path.iterdir())


def test_a_tagger_takes_pieces(tmp_path):
    spacy = pytest.importorskip("spacy")
    spacy.blank("en").to_disk(tmp_path / "model")
    path = tmp_path / "a.txt"
    path.write_text(" " + ("Green tea helps. " * 300 + "\n\nviša škola\n\n") * 3, encoding="utf-8")
    whole = results(kolokat.read(path, lang="none", tagger=str(tmp_path / "model")))
    with in_pieces(701):
        assert results(kolokat.read(path, lang="none", tagger=str(tmp_path / "model"))) == whole


@pytest.mark.parametrize("protocol", ["file", "memory"])
def test_urls(tmp_path, protocol):
    upath = pytest.importorskip("upath")
    url = tmp_path.as_uri().replace("file://", f"{protocol}://")
    files = {"b.txt": b"green tea", "a/c.zip": zipped({"d.txt": "green tea"}), ".git/e.txt": b"x", "f.png": b"x"}
    for name, data in files.items():
        (upath.UPath(url) / name).parent.mkdir(parents=True, exist_ok=True)
        (upath.UPath(url) / name).write_bytes(data)
    found = find([url, f"{url}/b.txt"])
    assert [Path(document.name).name for document in documents_in(found)] == ["d.txt", "b.txt"]
    assert kolokat.read(url, lang="en", keep_copies=True).extract()["freq"].to_list() == [2]
    script = "import pickle, sys; from kolokat.readers.inputs import read\n"
    script += (
        "print([text.utf8 for part in pickle.load(sys.stdin.buffer) for text in read(part) if hasattr(text, 'utf8')])"
    )
    run = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(found.split(1)), capture_output=True)
    assert run.stdout.strip() == b"[b'green tea', b'green tea']"
    with pytest.raises(InputError, match=r"gone\.txt: no such file"):
        find(f"{url}/gone.txt")
