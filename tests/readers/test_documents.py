import pytest
from readers.made_files import SCAN, blocks, column, documents, docx, epub, odt, pdf, run_reader, tei, text

from kolokat.errors import InputError
from kolokat.readers.format import NoReader, Scanned
from kolokat.readers.hyphens import rejoin
from kolokat.readers.page_layout import Line, split_row


def test_markdown(tmp_path):
    source = """---
title: Not text
---
# Green *tea*
A **central** [bank](https://example.org/page "tip") and `its` <b>ra</b>te[^1] at <https://example.org/x>.

```python
import code
```

- red wine
- blue moon

| one cell | two |
|---|---|

[^1]: A note.
"""
    assert blocks(tmp_path / "a.md", source.replace("\n", "\r\n")) == [
        *("Green tea", "A central bank and its rate at □ .", "red wine", "blue moon", "one cell", "two", "A note.")
    ]


def test_html(tmp_path):
    page = """<html><head><title>Site</title><style>p {}</style></head><body class="sidebar">
    <header><a href="/">Logo</a></header><nav>Home</nav><div id="menu">Shop</div><script>var a</script>
    <h1>Green tea</h1><p>A <b>cen</b>tral&nbsp;<!--x--><a href="b">bank</a><sup><a href="#n">1</a></sup> and a
    long line<br>of text that is the content<p hidden>secret</p><table><tr><td>one<td>two</table>
    <ul><li><a href="a">A</a><li><a href="b">B</a><li><a href="c">C</a></ul>
    <footer>Imprint</footer></body></html>late"""
    assert text(tmp_path / "a.html", page).split("\n\n") == [
        *("Green tea", "A central bank and a long line\nof text that is the content", "one", "two", "late")
    ]
    assert text(tmp_path / "a.html", "Ad<div>Ad<main>Text</main>Ad</div>") == "Text"
    assert text(tmp_path / "a.html", "") == ""


@pytest.mark.parametrize("encoding", ["iso-8859-2", "utf-8", "utf-16"])
def test_html_that_declares_an_encoding(tmp_path, encoding):
    assert text(tmp_path / "a.html", '<meta charset="ISO-8859-2"><p>još</p>'.encode(encoding)) == "još"


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ('<h3><button aria-controls="a">Why?</button></h3><p id="a" hidden>So.</p><button>Buy</button>', "Why?|So."),
        ('<p hidden="until-found">one<p role="tabpanel" style="display:none">two<p hidden>secret', "one|two"),
        (f'<header><h1>Title</h1><a href="/">Ann</a></header><p>{"text" * 9}', f"Title|Ann|{'text' * 9}"),
        (f'<header><h1><a href="/">Site</a></h1></header><p>{"text" * 9}', "text" * 9),
        ("<p>a <![CDATA[wind <turbine>]]>", "a wind <turbine>"),
        ("<p>turbine<sup>1</sup> ends.<sup>2,3</sup> m<sup>2</sup> <sup>14</sup>C", "turbine ends. m2 14C"),
        ('<meta charset="iso-8859-9"><p>Türkiye’nin “ışık” değil'.encode("cp1254"), "Türkiye’nin “ışık” değil"),
    ],
)
def test_html_gives_what_a_visitor_can_read(page, shown):
    assert run_reader("a.html", page)[0].split("\n\n") == shown.split("|")


def test_tei_gives_one_reading_and_keeps_records_apart():
    body = """<p>wind<index><term>winds</term></index> <choice><seg>mill</seg><seg>mil</seg></choice>
        <app><rdg>sail</rdg><rdg>sayl</rdg></app> <app><lem>arm</lem><rdg>arme</rdg></app>
        <persName><forename>Ana</forename><surname>Anić</surname></persName></p>
        <listBibl><bibl>one</bibl><bibl>two</bibl></listBibl>"""
    assert run_reader("a.xml", tei(body))[0] == "wind mill sail arm Ana Anić\n\none\n\ntwo"


@pytest.mark.parametrize(
    ("name", "data", "remedy"),
    [
        ("a.ttx", "<TRADOStag/>", "as XLIFF or TMX"),
        ("a.tbx", "<tbx/>", "kolokat import"),
        ("a.msg", "a", "as .eml"),
        ("a.svg", '<?xml version="1.0"?><svg/>'.encode("utf-16"), "XML code"),
        ("a.smi", '<sync><font color="red">wind</font></sync>', "XML/HTML code"),
        ("a.json", '[\n {"title": "wind"}]', "JSON code"),
        ("a.ltx", "% note\n\\documentclass{book}", "LaTeX code"),
    ],
)
def test_markup_without_a_reader_is_refused(name, data, remedy):
    with pytest.raises(NoReader, match=f"{name}: .*{remedy}"):
        run_reader(name, data)


@pytest.mark.parametrize("prose", ["<1 mg a day, or >2", "[1] A note", "{a} set", "From: the start\nTo: the end"])
def test_prose_under_any_suffix_is_read(prose):
    assert run_reader("a.log", prose)[0] == prose


