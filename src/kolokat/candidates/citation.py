"""Choose or generate each row's citation form, as a dictionary would print it.

A phrase opens with the words that take its case: adjectives, the head noun, and nouns that are joined or apposed to
it. The rest, its tail, never changes.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from kolokat.candidates.inflecting import nominatives
from kolokat.candidates.name_cases import nominative_chance
from kolokat.candidates.rows import Candidates
from kolokat.language.agreement import ANY
from kolokat.patterns.filters import START, filter_for
from kolokat.runtime.arrays import Ints, Mask, argmax_by, factorise, pack, sum_by

# Where there are cases, a row is plural if its sure plurals outnumber its sure singulars by this much.
_PLURAL_ODDS = 3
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


def cite(rows: Candidates) -> Citation:
    if rows.settings.match != "lemma" or not len(rows):
        return Citation(rows)
    return _Declined(rows).citation() if rows.view.vocabulary.has_cases else _undeclined(rows)


def _undeclined(rows: Candidates) -> Citation:
    """The most frequent variant, leaning to one whose words are spelt as their lemmas."""
    several = np.flatnonzero(rows.pool.variants_of_gram.lengths.take(rows.gram) > 1)
    parent_ids, variants, counts = rows.take(several).each_variant()
    plain = np.sum([rows.view.words.choice_is_lemma.take(choices) for choices in variants.choices], axis=0)
    if not rows.view.vocabulary.has_numbers:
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
        # Adverbs, unknown words and conjunctions may stand among adjectives.
        links = self._words.is_class("R") | self._words.is_class("F") | self._words.is_kind("conj")
        self._owners, self._variants, self._counts = rows.each_variant()
        self._choices = self._variants.choices
        # The most frequent variant says which word is of which class.
        self._nouns, self._adjectives, self._links = (
            [mask.take(readings).take(self._owners) for readings in rows.readings]
            for mask in (self._words.is_class("N"), self._words.is_class("A"), links)
        )
        self._opening, self._inflects = self._find_opening()
        self._allowed = self._agree()
        # The first noun that inflects: what it allows, and its choice.
        self._head, self._head_choice = np.zeros((2, len(self._owners)), np.int64)
        for position in reversed(range(rows.n)):
            here = self._inflects[position] & self._nouns[position]
            self._head[here], self._head_choice[here] = self._allowed[position][here], self._choices[position][here]

    def _find_opening(self) -> tuple[list[Mask], list[Mask]]:
        """The words before the tail, and those of them that inflect. The language's patterns say what is apposed."""
        size = len(self._owners)
        grammar = filter_for(self._rows.view, "lemma", "noun-phrase", ())
        assert grammar is not None
        states: Ints = np.full(size, START)
        inside, headed = np.ones(size, np.bool_), np.zeros(size, np.bool_)
        opening, inflects = list[Mask](), list[Mask]()
        for position, choices in enumerate(self._choices):
            noun, adjective = self._nouns[position], self._adjectives[position]
            states = grammar.step(states, grammar.choice_symbols.take(choices))
            apposed = grammar.agreeing(states)
            if position:
                heads = inside & noun & ~apposed & self._modifies(self._choices[position - 1], choices)
                inflects = [mask & ~heads for mask in inflects]
                apposed |= heads
            inside = inside & np.where(headed, apposed, noun | adjective | self._links[position])
            headed |= inside & noun
            opening.append(inside)
            inflects.append(inside & (noun | adjective))
        return opening, [mask & headed for mask in inflects]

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
        words, size = self._words, len(self._owners)
        group, cases, groups = np.full(size, ANY), np.full(size, ANY), []
        for choices, noun, inflects in zip(self._choices, self._nouns, self._inflects, strict=True):
            own = np.where(noun, words.noun_bits.take(choices), words.adjective_bits.take(choices))
            groups.append(group := np.where(inflects, group & own, group))
            cases = cases & words.agreement.whole_cases(group)
            group = np.where(noun, ANY, group)
        for position in reversed(range(len(groups) - 1)):
            shares = ~self._nouns[position] & self._opening[position + 1]
            groups[position] = np.where(shares, groups[position + 1], groups[position])
        return [group & cases for group in groups]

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
        is_plural = np.where(singulars + plurals > 0, plurals > singulars * _PLURAL_ODDS, habit)
        return np.where(is_plural, self._plural, self._singular)

    def _row_sum(self, counts: Ints) -> Ints:
        return sum_by(self._owners, counts, len(self._rows)).take(self._owners)

    def _has_usual_tail(self) -> Mask:
        """Keeps a stray "zaštita ljudskog prava" from standing for many "zaštite ljudskih prava"."""
        tails = self._owners
        for forms, opening in zip(self._variants.forms[1:], self._opening[1:], strict=True):
            tails = factorise(pack(tails, np.where(opening, 0, forms + 1), int(forms.max()) + 2))[1]
        counts = sum_by(tails, self._counts, len(tails)).take(tails)
        return counts >= counts.take(argmax_by(self._owners, counts)).take(self._owners) * _USUAL_TAIL

    def citation(self) -> Citation:
        rows, words, parent_ids = self._rows, self._words, self._owners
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
        wanted = ~attested.take(best) & (self._head.take(best) != 0)
        generated, made = self._generate(best, [mask & wanted for mask in inflects])
        # Where a word cannot be made, any nominative will do, or else the most frequent variant.
        other = argmax_by(
            parent_ids, attested, (self._head & self._nominative != 0) & (self._head & ~self._nominative == 0), counts
        )
        made &= wanted
        best = np.where(made | attested.take(best), best, other)
        cited = made | attested.take(best)
        return Citation(
            replace(rows, variant=self._variants.variant.take(best)),
            [mask.take(best) & cited for mask in self._inflects],
            [pl.select(pl.when(pl.Series(made)).then(forms)).to_series() for forms in generated],
        )

    def _generate(self, best: Ints, wanted: list[Mask]) -> tuple[list[pl.Series], Mask]:
        """The nominatives of the wanted words of each row's best variant, and whether the row has them all."""
        indices = np.flatnonzero(np.concatenate(wanted))

        def gathered(columns: list[Ints] | list[Mask]) -> Ints:
            return np.concatenate([column.take(best) for column in columns], dtype=np.int64).take(indices)

        allowed, number = gathered(self._allowed), gathered([self._number] * len(wanted))
        allowed = np.where(allowed & number, allowed & number, allowed)
        forms = nominatives(self._words, gathered(self._choices), gathered(self._nouns) != 0, allowed)
        size = len(best)
        made = np.ones(size, np.bool_)
        made[indices[forms.is_null().to_numpy()] % size] = False
        spread = pl.repeat(None, size * len(wanted), dtype=pl.String, eager=True).scatter(indices, forms)
        return [spread.slice(position * size, size) for position in range(len(wanted))], made
