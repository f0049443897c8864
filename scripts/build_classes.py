"""Build the tables of word classes for German, Spanish, French, Italian, Dutch, Portuguese and Slovene.

usage: python scripts/build_classes.py MODEL_FOLDER [CODE...]

Needs spaCy, spacy-lookups-data and wordfreq; MODEL_FOLDER holds the de, nl, pt and sl `core_news_md` pipelines.
A table gives the classes of a language's common words, and of the endings of its rarer ones.
"""

import gzip
import json
import os
import re
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import simplemma
import wordfreq

from kolokat.language.general.lexicon import CLASSES, ENDING_LENGTHS
from kolokat.language.general.profiles import general_profile

WORDS = 60_000
LEAST_SHARE = 0.08
UPOS = {"NOUN": "N", "PROPN": "N", "ADJ": "A", "VERB": "V", "AUX": "V", "ADV": "R"}

# Regular inflection, as an ending of the lemma and the endings that replace it.
INFLECTION = {
    "fr": {
        "N": {"": "s x", "al": "aux"},
        "A": {"": "s e es", "al": "aux", "f": "ve ves", "eux": "euse euses", "er": "ère ères", "l": "lle lles"}
        | {"n": "nne nnes", "teur": "trice trices"},
        "V": {"er": "e es ent ons ez ais ait aient ions iez a èrent era eront erait eraient ant é ée és ées"},
    },
    "es": {
        "N": {"": "s es", "ón": "ones", "z": "ces"},
        "A": {"": "s es", "o": "a as", "or": "ora oras", "z": "ces"},
        "V": {"ar": "o a as an e en amos ó aba aban aron ará ando ado ada ados adas"}
        | dict.fromkeys(["er", "ir"], "o e es en a an ió ía ían ieron iendo ido ida idos idas"),
    },
}
PARTICIPLE = {
    "fr": "(é|[^a]i|u|[^a]it|is|ert|int|ant)(e|es|s)?$",
    "es": "(ad|id|st|rt|ch)[oa]s?$",
    "it": "([aiu]t|s|tt|st|rt)[oaie]$",
}
INFINITIVE = re.compile("(ar|er|ir|re|ír)$")
ADVERB = {"fr": "(?<=[am]m)ent$", "es": "mente$", "it": "mente$"}


def lookups(name: str) -> Any:
    return json.loads(gzip.decompress((files("spacy_lookups_data") / f"data/{name}.json.gz").read_bytes()))


def listed_readings(code: str) -> Iterator[tuple[str, str, str]]:
    """Form, lemma and tag, from the word lists of spacy-lookups-data."""
    for name, tag in {"noun": "N", "adj": "A", "verb": "V", "adv": "R"}.items():
        if code == "it":
            yield from ((form, lemma, tag) for form, lemma in lookups(f"it_lemma_lookup_{name}").items())
            continue
        index = lookups(f"{code}_lemma_index")
        # The French adjectives list participles under their verbs.
        verbs = set(index["verb"]) if tag == "A" else set()
        for lemma in set(index.get(name, [])) - verbs:
            yield lemma, lemma, tag
            for old, endings in INFLECTION[code].get(tag, {}).items():
                if lemma.endswith(old):
                    yield from ((lemma.removesuffix(old) + new, lemma, tag) for new in endings.split())
        for form, lemmas in lookups(f"{code}_lemma_exc").get(name, {}).items():
            yield from ((form, lemma, tag) for lemma in lemmas if lemma not in verbs)


def from_lists(code: str, words: list[str]) -> pl.DataFrame:
    """Shares out each word's frequency among its readings, by how common the lemmas' other forms are (EM)."""
    frequency = wordfreq.get_frequency_dict(code)
    rows = set(listed_readings(code))
    listed = {form for form, _, _ in rows}
    verbs = {lemma for _, lemma, tag in rows if tag == "V"}
    for word in words:
        lemma = simplemma.lemmatize(word, code)
        if lemma in verbs or (word not in listed and lemma != word and INFINITIVE.search(lemma)):
            rows.add((word, lemma, "V"))
        elif word not in listed and re.search(ADVERB[code], word):
            rows.add((word, word, "R"))

    def slot(form: str, lemma: str, tag: str) -> str:
        stem = min(len(os.path.commonprefix([form, lemma])), len(lemma) - 2 * (tag == "V"))  # noqa: RUF071
        return f"{tag} {lemma[stem:]} {form[stem:]}"

    table = pl.DataFrame(
        [(*row, slot(*row), frequency.get(row[0], 0.0)) for row in sorted(rows)],
        schema=["entry", "lemma", "tag", "slot", "frequency"],
        orient="row",
    ).with_columns(rate=1.0, mass=1.0)
    rate, mass, lexeme = pl.col("rate"), pl.col("mass"), ["lemma", "tag"]
    count = pl.col("weight") * pl.col("frequency")
    for _ in range(12):
        table = table.with_columns(weight=rate * mass / (rate * mass).sum().over("entry"))
        table = table.with_columns(mass=(count.sum().over(lexeme) + 1e-9) / rate.sum().over(lexeme))
        # Roots keep a few very common lemmas from setting the rate of a slot.
        table = table.with_columns(rate=((count / mass).sqrt().mean().over("slot") + 0.01) ** 2)
    table = table.filter(pl.col("entry").is_in(words)).select("entry", "lemma", "tag", "weight")
    participle = (pl.col("tag") == "V") & pl.col("entry").str.contains(PARTICIPLE[code])
    # Finite forms with such an ending (produit, permis) cannot be told apart here.
    attributes = table.filter(participle).with_columns(pl.col("weight") * 0.4, tag=pl.lit("A"))
    adjectives = table.filter(tag="A").group_by("entry").agg(adjective=pl.col("lemma").min())
    attributes = attributes.join(adjectives, on="entry", how="left")
    attributes = attributes.with_columns(lemma=pl.coalesce("adjective", "lemma")).drop("adjective")
    table = table.with_columns(pl.col("weight") * pl.when(participle).then(0.6).otherwise(1))
    return pl.concat([table, attributes]).group_by("entry", "lemma", "tag").sum()


