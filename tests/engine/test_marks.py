"""Marks inside words, broken words and lists give the rows that a reader would expect."""

import pytest

import kolokat
from kolokat.readers.lists import is_list


def rows(text, lang="en", **options):
    return dict(kolokat.read(text, lang=lang).extract(measure="freq", columns="term,freq", **options).rows())


@pytest.mark.parametrize(
    ("lang", "terms"),
    [
        ("en", ["R&D budget", "I/O error", "TCP/IP stack", "S&P index", "C++ compiler", "C# compiler"]),
        ("sv", ["EU:s inre marknad"]),
        ("de", ["wissenschaftliche Mitarbeiter:innen", "gesetzliche Kranken- und Pflegeversicherung"]),
        ("nl", ["milieu- en energiebeleid"]),
    ],
)
def test_a_word_with_a_mark_is_whole_in_rows_and_scores(lang, terms):
    texts = ["(" + "), (".join(terms) + ")"] * 2
    assert rows(texts, lang) == dict.fromkeys(terms, 2)
    assert kolokat.read(texts, lang=lang).score([term.lower() for term in terms])["freq"].to_list() == [2] * len(terms)


def test_russian_is_matched_with_or_without_the_dots_of_yo():
    assert list(rows(["твёрдое топливо", "твердое топливо"], "ru").values()) == [2]


def test_a_word_that_a_line_end_breaks_is_one_word(tmp_path):
    text = "We sell a heat ex-\r\nchanger, a heat exchanger, a long-\rterm plan and a long-term plan."
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert rows(tmp_path) == {"heat exchanger": 2, "long-term plan": 2}
    lines = kolokat.read(tmp_path, lang="en").concordance("heat exchanger")
    assert [text[start:end] for start, end in lines["start", "end"].rows()] == ["heat ex-\r\nchanger", "heat exchanger"]


def test_the_lines_of_a_list_are_apart_and_other_text_runs_on(tmp_path):
    (tmp_path / "a.txt").write_text("rotor hub\nbrake disc\npitch motor\n" * 2)
    (tmp_path / "b.txt").write_text("It is near to the big\nfarm, and is in the big\nfarm.")
    assert rows(tmp_path) == {"rotor hub": 2, "brake disc": 2, "pitch motor": 2, "big farm": 2}


def test_a_tab_parts_the_items_of_a_list(tmp_path):
    (tmp_path / "a.txt").write_text("main rotor hub\tnew brake disc\n" * 2)
    assert rows(tmp_path) == {"main rotor hub": 2, "new brake disc": 2}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R&D budget\r\n\r\n3.5 kV line\r\nC++\r\nhub\r\nThat is all.", True),
        ("hub\ndisc\nmotor\nThat is all.", False),
        ("one two three four five six\n" * 3, False),
        ("heat ex-\nchanger and a con-\ndenser", False),
        ("This line, of a long introduction, is no item.\n" * 20 + "rotor hub\n" * 80, True),
    ],
)
def test_a_list_has_four_short_lines_in_five_without_punctuation(text, expected):
    assert is_list(text.encode()) == expected
