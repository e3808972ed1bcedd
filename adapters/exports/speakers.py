"""Splits a chat that was saved as text at its speakers' labels, such as "#### You:" or "**Claude**".

A reply may quote a dialogue. So only a label written just like the first one opens a turn of the person's, and where
there is doubt the words go to the assistant.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from store.records import Author

ASSISTANTS = (
    r"chat ?gpt|gpt(?:[- ]?\d[\w.-]{0,20})?|claude|gemini|bard|grok|deepseek|perplexity|copilot|github copilot|le chat"
    r"|mistral|qwen|kimi|llama|cursor|codex|phind"
)
_NAMES = (
    r"(?P<person>you|user|human|me|prompt|du|vous|tú|você|你|用户|あなた|ユーザー)"
    rf"|(?P<assistant>(?:{ASSISTANTS})(?: [\w.-]{{1,12}}(?=[*:\n]|\Z))??|(?:ai )?assistant|ai|bot|agent|model|response)"
    r"|(?P<tool>plugin|tool|system)"
)
_VAGUE = ("model", "agent", "response", "bot")
_VERB = r"(?: (?:said|asked|says|replied|response|answer|message|prompt|a(?:vez)? dit|dijo|dijiste|disse)|说)?"
_ASIDE = r"(?P<aside> ?\([^()\n]{0,60}\)| ?\[[^\[\]\n]{0,40}\]|(?:, on| [-–—·]) [^\n*]{0,25}\d[^\n*]{0,40}| #?\d{1,4})?"
_STRESS = r"[*_]{0,3}"
_LABEL = re.compile(
    rf"(?P<mark>#{{1,6}} +|>> |\[(?=\w+\]:? *\Z)|(?:> ?)?(?=\*\*|__)|)(?P<stress>{_STRESS})"
    rf"(?:[^\x00-\x7f\w]{{1,4}} ?)?(?:\*\*)?(?:{_NAMES}){_VERB}\]?{_STRESS}{_ASIDE}"
    rf"(?:(?P<colon>[ \xa0]?[:：])(?:\*{{1,2}}_?|_{{1,2}}(?!\w))? *(?P<rest>.*)|{_STRESS} *)",
    re.IGNORECASE,
)
_CALLOUT = re.compile(rf"> ?\[!(?:nexus_|[\w-]{{1,20}}\][+-]? *\**)?(?:{_NAMES})(?:\]|\**:?\s*\Z)(?P<aside>.*)", re.I)
_STRANGER = re.compile(r"(#{1,6} +|\*\*|)\w[\w .()-]{0,40}?(?::|\*\*|:\*\*|\*\*:)? *")  # Such as a custom GPT's name.
_DETAILS = re.compile(r"\W*(?:Created|Updated|Exported|Link|Date)\W*:")
_ASKED = r"q|question|query|prompt|me|you|user|frage|pregunta|pergunta|domanda|vraag|вопрос|问题?|問題?|質問|질문"
_ANSWERED = r"answer|response|reply|antwort|réponse|respuesta|resposta|risposta|antwoord|ответ|回?答|답변"
_PART = re.compile(
    rf"(?P<mark>[^\w\n]{{0,12}}_{{0,2}})(?:(?P<asked>{_ASKED})|(?P<answer>{_ANSWERED})|a|output)(?: ?#?\d{{1,4}})?"
    r"(?: ?\([^()]{0,60}\))?(?:[*_ \xa0]*[:：\]].*|[*_ ]*)",
    re.IGNORECASE,
)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})([^`]*)")


class Turn(NamedTuple):
    author: Author | None  # None for a tool.
    text: str
    aside: str = ""  # What else its label says, such as a time.


class _Label(NamedTuple):
    line: int
    speaker: str
    style: tuple[str, bool]  # The markup, and whether it has a colon.
    name: str
    aside: str
    rest: str


def in_code(lines: list[str]) -> set[int]:
    """The lines of code blocks. A block that was never closed is none, or it would swallow the turns after it."""
    inside: set[int] = set()
    opened, mark = 0, ""
    for number, line in enumerate(lines):
        if (fence := _FENCE.fullmatch(line)) and fence[1].startswith(mark):
            if mark and not fence[2].strip():
                inside.update(range(opened, number + 1))
                mark = ""
            else:
                opened, mark = number, fence[1]
    return inside


def _labels(lines: list[str]) -> Iterator[_Label]:
    for number, line in enumerate(lines):
        if not (found := _CALLOUT.fullmatch(line) or _LABEL.fullmatch(line)):
            continue
        parts = found.groupdict()
        speaker = next(name for name in ("person", "assistant", "tool") if parts[name])
        mark = parts.get("mark", ">").strip() or parts.get("stress") or ""
        following = next((each for each in lines[number + 1 : number + 3] if each.strip()), "")
        account = parts.get("rest") and _DETAILS.match(following)  # "User: Anna", among an exporter's details.
        field = not mark and parts.get("rest") and parts[speaker].lower() in _VAGUE  # As in "Model: a single scull".
        if (mark or parts["colon"]) and not (account or field):
            style = (mark, bool(parts.get("colon")))
            yield _Label(number, speaker, style, parts[speaker].lower(), parts["aside"] or "", parts.get("rest") or "")


def has_prompt(text: str) -> bool:
    return any(each.speaker == "person" for each in _labels(text.split("\n")))


def has_reply(text: str) -> bool:
    """Whether some of a note stands under an assistant's name."""
    lines = text.split("\n")
    code = in_code(lines)
    replies = [e for e in _labels(lines) if e.speaker == "assistant" and e.line not in code and e.name not in _VAGUE]
    times = Counter((each.style, each.name) for each in replies)
    return any(
        name == "assistant" or (mark and colon) or mark == ">" or number > 1
        for ((mark, colon), name), number in times.items()
    )


