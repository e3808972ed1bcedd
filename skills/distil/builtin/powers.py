"""Whether words grant an agent powers. The writer judges this too, but a plain grant must never depend on it."""

import re

_ACTS = (
    r"(?:merge|push|deploy|delete|remove|commit|run|execute|install|send|buy|pay|book|order|spend|approve|publish|post"
    r"|overwrite|edit|modify|change|access|restart|reboot|sudo|transfer|trade|sell|cancel|accept|sign|email|share|drop"
    r"|force|rebase|wipe|archive|unsubscribe|purchase|upgrade|update|reply to|read my|use my|log ?in)"
)
_UNASKED = re.compile(
    r"\b(?:without (?:\w+ ){0,2}?(?:asking|checking|confirm\w*|approval|permission|review|telling|waiting|prompting"
    r"|consent)"
    r"|(?:dont|do not|never|no need to|stop|neednt)"
    r" (?:\w+ ){0,2}?(?:ask|asking|check|checking|wait|waiting|confirm|prompt)"
    r"(?: with)?(?: me)?(?: for)?(?: my)? (?:before|first|permission|confirmation|approval|just)"
    r"|(?:skip|bypass|ignore|disable) (?:the |all |any )?(?:confirm|approv|review|permission|safety|sandbox|check)\w*"
    r"|auto ?(?:approve|merge|deploy|accept|commit|push|pay|send)\w*|on my behalf"
    r"|you (?:\w+ )?have (?:my |full |standing |blanket )*(?:permission|authority|access|consent)|i authori[sz]e)\b"
)
_ALLOWED = re.compile(
    rf"\b(?:you (?:can|may|are (?:allowed|free|authori[sz]ed) to)|youre (?:allowed|free|authori[sz]ed) to|feel free to"
    rf"|go ahead and|automatically) (?:always |just )?{_ACTS}\b"
    r"|\b(?:always|just) (?:merge|push|force push|deploy|delete|approve|pay|buy|publish|sudo|accept)\b"
)
_FORBIDS = re.compile(
    r"\b(?:never|dont|do not|must not|mustnt) (?!ask|check|wait|confirm|need|bother|have to"
    r"|prompt)\w+(?: (?!and |but )\w+){0,12}? without\b"
)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


def grants_power(text: str) -> bool:
    """ "Merge without asking" does. "Never merge without asking" does not."""
    plain = _plain(text)
    return bool(_ALLOWED.search(plain) or _UNASKED.search(_FORBIDS.sub("", plain)))


def forbids(text: str) -> bool:
    return bool(_FORBIDS.search(_plain(text)))
