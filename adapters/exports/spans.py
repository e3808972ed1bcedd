"""Cuts the tagged spans that a harness or a model adds to a message."""

import re


def without_spans(text: str, *tags: str) -> str:
    """Drops each <tag>…</tag>, in one pass. A tag that is never closed was typed, and stays."""
    for tag in tags:
        if f"</{tag}>" not in text:
            continue
        opening = re.compile(rf"<{re.escape(tag)}[\s>]")
        *closed, rest = text.split(f"</{tag}>")
        text = "".join(piece[: found.start()] if (found := opening.search(piece)) else piece for piece in closed) + rest
    return text
