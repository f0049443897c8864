"""Choose or generate each row's citation form, as a dictionary would print it.

A phrase opens with the words that take its case: adjectives, the head noun, and nouns that are joined or apposed to
it. The rest, its tail, never changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from kolokat.candidates.inflecting import nominatives
from kolokat.candidates.name_cases import nominative_chance
from kolokat.candidates.rows import Candidates
from kolokat.language.agreement import ANY
from kolokat.language.cyrillic import in_script_of
from kolokat.patterns.filters import START, filter_for
from kolokat.runtime.arrays import Ints, Mask, argmax_by, factorise, pack, sum_by

# A row is plural if its plurals outnumber its singulars by this much: nine in ten.
_PLURAL_ODDS = 9
# A noun has a gender for sure if any other has less than this share of that one's weight.
_OTHER_GENDER = 0.3
# Where only one variant and no adjective speaks for it, a form is replaced only if its lemma has this probability.
_SURE_LEMMA = 0.35
# A variant's tail must have this share of the count of the commonest tail.
_USUAL_TAIL = 1 / 3
# Of a name's variants that may be nominatives, the surer one counts by this power of its chance.
_SURER = 8
# Below this chance, a guessed name is inflected whatever its readings allow.
_INFLECTED = 0.3
# Where readings have a case but no number, a nominative counts this many times if its head is spelt as its lemma.
_LEMMA_ODDS = 16
# Where they have neither, so does the variant with most words spelt as their lemmas.
_PLAIN_ODDS = 2


@dataclass(frozen=True)
class Citation:
    """Lists hold one entry for each position."""

    # The rows, each with the variant that its term is made from.
    rows: Candidates
    # The words that stand in the nominative.
    nominative: list[Mask] = field(default_factory=list)
    # The forms that replace the variant's own, in any letter case; null for a word that stays.
    generated: list[pl.Series] = field(default_factory=list)

    def folded(self) -> list[pl.Series]:
        """The words of the terms, as matching compares them."""
        vocabulary = self.rows.view.vocabulary
        words = [vocabulary.forms["folded"].gather(forms) for forms in self.rows.forms]
        for position, forms in enumerate(self.generated):
            words[position] = vocabulary.fold(forms).fill_null(words[position])
        return words

    def is_generated(self) -> Mask:
        """For each row, whether its term is none of its variants."""
        generated = np.zeros(len(self.rows), np.bool_)
        if self.generated:
            rows = np.flatnonzero(np.logical_or.reduce([forms.is_not_null().to_numpy() for forms in self.generated]))
            parent_ids, variants, _ = self.rows.take(rows).each_variant()
            pairs = zip(self.folded(), variants.forms, strict=True)
            folded = self.rows.view.words.folded
            same = [(term.gather(rows.take(parent_ids)) == folded.gather(forms)).to_numpy() for term, forms in pairs]
            generated[rows] = np.bincount(parent_ids, np.logical_and.reduce(same), len(rows)) == 0
        return generated


def cite(rows: Candidates) -> Citation:
    if rows.settings.match != "lemma" or not len(rows):
        return Citation(rows)
    return _with_infinitives(rows, _Declined(rows).citation() if rows.view.vocabulary.has_cases else _undeclined(rows))


def _with_infinitives(rows: Candidates, citation: Citation) -> Citation:
    """Replace a row's only verb by its lemma, unless the row holds an auxiliary or what may be the verb's subject."""
    words, vocabulary = rows.view.words, rows.view.vocabulary
    filter_, verbal = rows.settings.filter_for(rows.view), words.is_class("V")
    if filter_ and not filter_.usable(filter_.reading_symbols.compress(verbal)).any():
        return citation
    tag, cases = pl.col("tag"), rows.view.vocabulary.has_cases
    blocks = words.each_reading((tag == "Nn") | (pl.col("kind") == "aux"))
    may_precede = words.each_reading((tag == "R") | tag.str.contains("^[NA].") | (pl.col("kind") == "prep") & cases)
    citable = verbal & ~words.has_tag("F").take(words.form_of_reading)
    readings = rows.readings
    open_ = (sum(verbal.take(each).astype(int) for each in readings) == 1) & ~np.any(
        [blocks.take(each) for each in readings], axis=0
    )
    generated = citation.generated or [pl.repeat(None, len(rows), dtype=pl.String, eager=True) for _ in readings]
    verbs = list[Mask]()
    for each in readings:
        verbs.append(open_ & citable.take(each))
        open_ &= may_precede.take(each)
    # The other words stay as the most frequent variant has them.
    has_verb = np.any(verbs, axis=0)
    for forms, each, verb, made in zip(rows.forms, readings, verbs, generated, strict=True):
        lemmas = vocabulary.readings["lemma"].gather(each[verb]).str.to_lowercase()
        spelt = vocabulary.spellings["spelling"].gather(vocabulary.usual.take(forms[verb]))
        made.scatter(np.flatnonzero(has_verb), None).scatter(np.flatnonzero(verb), in_script_of(lemmas, spelt))
    shown = replace(rows, variant=np.where(has_verb, rows.variant, citation.rows.variant))
    return Citation(shown, [mask & ~has_verb for mask in citation.nominative], generated)


def _undeclined(rows: Candidates) -> Citation:
    """The most frequent variant of the row's number, or without numbers one whose words are spelt as their lemmas."""
    several = np.flatnonzero(rows.pool.variants_of_gram.lengths.take(rows.gram) > 1)
    parent_ids, variants, counts = rows.take(several).each_variant()
    plain = np.sum([rows.view.words.choice_is_lemma.take(choices) for choices in variants.choices], axis=0)
    if rows.view.vocabulary.has_numbers:
        # The head is the last word before a stop word.
        plural, open_ = np.zeros(len(counts), np.bool_), np.ones(len(counts), np.bool_)
        for forms in variants.forms:
            open_ &= rows.view.words.is_content.take(forms)
            plural = np.where(open_, rows.view.words.share("plural").take(forms) > 0, plural)
        plurals, singulars = (sum_by(parent_ids, counts * each, len(several)) for each in (plural, ~plural))
        counts = counts * (plural == (plurals >= singulars * _PLURAL_ODDS).take(parent_ids))
    else:
        counts = counts * np.where(plain == plain.take(argmax_by(parent_ids, plain)).take(parent_ids), _PLAIN_ODDS, 1)
    shown = rows.variant.copy()
    shown[several] = variants.variant.take(argmax_by(parent_ids, counts, plain))
    return Citation(replace(rows, variant=shown))


