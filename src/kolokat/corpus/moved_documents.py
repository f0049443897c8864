"""Tell a new document from one that an index has already, and that was since moved and edited.

Folders often hold different files of one name, so a file name says little. Two of three signs are needed:
the earlier path is gone or leads to the same file; another file has moved unchanged between the two folders;
or the new text has most of the earlier one.
"""

import os
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from kolokat.corpus.arrow_files import ShardRef
from kolokat.errors import InputError
from kolokat.readers.format import file_name
from kolokat.runtime.arrays import expand_ranges, pack

# Texts are compared by the pairs of words in so many tokens at the start of each of their shards.
_TOKENS = 5000
_SHARED = 0.5


def refuse_edited_copies(
    index: str, earlier: list[str], added: list[str], unchanged: Collection[str], shards: Sequence[ShardRef]
) -> None:
    """Check the names of `added` documents, whose ids follow the `earlier` ones. `unchanged` were not added."""
    if not earlier or not added:
        return
    names = _named([*earlier, *added]).with_row_index("id")
    old, new = names[: len(earlier)], names[len(earlier) :]
    old, new = old.join(new, "file", "semi"), new.join(old, "file", "semi")
    if new.is_empty():
        return
    # Each new document is paired with the earlier one that it shares most with, and with any from a moved folder.
    moves = _named([*unchanged]).join(names[: len(earlier)].unique("file", keep="none"), "file", suffix="_old")
    moved = new.join(moves.select("folder", "folder_old").unique(), "folder").join(
        old.select("file", id_old="id", folder_old="folder"), ["file", "folder_old"]
    )
    signs = (
        pl.concat([moved["id", "id_old"], _alike(old, new, shards)]).group_by("id", "id_old").len().sort("id", "id_old")
    )
    for id, id_old, count in signs.rows():
        name, before = names["name"][id], earlier[id_old]
        if count + _is_gone(before, name) > 1:
            raise InputError("corpus.moved-document", name=name, earlier=before, index=index)


def _named(names: list[str]) -> pl.DataFrame:
    table = pl.DataFrame({"name": names, "file": [*map(file_name, names)]}, {"name": pl.String, "file": pl.String})
    return table.with_columns(folder=pl.col("name").str.strip_suffix(pl.col("file")))


def _alike(old: pl.DataFrame, new: pl.DataFrame, shards: Sequence[ShardRef]) -> pl.DataFrame:
    """Pair documents of one file name in which the new one has most of the earlier one's word pairs."""
    ids, found = pl.concat([old, new])["id"].to_numpy(), [pl.DataFrame(schema={"id": pl.UInt32, "pair": pl.Int64})]
    for ref in shards:
        shard = ref.load()
        own = np.flatnonzero(np.isin(shard.first_document + np.arange(len(shard.document_starts)), ids))
        lengths = np.clip(shard.document_lengths().take(own) - 1, 0, _TOKENS)
        at, tokens = expand_ranges(shard.document_starts.take(own), lengths)
        first, second = (shard.types.take(shard.type_ids.take(tokens + step)) for step in (0, 1))
        pairs = {"id": (own.take(at) + shard.first_document).astype(np.uint32), "pair": pack(first, second, 1 << 31)}
        found.append(pl.DataFrame(pairs).unique())
    held = pl.concat(found).unique()
    of_old = held.join(old["id", "file"], "id").with_columns(size=pl.len().over("id"))
    # A pair counts for one new document of a name, or a thousand index.html files would meet a thousand others.
    of_new = held.join(new["id", "file"], "id").group_by("file", "pair").agg(pl.min("id"))
    shared = of_new.join(of_old, ["file", "pair"], suffix="_old").group_by("id", "id_old", "size").len()
    return shared.filter(pl.col("len") >= _SHARED * pl.col("size"))["id", "id_old"]


def _is_gone(before: str, name: str) -> bool:
    """Whether `name` is in a file, and `before` in none or in the same one. A name may go on after its file's."""
    now, then = _file_of(name), _file_of(before)
    return now is not None and (then is None or os.path.samefile(now, then))  # noqa: PTH121


def _file_of(name: str) -> str | None:
    cuts = [at for at, mark in enumerate(name + "#") if mark in "#/"]
    return next((name[:cut] for cut in cuts if os.path.isfile(name[:cut])), None)  # noqa: PTH113 (Path may raise)
