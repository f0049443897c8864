"""The corpus that users hold."""

from kolokat.api.evaluating import Evaluating
from kolokat.api.evidence import Evidence
from kolokat.api.evolving import Evolving
from kolokat.api.extracting import Extracting
from kolokat.api.segmenting import Segmenting


class Corpus(Extracting, Evidence, Segmenting, Evaluating, Evolving):
    """Documents, read once and queried often. `kolokat.read` makes one."""
