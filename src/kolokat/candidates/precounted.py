"""Rows of phrases that were found without counting the corpus's n-grams."""

from dataclasses import replace

import numpy as np

from kolokat.candidates.extraction import Extraction
from kolokat.candidates.settings import Settings
from kolokat.corpus.view import CorpusView
from kolokat.counting.trie import Trie
from kolokat.runtime.arrays import Ints


class Precounted(Extraction):
    """Pooled and filtered, so its rows can be looked up, cited and spelt. It cannot recount."""

    def __init__(self, view: CorpusView, settings: Settings, words: list[Ints], counts: Ints) -> None:
        """`words` holds the phrases' spellings, a column a position. Phrases may repeat."""
        n, spellings = len(words), Trie()
        self.settings, self.whole = replace(settings, n=(n, n)), False
        self.attach(view)
        ids: Ints = np.zeros(len(counts), np.int64)
        for column in words:
            ids = spellings.grow(ids, column, counts, len(view.vocabulary.spellings))
        self._pool(spellings, 1)
        self.variant_of_phrase: Ints = self.variant_of_spelling[n].take(ids)
