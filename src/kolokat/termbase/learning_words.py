"""The words of rows as sparse inputs, so that a decision carries over to rows with the same or similar words."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from kolokat.grouping import Ints

# How far each kind of likeness may move a row, as a standard deviation in log-odds.
SPREADS = {"word": 0.7, "stem": 0.6, "letters": 0.7, "partners": 1.0, "edge": 0.6, "ending": 0.5, "stop": 1.0}
_STEM, _LETTERS, _ENDING, _PARTNERS, _LONGEST = 5, 4, 3, 40, 30


@dataclass(frozen=True)
class WordInputs:
    """A row's inputs are `roles @ traits`. The product would be ten times as large, so it is never made."""

    # Rows by words in a role: as a content word, first, last, or as a stop word.
    roles: sparse.csr_array
    # Words in a role by their traits.
    traits: sparse.csr_array

    @classmethod
    def of(cls, table: pl.DataFrame) -> "WordInputs":
        """The table has `lemmas` and `pattern`, and its best rows come first."""
        lemmas = table["lemmas"].str.to_lowercase().str.split(" ")
        counts = lemmas.list.len().to_numpy().astype(np.int64)
        row, starts = np.repeat(np.arange(len(table)), counts), counts.cumsum() - counts
        words, word = _numbered(lemmas.explode())
        # Annotated input may have a lemma with a space, which then has more words than tags.
        tags = table["pattern"].str.split(" ").explode() == "X"
        tag_counts = table["pattern"].str.count_matches(" ", literal=True).to_numpy().astype(np.int64) + 1
        aligned = tag_counts == counts
        stop = np.zeros(len(row), np.bool_)
        stop[aligned.take(row)] = tags.to_numpy()[np.repeat(aligned, tag_counts)]

        every, shape = np.arange(len(table)), (len(table), len(words))
        content = _unit_rows(_marks(row[~stop], word[~stop], shape))
        first, last = (_marks(every, word.take(places), shape) for places in (starts, starts + counts - 1))
        roles = sparse.hstack([content, first, last, _marks(row[stop], word[stop], shape)], format="csr")

        itself, text = sparse.eye_array(len(words), dtype=np.float32), pl.col("word")
        stems = _pieces(words, text.str.split("-").list.eval(pl.element().str.head(_STEM)))
        runs = [pl.format("<{}>", text).str.slice(start, _LETTERS) for start in range(_LONGEST)]
        letters = _pieces(words, pl.concat_list(runs).list.filter(pl.element().str.len_chars() == _LETTERS))
        partners = _partners(row[~stop], word[~stop], len(words))
        edge = _weighted(edge=itself, ending=_pieces(words, pl.concat_list(text.str.tail(_ENDING))))
        inner = _weighted(word=itself, stem=stems, letters=letters, partners=partners)
        return cls(roles, sparse.block_diag([inner, edge, edge, _weighted(stop=itself)], format="csr"))

    def among(self, rows: Ints) -> tuple["WordInputs", Ints]:
        """The inputs of some rows with just the traits that they have, and which those are."""
        roles = self.roles[rows]
        words = np.unique(roles.indices)
        traits = self.traits[words]
        kept = np.unique(traits.indices).astype(np.int64)
        return WordInputs(roles[:, words], traits[:, kept]), kept


def _numbered(texts: pl.Series) -> tuple[pl.Series, Ints]:
    distinct = texts.unique().sort()
    return distinct, texts.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)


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
    pieces, piece = _numbered(found["piece"])
    return _unit_rows(_marks(found["word"].to_numpy(), piece, (len(words), len(pieces))))


def _partners(row: Ints, word: Ints, size: int) -> sparse.csr_array:
    """Words by the words beside them in their best rows: `left` and `right` are alike, as both go with `rein`."""
    beside = np.flatnonzero(row[1:] == row[:-1])
    pairs = np.column_stack([word.take(beside), word.take(beside + 1)])
    found = pl.DataFrame({"word": pairs.ravel(), "partner": pairs[:, ::-1].ravel()})
    found = found.unique(maintain_order=True).group_by("word").head(_PARTNERS)
    matrix = _marks(found["word"].to_numpy(), found["partner"].to_numpy(), (size, size))
    # A partner that goes with everything says little.
    matrix.data /= np.bincount(matrix.indices, minlength=size).take(matrix.indices) ** 0.4
    return _unit_rows(matrix)
