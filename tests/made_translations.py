"""A small English and Croatian memory, made from templates."""

import random

import polars as pl

from kolokat.tables.tmx import write_tmx

# A term, and its translation in the nominative, accusative and genitive.
TERMS = [
    ("page style", "stil stranice", "stil stranice", "stila stranice"),
    ("cell", "ćelija", "ćeliju", "ćelije"),
    ("database", "baza podataka", "bazu podataka", "baze podataka"),
    ("empty table", "prazna tablica", "praznu tablicu", "prazne tablice"),
    ("picture", "slika", "sliku", "slike"),
    ("password", "lozinka", "lozinku", "lozinke"),
    ("window", "prozor", "prozor", "prozora"),
    ("page", "stranica", "stranicu", "stranice"),
    ("style", "stil", "stil", "stila"),
    ("table", "tablica", "tablicu", "tablice"),
]
TEMPLATES = [
    ("Open the {0} in step {2}.", "Otvorite {0[2]} u koraku {2}."),
    ("Delete the {0}, and then save the {1} as number {2}.", "Izbrišite {0[2]}, a zatim spremite {1[2]} kao broj {2}."),
    ("Change the name of the {0} ({2}).", "Promijenite naziv {0[3]} ({2})."),
    ("Error {2}: check the {0} and the size of the {1}.", "Greška {2}: provjerite {0[2]} i veličinu {1[3]}."),
]


def units(count=120, seed=0):
    chance, rows = random.Random(seed), []
    for _ in range(count):
        (source, target), terms, number = chance.choice(TEMPLATES), chance.sample(TERMS, 2), chance.randrange(9999)
        rows.append((source.format(*(term[0] for term in terms), number), target.format(*terms, number)))
    return rows


def write_memory(path, rows):
    write_tmx(
        pl.DataFrame(rows, ["source", "target"], orient="row").with_columns(document=pl.lit("a")), path, "en", "hr"
    )
    return path


def write_translations(folder):
    """Write `memory.tmx`, the same text in `originals` and `translated`, and a glossary that they follow."""
    rows = units()
    write_memory(folder / "memory.tmx", rows)
    for side, name in enumerate(("originals", "translated")):
        (folder / name).mkdir()
        (folder / name / "manual.txt").write_text(" ".join(row[side] for row in rows), encoding="utf-8")
    (folder / "approved.csv").write_text("en,hr\ncell,ćelija\npage style,stil stranice\n", encoding="utf-8")
