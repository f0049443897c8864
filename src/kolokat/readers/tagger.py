"""Readings from a spaCy pipeline, which sees each word in its context."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, cast

import polars as pl

from kolokat.errors import UsageError
from kolokat.readers.document import Document, Text, Tokens
from kolokat.readers.spacy_docs import fold_spaces, tokens_of

_UNUSED = ("ner", "entity_ruler", "entity_linker", "spancat", "textcat", "textcat_multilabel")
_BATCH_BYTES = 1 << 20
_LONGEST_SENTENCE = 1 << 20
_PIECES_AT_ONCE = 2000
# A paragraph; of a long one, as many sentences, words or characters as fit. It takes the white space after it.
_INSIDE = r"(?:(?!\n[^\S\n]*\n).)"
_PIECE = re.compile(
    rf"\S(?:{_INSIDE}{{0,3000}}+(?=\n|\Z)|{_INSIDE}{{0,3000}}[.!?](?=\s)|{_INSIDE}{{0,3000}}(?=\s)|.{{0,3000}})\s*",
    re.DOTALL,
)
# How far from its start a piece can depend on the text, but for white space.
_REACH = 3003
_SURE_END = re.compile(r"(?:[.!?]\s|\n[^\S\n]*\n)\s*\Z")
_HYPHENATED = re.compile(r"\b\w++(?:[-\u2010\u2011]\w++)+")


def tag(documents: Iterable[Document], *, model: str) -> Iterator[Document]:
    """Each text as tokens that the pipeline `model`, a package or a folder, has tagged. Tokens pass as they are."""
    return _tagged(_recut(documents), _load(model))


def _load(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise UsageError("tagger: needs spaCy; install it with: pip install 'kolokat[spacy]'") from None
    try:
        return spacy.load(model, exclude=_UNUSED)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        installed = spacy.util.get_installed_models()
        if model in installed:
            raise UsageError(
                f"tagger: {model} does not load ({str(error).splitlines()[0]}); install it again"
            ) from None
        others = f", or choose from {', '.join(installed)}" if installed else ""
        raise UsageError(
            f"tagger: {model!r} is no installed spaCy pipeline; get it with: python -m spacy download {model}{others}"
        ) from None


def _recut(documents: Iterable[Document]) -> Iterator[Document]:
    """Move the borders inside a streamed text to sentence ends at which it would be parted anyway."""
    held, begun = "", False
    for document, following in pairwise(chain(documents, [None])):
        goes_on = isinstance(following, Text) and following.continues
        if not isinstance(document, Text) or not (goes_on or document.continues):
            yield cast(Document, document)
            continue
        text = held + document.utf8.decode()
        end = len(text)
        if goes_on:
            sure = len(text.rstrip()) - _REACH
            found = [piece for piece in _PIECE.finditer(text) if piece.end() < sure]
            forced = found[-1].end() if found and len(text) > _LONGEST_SENTENCE else 0
            end = next((piece.end() for piece in reversed(found) if _SURE_END.search(piece[0])), forced)
        if end or not goes_on:
            yield Text(document.name, text[:end].encode(), begun)
        held, begun = text[end:], goes_on and (begun or end > 0)


def _tagged(documents: Iterable[Document], nlp: Any) -> Iterator[Document]:
    batch: list[Text] = []
    size = 0
    for document in documents:
        if batch and document.continues:
            yield from _tag_batch(batch, nlp)
            batch, size = [], 0
        if isinstance(document, Text):
            batch.append(document)
            size += len(document.utf8)
        if batch and (size >= _BATCH_BYTES or isinstance(document, Tokens)):
            yield from _tag_batch(batch, nlp)
            batch, size = [], 0
        if isinstance(document, Tokens):
            yield document
    yield from _tag_batch(batch, nlp)


def _tag_batch(texts: list[Text], nlp: Any) -> Iterator[Document]:
    owners: list[int] = []
    pieces: list[str] = []
    for number, document in enumerate(texts):
        text = document.utf8.decode()
        # White space at the start has no token to follow, so an empty piece carries it.
        found = [text[: len(text) - len(text.lstrip())], *_PIECE.findall(text)]
        found = found if found[0] or not text else found[1:]
        pieces += found
        owners += [number] * len(found)
    if pieces:
        starts = range(0, len(pieces), _PIECES_AT_ONCE)
        parts = (_tag_pieces(pieces[start : start + _PIECES_AT_ONCE], nlp, first=start) for start in starts)
        table = pl.concat(parts).with_columns(document=pl.lit(pl.Series(owners, dtype=pl.UInt32)).gather("document"))
        yield Tokens([text.name for text in texts], fold_spaces(table), texts[0].continues)


def _tag_pieces(pieces: list[str], nlp: Any, *, first: int) -> pl.DataFrame:
    # A line break would be a token, and mislead the tagger; so it sees single spaces, and the real ones are put back.
    docs = list(nlp.pipe((_tokenise(re.sub(r"\s+", " ", piece), nlp) for piece in pieces), batch_size=64))
    spaces = pl.lit(pl.Series([space for piece in pieces for space in re.findall(r"\s+", piece)] or [""]))
    is_space = pl.col("form") == " "
    spaced = is_space | (pl.col("after") == " ")
    real = spaces.gather((spaced.cum_sum().cast(pl.Int64) - 1).clip(0))
    return tokens_of(docs).with_columns(
        pl.col("document") + first,
        form=pl.when(is_space).then(pl.lit("")).otherwise("form"),
        after=pl.when(spaced).then(real).otherwise(pl.lit("")),
        # A parser may guess an end between any two words, which would lose the phrase that they make.
        ends_sentence=pl.col("ends_sentence") & pl.col("form").str.contains(r"\W$"),
    )


def _tokenise(text: str, nlp: Any) -> Any:
    """As the pipeline would, but with a hyphenated word whole, as it is everywhere else in Kolokat."""
    from spacy.util import filter_spans

    doc = nlp.make_doc(text)
    if doc.text != text:
        raise UsageError("tagger: this pipeline's tokeniser changes the text; choose another pipeline")
    # French pipelines part "dit-il" on purpose, and leave no hyphen standing alone.
    spans = (doc.char_span(*match.span()) for match in _HYPHENATED.finditer(text))
    with doc.retokenize() as retokeniser:
        for span in filter_spans(span for span in spans if span is not None and len(span) > 2):
            retokeniser.merge(span)
    return doc
