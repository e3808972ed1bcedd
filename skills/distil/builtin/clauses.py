"""Cuts a sentence where a fact may end and a request begin. People often type both with no mark between them."""

import re

from skills.distil.builtin.words import GROUPS, IRREGULAR_PAST
from skills.text.english import ASKING, FINITE, MEN, PEOPLE, WOMEN

_SUBJECT = r"(?:i|i['’]?m|i['’]?ve|i['’]?d|i['’]ll|we|we['’]?ve|we['’]re|my|our)\b"
_QUESTION = r"""(?:
      (?:can|could|would|will)\ (?:you|u|they|that|it|this|the)\b | (?:can|should|shd|do)\ (?:i|we)\b
    | (?:is|will|does)\ (?:there|that)\b | (?:does|should)\ (?:it|this)\b | will\ (?:an?|\w+ing)\b
    | (?:how|what|where|why|when)\ (?:do|does|can|should|would|is)\b | how\ (?:many|much|long|often)\b
    | (?<!know\ )(?<!learn\ )(?<!ing\ )how\ to\b | what\ (?:else|kind|sort|type|next|has\ to)\b | what['’]?s\b
    | (?:what|which)\ (?!i\ |we\ |is\ |was\ |my\ )\w+\ (?:is|are|do|does|should|can|works|and\ when)\b
    | any\ (?:ideas|tips|advice|suggestions)\b | (?:give|tell|write|help)\ me\b | make\ (?:me|it)\ an?\b | put\ that\b
    | (?<!i\ )(?<!we\ )(?<!they\ )need\ (?:an?|some)\b | please\b | pls\b)"""
_VERBS = "|".join(sorted(FINITE | IRREGULAR_PAST | {"says", "refuses"}))
_CUT = re.compile(
    rf"""(?<=[,;:])\s+ | \s+(?=[-–—]+\s) | (?<=\w)(?=—) | (?<=[a-z],)(?=[a-z])
    | \s+(?=(?:but|because|cos|coz|cause|bc|although|though|whereas|if)\s)
    | \s+(?=\({_SUBJECT})
    | \s+(?=so\s(?!much|many|far|long|that))
    | \s+(?=(?:and|&|since|as|(?<!days\ )when|while|now\ that|given|given\ that|plus|also)\s+{_SUBJECT}
        (?!\ was\ (?:\d|an?\ |little|young)))
    | \s+(?=(?:and|n)\s+(?:{_VERBS}|one|someone|people|mine|im|he|she|they|it|its|it['’]s|hes|shes|theyre
        |the|there|now|need|needs|want|wanted|would|am|have
        |can|cant|can['’]t|could|will|since|got|keeps?|they['’]?ve|theres|\w+\ (?:is|has|was|keeps|wont)|dont
        |don['’]t|what|how|was|nobody|no|this|that|you)\b)
    | \s+(?=(?:that|who)\s+(?:needs?|wants?)\s|(?:looking|wondering)\s+(?:for|to|if|how|what)\s)
    | (?P<asks>\s+)(?={_QUESTION})
    | (?:(?<=add\ that)|(?<=in\ that)|(?<=ion\ that)|(?<=ter\ that)|(?<=act\ that)|(?<=ote\ that)|(?<=ber\ that)
    |(?<=ind\ that)|(?<=ing\ that)|(?<=ven\ that)|(?<=ist\ that)|(?<=say\ that))(?P<told>\s+)
    | \s+(?=(?:my|our)\ \w+(?:\ \w+)?\ (?:is|are|has)\ |(?:cant|can['’]t)\ stand|(?<=about\ )i\ )
    | \s+(?=(?:i['’]?m|i['’]?ve|weve|we\ (?:have|are|live)
        |i\ (?:need|want|am|have|cant|dont|live|work|take|only|never|always|hate|love|teach|drive))\s)""",
    re.VERBOSE | re.IGNORECASE,
)
# No clause ends with one of these, so a cut after it would fall inside the clause.
_UNFINISHED = re.compile(
    r"""(?<![\w'’])(?:and|but|so|or|because|cos|since|as|when|while|if|that|which|what|where|how|why|who|also|now
    |plus|to
    |though|although|you|i|im|i['’]m|am|is|are|was|been|we['’]re|not|even|only|just|currently|still|think|know|say|said
    |tell\ me|theres|u|like|assume|remember|nor|neither|actually|always|told|well|really|of|for|in|on|with|at|from
    |imagine|suppose|supposing|pretend
    |until|unless|whenever|time
    |after|before|do|things?|everything|anything|something|all|never|always|dont|don['’]t)$""",
    re.VERBOSE | re.IGNORECASE,
)
_LONE_QUESTION = re.compile(r"\?$|^(?:why|how|help|ideas|thoughts|tips|advice|thanks)\b", re.IGNORECASE)
_HALF_A_SUBJECT = re.compile(
    rf"(?:\w+,? )?(?:me|my (?:{'|'.join(sorted(WOMEN | MEN | PEOPLE | GROUPS))})(?-i: [A-Z]\w+)?)$", re.IGNORECASE
)


def cut(sentence: str) -> list[tuple[int, int]]:
    """The start and end of each clause. Lone words, such as the items of a list, stay with a neighbour."""
    spans: list[tuple[int, int]] = []
    start = 0
    for mark in _CUT.finditer(sentence):
        end = mark.start()
        unfinished = _UNFINISHED.search(sentence, max(start, end - 11), end)
        # "I use Linux now what editor is best": before a question, "now" closes the fact.
        if unfinished and not mark["told"] and not (mark["asks"] and unfinished[0] == "now" and end - start > 12):
            continue
        if sentence.startswith("and ", mark.end()) and _HALF_A_SUBJECT.fullmatch(sentence, start, end):
            continue
        if " " in sentence[start:end].strip("-–— "):
            spans.append((start, end))
        elif spans and sentence[spans[-1][1] - 1] == "," and start < end and sentence[start:end].lower() not in ASKING:
            spans[-1] = spans[-1][0], end
        else:
            continue
        start = mark.end()
    if spans and " " not in sentence[start:] and not _LONE_QUESTION.search(sentence[start:]):
        spans[-1] = spans[-1][0], len(sentence)
    else:
        spans.append((start, len(sentence)))
    return spans
