"""The file that says what an index holds. Replacing it is what publishes an index."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from kolokat.corpus.arrow_files import MANIFEST, NAME, whole_file
from kolokat.errors import InputError
from kolokat.runtime.paths import as_path, is_url

FORMAT = 1
SUFFIX = ".kolokat"
DATA = "data"
MAX_BYTES = 1 << 26
_TABLES = ("documents", "shards", "types", "shard_types")


@dataclass(frozen=True, kw_only=True)
class Manifest:
    # Of the Kolokat that wrote it. Another one works out the tables of words anew, with its own lexicon.
    version: str
    lang: str
    line_breaks: bool
    tagger: str | None
    stop_words: list[str]
    # The file that holds each table, and the size of every file.
    tables: dict[str, str]
    sizes: dict[str, int]

    def publish(self, folder: Path) -> None:
        content = {"format": FORMAT, **asdict(self)}
        text = json.dumps(content | {"checksum": _checksum(content)}, indent=1)
        with whole_file(folder / DATA, lambda: folder / MANIFEST, durable=True) as stream:
            stream.write(text.encode())


def is_index(place: str | os.PathLike[str]) -> bool:
    """Whether a path is meant as an index, sound or not."""
    if is_url(place):
        return str(place).rstrip("/").lower().endswith(SUFFIX)
    folder = Path(place)
    try:
        return folder.is_dir() and (folder.suffix.lower() == SUFFIX or any((folder / DATA).glob("shard_types-*.arrow")))
    except (OSError, ValueError):
        return False


def read_manifest(place: str | os.PathLike[str]) -> Manifest:
    """Checked, and with all its files in place."""
    folder, again = as_path(place), "index the documents again"
    try:
        with (folder / MANIFEST).open("rb") as stream:
            content = json.loads(stream.read(MAX_BYTES))
        if content["format"] > FORMAT:
            raise InputError(f"{place}: made by a newer Kolokat, in index format {content['format']}; upgrade Kolokat")
        if content.pop("checksum") != _checksum(content) or content.pop("format") != FORMAT:
            raise ValueError
        manifest = Manifest(**content)
        shapes = isinstance(manifest.sizes, dict) and isinstance(manifest.stop_words, list)
        if not shapes or not all(isinstance(word, str) for word in manifest.stop_words):
            raise ValueError
        names = {*manifest.sizes, *manifest.tables.values()}
        if not all(map(NAME.fullmatch, names)) or not manifest.tables.keys() >= set(_TABLES):
            raise ValueError
    except FileNotFoundError:
        raise InputError(
            f"{place}: unfinished or damaged, as it has no {MANIFEST}; run 'kolokat index' again"
        ) from None
    except OSError as error:
        raise InputError(
            f"{place}: cannot be read ({error.strerror or error}); check the path and its rights"
        ) from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(f"{place}: damaged, as its {MANIFEST} has changed; {again}") from None
    for name, size in manifest.sizes.items():
        try:
            cause = "" if (folder / DATA / name).stat().st_size == size else "has changed"
        except OSError:
            cause = "is missing"
        if cause:
            raise InputError(f"{place}: damaged, as {name} {cause}; {again}")
    return manifest


def _checksum(content: object) -> str:
    return xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())
