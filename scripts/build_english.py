"""Build the English table of readings.

usage: python scripts/build_english.py WORDNET_FOLDER SPACY_MODEL CACHE_FOLDER

Needs Debian's wordnet-base, spaCy with en_core_web_md, lemminflect, wordfreq and spacy-lookups-data.
lemminflect and WordNet say which readings a form can have. How likely each is comes from WordNet's sense counts and
from its glosses, which the model tags.
"""

import gzip
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import polars as pl
import wordfreq

OUTPUT = Path(__file__).parents[1] / "src/kolokat/language/data/en/readings.parquet"
WORD = re.compile(r"[A-Za-z]{2,}(-[A-Za-z]+)*")
CLASSES = {"noun": "N", "verb": "V", "adj": "A", "adv": "R"}

# A slot is a place in a paradigm: tag, number, degree, kind, and its usual share of a lemma's occurrences.
SLOTS = {
    "singular": ("N", "s", None, None, 0.75),
    "plural": ("N", "p", None, None, 0.25),
    "gerund": ("N", "s", None, None, 0.025),
    "base": ("V", None, None, None, 0.33),
    "third": ("V", None, None, None, 0.07),
    "past": ("V", None, None, None, 0.2),
    "participle": ("V", None, None, "participle", 0.22),
    "ing": ("V", None, None, "participle", 0.13),
    "attribute": ("A", None, None, "participle", 0.025),
    "adjective": ("A", None, None, None, 1),
    "comparative": ("A", None, "c", None, 0.03),
    "superlative": ("A", None, "s", None, 0.02),
    "adverb": ("R", None, None, None, 1),
    "adverb comparative": ("R", None, "c", None, 0.03),
    "adverb superlative": ("R", None, "s", None, 0.02),
}
PENN = {"NN": "singular", "NNS": "plural", "VB": "base", "VBP": "base", "VBZ": "third", "VBD": "past"}
PENN |= {"VBN": "participle", "VBG": "ing", "JJ": "adjective", "JJR": "comparative", "JJS": "superlative"}
PENN |= {"RB": "adverb", "RBR": "adverb comparative", "RBS": "adverb superlative"}
# The slots that stand in for one that a form lacks, when the tagger chose it.
NEAREST = {"singular": "gerund", "adjective": "attribute", "attribute": "adjective", "participle": "past"}
INFLECTED = {
    "noun": ("singular", "plural"),
    "verb": ("base", "past", "participle", "ing", "third"),
    "adj": ("adjective", "comparative", "superlative"),
    "adv": ("adverb", "adverb comparative", "adverb superlative"),
}
# Sense counts come from running text of many genres, so each tells more than an occurrence in a gloss.
SENSE_COUNT_WORTH = 3
LEAST_SHARE = 0.012

Entry = tuple[str, str]  # lemma, class


def synsets(wordnet: Path) -> Iterator[tuple[str, list[str], str]]:
    """The class, words and gloss of each synset."""
    for name in CLASSES:
        for line in (wordnet / f"data.{name}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                head, _, gloss = line.partition(" | ")
                cells = head.split()
                yield name, [word.partition("(")[0] for word in cells[4 : 4 + 2 * int(cells[3], 16) : 2]], gloss


def tag_glosses(wordnet: Path, model: str, cache: Path) -> pl.DataFrame:
    """`word` and `tag` for each token of the glosses."""
    if not cache.exists():
        import spacy

        tagger = spacy.load(model, enable=["tok2vec", "tagger"])
        texts = (gloss.strip().replace('"', "") for _, _, gloss in synsets(wordnet))
        rows = [(token.text, token.tag_) for text in tagger.pipe(texts, batch_size=128) for token in text]
        pl.DataFrame(rows, schema=["word", "tag"], orient="row").write_parquet(cache)
    return pl.read_parquet(cache)


def slot_counts(tokens: pl.DataFrame) -> dict[str, Counter[str]]:
    """How often each form fills each slot. A participle between an article and a noun is an attribute."""
    word, tag = pl.col("word"), pl.col("tag")
    opened = tag.shift(1).is_in(["DT", "JJ", "PRP$", "POS"]) | (tag == "VBN") & (tag.shift(1) == "IN")
    attribute = tag.is_in(["VBN", "VBD", "VBG"]) & opened & tag.shift(-1).is_in(["NN", "NNS", "JJ"])
    slot = pl.when(attribute).then(pl.lit("attribute")).otherwise(tag.replace_strict(PENN, default=None))
    alone = (word.shift(1) != "-") & (word.shift(-1) != "-")
    counted = tokens.with_columns(slot=slot).filter(alone).drop_nulls().group_by(word.str.to_lowercase(), "slot").len()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for form, name, count in counted.iter_rows():
        counts[form][name] = count
    return counts


def sense_counts(wordnet: Path) -> Counter[Entry]:
    counts: Counter[Entry] = Counter()
    for line in (wordnet / "cntlist.rev").read_text(encoding="utf-8").splitlines():
        key, _, count = line.split()
        lemma, _, sense = key.partition("%")
        counts[lemma, ("noun", "verb", "adj", "adv", "adj")[int(sense[0]) - 1]] += int(count)
    return counts


def with_s(lemma: str) -> str:
    if re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if re.search("(s|x|z|ch|sh)$", lemma) else "s")


