"""What a person at a terminal sees: notes, progress and a table."""

import logging
import sys
import threading
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import polars as pl
    from rich.progress import Progress as Bar

ROWS_SHOWN = 30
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
    """Print every row. Where the terminal is narrow, the widest columns of text give way, but the first last."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    columns = [[series.name, *(_cell(value, decimals) for value in series.to_list())] for series in frame]
    widths = [max(map(cell_len, cells)) for cells in columns]
    text = [place for place, series in enumerate(frame) if not series.dtype.is_numeric()]
    for yielding, least in ((text[1:], 8), (text, 8), (range(len(widths)), 4)):
        while yielding and sum(widths) + 2 * (len(widths) - 1) > console.width:
            widest = max(yielding, key=widths.__getitem__)
            if widths[widest] <= least:
                break
            widths[widest] -= 1
    table = Table(box=None, pad_edge=False, title=title and Text(title), title_justify="left", header_style="bold")
    for place, (cells, width) in enumerate(zip(columns, widths, strict=True)):
        table.add_column(Text(cells[0]), justify="left" if place in text else "right", width=width, no_wrap=True)
    for row in zip(*(cells[1:] for cells in columns), strict=True):
        table.add_row(*map(Text, row))
    console.print(table)


def _cell(value: Any, decimals: int | None) -> str:
    if isinstance(value, float):
        if decimals is not None:
            return f"{value:.{decimals}f}"
        return f"{value:.3f}" if 0.01 <= abs(value) < 1e7 or not value else f"{value:.3e}"
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    return "" if value is None else str(value).translate(_CONTROLS)
