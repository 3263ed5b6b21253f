"""How well a system copes with misspelled queries: read pairs, replay them, score the outputs."""

from .judgments import Judgments
from .outputs import Output, Row, read_outputs
from .pairs import Pair, read_pairs
from .replay import replay
from .scores import Scores, Scoring, score

__all__ = [
    "Judgments",
    "Output",
    "Pair",
    "Row",
    "Scores",
    "Scoring",
    "read_outputs",
    "read_pairs",
    "replay",
    "score",
]
