import unicodedata

import pytest

from kolokat.api.text_files import write_documents
from kolokat.runtime.paths import portable_name


@pytest.mark.parametrize(
    ("name", "portable"),
    [("aux.txt", "_aux.txt"), ("COM1", "_COM1"), ("a:b?", "a_b_"), ("end.", "end_"), ("conj č.txt", "conj č.txt")],
)
def test_portable_names(name, portable):
    assert portable_name(name) == portable


def test_documents_get_names_that_differ_on_any_system(tmp_path):
    names = ["nul", "čaj", unicodedata.normalize("NFD", "Čaj")]
    write_documents([], names, f"{tmp_path}/out/")
    written = {unicodedata.normalize("NFC", path.name) for path in (tmp_path / "out").iterdir()}
    assert written == {"_nul.txt", "čaj.txt", "Čaj (2).txt"}
