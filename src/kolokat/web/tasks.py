"""Run long work in the background."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from kolokat.errors import KolokatError
from kolokat.messages import Message, Wording


class Task:
    """Runs one piece of work at a time. Of those that are asked for meanwhile, only the last follows."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._next: Callable[[], None] | None = None
        self.busy, self._progress = False, ("", 0, 0)
        self.error: Message | None = None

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
            self.error = None
            try:
                work()
            except KolokatError as error:
                self.error = error.message
            except Exception as error:
                logging.getLogger(__package__).exception("the work in the background failed: %r", error)
                self.error = Message("web.failed", error=repr(error))

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.busy, seconds)

    def progress(self, stage: str, done: int, total: int) -> None:
        self._progress = (stage, int(done), int(total))

    def report(self, wording: Wording) -> dict[str, Any]:
        stage, done, total = self._progress
        error = wording.word(self.error) if self.error else ""
        return {"busy": self.busy, "error": error, "stage": stage, "done": done, "total": total}
