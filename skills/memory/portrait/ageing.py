"""What time has done to a sentence: an age is a year of birth, "today" is a date, and some things are over."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from skills.memory.portrait import verbs
from skills.memory.portrait.voice import outside_quotes
from skills.memory.showing import last_said
from skills.text.english import HABIT, MONTHS, WEEKDAYS, among
from skills.text.wording import number, read
from store.records import DAY, YEAR, Durability, Kind, Memory

COUNT_LASTS = 60 * DAY  # "I'm on day 9".
UNDATED_LASTS = 120 * DAY  # A commitment whose day could not be read.
PASSING_LASTS = 2 * YEAR
# These are never dropped for their age alone: a degree takes years, and a child who was expected is still there.
_ENDURING = among("name people pet allergy diet home study")
_OF_PEOPLE = among("name age people pet background")
_DAYS = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}

_NUMBER = (
    r"(?:\d{1,3}|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
)
_SOME = rf"(?P<n>{_NUMBER}|an?|a couple of|a few)"
_MONTH = "|".join([*MONTHS, *(each[:3] for each in MONTHS), "sept"])
_NTH = r"[0-3]?\d(?:st|nd|rd|th)?"
_ENDS = r"(?=$|[,;)]|\.(?!\d)| (?:and|but|with|so|from|if|because|which)\b)"
_YEARS = rf"(?P<n>{_NUMBER})(?: and (?:a half|(?P<also>{_NUMBER})))?(?: (?P<unit>year|month|week)s?(?: old)?)?"
_AGE = re.compile(
    r"(?P<lead>^my age is|^I'm|^I am|^is|^are|(?:^|(?<=, )|(?<= and ))s?he(?:'s| is)|(?<= and )(?:is|I'm)"
    r"|\bwho(?:'s| is| are)|\baged|^(?:I |I've |has )?(?:just |recently )?turned"
    r"|\b(?P<name>(?-i:[A-Z][a-z]+)|son|daughter|youngest|eldest|oldest) is)"
    rf" (?:now |only |just |(?P<nearly>nearly |almost |turning ))?{_YEARS}(?: now)?{_ENDS}",
    re.I,
)
_OLD = re.compile(rf"(?i)\b(?P<n>{_NUMBER})[ -](?P<unit>year|month|week)s?[ -]old\b")
_BIRTHDAY = re.compile(
    rf"(?i)^(?P<lead>I |I'll |I'm |will |is )?(?:turns?|turning|be) (?P<n>{_NUMBER}) "
    rf"(?:in|on|this|next) (?P<day>{_NTH} )?(?P<month>{_MONTH})$"
)
_NEAR = re.compile(
    r"(?P<prep>\b(?:since|until|till|by|from|of|for|before|after|in|on|as of) )?(?:earlier |later )?(?<!the )(?<!my )\b"
    r"(?P<phrase>[Tt]oday|[Tt]onight|[Yy]esterday|[Tt]omorrow|this (?:morning|afternoon|evening)|last night"
    r"|(?P<which>[Ll]ast|[Tt]his|[Nn]ext) (?P<unit>weekend|week|month|year))\b"
    r"(?!'| (?:morning|night|evening|afternoon))"
)
_AGO = re.compile(rf"(?i)\b(?P<prep>since |until )?(?:about |around )?{_SOME} (?P<unit>day|week|month|year)s? ago\b")
_AHEAD = re.compile(rf"(?i)\bin {_SOME} (?P<unit>day|week|month|year)s?\b(?:' time)?")
_SPAN = re.compile(
    rf"(?i)\bfor (?:about |around |the (?:last|past|next) )?{_SOME} (?P<unit>day|week|month|year)s?\b(?: now)?{_ENDS}"
)
_DATE = re.compile(
    rf"(?i)\b(?P<prep>in|on|since|until|till|by|before|from|is|due|to|for|of|starts|ends|closes|expires|this|next|last)"
    r" (?:the )?"
    rf"(?:(?P<day>{_NTH}) (?:of )?)?(?P<month>{_MONTH})\b(?: (?:the )?(?P<after>{_NTH})\b)?"
    rf"(?:,? (?P<year>(?:19|20)\d\d)\b)?"
    rf"(?!'| (?:to|and|through|or|until|till) (?:{_MONTH})\b| (?:last|this|next) year)"
)
_WEEKDAY = re.compile(rf"(?i)\b(?:on|this|next) (?P<weekday>{'|'.join(WEEKDAYS)})\b(?!'|,? (?:the )?\d)")
_SEASON = re.compile(r"(?i)\b(?:this|next|(?:in|after)(?: the)?) (?:spring|summer|autumn|fall|winter)\b(?! (?:of )?\d)")
_NOW = re.compile(
    r"(?i) ?\b(?<!\bfrom )(?<!\bfor )(?<!\bby )(?<!\buntil )(?:right now|now(?! (?:and|that|on)\b)|currently|these days"
    r"|nowadays|at the moment|at present)\b"
)
_COUNTING = re.compile(
    rf"(?i)\b(?:on|at) (?:day|week) {_NUMBER}\b|\b(?:day|week) {_NUMBER} of\b|\b{_NUMBER} (?:days|weeks) in(?:to\b|$)"
)
_TRAILING_COUNT = re.compile(
    rf"(?i)(?:,? and|,) (?:I'm |I am )?(?:(?:on )?(?:day|week) {_NUMBER}|{_NUMBER} (?:days|weeks) in)(?: today| now)?$"
)
_PREGNANT = re.compile(rf"(?i)\b{_NUMBER} (?:weeks|months) (?:pregnant|along)\b")
_DATING = re.compile(
    rf"(?i)\b(?:recently|lately|soon|just \w+ed|so far|(?:year|grade) {_NUMBER}|{_NUMBER} (?:years|months)"
    rf"|(?:first|second|third|fourth|fifth|final|\d+(?:st|nd|rd|th))[ -](?:year|grade|semester)"
    rf"|(?:last|this|next) (?:spring|summer|autumn|fall|winter|term|semester|season|year's|{'|'.join(WEEKDAYS)})"
    r"|since (?:the )?(?:spring|summer|autumn|fall|winter)|born on \w+day"
    r"|toddler|newborn|pregnant|expecting|kindergarten)\b"
)
_RECURS = (HABIT | among("birthday anniversary born annual annually season often")) - {"never"}
_TO_COME = re.compile(
    r"(?i)\b(?:will|due|deadline|going to|expecting|(?:is|am|are|I'm|we're) \w+ing|(?:start|begin|move|retire|graduate"
    r"|leave|end|expire|open|sit|complete)s?|finish(?:es)?|fl(?:y|ies)|is on|goes (?:off )?to"
    r"|(?:has|have) (?:\w+ ){1,3}(?:test|exam|interview|operation|surgery))\b|'ll\b"
)
# These leave something behind that is still worth knowing.
_BEGINS = re.compile(
    r"^(?P<who>(?:I|[Ww]e) )?(?:will )?(?P<verb>start|begin|retire|graduate|join|move)s?\b"
    r"|^(?:(?P<i>I|[Ww]e)(?:'m|'re| am| are)|is) (?P<ing>start|join|mov|retir|graduat)ing\b"
)
_SAYS_MORE = re.compile(r", | (?:and|but|that|which) (?:I|we|s?he|is|has)\b")
_PERFECT = re.compile(r"(?i)(?:'ve|\bhave|\bhas|'s) (?:\w+ )?(?:been|had|\w+ed|known|kept|run|taught|done)\b")


@dataclass
class Aged:
    text: str
    as_of: str = ""  # When it was said, if its words still depend on that.
    over: bool = False
    dated: bool = False  # Its words now give a date.


def aged(text: str, memory: Memory, now: float, *, english: bool, of_person: bool) -> Aged:
    """`text` is the memory's own, or what follows the name if it is `of_person`, someone other than its owner."""
    result, last = Aged(text), last_said(memory)
    if memory.kind in (Kind.INSTRUCTION, Kind.PROCEDURE) or last is None:
        return result
    if english:
        result.text = text = _TRAILING_COUNT.sub("", text) if now - last > COUNT_LASTS else text
        _Reading(result, memory, _day(now), of_person).fix()
    age, lasting = now - last, memory.durability == Durability.LASTING and memory.kind != Kind.TEMPORARY
    if memory.expires_at is not None:
        return Aged(result.text, "", memory.expires_at <= now)
    unread = not english and (of_person or memory.topic in ("age", "study", "event", "job", "home"))
    studying = memory.topic == "study" and re.match(r"(?:is|are|I'm|I am) ", text) and not result.dated
    if unread or studying or not (lasting or result.dated):
        result.as_of = result.as_of or _roughly(_day(last), fine=not lasting)
    if memory.kind == Kind.TEMPORARY and not result.dated:
        result.over |= age > UNDATED_LASTS
    result.over |= not lasting and memory.topic not in _ENDURING and age > PASSING_LASTS
    if english and (counting := _COUNTING.search(text) or _PREGNANT.search(text)):
        result.as_of = _exactly(_day(last))
        result.over |= age > (COUNT_LASTS if counting.re is _COUNTING else 280 * DAY)
    return result


