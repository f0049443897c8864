"""Convert the tags of other tools to readings: Universal Dependencies, MULTEXT-East and Penn."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np
import polars as pl

from kolokat.errors import InputError
from kolokat.language.descriptions import description
from kolokat.language.readings import ALL_TAGS, CASES, CODED, GENDERS, NUMBERS, READING, TAGS, Reading
from kolokat.language.tokeniser import Categorical
from kolokat.runtime.arrays import factorise, pack
from kolokat.tables.read import ROW

# A tag stands for a reading without its lemma.
_reading = partial(Reading, "")


def _table(groups: Mapping[str, Reading]) -> dict[str, Reading]:
    return {tag: reading for tags, reading in groups.items() for tag in tags.split()}


def _stop(kind: str | None = None) -> Reading:
    return _reading("X", kind=kind)


_UNKNOWN = _reading("F")
_OWN = {tag.lower(): _reading(tag) for tag in ALL_TAGS}
_UD = _table(
    {
        "NOUN": _reading("N"),
        "PROPN": _reading("N", kind="name"),
        "ADJ": _reading("A"),
        "VERB": _reading("V"),
        "AUX": _reading("V", kind="aux"),
        "ADV": _reading("R"),
        "ADP": _stop("prep"),
        "CCONJ CONJ": _stop("conj"),
        "SCONJ": _stop("sub"),
        "DET": _stop("det"),
        "PRON": _stop("pron"),
        "NUM": _stop("num"),
        "PART INTJ": _stop("part"),
        "PUNCT SYM SPACE": _stop(),
        "X": _UNKNOWN,
    }
)
# With the variants of TreeTagger and Sketch Engine, which part be (VB), have (VH) and other verbs (VV).
_PENN = _table(
    {
        "NN": _reading("N", "s"),
        "NNS": _reading("N", "p"),
        "NNP NP": _reading("N", "s", kind="name"),
        "NNPS NPS": _reading("N", "p", kind="name"),
        "NNZ NPZ": _reading("N", "s", kind="possessive"),
        "NNSZ NPSZ": _reading("N", "p", kind="possessive"),
        "JJ AFX": _reading("A"),
        "JJR": _reading("A", degree="c"),
        "JJS": _reading("A", degree="s"),
        "RB WRB": _reading("R"),
        "RBR": _reading("R", degree="c"),
        "RBS": _reading("R", degree="s"),
        "VB VBD VBP VBZ VV VVD VVP VVZ VH VHD VHP VHZ": _reading("V"),
        "VBG VBN VVG VVN VHG VHN": _reading("V", kind="participle"),
        "MD": _reading("V", kind="aux"),
        "IN": _stop("prep"),
        "IN/THAT": _stop("sub"),
        "CC": _stop("conj"),
        "DT PDT WDT PRP$ PP$ PPZ WP$": _stop("det"),
        "PRP PP WP EX": _stop("pron"),
        "CD CDZ LS": _stop("num"),
        "TO RP POS UH": _stop("part"),
        "SYM SENT HYPH NFP -LRB- -RRB- . , : ( ) `` '' \" # $": _stop(),
        "FW ADD GW XX": _UNKNOWN,
    }
)
_UD_CASES, _UD_NUMBERS, _UD_GENDERS = (
    {name.lower(): code for code, name in every.items()} for every in (CASES, NUMBERS, GENDERS)
)
_UD_NUMBERS |= {"ptan": "p", "coll": "s"}
_UD_ANIMACY = {"anim": "ma", "hum": "ma", "inan": "mi", "nhum": "mi"}
_UD_DEGREES = {"cmp": "c", "sup": "s"}
_MSD = re.compile(r"(N[cpg]|V[macob]|A[fgpso]|P[a-z-]|D[a-z-]|T[a-z-]|M[a-z-]|S[a-z]|C[cs])[a-z0-9-]*|[RQIYXZ][a-z-]*")


def _own(tag: str, features: str) -> Reading | None:
    return _OWN.get(tag.lower())


@lru_cache(1 << 14)
def _ud(tag: str, features: str) -> Reading | None:
    reading = _UD.get(tag.upper())
    if reading is None:
        return None
    values = dict(re.findall(r"([\w\[\]]+)=([\w,]+)", features.lower()))
    case = _UD_CASES.get(values.get("case", ""))
    if values.get("numtype") == "ord" and (reading.tag == "A" or reading.kind == "num"):
        reading = _reading("A", kind="ordinal")
    elif reading.tag in "AV" and not reading.kind and values.get("verbform") in ("part", "ger"):
        reading = reading._replace(kind="participle")
    elif reading.tag == "A" and values.get("poss") == "yes":
        reading = reading._replace(kind="possessive")
    if reading.kind == "prep":
        return reading._replace(governs=case)
    if reading.tag in "AR":
        reading = reading._replace(degree=_UD_DEGREES.get(values.get("degree", "")))
    if reading.tag in "NA":
        number, gender = _UD_NUMBERS.get(values.get("number", "")), _UD_GENDERS.get(values.get("gender", ""))
        # In the singular, animacy only tells which case a form is, and treebanks mark it unevenly.
        if (number, gender) == ("p", "m"):
            gender = _UD_ANIMACY.get(values.get("animacy", ""), gender)
        reading = reading._replace(tag=reading.tag + (case or ""), number=number, gender=gender)
    return reading


def _penn(tag: str, features: str) -> Reading | None:
    return _PENN.get(tag.upper())


def _among(value: str, allowed: Collection[str]) -> str | None:
    return value if value in allowed else None


def _nominal(tag: str, inflection: str, *, degree: str | None = None, kind: str | None = None) -> Reading:
    gender, number, case = inflection[0], inflection[1], inflection[2]
    return _reading(tag + (_among(case, CASES) or ""), _among(number, NUMBERS), _among(gender, GENDERS), degree, kind)


@lru_cache(1 << 14)
def _multext(tag: str, features: str) -> Reading | None:
    if not _MSD.fullmatch(tag):
        return None
    msd = tag.ljust(8, "-")
    match msd[0]:
        case "N":
            return _nominal("N", msd[2:], kind="name" if msd[1] == "p" else None)
        case "A":
            kind = {"s": "possessive", "p": "participle", "o": "ordinal"}.get(msd[1])
            return _nominal("A", msd[3:], degree=_among(msd[2], "cs"), kind=kind)
        case "M" if msd[1] in "drl" and msd[2] == "o":
            return _nominal("A", msd[3:], kind="ordinal")
        case "M" if msd[1] == "o":  # before version 4, the type came first
            return _nominal("A", msd[2:], kind="ordinal")
        case "V":
            return _reading("V", kind="aux" if msd[1] in "ac" else "participle" if msd[2] == "p" else None)
        case "R":
            return _reading("R", degree=_among(msd[2], "cs"))
        case "S":  # "Sg", and in older versions "Spsg"
            return _reading("X", kind="prep", governs=_among(msd[3] if msd[1] in "pt" else msd[1], CASES))
        case "C":
            return _stop("conj" if msd[1] == "c" else "sub")
        case "X" | "Y":
            return _UNKNOWN
    return _stop({"P": "pron", "D": "det", "T": "det", "M": "num", "Q": "part", "I": "part"}.get(msd[0]))


# Where two fit equally well, the earlier one wins.
_TAGSETS: dict[str, Callable[[str, str], Reading | None]] = {
    "Kolokat": _own,
    "UD": _ud,
    "Penn": _penn,
    "MULTEXT-East": _multext,
}


def tell_tagset(tags: pl.Series | Sequence[str]) -> tuple[str, float]:
    """The tagset that explains most of `tags`, and the share that it explains."""
    counts = (
        tags.drop_nulls().alias("tag").value_counts().rows() if isinstance(tags, pl.Series) else Counter(tags).items()
    )
    total = sum(count for _, count in counts) or 1
    shares = {name: sum(n for tag, n in counts if parse(tag, "")) / total for name, parse in _TAGSETS.items()}
    # Only in our own tags does "Nn" mean a nominative; Penn's is written "NN".
    if shares["Penn"] == shares["Kolokat"] and any(tag == "NN" for tag, _ in counts):
        return "Penn", shares["Penn"]
    return max(shares.items(), key=lambda item: item[1])


def coded_readings(frame: pl.DataFrame, *, name: str, strict: bool = False) -> pl.DataFrame:
    """The READING columns, typed as in CODED, for each row of `frame`: `lemma`, `tag` and perhaps UD `features`.

    The tagset is told from the values. A null tag stays null. A tag outside the tagset becomes F, or with
    `strict` an error that names the file `name` and the frame's ROW.
    """
    lemma, given = frame["lemma"].cast(pl.String), frame["tag"].cast(pl.String)
    tags = Categorical.of(given.fill_null(""))
    ids, distinct = tags.ids, tags.strings.to_frame("tag").with_columns(features=pl.lit(""))
    if "features" in frame.columns and frame["features"].null_count() < len(frame):
        features = Categorical.of(frame["features"].cast(pl.String).fill_null(""))
        size = len(features.strings)
        keys, ids = factorise(pack(ids, features.ids, size))
        distinct = distinct[keys // size].with_columns(features=features.strings.gather(keys % size))
    tagset, _ = tell_tagset(given)
    reading = [_TAGSETS[tagset](*row) for row in distinct.iter_rows()]
    if strict:
        unknown = frame.filter(np.array([each is None for each in reading], np.bool_).take(ids)).drop_nulls("tag")
        for tag, row in unknown.select("tag", ROW).head(1).rows():
            raise InputError("language.unknown-tag", name=name, row=row, tag=tag, allowed=TAGS)
    known = pl.DataFrame([(each or _UNKNOWN)[1:] for each in reading], schema=CODED, orient="row")
    readings = known[ids].with_columns(pl.when(given.is_not_null()).then("tag"), lemma=lemma)
    if tagset == "Penn":  # it has no tag for auxiliaries
        auxiliary = (pl.col("tag") == "V") & pl.col("lemma").is_in(description("en")["words"]["auxiliaries"].split())
        readings = readings.with_columns(kind=pl.when(auxiliary).then(pl.lit("aux", CODED["kind"])).otherwise("kind"))
    return readings.select(READING)
