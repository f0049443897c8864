"""What a reader gives."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Text:
    """A document of running text. A blank line parts its blocks and cells."""

    name: str
    # Valid UTF-8 without a byte-order mark. Bytes, as the corpus is built from them without the GIL.
    utf8: bytes
    # A long document may come in pieces, cut between any two characters. All but the first say so.
    continues: bool = False


@dataclass(frozen=True)
class Tokens:
    """Documents whose tokens the input supplies; several in one frame, as a file may hold thousands.

    `table` has a row a token, punctuation too, in order. Its columns:

    - `document` (UInt32, ascending): the place of the document's name in `names`
    - `form`: the token as written
    - `after`: the white space that follows it; forms and these, joined, are the document's text
    - `ends_sentence` (Boolean)
    - where the input is annotated, the columns of `language.readings.READING`. A token with a null `tag` gets
      its readings from the lexicon.
    """

    names: list[str]
    table: pl.DataFrame
    # Whether its first document is the one that came last, and goes on here after a sentence end.
    continues: bool = False


Document = Text | Tokens
