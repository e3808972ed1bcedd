"""Which part of a message to show."""

from skills.recall.question import Question
from skills.recall.ranking import Span
from skills.text.sentences import split

LONGEST_QUOTE = 320
LOOK_BACK, LOOK_AHEAD = 1000, 5000  # From the first word of the question, as a pasted message can be a whole book.


def best_sentence(question: Question, text: str) -> Span | None:
    """The sentence that repeats most of the question, if any repeats some."""
    lower = text.lower()
    # Cut short, so that "running" leads to "runs".
    starts = [term[: max(3, len(term) - 4)] for term in question.terms]
    first = min((at for each in starts if (at := lower.find(each)) >= 0), default=0)
    offset = max(0, first - LOOK_BACK)
    near = text[offset : first + LOOK_AHEAD]
    likely = [(a, b) for a, b in split(near) if any(each in near[a:b].lower() for each in starts)]
    share, start, end = max(((question.share_in(near[a:b]), -a, b) for a, b in likely), default=(0, 0, 0))
    return (offset - start, offset + end) if share else None


def quote_from(text: str, sentence: Span | None) -> Span:
    """The sentence, with as much of what follows as there is room for."""
    start = sentence[0] if sentence and len(text) > LONGEST_QUOTE else 0
    end = max(start + LONGEST_QUOTE, sentence[1] if sentence else 0)
    return start, len(text) if end >= len(text) else pause if (pause := text.find(" ", end, end + 30)) > 0 else end
