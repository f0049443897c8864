from itertools import combinations
from statistics import fmean

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from kolokat import InputError, UsageError
from kolokat.api.evaluating import agree
from kolokat.evaluation.annotators import choose_annotators

PAIRS = list(combinations("ABCDEF", 2))


def labelled(labels):
    cells = [None if label == "-" else label for label in labels.split()]
    return pl.DataFrame({"term": [f"item {k}" for k in range(len(cells))], "label": pl.Series(cells, dtype=pl.String)})


@pytest.mark.parametrize(
    ("kappas", "group"),
    [
        (".62 .53 .61 .52 .63 .56 .73 .50 .64 .55 .54 .58 .50 .65 .59", "ABDF"),
        (".31 .29 .27 .29 .34 .64 .64 .48 .53 .73 .52 .41 .50 .49 .35", "BCD"),
        (".10 .22 .19 .20 .23 .10 .09 .04 .22 .19 .29 .23 .12 .23 .29", ""),
    ],
)
def test_the_choices_on_the_tables_of_2009(kappas, group):
    assert "".join(choose_annotators(dict(zip(PAIRS, map(float, kappas.split()), strict=True)))) == group


@given(st.lists(st.sampled_from([0.1, 0.6, 0.7, 0.95]), min_size=15, max_size=15))
def test_the_choice_is_the_best_of_all_groups(values):
    kappa = dict(zip(PAIRS, values, strict=True))

    def merit(group):
        inside = [kappa[pair] for pair in combinations(group, 2)]
        return (len(group), fmean(inside)) if inside and min(inside) >= 0.6 else (0, 0)

    groups = [group for size in range(7) for group in combinations("ABCDEF", size)]
    assert merit(choose_annotators(kappa)) == max(map(merit, groups))


def test_the_compound_judges(shared):
    agreement = agree(*sorted((shared / "data/tables/compound-judges").glob("*.tsv")))
    assert agreement.kappa["kappa"][:6].round(4).to_list() == [0.6182, 0.5767, 0.7895, 0.5406, 0.6205, 0.6031]
    assert agreement.chosen == ("judge1", "judge2", "judge4")


def test_kappa_overall_and_by_class():
    a, b = "name term none frequent none idiom name none", "term term none none name idiom name frequent"
    kappa = dict(agree(labelled(a), labelled(b)).kappa["class", "kappa"].rows())
    assert list(kappa) == ["collocation", "idiom", "name", "term", "frequent"]
    for name, found in kappa.items():
        positive = {"name", "term", "idiom"} if name == "collocation" else {name}
        assert found == pytest.approx(cohen_kappa_score(*([x in positive for x in y.split()] for y in (a, b))))


def test_unlabelled_items_are_never_negative(caplog):
    agreement = agree({"a": labelled("1 0 - 1 0"), "b": labelled("yes NO none Yes")}, min_positives=1)
    assert agreement.kappa["items", "kappa"].row(0) == (3, 1.0)
    assert agreement.unlabelled["term"].to_list() == ["item 2", "item 4"]
    assert agreement.gold.rows() == [("item 0", "yes"), ("item 1", "none"), ("item 3", "yes")]
    assert agreement.counts["unlabelled"].to_list() == [1, 1]
    assert "no label in 1 row (3)" in caplog.text


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, {0: "term", 1: "name", 2: "none"}),
        ({"others": "negative"}, {0: "term", 1: "name", 2: "none", 3: "none"}),
        ({"classes": "name"}, {1: "name", 2: "none"}),
        ({"classes": "name,frequent"}, {1: "name", 2: "none", 3: "frequent"}),
    ],
)
def test_the_gold_set(options, labels):
    files = [
        labelled(f"{first} name none frequent {last}") for first, last in [("name", "none"), *[("term", "idiom")] * 2]
    ]
    agreement = agree(files, min_kappa=0, min_positives=1, **options)
    assert agreement.gold.rows() == [(f"item {k}", label) for k, label in labels.items()]
    assert agreement.disagreements["term"].to_list() == ["item 0", "item 4"]