def test_docx(tmp_path):
    box = "<txbxContent><p><r><t>In a box</t></r></p></txbxContent>"
    body = f"""<p><pPr><tabs><tab/></tabs></pPr><r><t>cen</t></r>
        <r><t xml:space="preserve">tral </t><footnoteReference/></r><del><r><delText>old</delText></r></del>
        <r><AlternateContent><Choice><posOffset>12</posOffset>{box}</Choice>
        <Fallback>{box}</Fallback></AlternateContent></r>
        <r><instrText>PAGE</instrText></r><ins><r><t>e</t><noBreakHyphen/><t>bank</t><tab/><t>rate</t></r></ins></p>
        <tbl><tr><tc><p><r><t>one</t></r></p></tc><tc><p><r><t>two</t></r></p></tc></tr></tbl>"""
    data = docx(body, footnotes="<footnote><p><r><t>A note</t></r></p></footnote>", header="<p><r><t>Draft</t></r></p>")
    assert blocks(tmp_path / "a.docx", data) == ["central e-bank rate", "one", "two", "In a box", "A note"]


def test_odt(tmp_path):
    note = "<note><note-citation>1</note-citation><note-body><p>A note</p></note-body></note>"
    body = f"<h>Tea</h><p><span>cen</span>tral{note}<s/><annotation><p>Why?</p></annotation>bank</p>"
    assert blocks(tmp_path / "a.odt", odt(body)) == ["Tea", "central bank", "A note"]


def test_tei_without_tokens(tmp_path):
    body = """<p>A <choice><sic>centrall</sic><corr>central</corr></choice><note>A note</note> <pb/><fw>12</fw>bank in-
        <lb break="no"/>deed</p>"""
    assert blocks(tmp_path / "a.xml", tei(body)) == ["A central bank indeed", "A note"]
    corpus = f"<teiCorpus><teiHeader>No</teiHeader>{tei('<p>one</p>')}{tei('<p>two</p>')}</teiCorpus>"
    assert [(d.name[-7:], d.utf8) for d in documents(tmp_path / "a.xml", corpus)] == [
        ("a.xml#1", b"one"),
        ("a.xml#2", b"two"),
    ]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.odt", odt("", "<manifest><encryption-data/></manifest>")),
        ("a.epub", epub(["a"], encryption='<encryption><CipherReference URI="book/part%201.xhtml"/></encryption>')),
    ],
    ids=["odt", "epub"],
)
def test_locked(tmp_path, name, data):
    with pytest.raises(InputError, match=f"{name}: locked"):
        documents(tmp_path / name, data)


def test_entities(tmp_path):
    (tmp_path / "secret").write_text("hidden words")
    (tmp_path / "secret.dtd").write_text('<!ENTITY e "hidden words">')
    laughs = '<!ENTITY e0 "ha ha ">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for doctype in (
        f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>',
        f'<!DOCTYPE TEI SYSTEM "{(tmp_path / "secret.dtd").as_uri()}">',
        f'<!DOCTYPE TEI [<!ENTITY % d SYSTEM "{(tmp_path / "secret.dtd").as_uri()}">%d;]>',
        f'<!DOCTYPE TEI [{laughs}<!ENTITY e "&e9;">]>',
    ):
        for name, data in {"a.xml": tei("<p>&e;</p>", doctype), "a.docx": docx("<t>&e;</t>", doctype=doctype)}.items():
            with pytest.raises(InputError, match="unsafe XML"):
                documents(tmp_path / name, data)
    assert text(tmp_path / "a.xml", tei("<p>&e; tea</p>", '<!DOCTYPE TEI [<!ENTITY e "green">]>')) == "green tea"


@pytest.mark.parametrize("name", ["a.html", "a.xml"])
def test_deep_nesting_is_refused_not_cut(tmp_path, name):
    assert text(tmp_path / name, tei("<b>" * 200 + "deep" + "</b>" * 200)).endswith("deep")
    with pytest.raises(InputError, match=r"deep|depth"):
        documents(tmp_path / name, tei("<b>" * 5000 + "deep" + "</b>" * 5000))


def test_pdf_pages_run_on_without_their_furniture(tmp_path):
    first = ["Prices rose all through the year, and so the inter-", "national lenders turned once more to the central"]
    second = ["bank for help, which came at last in the spring.", "", "A new paragraph."]
    pages = [
        [(72, 40, "Annual report"), (400, 40, f"Part {part}"), *body, (290, 800, f"- {number} -")]
        for number, part, body in ((7, "one", column(first)), (8, "two", column(second)))
    ]
    pages[0].append((72, 700, "A note in small type at the foot.", 7))
    assert blocks(tmp_path / "a.pdf", pdf(*pages)) == [
        " ".join([*first, second[0]]).replace("- ", ""),
        "A note in small type at the foot.",
        "A new paragraph.",
    ]


@pytest.mark.parametrize("by_row", [False, True])
def test_pdf_columns(tmp_path, by_row):
    left = ["The left column is read first and", "goes on to the end of the central"]
    right = ["bank story in the right column of", "this very short page."]
    drawn = column(left, y=300) + column(right, x=320, y=300)
    drawn.sort(key=lambda line: line[1] * by_row)
    assert blocks(tmp_path / "a.pdf", pdf(drawn)) == [" ".join(left + right)]