def regular_paradigm(lemma: str, name: str, irregular: list[str]) -> list[list[str]]:
    if name == "noun":
        if lemma.endswith("sis"):
            return [[lemma], [lemma[:-2] + "es"]]
        return [[lemma], [*irregular, with_s(lemma), *([lemma[:-3] + "men"] if lemma.endswith("man") else [])]]
    if name == "verb":
        stem = lemma.removesuffix("e")
        past = [form for form in irregular if not form.endswith(("ing", "s"))]
        past = past or [re.sub("(?<=[^aeiou])y$", "i", stem) if stem == lemma else stem]
        past = [form if form in irregular else form + "ed" for form in past]
        return [[lemma], past, past, [f for f in irregular if f.endswith("ing")] or [stem + "ing"], [with_s(lemma)]]
    return [[lemma], *([form for form in irregular if form.endswith(ending)] for ending in ("er", "est"))]


def paradigms(wordnet: Path, senses: Counter[Entry]) -> dict[Entry, list[list[str]]]:
    """The forms in each slot of INFLECTED: lemminflect's, and regular ones for the rest of WordNet."""
    found = {}
    listed = gzip.decompress((files("lemminflect") / "resources/infl_lu.csv.gz").read_bytes()).decode()
    for lemma, name, *cells in (line.split(",") for line in listed.splitlines()):
        if name in CLASSES and WORD.fullmatch(lemma):
            forms = [[lemma], *([form for form in cell.split("/") if form] for cell in cells)]
            if name == "verb":
                # A participle that equals the past is left out, also beside another: learned, learnt.
                forms[2] = [*forms[2], *(form for form in forms[1] if not forms[2] or form.endswith("ed"))]
            elif name == "noun" and not (forms[1] == [lemma] and lemma.endswith("s")):
                # A mass noun is listed as its own plural, yet many have a regular one.
                forms[1] = [form for form in forms[1] if form != lemma] or [with_s(lemma)]
            found[lemma, name] = forms
    irregular = defaultdict(list)
    for name in CLASSES:
        for form, *lemmas in map(str.split, (wordnet / f"{name}.exc").read_text(encoding="utf-8").splitlines()):
            for lemma in lemmas:
                irregular[lemma, name] += [form] if form != lemma else []
    for lemma, name in senses:
        if (lemma, name) not in found and WORD.fullmatch(lemma):
            found[lemma, name] = regular_paradigm(lemma, name, irregular[lemma, name])
    return found


def expected_counts(wordnet: Path) -> dict[str, Counter[tuple[str, str]]]:
    """For each form in lower case, the count that the dictionaries predict for each lemma and slot."""
    senses = Counter((word, name) for name, words, _ in synsets(wordnet) for word in words)
    tagged = sense_counts(wordnet)
    entries = paradigms(wordnet, senses)
    expected: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (lemma, name), forms in entries.items():
        spellings = senses[lemma.lower(), name] + senses[lemma.capitalize(), name]
        counted = tagged[lemma.lower(), name] * min(1, senses[lemma, name] / max(spellings, 1))
        total = SENSE_COUNT_WORTH * counted + (senses[lemma, name] or 0.3)
        for slot, spelled in zip(INFLECTED[name], forms, strict=False):
            for form in dict.fromkeys(map(str.lower, spelled)):
                expected[form][lemma, slot] += total * SLOTS[slot][-1]
                if slot in {"participle", "ing"} and (form, "adj") not in entries:
                    expected[form][form, "attribute"] += min(total, 40) * SLOTS["attribute"][-1]
                if slot == "ing" and (form, "noun") not in entries:
                    expected[form][form, "gerund"] += min(total, 40) * SLOTS["gerund"][-1]
                    expected[form + "s"][form, "plural"] += 0.01
    for form, readings in expected.items():
        plurals = [key for key in readings if key[1] == "plural" and key[0].lower() != form]
        if plurals and form.endswith("s") and (form, "singular") in readings:
            # Dictionaries list the plurals that have a sense of their own: arms, goods, physics.
            count = readings.pop((form, "singular"))
            readings[form, "singular" if form.endswith("ics") else "plural"] += count
        if form.endswith("s") and (form, "singular") in readings and (form, "plural") in readings:
            readings[form, "singular"] += readings.pop((form, "plural"))
    return expected


