"""Find the rows of phrases that a user types."""

from dataclasses import dataclass, replace

import numpy as np

from kolokat.candidates.citation import cite
from kolokat.candidates.extraction import Extraction
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.rows import Rows
from kolokat.candidates.settings import MAX_LENGTH, Settings
from kolokat.corpus.matching import Matching
from kolokat.counting.trie import Trie
from kolokat.runtime.arrays import Ints, Mask, Ragged, argmax_by, concat, pack, tally


@dataclass(frozen=True)
class Found:
    """Rows of one length, each beside its phrase. Phrases ascend; one that fits several rows stands several times."""

    phrases: Ints
    rows: Rows
    # Whether the phrase is the row's citation form, where that helps to choose among rows.
    is_term: Mask

    def take(self, places: Ints) -> "Found":
        return Found(self.phrases.take(places), self.rows.take(places), self.is_term.take(places))

    def commonest(self) -> "Found":
        """One row for each phrase: the one that is shown as it, or else the most frequent."""
        return self.take(argmax_by(self.phrases, self.is_term, self.rows.freq))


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
            only = _with_parts(group_sequences(phrases, missing, settings.match), len(phrases.view.vocabulary.forms))
            stage = Extraction(phrases.view, replace(stage, n=(int(lengths.min()), int(lengths.max()))), only=only)
        found += rows_in(stage, phrases, missing)
        missing = np.setdiff1d(missing, np.concatenate([missing[:0], *(each.phrases for each in found)]))
    return found


def rows_in(extraction: Extraction, phrases: Phrases, chosen: Ints) -> list[Found]:
    """The chosen phrases' rows in the extraction's pools, listed or not.

    A phrase is one of a row's variants or, under `lemma`, its citation form or an inflection that the corpus lacks.
    """
    found = []
    for members, words in phrases.by_length(chosen[~phrases.broken[chosen]], extraction.settings.n[1]):
        n = len(words)
        if n < extraction.settings.n[0]:
            continue
        parent_ids, keys = extraction.variants.find_any(words, phrases.forms)
        if extraction.settings.match == "lemma":
            each = _by_lemmas(extraction, phrases, words, parent_ids, keys)
        else:
            each = _listed(extraction, n, extraction.pools[n].variant, parent_ids, keys)
        if len(each.rows):
            found.append(replace(each, phrases=members.take(each.phrases)))
    return found


def _listed(extraction: Extraction, n: int, row_keys: Ints, parent_ids: Ints, keys: Ints) -> Found:
    """The rows that have these keys, each once for an owner."""
    pool, places = extraction.pools[n], np.searchsorted(row_keys, keys)
    hits = concat(row_keys, -1).take(places) == keys
    parent_ids, places = np.divmod(tally(pack(parent_ids[hits], places[hits], len(row_keys)))[0], max(len(row_keys), 1))
    return Found(
        parent_ids, Rows(extraction, n, pool.gram, pool.variant).take(places), np.zeros(len(parent_ids), np.bool_)
    )


def _by_lemmas(extraction: Extraction, phrases: Phrases, words: list[Ints], attested: Ints, variants: Ints) -> Found:
    """The rows of which a phrase is a variant or the term, or where it is neither nor occurs, an inflection."""
    n, pool = len(words), extraction.pools[len(words)]
    pooled, own = pool.grams_of_variant.join(variants)
    others, grams = extraction.grams.find_any(words, phrases.citable)
    found = _listed(extraction, n, pool.gram, concat(attested[pooled], others), concat(own, grams))
    size, typed = len(pool.freq), phrases.view.vocabulary.fold(phrases.words)
    is_variant = np.isin(pack(found.phrases, found.rows.gram, size), pack(attested[pooled], own, size))
    # Only a phrase that is not simply the variant of one row needs its rows' terms.
    open_ = np.flatnonzero(np.isin(found.phrases, found.phrases[~is_variant]))
    shown = zip(cite(found.rows.take(open_)).folded(), words, strict=True)
    same = [(word == typed.gather(column.take(found.phrases[open_]))).to_numpy() for word, column in shown]
    found.is_term[open_] = np.logical_and.reduce(same)
    settled = np.isin(found.phrases, concat(attested, found.phrases[found.is_term]))
    return found.take(np.flatnonzero(is_variant | found.is_term | ~settled))


def group_sequences(phrases: Phrases, chosen: Ints, match: str) -> list[list[Ints]]:
    """For each length, the sequences of groups that hold all occurrences of the phrases' rows."""
    words, forms = phrases.kin(match).pairs()
    groups = Ragged.of_distinct(words, Matching.of(phrases.view, match).group_of_form.take(forms), len(phrases.words))
    lengths = []
    for members, columns in phrases.by_length(chosen, MAX_LENGTH):
        parent_ids: Ints = np.arange(len(members))
        sequences = list[Ints]()
        for column in columns:
            kept, last = groups.join(column.take(parent_ids))
            parent_ids, sequences = parent_ids.take(kept), [*(earlier.take(kept) for earlier in sequences), last]
        lengths.append(sequences)
    return lengths


def _with_parts(lengths: list[list[Ints]], alphabet: int) -> Trie:
    tails = sorted((columns[start:] for columns in lengths for start in range(len(columns))), key=len, reverse=True)
    trie = Trie()
    ids: Ints = np.zeros(sum(len(tail[0]) for tail in tails), np.int64)
    for n in range(len(tails[0])):
        last = np.concatenate([tail[n] for tail in tails if len(tail) > n])
        ids = trie.grow(ids[: len(last)], last, np.ones(len(last), np.int64), alphabet)
    return trie
