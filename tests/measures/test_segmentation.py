from collections import Counter
from itertools import pairwise, product

import pytest
from brute import worlds
from hypothesis import assume, given
from hypothesis import strategies as st

import kolokat
from kolokat.cli.main import run

PLAIN = {"min_freq": 1, "filter": "none"}
thresholds = st.sampled_from([0, 0.1, 0.2, 0.25, 0.4, 0.5, 1])


def dice_of_pairs(world, match):
    """Each pair's frequency and Dice. Under `lemma`, a pair whose best rows tie has no one value."""
    if match != "lemma":
        keys = {pair: (pair, world.count(match, pair, (0, 1))) for _, pair in world.places(2)}
    else:
        world = type(world)(world.documents, world.lexicon, None)
        rows = world.rows(match, 2, lambda forms, best: assume(len(best) == 1) and best[0])
        keys = {pair: (key, len(places)) for key, places in rows.items() for _, pair in places}
    return {
        pair: (freq, 2 * freq / (world.count(match, key, (0,)) + world.count(match, key[1:], (0,))))
        for pair, (key, freq) in keys.items()
    }


def brute_segments(world, match, threshold, min_count=1):
    """For each document and segment, its stretches of joined words."""
    pairs, documents = dice_of_pairs(world, match), []
    for document in world.documents:
        documents.append([])
        for segment in document:
            units = [segment[:1]]
            for before, word in pairwise(segment):
                freq, dice = pairs[before.lower(), word.lower()]
                units[-1].append(word) if dice > threshold and freq >= min_count else units.append([word])
            documents[-1].append(units)
    return documents


def arising(documents):
    return Counter(" ".join(unit).lower() for d in documents for segment in d for unit in segment if len(unit) > 1)


def rows(table):
    return dict(table.select("term", "freq").iter_rows())


@pytest.mark.parametrize("match", ["form", "overlap", "lemma"])
@given(worlds, thresholds)
def test_units_and_joined_text_follow_the_definition(match, world, threshold):
    corpus, documents = world.read(), brute_segments(world, match, threshold)
    table, expected = corpus.segment(match=match, threshold=threshold, **PLAIN), arising(documents)
    assert sorted(variant.lower() for variants in table["variants"] for variant in variants) == sorted(expected)
    assert table["freq"].to_list() == [sum(expected[v.lower()] for v in variants) for variants in table["variants"]]
    assert table["freq"].is_sorted(descending=True)
    assert match == "lemma" or len(table) == len(expected)
    texts = ["; ".join(" ".join(map("_".join, segment)) for segment in document) for document in documents]
    assert corpus.join(match=match, threshold=threshold, **PLAIN) == texts
    assert corpus.join_tokens(match=match, threshold=threshold, **PLAIN) == [
        t.replace(";", " ;").split() for t in texts
    ]


@given(worlds, thresholds, st.integers(1, 3))
def test_a_filter_keeps_the_longest_parts_that_pass(world, threshold, min_count):
    expected = Counter()
    for unit, count in arising(brute_segments(world, "form", threshold, min_count)).items():
        words = unit.split()
        free = set(range(len(words)))
        for n, start in product(range(len(words), 1, -1), range(len(words))):
            if free >= (span := set(range(start, start + n))) and world.passes(words[start : start + n]):
                free -= span
                expected[" ".join(words[start : start + n])] += count
    table = world.read().segment(match="form", threshold=threshold, min_freq=min_count, **world.filter)
    assert {term.lower(): freq for term, freq in rows(table).items()} == {
        u: f for u, f in expected.items() if f >= min_count
    }


def test_defaults_on_a_short_document():
    text = (
        "The central bank surprised gloomy traders. Analysts in the United States blame the central bank. "
        "Central banks rarely hurry in the United States."
    )
    table = kolokat.read(texts=text, lang="en").segment()
    assert rows(table) == {"central bank": 3, "United States": 2}
    assert table["variants"][0].to_list() == ["central bank", "central banks"]


def test_croatian_inflections_make_one_row():
    text = "Europska unija raste. Ušli su u Europsku uniju. Europska unija odlučuje."
    assert rows(kolokat.read(texts=text, lang="hr").segment()) == {"Europska unija": 3}


@pytest.mark.parametrize("n", [9, 60, 61, 200_000])
def test_units_have_any_length(n):
    corpus = kolokat.read(texts="ha " * n, lang="none")
    assert corpus.segment(**PLAIN).select("n", "freq").rows() == [(n, 1)]
    assert corpus.join(**PLAIN) == ["_".join(["ha"] * n) + " "]


def test_shards_and_order_change_nothing(monkeypatch):
    texts = ["Red wine, red wines. " * 9 + "Blue moon. " * 4, "", "blue Moon. red wine; " * 7]
    whole = kolokat.read(texts=texts, lang="en")
    monkeypatch.setattr("kolokat.corpus.building.SHARD_BYTES", 40)
    parted = kolokat.read(texts=texts[::-1], lang="en")
    assert whole.segment()["freq"].to_list() == [25, 11]
    assert parted.segment().equals(whole.segment())
    assert parted.join()[::-1] == whole.join()
    assert parted.join_tokens()[::-1] == whole.join_tokens()


@pytest.mark.parametrize("text", ["", "?!", "word", "of the. of the."])
def test_an_empty_result_says_why(text, tmp_path, capsys):
    (path := tmp_path / "a.txt").write_text(text)
    assert run(["segment", str(path), "--lang", "en"]) == 0
    out, err = capsys.readouterr()
    assert out == "term\tn\tfreq\tvariants\tdice\n"
    assert "no units" in err
    assert run(["segment", str(path), "--lang", "en", "--join"]) == 0
    assert capsys.readouterr().out == text


@pytest.mark.parametrize("options", [{"threshold": 10}, {"threshold": float("nan")}, {"min_freq": 0}, {"n": 2}])
def test_wrong_options_are_refused(options):
    with pytest.raises(kolokat.UsageError):
        kolokat.read(texts="a b", lang="none").segment(**options)


def test_units_are_cited_as_rows_are():
    corpus = kolokat.read(texts=["Novčanom kaznom, pa novčanom kaznom, bez novčane kazne."], lang="hr")
    [(term, freq, variants)] = corpus.segment()["term", "freq", "variants"].rows()
    assert (term, freq, variants) == ("novčana kazna", 3, ["novčanom kaznom", "novčane kazne"])
    assert corpus.extract(n=2)["term"].to_list() == [term]
    assert corpus.segment(match="form")["term"].to_list() == ["novčanom kaznom"]
