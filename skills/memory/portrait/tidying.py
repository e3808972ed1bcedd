"""A memory that kept its owner's sentence as typed, made fit for a note."""

import re

from skills.memory.portrait.voice import outside_quotes

_UNMARKED = re.compile(
    r"(?<![\w./@'-])(?:([Ii])(m|ve)|([Ww]e)(ve)|([Dd]on|[Cc]an|[Dd]oesn|[Dd]idn|[Hh]aven|[Hh]asn|[Ii]sn|[Ww]on)(t)"
    r"|([Ss]he|[Hh]e|[Tt]here|[Tt]hat|[Ww]hat)(s)|([Yy]ou)(ve|re))(?= )"
)
_ASKS = (
    r"(?:so |and |but )?(?:(?:how|what|where|why)(?: (?!(?:I|we|s?he|it|they|you)\b)\w+)? "
    r"(?:do|does|is|are|can|should|would)|(?:can|could|should|do|would) (?:I|we|you)|does (?:it|that|this|an? .* still)"
    r"|is (?:it|that|there)|any (?:way|ideas?|tips?|tricks?|advice)) "
)
_OPENING_QUESTION = re.compile(f"(?i){_ASKS}|(?:what|how|why) (?!(?:I|we|my|our)\\b)")
_TRAILING_QUESTION = re.compile(f"(?i)(?:, {_ASKS}|(?: so| and| but)? (?:how|what|where) (?:do|can|should) I )[^,]*$")


def is_question(text: str) -> bool:
    return bool(_OPENING_QUESTION.match(text))


def tidied(text: str, *, order: bool) -> str:
    """With its apostrophes, and without a question that trails it. An `order` may be put as a question."""
    text = re.sub(r"^(?:And|But|So|Oh and|Btw),? (?=\S)(?!far)", "", text)
    for found in reversed(list(_UNMARKED.finditer(outside_quotes(text)))):
        word, ending = filter(None, found.groups())
        text = f"{text[: found.start()]}{'I' if word == 'i' else word}'{ending}{text[found.end() :]}"
    text = text if outside_quotes(text) != text else re.sub(r"(?:(?<=, )|(?<= and )|(?<= but ))i(?= )", "I", text)
    question = None if order else _TRAILING_QUESTION.search(outside_quotes(text))
    return text[: question.start()] if question else text.rstrip("! ") or text
