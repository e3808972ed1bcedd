"""Whom each memory is about. The distiller's subject says which sort of person; the words say which one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from skills.memory.portrait import verbs
from skills.text.english import GRAMMAR, HABIT, MEN, MONTHS, PEOPLE, PETS, WEEKDAYS, WOMEN, among
from skills.text.wording import grouped
from store.records import SELF, Kind, Memory

_KINDS = grouped("""partner wife husband hubby spouse girlfriend boyfriend gf bf fiance fiancé fiancee fiancée missus,
    child son daughter kid baby toddler teenager youngest eldest oldest stepson stepdaughter kids children twins sons
    daughters boys girls, parent mum mom mam mother dad father stepmum stepmom stepdad parents,
    sibling sister brother, friend mate roommate flatmate housemate neighbour neighbor landlord,
    colleague boss manager supervisor advisor coworker cofounder mentor tutor teacher therapist doctor""")
_KINDS |= dict.fromkeys(PETS - {"lab"} | among("dogs cats"), "pet")
_KINDS |= dict.fromkeys((WOMEN | MEN | PEOPLE) - _KINDS.keys() - among("ex girl boy lad"), "relative")
_SAME = grouped("""mother mum mom mam, father dad, husband hubby, girlfriend gf, boyfriend bf, wife missus,
    manager boss, eldest oldest, cat kitten, dog puppy pup labrador retriever spaniel terrier collie greyhound beagle
    poodle dachshund husky pug shepherd lurcher whippet""")
_UNNAMED = {"partner": "Partner", "child": "Children", "parent": "Parents", "sibling": "Siblings", "pet": "Pets"} | {
    "relative": "Relatives",
    "friend": "Friends",
    "colleague": "Colleagues",
}
_NO_NAME = (
    GRAMMAR
    | HABIT
    | _KINDS.keys()
    | {*MONTHS, *WEEKDAYS} - {"april", "june"}
    | among("only often then even too tongue dr mr mrs ms prof")
)
_WORD = r"[^\W\d_][\w-]*"
_NAME = rf"(?:(?:dr|mrs?|ms|prof)\.? )?{_WORD}(?: (?-i:[A-Z][^\W\d_]+(?:-\w+)?))?"
_RELATION = rf"(?P<relation>(?:{'|'.join(sorted(_KINDS, key=len, reverse=True))})(?:-in-law| in law)?)(?![\w-])"
_NOT_DESCRIBING = "for|with|and|of|to|in|at|is|are|was|has|my|our|the|an?|who"
_WHO = rf"(?P<sort>(?:(?!(?:{_NOT_DESCRIBING})\b)[\w-]+ ){{0,4}}?){_RELATION}(?! (?:{'|'.join(_KINDS)})\b)"
_LINK = r"(?P<link>(?: is|,)? (?:called|named) |'s name is | is |,? )"
_INTRODUCED = re.compile(
    rf"\b(?P<owner>my|our|the|(?:have|got|adopted) an?) {_WHO}(?:{_LINK}(?=(?P<name>{_NAME})(?: (?P<next>[\w']+))?))?",
    re.I,
)
_NAMED_FIRST = re.compile(rf"(?P<name>{_NAME})(?: is|,|'s) (?:my|our) {_WHO}(?=$|,| and | who )", re.I)
_ONLY_HAVING = re.compile(r"(?i)(?:(?:I|we)(?:'ve| have)?(?: also)? |there's (?:also )?)?")
_NO_MORE = among("late ex former first old")  # "My late husband" is not "my husband".
_SEVERAL = re.compile(r"(?i)\b(sons|boys|daughters|girls|twins|brothers|sisters|dogs|cats)\b")
_PLURALS = {"boys": "son", "girls": "daughter"}


@dataclass(frozen=True)
class Mention:
    """Words that introduce someone, as "my little brother Theo" does."""

    relation: str
    sort: str = ""  # "little".
    name: str | None = None
    rest: str | None = None  # What the sentence goes on to say of them, if they are its subject.
    learnt: str = "relative"  # Their kind, if the relation is not a listed word.

    @property
    def kind(self) -> str:
        return _KINDS.get(self.relation, self.learnt)

    @property
    def described(self) -> str:
        return f"{self.sort} {self.relation}".strip()


@dataclass(frozen=True)
class Person:
    kind: str  # One of the distiller's subjects.
    name: str | None = None
    relation: str = field(default="", compare=False)
    key: str = ""  # Tells the unnamed apart.
    described: str = field(default="", compare=False)
    source: Memory | None = field(default=None, compare=False)  # Where the name and the relation come from.

    @property
    def label(self) -> str:
        described = self.described + (" child" if self.relation in ("youngest", "eldest", "oldest") else "")
        if self.name:
            # For a bare name the distiller can only guess the kind, and would call a daughter a partner.
            return f"{self.name} ({described})" if described else self.name
        return described[:1].upper() + described[1:] or _UNNAMED.get(self.kind, "Relatives")


@dataclass(frozen=True)
class About:
    person: Person
    rest: str | None  # The text without its opening words, if those only name them.
    mention: Mention | None = None


def _subject(memory: Memory) -> tuple[str, str]:
    kind, _, name = (memory.subject or SELF).partition(":")
    return kind, name


def _proper(name: str) -> str:
    return " ".join(each.title() if each.islower() else each for each in name.split())


def _name(found: re.Match[str], known: str, *, guessing: bool) -> str | None:
    name = found["name"]
    if not name or name.split()[-1].lower() in _NO_NAME:
        return None
    link = found["link"].strip(", ")
    if known.casefold() in name.casefold().split() or link not in ("", "is"):
        return _proper(name)
    # Typed without capitals, a name shows by the verb after it. "My dog food is" is too likely to risk.
    by_verb = verbs.is_finite(found["next"] or "") and _KINDS.get(found["relation"].lower()) != "pet"
    plain = not (verbs.is_adverb(name) or verbs.is_finite(name))
    return _proper(name) if not link and (name[0].isupper() or (guessing and by_verb and plain)) else None


def _predicate(rest: str, *, named: bool) -> str | None:
    """What follows a sentence's subject, or None if the subject goes on, as in "my dog food" or "my wife and I"."""
    if not rest.strip(" ,"):
        return ""
    if age := re.match(r" \((\d\d?)\)|, (\d\d?)(?:,|$)", rest):
        said = _predicate(rest[age.end() :], named=named)
        return None if said is None else ", ".join(filter(None, (f"is {age[1] or age[2]}", said)))
    if rest.startswith("'s "):
        return re.sub(r"^got ", "has ", rest[3:])
    words = rest.lstrip(", ").removeprefix("who ").split(" ")
    verb = next((each for each in words if not verbs.is_adverb(each)), "")
    goes_on = verbs.is_finite(verb) or (verbs.is_present(verb) and not verbs.may_be_noun(verb))
    return " ".join(words) if goes_on or (named and verb.islower() and verb.endswith("s") and verb != "as") else None


