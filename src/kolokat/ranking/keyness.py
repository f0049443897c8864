"""How often rows occur in a reference corpus."""

import polars as pl

from kolokat.candidates.rows import Rows
from kolokat.corpus.matching import Matching
from kolokat.corpus.view import CorpusView
from kolokat.counting.search import count_sequences
from kolokat.errors import UsageError
from kolokat.runtime.arrays import Floats, Ragged


def reference_of(view: CorpusView) -> CorpusView:
    if view.reference is None:
        raise UsageError("keyness: it compares two corpora; name the other with --reference")
    return view.reference


def reference_rate(rows: Rows) -> Floats:
    """For each million words there, the places that match the row as its parts are matched here."""
    view, matching = rows.extraction.view, rows.extraction.matching
    reference = reference_of(view)
    items = view.kept((reference_rate, matching.match), lambda: _items_of_types(reference, matching))
    counts = count_sequences(reference, rows.items, tuple(range(rows.n)), items, matching.alphabet)
    return counts * 1e6 / reference.vocabulary.total


def _items_of_types(reference: CorpusView, matching: Matching) -> Ragged:
    """Our items, for each of the reference's types."""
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
    return theirs.by_type(Ragged.of_distinct(forms, items, len(theirs.forms)))
