"""New measures from labels."""

from kolokat.api.base import CorpusBase


class Evolving(CorpusBase):
    pass
