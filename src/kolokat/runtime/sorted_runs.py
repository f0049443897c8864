"""Sort a table that does not fit in memory: sorted runs on disk, merged a block of each at a time."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa

from kolokat.runtime.paths import disk_errors

BLOCK_ROWS = 1 << 13
# Marks the last row of a block with the number of its run.
_LAST_OF = " last of"


def save_run(frame: pl.DataFrame, folder: Path) -> Path:
    path = folder / f"{secrets.token_hex(8)}.run"
    with (
        disk_errors(folder),
        path.open("wb") as stream,
        pa.ipc.new_stream(stream, frame.clear().to_arrow().schema) as run,
    ):
        for block in frame.iter_slices(BLOCK_ROWS):
            run.write_table(block.rechunk().to_arrow())
    return path


def merge_runs(
    runs: Sequence[pl.DataFrame | Path], sort: Callable[[pl.DataFrame], pl.DataFrame], top: int | None
) -> Iterator[pl.DataFrame]:
    """Merge the runs, and yield the first `top` rows in one piece or more. A single run may be a frame."""
    if isinstance(runs[0], pl.DataFrame):
        yield runs[0]
        return
    readers = [pa.ipc.open_stream(pa.OSFile(str(path))) for path in runs]
    held = pl.DataFrame(pa.Table.from_batches([], readers[0].schema)).with_columns(
        pl.lit(None, pl.Int32).alias(_LAST_OF)
    )
    due = list(range(len(runs)))
    while due and top != 0:
        blocks = [held]
        for number in due:
            if (batch := next(readers[number], None)) is not None:
                mark = pl.when(pl.int_range(pl.len()) == pl.len() - 1).then(pl.lit(number, pl.Int32))
                blocks.append(pl.DataFrame(batch).with_columns(mark.alias(_LAST_OF)))
        held = sort(pl.concat(blocks))
        # All is in place up to the first row after which some run has more to come.
        lasts = held[_LAST_OF].is_not_null().arg_true()
        ready = lasts[0] + 1 if len(lasts) else len(held)
        # Runs that are close to their last row are filled up too, or each turn would yield one block's worth at most.
        soon = pl.int_range(pl.len()) < max(ready, len(held) * 3 // 4)
        due = held.filter(soon)[_LAST_OF].drop_nulls().to_list()
        piece, held = held[:ready][:top], held.with_columns(pl.when(~soon).then(_LAST_OF))[ready:]
        top = None if top is None else top - len(piece)
        yield piece.drop(_LAST_OF)
    yield held.clear().drop(_LAST_OF)
