import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import kolokat
from kolokat.corpus import building, index_reader, index_writer
from kolokat.readers.document import Text

TEXTS = {
    "a.txt": "Solar panels pay. We sell solar panels, and a solar panel costs less than a wind turbine.",
    "b.txt": "The wind turbine turns. Wind turbines and solar panels feed the power grid, a large power grid.",
    "c.conllu": "1\twind\twind\tNOUN\t_\t_\t0\t_\t_\t_\n2\tturbines\tturbine\tNOUN\t_\t_\t0\t_\t_\t_\n\n",
    "empty.txt": "",
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "moji članci"
    folder.mkdir()
    for name, text in TEXTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def place(tmp_path):
    return tmp_path / "moj indeks.kolokat"


def assert_same(corpus, expected):
    assert (corpus.documents, corpus.words, corpus.lang) == (expected.documents, expected.words, expected.lang)
    for match in ("form", "overlap", "lemma"):
        assert_frame_equal(corpus.extract(match=match, min_freq=1), expected.extract(match=match, min_freq=1))
    assert_frame_equal(corpus.concordance("wind turbine"), expected.concordance("wind turbine"))


@pytest.mark.parametrize("shard_bytes", [20, 1 << 20])
def test_an_index_needs_nothing_else_and_gives_the_same_results(folder, place, shard_bytes):
    expected = kolokat.read(folder, lang="en")
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        kolokat.index(folder, output=place, lang="en")
    shutil.rmtree(folder)
    assert_same(kolokat.read(place.rename(place.with_name("moved"))), expected)


def test_an_empty_corpus_can_be_indexed(place):
    assert kolokat.index(texts=[""], output=place, lang="en").extract().is_empty()


def test_the_lexicon_and_stop_words_are_stored_and_can_be_replaced(folder, place):
    lexicon = pl.DataFrame({"form": ["panels", "panel"], "lemma": ["p", "p"], "tag": ["N", "N"]})
    kolokat.index(folder, output=place, lang="en", lexicon=lexicon, stop_words=["grid"])
    assert_same(kolokat.read(place), kolokat.read(folder, lang="en", lexicon=lexicon, stop_words=["grid"]))
    other = {"lexicon": lexicon.with_columns(tag=pl.lit("V")), "stop_words": []}
    assert_same(kolokat.read(place, **other), kolokat.read(folder, lang="en", **other))


def test_another_version_works_out_the_readings_anew(folder, place):
    with patch.object(index_writer, "__version__", "0.0"):
        kolokat.index(folder, output=place, lang="en")
    for path in (place / "data").glob("readings-*"):
        path.write_bytes(bytes(path.stat().st_size))
    assert index_reader.__version__ != "0.0"
    assert_same(kolokat.read(place), kolokat.read(folder, lang="en"))


def test_added_documents_count_once(folder, place):
    kolokat.index(folder / "a.txt", output=place, lang="en")
    for _ in range(2):
        assert_same(kolokat.index(folder, output=place, add=True), kolokat.read(folder, lang="en"))
    (folder / "a.txt").write_text("Another text.")
    with pytest.raises(kolokat.InputError, match="another text by that name"):
        kolokat.index(folder, output=place, add=True)
    assert kolokat.read(place).extract()["term"][0].lower().startswith(("solar panel", "wind turbine"))


def test_another_path_leads_to_the_same_documents(folder, place, monkeypatch):
    first = kolokat.index(folder, output=place, lang="en")
    monkeypatch.chdir(folder)
    assert kolokat.index(".", output=place, add=True).documents == first.documents
    (folder / "c.conllu").write_text(TEXTS["c.conllu"].replace("wind", "tide"))
    with pytest.raises(kolokat.InputError, match="moved and edited"):
        kolokat.index(".", output=place, add=True)


@pytest.mark.parametrize(
    ("names", "text"), [(["a.txt"], TEXTS["a.txt"] + " And more."), (["a.txt", "b.txt"], "All is new.")]
)
def test_a_file_that_was_edited_in_a_renamed_folder_is_not_added_again(folder, place, names, text):
    words = kolokat.index(*(folder / name for name in names), output=place, lang="en").words
    renamed = folder.rename(folder.with_name("renamed"))
    (renamed / "a.txt").write_text(text)
    with pytest.raises(kolokat.InputError, match="moved and edited"):
        kolokat.index(*(renamed / name for name in names), output=place, add=True)
    assert kolokat.read(place).words == words


@pytest.mark.parametrize(("text", "deleted"), [("All is new.", True), (TEXTS["a.txt"] + " And more.", False)])
def test_another_folder_may_have_another_file_of_the_same_name(folder, place, text, deleted):
    kolokat.index(folder / "a.txt", output=place, lang="en")
    (other := folder.with_name("other")).mkdir()
    (other / "a.txt").write_text(text)
    if deleted:
        shutil.rmtree(folder)
    assert len(kolokat.index(other, output=place, add=True).documents) == 2


@pytest.mark.parametrize("start", ["file://", "file://localhost", "FILE:", f"file://{socket.gethostname()}"])
def test_file_urls_are_paths(folder, place, start):
    def url(path):
        return start + path.as_uri().removeprefix("file://")

    kolokat.index(url(folder), output=url(place), lang="en")
    assert place.is_dir()
    assert_same(kolokat.read(url(place)), kolokat.read(folder, lang="en"))


@pytest.mark.skipif(sys.platform == "win32", reason="there a host names a share")
def test_a_file_url_of_another_computer_is_refused():
    with pytest.raises(kolokat.InputError, match="another computer"):
        kolokat.read("file://elsewhere/texts")


@pytest.mark.parametrize(("end", "added"), [(b"wine.", 0), (b"tea.", 4)])
def test_a_document_in_pieces_is_known_by_all_of_them(place, end, added):
    kolokat.index(texts={"old/a.txt": "White wine, red wine."}, output=place, lang="en")
    pieces = [Text("new/a.txt", b"White wine, red "), Text("new/a.txt", end, continues=True), Text("b.txt", b"Beer.")]
    with patch("kolokat.readers.memory.documents_of", return_value=pieces):
        assert kolokat.index(texts={}, output=place, add=True).words == 5 + added


def test_a_rebuilt_index_asks_to_be_opened_again(folder, place, monkeypatch):
    monkeypatch.setattr(index_reader, "_CHECKED_AT_ONCE", 0)
    corpus = kolokat.index(folder, output=place, lang="en")
    kolokat.index(texts=["red wine"], output=place, lang="en")
    with pytest.raises(kolokat.InputError, match="open it again"):
        corpus.extract()


def test_texts_without_names_are_always_added(place):
    kolokat.index(texts=["red wine"], output=place, lang="en")
    assert kolokat.index(texts=["red wine"], output=place, add=True).extract()["freq", "docs"].rows() == [(2, 2)]


def test_settings_that_made_it_cannot_be_changed(folder, place):
    kolokat.index(folder, output=place, lang="en")
    assert kolokat.read(place, lang="EN", encoding="utf-8").lang == "en"
    for options in ({"lang": "hr"}, {"line_breaks": True}):
        with pytest.raises(kolokat.UsageError, match="was made with"):
            kolokat.read(place, **options)


def test_a_folder_of_other_files_is_left_alone(folder, place):
    folder.rename(place)
    with pytest.raises(kolokat.UsageError, match="is no index"):
        kolokat.index(texts=["red wine"], output=place, lang="en")
    assert sorted(os.listdir(place)) == sorted(TEXTS)  # noqa: PTH208


def test_a_killed_run_leaves_the_old_index_and_is_resumed(folder, place, caplog):
    old = kolokat.index(folder / "a.txt", output=place, lang="en")
    script = (
        "import os, sys, kolokat; from kolokat.corpus import manifest;"
        "manifest.Manifest.publish = lambda *_: os._exit(9);"
        "kolokat.index(sys.argv[1], output=sys.argv[2], lang='en')"
    )
    assert subprocess.run([sys.executable, "-c", script, folder, place]).returncode == 9
    assert_same(kolokat.read(place), old)
    with patch.object(index_writer, "build_shard", side_effect=AssertionError("made again")), caplog.at_level("INFO"):
        assert_same(kolokat.index(folder, output=place, lang="en"), kolokat.read(folder, lang="en"))
    listed = json.loads((place / "manifest.json").read_text())["sizes"]
    assert {path.name for path in place.rglob("*")} == {"data", "manifest.json", *listed}


def test_a_full_disk_leaves_no_index(folder, place):
    with (
        patch("os.fsync", side_effect=OSError(28, "No space left on device")),
        pytest.raises(kolokat.InputError, match="No space left"),
    ):
        kolokat.index(folder, output=place, lang="en")
    assert not place.exists()


def test_a_newer_index_is_refused(folder, place):
    kolokat.index(folder, output=place, lang="en")
    (place / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(kolokat.InputError, match="newer Kolokat"):
        kolokat.read(place)


@given(data=st.data())
def test_damage_is_refused_and_indexing_again_mends_it(tmp_path_factory, data):
    place = tmp_path_factory.mktemp("damaged") / "x.kolokat"
    options = {"texts": ["red wine, red wine"], "lang": "none"}
    expected = kolokat.index(output=place, **options).extract()
    path = data.draw(st.sampled_from(sorted(path for path in place.rglob("*") if path.is_file())))
    content = bytearray(path.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    content[at] ^= 0x40
    path.unlink()
    if damaged := data.draw(st.sampled_from([None, content, content[:at]])):
        path.write_bytes(damaged)
    with pytest.raises(kolokat.InputError, match=r"damaged|newer"):
        kolokat.read(place).extract()
    assert_frame_equal(kolokat.index(output=place, **options).extract(), expected)


def test_an_index_at_a_url(folder):
    pytest.importorskip("upath")
    kolokat.index(folder, output="memory://corpora/x.kolokat", lang="en")
    assert_same(kolokat.read("memory://corpora/x.kolokat"), kolokat.read(folder, lang="en"))


def test_an_index_of_format_1_opens_whole(tmp_path):
    """Version 0.1.0 wrote it, in two steps, with a lexicon and a stop word of its own."""
    shutil.unpack_archive(Path(__file__).with_name("index-1.zip"), tmp_path)
    place = tmp_path / "format-1.kolokat"
    corpus = kolokat.read(place)
    assert (corpus.documents, corpus.words) == (["first", "drugi č", "third"], 25)
    assert corpus.extract(measure="freq", columns="term,freq,docs,pattern").rows() == [
        ("wind farm", 4, 2, "N N"),
        ("heat pump", 3, 2, "N N"),
    ]
    line = corpus.concordance("wind farm").row(1, named=True)
    assert (line["start"], line["left"].strip()) == (27, "Wind farms grow. Dr. Ana’s")
    assert kolokat.index({"fourth": "One more wind farm."}, output=place, add=True).score(["wind farm"])["freq"][0] == 5