def mentions_in(memory: Memory) -> list[Mention]:
    """Everyone whom it introduces."""
    text, (kind, name) = plain(memory.text), _subject(memory)
    found = list(_listed(text, name, guessing=memory.subject != SELF))
    return found if found and found[0].rest is not None else [*_unlisted(text, kind, name), *found]


def _listed(text: str, known: str, *, guessing: bool) -> Iterator[Mention]:
    """Those introduced by a common word such as "son". `known` is a word that the distiller took for a name."""
    if (first := _NAMED_FIRST.match(text)) and first["name"].lower() not in _NO_NAME:
        after = text[first.end() :]
        rest = re.sub(r"^(?:,| and) ", "", after) if re.match(r"$|, | and (?!my|our)", after) else None
        yield Mention(first["relation"].lower(), first["sort"].strip(), _proper(first["name"]), rest)
    for found in _INTRODUCED.finditer(text, first.end() if first else 0):
        relation, name = found["relation"].lower(), _name(found, known, guessing=guessing)
        if found["owner"].lower() == "the" and _KINDS.get(relation) not in ("pet", "child"):
            continue
        end = found.end("name") if name else found.end("relation")
        rest = None
        if _ONLY_HAVING.fullmatch(text[: found.start()]) and not first and not found["owner"].startswith("adopted"):
            after = text[end:]
            subject = not found.start() or (name and re.match(r"$|,? who ", after))
            rest = _predicate(after, named=bool(name)) if subject else None
        yield Mention(relation, found["sort"].strip(), name, rest)


def _unlisted(text: str, kind: str, name: str) -> Iterator[Mention]:
    """The opening of "My halmeoni sells rice" or "Our axolotl is called Kev", where the distiller saw someone."""
    words = text.split(" ")
    for size in (1, 2, 3) if kind != SELF and words[0] in ("My", "Our") else ():
        described, rest = words[1 : size + 1], " ".join(["", *words[size + 1 :]])
        if not described or not all(each.isalpha() and each.lower() not in GRAMMAR - {"old"} for each in described):
            return
        naming = re.match(rf"(?i)(?:(?: is)?(?: called| named)?|,) {re.escape(name)}\b", rest) if name else None
        said = _predicate(rest[naming.end() :] if naming else rest, named=bool(naming))
        if said is not None and (naming or said):
            yield Mention(
                described[-1].lower(), " ".join(described[:-1]), _proper(name) if naming else None, said, kind
            )
            return


