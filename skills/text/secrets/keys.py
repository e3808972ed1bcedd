"""Keys and tokens that can be told by their look alone."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from skills.text.secrets.scan import Cues, Scan, around
from skills.text.secrets.values import is_random
from skills.text.spans import Span

_RUNS = bytes(ord("k" if chr(byte) in f"{ascii_letters}{digits}_-" else " ") for byte in range(256))
_ONLY_WORDS = re.compile(r"(?!sk-|x)(?:[A-Z]?+[a-z]{0,15}+(?:-++|\Z))++")  # As in state-of-the-art.
_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?P<or_a_name> (?:sk|pk|rk)[-_][\w-]{16,} )
      | (?:gh[pousr]|hf|npm|gsk|r8|whsec|shpat|shpss|lin_api|ntn|secret|sbp|dckr_pat|dop_v1|pcsk|glsa)_
        [A-Za-z0-9]{16,}\w*
      | (?:github_pat_|glpat-|xox[abeprs]-|xapp-|xai-|pplx-|tvly-|pypi-AgE|GOCSPX-|AIza|ya29\.|syt_|AGE-SECRET-KEY-
          |nvapi-|tskey-|hv[sb]\.|ATATT3|sq0(?:atp|csp)-|[xyz]prv(?=\w{60})|EAA(?=[A-Za-z0-9]{60})|sk\.eyJ[\w-]{8,2000}+\.)
        [\w-]{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | (?:dapi|key-)[0-9a-f]{32}\b | [0-9a-f]{32}-us\d\d?\b
      | SG\.[\w-]{16,64}\.[\w-]{16,}
      | eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*)?
      | [MNO][\w-]{22,30}\.[\w-]{6}\.[\w-]{25,}
      | \d{8,11}:AA[\w-]{30,}
      | \$(?:2[aby]|[156y]|apr1|argon2id?)\$[\w./$=,+]{26,}
      | (?<!-)\d{6}(?:-\d{6}){7}\b
    )""",
    re.VERBOSE | re.ASCII,
)
_CARRIED = re.compile(
    r"(?:\b(?:Bearer|bearer|BEARER) +|hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/"
    r"|[?&](?:sig|X-Amz-Signature)=|://(?=\w{20,100}@))([\w.~+/=%-]{15,}[\w=])",
    re.ASCII,
)
_ARGUMENT = re.compile(r"(?:\(|['\"],)\s{0,20}['\"]([\w-]{20,100})(?=['\"]\s{0,20}[,)])", re.ASCII)
_TAKES_KEYS = re.compile(r"(?i)(?:auth|client|credential|login|token|secret|api|bot|\.run)\w*\([^()]*\Z")
_PRIVATE = Cues(["private"])
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\w\s+/=:,.\\()]|-(?!-)){0,12000}+-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,})*+)"
)


def find(scan: Scan) -> Iterator[Span]:
    text = scan.text
    for start, end in around(
        scan.plain.translate(_RUNS), b"k" * 16, lambda *run: not _ONLY_WORDS.fullmatch(text, *run)
    ):
        yield from (each.span() for each in _KEY.finditer(text, start, end) if not each[1] or is_random(each[1]))
        yield from (each.span(1) for each in _CARRIED.finditer(text, start, end) if is_random(each[1]))
        for each in _ARGUMENT.finditer(text, start, end):
            if is_random(each[1]) and _TAKES_KEYS.search(text, max(0, each.start() - 200), each.start(1)):
                yield each.span(1)
    if _PRIVATE in scan.cues:
        yield from (each.span() for each in _PRIVATE_KEY.finditer(text) if each.end() - each.start() > 60)
