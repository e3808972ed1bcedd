"""From a person's own sentence to a note about them, since in an agent's notes "I" is the agent.

"I live in Leeds" becomes "lives in Leeds". Where that is not sure to be right it becomes "they live in Leeds", which
needs no verb changed, and where even that is not, the sentence is quoted whole.
"""

import re
from itertools import pairwise

from skills.memory.portrait import verbs
from skills.text.english import GRAMMAR, among

_FOREIGN = among("""ich mein meine meinen meinem meiner wir und ist bin habe nicht der das ein eine mit auf für mir
    mich uns bei hab den dem im zum jetzt seit von zu je j'ai suis mon ma mes nous et est une les des pas avec pour
    dans moi yo mi mis tengo estoy el la los las un una para con que es en de y sou meu minha tenho não uma em sono mio
    mia miei ho il di che ik mijn het een niet jag och är jestem mam się nie""")
_ENGLISH = (GRAMMAR | among("i'm i've we're we've don't always never every")) - among(
    "a i in me no so do was an am will"
)
_WORD = r"[^\W\d_]+(?:'[^\W\d_]+)?"
_QUOTED = re.compile(r"""(“[^”]*”|"[^"]*"|`[^`]*`|(?<!\w)'[^']*'(?!\w))""")
_ALONE = r"(?<![\w./@'-])(?:{})(?![\w/@'-]|\.\w)"
_FIRST_PERSON = re.compile(_ALONE.format(r"(?:[Ii]|we)(?:'(?:m|re|ve|ll|d))?|my|our|me|us|myself|ourselves|mine|ours"))
_OPENING = re.compile(_ALONE.format(r"(?:^|(?<=[.!?] ))(?:We(?:'\w+)?|My|Our|Me|Mine)|(?:My|Our)(?= [a-z])"))
_SPEAKER = re.compile(r"(I|we)(?:'(m|re|ve|ll|d))? (?=\S)")
_USER = re.compile(r"(?:[Tt]he u|U)ser('s)? (?=\S)")
_NEXT_CLAUSE = re.compile(r"(, (?:and |but |so )?| (?:and|but) |\. )(?=(?:I|we)[ '])")
_PAIR = re.compile(r"((?:my|our) (?:[\w-]+ )?[\w-]+|[A-Z]\w+) and (?:I|me)(?= )")
_SPELT_OUT = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_PLURAL = {"am": "are", "was": "were", "wasn't": "weren't"}
_THEY = {"my": "their", "our": "their", "me": "them", "us": "them", "mine": "theirs", "ours": "theirs"}
_THE_USER = {"their": "the user's", "them": "the user", "theirs": "the user's"}
_JOINS = among("and but or then so")
_BEFORE_NOUN = among("a an the my our his her their this that every each some any it them all everything")
_PREPOSITIONS = among("in on at to for from with by as into about off up out")
# After one of these, a later verb may have another subject or be an infinitive.
_NEW_SUBJECT = among("""when if because that while where since who which unless until till whenever so he she it they
    you we I is are has""")
_NEW_FOOTING = _NEW_SUBJECT | verbs.MODALS | among("to don't do didn't was were")
_BEFORE_NUMERAL = among("type class phase part stage level grade use not word say write")
_NEEDS_WE = re.compile(r"\b(?:each other|together|both|ourselves|all)\b")
_COMMON = GRAMMAR | among("""always never every each all any both after before give keep don't stop only answer reply
    explain write tell show make put be avoid check ask call skip assume stick treat remind warn correct address go
    don quit when whenever if there's it's he's she's strong""")


def is_english(text: str) -> bool:
    """A quick guess, from the script and the little words. What has neither sort of word is left as it is anyway."""
    letters = [each for each in text if each.isalpha()]
    words = re.findall(_WORD, text[:1].lower() + text[1:])
    ours = sum(each.lower() in _ENGLISH for each in words)
    ours += sum(one in ("i", "I") and bool(verbs.third(other)) for one, other in pairwise(words))
    if not ours and 3 * sum(each > "\u024f" for each in letters) > len(letters):
        return False
    return ours >= sum(each in _FOREIGN for each in words)


