"""Encode the words of rows as sparse inputs, so that a decision carries over to rows with similar words."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from kolokat.runtime.arrays import Ints

# How far each kind of likeness may move a row, as a standard deviation in log-odds.
SPREADS = {"word": 0.7, "stem": 0.6, "letters": 0.7, "partners": 1.0, "edge": 0.6, "ending": 0.5, "stop": 1.0}
_STEM, _LETTERS, _ENDING, _PARTNERS, _LONGEST = 5, 4, 3, 40, 30


@dataclass(frozen=True)
class WordInputs:
    """A row's inputs are `roles @ traits`. The product would be ten times as large, so it is never made."""

    words: pl.Series
    # Words in a role by their traits.
    traits: sparse.csr_array

    @classmethod
    def of(cls, pieces: Iterable[pl.DataFrame]) -> "WordInputs":
        """The pieces of a table that has `lemmas` and `pattern`, and whose best rows come first."""
        words = pl.Series("word", dtype=pl.String)
        pairs = pl.DataFrame(schema={"word": pl.String, "partner": pl.String})
        for piece in pieces:
            found = _words(piece)
            words = pl.concat([words, found["word"]]).unique()
            pairs = pl.concat([pairs, _pairs(found)]).unique(maintain_order=True).group_by("word").head(_PARTNERS)
        words = words.sort()

        itself, text = sparse.eye_array(len(words), dtype=np.float32), pl.col("word")
        stems = _pieces(words, text.str.split("-").list.eval(pl.element().str.head(_STEM)))
        runs = [pl.format("<{}>", text).str.slice(start, _LETTERS) for start in range(_LONGEST)]
        letters = _pieces(words, pl.concat_list(runs).list.filter(pl.element().str.len_chars() == _LETTERS))
        partners = _partners(pairs, words)
        edge = _weighted(edge=itself, ending=_pieces(words, pl.concat_list(text.str.tail(_ENDING))))
        inner = _weighted(word=itself, stem=stems, letters=letters, partners=partners)
        return cls(words, sparse.block_diag([inner, edge, edge, _weighted(stop=itself)], format="csr"))

    def roles(self, piece: pl.DataFrame) -> sparse.csr_array:
        """Rows by words in a role: as a content word, first, last, or as a stop word."""
        found, shape = _words(piece), (len(piece), len(self.words))
        row, word, stop = found["row"].to_numpy(), _numbers(found["word"], self.words), found["stop"].to_numpy()
        kinds = ~stop, found["row"].is_first_distinct().to_numpy(), found["row"].is_last_distinct().to_numpy(), stop
        content, *others = (_marks(row[kind], word[kind], shape) for kind in kinds)
        return sparse.hstack([_unit_rows(content), *others], format="csr")


def _words(table: pl.DataFrame) -> pl.DataFrame:
    """A line for each word of each `row`: its lemma as `word`, and whether it is a `stop` word."""
    word, tags = pl.col("lemmas").str.to_lowercase().str.split(" "), pl.col("pattern").str.split(" ")
    # Annotated input may have a lemma with a space, which then has more words than tags.
    tags = pl.when(word.list.len() == tags.list.len()).then(tags).otherwise(word)
    found = table.select(word=word, stop=tags).with_row_index("row").explode("word", "stop")
    return found.with_columns(pl.col("stop") == "X")


def _pairs(words: pl.DataFrame) -> pl.DataFrame:
    """`word` and `partner`, for the content words that follow each other in a row, both ways round."""
    content = words.filter(~pl.col("stop"))
    beside = np.flatnonzero(np.diff(content["row"].to_numpy()) == 0)[:, None]
    places = {"word": beside + np.array([0, 1]), "partner": beside + np.array([1, 0])}
    return pl.DataFrame({name: content["word"].gather(at.ravel()) for name, at in places.items()})


def _numbers(texts: pl.Series, distinct: pl.Series) -> Ints:
    return texts.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)


def _marks(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix


def _weighted(**kinds: sparse.sparray) -> sparse.csr_array:
    return sparse.hstack([matrix * SPREADS[kind] for kind, matrix in kinds.items()], format="csr")


def _pieces(words: pl.Series, cut: pl.Expr) -> sparse.csr_array:
    """Words by the pieces of text that they are cut into."""
    found = words.to_frame("word").select(piece=cut).with_row_index("word").explode("piece").drop_nulls()
    pieces = found["piece"].unique().sort()
    return _unit_rows(_marks(found["word"].to_numpy(), _numbers(found["piece"], pieces), (len(words), len(pieces))))


def _partners(pairs: pl.DataFrame, words: pl.Series) -> sparse.csr_array:
    """Words by the words beside them in their best rows: `left` and `right` are alike, as both go with `rein`."""
    size = len(words)
    matrix = _marks(_numbers(pairs["word"], words), _numbers(pairs["partner"], words), (size, size))
    # A partner that goes with everything says little.
    matrix.data /= np.bincount(matrix.indices, minlength=size).take(matrix.indices) ** 0.4
    return _unit_rows(matrix)
