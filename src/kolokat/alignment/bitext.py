"""A text and its translation, as arrays of words that are divided into units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from kolokat.candidates.phrases import Phrases
from kolokat.corpus.building import build
from kolokat.corpus.token_index import tidy, token_index_of
from kolokat.corpus.view import CorpusView
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.counting.keytable import KeyTable
from kolokat.errors import InputError, UsageError
from kolokat.language import registry
from kolokat.messages import inform
from kolokat.readers.document import Text
from kolokat.readers.units import TARGET
from kolokat.runtime.arrays import EMPTY, Ints, Mask, Ragged, concat, distinct_rows, factorise, pack

_LONGEST_DOCUMENT = 1 << 40


class Matches(NamedTuple):
    """Occurrences of phrases: each one's phrase, first word and number of words."""

    phrase: Ints
    start: Ints
    length: Ints

    def take(self, rows: Ints) -> "Matches":
        return Matches(*(column.take(rows) for column in self))


@dataclass(frozen=True, eq=False)
class Side:
    """One language of a bitext. Words are numbered through the corpus."""

    view: CorpusView
    # By word: its spelling, its form, and the `End` after it.
    spellings: Ints
    forms: Ints
    ends: Ints
    # By unit: its first word, and the one after its last. A unit may be empty. The source's ascend.
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, view: CorpusView) -> Self:
        """Make a side that has no units yet."""
        vocabulary = view.vocabulary
        spellings = np.concatenate([EMPTY, *(shard.look_up(vocabulary.spelling_of_type) for shard in view.shards)])
        ends = np.concatenate([np.empty(0, np.uint8), *(shard.ends for shard in view.shards)])[spellings >= 0]
        spellings = spellings[spellings >= 0].astype(np.int32)
        return cls(view, spellings, vocabulary.form_of_spelling.take(spellings), ends, EMPTY, EMPTY)

    @property
    def lang(self) -> str:
        return self.view.vocabulary.profile.code

    @property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    def with_units(self, starts: Ints, stops: Ints) -> Self:
        return replace(self, starts=starts, stops=stops)

    def at_offsets(self, documents: Ints, offsets: Ints) -> Self:
        """Divide it into units that begin at these offsets, and run to the next one or to the document's end."""
        index = token_index_of(self.view)
        positions = index.positions(np.arange(len(self.forms)))
        places = pack(index.documents(positions)[0], index.offsets(positions, 1)[0], _LONGEST_DOCUMENT)
        starts = np.searchsorted(places, pack(documents, offsets, _LONGEST_DOCUMENT))
        closes = np.searchsorted(places, (documents + 1) * _LONGEST_DOCUMENT)
        return self.with_units(starts, np.minimum(concat(starts[1:], len(places)), closes))

    def unit_of(self, words: Ints) -> Ints:
        """Give each word's unit, or -1, where the units ascend."""
        units = np.searchsorted(self.starts, words, side="right") - 1
        return np.where(words < concat(self.stops, 0).take(units), units, -1)

    def is_content(self) -> Mask:
        """Tell for each word whether it is a number, or no stop word or auxiliary."""
        words = self.view.words
        return (~words.is_likeliest("X", "aux") | words.contains(r"\d")).take(self.forms)

    def find(self, typed: Sequence[str] | pl.Series, match: str) -> Matches:
        """Find phrases as they are written (`form`), or in any inflection (`lemma`)."""
        phrases = Phrases(self.view, typed)
        words_of_form = Ragged.of(*phrases.related_forms(match).pairs()[::-1], len(self.view.words.folded))
        members, size = np.flatnonzero(phrases.lengths), len(phrases.words)
        # The phrases form a trie. `nodes` has each one's prefix so far, and `reached` that of each partial match.
        starts: Ints = np.arange(len(self.forms))
        nodes: Ints = np.zeros(len(members), np.int64)
        reached: Ints = np.zeros_like(starts)
        found, n = [Matches(EMPTY, EMPTY, EMPTY)], 0
        while len(members) and len(starts):
            keys, nodes = factorise(pack(nodes, phrases.word_at(members, n), size))
            kept, words = words_of_form.join(self.forms.take(starts + n))
            reached = KeyTable(keys).find(pack(reached.take(kept), words, size))
            starts, reached, n = starts.take(kept)[reached >= 0], reached[reached >= 0], n + 1
            ended = phrases.lengths.take(members) == n
            kept, matched = Ragged.of(nodes[ended], members[ended], len(keys)).join(reached)
            found.append(Matches(matched, starts.take(kept), np.full(len(kept), n)))
            members, nodes = members[~ended], nodes[~ended]
            # Only a phrase with punctuation of its own may run across some.
            goes_on = np.zeros(len(keys), np.bool_)
            goes_on[nodes[phrases.punctuated.take(members)]] = True
            is_open = (self.ends.take(starts + n - 1) == 0) | goes_on.take(reached)
            is_open &= starts + n < len(self.forms)
            starts, reached = starts[is_open], reached[is_open]
        matches = Matches(*map(np.concatenate, zip(*found, strict=True)))
        return matches.take(distinct_rows(matches[:2])[0])

    def text(self, units: Ints, starts: Ints | None = None, lengths: Ints | None = None) -> pl.DataFrame:
        """Give each unit's text as `left`, `match` and `right`, around some of its words. A match may be empty."""
        index, filled = token_index_of(self.view), np.flatnonzero(self.lengths.take(units))
        first, stop = (each.take(units).take(filled) for each in (self.starts, self.stops))
        opening, closing = index.positions(first), index.positions(stop - 1)
        marks = [2 * opening] * 2
        if starts is not None and lengths is not None:
            marked, begins = lengths.take(filled) > 0, starts.take(filled)
            ends = 2 * index.positions(begins + lengths.take(filled) - 1) + 1
            marks = [np.where(marked, cut, 2 * opening) for cut in (2 * index.positions(begins), ends)]
        before = np.maximum(2 * opening - 1, 2 * index.documents(opening)[1])
        parts = index.text(before, 2 * opening, *marks, 2 * closing + 1, 2 * closing + 2)
        table = pl.DataFrame(dict(zip(("before", "left", "match", "right", "after"), parts, strict=True)))
        # Two units share a separator. It parts at a blank line, or else at its last space.
        is_first = pl.Series(first == index.numbers(index.documents(opening)[1]))
        spaced = pl.when(~is_first).then(pl.col("before").str.extract(r"\s(\S*)$").fill_null(""))
        lead = pl.coalesce(pl.col("before").str.extract(r"(?s)^.*\n\s*\n(.*)$"), spaced, "before")
        tail = pl.col("after").str.extract(r"(?s)^(.*?)\n\s*\n")
        is_last = pl.Series(closing + 1 == index.documents(closing)[2])
        tail = pl.coalesce(tail, pl.when(~is_last).then(pl.col("after").str.extract(r"(?s)^(.*)\s")), "after")
        table = table.select(
            left=tidy(lead + pl.col("left")).str.strip_chars_start(),
            match=tidy(pl.col("match")),
            right=tidy(pl.col("right") + tail).str.strip_chars_end(),
        )
        blank = pl.repeat("", len(units), eager=True)
        return pl.DataFrame([blank.clone().scatter(filled, column).alias(column.name) for column in table])

    def whole_text(self, units: Ints) -> pl.Series:
        return self.text(units).select(pl.concat_str(pl.all())).to_series()


