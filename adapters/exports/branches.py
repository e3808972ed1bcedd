"""Picks one line of a chat from a tree of edits and regenerated replies. Only parent links are used."""

from collections.abc import Callable, Mapping

When = Callable[[str], float | None]


def branch(parents: Mapping[str, str], leaf: str, when: When) -> list[str]:
    """The ids from the root down to `leaf`, or to the newest leaf if that is unknown. A root's parent is ""."""
    parents = _bridged(parents, when)
    if leaf not in parents:
        leaf = _newest_leaf(parents, when)
    chain: dict[str, None] = {}
    while leaf in parents and leaf not in chain:
        chain[leaf] = None
        leaf = parents[leaf]
    return list(reversed(chain))


def _bridged(parents: Mapping[str, str], when: When) -> Mapping[str, str]:
    """A message that was left out of the file must not cut off all before it. Its children follow what came last."""
    if all(not parent or parent in parents for parent in parents.values()):
        return parents
    dated = {key: time for key in parents if (time := when(key))}
    order = sorted(dated, key=dated.__getitem__) or list(parents)
    stand_ins: dict[str, str] = {}
    for previous, key in zip(["", *order], order, strict=False):
        if parents[key] and parents[key] not in parents:
            stand_ins.setdefault(parents[key], previous)
    return {key: stand_ins.get(parent, parent) for key, parent in parents.items()}


def _newest_leaf(parents: Mapping[str, str], when: When) -> str:
    inner = set(parents.values())
    leaves = [key for key in parents if key not in inner] or list(parents)
    times: dict[str, float] = {}

    def newest(key: str) -> float:
        # A hidden last node has no time, so it counts as its nearest dated ancestor.
        undated = []
        while key in parents and key not in times:
            times[key] = when(key) or 0
            if not times[key]:
                undated.append(key)
                key = parents[key]
        times.update(dict.fromkeys(undated, times.get(key, 0)))
        return times.get(key, 0)

    return max(reversed(leaves), key=newest, default="")