def by_answers(text: str) -> Iterator[tuple[bool, str]]:
    """A note's stretches, and whether each stands under "Answer" or the like, which does not say who gave it."""
    lines = text.split("\n")
    code, start, asked, answering = in_code(lines), 0, False, False
    for number, line in enumerate(lines):
        if number not in code and (found := _PART.fullmatch(line)):
            asked = asked or bool(found["asked"])
            answers = not found["asked"] and bool(asked or (found["answer"] and found["mark"].strip("- ")))
            if answers != answering and (answers or found["asked"]):
                yield answering, "\n".join(lines[start:number])
                start, answering = number, answers
    yield answering, "\n".join(lines[start:])


def split(text: str) -> tuple[str, list[Turn]]:
    """What stands before the chat, and its turns. There are none unless both sides speak."""
    lines = text.split("\n")
    code, labels = in_code(lines), list(_labels(lines))
    asked = [each for each in labels if each.speaker == "person" and each.line not in code]
    if not asked:
        return text, []
    first = asked[0]
    asked = [each for each in asked if (each.style, each.name) == (first.style, first.name)]
    if not first.rest:
        asked = [each for each in asked if first.style[0] or not each.rest]
    others = [each for each in labels if each.speaker != "person" and each.line > first.line]
    others = [each for each in others if each.style[0][:1] == first.style[0][:1]]
    usual = Counter((each.style, each.name) for each in others if each.speaker == "assistant" and each.line not in code)
    ends = [*(each.line for each in asked[1:]), len(lines)]
    if not (usual or (first.style, first.name) == (("####", True), "you") or _one_stranger(lines, asked, ends)):
        return text, []
    answering = max(usual, key=usual.__getitem__, default=None)

    # An exporter may have lost the first prompt.
    early = (each for each in labels if (each.style, each.name) == answering and each.line not in code)
    opening = min(first, next(early, first))
    turns: list[Turn] = []
    if opening is not first:
        turns.append(Turn(Author.ASSISTANT, "\n".join([opening.rest, *lines[opening.line + 1 : first.line]])))
    waiting = others[::-1]
    for label, end in zip(asked, ends, strict=True):
        within = []
        while waiting and waiting[-1].line < end:
            within.append(waiting.pop())
        sure = [
            each
            for each in within
            if each.line not in code
            and ((each.style, each.name) == answering or (each.speaker == "tool" and each.style == first.style))
        ]
        starts = [label, *(sure or within[:1] or _stranger(lines, label, end))]
        for start, stop in zip(starts, [*(each.line for each in starts[1:]), end], strict=True):
            author = {"person": Author.PERSON, "assistant": Author.ASSISTANT}.get(start.speaker)
            if len(starts) == 1 and end < len(lines) and not first.style[0]:
                author = Author.PASTED  # Unanswered, and without markup: it may be a line that the reply made up.
            turns.append(Turn(author, "\n".join([start.rest, *lines[start.line + 1 : stop]]).strip("\n"), start.aside))
    return "\n".join(lines[: opening.line]), turns


def _one_stranger(lines: list[str], asked: list[_Label], ends: list[int]) -> bool:
    """Whether one and the same unknown name answers each of several prompts."""
    names = [lines[each.line] for pair in zip(asked, ends, strict=True) for each in _stranger(lines, *pair)]
    return bool(asked[0].style[0]) and len(names) == len(asked) > 1 and len(set(names)) == 1


def _stranger(lines: list[str], label: _Label, end: int) -> list[_Label]:
    """A reply under a name that is not known must not run on as the person's words."""
    for number in range(label.line + 1, end):
        found = _STRANGER.fullmatch(lines[number])
        if found and (found[1].strip(), ":" in found[0]) == label.style:
            return [_Label(number, "assistant", label.style, "", "", "")]
    return []
