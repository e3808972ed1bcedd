"""Finds passwords, PINs and codes by the words around them."""

import re
from collections.abc import Iterator


def mentioned(text: str, lowered: bytes) -> Iterator[tuple[int, int]]:
    if b"password" in lowered:
        yield from (found.span(1) for found in re.finditer(r"(?i)password(?: is|:) (\S*\d\S*)", text))
