"""Tokenise phrases that a user types, and map their words to the corpus's forms and lemmas."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import polars as pl

from kolokat.candidates.inflecting import citable_lemmas
from kolokat.corpus.building import build
from kolokat.corpus.view import CorpusView
from kolokat.language.folding import normalise
from kolokat.language.readings import as_text
from kolokat.language.tokeniser import Categorical
from kolokat.readers.document import Text
from kolokat.runtime.arrays import Ints, Ragged, concat, expand_ranges
from kolokat.runtime.executor import Executor


class Phrases:
    """`words` holds the distinct words of all phrases, and indexes the ragged arrays."""

    def __init__(self, view: CorpusView, typed: Iterable[str]) -> None:
        self.view, self.typed = view, pl.Series("term", list(typed), pl.String).fill_null("")
        table = self._words()
        coded = Categorical.of(table.select(normalise(pl.col("word"))).to_series())
        self.words, self._words_of = coded.strings, Ragged.of(table["phrase"].to_numpy(), coded.ids, len(self))
        self.lengths = self._words_of.lengths
        # Punctuation inside a phrase ends a segment, so such a phrase occurs nowhere.
        self.broken = np.zeros(len(self), np.bool_)
        self.broken[table.filter(pl.col("ends") & ~pl.col("phrase").is_last_distinct())["phrase"].to_numpy()] = True
        # A word's own period ends a sentence in some places only, as after "e.g." it does before a capital.
        self.punctuated = self.broken | self.typed.str.contains(r"\.\s+\S").to_numpy()

    def __len__(self) -> int:
        return len(self.typed)

    def _words(self) -> pl.DataFrame:
        """Words that the corpus has are taken as typed, since its tokens may be the input's own."""
        vocabulary = self.view.vocabulary
        pieces = self.typed.str.extract_all(r"\S+\s*").to_frame("word").with_row_index("phrase").explode("word")
        pieces = self._with_spaced_tokens(pieces.drop_nulls()).with_columns(ends=False)
        unknown = pieces.filter(self._forms_of(pieces["word"]).lengths == 0)["phrase"].unique().sort()
        texts = (Text("", text.encode(errors="replace")) for text in self.typed.gather(unknown))
        contents = build(texts, vocabulary.profile, Executor(1), line_breaks=False)
        tables = [pieces.filter(~pl.col("phrase").is_in(unknown.implode()))]
        for shard in contents.shards:
            phrase = unknown.gather(shard.documents(np.arange(len(shard))))
            word = contents.types["raw"].gather(shard.types.take(shard.type_ids))
            tables.append(pl.DataFrame({"phrase": phrase, "word": word, "ends": ~shard.joined()}).filter(word != ""))
        return pl.concat(tables).sort("phrase", maintain_order=True)

    def _with_spaced_tokens(self, pieces: pl.DataFrame) -> pl.DataFrame:
        """Join the pieces that spell a token with spaces in it, the longest first, and drop the space after each."""
        vocabulary = self.view.vocabulary
        bare, texts = pieces.with_columns(pl.col("word").str.strip_chars_end()), pieces["word"]
        phrase, words = pieces["phrase"].to_numpy(), bare["word"].clone()
        is_first = concat(pieces["phrase"].is_first_distinct().to_numpy(), True)
        reach: Ints = np.arange(1, len(pieces) + 1)
        starts: Ints = np.arange(len(pieces))
        width = 1
        while True:
            begins_form = np.less(*vocabulary.forms_starting(vocabulary.fold(texts)))
            kept = np.flatnonzero(begins_form & ~is_first.take(starts + width))
            if not len(kept):
                break
            starts = starts.take(kept)
            texts, width = texts.gather(kept) + pieces["word"].gather(starts + width), width + 1
            spelt = texts.str.strip_chars_end()
            found = np.flatnonzero(self._forms_of(spelt).lengths > 0)
            reach[starts.take(found)] = starts.take(found) + width
            words.scatter(starts.take(found), spelt.gather(found))
        if (reach == np.arange(1, len(pieces) + 1)).all():
            return bare
        # A whole phrase is not made one word if it can be read as several.
        starts = np.flatnonzero(is_first[:-1])
        whole = is_first.take(reach.take(starts))
        apart = starts[whole & ~np.isin(phrase.take(starts), phrase[self._forms_of(bare["word"]).lengths == 0])]
        apart = np.flatnonzero(np.isin(phrase, phrase.take(apart)))
        reach[apart] = apart + 1
        words.scatter(apart, bare["word"].gather(apart))
        chosen = np.zeros(len(pieces), np.bool_)
        while len(starts):
            chosen[starts] = True
            starts = reach.take(starts)
            starts = starts[~is_first.take(starts)]
        return bare.with_columns(word=words).filter(chosen)

    def _forms_of(self, words: pl.Series) -> Ragged:
        known, folded = self.view.vocabulary.forms["folded"], self.view.vocabulary.fold(words)
        start, stop = (known.search_sorted(folded, side).to_numpy().astype(np.int64) for side in ("left", "right"))
        return Ragged.of(*expand_ranges(start, stop - start), len(words))

    @cached_property
    def forms(self) -> Ragged:
        """The corpus's forms that are written so: at most one, unless it is tagged."""
        return self._forms_of(self.words)

    @cached_property
    def readings(self) -> pl.DataFrame:
        """`word`, `tag` and `lemma_id`: the corpus's readings, or the lexicon's for a word that it lacks."""
        vocabulary = self.view.vocabulary
        words, forms = self.forms.pairs()
        parent_ids, places = vocabulary.readings_of_form.join(forms)
        readings = as_text(vocabulary.readings["tag", "lemma_id"][places]).with_columns(word=words.take(parent_ids))
        unknown = np.flatnonzero(self.forms.lengths == 0)
        if not len(unknown):
            return readings
        # The corpus's lemmas choose among the guesses, and the other phrases have no say.
        found = vocabulary.lexicon.analyse(self.words.gather(unknown), apart=True)
        keys = found.select(vocabulary.lemma_key()).to_series()
        known = vocabulary.readings.filter(pl.col("key").is_in(keys.implode())).unique("key")
        lemmas = keys.replace_strict(known["key"], known["lemma_id"], default=None, return_dtype=pl.Int32)
        return pl.concat([readings, found.select("tag", lemma_id=lemmas, word=unknown.take(found["word"].to_numpy()))])

    @cached_property
    def lemmas(self) -> Ragged:
        pairs = self.readings.select("word", "lemma_id").drop_nulls().unique().sort("word", "lemma_id")
        return Ragged.of(pairs["word"].to_numpy(), pairs["lemma_id"].to_numpy(), len(self.words))

    @cached_property
    def citable(self) -> Ragged:
        """The words' lemmas, and any others whose citation forms may hold them."""
        if not self.view.vocabulary.has_cases:
            return self.lemmas
        pairs = zip(
            self.lemmas.pairs(), citable_lemmas(self.view.words, self.view.vocabulary.fold(self.words)), strict=True
        )
        words, lemmas = map(np.concatenate, pairs)
        return Ragged.of_distinct(words, lemmas, len(self.words))

    def related_forms(self, match: str) -> Ragged:
        """The forms that count as each word: those written so, or those that share a lemma with it."""
        if match == "form":
            return self.forms
        words, lemmas = (self.citable if match == "lemma" else self.lemmas).pairs()
        parent_ids, forms = self.view.vocabulary.forms_of_lemma.join(lemmas)
        return Ragged.of_distinct(words.take(parent_ids), forms, len(self.words))

    def by_length(self, phrases: Ints, longest: int) -> Iterator[tuple[Ints, list[Ints]]]:
        """For each length up to `longest`: those of the phrases that have it, and their words, a column a position."""
        lengths = self.lengths.take(phrases)
        for n in range(1, longest + 1):
            if len(chosen := phrases[lengths == n]):
                yield chosen, self.columns(chosen, n)

    def columns(self, phrases: Ints, n: int) -> list[Ints]:
        """The words of some phrases of length `n`, a column a position."""
        starts = self._words_of.starts.take(phrases)
        return [self._words_of.values.take(starts + position) for position in range(n)]
