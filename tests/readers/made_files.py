"""The same paragraphs written in each format, and shorthands for reading them back."""

import csv
import gzip
import io
import json
import lzma
import tarfile
import textwrap
import zipfile
from html import escape

import polars as pl

from kolokat.readers.account import FileRecord
from kolokat.readers.document import Text
from kolokat.readers.format import File, choose, suffix_of
from kolokat.readers.inputs import find, read
from kolokat.readers.options import Options

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def documents(path, data=None, **options):
    if data is not None:
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return documents_in(find(path), **options)


def documents_in(sources, *, workers=None, progress=None, **options):
    items = read(sources, Options(**options), workers=workers, progress=progress)
    return [item for item in items if not isinstance(item, FileRecord)]


def text_of(document):
    if isinstance(document, Text):
        return document.utf8.decode()
    return "".join(document.table["form"] + document.table["after"])


def text(path, data=None, **options):
    return "\n\n".join(map(text_of, documents(path, data, **options)))


def blocks(path, data=None, **options):
    return [" ".join(block.split()) for block in text(path, data, **options).split("\n\n")]


def run_reader(name, data):
    """The text that a reader gives; and its warnings, followed by any scanned pages and the number of pages."""
    file = File(name, data.encode() if isinstance(data, str) else data, Options())
    found = "\n\n".join(map(text_of, choose(name, suffix_of(name), file.data).read(file)))
    return found, [*map(str, file.warnings), *[(file.scanned_pages, file.page_count)] * bool(file.scanned_pages)]


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data, zipfile.ZIP_STORED if name == "mimetype" else None)
    return packed.getvalue()


def tarred(parts):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, data in parts.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def docx(body, *, doctype="", **parts):
    links = "".join(f'<Relationship Type="x/{kind}" Target="{kind}.xml"/>' for kind in parts)
    return zipped(
        {
            "word/document.xml": f'{doctype}<document xmlns="{WORD}"><body>{body}</body></document>',
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            **{f"word/{kind}.xml": f'<{kind} xmlns="{WORD}">{xml}</{kind}>' for kind, xml in parts.items()},
        }
    )


def odt(body, manifest="<manifest/>", styles="<styles/>"):
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": manifest,
            "styles.xml": styles,
            "content.xml": f'<document-content xmlns="urn:x"><body><text>{body}</text></body></document-content>',
        }
    )


def epub(chapters, **extra):
    # The files' own order is the reverse of the spine's.
    names = [f"part {len(chapters) - place}.xhtml" for place in range(len(chapters))]
    items = "".join(f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in sorted(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    pages = (f"<html><head><title/></head><body>{chapter}</body></html>" for chapter in chapters)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
            "book/all.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"book/{name}": page for name, page in zip(names, pages, strict=True)},
            **{f"META-INF/{name}.xml": xml for name, xml in extra.items()},
        }
    )


def tei(body, doctype=""):
    header = "<teiHeader><title>Not text</title></teiHeader>"
    return f'{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body>{body}</body></text></TEI>'


SCAN = (0, 0, "")


def pdf(*pages):
    """Each page is a list of (x, y from the top, text) and perhaps a size. `SCAN` stands for a picture."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        drawn = "\n".join(
            f"BT /F {size[0] if size else 10} Tf {x} {842 - y} Td <{line.encode('cp1252').hex()}> Tj ET"
            if line
            else "q 500 0 0 700 50 70 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
            for x, y, line, *size in page
        )
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{5 + 2 * place} 0 R" for place in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    file, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        index += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    return f"{file}xref\n0 {size}\n{index}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF".encode()


def column(lines, x=72, y=100):
    return [(x, y + 12 * place, line) for place, line in enumerate(lines) if line]


def _each(pattern, paragraphs):
    return "".join(pattern.format(escape(paragraph)) for paragraph in paragraphs)


def _csv(paragraphs, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("id", "Text"), *enumerate(paragraphs)])
    return out.getvalue()


def _frame(paragraphs, write):
    out = io.BytesIO()
    write(pl.DataFrame({"text": paragraphs}), out)
    return out.getvalue()


def _plain(paragraphs):
    return "\n\n".join(paragraphs).encode()


WRITERS = {
    "txt": _plain,
    "txt.gz": lambda paragraphs: gzip.compress(_plain(paragraphs)),
    "xz": lambda paragraphs: lzma.compress(_plain(paragraphs)),
    "zip": lambda paragraphs: zipped({"a.txt": _plain(paragraphs)}),
    "tar.gz": lambda paragraphs: tarred({"a.txt": _plain(paragraphs)}),
    "md": _plain,
    "html": lambda paragraphs: "<!DOCTYPE html>" + _each("<p>\n  {}</p>", paragraphs),
    "docx": lambda paragraphs: docx(_each("<p><r><t>{}</t></r></p>", paragraphs)),
    "odt": lambda paragraphs: odt(_each("<p>{}</p>", paragraphs)),
    "epub": lambda paragraphs: epub([_each("<p>{}</p>", [paragraph]) for paragraph in paragraphs]),
    "xml": lambda paragraphs: tei(_each("<p>{}</p>", paragraphs)),
    "pdf": lambda paragraphs: pdf(column((line for p in paragraphs for line in [*textwrap.wrap(p, 60), ""]), y=200)),
    "csv": lambda paragraphs: _csv(paragraphs, ";"),
    "tsv": lambda paragraphs: _csv(paragraphs, "\t"),
    "jsonl": lambda paragraphs: "\n".join(json.dumps({"text": paragraph}) for paragraph in paragraphs),
    "jsonl.xz": lambda paragraphs: lzma.compress(WRITERS["jsonl"](paragraphs).encode()),
    "parquet": lambda paragraphs: _frame(paragraphs, pl.DataFrame.write_parquet),
    "xlsx": lambda paragraphs: _frame(paragraphs, pl.DataFrame.write_excel),
}
