"""Text in whatever encoding it was saved: by its byte-order mark, then as UTF-8, then as Windows-1252."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


# Falling back byte by byte needs no second pass over a file that turns out, late, not to be UTF-8.
codecs.register_error("hearthkeep-1252", _as_windows_1252)


def encoding_of(start: bytes) -> tuple[str, str]:
    """The codec and the error handler for a file that begins so."""
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name, "replace"
    even, odd = start[0:16:2], start[1:16:2]
    if odd and all(even) and not any(odd):
        return "utf-16-le", "replace"
    if odd and all(odd) and not any(even):
        return "utf-16-be", "replace"
    return "utf-8-sig", "hearthkeep-1252"


def decode(raw: bytes) -> str:
    return raw.decode(*encoding_of(raw))
