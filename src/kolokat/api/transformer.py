"""Phrase joining as a step of a scikit-learn pipeline."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from kolokat.api.base import StrPath
from kolokat.api.corpus import Corpus
from kolokat.api.reading import read
from kolokat.api.segmenting import Terms, check_joining, typed_terms, unit_settings, units_of
from kolokat.candidates.settings import Settings
from kolokat.corpus.building import SHARD_BYTES
from kolokat.errors import UsageError, check_choice
from kolokat.readers.memory import column_of, kind_of
from kolokat.runtime.arrays import Ragged
from kolokat.runtime.executor import Executor
from kolokat.segmentation import joining, phrase_model
from kolokat.segmentation.joining import as_texts, check_delimiter
from kolokat.segmentation.phrase_model import PhraseModel
from kolokat.segmentation.units import DEFAULT_THRESHOLD
from kolokat.tables.frames import Frame

# Joiners that users pickled with the first release name their parts by these modules. Pickle imports this one first.
sys.modules["kolokat.grouping"] = SimpleNamespace(Relation=Ragged)  # type: ignore[assignment]
sys.modules.update({"kolokat.measures.joining": joining, "kolokat.measures.phrase_model": phrase_model})


class PhraseJoiner(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Learns the units of some documents, and joins each into one token in any others.

    A document is a string or a list of tokens, and comes back as the same. The options are those of `kolokat.read`
    and `Corpus.join`. After `fit`, `phrases_` is the table that `Corpus.segment` gives, or that of the `terms`.
    """

    def __init__(
        self,
        *,
        lang: str | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        min_freq: int = Settings.min_freq,
        match: str = Settings.match,
        filter: str = Settings.filter,
        pattern: str | Sequence[str] | None = None,
        terms: Terms | None = None,
        delimiter: str = "_",
        lexicon: StrPath | Frame | None = None,
        stop_words: StrPath | Iterable[str] = (),
        line_breaks: bool = False,
        column: str | None = None,
        workers: int | None = None,
    ) -> None:
        self.lang = lang
        self.threshold = threshold
        self.min_freq = min_freq
        self.match = match
        self.filter = filter
        self.pattern = pattern
        self.terms = terms
        self.delimiter = delimiter
        self.lexicon = lexicon
        self.stop_words = stop_words
        self.line_breaks = line_breaks
        self.column = column
        self.workers = workers

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the units of the documents `X`, or with `terms` their inflections. `y` is not used."""
        self._learn(_documents(self._chosen(X)))
        return self

    def _learn(self, documents: list[Any]) -> Corpus:
        options = {name: getattr(self, name) for name in ("threshold", "min_freq", "match", "filter", "pattern")}
        check_joining(None, self.delimiter, **options)
        corpus = read(
            texts=documents,
            **{name: getattr(self, name) for name in ("lang", "lexicon", "stop_words", "line_breaks", "workers")},
        )
        if self.terms is None:
            units = units_of(corpus._view, **options)
            self.model_ = PhraseModel.of_units(corpus._view, units, unit_settings(**options)[0])
            self.phrases_ = units.table()
        else:
            terms = typed_terms(corpus._view, self.terms)
            self.model_ = PhraseModel.of_terms(terms, self.match)
            self.phrases_ = pl.DataFrame({"term": terms.typed, "n": terms.lengths})
        self.lang_ = corpus.lang
        return corpus

    def transform(self, X: Any) -> Any:
        """A string for a string, an array for an array, a series for a series or frame, and otherwise a list."""
        check_is_fitted(self)
        check_delimiter(self.delimiter)
        X = self._chosen(X)
        documents = _documents(X)
        batches = list(_batches(documents, str))
        join = partial(self.model_.join_texts, delimiter=self.delimiter, line_breaks=self.line_breaks)
        joined = Executor(self.workers).map(join, [[documents[at] for at in places] for places in batches])
        for places, texts in zip(batches, joined, strict=True):
            for at, text in zip(places, texts, strict=True):
                documents[at] = text
        for places in _batches(documents, list):
            lists = self.model_.join_tokens([documents[at] for at in places], self.delimiter)
            for at, tokens in zip(places, lists, strict=True):
                documents[at] = tokens
        return self._output(X, documents)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """As `fit` and then `transform`, but the documents are read once."""
        X = self._chosen(list(X) if isinstance(X, Iterator) else X)
        documents = _documents(X)
        view = self._learn(documents)._view
        # Reading keeps neither a token list's objects nor a byte-order mark.
        if any(isinstance(each, list) or (isinstance(each, str) and each.startswith("\ufeff")) for each in documents):
            return self.transform(X)
        # The strings were tokenised for learning, which is most of the work of joining them.
        texts = as_texts(self.model_.join_corpus(view, self.delimiter), len(documents))
        return self._output(
            X, [text if isinstance(given, str) else given for given, text in zip(documents, texts, strict=True)]
        )

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas" or "polars", give a data frame of one column; with "default", what was given.

        scikit-learn's global setting is not followed, as a vectoriser cannot take a frame.
        """
        if transform is not None:
            check_choice("transform", transform, ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": transform}  # `clone` copies it under this name
        return self

    def _output(self, X: Any, documents: list[Any]) -> Any:
        library = getattr(self, "_sklearn_output_config", {}).get("transform", "default")
        if library == "default":
            return _like(X, documents)
        name = getattr(X, "name", None) or self.column or "text"
        if library == "polars":
            return pl.DataFrame({name: documents}, nan_to_null=True, strict=False)
        import pandas as pd

        return pd.DataFrame({name: documents}, index=X.index if hasattr(X, "iloc") else None)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Any:
        """The name of the one column of documents."""
        check_is_fitted(self)
        is_alone = input_features is not None and len(input_features) == 1
        return np.array(input_features if is_alone else [self.column or "text"], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _chosen(self, X: Any) -> Any:
        return column_of(X, self.column) if hasattr(X, "columns") else X


def _documents(data: Any) -> list[Any]:
    """Strings, lists of tokens and missing values."""
    if isinstance(data, str):
        return [data]
    if isinstance(data, bytes | Mapping) or not isinstance(data, Iterable):
        raise UsageError("inputs.bad-x", type=type(data).__name__)
    if isinstance(data, np.ndarray) and data.shape[1:] == (1,):
        data = data.ravel()
    items = data.to_pylist() if hasattr(data, "to_pylist") else data.to_list() if hasattr(data, "to_list") else data
    documents = [item if kind_of(str(place), item) is str else list(item) for place, item in enumerate(items)]
    kinds = set(map(type, chain.from_iterable(item for item in documents if isinstance(item, list))))
    if others := sorted(kind.__name__ for kind in kinds if not issubclass(kind, str | None)):
        raise UsageError("inputs.bad-token", type=others[0])
    return documents


def _batches(documents: list[Any], kind: type[str] | type[list[Any]]) -> Iterator[list[int]]:
    """The places of the documents of one kind, few enough at a time to keep temporaries small."""
    places, size = [], 0
    for place, document in enumerate(documents):
        if isinstance(document, kind) and document:
            places.append(place)
            size += len(document)
            if size >= SHARD_BYTES // (1 if kind is str else 4):
                yield places
                places, size = [], 0
    if places:
        yield places


def _like(data: Any, documents: list[Any]) -> Any:
    if isinstance(data, str):
        return documents[0]
    if isinstance(data, pl.Series):
        return pl.Series(data.name, documents, pl.List(pl.String) if data.dtype.is_nested() else pl.String)
    if hasattr(data, "iloc"):
        dtype = data.dtype if str(data.dtype).startswith("str") else object
        return type(data)(documents, index=data.index, name=data.name, dtype=dtype)
    if isinstance(data, np.ndarray):
        return np.fromiter(documents, object, len(documents))
    return documents
