"""The file that says what an index holds. Replacing it is what publishes an index."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from kolokat.corpus.arrow_files import MANIFEST, NAME, atomic_file
from kolokat.errors import InputError
from kolokat.language.profile import WORD_RULE
from kolokat.runtime.paths import as_path, is_url

FORMAT = 2
SUFFIX = ".kolokat"
DATA = "data"
MAX_BYTES = 1 << 26
# The tables that an index of each format must have.
_TABLES = {1: {"documents", "shards", "types", "shard_types"}}
_TABLES[2] = _TABLES[1] | {"segment_ids", "files"}


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT
    # Of the Kolokat that wrote it. Another version derives the forms and readings again, with its own lexicon.
    version: str
    lang: str
    word_rule: int
    line_breaks: bool
    tagger: str | None
    stop_words: list[str]
    # The file that holds each table, and the size of every file.
    tables: dict[str, str]
    sizes: dict[str, int]

    def publish(self, folder: Path) -> None:
        content = asdict(self)
        text = json.dumps(content | {"checksum": _checksum(content)}, indent=1)
        with atomic_file(folder / DATA, lambda: folder / MANIFEST, durable=True) as stream:
            stream.write(text.encode())


def is_index(place: str | os.PathLike[str]) -> bool:
    """Whether a path is meant as an index, intact or not."""
    if is_url(place):
        return str(place).rstrip("/").lower().endswith(SUFFIX)
    folder = Path(place)
    try:
        return folder.is_dir() and (folder.suffix.lower() == SUFFIX or any((folder / DATA).glob("shard_types-*.arrow")))
    except (OSError, ValueError):
        return False


def read_manifest(place: str | os.PathLike[str]) -> Manifest:
    """Read an index's manifest, and check that every file is there with its size."""
    folder, index = as_path(place), str(place)
    try:
        with (folder / MANIFEST).open("rb") as stream:
            content = json.loads(stream.read(MAX_BYTES))
        if content["format"] > FORMAT or content.get("word_rule", 1) > WORD_RULE:
            raise InputError("corpus.newer-format", index=index, format=content["format"])
        if content.pop("checksum") != _checksum(content):
            raise ValueError
        if content["format"] == 1:
            content["word_rule"] = 1
        manifest = Manifest(**content)
        shapes = isinstance(manifest.sizes, dict) and isinstance(manifest.stop_words, list)
        if not shapes or not all(isinstance(word, str) for word in manifest.stop_words):
            raise ValueError
        names = {*manifest.sizes, *manifest.tables.values()}
        if not all(map(NAME.fullmatch, names)) or not manifest.tables.keys() >= _TABLES[manifest.format]:
            raise ValueError
    except FileNotFoundError:
        raise InputError("corpus.no-manifest", index=index) from None
    except OSError as error:
        raise InputError("corpus.unreadable", index=index, cause=error.strerror or str(error)) from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError("corpus.manifest-changed", index=index) from None
    for name, size in manifest.sizes.items():
        try:
            if (folder / DATA / name).stat().st_size != size:
                raise InputError("corpus.file-changed", index=index, file=name)
        except OSError:
            raise InputError("corpus.file-missing", index=index, file=name) from None
    return manifest


def _checksum(content: object) -> str:
    return xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())
