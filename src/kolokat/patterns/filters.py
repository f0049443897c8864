"""Run patterns over many sequences of words at once, as a deterministic automaton.

A word is a set of readings. Words that the patterns cannot tell apart are one input *symbol*. States are built only
as far as the corpus leads into them.
"""

import threading
from collections.abc import Iterable, Sequence

import numpy as np

from kolokat.corpus.matching import Matching
from kolokat.corpus.view import CorpusView
from kolokat.corpus.word_table import WordTable
from kolokat.counting.prefilter import ROLES, Prefilter
from kolokat.language.agreement import ANY
from kolokat.language.readings import has_tag
from kolokat.patterns.parser import Automaton, TokenTest, compile_patterns
from kolokat.patterns.token_tests import distinct_readings, fitting
from kolokat.runtime.arrays import Ints, Mask, Ragged, factorise, pack, run_starts, tally
from kolokat.runtime.caching import cached, lazy

FILTERS = ("noun-phrase", "terms", "no-verbs", "none")
START, _DEAD = 0, 1
_BLOCK = 1 << 13
_MAX_SYMBOLS = 1 << 24
# Queries on one corpus share their filters, from any thread.
_NUMBERING = threading.Lock()


@cached
def filter_for(view: CorpusView, match: str, name: str, patterns: tuple[str, ...]) -> "Filter | None":
    """Compile the named filter, or the patterns in its place. None where everything passes."""
    nominal = view.vocabulary.profile.noun_phrase
    named = {"noun-phrase": nominal, "terms": (*nominal, "N|A|V|F"), "no-verbs": ("(N|A|R|X|F)+",), "none": ()}
    patterns = patterns or named[name]
    return Filter(compile_patterns(patterns), view.words.matching(match), view.words) if patterns else None


class _Interner:
    """Give each distinct row of integers an id, in the order of first sight."""

    def __init__(self, width: int) -> None:
        self.rows = np.empty((0, width), np.int64)
        self._multipliers = np.cumprod(np.full(width, 0x9E3779B97F4A7C15, np.uint64))
        self._ids: dict[bytes, int] = {}

    def number(self, rows: Ints) -> Ints:
        # Rows mostly repeat, so a hash finds one that can stand for each, and only those are looked up.
        hashes = rows.view(np.uint64) @ self._multipliers
        _, first, hashed = np.unique(hashes, return_index=True, return_inverse=True)
        copies = first.take(hashed)
        copies = np.where((rows == rows[copies]).all(axis=1), copies, np.arange(len(rows)))
        distinct, which = factorise(copies)
        rows = rows[distinct]
        with _NUMBERING:
            keys = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist()
            ids = np.array([self._ids.setdefault(key, len(self._ids)) for key in keys], np.int32)
            found, first = np.unique(ids, return_index=True)
            self.rows = np.concatenate([self.rows, rows[first[found >= len(self.rows)]]])
        return ids.take(which)


