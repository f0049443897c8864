import logging
import re
from collections import Counter
from unittest.mock import patch

import polars as pl
import pytest
from brute import matches, worlds
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import kolokat
from kolokat.corpus import building, token_index
from kolokat.counting import search
from kolokat.evidence import concordance

COLUMNS = ["document", "start", "end", "left", "match", "right"]
pieces = ["tea", "Tea", "green", "čaj", "a", "zz", "𝒳y", "cafe\u0301"]
separators = [" ", " ", " ", ", ", ". ", "\n", "\r\n", "\n\n", "  ", "; “", "!” ", " 🍵 "]
texts = st.lists(st.tuples(st.sampled_from(["", *pieces]), st.sampled_from(separators)), max_size=25).map(
    lambda tokens: "".join(word + separator for word, separator in tokens)
)


def read(documents, shard_bytes=1000, **options):
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        return kolokat.read(texts=documents, **{"lang": "none"} | options)


def tidy(text):
    return re.sub(r"\s+", " ", text)


@settings(max_examples=40)
@given(worlds, matches, st.integers(1, 60), st.integers(1, 3), st.sampled_from([0, 16]))
def test_lines_are_the_rows_occurrences(world, match, shard_bytes, min_count, few):
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        corpus = world.read(workers=1)
    options = {"n": (1, 3), "match": match, "min_freq": min_count, "keep_nested": True, **world.filter}
    rows = corpus.extract(measure="freq", columns="term,key,freq,docs,variants", **options)
    assert rows["key"].is_unique().all()
    for row in rows.gather_every(len(rows) // 6 + 1).to_dicts():
        with patch.object(search, "_FEW", few):
            lines = corpus.concordance(row["term"], **options)
        assert_frame_equal(corpus.concordance(key=row["key"], **options), lines)
        assert len(lines) == row["freq"]
        assert lines["document"].n_unique() == row["docs"]
        assert set(lines["match"].str.to_lowercase()) == {text.lower() for text in row["variants"]}


tagged = st.tuples(
    st.sampled_from(["ka", "Ka", "lo", ","]), st.sampled_from(["aa", "bb"]), st.sampled_from(["NOUN", "VERB"])
)


@settings(max_examples=25)
@given(st.lists(st.lists(tagged, min_size=1, max_size=7), min_size=1, max_size=6), matches, st.integers(1, 60))
def test_tagged_input_has_a_concordance_for_each_row(tmp_path_factory, sentences, match, shard_bytes):
    path = tmp_path_factory.mktemp("tagged") / "text.conllu"
    lines = [
        "".join(f"{at}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t_\n" for at, (form, lemma, tag) in enumerate(words, 1))
        for words in sentences
    ]
    path.write_text("\n".join(lines) + "\n")
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        corpus = kolokat.read(path, lang="none", workers=1)
    options = {"n": 2, "match": match, "min_freq": 1, "keep_nested": True, "pattern": "(N|V) N"}
    rows = corpus.extract(measure="freq", **options)
    for term in set(rows["term"].str.to_lowercase()):
        own = rows["variants"].list.eval(pl.element().str.to_lowercase()).list.contains(term)
        expected = rows.filter(own if match == "lemma" else pl.col("term").str.to_lowercase() == term)
        found = [len(corpus.concordance(term, row=at + 1, **options)) for at in range(len(expected))]
        assert found == sorted(expected["freq"], reverse=True)
        if match == "lemma":
            found = [len(corpus.concordance(term, lemmas=lemmas, **options)) for lemmas in expected["lemmas"]]
            assert found == expected["freq"].to_list()


@settings(max_examples=30)
@given(st.lists(texts, min_size=1, max_size=4), st.integers(1, 40), st.integers(0, 30), st.sampled_from([0, 4096]))
def test_offsets_and_contexts_fit_the_text(documents, shard_bytes, width, skip):
    corpus = read(documents, shard_bytes)
    with patch.object(token_index, "_SKIP", skip), patch.object(concordance, "_BLOCK_WORDS", 50):
        lines = corpus.concordance("tea", width=width, match="form", filter="none")
    expected = [
        (name, found.start(), found.end(), tidy(text[: found.start()]).lstrip(), tidy(text[found.end() :]).rstrip())
        for name, text in zip(corpus.documents, documents, strict=True)
        for found in re.finditer("[Tt]ea", text)
    ]
    assert lines["document", "start", "end"].rows() == [line[:3] for line in expected]
    for (*_, before, after), (left, right) in zip(expected, lines["left", "right"].rows(), strict=True):
        assert len(left) <= width >= len(right)
        assert before.endswith(left)
        assert after.startswith(right)
        assert left == before if len(before) <= width else len(left) >= width - 7
        assert right == after if len(after) <= width else len(right) >= width - 7


@settings(max_examples=30)
@given(
    st.lists(texts, min_size=1, max_size=4), st.integers(1, 40), st.sampled_from(["left", "right"]), st.integers(0, 5)
)
def test_sorted_pages(documents, shard_bytes, side, offset):
    corpus, order = read(documents, shard_bytes), ["a", "cafe", "čaj", "green", "tea", "zz", "𝒳y"]

    def key(line):
        words = re.findall(r"\w+", line[side].lower())
        return [order.index(word) for word in (words[::-1] if side == "left" else words)[: concordance.SORT_DEPTH]]

    expected = sorted(read(documents).concordance("tea", width=400).to_dicts(), key=key)
    assert corpus.concordance("tea", width=400, sort=side).to_dicts() == expected
    assert corpus.concordance("tea", width=400, sort=side, offset=offset, top=2).to_dicts() == expected[offset:][:2]


def test_composed_and_combining_accents():
    text = "Un café noir. Un cafe\u0301\nno\u00adir."
    lines = read([text]).concordance("CAFÉ NOIR", match="form", filter="none")
    assert [text[start:end] for start, end in lines["start", "end"].rows()] == ["café noir", "cafe\u0301\nno\u00adir"]
    assert lines["match"].to_list() == ["café noir", "cafe\u0301 no\u00adir"]


def test_a_hit_at_the_second_word_has_its_left_context():
    lines = read(["Cats sleep", "“Hot green tea, green teas", "dogs bark"], lang="en").concordance("green teas")
    assert lines.columns == COLUMNS
    assert lines.drop("document").rows() == [
        (5, 14, "“Hot ", "green tea", ", green teas"),
        (16, 26, "“Hot green tea, ", "green teas", ""),
    ]


def test_one_long_line():
    lines = read(["Green tea helps. " * 70_000], 1 << 18, lang="en").concordance("green tea", width=10)
    assert lines["start"].to_list() == list(range(0, 17 * 70_000, 17))


def test_an_inflection_that_the_corpus_lacks():
    corpus = read(["Nema ugovora o radu. Ugovorom o radu sve je rečeno."], lang="hr")
    assert corpus.concordance("ugovor o radu")["match"].to_list() == ["ugovora o radu", "Ugovorom o radu"]


def test_a_single_word_in_all_its_forms():
    corpus = read(["They run. She ran a long run. He runs, of course."], lang="en")
    assert Counter(corpus.concordance("run")["match"]) == {"run": 2, "ran": 1, "runs": 1}
    assert len(corpus.concordance("run", match="form")) == 2
    assert len(corpus.concordance("of")) == len(corpus.concordance("of course")) == 1


def test_a_rows_term_wins_over_another_rows_variant():
    rows = [("kos", "kos", "Nn"), ("kosa", "kos", "Ng"), ("kosa", "kosa", "Nn"), ("kose", "kosa", "Ng")]
    lexicon = pl.DataFrame([*rows, ("trave", "trava", "Ng")], schema=["form", "lemma", "tag"], orient="row")
    lexicon = lexicon.with_columns(number=pl.lit("s"), gender=pl.lit("f"))
    corpus = read(["kos trave. " * 3 + "kosa trave. " + "kose trave. " * 2], lexicon=lexicon)
    assert dict(corpus.extract(filter="none")["term", "freq"].rows()) == {"kos trave": 4, "kosa trave": 2}
    assert corpus.score(["kosa trave"], filter="none")["freq"].item() == 2
    assert corpus.concordance("kosa trave", filter="none")["match"].to_list() == ["kose trave"] * 2
    assert len(corpus.concordance("kosa trave", filter="none", row=1)) == 4


def test_an_index_drops_its_tables_for_another_lexicon(tmp_path):
    place = tmp_path / "tea.kolokat"
    stored = kolokat.index(texts=["green tea. green teas. green cha."], output=place, lang="en")
    assert stored.concordance("green tea")["match"].to_list() == ["green tea", "green teas"]
    lexicon = pl.DataFrame({"form": ["green", "tea", "cha"], "lemma": ["green", "tea", "tea"], "tag": ["A", "N", "N"]})
    assert kolokat.read(place, lexicon=lexicon).concordance("green tea")["match"].to_list() == [
        "green tea",
        "green cha",
    ]
    assert stored.collocates("tea")["collocate"].to_list() == ["green"]
    assert kolokat.read(place, stop_words=["green"]).collocates("tea").is_empty()


def test_several_rows_are_named(caplog):
    lexicon = pl.DataFrame({"form": ["x", "x", "xa", "xb"], "lemma": ["a", "b", "a", "b"], "tag": ["N"] * 4})
    corpus = read(["xa y. xb y. xb y."], lexicon=lexicon)
    assert corpus.concordance("x y", filter="none")["match"].to_list() == ["xb y"] * 2
    assert "1. b y (N F; freq 2), 2. a y (N F; freq 1)" in caplog.text
    assert corpus.concordance("x y", filter="none", lemmas="A y")["match"].to_list() == ["xa y"]
    with pytest.raises(kolokat.UsageError, match="fits only"):
        corpus.concordance("x y", filter="none", row=3)


@pytest.mark.parametrize("documents", [["green tea. cats sleep", "dogs bark"], [""], ["?!"]])
@pytest.mark.parametrize("term", ["tea cats", "sleep dogs", "zebra", "green, tea", "a.*", "green \udcff x"])
@pytest.mark.parametrize("options", [{}, {"sort": "left"}, {"examples": 2}, {"match": "overlap"}])
def test_no_hit(documents, term, options, caplog):
    lines = read(documents).concordance(term, **options)
    assert_frame_equal(lines, read(["tea"]).concordance("tea", **options).clear())
    assert [record.levelno for record in caplog.records if "does not occur" in record.message] == [logging.WARNING]


@pytest.mark.parametrize(
    ("term", "options"),
    [("", {}), ("?!", {}), ("a " * 9, {}), (None, {})]
    + [("a", {name: value}) for name, value in [("sort", "up"), ("width", -1), ("width", 10**6), ("offset", 1.5)]]
    + [("a", {name: -1}) for name in ("top", "examples", "row", "min_freq", "colour")],
)
def test_wrong_calls(term, options):
    with pytest.raises(kolokat.UsageError):
        read(["a b"]).concordance(term, **options)