def from_model(code: str, words: list[str], folder: Path) -> pl.DataFrame:
    """The model's belief about each word, averaged over random contexts, which say nothing about it."""
    import spacy
    from spacy.tokens import Doc

    model = spacy.load(next(folder.glob(f"**/{code}_core_news_md*/config.cfg")).parent)
    encoder, tagger = model.get_pipe("tok2vec"), model.get_pipe("morphologizer")
    classes = [UPOS.get(re.search(r"POS=(\w+)", label)[1]) for label in tagger.labels]
    membership = np.array([[found == tag for tag in "NAVR"] for found in classes], dtype=np.float32)
    random = np.random.default_rng(0)
    common = wordfreq.top_n_list(code, 300)
    odds = np.array([wordfreq.word_frequency(word, code) for word in common])
    spellings = [*words, *map(str.capitalize, words)] if code == "de" else words
    beliefs = np.zeros((len(spellings), 4))
    for _ in range(3):
        order = random.permutation(len(spellings))
        fillers = random.choice(common, len(spellings), p=odds / odds.sum()).tolist()
        for start in range(0, len(order), 500):
            batch = order[start : start + 500]
            text = encoder(Doc(model.vocab, [word for place in batch for word in (fillers[place], spellings[place])]))
            scores = tagger.model.predict([text])[0][1::2]
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
            beliefs[batch] += scores / scores.sum(axis=1, keepdims=True) @ membership
    table = pl.DataFrame(beliefs, schema=list("NAVR")).with_columns(entry=pl.Series(spellings))
    table = table.unpivot(index="entry", variable_name="tag", value_name="weight")
    if code == "de":
        # A capital is the mark of a noun, so a word in lower case is none.
        table = table.filter(pl.col("entry").str.contains(r"^\p{Lu}") | (pl.col("tag") != "N"))
    return table.select("entry", pl.lit(None, pl.String).alias("lemma"), "tag", "weight")


def pruned(table: pl.DataFrame, least: float) -> pl.DataFrame:
    share = pl.col("weight") / pl.col("weight").sum().over("entry")
    return table.filter(share >= least).with_columns(weight=share)


def endings(table: pl.DataFrame, rare: list[str]) -> pl.DataFrame:
    """The classes of the endings that enough rare words share."""
    entry = pl.col("entry")
    table = table.filter(entry.is_in(rare))
    ends = pl.concat(
        table.filter(entry.str.len_chars() > length + 1).select("tag", "weight", entry="-" + entry.str.tail(length))
        for length in ENDING_LENGTHS
    )
    ends = ends.filter(pl.col("weight").sum().over("entry") >= 8).group_by("entry", "tag").sum()
    return pruned(ends, 2 * LEAST_SHARE).select("entry", pl.lit(None, pl.String).alias("lemma"), "tag", "weight")


def build(code: str, folder: Path) -> None:
    closed = general_profile(code).stop_words
    words = [word for word in wordfreq.top_n_list(code, WORDS) if word.isalpha() and word not in closed]
    by_lists = code in PARTICIPLE
    table = from_lists(code, words) if by_lists else from_model(code, words, folder)
    table = pruned(table, LEAST_SHARE / 2 if by_lists else LEAST_SHARE)
    table = pl.concat([table, endings(table, words[3000:])])
    if code == "de":
        # Capitalised words that the table lacks are nouns, so those that can be nothing else need no row.
        plain_noun = (pl.col("tag") == "N").all().over("entry")
        table = table.filter(~plain_noun)
    table = table.with_columns((pl.col("weight") * 20).round().cast(pl.UInt8) * 5).sort("entry", "tag", "lemma")
    CLASSES.mkdir(exist_ok=True)
    table.write_parquet(CLASSES / f"{code}.parquet", compression_level=19, statistics=False)
    print(code, table.height, "rows,", (CLASSES / f"{code}.parquet").stat().st_size, "bytes")


if __name__ == "__main__":
    for language in sys.argv[2:] or ["de", "es", "fr", "it", "nl", "pt", "sl"]:
        build(language, Path(sys.argv[1]))