def plain(text: str) -> str:
    """A memory's text on one line, with one sort of apostrophe and no full stop."""
    return re.sub(r"(?<!\.)[.。]$", "", " ".join(text.replace("’", "'").split()))


class Cast:
    """The people and pets in a set of memories."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self.mentions = {id(each): mentions_in(each) for each in memories}
        self.named: dict[str, list[Person]] = defaultdict(list)
        self.several = {
            _PLURALS.get(word.lower(), word.lower()[:-1]) for each in memories for word in _SEVERAL.findall(each.text)
        }
        for memory in memories:
            for each in self.mentions[id(memory)]:
                if each.name:
                    described = re.sub(r"\S+[ -](?:year|month|week)s?[ -]old ", "", each.described)
                    self._add(Person(each.kind, each.name, each.relation, "", described, memory))
                if {"eldest", "oldest", "youngest", "older", "younger", "other"} & set(each.sort.split()):
                    self.several.add(_SAME.get(each.relation, each.relation))
        for memory in memories:
            kind, name = _subject(memory)
            if name and name.casefold() not in self.named:
                self._add(Person(kind, _proper(name), source=memory))

    def _add(self, person: Person) -> None:
        for word in (person.name or "").casefold().split()[-2:]:
            if word not in _NO_NAME and all(each.kind != person.kind for each in self.named[word]):
                self.named[word].append(person)
                return

    def called(self, name: str, kind: str) -> Person | None:
        found = [each for word in name.casefold().split() for each in self.named.get(word, ())]
        return next((each for each in found if each.kind == kind), found[0] if found else None)

    def meant_by(self, mention: Mention) -> Person:
        """ "My son" is the named son, if there is one and no sign of another."""
        if mention.name and (person := self.called(mention.name, mention.kind)):
            return person
        same = _SAME.get(mention.relation, mention.relation)
        sort = re.sub(r"\S+[ -](?:year|month|week)s?[ -]old ?", "", mention.sort).strip()
        fitting = [
            each
            for each in self._of_kind(mention.kind)
            if _SAME.get(each.relation, each.relation) == same or (same == "partner" and each.kind == "partner")
        ]
        only_one = mention.kind in ("partner", "child", "parent", "sibling", "pet") or same in ("manager", "supervisor")
        if len(fitting) == 1 and only_one and same not in self.several:
            breed = mention.kind == "pet" and mention.relation == fitting[0].relation != same
            if sort in fitting[0].described or (breed and not re.search(r"\b(?:new|second|late|first)\b", sort)):
                return fitting[0]
        described = f"{sort} {mention.relation}".strip()
        return Person(mention.kind, None, mention.relation, f"{sort} {same}".lower(), described)

    def _of_kind(self, kind: str) -> list[Person]:
        everyone = (each for found in self.named.values() for each in found if each.kind == kind)
        return [each for each in everyone if _NO_MORE.isdisjoint(re.split("[ -]", each.described)) or kind == "pet"]

    def about(self, memory: Memory) -> About | None:
        """None if it is about its owner, or has them for its subject."""
        if memory.kind == Kind.INSTRUCTION:
            return None
        text, (kind, name) = plain(memory.text), _subject(memory)
        found = self.mentions[id(memory)]
        # "My kids got me a phone" is about the phone.
        mine = memory.subject == SELF and memory.topic not in ("people", "pet") and re.search(r"\b(?:I|me|us)\b", text)
        if found and found[0].rest is not None and not mine:
            return About(self.meant_by(found[0]), found[0].rest, found[0])
        opening = re.match(_WORD, text)
        person = self.called(opening[0], kind) if opening else None
        if opening and person and (rest := _predicate(text[opening.end() :], named=True)) is not None:
            return About(person, rest)
        if kind == SELF or re.match(r"(?i)(?:I|we)\b|(?:my|our) (?:\S+ ){1,2}and (?:I|me)\b", text):
            return None
        if name and (person := self.called(name, kind)):
            return About(person, None)
        if fitting := [each for each in found if each.kind == kind]:
            return About(self.meant_by(fitting[0]), None)
        partners = self._of_kind(kind) if kind == "partner" else []
        person = partners[0] if len(partners) == 1 else Person(kind)
        pointing = re.match(r"(?i)s?he(?= |'s )", text) if person.name else None
        return About(person, _predicate(text[pointing.end() :], named=True) if pointing else None)