class Filter:
    """A state holds, for each token test, the agreement bits with which the words so far can end on it."""

    def __init__(self, automaton: Automaton, matching: Matching, words: WordTable) -> None:
        token_tests, self._automaton, self._matching = automaton.token_tests, automaton, matching
        self._agreement = words.agreement
        # The last column is the state before any word.
        self._predecessors = [
            [p for p, follow in enumerate(automaton.follow) if q in follow] for q in range(len(token_tests))
        ]
        for q in automaton.first:
            self._predecessors[q].append(len(token_tests))
        flat = np.concatenate(self._predecessors)
        self._preceding = Ragged(np.cumsum([0, *map(len, self._predecessors)]), flat)
        self._agrees = np.array([token_test.agrees for token_test in token_tests])
        self._loosely = np.array([token_test.loosely for token_test in token_tests])
        self._passes_on = np.array([any(token_tests[q].agrees for q in follow) for follow in automaton.follow])
        self._last = sorted(automaton.last)
        self._states, self._symbols = _Interner(len(token_tests) + 1), _Interner(len(token_tests))
        self._states.number(np.array([[0] * len(token_tests) + [start] for start in (ANY, 0)]))
        # The sorted pairs of a state and a symbol that have been met, with a sentinel, and the state after each.
        self._transitions: tuple[Ints, Ints] = np.array([2**62]), np.array([_DEAD], np.int32)
        # The symbol of each of the vocabulary's readings, taken alone.
        self.reading_symbols = self._symbols_of_readings(token_tests, words)
        self.choice_symbols = self.symbols_of(matching.readings)

    def _symbols_of_readings(self, token_tests: list[TokenTest], words: WordTable) -> Ints:
        distinct, ids = distinct_readings(token_tests, words)
        tests = (has_tag(token_test.tag or "") & fitting(token_test) for token_test in token_tests)
        fits = distinct.select(test.alias(str(q)) for q, test in enumerate(tests)).to_numpy()
        allowed = distinct.select(self._agreement.allowed()).to_numpy()
        return self._symbols.number(np.where(self._agrees | self._passes_on, allowed, ANY) * fits).take(ids)

    def symbols_of(self, readings: Ragged) -> Ints:
        """The symbol of each set of readings."""
        nothing = self._symbols.number(np.zeros((1, self._symbols.rows.shape[1]), np.int64))
        sets, members = readings.pairs()
        size = len(self._symbols.rows)
        sets, singles = np.divmod(tally(pack(sets, self.reading_symbols.take(members), size))[0], max(size, 1))
        first = run_starts(sets)
        symbols = nothing.repeat(len(readings.lengths))
        symbols[sets.compress(first)] = singles.compress(first)
        # Unite one more member of every set at a time, working only on the distinct pairs.
        while len(sets := sets.compress(~first)):
            singles, first = singles.compress(~first), run_starts(sets)
            pairs, which = factorise(pack(symbols.take(sets[first]), singles[first], size))
            rows = self._symbols.rows
            symbols[sets[first]] = self._symbols.number(rows[pairs // size] | rows[pairs % size]).take(which)
        return symbols

    @lazy
    def prefilter(self) -> Prefilter:
        """The patterns over spellings, without agreement. Several token tests may share a role."""
        automaton, matching = self._automaton, self._matching

        # Alternatives for one place, such as prepositions, need only one role.
        contexts = [
            (tuple(predecessors), frozenset(follow), token_test in automaton.last)
            for token_test, (predecessors, follow) in enumerate(zip(self._predecessors, automaton.follow, strict=True))
        ]
        numbers = {context: number % ROLES for number, context in enumerate(dict.fromkeys(contexts))}

        def roles(token_tests: Iterable[int]) -> int:
            return sum({1 << numbers[contexts[token_test]] for token_test in token_tests})

        of_test = np.array([roles([token_test]) for token_test in range(len(contexts))], np.uint64)
        of_symbol = np.bitwise_or.reduce((self._symbols.rows != 0) * of_test, axis=1)
        follow = [0] * min(ROLES, len(numbers))
        for context, role in numbers.items():
            follow[role] |= roles(context[1])
        return Prefilter(
            matching.counted_as(of_symbol.take(self.choice_symbols)),
            roles(automaton.first),
            roles(automaton.last),
            follow,
        )

    def passes(self, forms: list[Ints]) -> Mask:
        """Whether each sequence of forms passes with any of their readings."""
        readings = self._matching.vocabulary.readings_of_form
        return self.accepts_all([self.symbols_of(Ragged.of(*readings.join(column), len(column))) for column in forms])

    def accepts_all(self, symbols: Sequence[Ints]) -> Mask:
        """Whether each sequence of symbols, given as a column a word, is a match."""
        return self.accepts(np.full(len(symbols[0]), START), symbols)

    def usable(self, symbols: Ints) -> Mask:
        """Whether a word of each symbol can stand anywhere in a match."""
        return self._symbols.rows.any(axis=1).take(symbols)

    def step(self, states: Ints, symbols: Ints) -> Ints:
        """Advance each state by the symbol at the same index."""
        result = np.full(len(states), _DEAD, np.int32)
        alive = np.flatnonzero(states != _DEAD)
        pairs, which = factorise(pack(states.take(alive), symbols.take(alive), _MAX_SYMBOLS))
        known, targets = self._transitions
        if len(new := pairs.compress(known.take(known.searchsorted(pairs)) != pairs)):
            at = known.searchsorted(new)
            # Another thread's additions may be lost here, and are then only computed again.
            known, targets = self._transitions = np.insert(known, at, new), np.insert(targets, at, self._follow(new))
        result[alive] = targets.take(known.searchsorted(pairs)).take(which)
        return result

    def _follow(self, pairs: Ints) -> Ints:
        """Compute the next state for each packed pair of a state and a symbol."""
        distinct, state = factorise(pairs // _MAX_SYMBOLS)
        offered, symbol = self._offered(self._states.rows[distinct]), pairs % _MAX_SYMBOLS
        after = np.full(len(pairs), _DEAD, np.int32)
        for start in range(0, len(pairs), _BLOCK):
            rows = offered[state[start : start + _BLOCK]] & self._symbols.rows[symbol[start : start + _BLOCK]]
            live = np.flatnonzero(rows.any(axis=1))
            rows = np.where(self._passes_on, rows[live], (rows[live] != 0) * ANY)
            after[start + live] = self._states.number(np.pad(rows, ((0, 0), (0, 1))))
        return after

    def _offered(self, states: Ints) -> Ints:
        """For each token test, the agreement bits with which a word may take it next."""
        offered = np.bitwise_or.reduceat(states[:, self._preceding.values], self._preceding.starts[:-1], axis=1)
        offered[:, self._loosely] = self._agreement.whole_cases(offered[:, self._loosely])
        return np.where(self._agrees, offered, (offered != 0) * ANY)

    def agreeing(self, states: Ints, agrees: bool = True) -> Ints:
        """Keep of each state only the paths on which the last word agrees with the one before it, or need not."""
        distinct, which = factorise(states)
        return self._states.number(self._states.rows[distinct] * np.append(self._agrees == agrees, False)).take(which)

    def is_alive(self, states: Ints) -> Mask:
        return states != _DEAD

    def accepts(self, states: Ints, rest: Sequence[Ints] = ()) -> Mask:
        """Whether each state is that of a match, after the words in `rest` have followed."""
        for symbols in rest:
            states = self.step(states, symbols)
        return self._states.rows[:, self._last].any(axis=1).take(states)
