"""What the readers of annotated corpora share: lines to columns, and columns to `Tokens`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kolokat.language.readings import CODED, READING
from kolokat.language.tagsets import coded_readings
from kolokat.readers.document import Tokens
from kolokat.readers.format import File
from kolokat.readers.pieces import Pieces

PARAGRAPH = "\n\n"
FINAL = r"^[.!?…]+$"
LONGEST_SENTENCE = 32 << 20
_TAGS_KEPT = 10_000


@dataclass
class _Earlier:
    """What the pieces so far have given."""

    documents: int = 0
    # Some tokens, so that a short piece does not tell a tagset of its own.
    tagged: pl.DataFrame | None = None


def split_lines(utf8: bytes, places: Sequence[int], first_line: int = 1) -> pl.LazyFrame:
    """A row a line: `line`, its number, and the tab-separated cells at `places`, named by those; null where empty."""
    cells = pl.scan_csv(
        b"\n" + utf8,  # Polars would take text that begins with "x^" for compressed data
        skip_lines=1,
        has_header=False,
        separator="\t",
        quote_char=None,
        schema={str(place): pl.String for place in range(max(places) + 1)},
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
    )
    cells = cells.select(map(str, sorted(set(places)))).with_row_index("line")
    return cells.with_columns(pl.col("line").cast(pl.Int64) + first_line)


def read_pieces(file: File, parse: Callable[[bytes, int], pl.DataFrame]) -> Iterator[Tokens]:
    """`parse` takes lines and the number of the first, and gives what `assemble` takes."""
    pieces, earlier, line = Pieces(file, unit="sentence", longest=LONGEST_SENTENCE), _Earlier(), 1
    for utf8 in pieces:
        tokens = parse(utf8, line)
        if tokens.is_empty():
            pieces.put_back(utf8)
            continue
        whole = _assemble(file, tokens, earlier)
        if pieces.is_last:
            yield whole
            return
        # How the last sentence ends is not known yet, so it is read again with the next piece.
        ends = whole.table["ends_sentence"][:-1].arg_true()
        stop = ends[-1] + 1 if len(ends) else 0
        lines = tokens["line"][stop - 1] + 1 - line if stop else 0
        pieces.put_back(utf8[np.flatnonzero(np.frombuffer(utf8, np.uint8) == 10)[lines - 1] + 1 :] if stop else utf8)
        if stop:
            names = whole.names[: whole.table["document"][stop - 1] + 1]
            earlier.documents += len(names) - whole.continues
            line += lines
            yield Tokens(names, whole.table[:stop], whole.continues)


def assemble(file: File, tokens: pl.DataFrame) -> list[Tokens]:
    """From `form`, `after`, `ends_sentence`, `lemma`, `tag`, `features`, `opens` and perhaps `line` to documents.

    `opens` is null but at a document's first token, where it is that document's id or an empty string.
    """
    return [] if tokens.is_empty() else [_assemble(file, tokens, _Earlier())]


def _assemble(file: File, tokens: pl.DataFrame, earlier: _Earlier) -> Tokens:
    continues = earlier.documents > 0 and tokens["opens"][0] is None
    files, first_lines = zip(*file.parts or [(file.name, 1)], strict=True)
    part = pl.col("part")
    tokens = tokens.with_columns(
        part=pl.Series(first_lines).search_sorted(tokens["line"], "right") - 1 if file.parts else 0
    )
    opens = pl.col("opens").is_not_null() | part.ne_missing(part.shift())
    firsts = tokens.select("part", "opens").filter(opens)
    before = earlier.documents - continues
    firsts = firsts.with_columns(
        number=pl.int_range(1, pl.len() + 1).over(part) + before, several=pl.len().over(part) + before > 1
    )
    names = [
        f"{files[place]}#{id or number}" if several else files[place] for place, id, number, several in firsts.rows()
    ]
    last = opens.shift(-1, fill_value=True)
    table = tokens.select(
        "form",
        document=opens.cum_sum().cast(pl.UInt32) - 1,
        after=pl.when(last).then(pl.lit("")).otherwise("after"),
        ends_sentence=pl.col("ends_sentence") | last,
    )
    if tokens["tag"].null_count() < len(tokens) or tokens["lemma"].null_count() < len(tokens):
        given = tokens.select("form", "lemma", "tag", "features")
        if earlier.tagged is None:
            readings, earlier.tagged = annotate(given, name=file.name), given.head(_TAGS_KEPT)
            if 2 * (readings["tag"] == "F").sum() > len(tokens):
                cause = "most words have no UD, MULTEXT-East or Penn tag"
                file.warnings.append(f"{file.name}: {cause}, so filters take them for unknown words")
        else:
            readings = annotate(pl.concat([given, earlier.tagged]), name=file.name).head(len(given))
        table = table.hstack(readings)
    return Tokens(names, table, continues)


def annotate(tokens: pl.DataFrame, *, name: str) -> pl.DataFrame:
    """The READING columns for `form`, `lemma`, `tag` and `features`. A lemma without a tag is kept, as F."""
    readings = coded_readings(tokens.select("tag", "features", lemma=pl.coalesce("lemma", "form")), name=name)
    untagged = pl.when(tokens["lemma"].is_not_null()).then(pl.lit("F", CODED["tag"]))
    return readings.with_columns(pl.col("tag").fill_null(untagged)).select(READING)
