"""Consolidation: it proposes a diff, and its owner decides."""
