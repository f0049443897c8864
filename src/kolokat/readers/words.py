"""Load the lists of `words.toml`."""

import re
import tomllib
from pathlib import Path

WORDS = {
    key: words.split() for key, words in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}


def any_of(key: str) -> str:
    """Return a regular expression that matches any word of a list."""
    return f"(?:{'|'.join(map(re.escape, WORDS[key]))})"
