"""Long work in the background, and the notes that work leaves for the user."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from kolokat.errors import KolokatError

log = logging.getLogger("kolokat")

_notes: ContextVar[list[logging.LogRecord] | None] = ContextVar("notes", default=None)


def _divert(record: logging.LogRecord) -> bool:
    if (notes := _notes.get()) is not None:
        notes.append(record)
    return notes is None


@contextmanager
def noting() -> Iterator[list[logging.LogRecord]]:
    """What the library logs in this block goes to the list, and not to the terminal."""
    log.addFilter(_divert)
    notes: list[logging.LogRecord] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


class Task:
    """Runs one piece of work at a time. Of those that are asked for meanwhile, only the last follows."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._next: Callable[[], None] | None = None
        self.busy, self.error, self._progress = False, "", ("", 0, 0)

    def start(self, work: Callable[[], None]) -> None:
        with self._changed:
            self._next = work
            if not self.busy:
                self.busy, self._progress = True, ("", 0, 0)
                threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        while True:
            with self._changed:
                work, self._next = self._next, None
                if work is None:
                    self.busy = False
                    self._changed.notify_all()
                    return
            self.error = ""
            try:
                work()
            except KolokatError as error:
                self.error = str(error)
            except Exception as error:
                logging.getLogger(__package__).exception("the work in the background failed: %r", error)
                self.error = f"Kolokat failed with {error!r}; nothing was lost, so try again or report it"

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.busy, seconds)

    def progress(self, stage: str, done: int, total: int) -> None:
        self._progress = (stage, int(done), int(total))

    def report(self) -> dict[str, Any]:
        stage, done, total = self._progress
        return {"busy": self.busy, "error": self.error, "stage": stage, "done": done, "total": total}