def shares(form: str, expected: Counter[tuple[str, str]], seen: Counter[str]) -> dict[tuple[str, str], float]:
    counts = Counter(expected)
    for slot, count in sorted(seen.items()):
        fitting = [key for key in expected if key[1] == slot] or [k for k in expected if k[1] == NEAREST.get(slot)]
        for key in fitting:
            counts[key] += count * expected[key] / sum(expected[other] for other in fitting)
        # The tagger alone is believed only where it insists.
        if not fitting and slot in {"singular", "adjective", "adverb"} and count >= max(5, 0.15 * seen.total()):
            counts[form, slot] += count / 2
    found = {key: count / counts.total() for key, count in counts.items()}
    # A rare noun may be a field's main word (yaw, trot), but a rare reading of a very common word floods a list.
    rare = wordfreq.zipf_frequency(form, "en") < 5
    return {key: share for key, share in found.items() if share >= LEAST_SHARE / (3 if rare else 1)}


def main(wordnet: Path, model: str, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    seen = slot_counts(tag_glosses(wordnet, model, cache / "glosses.parquet"))
    cased = json.loads(gzip.decompress((files("spacy_lookups_data") / "data/en_lexeme_prob.json.gz").read_bytes()))
    attested = wordfreq.get_frequency_dict("en")
    rows = []
    for form, expected in sorted(expected_counts(wordnet).items()):
        if not WORD.fullmatch(form) or (form not in attested and all(key[0] != form for key in expected)):
            continue
        # `plain` is the weight of a reading for a word in lower case; `capital` leaves a share to a name.
        common = Counter({key: count for key, count in expected.items() if key[0].islower()})
        plain = shares(form, common or expected, seen[form])
        upper, lower = (math.exp(cased.get(spelling, -21)) for spelling in (form.capitalize(), form))
        named = min(0.9, 0.2 + 0.8 * upper / (upper + lower))
        proper = Counter({key: count for key, count in expected.items() if not key[0].islower()})
        capital = Counter({key: share * (1 - named) for key, share in plain.items()})
        if proper:
            # Singular proper nouns need no row: they are the name that every capitalised word can be.
            capital.update({k: named * 0.9 * n / proper.total() for k, n in proper.items() if k[1] != "singular"})
        elif sum(share for key, share in plain.items() if SLOTS[key[1]][0] == "R") > 0.9:
            capital = Counter(plain)
        if not common:
            capital = Counter({key: share * 0.9 for key, share in plain.items() if key[1] != "singular"})
        for lemma, slot in {**plain, **capital}:
            tag, number, degree, kind, _ = SLOTS[slot]
            kind = "name" if slot == "singular" and not lemma.islower() else kind
            weights = plain.get((lemma, slot), 0), capital[lemma, slot]
            rows.append((form, lemma, tag, number, degree, kind, *map(float, weights)))
    features = ["form", "lemma", "tag", "number", "degree", "kind"]
    schema = dict.fromkeys(features, pl.String) | dict.fromkeys(["plain", "capital"], pl.Float64)
    table = pl.DataFrame(rows, schema=schema, orient="row").group_by(features, maintain_order=True).sum()
    table = table.with_columns(
        (pl.col("plain", "capital") * 200).ceil().clip(0, 200).cast(pl.UInt8),
        lemma=pl.when(pl.col("lemma") != pl.col("form")).then("lemma"),
    )
    table.write_parquet(OUTPUT, compression_level=19, statistics=False)
    print(f"{table['form'].n_unique()} forms, {table.height} readings, {OUTPUT.stat().st_size} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