def test_pdf_header_that_touches_the_text():
    lines = [f"The {word} page has a line of its own." for word in ("first", "second", "third")]
    assert run_reader("a.pdf", pdf(*(column(["The annual report of the bank", line], y=40) for line in lines)))[0] == (
        "\n\n".join(lines)
    )


def test_pdf_accents_and_ligatures():
    # Courier's letters are 6 points wide.
    accents = [(72, 100, "Aviac"), (96, 100, "¸"), (102, 100, "˜"), (102, 100, "ao isn´t")]
    ligature = [(72, 200, "coeffi "), (108, 200, "cient of staff costs")]
    assert run_reader("a.pdf", pdf(accents + ligature))[0] == "Aviação isn´t\n\ncoefficient of staff costs"


def test_pdf_scans_are_named_by_page():
    stamped, typed = [SCAN, (72, 810, "Scanned by phone")], [(72, 300, "Typed text.")]
    found = run_reader("a.pdf", pdf(typed, stamped, [], stamped, [SCAN, (72, 400, "Text from OCR.")], [SCAN]))
    assert found == ("Typed text.\n\nText from OCR.", [([2, 4, 6], 6)])
    with pytest.raises(Scanned):
        run_reader("a.pdf", pdf(stamped, []))
    assert run_reader("a.pdf", pdf([])) == ("", [])


def test_pdf_headings_and_cells(tmp_path):
    cells = [(72, 400, "red wine"), (200, 400, "blue moon"), (72, 412, "green tea"), (200, 412, "ice cream")]
    page = [(72, 286, "Solar power", 14), *column(["Panels on the roof make more than we need."], y=300), *cells]
    assert blocks(tmp_path / "a.pdf", pdf(page)) == [line[2] for line in page]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("inter-\nnational", "international"),
        ("well-\nknown well-known", "well-known well-known"),
        ("EU-\na", "EU-a"),
        ("Austro-\nHungarian", "Austro-Hungarian"),
        ("crno-\n-bijeli", "crno-bijeli"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("one -\ntwo", "one -\ntwo"),
    ],
)
def test_hyphens(broken, whole):
    assert rejoin(broken) == whole


def test_the_text_column(tmp_path):
    table = 'id,Abstract,Remark\n1,"Green tea helps,\nor so they say",\n2,,\n3,Red wine does not help,Checked\n'
    found = documents(tmp_path / "a.csv", table)
    assert [(d.name[-7:], d.utf8[:9]) for d in found] == [("a.csv#2", b"Green tea"), ("a.csv#4", b"Red wine ")]
    assert text(tmp_path / "a.csv", column="remark") == "Checked"
    with pytest.raises(InputError, match="'body'"):
        documents(tmp_path / "a.csv", column="body")
    with pytest.raises(InputError, match="'x', 'y' with --column"):
        documents(tmp_path / "b.csv", "x,y\na b c d e,a b c d e\n")
    assert len(documents(tmp_path / "c.csv", "This row is no header\nand this is the second\n")) == 2


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("docx/footnotes.docx", "A tachyon walks", "Ouch1"),
        ("docx/tables.docx", "Top left\n\nTop right", "left Top"),
        ("docx/text-box.docx", "Datum plane", "plane\n\nDatum"),
        ("docx/strict-format.docx", "Test", "\n"),
        ("epub/wasteland.epub", "April is the cruellest month", "<"),
        ("html/creativecommons.org.html", "easy-to-use copyright licenses", "Donate"),
        ("html/en.wikipedia.org.tsne.html", "nonlinear dimensionality reduction", "displaystyle"),
        ("pdf/minimal-document.pdf", "no sea takimata sanctus", "1"),
        ("pdf/multicolumn.pdf", "Czech Republic\n\n10.7", "-\n"),
        ("pdf/pdflatex-4-pages.pdf", "a difference between", "\n\n"),
        ("tei/eltec_plain.xml", "THE AUTOBIOGRAPHY OF A SLANDER", "ELTeC"),
    ],
)
def test_real_files(shared, name, present, absent):
    found = text(shared / "data/formats" / name)
    assert present in found
    assert absent not in found


@pytest.mark.parametrize(("name", "cause"), [("imagemagick-lzw", "scan"), ("libreoffice-writer-password", "password")])
def test_real_unreadable_files(shared, name, cause):
    with pytest.raises(InputError, match=rf"\.pdf: .*{cause}"):
        documents(shared / f"data/formats/pdf/{name}.pdf")


def test_a_loose_line_stays_whole_though_one_letter_overhangs():
    lefts = [0, 38.8, 76.7, 115.5]
    words = [
        Line(text, left, left + 30, 0, 10) for text, left in zip(["kod", "suda", "javnog", "ureda"], lefts, strict=True)
    ]
    assert [line.text for line in split_row(words)] == ["kod suda javnog ureda"]
