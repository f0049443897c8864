"""Occurrences in context."""

from kolokat.api.base import CorpusBase


class Evidence(CorpusBase):
    pass
