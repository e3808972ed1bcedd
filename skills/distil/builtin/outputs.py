"""What the columns of the networks' outputs mean. Each network has the columns up to the last that it needs."""

KINDS = (
    *("instruction", "identity", "career", "project", "decision"),
    *("preference", "environment", "procedure", "temporary"),
)
TOPICS = (
    *("name", "age", "background", "language", "contact", "home", "people", "pet", "health", "allergy", "diet"),
    *("food", "money", "vehicle", "job", "study", "skill", "project", "device", "software", "possession", "hobby"),
    *("taste", "routine", "travel", "answers", "event"),
)
SUBJECTS = ("self", "partner", "child", "parent", "sibling", "relative", "friend", "colleague", "pet")
FLAGS = ("health", "money", "passing", "grant", "direction")
CASES = (str, str.capitalize, str.upper, str.lower)
APOSTROPHES = 3  # None, or one before the last letter or the last two.
MOST_PHRASES = 200


def _after(last: slice, size: int) -> slice:
    return slice(last.stop, last.stop + size)


# The finder, for each word: it is worth keeping; it is within a statement; it opens one; it closes one.
KEEP, WITHIN, OPENS, CLOSES = range(4)
FINDING = slice(0, 4)

# The writer, shown a finished wording alone, for each piece: the sentence goes wrong here.
FAULT = 0

# The writer, averaged over a fact's words.
WORTH = _after(FINDING, 1)  # A second opinion on whether it is worth keeping.
KIND = _after(WORTH, len(KINDS))
TOPIC = _after(KIND, len(TOPICS))
SUBJECT = _after(TOPIC, len(SUBJECTS))
FLAG = _after(SUBJECT, len(FLAGS))
# The writer, for each word in view: it is the name of whom the fact is about. The first piece stands for none.
NAME = _after(FLAG, 1)

# The English writer alone, for each word.
DROP = _after(NAME, 1)
CASE = _after(DROP, len(CASES))
APOSTROPHE = _after(CASE, APOSTROPHES)
REFERENT = _after(APOSTROPHE, 2)  # It is the first, or the last, of the earlier words that the fact points at.
PHRASE_BEFORE = _after(REFERENT, MOST_PHRASES)  # Which phrase goes before it, if it is kept.
PHRASE_INSTEAD = _after(PHRASE_BEFORE, MOST_PHRASES)  # Added to the next kept word's, if it is dropped.
