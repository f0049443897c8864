"""Show notes, progress and tables on a terminal."""

import logging
import sys
import threading
from typing import TYPE_CHECKING, Any

import click

from kolokat.messages import Message

if TYPE_CHECKING:
    import polars as pl
    from rich.progress import Progress as Bar

ROWS_SHOWN = 30
# The columns that a narrow terminal loses first, and the width below which text and headers are not squeezed.
_SPARE = ("variants", "spellings", "lemmas", "pattern", "acronym")
_NARROWEST = 16
# Work that ends sooner shows no progress.
_PATIENCE = 0.5
# Users' text must not steer their terminal.
_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def say(message: str) -> None:
    print(f"kolokat: {message.translate(_CONTROLS)}", file=sys.stderr)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class Progress:
    """One line on stderr, if that is a terminal, until the command ends or `stop` is called."""

    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._state = ("Starting", 0, 0)
        self._lock = threading.Lock()
        self._timer = threading.Timer(_PATIENCE, self._start)
        if sys.stderr.isatty():
            self._timer.start()

    @classmethod
    def current(cls) -> "Progress":
        context = click.get_current_context()
        if __name__ not in context.meta:
            context.meta[__name__] = progress = cls()
            context.call_on_close(progress.stop)
        return context.meta[__name__]

    def __call__(self, stage: str, done: int, total: int) -> None:
        with self._lock:
            earlier, self._state = self._state[0], (stage, done, total)
            if self._bar and stage == earlier:
                self._bar.update(self._bar.task_ids[0], completed=done)
            elif self._bar:
                self._bar.remove_task(self._bar.task_ids[0])
                self._bar.add_task(stage, completed=done, total=total or None)

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        columns = progress.TextColumn("{task.description:<20}"), progress.BarColumn(), progress.TaskProgressColumn()
        with self._lock:
            stage, done, total = self._state
            self._bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(stage, completed=done, total=total or None)
            self._bar.start()

    def stop(self) -> None:
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._bar:
            self._bar.stop()
            self._bar = None


def show(frame: "pl.DataFrame", *, title: str | None = None, decimals: int | None = None) -> None:
    """Print every row. A narrow terminal loses whole columns, text before numbers; only a list is ever cut."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    cells = {series.name: [_cell(value, decimals) for value in series.to_list()] for series in frame}
    text = [series.name for series in frame if not series.dtype.is_numeric()]
    widths = {name: max(map(cell_len, [name, *column])) for name, column in cells.items()}
    least = {
        name: min(width, _NARROWEST) if name in text else max([min(width, _NARROWEST), *map(len, cells[name])])
        for name, width in widths.items()
    }
    least |= {name: widths[name] for name in ("lemmas", "pattern") if name in widths}
    widths = _fitted(widths, least, text, console.width)
    table = Table(box=None, pad_edge=False, title=title and Text(title), title_justify="left", header_style="bold")
    for name, width in widths.items():
        is_list = frame[name].dtype.is_nested()
        table.add_column(
            Text(name),
            justify="left" if name in text else "right",
            width=width,
            no_wrap=is_list,
            overflow="ellipsis" if is_list else "fold",
        )
    for row in zip(*(cells[name] for name in widths), strict=True):
        table.add_row(*map(Text, row))
    console.print(table)
    if dropped := [name for name in cells if name not in widths]:
        say(Message("cli.no-room", columns=dropped).text())


def _fitted(widths: dict[str, int], least: dict[str, int], text: list[str], room: int) -> dict[str, int]:
    """The columns that fit, and their widths. The first wraps only to make room for numbers."""
    names, widths = list(widths), dict(widths)

    def excess(sizes: dict[str, int]) -> int:
        return sum(sizes[name] + 2 for name in widths) - 2 - room

    def drop(spare: list[str]) -> None:
        for name in spare:
            if excess(least) > 0:
                widths.pop(name, None)

    least = least | {name: widths[name] for name in names[:1]}
    drop([name for name in _SPARE if name in names[1:]])
    drop([name for name in names[:1:-1] if name in text and name != "why"])
    least |= {name: min(widths[name], room // 3) for name in names[:1] if name in text}
    drop(["docs", "n"] if names[:1] == ["term"] else [])
    drop(names[:0:-1])
    for yielding in (list(widths)[1:], names[:1]):
        while excess(widths) > 0 and (wide := [name for name in yielding if widths[name] > least[name]]):
            widths[max(wide, key=widths.__getitem__)] -= 1
    return widths


def _cell(value: Any, decimals: int | None) -> str:
    if isinstance(value, float):
        if decimals is not None:
            return f"{value:.{decimals}f}"
        return f"{value:.3f}" if 0.01 <= abs(value) < 1e7 or not value else f"{value:.3e}"
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    return "" if value is None else str(value).translate(_CONTROLS)
