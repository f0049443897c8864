"""Count candidates in a reference corpus."""

import polars as pl

from kolokat.candidates.rows import Candidates
from kolokat.corpus.view import CorpusView
from kolokat.counting.search import Search, Symbols
from kolokat.errors import UsageError
from kolokat.runtime.arrays import Floats, Ragged
from kolokat.runtime.caching import cached


def reference_of(view: CorpusView) -> CorpusView:
    if view.reference is None:
        raise UsageError("ranking.no-reference")
    return view.reference


def reference_rate(rows: Candidates) -> Floats:
    """For each million words there, the places that match the row as its parts are matched here."""
    reference = reference_of(rows.view)
    counts = Search(reference, rows.items, _items_of_reference(rows.view, rows.settings.match)).counts()
    return counts * 1e6 / reference.vocabulary.total


@cached
def _items_of_reference(view: CorpusView, match: str) -> Symbols:
    """Pair each of the reference's forms with the items of this corpus that it counts for."""
    matching, reference = view.words.matching(match), reference_of(view)
    ours, theirs = matching.vocabulary, reference.vocabulary
    if matching.match == "form":
        pairs = theirs.forms.with_row_index("form").join(ours.forms.with_row_index("item"), on="folded")
    else:
        lemmas = ours.readings.select("key", item=pl.col("lemma_id")).unique("item")
        pairs = theirs.readings.select("form", "key").join(lemmas, on="key")
    forms, items = pairs["form"].to_numpy(), pairs["item"].to_numpy()
    if matching.match == "overlap":
        parent_ids, sharing = ours.forms_of_lemma.join(items)
        forms, items = forms.take(parent_ids), matching.choices.values.take(sharing)
    return Ragged.of_distinct(forms, items, len(theirs.forms)).pairs()
