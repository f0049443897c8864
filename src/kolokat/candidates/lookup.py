"""Find the rows of phrases that a user types."""

from dataclasses import dataclass, replace

import numpy as np

from kolokat.candidates.extraction import Extraction
from kolokat.candidates.matching import Matching
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.rows import Rows
from kolokat.candidates.settings import MAX_LENGTH, Settings
from kolokat.counting.trie import Trie
from kolokat.grouping import Ints, Relation, best_by, pack, tally


@dataclass(frozen=True)
class Found:
    """Rows of one length, each beside its phrase. Phrases ascend; one that fits several rows stands several times."""

    phrases: Ints
    rows: Rows

    def take(self, places: Ints) -> "Found":
        return Found(self.phrases.take(places), self.rows.take(places))

    def commonest(self) -> "Found":
        """One row for each phrase."""
        return self.take(best_by(self.phrases, self.rows.freq))


def look_up(phrases: Phrases, settings: Settings, within: Extraction | None = None) -> list[Found]:
    """Each phrase's rows, however rare: those of `within`, or else those that pass the filter, or else any."""
    missing = np.flatnonzero(~phrases.broken & (phrases.lengths > 0) & (phrases.lengths <= MAX_LENGTH))
    found: list[Found] = []
    rare = replace(settings, min_freq=1, min_docs=1, keep_nested=True)
    for stage in (within, *dict.fromkeys([rare, replace(rare, filter="none", pattern=())])):
        if stage is None or not len(missing):
            continue
        if isinstance(stage, Settings):
            lengths = phrases.lengths.take(missing)
            only = _with_parts(group_sequences(phrases, missing, settings.match), len(phrases.store.vocabulary.forms))
            stage = Extraction(phrases.store, replace(stage, n=(int(lengths.min()), int(lengths.max()))), only=only)
        found += rows_in(stage, phrases, missing)
        missing = np.setdiff1d(missing, np.concatenate([missing[:0], *(each.phrases for each in found)]))
    return found


def rows_in(extraction: Extraction, phrases: Phrases, chosen: Ints) -> list[Found]:
    """The chosen phrases' rows in the extraction's pools, listed or not.

    A phrase is one of a row's variants or, under `lemma`, an inflection of its lemmas that the corpus lacks.
    """
    found = []
    for members, words in phrases.by_length(chosen[~phrases.broken[chosen]], extraction.settings.n[1]):
        n = len(words)
        if n < extraction.settings.n[0]:
            continue
        pool = extraction.pools[n]
        owners, keys = extraction.variants.find_any(words, phrases.forms)
        row_keys = pool.variant
        if extraction.settings.match == "lemma":
            others, grams = extraction.grams.find_any(words, phrases.lemmas)
            unattested, row_keys = ~np.isin(others, owners), pool.gram
            pooled, keys = pool.grams_of_variant.join(keys)
            owners, keys = np.append(owners[pooled], others[unattested]), np.append(keys, grams[unattested])
        places = np.searchsorted(row_keys, keys)
        hits = np.append(row_keys, -1).take(places) == keys
        owners, places = np.divmod(tally(pack(owners[hits], places[hits], len(row_keys)))[0], max(len(row_keys), 1))
        if len(owners):
            found.append(Found(members.take(owners), Rows(extraction, n, pool.gram, pool.variant).take(places)))
    return found


def group_sequences(phrases: Phrases, chosen: Ints, match: str) -> list[list[Ints]]:
    """For each length, the sequences of groups that hold all occurrences of the phrases' rows."""
    words, forms = phrases.kin(match).pairs()
    groups = Relation.of_distinct(
        words, Matching.of(phrases.store, match).group_of_form.take(forms), len(phrases.words)
    )
    lengths = []
    for members, columns in phrases.by_length(chosen, MAX_LENGTH):
        owners, sequences = np.arange(len(members)), list[Ints]()
        for column in columns:
            kept, last = groups.join(column.take(owners))
            owners, sequences = owners.take(kept), [*(earlier.take(kept) for earlier in sequences), last]
        lengths.append(sequences)
    return lengths


def _with_parts(lengths: list[list[Ints]], alphabet: int) -> Trie:
    tails = sorted((columns[start:] for columns in lengths for start in range(len(columns))), key=len, reverse=True)
    trie, ids = Trie(), np.zeros(sum(len(tail[0]) for tail in tails), np.int64)
    for n in range(len(tails[0])):
        last = np.concatenate([tail[n] for tail in tails if len(tail) > n])
        ids = trie.grow(ids[: len(last)], last, np.ones(len(last), np.int64), alphabet)
    return trie
