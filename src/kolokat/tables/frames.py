"""Other libraries' frames and columns as Polars ones, without importing those libraries."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import polars as pl

from kolokat.errors import UsageError


@runtime_checkable
class Frame(Protocol):
    """A data frame of Polars, pandas or Arrow."""

    @property
    def columns(self) -> Any: ...


def as_polars(frame: Any) -> pl.DataFrame:
    """A pandas index becomes a column if it has a name."""
    if isinstance(frame, pl.DataFrame):
        return frame
    if isinstance(frame, pl.LazyFrame):
        return frame.collect()
    if not hasattr(frame, "iloc"):
        return pl.DataFrame(frame)
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = list(map(str, frame.columns))
    if twice := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"the data frame: several columns are called {twice[0]!r}; rename all but one")
    return pl.DataFrame([_from_pandas(column).alias(str(name)) for name, column in frame.items()])


def as_strings(values: Iterable[Any], argument: str) -> pl.Series:
    """A list or column of strings, with null for a missing one."""
    if isinstance(values, bytes) or not isinstance(values, Iterable):
        raise UsageError(f"{argument}: got a {type(values).__name__}; give a file, a data frame or a list of strings")
    items = list(_from_pandas(values) if hasattr(values, "iloc") else values)
    if others := [item for item in items if not isinstance(item, str | None)]:
        raise UsageError(f"{argument}: holds a {type(others[0]).__name__}; give strings such as 'central bank'")
    try:
        return pl.Series(items, dtype=pl.String)
    except UnicodeEncodeError as error:
        raise UsageError(f"{argument}: {error.object[:40]!a} is not valid text; type it in a UTF-8 terminal") from None


def _from_pandas(column: Any) -> pl.Series:
    import pyarrow as pa

    try:
        return pl.Series(pa.array(column, from_pandas=True))
    except pa.ArrowException:
        # A column of objects may mix kinds, as labels such as 1 and "term" do.
        return pl.Series(pa.array(column.astype("string"), from_pandas=True))
