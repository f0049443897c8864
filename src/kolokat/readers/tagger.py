"""Tag and parse texts with a spaCy pipeline, which sees each word in its context."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, cast

import polars as pl

from kolokat.errors import UsageError
from kolokat.readers.account import FileRecord
from kolokat.readers.document import NO_HEADER, Document, Text, Tokens
from kolokat.readers.spacy_docs import fold_spaces, tokens_of

Item = Document | FileRecord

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


def tag(documents: Iterable[Item], *, model: str) -> Iterator[Item]:
    """Turn each text into tokens with the pipeline `model`, a package or a folder. Other items pass unchanged."""
    return _tagged(_recut(documents), _load(model))


def _load(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise UsageError("documents.no-spacy") from None
    try:
        return spacy.load(model, exclude=_UNUSED)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        installed = spacy.util.get_installed_models()
        if model in installed:
            raise UsageError("documents.broken-tagger", model=model, cause=str(error).splitlines()[0]) from None
        code = "documents.other-tagger" if installed else "documents.no-tagger"
        raise UsageError(code, model=model, installed=installed) from None


def _recut(documents: Iterable[Item]) -> Iterator[Item]:
    """Move the borders inside a streamed text to sentence ends at which it would be parted anyway."""
    held, begun, header = "", False, NO_HEADER
    for document, following in pairwise(chain(documents, [None])):
        goes_on = isinstance(following, Text) and following.continues
        if not isinstance(document, Text) or not (goes_on or document.continues):
            yield cast(Item, document)
            continue
        text = held + document.utf8.decode()
        end, header = len(text), header.with_later(document.header)
        if goes_on:
            sure = len(text.rstrip()) - _REACH
            found = [piece for piece in _PIECE.finditer(text) if piece.end() < sure]
            forced = found[-1].end() if found and len(text) > _LONGEST_SENTENCE else 0
            end = next((piece.end() for piece in reversed(found) if _SURE_END.search(piece[0])), forced)
        if end or not goes_on:
            yield replace(document, utf8=text[:end].encode(), continues=begun, header=header)
            header = NO_HEADER
        held, begun = text[end:], goes_on and (begun or end > 0)


def _tagged(documents: Iterable[Item], nlp: Any) -> Iterator[Item]:
    batch: list[Text] = []
    size = 0
    # They come last, as each must follow its file's documents.
    records: list[FileRecord] = []
    for document in documents:
        if isinstance(document, FileRecord):
            records.append(document)
            continue
        if batch and (document.continues or size >= _BATCH_BYTES or isinstance(document, Tokens)):
            yield from _tag_batch(batch, nlp)
            batch, size = [], 0
        if isinstance(document, Tokens):
            yield document
        else:
            batch.append(document)
            size += len(document.utf8)
    yield from _tag_batch(batch, nlp)
    yield from records


def _tag_batch(texts: list[Text], nlp: Any) -> Iterator[Item]:
    document_ids: list[int] = []
    pieces: list[str] = []
    for number, document in enumerate(texts):
        text = document.utf8.decode()
        # White space at the start has no token to follow, so an empty piece carries it.
        found = [text[: len(text) - len(text.lstrip())], *_PIECE.findall(text)]
        found = found if found[0] or not text else found[1:]
        pieces += found
        document_ids += [number] * len(found)
    if pieces:
        starts = range(0, len(pieces), _PIECES_AT_ONCE)
        parts = (_tag_pieces(pieces[start : start + _PIECES_AT_ONCE], nlp, first=start) for start in starts)
        table = pl.concat(parts).with_columns(
            document=pl.lit(pl.Series(document_ids, dtype=pl.UInt32)).gather("document")
        )
        headers = {index: text.header for index, text in enumerate(texts) if text.headers}
        yield Tokens([text.name for text in texts], fold_spaces(table), texts[0].continues, headers)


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
    """Tokenise as the pipeline would, but keep a hyphenated word whole, as Kolokat's own tokeniser does."""
    from spacy.util import filter_spans

    doc = nlp.make_doc(text)
    if doc.text != text:
        raise UsageError("documents.tagger-changes-text")
    # French pipelines part "dit-il" on purpose, and leave no hyphen standing alone.
    spans = (doc.char_span(*match.span()) for match in _HYPHENATED.finditer(text))
    with doc.retokenize() as retokeniser:
        for span in filter_spans(span for span in spans if span is not None and len(span) > 2):
            retokeniser.merge(span)
    return doc
