"""Give each row a key that holds in any run, partition or larger corpus, and find a key's words again.

A key has the row's folded lemmas or, unless lemmas are matched, its folded forms with any reading that the input gave.
"""

import numpy as np
import polars as pl

from kolokat.candidates.rows import Candidates
from kolokat.corpus.shard_builder import FIELD
from kolokat.corpus.view import CorpusView
from kolokat.runtime.arrays import FormIds

# Starts the key of a typed phrase's row that was found only without the filter.
UNFILTERED = "!"
_ESCAPES = {"%": "%25", " ": "%20", "/": "%2F", UNFILTERED: "%21", FIELD: "/"}
_FORM_KEY = pl.concat_str("folded", pl.col("reading").replace("", None), separator=FIELD, ignore_nulls=True)


def keys_of(rows: Candidates) -> pl.Series:
    if rows.settings.match == "lemma":
        words = [rows.view.words.lemma_keys.gather(lemmas) for lemmas in rows.items]
    else:
        words = [rows.view.vocabulary.forms[forms].select(_FORM_KEY).to_series() for forms in rows.forms]
    return pl.select(key=pl.concat_str([word.str.replace_many(_ESCAPES) for word in words], separator=" ")).to_series()


def forms_in(key: str, view: CorpusView, match: str) -> list[FormIds]:
    """For each word of a key, the forms that have that lemma or are that form."""
    words = pl.Series(key.removeprefix(UNFILTERED).split(" ")).str.replace_many([*_ESCAPES.values()], [*_ESCAPES])
    if match == "lemma":
        found = view.vocabulary.readings.lazy().filter(pl.col("key").is_in(words.implode())).select("form", "key")
    else:
        folded = words.str.splitn(FIELD, 2).struct[0].implode()
        found = view.vocabulary.forms.lazy().with_row_index("form").filter(pl.col("folded").is_in(folded))
        found = found.select("form", key=_FORM_KEY)
    table = found.collect()
    return [np.unique(table.filter(key=word)["form"].to_numpy()) for word in words]
