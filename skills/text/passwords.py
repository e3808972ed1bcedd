"""Finds passwords, PINs and codes by the words around them, and leaves talk about passwords alone.

Every pattern here looks at a short stretch beside a cue, so the time taken grows only with the length of the text.
"""

import re
from collections.abc import Callable, Iterator
from string import ascii_letters

Span = tuple[int, int]

_LETTERS = bytes(ord(chr(byte).lower()) if chr(byte) in ascii_letters else ord(" ") for byte in range(256))
# Beginning with a plain space makes this several times faster than a word boundary would.
_CUE = re.compile(
    rb" (?:secret word|p(?:ass(?:code|phrase|key| phrase| code| word)s?|ass|wd?|sk|swd?|in(?:code)?s?|uk|arola)"
    rb"|c(?:odes?|omb(?:o|ination)|v[vc]|red(?:s|entials)|ontrase.a|lave)|s(?:e(?:crets?|nha|ed)|ign(?:ed)? in)"
    rb"|token|key(?! (?:safe|box))|a(?:pi|ccess|ccount|uth|pp)(?:key|token|secret)|log(?:in|(?:ged)? in)"
    rb"|pr(?:ivate|eshared)key|secretkey|clientsecret|sessionid|p w"
    rb"|otp|m(?:ot de passe|dp|nemonic)"
    rb"|kennwort|safe opens|key ?(?:safe|box)|lock ?box|memorable (?:word|name|place)|maiden name"
    rb"|security answer|wachtwoord|recovery phrase|unlocks?|wi ?fi|geheimzahl)(?= )"
)
_PASSWORD = re.compile(rb"passw(?:ords?|ort|d|rd)|pasword")
_OPENS = re.compile(rb" to (?:get in(?:to|side)?|open|unlock|disarm)(?= )")
_USED = re.compile(r"\b(?:use|enter|type|press|dial|(?:punch|key|tap|put) in) (\d{4,8}[#*]?)\Z", re.IGNORECASE)
_ABROAD = ("密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호", "ароль", "hasło")
_AFTER_ABROAD = re.compile(r"[^\x00-\x7f。，、]{0,8}?[\s:：=—–\"“「'-]{0,4}([!-~]{4,64})")
_NUMBERS = {"pin", "pins", "pincode", "puk", "otp", "cvv", "cvc", "geheimzahl", "unlock", "unlocks", "safe opens"}
_NUMBERS |= {"key safe", "keysafe", "key box", "keybox", "lock box", "lockbox"}
_CODES = {"code", "codes", "combo", "combination"}
_KEYS = {"key", "token", "secret", "secrets", "sessionid"}
_LOGINS = {"login", "log in", "logged in", "sign in", "signed in", "creds", "credentials", "wifi", "wi fi", "clave"}

_COMMON = _KEYS | _LOGINS | {"pass"}
_WIFI = re.compile(r"(?:[Ww]i-?[Ff]i|WPA2?|network|WLAN)[ _-]\Z")

_REACH = 110
_LINK = re.compile(
    r"(?:[\"'`*)\]]{0,3}[ \t]{0,8}(?:(?P<sign>:=|=>|[:：=])|-+>|→|[(,?]|[-–—](?= ))|(?P<short>['’]s)\b"
    r"|\s(?:(?P<verb>is|was|are|be|ist|lautet|est|es|é|è)|(?P<to>to)|as|its|from|with"
    r"|use|used|using|try|tried|like|or|and)\b)"
    r"(?:[ ,:]{1,3}(?:now|really|just|still|simply|literally|actually|always|currently|usually|probably|either|set|to"
    r"|as|changed|reset|something|like|the word|it['’]?s|it is)\b){0,4}(?:[:.…*]{1,3}(?=\s))?\s{0,8}\*{0,2}",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"[\"“„«]([^\"“”»\n]{1,100})[\"”“»]|['‘]([^'’\n]{1,100})['’](?!\w)|`([^`\n]{1,100})`")