@pytest.mark.parametrize(
    ("other", "why"), [("1 0 1 0", "no pair of annotators"), ("1 1 0 0", "only 2 positives"), ("- - - - 1", "share")]
)
def test_says_why_there_is_no_gold_set(other, why):
    agreement = agree(labelled("1 1 0 0"), labelled(other))
    assert agreement.gold is None
    assert why in agreement.verdict


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term\tlabel\nred wine\tidiom\n\nblue moon\tidoim\n", "row 4: the label 'idoim' is not known"),
        ("term\tlabel\nred wine\t1\nRed  Wine\t0\n", "row 3: 'Red  Wine' is labelled none, but yes in row 2"),
        ("term\tlabel\nred wine\t\n", "has no labels"),
        ("term\tlabel\nred wine\t1\n\t0\n", "row 3: a label without a term"),
        ("term\tverdict\nred wine\tyes\nblue moon\tno\n", "'verdict' seems to hold labels"),
    ],
)
def test_bad_files(text, message):
    with pytest.raises(InputError, match=message):
        agree(("a.tsv", text.encode()), labelled("1 0"))


def test_a_file_cannot_agree_with_itself():
    with pytest.raises(UsageError, match="given twice"):
        agree("a.tsv", "./a.tsv")


@pytest.mark.parametrize("second", ["1 0 1 0 1 0 1 0 1 0 1 0", "0 1 0 1 0 1 0 1 0 1 1 0"])
def test_a_latecomer_neither_joins_nor_displaces_a_pair(second):
    """The third agrees wholly with the first on twelve items, and with the second too, or not at all."""
    files = {"a": labelled("1 0 " * 106), "b": labelled(f"{second} 0 1 " + "1 0 " * 99), "c": labelled("1 0 " * 6)}
    agreement = agree(files)
    assert (agreement.chosen, agreement.gold.rows()) == (("a", "b"), agree(files["a"], files["b"]).gold.rows())
    assert "not counted, for too few shared items: c" in agreement.verdict


def test_a_few_items_make_no_gold_set_beside_many_that_are_disputed():
    files = {"a": labelled("1 0 " * 100), "b": labelled("1 1 0 0 " * 50), "c": labelled("1 0 " * 12)}
    assert "the best, a and b" in agree(files).verdict


def test_a_group_shares_its_items_as_a_whole():
    """Each item has two of three annotators, so the three have none in common."""
    parts = {"a": (1, 1, 0), "b": (1, 0, 1), "c": (0, 1, 1)}
    files = {name: labelled("".join(("1 0 " if has else "- - ") * 30 for has in part)) for name, part in parts.items()}
    agreement = agree(files)
    assert (len(agreement.chosen), len(agreement.gold)) == (2, 60)


def test_a_gold_set_needs_negatives():
    """Without one it would pass for a complete list of positives."""
    files = [labelled("term frequent " * 10)] * 2
    assert (agree(files).gold, agree(files).message.code) == (None, "evaluation.no-negatives")
    assert len(agree(files, others="negative").gold) == 20


def test_any_name_is_only_a_name():
    names = ["^A.*$", "*", "Horvat, Ana", "label", "^.*$", "0"]
    agreement = agree(dict.fromkeys(names, labelled("1 0 " * 10)) | {names[0]: labelled("0 - " + "1 0 " * 9)})
    assert list(agreement.chosen) == agreement.counts["annotator"].to_list() == names
    assert agreement.disagreements.columns == agreement.unlabelled.columns == ["term", *names]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("10-"), min_size=1, max_size=49).filter(lambda labels: set(labels) != {"-"}))
def test_whatever_a_beginner_labels_the_gold_set_stays(labels):
    pair = {"a": labelled("1 0 " * 50), "b": labelled("0 1 " * 3 + "1 0 " * 47)}
    assert agree(pair | {"c": labelled(" ".join(labels))}).gold.equals(agree(pair).gold)