def born(age: str, memory: Memory) -> str | None:
    """ "born about 2017", for words such as "six year old" in this memory."""
    found = _OLD.search(age)
    said = _said(memory, found["n"]) if found else None
    return f"born about {_birth(found['n'], found['unit'], said)}" if found and said else None


def _day(time: float) -> date:
    return datetime.fromtimestamp(min(max(time, 0), 200 * YEAR), UTC).date()


def _exactly(day: date) -> str:
    return f"{day.day} {_roughly(day, fine=True)}"


def _roughly(day: date, *, fine: bool) -> str:
    return f"{MONTHS[day.month - 1][:3].title()} {day.year}" if fine else str(day.year)


def _amount(words: str) -> int:
    vague = {"a": 1, "an": 1, "one": 1, "a couple of": 2, "a few": 3}
    words = words.lower()
    return vague.get(words) or sum(vague.get(each) or int(number(each) or 0) for each in re.split("[ -]", words))


def _birth(amount: str, unit: str | None, said: date) -> int:
    """Someone who is six is on average six and a half."""
    return (said - timedelta((_amount(amount) + 0.5) * _DAYS[(unit or "year").lower()])).year


def _said(memory: Memory, words: str) -> date | None:
    """The day on which these words were first said. None if no quote has them, as after an edit."""
    wanted = read(words)

    def has(quote: str) -> bool:
        return not quote or words.lower() in quote.lower() or bool(wanted.numbers & read(quote).numbers)

    times = [each.said_at for each in memory.evidence if has(each.quote)] if memory.evidence else [memory.said_at]
    first = min((each for each in times if each is not None), default=None)
    return None if first is None else _day(first)


