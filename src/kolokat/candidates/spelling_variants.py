"""Find a row's spelling variants (other hyphens and spaces) and its acronym.

Both are looked for in the text, so it does not matter whether they have rows of their own.
"""

from functools import partial

import numpy as np
import polars as pl

from kolokat.candidates.occurrences import OPENING_BRACKET, ShardOccurrences
from kolokat.candidates.rows import Candidates
from kolokat.candidates.spelling import Speller
from kolokat.corpus.shard import Shard
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.counting.keytable import KeyTable
from kolokat.runtime.arrays import Ints, Mask, concat, expand_ranges
from kolokat.runtime.caching import cached

# Another spelling has at most this many more words than the row.
_FURTHER_WORDS = 2
_BASE = np.uint64(0x100000001B3)
_ACRONYM = r"^(\p{Lu}[\p{L}\d-]{0,8}[\p{Lu}\d]|\p{Ll}\p{Lu}{2,8})(?:'?s|-\p{Ll}{1,3})?$"


def other_spellings(rows: Candidates) -> pl.Series:
    """The same letters, parted otherwise: "wind-turbine blade" for "wind turbine blade". Most frequent first."""
    view, speller = rows.view, Speller(rows)
    vocabulary, (parent_ids, variants) = view.vocabulary, rows.variants()
    folded, forms = vocabulary.forms["folded"], rows.pooled.variants.symbols(rows.n, variants)
    hashes, powers = _letter_hashes(vocabulary)
    keys = np.zeros(len(parent_ids), np.uint64)
    for column in reversed(forms):
        keys = keys * powers.take(column) + hashes.take(column)
    kernel = partial(
        _same_letters,
        wanted=KeyTable(np.unique(_signed(keys))),
        forms=vocabulary.form_of_type,
        hashes=hashes,
        powers=powers,
        longest=rows.n + _FURTHER_WORDS,
    )
    found: dict[int, pl.DataFrame] = {}
    for tables in view.executor.map(kernel, view.shards if len(rows) else [], stage="Finding spellings"):
        for n, table in enumerate(tables):
            found[n] = pl.concat([found.get(n, table[:0]), table]).group_by(pl.exclude("count")).sum()
    if not found:
        return pl.Series([[]] * len(rows), dtype=pl.List(pl.String))

    usual = vocabulary.spellings["spelling"].gather(vocabulary.usual)
    attested = pl.concat(
        table.select(
            "count",
            folded=speller.join([folded.gather(column) for column in table.drop("count")]),
            text=speller.join([usual.gather(column) for column in table.drop("count")]),
        )
        for table in found.values()
    )
    own = pl.DataFrame({"row": parent_ids, "folded": speller.join([folded.gather(column) for column in forms])})
    letters = pl.col("folded").str.replace_all("[ -]", "").alias("letters")
    others = (
        own.select("row", letters)
        .unique()
        .join(attested.with_columns(letters), on="letters")
        .join(own, on=["row", "folded"], how="anti")
        .sort("count", "text", descending=[True, False])
        .group_by("row")
        .agg(pl.col("text").unique(maintain_order=True))
    )
    return _for_each(rows, others).fill_null([])


def acronyms(rows: Candidates) -> pl.Series:
    """The one that the corpus most often defines for the row, as "heart failure (HF)" or "HF (heart failure)"."""
    vocabulary = rows.view.vocabulary
    short = vocabulary.spellings["spelling"].str.extract(_ACRONYM)
    spellings = np.where(short.is_not_null().to_numpy(), np.arange(len(short)), -1)
    kernel = partial(_bracketed, n=rows.n, spellings=concat(spellings, -1).take(vocabulary.spelling_of_type))
    found = pl.DataFrame(schema=dict.fromkeys(("gram", "spelling", "count"), pl.Int64))
    for table in rows.occurrences.scan(kernel, "Finding acronyms") if len(rows) else ():
        found = pl.concat([found, table], how="vertical_relaxed").group_by("gram", "spelling").sum()

    content = rows.view.words.is_content
    words = [vocabulary.forms["folded"].gather(forms) for forms in rows.forms]
    terms = pl.DataFrame({"gram": rows.gram.astype(np.int64), "words": sum(content.take(each) for each in rows.forms)})
    terms = terms.with_columns(
        row=pl.int_range(pl.len()), term=pl.concat_str(words, separator=" "), last=words[-1].str.head(1)
    )
    text = short.gather(found["spelling"])
    letters = vocabulary.fold(text).str.replace_all(r"[^\p{L}\d]", "")
    # Schwartz and Hearst's test: its letters occur in the term in order, and the first opens it.
    fits = pl.col("term").str.contains("^" + pl.col("letters").str.replace_all("(.)", "${1}.*"))
    # The last word gives a letter too, and no term has more content words than its acronym has letters.
    fits &= pl.col("letters").str.contains(pl.col("last"), literal=True)
    fits &= pl.col("words") <= pl.col("letters").str.len_chars()
    best = (
        found.with_columns(text=text, letters=letters)
        .join(terms, on="gram")
        .filter(fits)
        .group_by("row", "text")
        .agg(pl.col("count").sum())
        .sort("count", "text", descending=[True, False])
        .unique("row", keep="first")
    )
    return _for_each(rows, best)