_TOKEN = re.compile(r"[^\s\"`“”，。]{1,200}")
_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_NUMBER = re.compile(
    rf"[\"'“‘`]?([#*]?\d(?:[ -]?\d){{2,11}}[#*]?|{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}){{3,9}})(?![\w%]|[.,/:]\d)"
    r"(?![ -](?:char|digit|bit|byte|line|time"
    r"|day|year|word|letter|iteration|round|attempt|user|ms|second|Hz|ohm|gram))",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[ \t]*(?:[.,;!?)\n]|\Z|[-–—(] ?|(?:and|but|so|if|btw|lol|by the way|in case|for|with|all|no|which|now|too"
    r"|because|please|can|could|should|would|will|do|does|did|how|what|why|where|when|is|isn|[Ii]t|its|[Ii]|im|we"
    r"|then|though|tho|as|on|at|like|anyway|obviously|thanks|just|any)\b)"
)
_PLAIN_WORDS = re.compile(r"[^\W\d_]{2,30}(?:[ _-](?:[^\W\d_]{2,30}|\d{1,8}\b)){0,7}!?")
_SEED = re.compile(r"[^\n:]{0,30}?(?::|\b(?:is|are)\b:?)\s{1,4}[\"'“]?((?:[a-z]{3,8},? ){11,23}[a-z]{3,8})\b")
_SETTING = re.compile(r"""(=|["']? ?[:=] ?)["']?([\w+/=-]{8,200})(?![\w.(\[])""")
_SECRET_SETTING = re.compile(r"(?:SECRET|(?:API|SECRET|ACCESS|PRIVATE)_KEY|(?<![BE]OS)(?<!PAD|MAX)_TOKEN)\Z")
_SERVICE_KEY = re.compile(r"[A-Z0-9](?<!PUBLIC)(?<!CACHE)(?<!PRIMARY)(?<!FOREIGN)(?<!SORT)(?<!PARTITION)_KEY\Z")
_NOT_A_KEY = re.compile(r"(?i:your|here|example|xxxx|_key|_token)|\A[A-Z_]+\Z")
_GROUPS = re.compile(r"[A-Z]{4,6}(?:-[A-Z]{4,6}){1,7}\b")
_PAIR = re.compile(r"[^\n./]{0,40}?(?<![\w@.-])(?![\w.-]+\.[a-z]+/)[\w@.-]{2,60}+(?: ?/ ?|:)(?!/)")
_BEFORE = re.compile(
    r"(?<!\S)(?:[\"“][^\"“”]{3,50}[\"”]|\S{4,64}),? (?:(?:is|was|as|for|\(?that['’]s) "
    r"(?:my|the|our|his|her|their|your|a)(?: [\w'’-]{1,20}){0,3}|a (?:good|strong|safe|secure)) \Z"
)
_LOCK = re.compile(
    r"\b(?:door|gate|garage|alarm|safe|(?:pad|bike |un)?lock(?:er|box)?|keypad|key ?(?:box|safe)"
    r"|entry|entrance|building"
    r"|access|security|verification|confirmation|recovery|backup|2fa|mfa|one.time|sms|auth\w*|login|phone|voicemail"
    r"|wi-?fi|guard|banking|house|apartment|flat|buzzer|secret|atm|card|disarm|get in|texted)\b",
    re.IGNORECASE,
)
_OTHER_CODE = re.compile(r"\b(?:zip|post(?:al)?|area|error|exit|status|country|dial\w*|source|tax|promo|qr) \Z", re.I)
_NO_LOCKS_CODE = re.compile(r" (?:of (?!(?:my|our|his|her|your|th\w+)\b)[a-z]|(?:review|base|style)\b)")
_REGULATION = re.compile(r"(?<!my )(?<!our )\b(?:building|safety|fire) \Z", re.IGNORECASE)
_EDITION = re.compile(r"(?! is \d|:)\D{1,12}(?:19|20)\d\d\b")
_PLACEHOLDER = re.compile(
    r"[\[<{%(]|\$[{(A-Z_a-z][\w{}()]*\Z(?<!\d)"
    r"|(?:your|my|the|some|new|old|enter|db|user)?[ _-]?(?:\w+_)?password(?:_\w+)?:? ?\Z"
    r"|your[ _-]|[*x•.…_-]+\Z|https?:|[~.]{0,2}/\w+/|\w+(?:\.\w+)*[(\[]|[a-z_]+(?:\.[a-z_]+)+\Z"
    r"|[^@]+@[\w-]+\.[a-z.]+\Z",
    re.IGNORECASE,
)
_TERM = re.compile(
    r"(?:sha|aes|md|rsa|utf|base|argon|pbkdf|wpa|oauth|fido|ipv|win(?:dows)?|ios|office|x|v|s|ec|log4j|tls|ps|iphone"
    r"|u?int|hs|rs|gpt|python|auth|ubuntu|rfc|erc)-?[\d.]{1,5}(?:[a-z]{1,2}|-\w+)?|\d+(?:-\d+)?\+?-[a-z-]+"
    r"|[\d.]+(?:st|nd|rd|th|s|%|\+|days|chars|[mg]bps|ghz|[mg]b)|802\.11\w*"
    r"|[12]fa|1password|\d{1,2}-\d\d?",
    re.IGNORECASE,
)
_GENERAL = re.compile(r"\b(?:an?|any|each|every|no|strong|good|weak|secure|which|what|whose|if the) (?:\w+ )?\Z", re.I)
_OWNED = re.compile(r"\b(?:my|our|the|his|her|their|your|\w+['’]s) (?:[\w-]+ ){0,3}\Z", re.IGNORECASE)
_CHANGED = re.compile(r"\b(?:chang|set|reset|updat|switch)\w* (?:[\w'’-]+ ){1,4}\Z", re.IGNORECASE)
_GIVEN = re.compile(
    r"(?:\b(?:with|uses?|using)(?: the)?|(?:\b(?:user|login)\w*:? \S+|@\S+)(?:,| and)) \Z", re.IGNORECASE
)
_BARE_WORD = re.compile(
    r" (?!manager|reset|field|polic|protect|auth|hash|prompt|recover|generat|secur|sharing|stor"
    r"|login|valid|confirm|hint)"
    r"([A-Za-z]{4,30})(?<!ed)(?<!ly)(?=[.,;!]?(?:\n|\Z)|[.,;] | and )"
)
_UNMISTAKABLE = re.compile(r"(?<= )[A-Za-z]{4,30}[!@#$%*]?(?:\d{2}|\d[A-Za-z!@#$%*]|(?<=[!@#$%*])[A-Za-z])")
_MANAGER = re.compile(r" manager (?:is|was) \w+(?:[.,]|\Z| and | but )")
_TRIED = re.compile(r"\b(?:typed|entered)(?: in)? (?=[^.\n]*\b(?:wrong|incorrect|invalid) \Z)")
_IN_TAG = re.compile(r">([^\s<>]{4,100})</")
_NEXT_LINE = re.compile(r"\n(\S{6,64})(?=\n|\Z)")
_OTHER_PIN = re.compile(
    r"\b(?:I|we|to|gpio|rolling|bowling|hair|safety|enamel|header|analog|digital) \Z", re.IGNORECASE
)
_FOR_WHAT = re.compile(r"(?: (?:for|to|on|of|at|in|I|we)(?: [\w'’.@-]+){1,6})?")
# What people say of a password, as opposed to what one might be.
_ORDINARY = frozenset(
    """a about above absent after again all almost already also always an and any anything anywhere as at awful
    back bad because before being below best better between blank boolean both broken but by case-sensitive
    characters common complex correct critical crucial default different difficult down due dumb each easy
    either else empty enough essential even everything everywhere bcrypt expiring fake false far few fine
    for forgotten from gone good great hard has have her here hidden him his how i identical if important in
    incorrect insecure inside instead int invalid is it its just key known last less let long longer lost
    mandatory many me mine missing more most much must my necessary never new nil no none not nothing now
    null number of off often ok okay old on once one only optional or other our out over plain plaintext
    present pretty private public quite random rather ready really required right safe said same secret
    secure sensitive sent set short shorter should shown similar simple so some something somewhere stale
    still stolen str string strong stronger stupid such sufficient sure taken temporary terrible text than
    that the their them then there these they this those to too true two undefined under unique unknown
    unsafe up us useless valid varchar very vital was we weak weaker what whatever when where which while
    who why will with within without working wrong written yes yet you your yours changing failing leaking
    do does did doesnt didnt can cant could would wont isnt im ive btw lol please though tho anyway thanks
    nicht falsch zu sehr trop muy pas""".split()  # noqa: SIM905
)


def mentioned(text: str, plain: bytes) -> Iterator[Span]:
    """Where the text gives a password, PIN or code. `plain` is the text with one byte for each character."""
    letters = b" " + plain.translate(_LETTERS) + b" "
    for found in _CUE.finditer(letters):
        yield from _beside(text, found[0][1:].decode(), found.start(), found.end() - 1)
    for found in _PASSWORD.finditer(letters):
        yield from _beside(text, "password", found.start() - 1, found.end() - 1)
    for found in _OPENS.finditer(letters):
        if number := _USED.search(text, max(0, found.start() - 30), found.start() - 1):
            yield number.span(1)
    if not text.isascii():
        for cue in filter(text.__contains__, _ABROAD):
            for place in re.finditer(cue, text):
                if (value := _AFTER_ABROAD.match(text, place.end())) and _is_odd(value[1].rstrip(".,\"'")):
                    yield value.start(1), value.start(1) + len(value[1].rstrip(".,\"'"))


def _beside(text: str, cue: str, start: int, end: int) -> Iterator[Span]:
    after = text[end : end + _REACH]
    before = text[max(0, start - 70) : start]
    if before.endswith("[") and after.startswith("]"):
        return
    if cue.endswith(tuple(_KEYS)) and (value := _assigned(text, start, end)):
        yield value
    if cue in _COMMON and not re.search(r"[\d@$!#%]", after[:80]) and not _WIFI.search(before):
        return
    if cue in ("seed", "mnemonic", "recovery phrase"):
        if (words := _SEED.match(text, end)) and len(_ORDINARY.intersection(words[1].split())) < 4:
            yield words.span(1)
    elif cue in _NUMBERS or cue in _CODES:
        if re.search(r"\d{3}|\d[ -]\d|[A-Z]-[A-Z]|\b(?:one|two|three|four|five|six)[ ,-]", before[-45:] + after):
            yield from _number(text, cue, start, end, before)
    elif cue == "maiden name" and not re.search(r"(?i)(?:mother|mum|mom)['’]?s \Z", before):
        return  # One's own is a fact like any other.
    elif cue in _LOGINS:
        pair = _PAIR.match(text, end) or re.compile(r" (?:\w+ ){0,4}?(?:with|using|is):? ").match(text, end)
        if pair and (value := _value(text, pair.end(), _is_mixed, quoted=False)):
            yield value
    elif cue in _KEYS or cue.endswith(tuple(_KEYS)) or cue == "pass":
        yield from _key(text, cue, start, end, before)
    else:
        yield from _password(text, cue, start, end, before)
        if cue in ("passcode", "pass code"):
            yield from _number(text, "pin", start, end, before)


def _assigned(text: str, start: int, end: int) -> Span | None:
    """A setting's value is a secret even if it has no digit, unlike a variable's name in code."""
    found = _SETTING.match(text, end)
    if not found or _PLACEHOLDER.match(found[2]) or _NOT_A_KEY.search(found[2]):
        return None
    if found[1] == "=" and _SECRET_SETTING.search(text, max(0, start - 30), end):
        return found.span(2)
    if _SERVICE_KEY.search(text, max(0, start - 30), end) and len(found[2]) >= 12 and _is_mixed(found[2]):
        return found.span(2)
    changes_case = len(re.findall("[a-z][A-Z]", found[2]))
    return found.span(2) if len(found[2]) >= 16 and 4 * changes_case >= len(found[2]) else None


def _links(text: str, end: int, reach: int = _REACH) -> Iterator[tuple[str, re.Match[str]]]:
    """Each word or sign after the cue that could lead to a value, with the text that lies between."""
    at = end
    while link := _LINK.search(text, at, end + reach + 60):
        at = max(link.start() + 1, link.end() - 1)  # The space that ends one may begin the next.
        between = text[end : link.start()]
        if len(between) > reach or "\n" in between:
            return
        yield between, link


def _password(text: str, cue: str, start: int, end: int, before: str) -> Iterator[Span]:
    if _MANAGER.match(text, end):
        return
    if (tag := _IN_TAG.match(text, end)) and not _PLACEHOLDER.match(tag[1]):
        yield tag.span(1)
    if (line := _NEXT_LINE.match(text, end)) and _is_mixed(line[1]) and not _PLACEHOLDER.match(line[1]):
        yield line.span(1)
    if text[end : end + 1] == " " and (value := _value(text, end + 1, _is_odd, quoted=True)):
        yield value
    elif (word := _BARE_WORD.match(text, end)) and _GIVEN.search(before) and word[1].lower() not in _ORDINARY:
        yield word.span(1)
    sentence = re.split(r"[.!?]\s|\n", text[end : end + _REACH])[0]
    for token in _UNMISTAKABLE.finditer(sentence):
        if value := _value(text, end + token.start(), _is_mixed, quoted=False):
            yield value
    if (tried := _TRIED.search(before)) and (
        value := _value(text, start - len(before) + tried.end(), _is_mixed, quoted=False)
    ):
        yield value
    first = True
    for between, link in _links(text, end):
        close = first and bool(_FOR_WHAT.fullmatch(between))
        stated = close and bool(
            link["sign"] or link["verb"] or link["short"] or (link["to"] and _CHANGED.search(before))
        )
        # "The password to the shed is…" has not yet come to the point at "to".
        first = first and not (stated or link["verb"] or link["sign"])
        value = _value(text, link.end(), _is_odd if stated else _is_mixed, quoted=stated)
        if value := value or (_words(text, link, before) if stated and link["verb"] != "are" else None):
            yield value
    if (found := _BEFORE.search(before)) and (
        value := _value(text, start - len(before) + found.start(), _is_odd, True)
    ):
        yield value


def _key(text: str, cue: str, start: int, end: int, before: str) -> Iterator[Span]:
    if _WIFI.search(before):
        yield from _password(text, cue, start, end, before)
        return
    named = cue != "key" or re.search(r"(?:api|access|secret|private|licen[cs]e|product|auth)[ _-]\Z", before, re.I)
    shortest = 6 if cue == "pass" else 10 if named else 24

    def is_key(value: str) -> bool:
        return (
            len(value) >= shortest
            and _is_mixed(value)
            and (cue == "pass" or not re.search(r"[a-z]{4}[_.][a-z]{4}", value))
        )

    places = [link.end() for between, link in _links(text, end, 40) if _FOR_WHAT.fullmatch(between)]
    for place in (end + 1, *places) if text[end : end + 1] == " " else places:
        if value := _value(text, place, is_key, quoted=False):
            yield value


def _number(text: str, cue: str, start: int, end: int, before: str) -> Iterator[Span]:
    # A combination is seldom anything but a lock's, so its lock may be named further back.
    near = before if cue in ("combo", "combination") else " ".join(before.split(" ")[-4:])
    certain = cue in _NUMBERS or bool(_LOCK.search(near))
    if _OTHER_CODE.search(before):
        return
    if cue in _CODES and (
        _NO_LOCKS_CODE.match(text, end) or (_REGULATION.search(before) and _EDITION.match(text, end))
    ):
        return
    shortest = 3 if cue in ("cvv", "cvc") or (certain and cue not in _NUMBERS) else 4
    other_sense = cue.startswith("unlock") or (cue.startswith("pin") and _OTHER_PIN.search(before))
    places = [end + (text[end : end + 1] == " ")] if certain and not other_sense else []
    if certain and (longer := re.compile(r" (?:number|code|no\.?) ").match(text, end)):
        places.append(longer.end())
    for between, link in _links(text, end, 60):
        # People leave out the article at the start of a clause.
        owned = before.lower().endswith(("the ", "my ", "our ")) or before.rstrip()[-1:] in ("", ".", ",")
        bare = not between and link["verb"] and owned
        aside = not (link["verb"] or link["sign"] or link["to"]) and between.count(" ") > 3
        if (certain or bare or _LOCK.search(between)) and not aside and not re.search(r"[.!?] \w+ \w", between):
            places.append(link.end())
    if (found := _BEFORE.search(before)) and certain:
        places.append(start - len(before) + found.start())
    for place in places:
        number = _NUMBER.match(text, place)
        if number and sum(map(str.isalnum, number[1])) >= shortest:
            yield number.span(1)
        elif certain and cue in _CODES and (value := _value(text, place, _is_mixed, quoted=False)):
            yield value
        elif certain and cue in _CODES and (groups := _GROUPS.match(text, place)):
            yield groups.span()


def _value(text: str, at: int, is_secret: Callable[[str], bool], quoted: bool) -> Span | None:
    """The value that begins here. With `quoted`, quotation marks are enough to make it one."""
    if found := _QUOTED.match(text, at):
        group = found.lastindex or 0
        inside = found[group]
        said = quoted and inside == inside.strip() and not _ORDINARY.issuperset(inside.lower().split())
        taken = (said and len(inside) > 2) or (" " not in inside and is_secret(inside))
        return found.span(group) if taken and not _PLACEHOLDER.match(inside) else None
    if not (found := _TOKEN.match(text, at)):
        return None
    token = re.split(r"[&;](?=\w+=)|</", found[0])[0].rstrip(".,;:?)'’*}")
    if not is_secret(token.rstrip("!")) or _PLACEHOLDER.match(token):
        return None
    if token[0].isdigit() and (number := _NUMBER.match(text, at)):
        return at, max(number.end(1), at + len(token))
    return None if token.isdigit() and len(token) < 13 else (at, at + len(token))


def _is_mixed(value: str) -> bool:
    """Letters with digits or signs, as in no ordinary word."""
    odd = re.search(r"\d|[A-Za-z][@$!#%^*][A-Za-z]", value)
    return len(value) >= 6 and bool(odd and re.search("[A-Za-z]", value)) and not _TERM.fullmatch(value)


def _is_odd(value: str) -> bool:
    return len(value) >= 4 and bool(re.search(r"\d|\w[@$!#%^*+]|[@$#]\w", value)) and not _TERM.fullmatch(value)


def _words(text: str, link: re.Match[str], before: str) -> Span | None:
    """A password made of plain words, which only its place in the sentence gives away."""
    found = _PLAIN_WORDS.match(text, link.end())
    if not found or _GENERAL.search(before) or not (link["sign"] or _OWNED.search(before) or len(before) < 20):
        return None
    if "\n" in link[0] or (link["sign"] and re.search(r" =|\*\*\s*\Z|:\*\*", link[0])):
        return None  # A form's next field, a variable in code, or a heading in a list of advice.
    if link[0] == "=" and " " in found[0]:  # As in a shell, where a command follows.
        first = found[0].partition(" ")[0]
        return (
            None
            if first.lower() in _ORDINARY or _PLACEHOLDER.match(first)
            else (found.start(), found.start() + len(first))
        )
    words = found[0].split(" ")
    kept = next((index for index, word in enumerate(words) if word.lower() in _ORDINARY), len(words))
    if len(words) > 3 and words[0] == "correct" and _ORDINARY.isdisjoint(words[1:]):
        kept = len(words)
    # A small word may sit inside a phrase that a number ends: "green tea at noon 77".
    if kept > 1 and (numbered := [index for index in range(kept, len(words)) if words[index].isdigit()]):
        kept = numbered[0] + 1 if words[kept] in ("at", "in", "on", "of", "the", "and") else kept
    end = found.start() + len(" ".join(words[:kept]))
    if (
        not kept
        or end - found.start() < 4
        or not _CLAUSE_END.match(text, end)
        or re.match(r"\.\w|\(", text[end : end + 2])
    ):
        return None
    describes = re.search(r"(?:[^e]ed|(?<!f)(?<![eio]l)ly|[ai]ble|less|ive)\Z", words[0]) or (
        kept > 1 and words[0].endswith("ing")
    )
    if (describes and words[0].islower()) or (link["to"] and kept > 1) or _PLACEHOLDER.match(words[0]):
        return None
    return found.start(), end
