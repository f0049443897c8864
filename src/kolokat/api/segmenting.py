"""Units of any length, and text with its units joined."""

from kolokat.api.base import CorpusBase


class Segmenting(CorpusBase):
    pass
