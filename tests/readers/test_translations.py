"""Translation files give one language's text, and keep the others beside it."""

import polib
import pytest

import kolokat
from kolokat.errors import InputError

PAIRS = [("Open the page style.", "Otvorite stil stranice."), ("Delete the cell now.", "Izbrišite ćeliju sada.")]
TMX = """<?xml version="1.0" encoding="UTF-16"?><tmx version="1.4"><header srclang="EN-us"/><body>
<tu><tuv xml:lang="hr-HR"><seg>Otvorite stil stranice.</seg></tuv>
<tuv xml:lang="en-US"><seg>Open the <bpt i="1">{\\b </bpt>page<ept i="1">}</ept> style.</seg></tuv></tu>
<tu><tuv xml:lang="en-GB"><seg>Delete the cell now.</seg></tuv>
<tuv lang="hr"><seg>Izbrišite ćeliju sada.</seg></tuv></tu>
</body></tmx>"""
XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="hr"><body>
<group translate="no"><trans-unit id="0"><source>code</source></trans-unit></group>
<trans-unit id="1"><source>All</source><seg-source><mrk mtype="seg" mid="1">Open the <g id="1">page</g> style.</mrk>
<mrk mtype="seg" mid="2">Delete the cell now.</mrk></seg-source>
<target><mrk mtype="seg" mid="1">Otvorite <mrk mtype="x-sdl-deleted">stari </mrk>stil stranice.</mrk>
<mrk mtype="seg" mid="2">Izbrišite ćeliju sada.</mrk></target>
<alt-trans><target>drugo</target></alt-trans></trans-unit></body></file></xliff>"""
XLIFF2 = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="hr"><file><unit id="1">{}'.format(
    "".join(f"<segment><source>{a}</source><target><pc>{b}</pc></target></segment>" for a, b in PAIRS)
    + "</unit></file></xliff>"
)
PO = 'msgid ""\nmsgstr "Language: hr\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n' + "".join(
    f'msgid "_{a}"\nmsgstr "<b>{b}</b>"\n\n' for a, b in PAIRS
)
FILES = {
    "a.tmx": TMX.encode("utf-16"),
    "a.sdlxliff": XLIFF.encode(),
    "a.xlf": XLIFF2.encode(),
    "a.po": PO.encode(),
    "a.mo": polib.pofile(PO).to_binary(),
    "a.csv": ("id;English;hr-HR\n" + "".join(f"7;{a};{b}\n" for a, b in PAIRS)).encode(),
}


def units(corpus):
    return sorted(corpus.join([])[0].split("\n\n"))


@pytest.mark.parametrize("name", FILES)
def test_either_side_is_read(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name])
    corpus = kolokat.read(path)
    assert (corpus.lang, units(corpus)) == ("en", sorted(a for a, _ in PAIRS))
    assert units(kolokat.read(path, lang="hr")) == sorted(b for _, b in PAIRS)
    with pytest.raises(InputError, match="no text in the language de, only in en and hr"):
        kolokat.read(path, lang="de")


@pytest.mark.parametrize("name", ["a.tmx", "a.xlf", "a.po", "a.mo"])
def test_a_truncated_file_is_refused(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name][:-12])
    with pytest.raises(InputError, match=name):
        kolokat.read(path)


def test_placeholders_and_untranslated_units(tmp_path):
    more = 'msgid "Save %1$s as my {name}"\nmsgstr "Save %1$s as my {name}"\n\n#, fuzzy\nmsgid "Row"\nmsgstr "Stupac"\n'
    (path := tmp_path / "a.po").write_text(PO + more, encoding="utf-8")
    assert {"Save □ as my □", "Row"} < set(units(kolokat.read(path)))
    assert units(kolokat.read(path, lang="hr")) == sorted(b for _, b in PAIRS)


def test_a_folder_is_read_in_one_language_and_an_index_keeps_the_translations(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, text in {"a.po": PO, "b.po": PO, "c.po": PO.replace("stil", "oblik")}.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "d.csv").write_text("hr,en\nOvo je jedan kratak redak,This is one short row\n", encoding="utf-8")
    (folder / "e.xlf").write_text(XLIFF2.replace('"en"', '"de"').replace("page", "Seite"), encoding="utf-8")
    corpus = kolokat.index(folder, output=tmp_path / "a.kolokat")
    assert corpus.files["status"].to_list() == ["read", "copy", "read", "read", "other-language"]
    assert corpus.join([])[-1] == "This is one short row"
    assert corpus._view.documents.segment_ids["translations"][0].to_list() == [{"lang": "hr", "text": PAIRS[0][1]}]


def test_real_files(shared):
    folder = shared / "data/formats/translation"
    assert "A Mad Tea-Party" in units(kolokat.read(folder / "tea-party.sdltm"))
    assert kolokat.read(folder / "git.html_jpn.mqxlz").words > 100
    for name in ("ChangeTracking_Trados_1.sdlxliff", "ChangeTracking_memoQ_1.mqxliff"):
        found = kolokat.read(folder / name)._view.documents.segment_ids["translations"].explode().struct["text"]
        assert found[1:3].to_list() == ["#1.", "PARAGRAPH #2 INSERTED."]
