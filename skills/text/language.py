"""Which language a text is in."""

from collections.abc import Iterable

ENGLISH = "en"
MARGIN = 15  # In log-likelihood. A few words prove nothing: "gnocchi sauce" is English until there is more to go on.


def language_of(texts: Iterable[str]) -> str:
    """Judged by how the first few open, since what follows is often pasted."""
    import py3langid  # Its model takes half a second to load.

    opening = " ".join(text[:200] for text, _ in zip(texts, range(4), strict=False))
    opening = opening.lower().encode(errors="replace").decode()
    request, colon, _ = opening.partition(":")
    if colon and " " in request and py3langid.classify(request)[0] == ENGLISH:
        return ENGLISH  # "Translate this:", and then any language.
    ranked = py3langid.rank(opening)
    best, score = ranked[0]
    return str(best) if score - dict(ranked)[ENGLISH] > MARGIN and best != "zxx" else ENGLISH
