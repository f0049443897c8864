"""Measures against labels."""

from kolokat.api.base import CorpusBase


class Evaluating(CorpusBase):
    pass
