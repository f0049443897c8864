"""Keep pooled partitions on disk until all are counted, as a row may stand inside a phrase of any partition."""

import pickle
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from kolokat.candidates.nesting import RowVariants
from kolokat.candidates.pooling import Pooled
from kolokat.errors import InputError
from kolokat.runtime import memory
from kolokat.runtime.paths import disk_errors


def save(pooled: Pooled, shortest: int, folder: Path) -> Path:
    """The folder is this run's alone, so what is pickled there can be trusted."""
    if not folder.is_dir():
        raise InputError("candidates.unseen-folder", folder=folder)
    path = folder / secrets.token_hex(8)
    with disk_errors(folder), path.open("wb") as stream, path.with_suffix(".rows").open("wb") as phrases:
        pickle.dump(pooled, stream, protocol=5)
        for each in RowVariants.of(pooled, shortest):
            pickle.dump(each, phrases, protocol=5)
    return path


def load(path: Path) -> Pooled:
    memory.release()
    with path.open("rb") as stream:
        return pickle.load(stream)


def load_rows(paths: Sequence[Path]) -> Iterator[RowVariants]:
    """Read the rows of all the partitions, one length of one partition at a time."""
    for path in paths:
        with path.with_suffix(".rows").open("rb") as stream:
            while stream.peek(1):
                yield pickle.load(stream)
