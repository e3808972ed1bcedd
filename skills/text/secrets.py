"""Blanks keys, tokens, card numbers, and passwords and codes in prose, before anything is stored.

This runs on every message, so a pattern is only tried where a cheap search has found its cue.
"""

import re
from collections.abc import Iterator

from skills.text.spans import Span

BLANK = "[secret]"
_ECHOES = 50

# One byte for each character, so that offsets carry over: digits, other characters of a key, and the rest.
_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_RUNS = bytes(ord("k") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_DIGITS = bytes(ord("0") if byte in b"0123456789" else ord(" ") for byte in range(256))

_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk|pk|rk)[-_](?!learn)(?=[\w-]{0,200}\d|[\w-]{0,200}[A-Z])[\w-]{16,}
      | (?:gh[pousr]|hf|npm|gsk|r8|whsec|shpat|shpss|lin_api|ntn|secret|sbp|dckr_pat|dop_v1|pcsk)_[A-Za-z0-9]{16,}\w*
      | (?:github_pat_|glpat-|xox[abeprs]-|xapp-|xai-|pplx-|tvly-|pypi-AgE|GOCSPX-|AIza|ya29\.|syt_|AGE-SECRET-KEY-)
        [\w-]{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | SG\.[\w-]{16,64}\.[\w-]{16,}
      | eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*)?
      | [MNO][\w-]{22,30}\.[\w-]{6}\.[\w-]{25,}
      | \d{8,11}:AA[\w-]{30,}
    )""",
    re.VERBOSE | re.ASCII,
)
_CARRIED = re.compile(
    r"(?:\b(?:Bearer|bearer|Authorization: (?:Basic|Token|Bot)) +(?=[\w.~+/=-]{0,200}[\d=])"
    r"|hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|[?&](?:sig|key|auth|X-Amz-Signature)=)"
    r"([\w.~+/=%-]{15,}[\w=])",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\w\s+/=:,.\\()]|-(?!-)){0,12000}+-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,})*+)"
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]{0,100}:([^\s/]{1,200})@[\w\[]")
_IN_COMMAND = re.compile(
    r"\b(?:curl\b[^\n]{0,200}? (?:-u|--user) ['\"]?[\w.@-]{1,60}:|mysql\w*\b[^\n]{0,200}? -p['\"]?"
    r"|(?:sshpass|docker login\b[^\n]{0,200}?) -p ?['\"]?)([^\s'\"]{3,100})"
)
_SOCIAL_SECURITY = re.compile(r"(?<![\w-])\d{3}([ -]?)\d\d\1\d{4}(?![\w-])")
_SOCIAL_WORD = re.compile(r"\bssn\b|social security", re.IGNORECASE)
_EXAMPLE = re.compile(r"[\[$<{%*]|(?:your_?)?pass(?:word)?\Z")
_CARD = re.compile(
    r"(?<![\w/-])(?<!\d[.,])(?:[2-6]\d{12,18}|[2-6]\d{3}([ .\u00a0-]) ?(?:\d{4}\1 ?\d{4}\1 ?\d{4}|\d{6}\1\d{4,5}))"
    r"(?!\w|[.-]\d{5})"
)
_CARD_WORD = re.compile(r"card|visa|amex|karte|carte|tarjeta|卡", re.IGNORECASE)
_OTHER_NUMBER = re.compile(r"\b(?:IMEI|ISBN|tracking|order|serial)\b(?: number| no\.| is)*\W{1,3}\Z", re.IGNORECASE)


def blank(text: str) -> tuple[str, int]:
    """The text with each secret replaced, and how many there were."""
    text, secrets = _cut(text)
    return text, len(secrets)


def blank_together(texts: list[str]) -> tuple[list[str], int]:
    """The texts of one conversation. A secret is also blanked where a reply or the title repeats it with no cue."""
    cuts = [_cut(text) for text in texts]
    texts = [text for text, _ in cuts]
    secrets = [secret for _, found in cuts for secret in found]
    total = len(secrets)
    # A password that is an ordinary word would take that word out of everything else.
    telling = {each for each in secrets if 4 <= len(each) <= 200 and not (each.isalpha() and each[1:].islower())}
    if telling := telling - {"secret"}:
        longest_first = sorted(telling, key=lambda each: (-len(each), each))[:_ECHOES]
        echo = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, longest_first))})(?![A-Za-z0-9])")
        for index, text in enumerate(texts):
            texts[index], times = echo.subn(BLANK, text)
            total += times
    return texts, total


def _cut(text: str) -> tuple[str, list[str]]:
    from skills.text.passwords import mentioned  # Its patterns are slow to compile.

    plain = text.encode("latin-1", "replace")
    spans: list[Span] = []
    for start, end in sorted([*_shaped(text, plain), *mentioned(text, plain)]):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    if not spans:
        return text, []
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    kept = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return BLANK.join(kept), [text[start:end] for start, end in spans]


def _shaped(text: str, plain: bytes) -> Iterator[Span]:
    """Secrets that can be told by their look alone."""
    if b"k" * 16 in (runs := plain.translate(_RUNS)):
        for start, end in _around(runs, b"k" * 16):
            yield from (found.span() for found in _KEY.finditer(text, start, end))
            yield from (found.span(1) for found in _CARRIED.finditer(text, start, end))
        if "PRIVATE KEY" in text:
            yield from (found.span() for found in _PRIVATE_KEY.finditer(text) if found.end() - found.start() > 60)
    if "@" in text and "://" in text:
        yield from (found.span(1) for found in _IN_ADDRESS.finditer(text) if not _EXAMPLE.match(found[1]))
    if " -" in text and any(name in text for name in ("curl ", "mysql", "sshpass", "docker login")):
        yield from (found.span(1) for found in _IN_COMMAND.finditer(text) if not _EXAMPLE.match(found[1]))
    if b"0000" in (digits := plain.translate(_DIGITS)):
        for start, end in _around(digits, b"0000"):
            for found in _SOCIAL_SECURITY.finditer(text, start, end):
                if found[1] == "-" or _SOCIAL_WORD.search(text, max(0, found.start() - 40), found.start()):
                    yield found.span()
            for found in _CARD.finditer(text, start, end):
                before = text[max(0, found.start() - 40) : found.start()]
                if _CARD_WORD.search(before) or (_is_card(found[0]) and not _OTHER_NUMBER.search(before)):
                    yield found.span()


def _around(classes: bytes, cue: bytes) -> Iterator[Span]:
    """Stretches that cover each cue with room on both sides, and never overlap much."""
    at = classes.find(cue)
    while at >= 0:
        start = max(0, at - 60)
        while at >= 0:
            end = classes.find(b" ", at)
            end = len(classes) if end < 0 else end
            at = classes.find(cue, end, end + 60)
        yield start, end + 40
        at = classes.find(cue, end)


def _is_card(number: str) -> bool:
    digits = [int(each) for each in number if each.isdigit()]
    if digits[0] == 2 and not 22 <= digits[0] * 10 + digits[1] <= 27:  # Years and timestamps begin with 20.
        return False
    if len(digits) not in (15, 16, 19) and digits[0] not in (3, 4):
        return False
    return sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits))) % 10 == 0
