import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import kendalltau
from sklearn.metrics import average_precision_score

import kolokat
from kolokat import InputError, UsageError
from kolokat.api.evaluating import compare_table, evaluate_table


@pytest.fixture(scope="module")
def corpus(text):
    return kolokat.read(texts=text, lang="en")


def gold(**labels):
    return pl.DataFrame({"term": [term.replace("_", " ") for term in labels], "label": list(labels.values())})


def test_the_german_table(shared):
    table = evaluate_table(shared / "data/tables/de-pp-verb.tsv", rounds=0).table
    found = {name: round(ap, 4) for name, ap in table["measure", "ap"].rows()}
    known = {"log-likelihood": 0.2891, "t-score": 0.2862, "pmi": 0.2102, "freq": 0.1880, "dice": 0.1341}
    assert known.items() <= found.items()
    assert table.filter(measure="log-likelihood")["max_f1"].round(4).item() == 0.3766


def test_neither_file_order_nor_workers_change_a_figure(counts):
    tables = [
        evaluate_table(frame, measure=["1", "freq"], workers=workers).table
        for frame, workers in ((counts.sort("label"), 1), (counts.sort("label", descending=True), 2))
    ]
    assert_frame_equal(*tables, check_exact=True)
    constant = tables[0].filter(measure="1").row(0, named=True)
    assert [constant["ap"], constant["p@10"]] == pytest.approx([(counts["label"] != "none").mean()] * 2)
    assert constant["p_value"] < 0.01
    assert constant["diff_low"] < constant["ap_diff"] < constant["diff_high"] < 0


@pytest.mark.parametrize("others", ["drop", "negative"])
def test_by_class(counts, others):
    table = evaluate_table(counts, measure="freq", others=others).table
    kept = counts.filter(pl.col("label") != "term") if others == "drop" else counts
    assert table["class"].to_list() == ["collocation", "name", "term"]
    assert table["ap"][1] == pytest.approx(average_precision_score(kept["label"] == "name", kept["f(ab)"]))


def test_figures_at_a_threshold(counts):
    line = evaluate_table(counts, measure="freq", threshold=20, beta=2).table.row(0, named=True)
    taken, positive = counts["f(ab)"] >= 20, counts["label"] != "none"
    p, r = (taken & positive).sum() / taken.sum(), (taken & positive).sum() / positive.sum()
    assert [line["precision"], line["recall"], line["f_beta"]] == pytest.approx([p, r, 5 * p * r / (4 * p + r)])
    nothing = evaluate_table(counts, measure="freq", threshold=99).table
    assert nothing["cut", "precision", "recall"].row(0) == (0, None, 0)


def test_a_list_makes_every_other_row_negative(corpus):
    rows = corpus.extract(n=2, measure="t-score")
    positive = rows["lemmas"].is_in(["solar panel", "wind turbine"])
    result = corpus.evaluate(["Solar Panels", "solar panel", "wind turbines"], n=2, measure="t-score")
    assert result.table["items", "positives", "missed"].row(0) == (len(rows), 2, 0)
    assert result.table["ap"][0] == pytest.approx(average_precision_score(positive, rows["t-score"]))


def test_missed_entries_are_listed_and_lower_recall(corpus):
    reasons = {
        "blue moon": "absent",
        "they went": "filter",
        "ice cream": "rare",
        "ice creams": "rare",
        "dioxide gas": "hidden",
        "carbon dioxide gas": "length",
    }
    result = corpus.evaluate(["wind turbine", *reasons], n=2, measure="pmi", cut=10_000)
    assert dict(result.left_out["term", "reason"].rows()) == reasons
    assert result.table["positives", "missed", "recall"].row(0) == (1, 4, 0.2)


