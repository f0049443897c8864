import _thread
import csv
import io
import subprocess
import sys
from dataclasses import fields

import numpy as np
import polars as pl
import pytest
from evolution.made_labels import QUICK, table

import kolokat
from kolokat.api.evolving import evolve_table, plan
from kolokat.cli.evolving import _PARAMETERS
from kolokat.cli.main import run
from kolokat.errors import InputError, UsageError
from kolokat.evaluation.labelled import from_counts
from kolokat.evaluation.metrics import average_precision
from kolokat.evolution.pareto import Pareto
from kolokat.evolution.plan import STRATEGIES
from kolokat.measures.builtin import MEASURES

TABLE = table()
ENDLESS = {"generations": 10**6, "patience": 10**6}


def evolve(frame=TABLE, **options):
    return evolve_table(frame, **{"workers": 1, "parameters": QUICK, **options})


@pytest.fixture(scope="module")
def evolution():
    return evolve()


@pytest.fixture
def counts(tmp_path):
    TABLE.write_csv(tmp_path / "counts.csv")
    return str(tmp_path / "counts.csv")


def test_a_real_gain_is_reported(evolution):
    pairs = evolution.lengths[2]
    assert pairs.better
    assert pairs.builtin_ap.high < pairs.ap.low <= pairs.ap.value <= pairs.ap.high <= 1
    assert pairs.ap.value == pytest.approx(pairs.folds["ap"].mean())
    assert pairs.gain.value == pytest.approx(pairs.ap.value - pairs.builtin_ap.value)


def test_the_file_gives_the_same_scores(evolution, tmp_path):
    evolution.save(tmp_path / "formula.txt")
    scores = kolokat.score_table(TABLE, [tmp_path / "formula.txt", evolution.measure])
    pairs = evolution.lengths[2]
    assert scores[:, -2].equals(scores["evolved"])
    trained = pairs.front.filter(formula=pairs.formula)["training_ap"].item()
    assert average_precision(scores["evolved"].to_numpy(), TABLE["label"].to_numpy() == 1) == trained


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_give_no_gain(seed):
    assert "no better" in evolve(TABLE.with_columns(pl.col("label").shuffle(seed)), seed=seed).verdicts[0]


def test_neither_workers_nor_the_order_of_rows_change_the_result(evolution):
    assert evolve(TABLE.reverse(), workers=2).table.equals(evolution.table)
    assert not evolve(seed=1).table.equals(evolution.table)


def test_an_unguarded_script_runs_once(counts, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from kolokat.api.evolving import evolve_table\nprint('start')\n"
        f"print(evolve_table({counts!r}, workers=2, parameters={QUICK}).complete)"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["start", "True"], "")


def test_no_search_sees_its_test_items_or_their_group(monkeypatch):
    seen, search = [], Pareto.search

    def spy(self, examples, **options):
        seen.append(set(examples.f((1,))))
        return search(self, examples, **options)

    monkeypatch.setattr(Pareto, "search", spy)
    # The second word's frequency gives the word away.
    evolve(TABLE.with_columns((pl.row_index() % 40 + 100).alias("f(b)")), group_by="b", parameters={"generations": 1})
    everything, *training = seen
    assert sorted(word for part in training for word in everything - part) == list(range(100, 140))


def test_variants_stay_in_one_fold():
    from kolokat.candidates.settings import Settings
    from kolokat.evaluation.labelled import from_corpus

    nouns = ["car", "house", "tree", "book", "river", "table", "garden", "window", "horse", "letter"]
    corpus = kolokat.read([" ".join(f"red {x}. red {x}s. big {x}. big {x}s." for x in nouns)], lang="en")
    settings = Settings.of(n=2, min_freq=1, match="form")
    labelled = from_corpus(corpus._view, settings, [f"red {x}{end}" for x in nouns for end in ("", "s")])
    (split,) = plan()[0]._splits(labelled)
    assert len(set(zip(labelled.lengths[0].terms.str.strip_suffix("s"), split.fold, strict=True))) == 20


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("how", ["time_limit", "stop", "ctrl-c"])
def test_stopping_keeps_the_best_so_far(how, workers):
    calls = []

    def progress(stage, done, total):
        calls.append(stage)
        if how == "ctrl-c" and len(calls) == 4:
            _thread.interrupt_main()

    options = {"time_limit": {"time_limit": 0.3}, "stop": {"stop": lambda: len(calls) > 3}}.get(how, {})
    stopped = evolve(parameters=ENDLESS, progress=progress, workers=workers, **options)
    assert not stopped.complete
    assert stopped.lengths[2].ap.value > TABLE["label"].mean()


