"""The interface through which a measure gets the counts of the rows that it scores."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class Counts(Protocol):
    """Rows of one length. Each method returns an array indexed by row, and caches it."""

    @property
    def n(self) -> int: ...

    def __len__(self) -> int: ...

    def f(self, positions: tuple[int, ...]) -> NDArray[np.float64]:
        """Each row's count of the words at these ascending positions, from 0. No positions give N."""
        ...

    def has_tag(self, position: int, tag: str) -> NDArray[np.bool_]:
        """Whether the word has the tag among its readings; `N` and `A` stand for any case."""
        ...

    def feature(self, name: str) -> NDArray[np.float64]:
        """A value that the row's own counts do not give, such as `T`."""
        ...
