"""The usual ways of saying something lasting about oneself, and of saying nothing of the sort.

Each is only a cue: the head learns how far to trust it. They match lower-case words without apostrophes.
"""

import re
from collections.abc import Iterable

from skills.distil.builtin.grammar import core
from skills.distil.builtin.words import DEVICES, GROUPS, HEALTH, ROLES, VENTURES
from skills.text.english import MEN, PEOPLE, PETS, WOMEN


def _any(members: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(members))})s?"


_SOFT = (
    r"(?:(?:currently|also|now|still|just|recently|actually|really|mainly|mostly|already|absolutely|only|both|all) )*"
)
_I = rf"(?:i|we) {_SOFT}"
_AM = rf"(?:im|i am|we are|^were|i {_SOFT}am|^am) {_SOFT}"
_HAVE = rf"(?:i|we|ive|weve) {_SOFT}(?:have got|have|got) "
_BEEN = rf"(?:ive|weve|i have|we have|^)\b ?{_SOFT}been "
_FEW = r"(?:\w+ ){0,3}"
_KIN = _any(WOMEN | MEN | PEOPLE | GROUPS | PETS)
_WORKS = _any(
    VENTURES
    | {
        "app",
        "product",
        "website",
        "site",
        "platform",
        "project",
        "book",
        "course",
        "game",
        "line",
        "portal",
        "marketplace",
        "community",
    }
)
_MAKING = (
    "(?:building|creating|developing|designing|making|writing|working on|starting|launching|planning|running|opening"
    "|organi[sz]ing|renovating|restoring|setting up|producing|researching|doing)"
)