def test_each_length_gets_a_formula_unless_it_has_too_few_labels(caplog):
    both = evolve(pl.concat([TABLE, table(n=3)], how="diagonal"))
    assert [line[:6] for line in both.formula.splitlines()] == ["n = 2:", "n = 3:"]
    assert list(evolve(pl.concat([TABLE, table(8, n=3)], how="diagonal")).lengths) == [2]
    assert "n = 3" in caplog.text


def test_a_leaf_is_used_and_has_to_be_beaten():
    kolokat.register("middling", lambda f, f1, f2, words: -abs(np.log(f1) - 6))
    try:
        pairs = evolve(leaves="middling", workers=2).lengths[2]
    finally:
        del MEASURES["middling"]
    assert pairs.builtin == "middling"
    assert "middling" in "".join(pairs.front["formula"])


def test_counts_of_zero_and_a_table_without_n():
    odd = TABLE.drop("N", "tags").with_columns(pl.col("f(ab)") * (pl.row_index() % 9 > 0))
    for strategy, parameters in (("pareto", QUICK), ("classic", {"patience": 200})):
        evolved = evolve(odd, strategy=strategy, parameters=parameters)
        assert kolokat.score_table(odd, evolved.measure)["evolved"].null_count() == 0


def test_items_that_are_all_alike():
    alike = TABLE.with_columns(**{"f(a)": 50, "f(b)": 50, "f(ab)": 5}).drop("tags")
    assert evolve(alike).lengths[2].gain.value == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "clasic"}, "did you mean 'classic'"),
        ({"parameters": {"eta": 0.1}}, "use --strategy classic"),
        ({"strategy": "classic", "parameters": {"crossover": 2}}, "crossover: got 2"),
        ({"folds": 1}, "folds: got 1"),
        ({"time_limit": float("nan")}, "time-limit"),
        ({"group_by": "c"}, "no item has a word c"),
        ({"leaves": "pmi + 1"}, "is a formula"),
        ({"leaves": "ev3"}, "covers none"),
        ({"seeds": 1}, "did you mean 'seed'"),
    ],
)
def test_wrong_calls(options, message):
    with pytest.raises(UsageError, match=message):
        evolve(**options)


def test_too_few_labels():
    with pytest.raises(InputError, match="label more items"):
        evolve(TABLE[:8])


def test_the_command(counts, tmp_path, capsys):
    formula, report = str(tmp_path / "formula.txt"), tmp_path / "report.html"
    options = ["--workers", "1", "--generations", "15", "-o", formula, "--report", str(report)]
    assert run(["evolve", "--counts", counts, *options]) == 0
    out, err = capsys.readouterr()
    (line,) = csv.DictReader(io.StringIO(out), delimiter="\t")
    assert (line["verdict"], "better than" in err, report.read_text().count("<svg")) == ("better", True, 2)
    assert run(["score", "--counts", counts, "--measure", formula, "--measure", line["formula"]]) == 0
    scores = pl.read_csv(capsys.readouterr().out.encode(), separator="\t")
    assert scores[:, -1].equals(scores[:, -2])


def test_the_command_never_overwrites_its_input(counts):
    assert run(["evolve", "--counts", counts, "-o", counts]) == 2
    assert len(from_counts(counts).lengths[0]) == len(TABLE)


def test_the_help_has_every_parameter_and_its_default():
    for strategy in STRATEGIES.values():
        for field in fields(strategy):
            assert field.name == "log_odds" or str(field.default) in _PARAMETERS[field.name][1]


def test_german_pp_verb_pairs(shared):
    pairs = evolve(shared / "data/tables/de-pp-verb.tsv", parameters={"generations": 60}).lengths[2]
    assert pairs.ap.value >= 0.52
    assert pairs.folds["nodes"].max() <= 40


def test_one_file_scores_each_length_by_its_own_formula(evolution, tmp_path):
    mixed = pl.concat([TABLE, table(n=3)], how="diagonal")
    both = evolve(mixed)
    both.save(tmp_path / "formula.txt")
    scores = kolokat.score_table(mixed, tmp_path / "formula.txt")[:, -1].to_list()
    apart = [kolokat.score_table(table(n=n), both.lengths[n].formula)[:, -1].to_list() for n in (2, 3)]
    assert scores == apart[0] + apart[1]
    assert kolokat.score_table(mixed, evolution.measure)["evolved"].null_count() == len(table(n=3))


@pytest.mark.parametrize("formula", ["n = 2: pmi n = 2: dice", "n = 9: pmi", "pmi n = 3: dice", "n = 2:"])
def test_faulty_lengths(formula):
    with pytest.raises(UsageError, match="column"):
        kolokat.score_table(TABLE, formula)