def quoted(text: str) -> str:
    return f"“{text}”"


def outside_quotes(text: str) -> str:
    """The text at the same length, with whatever it quotes blanked."""
    return _QUOTED.sub(lambda found: "_" * len(found[0]), text)


def of_self(text: str) -> str | None:
    """A note whose unspoken subject is the person. None if the sentence cannot be turned safely."""
    text = _lowered(_without_user(text))
    first, *rest = [text] if _QUOTED.search(text) else _NEXT_CLAUSE.split(text)
    said, going_on = "", True
    for joint, clause in zip(["", *rest[::2]], [first, *rest[1::2]], strict=True):
        turned = _without_subject(clause) if going_on else None
        going_on = bool(turned) and _NEW_SUBJECT.isdisjoint(clause.split()[2:])
        said += (", " if turned and joint == ". " else joint) + (turned or clause)
    said = re.sub(r"^(?:is (?:an? (?!(?:bit|little|lot|few) ))?|(has) got (?!to ))(?=\S)", _shorter, said)
    if said == text:
        said = re.sub(r"^(?:my|our) (?!(?:\S+ ){1,2}and (?:I|me)\b|own )", "", said)
    return _pronouns(said, others=bool(re.search(r"(?i)\b(?:they|them|their)\b", text)))


def _without_user(text: str) -> str:
    """An agent's own entry names its subject, as in "User swims on Fridays". "User research is my job" does not."""
    if not (found := _USER.match(text)) or _FIRST_PERSON.search(text):
        return text
    rest = text[found.end() :]
    words = rest.split(" ")
    return rest if found[1] or verbs.is_finite(words[_after_adverbs(words, 0)]) else text


def of_other(text: str) -> str | None:
    """A note under someone else's name, where the person has to be named outright."""
    return _pronouns(_lowered(text), others=True)


def as_order(text: str) -> str | None:
    """An instruction. Its subject stays, because without one it would be the agent."""
    return _pronouns(_lowered(text), others=bool(re.search(r"(?i)\b(?:they|them|their)\b", text)))


def _shorter(found: re.Match[str]) -> str:
    return f"{found[1]} " if found[1] else ""


def _lowered(text: str) -> str:
    """Without the capitals that only mark the start of a sentence."""
    text = _OPENING.sub(lambda found: found[0].lower(), re.sub(r"^i(?=[ '])", "I", text))
    first = text.split(" ")[0].rstrip(",")
    plain = first.istitle() or first.partition("'")[0].istitle()
    common = first.lower() in _COMMON and first not in ("I", "Will", "Don") and not first.startswith("I'")
    return text[0].lower() + text[1:] if plain and common else text


def _without_subject(clause: str) -> str | None:
    """ "I sing and play the cello" as "sings and plays the cello"."""
    if not (found := _SPEAKER.match(clause)) or (found[1] == "we" and _NEEDS_WE.search(clause)) or found[2] == "d":
        return None
    words = [*([_SPELT_OUT[found[2]]] if found[2] else []), *clause[found.end() :].split(" ")]
    head = _after_adverbs(words, 0)
    if head == len(words) or not (verb := verbs.third(words[head])):
        return None
    if words[head] == "are" and re.match(r"(?:an?|\w+s)\b", " ".join(words[head + 1 :])):
        return None  # "We are Quakers", or "a charity".
    # After "can't" or "will", a second verb is most likely an infinitive, but it need not be.
    footing = words[head] not in _NEW_FOOTING or words[head] in ("are", "was", "were")
    words[head] = verb
    for at in range(head + 1, len(words)):
        footing = footing and words[at] not in _NEW_FOOTING
        place = _after_adverbs(words, at + (words[at] in _JOINS))
        if place == len(words) or not (words[at] in _JOINS or words[at - 1].endswith(",")):
            continue
        second = _second_verb(words[place], words[place + 1 : place + 2])
        if second == "maybe" and words[at] == "or" and at > head + 1:
            continue  # "Meat or fish".
        if second == "yes" and footing:
            words[place] = verbs.third(words[place]) or words[place]
        elif second != "no":
            return None
    return " ".join(words)


