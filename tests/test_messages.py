"""Every message is a code with values, and has a template in each language."""

import ast
import pickle
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from kolokat import InputError, UsageError
from kolokat.errors import check_choice
from kolokat.messages import LANGUAGES, Message, Wording

SOURCE = Path(__file__).resolve().parents[1] / "src" / "kolokat"
TEMPLATES = {
    f"{path.stem}.{name}": templates
    for path in (SOURCE / "messages").glob("*.toml")
    for name, templates in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
TREES = {path.relative_to(SOURCE): ast.parse(path.read_text(encoding="utf-8")) for path in SOURCE.rglob("*.py")}
CALLS = [
    (f"{path}:{node.lineno}", node)
    for path, tree in TREES.items()
    for node in ast.walk(tree)
    if isinstance(node, ast.Call)
    and node.args
    and getattr(node.func, "id", "") in ("InputError", "UsageError", "Message", "warn", "inform")
]


def fields(template):
    return {name: spec for _, name, spec, _ in Formatter().parse(template) if name is not None}


def test_each_template_takes_the_same_values_in_every_language():
    for code, templates in TEMPLATES.items():
        assert tuple(templates) == LANGUAGES, code
        assert fields(templates["en"]).keys() == fields(templates["hr"]).keys(), code
        for language, forms in (("en", 2), ("hr", 3)):
            assert all(spec.count("|") in (0, forms - 1) for spec in fields(templates[language]).values()), code


def test_each_call_gives_its_template_the_values_that_it_needs():
    for place, call in CALLS:
        first, given = call.args[0], {keyword.arg for keyword in call.keywords}
        if isinstance(first, ast.Constant) and re.fullmatch(r"\w+\.[\w-]+", first.value):
            assert first.value in TEMPLATES, place
            assert None in given or given >= fields(TEMPLATES[first.value]["en"]).keys(), place


def test_every_code_is_used():
    used = {node.value for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert not TEMPLATES.keys() - used


@pytest.mark.parametrize(
    ("language", "template", "value", "text"),
    [
        ("en", "{:row|rows}", 1, "1 row"),
        ("en", "{:row|rows}", 1200, "1,200 rows"),
        ("hr", "{:redak|retka|redaka}", 1021, "1.021 redak"),
        ("hr", "{:redak|retka|redaka}", 23, "23 retka"),
        ("hr", "{:redak|retka|redaka}", 12, "12 redaka"),
        ("hr", "{:.2f}", 0.5, "0,50"),
        ("en", "{:or}", ["a", "b", "c"], "a, b or c"),
        ("hr", "{:and}", ["a", Message("options.number")], "a i broj"),
        ("en", "{}", ["a"], "a"),
    ],
)
def test_numbers_and_lists_follow_the_language(language, template, value, text):
    assert Wording(language).format(template, value) == text


def test_an_error_keeps_its_code_and_values_between_processes():
    with pytest.raises(UsageError) as caught:
        check_choice("match", "{x}", ["form", "lemma"])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.message.code, error.message.values["value"]) == ("options.unknown-choice", "{x}")
    assert str(error) == "match: '{x}' is not known; choose from form, lemma"
    assert error.message.text("hr").startswith("match: vrijednost '{x}' nije poznata")


def test_a_users_own_error_is_its_text():
    assert InputError("no {cues} here").message.text("hr") == "no {cues} here"
