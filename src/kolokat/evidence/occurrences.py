"""Where one typed word or phrase stands. Only its own places are counted, so the answer comes at once."""

import logging
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from kolokat.candidates.inflecting import STEM
from kolokat.candidates.lookup import Found, rows_in
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.precounted import Precounted
from kolokat.candidates.rows import Rows
from kolokat.candidates.settings import MAX_LENGTH, Settings
from kolokat.corpus.matching import Matching
from kolokat.corpus.shard import Shard
from kolokat.corpus.token_index import EMPTY, TokenIndex
from kolokat.corpus.view import CorpusView
from kolokat.errors import UsageError
from kolokat.evidence.windows import distinct
from kolokat.evidence.words import Words
from kolokat.language.readings import has_tag
from kolokat.runtime.arrays import Ints, Mask, expand_ranges, gather

log = logging.getLogger("kolokat")

_PUNCTUATED = "; punctuation ends a phrase, so search for the words on one side of it"
# Up to so many types, comparing every token with each is quicker than looking it up.
_FEW = 16
_NAMED = 5


@dataclass(frozen=True)
class Hits:
    """Ascending positions, and for each word of the phrase its spelling at each."""

    positions: Ints
    spellings: list[Ints]

    def where(self, kept: Mask) -> "Hits":
        return Hits(self.positions.compress(kept), [column.compress(kept) for column in self.spellings])


class PhraseQuery:
    """A word or phrase as a user gives it."""

    def __init__(self, view: CorpusView, text: str, argument: str) -> None:
        if not isinstance(text, str):
            raise UsageError(f"{argument}: got a {type(text).__name__}; give a word or phrase as a string")
        text = text.encode(errors="replace").decode()
        self.view, self.phrases, self.shown = view, Phrases(view, [text]), repr(text[:80])
        self.n = int(self.phrases.lengths[0])
        if not 1 <= self.n <= MAX_LENGTH:
            raise UsageError(f"{argument}: {self.shown} has {self.n} words; give 1 to {MAX_LENGTH}")

    def row(self, settings: Settings, *, lemmas: str | None = None, row: int | None = None) -> Hits:
        """The occurrences of its row, however rare: one that passes the filter, or else any."""
        if self.phrases.broken[0]:
            return self._absent(_PUNCTUATED)
        # All that is worked out a word, such as the filter, is worked out for the phrase's relatives alone.
        relatives = self._relatives()
        if len(relatives):
            view = CorpusView([], self.view.vocabulary.part(relatives), [], self.view.executor)
            phrases, groups = Phrases(view, self.phrases.typed), Matching.of(view, settings.match).group_of_form
            kin, [(phrase, words)] = phrases.kin(settings.match), phrases.by_length(np.arange(1), self.n)
            hits = find(self.view, [relatives[np.isin(groups, groups.take(kin.join(word)[1]))] for word in words])
            sample, ids = distinct(hits.spellings)
            theirs = self.view.vocabulary.spellings_of(relatives)
            spelt: list[Ints] = [theirs.searchsorted(column.take(sample)) for column in hits.spellings]
            for stage in dict.fromkeys([settings, replace(settings, filter="none", pattern=())]) if len(ids) else ():
                extraction = Precounted(view, stage, spelt, np.bincount(ids))
                for found in rows_in(extraction, phrases, phrase):
                    if stage != settings:
                        log.info("%s does not pass the filter, so it was looked up without one", self.shown)
                    counted = self._pick(found, lemmas, row).variants()[1]
                    return hits.where(np.isin(extraction.variant_of_phrase, counted).take(ids))
        if self.phrases.punctuated[0]:
            return self._absent(_PUNCTUATED)
        return self._absent("; --match lemma finds its other forms" * (settings.match == "form"))

    def _relatives(self) -> Ints:
        """Whole groups of forms, which hold every variant of every row that the phrase can stand for."""
        vocabulary = self.view.vocabulary
        readings, groups = vocabulary.readings, vocabulary.group_of_form
        own = np.flatnonzero(
            gather(_marked(self.phrases.lemmas.values, len(readings)), readings["lemma_id"].to_numpy())
        )
        cased, numbered = self.view.kept(_witnesses, lambda: _witnesses(readings))
        forms = [readings["form"].to_numpy().take(own), cased, numbered]
        if len(cased):
            start, stop = vocabulary.forms_starting(vocabulary.fold(self.phrases.words).str.head(STEM))
            forms.append(expand_ranges(start, stop - start)[1])
        return np.flatnonzero(_marked(groups.take(np.concatenate(forms)), len(groups)).take(groups))

    def inflections(self) -> tuple[Hits, int]:
        """The occurrences of a single word's lemma, in every word class, and that lemma; -1 if there is none."""
        words, vocabulary = Words.of(self.view), self.view.vocabulary
        own = words.plausible_among(np.flatnonzero(np.isin(words.form, self.phrases.forms.values)))
        if not len(own):
            own = np.flatnonzero(np.isin(words.lemma, self.phrases.lemmas.values, kind="table"))
        if not len(own):
            return self._absent(""), -1
        readings = vocabulary.readings["key", "lemma", "lemma_id"][own].with_columns(
            likely=words.weight.take(own) * words.counts.take(words.form.take(own))
        )
        # "building" is asked for as itself, though it is also a form of "build".
        itself = pl.col("key") == vocabulary.fold(self.phrases.words).item()
        best, *others = (
            readings.sort(itself, "likely", "key", descending=True).unique("key", maintain_order=True).to_dicts()
        )
        if rivals := ", ".join(repr(other["lemma"]) for other in others if other["lemma"] != best["lemma"]):
            log.info("%s is taken as a form of %r; it can also be one of %s", self.shown, best["lemma"], rivals)
        readings_of_lemma = np.flatnonzero(words.lemma == best["lemma_id"])
        plausible = words.plausible_among(readings_of_lemma)
        return find(self.view, [words.form.take(plausible if len(plausible) else readings_of_lemma)]), best["lemma_id"]

    def _pick(self, found: Found, lemmas: str | None, row: int | None) -> Rows:
        if len(found.rows) == 1 and lemmas is None and row in (None, 1):
            return found.rows
        found = found.take(np.argsort(-found.rows.freq, kind="stable"))
        rows, readings = found.rows, found.rows.extraction.view.vocabulary.readings
        names, tags = (
            [" ".join(words) for words in zip(*map(readings[column].gather, rows.readings), strict=True)]
            for column in ("lemma", "tag")
        )
        named = [f"{at + 1}. {names[at]} ({tags[at]}; freq {rows.freq[at]:,})" for at in range(len(rows))]
        listed = ", ".join(named[:_NAMED]) + ", …" * (len(named) > _NAMED)
        fitting = [
            at
            for at, name in enumerate(names)
            if row in (None, at + 1) and (lemmas is None or name.lower().split() == lemmas.lower().split())
        ]
        if not fitting:
            raise UsageError(f"{'row' if lemmas is None else 'lemmas'}: {self.shown} fits only these rows: {listed}")
        chosen = found.take(np.array(fitting)).commonest().rows
        if len(fitting) > 1:
            number = np.flatnonzero((rows.gram == chosen.gram) & (rows.variant == chosen.variant))[0] + 1
            log.warning(
                "%s fits several rows: %s; this is row %s, and --row chooses another", self.shown, listed, number
            )
        return chosen

    def _absent(self, remedy: str) -> Hits:
        log.warning("no rows: %s does not occur%s", self.shown, remedy)
        return Hits(EMPTY, [EMPTY] * self.n)