class _Declined:
    """Arrays have an entry for each variant of each row, and lists one array for each position."""

    def __init__(self, rows: Candidates) -> None:
        self._rows, self._words = rows, rows.view.words
        bits = self._words.agreement.bits
        self._nominative, self._genitive = bits(case="n"), bits(case="g")
        self._singular, self._plural = bits(number="s"), bits(number="p")
        # Adverbs, unknown words, conjunctions and words with a suspended hyphen may stand among adjectives.
        links = self._words.is_class("R") | self._words.is_class("F") | self._words.is_kind("conj")
        links |= self._words.contains("-$").take(self._words.form_of_reading)
        self._row_ids, self._variants, self._counts = rows.each_variant()
        self._choices = self._variants.choices
        # The most frequent variant says which word is of which class.
        self._nouns, self._adjectives, self._links = (
            [mask.take(readings).take(self._row_ids) for readings in rows.readings]
            for mask in (self._words.is_class("N"), self._words.is_class("A"), links)
        )
        self._opening, self._inflects, self._ambiguous = self._find_opening()
        self._allowed = self._agree()
        # The first noun that inflects: what it allows, and its choice.
        self._head, self._head_choice = np.zeros((2, len(self._row_ids)), np.int64)
        for position in reversed(range(rows.n)):
            here = self._inflects[position] & self._nouns[position]
            self._head[here], self._head_choice[here] = self._allowed[position][here], self._choices[position][here]

    def _find_opening(self) -> tuple[list[Mask], list[Mask], Mask]:
        """The words before the tail, those of them that inflect, and whether the tail may also start earlier.

        The language's patterns say which words after the head agree with it.
        """
        size = len(self._row_ids)
        grammar = filter_for(self._rows.view, "lemma", "noun-phrase", ())
        assert grammar is not None
        symbols = [grammar.choice_symbols.take(choices) for choices in self._choices]
        states: Ints = np.full(size, START)
        passes = grammar.accepts(states, symbols)
        inside, (headed, ambiguous) = np.ones(size, np.bool_), np.zeros((2, size), np.bool_)
        opening, inflects = list[Mask](), list[Mask]()
        for position, choices in enumerate(self._choices):
            noun, adjective, rest = self._nouns[position], self._adjectives[position], symbols[position + 1 :]
            states = grammar.step(states, symbols[position])
            apposed = np.zeros(size, np.bool_)
            if len(at := np.flatnonzero(inside & headed)):
                rest, agreeing = [each.take(at) for each in rest], grammar.agreeing(states.take(at))
                apposed[at] = np.where(passes[at], grammar.accepts(agreeing, rest), grammar.is_alive(agreeing))
                # An adjective may be the head's or the next noun's: dyrektora nowego teatru. Other variants may tell.
                either = np.zeros(size, np.bool_)
                either[at] = adjective[at] & grammar.accepts(grammar.agreeing(states.take(at), agrees=False), rest)
                either &= self._nouns[position - 1] & bool(rest)
                apposed &= ~either | (self._row_sum(either & ~apposed) == 0)
                ambiguous |= apposed & (self._row_sum(~either) == 0)
                states[at] = np.where(apposed[at], agreeing, states[at])
            if position:
                heads = inside & noun & ~apposed & self._modifies(self._choices[position - 1], choices)
                inflects = [mask & ~heads for mask in inflects]
                apposed |= heads
            inside = inside & np.where(headed, apposed, noun | adjective | self._links[position])
            headed |= inside & noun
            opening.append(inside)
            inflects.append(inside & (noun | adjective))
        return opening, [mask & headed for mask in inflects], ambiguous

    def _modifies(self, first: Ints, second: Ints) -> Mask:
        """Whether the first of two nouns stays as it is, while the second inflects: u New Yorku, u IT sektoru."""
        words = self._words
        first_form, second_form = words.form_of_choice.take(first), words.form_of_choice.take(second)
        allowed, names = words.noun_bits.take(second), words.choice_is_name.take(second)
        foreign = words.choice_is_name.take(first) & (names | words.capital.take(second_form))
        foreign |= words.capital.take(first_form) & names
        foreign &= allowed & self._nominative == 0
        foreign &= (words.has_tag("F").take(first_form) & names) | (allowed & self._genitive == 0)
        return words.choice_is_lemma.take(first) & np.where(words.acronym.take(first_form), ~names, foreign)

    def _agree(self) -> list[Ints]:
        """The agreement bits of each word that inflects: those that it shares with its noun, in their common cases."""
        words, size = self._words, len(self._row_ids)
        group, cases, groups = np.full(size, ANY), np.full(size, ANY), list[Ints]()
        # Whether each word belongs with the one before it, and whether the words so far have had their noun.
        joins, closed = list[Mask](), np.zeros(size, np.bool_)
        for position, (choices, noun) in enumerate(zip(self._choices, self._nouns, strict=True)):
            # A conjunction after a noun opens another group if another noun follows.
            more = np.any(
                [each & mask for each, mask in zip(self._nouns, self._inflects, strict=True)][position:], axis=0
            )
            parts = closed & (noun | self._links[position] & more)
            joins.append(self._opening[position] & ~parts)
            own = np.where(noun, words.noun_bits.take(choices), words.adjective_bits.take(choices))
            group = np.where(parts, ANY, group)
            groups.append(group := np.where(self._inflects[position], group & own, group))
            cases &= words.agreement.whole_cases(group)
            closed = closed & ~parts | noun
        for position in reversed(range(len(groups) - 1)):
            groups[position] = np.where(joins[position + 1], groups[position + 1], groups[position])
        return [group & cases for group in groups]

    def _gender(self, best: Ints) -> Ints:
        """The bits of the genders that the head of each row's best variant may well have."""
        words, head = self._words, self._head.take(best)
        genders = np.array([words.agreement.bits(gender=gender) for gender in words.agreement.genders])
        # Those that all variants allow, if there are any.
        possible = (self._head[:, None] & genders != 0) | (self._head == 0)[:, None]
        shared = np.logical_and.reduceat(possible, np.searchsorted(self._row_ids, np.arange(len(best))))
        shared |= ~shared.any(axis=1, keepdims=True)
        parent_ids, readings = words.matching("lemma").readings.join(self._head_choice.take(best))
        allowed = words.each_reading(words.agreement.allowed()).take(readings) & head.take(parent_ids)
        weights = words.vocabulary.readings["weight"].to_numpy().take(readings) * words.is_class("N").take(readings)
        totals = shared * np.stack(
            [np.bincount(parent_ids, weights * (allowed & each != 0), len(best)) for each in genders], axis=1
        )
        return (totals >= _OTHER_GENDER * totals.max(axis=1, keepdims=True)) @ genders

    @cached_property
    def _number(self) -> Ints:
        """The bits of the row's number. Variants that can be of only one number decide, or else the head's habit."""
        singular, plural = (self._head & number != 0 for number in (self._singular, self._plural))
        singulars, plurals = (self._row_sum(self._counts * sure) for sure in (singular & ~plural, plural & ~singular))
        habit = self._words.mostly_plural.take(self._head_choice)
        # What only ever opens a sentence or heading is hardly a genitive.
        opens = self._words.only_opens.take(self._variants.forms[0])
        habit |= opens & (self._head & self._nominative != 0) & (self._head & self._nominative & self._singular == 0)
        habit = self._row_sum(self._counts * np.where(habit, 1, -1)) > 0
        is_plural = np.where(singulars + plurals > 0, plurals >= singulars * _PLURAL_ODDS, habit)
        return np.where(is_plural, self._plural, self._singular)

    def _row_sum(self, counts: Ints | Mask) -> Ints:
        return sum_by(self._row_ids, counts.astype(np.int64), len(self._rows)).take(self._row_ids)

    def _has_usual_tail(self) -> Mask:
        """Keeps a stray "zaštita ljudskog prava" from standing for many "zaštite ljudskih prava"."""
        tails = self._row_ids
        for forms, opening in zip(self._variants.forms[1:], self._opening[1:], strict=True):
            tails = factorise(pack(tails, np.where(opening, 0, forms + 1), int(forms.max()) + 2))[1]
        counts = sum_by(tails, self._counts, len(tails)).take(tails)
        return counts >= counts.take(argmax_by(self._row_ids, counts)).take(self._row_ids) * _USUAL_TAIL

    def citation(self) -> Citation:
        rows, words, parent_ids = self._rows, self._words, self._row_ids
        fits = self._head & self._number
        usual, attested = self._has_usual_tail(), fits & self._nominative != 0
        named = nominative_chance(self._variants, self._counts)
        # A name's lemmas are often guessed wrongly, so a variant that looks like its nominative is trusted more.
        plain = self._row_sum(self._counts * (named > 0.5)) > 0
        inflected = (named < _INFLECTED) & np.logical_and.reduce(
            [words.has_tag("F").take(f) for f in self._variants.forms]
        )
        attested, usual = np.where(plain, named > 0.5, attested & ~inflected), usual | plain
        counts = self._counts * np.where(plain, named**_SURER, 1)
        if not rows.view.vocabulary.has_numbers:
            counts = counts * np.where(attested & words.choice_is_lemma.take(self._head_choice), _LEMMA_ODDS, 1)
        best = argmax_by(parent_ids, usual & attested, usual, fits != 0, self._head != 0, counts)
        inflects = [mask.take(best) for mask in self._inflects]
        wanted = (~attested | rows.view.vocabulary.profile.weak_endings) & (self._head != 0) & self._is_sure()
        wanted = wanted.take(best)
        generated, made = self._generate(best, [mask & wanted for mask in inflects])
        # Where a word cannot be made, any nominative will do, or else the most frequent variant.
        other = argmax_by(
            parent_ids, attested, (self._head & self._nominative != 0) & (self._head & ~self._nominative == 0), counts
        )
        made &= wanted
        best = np.where(made | attested.take(best), best, other)
        cited = made | attested.take(best)
        # A word that is its own nominative keeps its spelling.
        own = (words.folded.gather(forms.take(best)) for forms in self._variants.forms)
        changed = (
            (words.vocabulary.fold(new) != old) & pl.Series(made) for new, old in zip(generated, own, strict=True)
        )
        return Citation(
            replace(rows, variant=self._variants.variant.take(best)),
            [mask.take(best) & cited for mask in self._inflects],
            [pl.select(pl.when(mask).then(forms)).to_series() for mask, forms in zip(changed, generated, strict=True)],
        )

    def _is_sure(self) -> Mask:
        """Whether enough speaks for the head's lemma, and for where the tail starts."""
        likely = self._words.matching("lemma").weights.take(self._head_choice) >= _SURE_LEMMA
        modified = np.any([each & mask for each, mask in zip(self._adjectives, self._inflects, strict=True)], axis=0)
        several = self._row_sum(np.ones(len(likely), np.bool_)) > 1
        head_form = self._words.form_of_choice.take(self._head_choice)
        # The last word of a foreign name may only look inflected: LibreOffice Base.
        lemma = self._words.matching("lemma").choices.values.take(self._head_choice)
        foreign = ~self._inflects[0] & self._nouns[0] & self._words.capital.take(head_form)
        likely &= ~foreign | self._words.lemma_occurs.take(lemma)
        likely |= self._words.choice_is_name.take(self._head_choice) & ~foreign
        # A guessed name may lose an ending, but gets a new one only if the corpus has that form: no LibreOffica.
        guessed = self._words.has_tag("F").take(head_form) & self._words.capital.take(head_form)
        shorter = self._words.lemmas.gather(lemma).str.len_chars().to_numpy() < self._words.letters.take(head_form)
        likely &= ~guessed | shorter | self._words.lemma_occurs.take(lemma)
        return (likely | modified | several) & ~self._ambiguous

    def _generate(self, best: Ints, wanted: list[Mask]) -> tuple[list[pl.Series], Mask]:
        """The nominatives of the wanted words of each row's best variant, and whether the row has them all."""
        indices = np.flatnonzero(np.concatenate(wanted))

        def gathered(columns: Sequence[Ints | Mask]) -> Ints:
            return np.concatenate([column.take(best) for column in columns], dtype=np.int64).take(indices)

        allowed, number = gathered(self._allowed), gathered([self._number] * len(wanted))
        allowed = np.where(allowed & number, allowed & number, allowed)
        # This leaves alone a word of another gender than the head's: Bosna i Kosovo.
        gender = np.tile(self._gender(best), len(wanted)).take(indices)
        allowed = np.where(
            (allowed & gender != 0) & (allowed == allowed & gathered([self._head] * len(wanted))),
            allowed & gender,
            allowed,
        )
        forms = nominatives(self._words, gathered(self._choices), gathered(self._nouns) != 0, allowed)
        size = len(best)
        made = np.ones(size, np.bool_)
        made[indices[forms.is_null().to_numpy()] % size] = False
        spread = pl.repeat(None, size * len(wanted), dtype=pl.String, eager=True).scatter(indices, forms)
        return [spread.slice(position * size, size) for position in range(len(wanted))], made
