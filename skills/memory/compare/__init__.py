"""Whether a new memory repeats one that is stored, or contradicts some."""

from skills.memory.compare.index import Comparer, Relation

__all__ = ["Comparer", "Relation"]
