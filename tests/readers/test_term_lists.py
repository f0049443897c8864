import pytest

from kolokat.tables.read import read_table


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("red wine\nterm\nhot tea\n", ["red wine", "term", "hot tea"]),
        ("red wine\n\nterm\n\nhot tea\n", ["red wine", "term", "hot tea"]),
        ("Red wine\nTerm\nHot tea\n", ["Red wine", "Term", "Hot tea"]),
        ("New York\nterm\n", ["New York", "term"]),
        ("term\nred wine\nterm\n", ["red wine", "term"]),
        ("My list\n\nterm\nhot tea\n", ["hot tea"]),
        ("My list\nTerm\nhot tea\n", ["hot tea"]),
        ("# my list\nterm\nhot tea\n", ["hot tea"]),
    ],
)
def test_the_entry_term_is_no_header(text, terms):
    assert read_table(("a.txt", text.encode()), columns=["term"], headerless=["term"])["term"].to_list() == terms
