"""Whether a new memory repeats one that is stored, adds to it, or contradicts it."""

from skills.memory.compare.index import Comparer, Match
from skills.memory.compare.judge import Fit

__all__ = ["Comparer", "Fit", "Match"]