@dataclass(frozen=True, eq=False)
class Bitext:
    """Unit u of the target translates unit u of the source. An untranslated unit's target is empty."""

    source: Side
    target: Side
    # The target's language, which may be one that has no profile.
    target_lang: str
    # By unit: its `document`'s name, and its id there, as `segment`.
    units: pl.DataFrame


def from_memory(view: CorpusView, lang: str | None) -> Bitext:
    """Pair the units of a corpus's translation files with their translations into `lang`, or their only ones."""
    segments = view.documents.segment_ids
    lang = _target_language(view, lang)
    own = pl.element().struct["text"].filter(pl.element().struct["lang"] == lang)
    texts = segments["translations"].list.eval(own).list.first()
    if untranslated := texts.null_count():
        inform("translations.untranslated", count=untranslated, all=len(texts), lang=lang)
    texts = texts.fill_null("")
    lengths = texts.str.len_chars().cast(pl.Int64) + 2
    profile = registry.profile(lang if lang in registry.languages() else "none")
    contents = build([Text("", texts.str.join("\n\n").item().encode())], profile, view.executor, line_breaks=False)
    vocabulary = Vocabulary(contents.types, profile, profile.lexicon)
    target = Side.of(CorpusView(contents.documents, vocabulary, contents.shards, view.executor))
    return Bitext(
        Side.of(view).at_offsets(segments["document"].to_numpy(), segments["start"].to_numpy()),
        target.at_offsets(np.zeros(len(texts), np.int64), (lengths.cum_sum() - lengths).to_numpy()),
        lang,
        segments.select(document=view.documents.table["name"].gather(segments["document"]), segment="id"),
    )


def languages_of(view: CorpusView) -> list[str]:
    """List the languages into which some unit of the corpus is translated."""
    translations = view.documents.segment_ids["translations"].explode().struct.unnest().drop_nulls()
    return translations["lang"].unique().sort().to_list()


def _target_language(view: CorpusView, lang: str | None) -> str:
    languages = languages_of(view)
    if not languages:
        raise InputError("translations.none")
    if lang is None and len(languages) > 1:
        raise UsageError("translations.which-language", languages=languages)
    if lang is not None and lang not in languages and languages != [TARGET]:
        raise InputError("translations.no-target", lang=lang, languages=languages)
    return lang or languages[0]
