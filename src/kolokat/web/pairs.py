"""Propose a translation for each row of a review, where the documents hold translations."""

from typing import Any

import numpy as np
import polars as pl

from kolokat.alignment.bitext import languages_of
from kolokat.api.corpus import Corpus
from kolokat.api.parallel import Parallel, pairs_of
from kolokat.errors import InputError
from kolokat.messages import Message, noting
from kolokat.tables.concepts import FORBIDDEN, Term, one_line
from kolokat.termbase import editing
from kolokat.termbase.database import ACCEPTED, Termbase
from kolokat.termbase.draft import Draft
from kolokat.termbase.languages import code_of


class Pairs:
    def __init__(self, parallel: Parallel, table: pl.DataFrame) -> None:
        """`table` has each row's `term` and `variants`."""
        self._parallel, self.lang = parallel, parallel.target_lang
        self._matches = parallel._in_units(parallel._find_variants(table["variants"]))
        self._found = parallel._equivalents(table["term"], self._matches)
        self._choices = parallel._choices(table["term"], self._found)

    @classmethod
    def of(cls, corpus: Corpus, table: pl.DataFrame, termbase: Termbase, warnings: list[Message]) -> "Pairs | None":
        """Of several languages, take one that the termbase has, or else the first."""
        files = corpus._view.documents.files.filter(status="other-language")
        languages = languages_of(corpus._view) or files["lang"].unique().sort().to_list()
        used = set(map(code_of, termbase.languages()))
        if not (languages := sorted((lang for lang in languages if len(lang) <= 3), key=lambda lang: lang not in used)):
            return None
        try:
            with noting() as noted:
                bitext = corpus.align(languages[0])._bitext
                pairs = cls(Parallel(bitext, (), pairs_of(termbase.concepts(), corpus.lang, languages[0])), table)
        except InputError:  # a file in another language need not be a translation, and the list of files shows it
            return None
        warnings += noted
        return pairs

    def choices(self, row: int) -> list[dict[str, Any]]:
        """List a row's `translation`s, each with its `count` and `confidence`. The first is the proposed one."""
        start, stop = self._choices["term"].search_sorted(pl.Series([row, row + 1]))
        return self._choices[start:stop].drop("term").to_dicts()

    def lines(self, row: int, offset: int, size: int) -> pl.DataFrame:
        start, stop = np.searchsorted(self._matches.phrase, [row, row + 1])
        return self._parallel._lines(self._matches, self._found, np.arange(start, stop)[offset : offset + size])

    def cited(self, selected: str) -> str:
        """Give the citation form of words that were selected in a translation."""
        with noting():
            found = Corpus(self._parallel._bitext.target.view).score([selected], measure="freq", columns="citation")
        return (found["citation"][0] if len(found) else None) or one_line(selected)

    def keep(self, draft: Draft, place: editing.Place, row: int) -> None:
        """Save the proposed translation of an accepted row, unless its concept has one."""
        term, terms = editing.term_at(draft, place), draft.concepts[place[0]].terms
        is_translated = any(code_of(each.lang or "") == self.lang for each in terms)
        if term.label in ACCEPTED and term.status not in FORBIDDEN and not is_translated:
            for choice in self.choices(row)[:1]:
                editing.translate(draft, place[0], Term(choice["translation"], self.lang))

    def choose(self, draft: Draft, place: editing.Place, text: str) -> None:
        """Put a translation in the place of the concept's first one. One that it has already moves there."""
        concept = draft.concepts[place[0]]
        theirs = [term for term in concept.terms if code_of(term.lang or "") == self.lang]
        shown = next((term for term in theirs if term.status not in FORBIDDEN), None)
        chosen = next((term for term in theirs if term.text == text), None)
        # A translation that has a status or texts is the user's own work, and stays as a synonym.
        is_plain = shown and not chosen and not (shown.status or shown.fields or shown.word_class)
        terms = [term for term in concept.terms if term is not chosen and not (is_plain and term is shown)]
        editing.check_values(text, {"term": text})
        first = next((at for at, term in enumerate(terms) if term in theirs), len(terms))
        terms.insert(first, chosen or Term(text, shown.lang if shown else self.lang, ACCEPTED[0], variants=(text,)))
        draft.put(concept._replace(terms=tuple(terms)))
