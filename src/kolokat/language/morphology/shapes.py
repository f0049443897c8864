"""Split numbers, acronyms and hyphenated words into what the lemma keeps and what is looked up.

The lexicon has placeholders: "0" for a number, "0." for an ordinal, "0-ih" for an ordinal with its ending, "^" for
an acronym, and "-a" or "-ov" for what follows an acronym.
"""

import polars as pl

from kolokat.language.morphology.paradigms import Rules

ACRONYM = "^"
_ROMAN = "(X{1,3}(IX|IV|V?I{0,3})|IX|IV|V?I{1,3}|V)"
_NUMBER = r"^\d+([.,:/-]\d+)*(-t?ak)?$"
_ORDINAL = rf"^(\d+([.,/-]+\d+)*\.|{_ROMAN}\.|II|III|IV|VII|VIII|IX|X[IVX]+)$"
# An initial, or a code such as A1, BiH or COVID-19.
_CODE = r"^\p{Lu}\.$|\p{Lu}.*\d$|^\d+\p{Lu}+$|^\p{Lu}{1,2}\p{Ll}\p{Lu}{1,2}$"


def shaped(words: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Split each `spelling` into a `head`, which its lemma keeps, and the `rest`, which is looked up."""
    spelling = pl.col("spelling")
    last = spelling.str.extract("([^-]*)$")
    first = spelling.str.strip_suffix(last)
    whole = {_NUMBER: "0", _ORDINAL: "0.", _CODE: ACRONYM}

    def split(head: pl.Expr, rest: pl.Expr) -> pl.Expr:
        return pl.struct(head=head, rest=rest)

    splits = [
        *((pattern, split(spelling, pl.lit(rest))) for pattern, rest in whole.items()),
        (rules.inflected_ordinal, split(first.str.head(-1), "0-" + last)),
        (rules.inflected_acronym, split(first.str.head(-1), "-" + last)),
        # Only a name or an acronym keeps its capital in a compound: Herceg-Bosna, TV-program.
        (r"^\p{Lu}\p{Ll}.*-\p{Ll}[^-]*$", split(first.str.to_lowercase(), last)),
    ]
    parts = pl.coalesce(
        *(pl.when(spelling.str.contains(pattern)).then(to) for pattern, to in splits), split(first, last)
    )
    plain = words.select(spelling.str.contains(r"^\p{L}\p{Ll}*$")).to_series()
    return pl.concat(
        [
            words.filter(plain).with_columns(head=pl.lit(""), rest=spelling),
            words.filter(~plain).with_columns(parts.struct.unnest()),
        ]
    )
