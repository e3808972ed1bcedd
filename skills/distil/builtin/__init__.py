"""The built-in distiller: finds what a person said about themselves, with no key and nothing leaving the machine.

passages (sentences, clauses, frames) -> features -> head -> calibration -> judging -> facts -> wording -> traits
"""

from skills.distil.builtin.judging import SURE
from skills.distil.builtin.passages import sentence_spans
from skills.distil.builtin.reading import describe, fits, read

__all__ = ["SURE", "describe", "fits", "read", "sentence_spans"]