def _after_adverbs(words: list[str], at: int) -> int:
    while at < len(words) - 1 and verbs.is_adverb(words[at]):
        at += 1
    return at


def _second_verb(word: str, after: list[str]) -> str:
    """Whether a word after "and" is a verb that agrees with "I": yes, no or maybe."""
    following = after[0] if after else ""
    governs = following in _BEFORE_NOUN or following in _PREPOSITIONS or following[:1].isupper()
    if verbs.is_present(word):
        return "yes" if governs or not verbs.may_be_noun(word) else "maybe"
    if verbs.is_present(word.rstrip(",")):
        return "maybe"
    could_be = word.isalpha() and word.islower() and not word.endswith(("s", "ing", "ed")) and not verbs.is_past(word)
    known = word in GRAMMAR or word in _PREPOSITIONS or word in _BEFORE_NOUN or word in _JOINS
    return "maybe" if could_be and not known and following in _BEFORE_NOUN else "no"


def _pronouns(text: str, *, others: bool) -> str | None:
    """With "they" for "I", or "the user" if there are `others` whom "they" could mean."""
    said, done = "", 0
    if (pair := _PAIR.match(text)) and not any(map(verbs.is_finite, pair[1].split())):
        text, others = f"the user and {re.sub('^(my|our) ', 'their ', pair[1])}{text[pair.end() :]}", False
    for found in _FIRST_PERSON.finditer(outside_quotes(text)):
        before, after = text[: found.start()], text[found.end() :]
        if found[0][0] in "Iiw":
            if not (change := _subject(found[0], before, after, others=others)):
                return None
            word, used = change
        else:
            word, used = _object(found[0], before, others=others), 0
        said, done = said + text[done : found.start()] + word, found.end() + used
    return said + text[done:]


def _object(word: str, before: str, *, others: bool) -> str:
    if word == "mine" and not before.endswith(("of ", "is ", "are ", "not ", "like ", "than ")) and before:
        return word  # A gold mine.
    if word.endswith(("self", "selves")):
        return "themselves"
    return _THE_USER[_THEY[word]] if others else _THEY[word]


def _subject(word: str, before: str, after: str, *, others: bool) -> tuple[str, int] | None:
    """What stands for "I" or "we" here, and how many of the characters after it that takes in."""
    pronoun, _, short = word.partition("'")
    following = [_SPELT_OUT[short]] if short else re.findall(r"(?<= )[\w']+", after[:60])
    head = _after_adverbs(following, 0)
    verb = following[head] if following and after.startswith(" ") else ""
    last = before.split()[-1] if before.strip() else "."
    opens = last[-1] in ",.:" or (last.islower() and last not in _BEFORE_NUMERAL)
    if not verbs.third(verb) and not (opens and verb.islower()):
        return None  # Type I diabetes, or the word itself.
    if others and last == "and" and not any(map(verbs.is_finite, before.split())):
        return None  # It may be half of the subject.
    if not others or pronoun == "we":
        if verb in _PLURAL and not short:
            lead = after[: after.index(verb, sum(len(each) + 1 for each in following[:head]))]
            return f"they{lead}{_PLURAL[verb]}", len(lead + verb)
        return "they" + (f"'{'re' if short == 'm' else short}" if short else ""), 0
    clause = re.match(r"(?:(?!,? (?:and |but |so )?(?:I|we)[ '])[^.])*", after)
    whole = clause[0] if clause else ""
    if last in _NEW_SUBJECT:
        whole = whole.partition(", ")[0]  # What follows "when I ask," has another subject.
    if not (turned := _without_subject(f"I{word[1:]}{whole}")):
        return None
    # Only the verbs have changed, so the words from the last of them on are still to be read for pronouns.
    old, new = whole.split(" ")[1:], turned.split(" ")
    new, opening = (new[1:], f"the user {new[0]}") if short else (new, "the user")
    changed = max((at + 1 for at, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]), default=0)
    if _FIRST_PERSON.search(" ".join(old[:changed])):
        return None
    return " ".join([opening, *new[:changed]]), sum(len(each) + 1 for each in old[:changed])
