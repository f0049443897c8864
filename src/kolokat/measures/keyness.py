"""How often rows occur in a reference corpus."""

import polars as pl

from kolokat.candidates.matching import Matching
from kolokat.candidates.rows import Rows
from kolokat.corpus.store import Store
from kolokat.counting.search import count_sequences
from kolokat.errors import UsageError
from kolokat.grouping import Floats, Relation


def reference_of(store: Store) -> Store:
    if store.reference is None:
        raise UsageError("keyness: it compares two corpora; name the other with --reference")
    return store.reference


def reference_rate(rows: Rows) -> Floats:
    """For each million words there, the places that match the row as its parts are matched here."""
    store, matching = rows.extraction.store, rows.extraction.matching
    reference = reference_of(store)
    items = store.kept((reference_rate, matching.match), lambda: _items_of_types(reference, matching))
    counts = count_sequences(reference, rows.items, tuple(range(rows.n)), items, matching.alphabet)
    return counts * 1e6 / reference.vocabulary.total


def _items_of_types(reference: Store, matching: Matching) -> Relation:
    """Our items, for each of the reference's types."""
    ours, theirs = matching.vocabulary, reference.vocabulary
    if matching.match == "form":
        pairs = theirs.forms.with_row_index("form").join(ours.forms.with_row_index("item"), on="folded")
    else:
        lemmas = ours.readings.select("key", item=pl.col("lemma_id")).unique("item")
        pairs = theirs.readings.select("form", "key").join(lemmas, on="key")
    forms, items = pairs["form"].to_numpy(), pairs["item"].to_numpy()
    if matching.match == "overlap":
        owners, sharing = ours.forms_of_lemma.join(items)
        forms, items = forms.take(owners), matching.choices.values.take(sharing)
    return theirs.by_type(Relation.of_distinct(forms, items, len(theirs.forms)))