def _month(name: str) -> int:
    return [each[:3] for each in MONTHS].index(name[:3].lower()) + 1


class _Reading:
    """One English sentence, as its words of time are fixed in turn."""

    def __init__(self, result: Aged, memory: Memory, today: date, of_person: bool) -> None:
        self.result, self.memory, self.today = result, memory, today
        self.of_people = of_person or memory.topic in _OF_PEOPLE
        self.passed = False
        self.own = of_person or bool(re.match(r"(?i)(?:I|we)\b", result.text))
        self.recurs = not _RECURS.isdisjoint(re.findall(r"\w+", result.text.lower()))

    def fix(self) -> None:
        steps = (
            (_BIRTHDAY, self._birthday),
            (_AGE, self._age),
            (_DATE, self._date),
            (_WEEKDAY, self._weekday),
            (_SEASON, self._season),
            (_NEAR, self._near),
            (_AGO, self._ago),
            (_AHEAD, self._ahead),
            (_SPAN, self._span),
            (_NOW, self._now),
        )
        for pattern, step in steps:
            text = self.result.text
            for found in reversed(list(pattern.finditer(outside_quotes(text)))):
                words = found.groupdict().get("n") or found.groupdict().get("month") or found[0].strip(", ")
                if (said := _said(self.memory, words)) and (fixed := step(found, said)) is not None:
                    text = text[: found.start()] + fixed + text[found.end() :]
                    self.result.dated |= bool(fixed)
            self.result.text = text.replace(",,", ",").strip(", ") or self.result.text
        text = self.result.text
        if self.result.dated:
            self.result.as_of = ""
        left = _DATING.search(text) or _OLD.search(text)
        if not left and not self.result.dated and self.memory.topic in ("age", "people"):
            left = re.search(rf"(?i)\b{_NUMBER}\b" if self.memory.topic == "age" else r"\b\d\d?\b(?! \w+ \d{4})", text)
            left = None if re.search(r"(?i)\bborn\b|birthday", text) else left
        if left and not self.recurs and (said := _said(self.memory, left[0])):
            self.result.as_of = self.result.as_of or str(said.year)
        if self.passed:
            self._after_its_day()

    def _after_its_day(self) -> None:
        """Nobody has said that a plan came off, so it is either told as a plan or dropped."""
        if (found := _BEGINS.match(self.result.text)) and self.memory.kind != Kind.TEMPORARY:
            who = found["who"] or (f"{found['i']} " if found["i"] else "")
            verb = found["verb"] or re.sub("(?<=[vr])$|(?<=at)$", "e", found["ing"])
            lead = f"{who}{'were' if who.lower() == 'we ' else 'was'} due to {verb}"
            self.result.text = lead + self.result.text[found.end() :]
        elif self.memory.kind != Kind.TEMPORARY and (
            self.memory.topic in ("people", "allergy", "diet", "name") or _SAYS_MORE.search(self.result.text)
        ):
            self.result.as_of = _roughly(_day(self.memory.said_at or 0), fine=True)
        else:
            self.result.over = True

    def _tense(self, found: re.Match[str]) -> str:
        """Past, future or neither, going by the clause up to these words."""
        clause = re.split(r", | (?:and|but) ", found.string[: found.end()])[-1]
        finite = [each for each in clause.lower().split() if verbs.is_finite(each)]
        past = bool(finite) and verbs.is_past(finite[-1])
        # "I start in April" happens once, but "the tax year starts in April" need not.
        coming = _TO_COME.search(clause) if self.own else re.search(r"\b(?:will|due|deadline)\b", clause)
        if self.memory.kind == Kind.TEMPORARY or (coming and not past):
            return "future"
        if past and not re.search(r"(?i)\b(?:is|am|are|I'm|we're|decided|booked|planned|to \w+)\b", clause):
            return "past"
        return "future" if self.memory.topic == "event" else ""

    def _birthday(self, found: re.Match[str], said: date) -> str:
        year = said.year + (_month(found["month"]) < said.month) - _amount(found["n"])
        who = "I " if (found["lead"] or "").startswith("I") else ""
        return f"{who}was born {'on ' + found['day'] if found['day'] else 'in '}{found['month'].title()} {year}"

    def _age(self, found: re.Match[str], said: date) -> str | None:
        if not (self.of_people or (found["lead"][0] == "I" and "old" in found[0])) or _amount(found["n"]) > 110:
            return None
        said += timedelta(240 if found["nearly"] and not found["unit"] else 0)
        years = " and ".join(str(_birth(each, found["unit"], said)) for each in (found["n"], found["also"]) if each)
        who = re.match(rf"(?i)(?:{found['name'] or 'I|s?he|who'})\b", found["lead"])
        subject = f"{who[0]} {'were' if found['also'] else 'was'} " if who else ""
        return f"{subject}born about {years}"

    def _date(self, found: re.Match[str], said: date) -> str | None:
        prep, nth = found["prep"].lower(), found["day"] or found["after"]
        if self.recurs or (not nth and prep in ("is", "to", "on")) or found["month"] in ("may", "mar"):
            return None
        tense = "past" if prep in ("since", "last") else self._tense(found)
        if not (tense := tense or ("future" if prep in ("until", "till", "next") else "")):
            return None
        month = _month(found["month"])
        if found["year"]:
            year = int(found["year"])
        elif tense == "past":
            year = said.year - (month > said.month or (prep == "last" and month == said.month))
        else:
            year = said.year + (month < said.month or (prep == "next" and month == said.month))
        longest = monthrange(year, month)[1]
        day = min(max(1, int(re.sub(r"\D", "", nth))), longest) if nth else longest
        self.passed |= tense == "future" and date(year, month, day) < self.today
        if found["year"]:
            return found[0]
        return f"{re.sub('(?i)^(?:this|next|last)', 'on' if nth else 'in', found[0])} {year}"

    def _weekday(self, found: re.Match[str], said: date) -> str | None:
        if self.recurs or not (tense := self._tense(found)):
            return None
        ahead = (WEEKDAYS.index(found["weekday"].lower()) - said.weekday()) % 7
        day = said + timedelta((ahead or 7) if tense == "future" else -(-ahead % 7))
        self.passed |= tense == "future" and day + timedelta(7) < self.today
        return f"around {_exactly(day)}"

    def _season(self, found: re.Match[str], said: date) -> str | None:
        """The months of a season depend on the hemisphere, so it is only known to be past after more than a year."""
        if not self.recurs and self._tense(found) == "future":
            self.result.as_of = _roughly(said, fine=True)
            self.passed |= said + timedelta(450) < self.today
        return None

    def _near(self, found: re.Match[str], said: date) -> str | None:
        phrase, unit = found["phrase"].lower(), (found["unit"] or "day").removesuffix("end")
        if self.recurs or (found["phrase"][0].isupper() and found.start("phrase")):
            return None
        shift = {"last": -1, "next": 1, "yesterday": -1, "tomorrow": 1}.get(phrase.split()[0], 0)
        if unit == "month":
            year, month = divmod(said.year * 12 + said.month - 1 + shift, 12)
            day = date(year, month + 1, monthrange(year, month + 1)[1])
        else:
            day = date(said.year + shift, 12, 31) if unit == "year" else said + timedelta(shift * _DAYS[unit])
        tense = self._tense(found)
        fleeting = self.memory.durability != Durability.LASTING or self.memory.topic in ("travel", "event")
        ahead = shift > 0 or tense == "future" or (fleeting and tense != "past")
        if ahead and shift >= 0 and found["prep"] not in ("since ", "from ", "as of "):
            self.passed |= day + timedelta(7 if unit == "week" else 0) < self.today
        when = _exactly(day) if unit == "day" else _roughly(day, fine=unit != "year")
        return f"{found['prep'] or ('on ' if unit == 'day' else 'in ')}{when}"

    def _ago(self, found: re.Match[str], said: date) -> str:
        unit = found["unit"].lower()
        day = said - timedelta(_amount(found["n"]) * _DAYS[unit])
        return f"{found['prep'] or ''}{'about' if found['prep'] else 'around'} {_roughly(day, fine=unit != 'year')}"

    def _ahead(self, found: re.Match[str], said: date) -> str | None:
        if self.recurs or self._tense(found) != "future":
            return None
        unit = found["unit"].lower()
        day = said + timedelta(_amount(found["n"]) * _DAYS[unit])
        self.passed |= day < self.today
        return f"around {_roughly(day, fine=unit != 'year')}"

    def _span(self, found: re.Match[str], said: date) -> str | None:
        unit, length = found["unit"].lower(), timedelta(_amount(found["n"]) * _DAYS[found["unit"].lower()])
        if _PERFECT.search(found.string[: found.start()]) and "next" not in found[0]:
            return f"since about {_roughly(said - length, fine=unit != 'year')}"
        if self.memory.durability == Durability.PASSING and not self.recurs and self._tense(found) != "past":
            self.result.over |= said + 2 * length < self.today
        return None

    def _now(self, found: re.Match[str], said: date) -> str | None:
        if found[0].strip(", ")[0].isupper() and found.start():
            return None  # Part of a name.
        self.result.as_of = str(said.year)
        return ""