_LASTING = {
    "is a": rf"{_AM}(?:a|an|the) (?!bit|little|lot|one who|same|tad|level)\w+",
    "role": rf"(?:{_AM}(?!no)|{_BEEN}|^as |^being |work as |job as |i was an? )(?:\w+ ){{0,5}}{_any(ROLES)}"
    rf"|my (?:job|role|work) as|^as an? (?:\w+ )?(?:mum|mom|mother|dad|father|parent)|^{_FEW}{_any(ROLES)} here",
    "state": rf"{_AM}(?:from|based|originally|married|divorced|single|retired|allergic|vegan|vegetarian|fluent"
    rf"|proficient"
    rf"|experienced|graduated|employed|responsible for|in charge of|\d\d|in my \w+ (?:year|semester)|{_any(HEALTH)})",
    "works": rf"(?:{_I}|{_AM}|{_BEEN})(?:work(?:ed|ing)? (?:as|at|for|in|from|with|part|full|remotely)|teach(?:ing)?"
    rf"|taught"
    r"|study(?:ing)?|studied|graduated|majored|majoring|speciali[sz]e|qualified|manage|lead|founded|freelance"
    r"|volunteer|report to)",
    "lives": rf"(?:{_I}|{_AM})(?:live|living|lived|grew up|moved to|was born|come from|speak)",
    "runs": rf"{_I}(?:(?:run|own|operate|drive|ride|host|coach|started|keep|rent|play) (?:a|an|the|my|our|two|three)"
    rf"|collect|breed)",
    "sells": rf"{_I}(?:sell|offer|provide|manufacture|supply|serve)",
    "makes": rf"(?:{_AM}|{_BEEN}){_MAKING} (?:a|an|my|our)",
    "learns": rf"(?:{_AM}|{_BEEN}|^)(?:learning|training for|preparing for|studying for|applying (?:to|for))",
    "means to": rf"(?:{_I}(?:want|plan|would like|hope|intend)|id like|{_AM}(?:planning|going|looking|about)) to"
    r" (?:start|open|launch|become|found|land a|retrain|move to|switch careers?)",
    "means to make": rf"(?:{_I}(?:want|plan|would like|intend|need)|id like|{_AM}(?:planning|going|looking|trying)) to"
    rf" (?:create|build|make|develop|write|design|set up) (?:a|an|my|our)"
    rf" (?:(?!for |to |of |about )\w+ ){{0,4}}{_WORKS}",
    "has": rf"{_HAVE}(?:\w+ ){{0,4}}(?:{_KIN}|{_WORKS}|{_any(DEVICES | HEALTH)}|bu[sz]+i?ne?s+)",
    "made": rf"(?:{_I}|ive |weve |{_HAVE})(?:built|created|developed|launched|published|opened|written|wrote)"
    rf" (?:a|an|my|our)"
    rf" (?:\w+ ){{0,4}}{_WORKS}",
    "aims": r"^(?:my|our) (?:\w+ ){0,2}(?:dream|ambition|mission|passion|hobby|hobbies|interests|skills|expertise"
    r"|speciali?ty)"
    r" (?:is|are|includes?)",
    "is new to": rf"{_AM}(?:new to|(?:very |quite )?(?:good at|skilled|familiar with|certified|trained|licensed))",
    "has learnt": rf"{_HAVE}(?:\w+ ){{0,5}}(?:experience|degree|background|phd|masters|bachelors|diploma"
    rf"|certification|knowledge|expertise|familiarity|licen[cs]e|qualification)",
    "takes": rf"{_I}take (?:\w+ ){{1,3}}for|(?:{_I}(?:was|got|have been)|ive been|^) ?diagnosed|{_I}suffer",
    "name": r"my (?:\w+ )?(?:name is|names|birthday|surname|address is|(?:mobile|phone|github|email)(?: number)? is)"
    r"|^name is|call me|i go by",
    "my people": rf"^(?:my|our) (?!(?:friend|colleague|coworker|neighbou?r|teacher)s? (?:is|has) (?!called))"
    rf"{_FEW}{_KIN} (?:\w+ )?(?:is|are|has|have|works|lives|cant|loves"
    rf"|hates)(?! (?:\w+ing|asking|been \w+ing))",
    "their life": r"^(?:(?:hes|shes|he is|she is) (?:allergic|\d\d?$|from)|(?:he|she) (?:works|lives|teaches|drives)"
    rf"|(?:he|she) has {_FEW}{_any(HEALTH)})",
    "my work": rf"(?:my|our) {_FEW}(?:{_WORKS}|research|job|background|major|field) (?:\w+ )?"
    r"(?:is (?:a|an|about|on|in|called|named)|called|named|sells|makes|helps|focuses|speciali[sz]es|provides|offers)",
    "likes": rf"(?:{_I}(?:love|hate|enjoy|prefer|like|dislike|adore|cant stand|dont (?:like|eat|drink|drive|smoke|own))"
    r"(?! (?:it|this|that|these|those|the|number|your?|how|what|option|them|both|all|\d+|to (?:know|see|have))\b)"
    rf"|{_AM}(?:a (?:\w+ )?fan|passionate|into)|my favou?rite"
    rf"|{_AM}interested in (?!(?:the|this|that|these|those|number|option|how|what|your?|\d+|\w+ing)\b)\w+)",
    "habit": rf"{_I}(?:always|never|usually|often|normally|typically|tend to|regularly"
    rf"|only (?:eat|drink|buy|wear|play|read|use))"
    rf"|^{_I}(?:\w+ ){{1,7}}(?:(?:once|twice|times|hours|days|miles|km) (?:a|per) (?:day|week|month)|full time"
    rf"|for a living|daily|weekly"
    r"|every (?:day|morning|night|week|weekend|\w+day)|on \w+days|(?:at|on|in) (?:the )?weekends?)",
    "routine": r"^(?:every|each|most|on \w+days|(?:first|last) \w+ (?:of|monthly)) (?:\w+ ){0,4}i"
    r" (?!ask|say|send|type|give|paste|try|get|run (?:it|the|this))\w+",
    "uses": rf"{_I}(?:use|run|switched to|host) (?!it|this|that|the|these)",
    "switched": rf"(?:{_I}|ive |weve |{_HAVE}|^{_SOFT})(?:switched|moved|migrated|upgraded|swapped|relocated|changed"
    r"|shifted|traded|gone) (?:\w+ ){0,4}?(?:from|over|for an?)|(?:switched|moved|migrated|upgraded|relocated) to"
    rf"|my go to|(?:just|has) turned \w+",
    "decided": r"(?:i|we|ive|weve|have|^) ?(?:decided|chose|settled on|given up|gave up|quit|resolved"
    r"|made up (?:my|our) minds?)"
    r"|(?:ill|i will|well|we will) (?:never|only ever|always)|never again|i (?:refuse to|wont ever)",
    "rule": r"from now on|from here on|going forward|in (?:the )?future"
    r"|^(?:please )?(?:always|never|dont ever)(?! \w+ing)|by default",
}
_FLEETING = {
    "wants of you": r"(?:want|need|like|ask|asked|asking) (?:you|u)",
    "will hand over": r"(?:i will|ill|going to) (?:\w+ )?(?:give|provide|send|paste|ask|tell|type|share|show|write"
    r"|list)",
    "points": r"the following|below|above|attached|(?:this|these) (?:code|text|list|data|error|one|file|table)",
    "thinks": rf"^{_I}(?:think|thought|mean|meant|guess|see|know|understand|agree|wonder|said|feel|suppose|believe|hope"
    r"|dont (?:think|know|understand|see|get|want|need)|didnt|tried|noticed|heard|read|asked|appreciate)",
    "is trying": rf"{_AM}(?:trying|getting|having|not sure|confused|curious|wondering|sorry|stuck|unable|looking for"
    rf"|asking)",
    "asks how": r"(?:how|what|where|when|why|which|^)\b ?(?:do|can|should|could|would|will|shall) (?:i|we)",
    "half means": rf"(?:{_AM}|{_BEEN}|i was )(?:thinking|considering|leaning|hoping|meaning|wondering|deciding"
    rf"|looking (?:to|forward|at))"
    r"|^(?:i think )?(?:ill|i will|well|i might|i may|i could|i should)(?! (?:never|only ever|always))",
    "feels": rf"{_AM}(?:so |very |a bit |a little |particularly )?(?:glad|excited|worried|concerned|nervous|feeling"
    rf"|happy|intrigued"
    r"|confident|sure|drawn|open)|(?:ive|i have) (?:heard|noticed|read|seen)|i never (?:knew|reali[sz]ed)",
    "outing": r"(?:planning|organi[sz]ing|preparing for)"
    r" (?:\w+ ){1,5}(?:trip|party|dinner|vacation|holiday|visit|getaway)",
    "happened": r"yesterday|last (?:night|week|weekend|\w+day)|this (?:morning|afternoon)"
    r"|just (?:got back|finished|remembered)",
    "disclaims": rf"^{_AM}(?:not an?|no) (?:lawyer|doctor|expert|scientist|accountant)$",
    "as if": r"(?:like|as if|as though) (?:im|i am|i was|i were)",
    "praises": rf"^{_I}(?:love|like) (?:it|this|that|these|those|them|everything|all|the|your?)",
    "points back": r"those|these|you (?:mentioned|suggested|said|gave|listed)",
    "if": r"^(?:if|when|once|after|before|unless)",
    "will be": r"should|must|will be|would be|needs? to|has to",
}
# Verbs in which people talk about the task. Any other in the simple present tells of a habit or a trade.
_TALK = (
    "(?:am|are|was|were|have|had|has|did|dont|didnt|cant|cannot|can|could|will|would|should|shall|may|might|must|want|need"
    "|think|thought|mean|meant|guess|see|saw|know|understand|agree|wonder|said|say|feel|felt|suppose|believe|hope|find|found"
    "|like|love|get|got|try|ask|tell|told|give|gave|send|sent|suggest|appreciate|assume|expect|notice|realize|realise|keep"
    "|remember|forgot|add|put|click|type|enter|explain|describe|provide|present|propose|show|wish|look|went|made|took|came"
    r"|just|also|really|still|now|then|already|only|not|\w+ed|\w+ly)"
)
_PLAIN = {
    "does": rf"^{_I}(?!{_TALK}\b)[a-z]+ (?!it|this|that|them|you|not)\w+",
    "is doing": rf"^{_AM}(?!(?:try|gett|hav|look|go|us|ask|think|wonder|talk|see|feel|hop|consider|runn|giv|send)ing)"
    r"\w+ing (?:a|an|my|our)",
    "has been": rf"^{_BEEN}(?:an?|\w+ing (?:\w+ ){{1,8}}(?:for (?:\w+ ){{1,3}}years?|since))",
    "theirs is": rf"^(?:all )?(?:my|our) {_FEW}(?:is an?|runs|uses|lives in|sells|makes|builds|imports|owns|does)",
}
_TELLING = {
    "a venture": rf"^(?:\w+ ){{1,3}}is (?:a|an) (?:\w+ ){{0,5}}(?:{_WORKS}) (?:that|which|for|based|in)",
    "my named": r"for (?:my|our) (?:\w+ ){1,4}(?:called|named|that sells|selling)",
    "my liking": r"my (?:love|passion|interest|experience|career|background) (?:for|of|in|as|with)",
    "my own": rf"(?:my|our) {_FEW}(?:{_KIN}|{_WORKS}|{_any(DEVICES | HEALTH)}|practice|\w+shop)",
}
_VENTURE = {
    "the venture is": rf"^(?:the|this|a) {_FEW}(?:{_WORKS}|idea|goal|aim|research|study|topic|problem) {_FEW}"
    r"(?:is|will be) (?:about|called|named|for|to|an?|\w+ing)",
    "help me make": rf"help (?:me|us) (?:to )?(?:make|build|create|start|launch|develop|design) an? {_FEW}{_WORKS}",
}
_GROUPS = {"lasting": _LASTING, "fleeting": _FLEETING, "plain": _PLAIN, "telling": _TELLING, "venture": _VENTURE}
_PATTERNS = [
    (group, name, re.compile(rf"\b(?:{pattern})\b"))
    for group, patterns in _GROUPS.items()
    for name, pattern in patterns.items()
]
LASTING, FLEETING, VENTURE = "!lasting", "!fleeting", "!venture"
TELLING = frozenset({"!lasting inside", "!telling"})


def matched(found: list[str]) -> list[str]:
    said = core(found)
    # The "as" of "as a nurse" is no mere joining word.
    plain = " ".join(["as", *said] if found[: -len(said)][-1:] == ["as"] and said[0] in ("a", "an") else said)
    cues = []
    for group, name, pattern in _PATTERNS:
        if match := pattern.search(plain):
            # In "list the services we offer" the pattern is there, but it is not what is being said.
            buried = group == "lasting" and name != "rule" and plain.count(" ", 0, match.start()) > 3
            cues += [f"!{group} inside" if buried else f"!{group}", f"!{name}"]
    return cues