def _for_each(rows: Candidates, found: pl.DataFrame) -> pl.Series:
    every = pl.DataFrame({"row": np.arange(len(rows))})
    return every.join(found.cast({"row": pl.Int64}), on="row", how="left", maintain_order="left")["text"]


@cached
def _letter_hashes(vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """For each form without its hyphens: a polynomial of its bytes, and the factor for whatever follows it.

    The last entry is for the empty word.
    """
    letters = vocabulary.forms["folded"].str.replace_all("-", "", literal=True)
    lengths = letters.str.len_bytes().to_numpy().astype(np.int64)
    parent_ids, positions = expand_ranges(np.zeros_like(lengths), lengths)
    powers = np.cumprod(concat(np.uint64(1), np.full(lengths.max(initial=0), _BASE)))
    data = np.frombuffer(letters.str.join().item().encode(), np.uint8)
    hashes = np.zeros(len(lengths) + 1, np.uint64)
    np.add.at(hashes, parent_ids, data * powers.take(positions))
    return hashes, powers.take(concat(lengths, 0))


def _signed(keys: Ints) -> Ints:
    return (keys >> np.uint64(1)).view(np.int64)


def _same_letters(
    shard: Shard, *, wanted: KeyTable, forms: Ints, hashes: Ints, powers: Ints, longest: int
) -> list[pl.DataFrame]:
    """For each length, the sequences of forms whose letters have a wanted hash, and their `count`."""
    forms, joined = shard.look_up(forms), shard.joined()
    hashes, powers, keys = hashes.take(forms), powers.take(forms), np.zeros(len(forms), np.uint64)
    whole: Mask = forms >= 0
    tables = []
    for n in range(1, longest + 1):
        keys = hashes + powers * np.roll(keys, -1)
        positions = np.flatnonzero(whole & (wanted.find(_signed(keys)) >= 0))
        table = pl.DataFrame({str(at): forms.take(positions + at) for at in range(n)})
        tables.append(table.group_by(pl.all()).agg(count=pl.len().cast(pl.Int64)))
        whole &= np.roll(joined, 1 - n)
    return tables


def _bracketed(shard: Shard, occurrences: ShardOccurrences, *, n: int, spellings: Ints) -> pl.DataFrame:
    """The `count` of each `gram` beside each `spelling` of an acronym, where one of the two is in brackets."""
    opens, closes = (
        shard.separators.str.contains(sign).to_numpy().take(shard.separator_ids)
        for sign in (OPENING_BRACKET, r"^[)\]]")
    )
    # A bracket that ends a document opens nothing.
    opens[concat(shard.document_starts[1:], len(shard)) - 1] = False
    positions, grams = next(((positions, grams) for length, positions, grams in occurrences if length == n))
    lasts = positions + (n - 1)
    after = opens.take(lasts) & closes.take(lasts + 1, mode="clip")
    before = opens.take(positions - 1) & closes.take(lasts)
    beside = concat(lasts[after] + 1, positions[before] - 1)
    table = pl.DataFrame({"gram": concat(grams[after], grams[before]), "spelling": shard.look_up(spellings)[beside]})
    return table.filter(pl.col("spelling") >= 0).group_by("gram", "spelling").len("count")