def _witnesses(readings: pl.DataFrame) -> list[Ints]:
    """A form with a case and one with a number, if any. Citation forms ask whether a vocabulary has those."""
    tests = has_tag("N") & (pl.col("tag") != "N"), pl.col("number").is_not_null()
    return [readings.select(pl.col("form").filter(test).head(1)).to_series().to_numpy() for test in tests]


def _marked(places: Ints, size: int) -> Mask:
    marked = np.zeros(size, np.bool_)
    marked[places] = True
    return marked


def find(view: CorpusView, wanted: list[Ints]) -> Hits:
    """The n-grams whose every word is one of the forms wanted at its position."""
    vocabulary = view.vocabulary
    counts = vocabulary.forms["count"].to_numpy()
    rarest_first = np.argsort([counts.take(forms).sum() for forms in wanted]).tolist()
    types = {at: _marked(wanted[at], len(counts) + 1).take(vocabulary.form_of_type) for at in rarest_first}
    shards = view.executor.map(partial(_find, wanted=types), view.shards)
    found = [[places + base, *words] for base, (places, *words) in zip(TokenIndex.of(view).bases, shards, strict=False)]
    positions, *words = map(np.concatenate, zip([EMPTY] * (len(wanted) + 1), *found, strict=True))
    return Hits(positions, [vocabulary.spelling_of_type.take(column) for column in words])


def _find(shard: Shard, *, wanted: dict[int, Mask]) -> list[Ints]:
    """The places, and the types at each position. The first of `wanted` is searched for, and the rest are checked."""
    n, ids = len(wanted), shard.type_ids
    (anchor, types), *others = wanted.items()
    local = types.take(shard.types)
    if not (present := np.flatnonzero(local).tolist()):
        return [EMPTY] * (n + 1)
    if len(present) > _FEW:
        marked = gather(local, ids)
    else:
        marked = ids == present[0]
        for each in present[1:]:
            marked |= ids == each
    places = np.flatnonzero(marked[anchor : max(0, len(shard) - n + anchor + 1)])
    for position, types in others:
        places = places.compress(types.take(shard.types.take(ids[position:].take(places))))
    for position in range(n - 1):
        places = places.compress(shard.ends[position:].take(places) == 0)
    return [places, *(shard.types.take(ids[position:].take(places)) for position in range(n))]
