"""Generate the form that has a given reading."""

import polars as pl

from kolokat.language.cyrillic import cyrillic, fold
from kolokat.language.morphology.paradigms import LONGEST_SUFFIX, SHORTEST_STEM, Paradigms, tails, without

_MARKS = ("tag", "number", "gender", "degree")
# A shorter unknown lemma may be an acronym, whose endings follow a hyphen.
_GUESSABLE = r"^\p{L}{5,}$"

_key, _weight = pl.col("key"), pl.col("weight")


def inflect(paradigms: Paradigms, readings: pl.DataFrame) -> pl.Series:
    """In small letters, and in the script of the word in the column `like`, if there is one."""
    asked = readings.select(fold(pl.col("lemma").cast(pl.String)), pl.col(_MARKS).cast(pl.String))
    wanted = asked.unique().with_row_index("row")
    wanted = wanted.with_columns(key=pl.col("lemma").str.extract(f"({paradigms.rules.acronym_suffix}|[^-]*)$"))
    lemmas = wanted.select("key", word_class=pl.col("tag").str.head(1)).unique()
    classes = paradigms.classes

    # Far fewer lemmas are asked for than the lexicon has, and a join would hash them all.
    stems = paradigms.stems_by_lemma.filter(_key.is_in(wanted["key"].implode()))
    # Eagerly, as a lazy plan takes these joins in a far slower order.
    known = lemmas.join(stems, on="key").join(classes, on=["paradigm", "word_class"])
    unknown = lemmas.join(known, on=["key", "word_class"], how="anti")
    guessed = _guessed(paradigms, unknown.lazy()).join(classes.lazy(), on=["paradigm", "word_class"])
    options = pl.concat([known.lazy().with_columns(size=pl.lit(0, pl.UInt8)), guessed], how="diagonal")

    def agrees(mark: str) -> pl.Expr:
        return (pl.col(mark) == pl.col(f"{mark}_given")).fill_null(True)

    forms = (
        wanted.lazy()
        .with_columns(word_class=pl.col("tag").str.head(1))
        .join(options, on=["key", "word_class"])
        .join(paradigms.endings.lazy(), on=["paradigm", "tag", "degree"], nulls_equal=True, suffix="_given")
        .filter(agrees("number"), agrees("gender"))
        .with_columns(
            _weight * pl.col("prior"), form=without(pl.col("lemma"), _key) + pl.col("stem") + pl.col("ending")
        )
        .sort("size", "weight", "form", descending=True)
        .unique("row", keep="first")
        .select("row", "form")
    )
    # An abbreviation or a dotted ordinal never changes, and an unknown noun's lemma is its nominative.
    nominative = (pl.col("tag") == "Nn") & pl.col("number").ne_missing("p")
    unchanged = _key.str.ends_with(".") | (nominative & ~_key.is_in(known["key"].implode()))
    answers = wanted.join(forms.collect(), on="row", how="left").with_columns(
        form=pl.when(unchanged).then("lemma").otherwise("form")
    )
    found = asked.join(answers, on=asked.columns, how="left", nulls_equal=True, maintain_order="left")["form"]
    return _in_script_of(found, readings["like"]) if "like" in readings.columns else found


def _in_script_of(forms: pl.Series, models: pl.Series) -> pl.Series:
    form, model = pl.col("form"), pl.col("model")
    # A Latin acronym may have a Cyrillic ending.
    spelt = pl.when(model.str.contains(r"^\P{Latin}*$") & model.str.contains(r"\p{Cyrillic}")).then(cyrillic(form))
    return pl.DataFrame({"form": forms, "model": models}).select(spelt.otherwise(form)).to_series()


def _guessed(paradigms: Paradigms, lemmas: pl.LazyFrame) -> pl.LazyFrame:
    """The paradigms that guessed words with such a lemma have."""
    lemma_ending = pl.col("lemma_ending")
    return (
        tails(lemmas.filter(_key.str.contains(_GUESSABLE)), LONGEST_SUFFIX + 2)
        .join(paradigms.lemma_guesses.lazy(), on="suffix")
        .select("key", "word_class", "paradigm", "weight", "size", stem=without(_key, lemma_ending))
        .filter(pl.col("stem").str.len_chars() >= SHORTEST_STEM)
    )
