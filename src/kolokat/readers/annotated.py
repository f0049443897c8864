"""What the readers of annotated corpora share: lines to columns, and columns to `Tokens`."""

from collections.abc import Sequence

import polars as pl

from kolokat.language.readings import READING
from kolokat.language.tagsets import to_readings
from kolokat.readers.document import Tokens
from kolokat.readers.format import File

PARAGRAPH = "\n\n"
FINAL = r"^[.!?…]+$"


def split_lines(utf8: bytes, places: Sequence[int]) -> pl.LazyFrame:
    """A row a line: `line`, its number, and the tab-separated cells at `places`, named by those; null where empty."""
    if b"\n" not in utf8[:100_000]:
        utf8 = utf8.replace(b"\r", b"\n")
    cells = pl.scan_csv(
        utf8,
        has_header=False,
        separator="\t",
        quote_char=None,
        schema={str(place): pl.String for place in range(max(places) + 1)},
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
    )
    return cells.select(map(str, sorted(set(places)))).with_row_index("line", offset=1)


def assemble(file: File, tokens: pl.DataFrame) -> list[Tokens]:
    """From `form`, `after`, `ends_sentence`, `lemma`, `tag`, `features`, `opens` and perhaps `line` to documents.

    `opens` is null but at a document's first token, where it is that document's id or an empty string.
    """
    if tokens.is_empty():
        return []
    files, first_lines = zip(*file.parts or [(file.name, 1)], strict=True)
    part = pl.col("part")
    tokens = tokens.with_columns(
        part=pl.Series(first_lines).search_sorted(tokens["line"], "right") - 1 if file.parts else 0
    )
    opens = pl.col("opens").is_not_null() | part.ne_missing(part.shift())
    firsts = tokens.select("part", "opens").filter(opens)
    firsts = firsts.with_columns(number=pl.int_range(1, pl.len() + 1).over(part), several=pl.len().over(part) > 1)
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
        readings = annotate(tokens, name=file.name)
        if 2 * (readings["tag"] == "F").sum() > len(tokens):
            file.warnings.append(
                f"{file.name}: most words have no UD, MULTEXT-East or Penn tag, so filters take them for unknown words"
            )
        table = table.hstack(readings)
    return [Tokens(names, table)]


def annotate(tokens: pl.DataFrame, *, name: str) -> pl.DataFrame:
    """The READING columns for `form`, `lemma`, `tag` and `features`. A lemma without a tag is kept, as F."""
    readings = to_readings(tokens.select("tag", "features", lemma=pl.coalesce("lemma", "form")), name=name)
    untagged = pl.when(tokens["lemma"].is_not_null()).then(pl.lit("F"))
    return readings.with_columns(pl.col("tag").fill_null(untagged)).select(READING)
