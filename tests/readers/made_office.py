"""Write the smallest Word 97, PowerPoint 97, PPTX, RTF and e-mail files that hold given text."""

from email.message import EmailMessage
from itertools import accumulate
from struct import pack

from readers.made_files import zipped

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF
VANISH, DELETED, DROP_CAP = b"\x3c\x08\x01", b"\x00\x08\x01", b"\x2c\x44\x19\x00"


def compound(streams):
    """Up to three streams, each padded so that it needs no table of short sectors."""

    def entry(name, kind, sibling, child, start, size):
        head = name.encode("utf-16-le").ljust(64, b"\0")
        return head + pack("<HBB3I36xIQ", 2 * len(name) + 2, kind, 1, FREE, sibling, child, start, size)

    table, entries, body = [0xFFFFFFFD, END], [entry("Root Entry", 5, FREE, 1, END, 0)], b""
    for number, name in enumerate(sorted(streams, key=len), start=1):
        data = streams[name].ljust(max(4096, -(-len(streams[name]) // 512) * 512), b"\0")
        entries.append(entry(name, 2, number + 1 if number < len(streams) else FREE, FREE, len(table), len(data)))
        table += [*range(len(table) + 1, len(table) + len(data) // 512), END]
        body += data
    header = bytes.fromhex("d0cf11e0a1b11ae1") + pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, END, 0, END, 0, 0
    )
    sectors = pack(f"<{len(table)}I", *table).ljust(512, b"\xff")
    return header.ljust(512, b"\xff") + sectors + b"".join(entries).ljust(512, b"\0") + body


def in_style(number):
    return pack("<HH", 0x4A30, number)


def doc(*runs, narrow=False, flags=0):
    """Each run is its text, and perhaps its character properties and those of its paragraph, style first.

    Character style 1 and paragraph style 3 hide their text; 2 and 4 are based on them.
    """
    runs = [(*run, b"", b"")[:3] if isinstance(run, tuple) else (run, b"", b"") for run in runs]
    texts = [run[0].encode("cp1252" if narrow else "utf-16-le") for run in runs]
    bounds, length = list(accumulate(map(len, texts), initial=2048)), sum(len(run[0]) for run in runs)

    def page(limits, properties, entry_size):
        places = b"".join(bytes([160 + 6 * n]).ljust(entry_size, b"\0") for n in range(len(properties)))
        head = (pack(f"<{len(limits)}I", *limits) + places).ljust(320, b"\0")
        return (head + b"".join(one.ljust(12, b"\0") for one in properties)).ljust(511, b"\0") + bytes(
            [len(properties)]
        )

    def style(kind, base, chpx):
        groups = pack("<HH", 2, 0) * (kind == 1) + pack("<H", len(chpx)) + chpx + bytes(len(chpx) % 2)
        std = pack("<5HH2s2x", 0xFFE, base << 4 | kind, 3 - kind, 0, 0, 1, b"s") + groups
        return pack("<H", len(std)) + std

    ends = [n for n, run in enumerate(runs) if run[0].endswith("\r")]
    paragraphs = [runs[n][2] or bytes(2) for n in ends]
    pages = page(bounds, [bytes([len(run[1])]) + run[1] for run in runs], 1)
    pages += page([2048, *(bounds[n + 1] for n in ends)], [bytes([0, len(p) // 2]) + p for p in paragraphs], 13)
    styles = [(1, 0xFFF, b""), (2, 0xFFF, VANISH), (2, 1, b""), (1, 0, VANISH), (1, 3, b"")]
    structures = {
        0xA2: pack("<3H14x", 18, len(styles), 10) + b"".join(style(*one) for one in styles),
        0xFA: pack("<3I", 2048, bounds[-1], 2),
        0x102: pack("<3I", 2048, bounds[-1], 3),
        0x1A2: pack("<B3IHIH", 2, 16, 0, length, 0, 1 << 30 | 4096 if narrow else 2048, 0),
    }
    fib, table = bytearray(1024), b""
    fib[:34] = pack("<HH6xH12xIIH", 0xA5EC, 0xC1, 0x1200 | flags, 2048, bounds[-1], 14)
    fib[0x3E:0x50], fib[0x98:0x9A] = pack("<HI8xI", 22, bounds[-1], length), pack("<H", 93)
    for place, data in structures.items():
        fib[place : place + 8], table = pack("<II", len(table), len(data)), table + data
    return compound({"WordDocument": bytes(fib) + pages + b"".join(texts), "1Table": table})


def record(kind, *content, instance=0, container=False):
    data = b"".join(content)
    return pack("<HHI", instance << 4 | 0xF * container, kind, len(data)) + data


def ppt_shape(text, hidden=False):
    options = record(0xF00B, pack("<HI", 0x3BF, 0x20000 | 2 * hidden), instance=1)
    box = record(0xF00D, record(0xF9F, pack("<I", 4)), record(0xFA0, text.encode("utf-16-le")), container=True)
    return record(0xF004, options, box, container=True)


def ppt(*slides):
    """Each slide is its shapes."""
    listed = (record(0x3F3, pack("<5I", n + 2, 4, 0, 256 + n, 0)) for n in range(len(slides)))
    parts = [record(0x3E8, record(0xFF0, *listed, container=True), container=True)]
    for shapes in slides:
        drawing = record(
            0x40C,
            record(0xF002, record(0xF003, record(0xF004, container=True), shapes, container=True), container=True),
            container=True,
        )
        parts.append(record(0x3EE, drawing, container=True))
    *offsets, end = accumulate(map(len, parts), initial=0)
    directory = record(0x1772, pack(f"<{len(parts) + 1}I", len(parts) << 20 | 1, *offsets))
    edit = record(0xFF5, pack("<IHBB4IHH", 256, 0, 0, 3, 0, end, 1, len(parts) + 1, 1, 0))
    user = record(0xFF6, pack("<3I2H2BH", 20, 0xE391C05F, end + len(directory), 0, 0x3F4, 3, 0, 0))
    return compound({"PowerPoint Document": b"".join(parts) + directory + edit, "Current User": user})


def relationships(**targets):
    links = (
        f'<Relationship Id="{key}" Type="x/{key.rstrip("0123456789")}" Target="{to}"/>' for key, to in targets.items()
    )
    return f"<Relationships>{''.join(links)}</Relationships>"


def shape(text, properties=""):
    return f"<sp><nvSpPr>{properties}</nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>"


def pptx(*slides, **first_slides_parts):
    """Each slide is its XML, or its shapes. The parts' own order is the reverse of the slides'."""
    names = {f"slide{n}": f"slides/{len(slides) - n}.xml" for n in range(len(slides))}
    listed = "".join(f'<sldId id="9" r:id="{key}"/>' for key in names)
    pages = (slide if slide.startswith("<sld") else f"<sld>{slide}</sld>" for slide in slides)
    return zipped(
        {
            "_rels/.rels": relationships(officeDocument="ppt/presentation.xml"),
            "ppt/presentation.xml": f'<presentation xmlns:r="urn:r">{listed}</presentation>',
            "ppt/_rels/presentation.xml.rels": relationships(**names),
            f"ppt/slides/_rels/{len(slides)}.xml.rels": relationships(**{k: f"../{k}.xml" for k in first_slides_parts}),
            **{f"ppt/{name}": page for name, page in zip(names.values(), pages, strict=True)},
            **{f"ppt/{key}.xml": f"<part>{xml}</part>" for key, xml in first_slides_parts.items()},
        }
    )


def rtf(body):
    return r"{\rtf1\ansi\ansicpg1250{\fonttbl{\f0\fcharset238 Arial;}{\f3\fcharset2 Symbol;}}\f0 " + body + "}"


def eml(body, subject="", html=None, attached=None, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ana Anić <ana@example.org>", subject
    message.set_content(body, **options)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in (attached or {}).items():
        if isinstance(data, bytes):
            message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
        else:
            message.add_attachment(data)
    return message.as_bytes()