def test_labels_score_just_their_items(corpus, caplog):
    labels = gold(wind_turbine="term", solar_panel="1", solar_panels="0", they_went="none", river_stone=None)
    negative = corpus.extract(n=2, measure="-pmi", top=1)["term"][0]
    result = corpus.evaluate(pl.concat([labels, gold(**{negative: "no"})]), measure="pmi")
    assert result.table["n", "items", "positives", "missed", "ap"].rows() == [("2", 2, 1, 0, 1.0)]
    assert result.left_out["reason"].to_list() == ["conflict", "conflict", "filter", "unlabelled"]
    assert "2 rows (2, 3) give variants of one phrase opposite labels" in caplog.text


def test_all_measures_that_apply(corpus):
    table = corpus.evaluate(["wind turbine", "carbon dioxide gas"], rounds=0).table
    names = {n: set(part["measure"]) for (n,), part in table.group_by("n")}
    assert {"ev2", "c-value"} <= names["2"]
    assert {"ev3", "g3(pmi)"} <= names["3"] - names["2"]
    assert names["all"] == names["2"] & names["3"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (gold(wind_turbine="none", solar_panel="frequent"), "no positives in rows 1-2"),
        (["blue moon"], r"no positives among the listed rows \(1 absent"),
        ([], "no entries"),
        (gold(wind_turbine="yes", solar_panel=None), "no negatives"),
    ],
)
def test_useless_gold(corpus, labels, message):
    with pytest.raises(InputError, match=message):
        corpus.evaluate(labels)


def test_a_term_with_two_sets_of_counts(counts):
    with pytest.raises(InputError, match="row 201: 'pair 0' stands above with other counts"):
        evaluate_table(pl.concat([counts, counts[:1].with_columns(pl.col("f(a)") + 1)]))


@pytest.mark.parametrize(
    "options", [{"at": 0}, {"beta": 0}, {"cut": 3, "threshold": 1}, {"classes": "nam"}, {"measure": "ev3"}]
)
def test_wrong_arguments(counts, options):
    with pytest.raises(UsageError):
        evaluate_table(counts, **options)


@pytest.mark.parametrize("match", ["lemma", "form", "overlap"])
def test_a_labelled_sample_comes_back_whole(corpus, match):
    sample = corpus.sample(size=20, seed=3, match=match)
    assert sample.filter(n=2).height == 20
    assert sample["example_1"].null_count() == 0
    assert sample.filter(n=2)[:5].equals(corpus.sample(size=5, seed=3, match=match).filter(n=2))
    assert not sample.equals(corpus.sample(size=20, seed=4, match=match))
    result = corpus.evaluate(sample.with_columns(label=pl.int_range(pl.len()) % 2), measure="pmi", match=match)
    assert result.left_out.is_empty()
    assert result.table.filter(n="all")["items"].item() == len(sample)


def test_the_measure_with_the_lower_ap_is_redundant(counts):
    measures = ["pmi", "pmi + f(ab) / 100", "freq"]
    scores = kolokat.score_table(counts, measures)
    table = compare_table(counts, measure=measures)
    assert table["tau"].to_list() == pytest.approx(
        [kendalltau(scores[a], scores[b])[0] for a, b in table["a", "b"].rows()]
    )
    assert table["redundant"].to_list() == ["pmi", None, None]
    assert compare_table(counts.drop("label"), measure=measures)["redundant"][0] == measures[1]


def test_preparations_are_joined_on_attested_forms(corpus):
    prepared = corpus.extract(n=2, measure="dice").explode("variants")
    raw = corpus.extract(n=2, measure="dice", match="form", filter="none")
    both = prepared.join(raw, left_on="variants", right_on="term")
    line = corpus.compare_preparations(n=2, measure="dice", gold=["they went", "wind turbine"]).row(0, named=True)
    assert (line["items"], line["rows_raw"], line["coverage"], line["coverage_raw"]) == (len(both), len(raw), 0.5, 1)
    assert line["tau"] == pytest.approx(kendalltau(both["dice"], both["dice_right"])[0])


def test_merely_frequent_items_that_count_as_negative_are_the_only_negatives(corpus):
    labels = gold(solar_panel="term", wind_turbine="frequent")
    assert corpus.evaluate(labels, n=2, measure="freq", others="negative").table["items"].to_list() == [2]
