"""Agreement follows each language's declared cases, numbers and genders."""

from itertools import product
from math import prod

import polars as pl
import pytest

import kolokat
from kolokat.language.agreement import MAX_COMBINATIONS, AgreementBits
from kolokat.language.readings import CASES, Features
from kolokat.language.registry import languages, profile

NO_READINGS = pl.DataFrame(schema=dict.fromkeys(["tag", "governs", "number", "gender"], pl.String))


def patterns(tmp_path, lang, adjective, noun, pattern="A ~N"):
    lines = [f"1\taa\taa\tADJ\t_\t{adjective}\t2\tamod\t_\t_", f"2\tbb\tbb\tNOUN\t_\t{noun}\t0\troot\t_\t_"]
    (tmp_path / "a.conllu").write_text("\n".join(lines) + "\n\n", encoding="utf-8")
    corpus = kolokat.read(tmp_path / "a.conllu", lang=lang)
    return corpus.extract(n=2, min_freq=1, match="form", pattern=pattern)["pattern"].to_list()


@pytest.mark.parametrize(
    ("lang", "adjective", "noun", "found"),
    [
        ("fi", "Case=Ine|Number=Sing", "Case=Ine|Number=Sing", ["Aine Nine"]),
        ("fi", "Case=Ine|Number=Sing", "Case=Ela|Number=Sing", []),
        ("none", "Case=Erg", "Case=Abs", []),
        ("none", "Number=Sing", "Case=Abs", ["A Nabs"]),
        ("sl", "Case=Gen|Number=Dual", "Case=Gen|Number=Plur", []),
        ("cs", "Case=Ins|Number=Dual", "Case=Ins|Number=Plur", ["Ai Ni"]),
        ("cs", "Animacy=Anim|Gender=Masc|Number=Plur", "Animacy=Inan|Gender=Masc|Number=Plur", []),
        ("cs", "Gender=Masc|Number=Plur", "Animacy=Inan|Gender=Masc|Number=Plur", ["A N"]),
        ("hr", "Animacy=Anim|Gender=Masc|Number=Plur", "Animacy=Inan|Gender=Masc|Number=Plur", ["A N"]),
        ("sv", "Gender=Com", "Gender=Neut", []),
    ],
)
def test_tagged_words_agree_only_in_the_same_values(tmp_path, lang, adjective, noun, found):
    assert patterns(tmp_path, lang, adjective, noun) == found


@pytest.mark.parametrize(("pattern", "found"), [("A Nabl", ["A Nabl"]), ("A N:plural", ["A Nabl"]), ("A Na", [])])
def test_patterns_name_any_case(tmp_path, pattern, found):
    assert patterns(tmp_path, "la", "_", "Case=Abl|Number=Dual", pattern) == found


def test_each_declared_combination_has_a_bit_of_its_own():
    for code in languages():
        values = [each or [None] for each in profile(code).features]
        assert prod(map(len, values)) <= MAX_COMBINATIONS
        agreement = AgreementBits(profile(code).features, NO_READINGS)
        bits = [agreement.bits(case=case, number=number, gender=gender) for case, number, gender in product(*values)]
        assert sorted(bits) == [1 << n for n in range(len(bits))]


def test_too_many_combinations_give_up_gender_aloud(caplog):
    agreement = AgreementBits(Features(tuple(CASES)[:20], ("s", "p"), ("m", "f")), NO_READINGS)
    assert agreement.bits(gender="m") == agreement.bits(gender="f")
    assert not agreement.bits(number="s") & agreement.bits(number="p")
    assert "gender is not checked" in caplog.text
