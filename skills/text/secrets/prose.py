"""Passwords, PINs and codes in sentences, by the words around them. Talk about passwords is left alone."""

import re
from collections.abc import Callable, Iterator

from skills.text.secrets.scan import Cues, Scan
from skills.text.secrets.values import (
    ABROAD,
    IN_ARN,
    ORDINARY,
    OTHER_SCRIPTS,
    QUOTED,
    could_be_password,
    is_mixed,
    is_odd,
    is_odd_or_host,
    is_placeholder,
    is_random,
)
from skills.text.spans import Span
from skills.text.wording import listed

_PASSWORDS = listed("password passwords pasword passwd passwrd passcode passcodes passphrase passkey pw pwd psk pswd")
_PASSWORDS |= {"pass phrase", "pass code", "pass word", "p w", "secret word", "security answer", "maiden name"}
_PASSWORDS |= {"memorable word", "memorable name", "memorable place"}
_NUMBERS = listed("pin pins pincode puk otp cvv cvc geheimzahl unlock unlocks keysafe keybox lockbox")
_NUMBERS |= {"safe opens", "key safe", "key box", "lock box", "code secret", "code de carte", "code confidentiel"}
_NUMBERS |= listed("türcode digicode deurcode portkod dörrkod")
_CODES = listed("code codes combo combination código codice combinación")
_KEYS = listed("key token secret secrets apikey pass clave cookie")
_LOGINS = {"login", "log in", "logged in", "sign in", "signed in", "creds", "credentials", "wifi", "wi fi"}
_OPENS = {"to get", "to open", "to unlock", "to disarm"}
_CUES = Cues(_PASSWORDS | ABROAD | _NUMBERS | _CODES | _KEYS | _LOGINS | _OPENS)

_USED = re.compile(r"\b(?:use|enter|type|press|dial|(?:punch|key|tap|put) in) (\d{4,8}[#*]?) \Z", re.IGNORECASE)
_IN_OTHER_SCRIPT = re.compile(
    rf"(?:{OTHER_SCRIPTS})(?:(?P<is>[ьは]? ?[:：=是为為は] ?)|(?:[^\x00-\x7f。，、]| ){{0,20}}?[\s:：=—–-]{{0,4}})"
    r"[\"“「']?(?P<value>(?:(?<=[ \"«])[А-яЁё]{2,30}(?=\d))?[!#-&(-~]{2,63}[!#-&*+/-~])"
)
_WIFI = re.compile(r"(?:[Ww]i-?[Ff]i|WPA2?|[Nn]etwork|WLAN)[ _-]\Z")

_REACH = 110
_LINK = re.compile(
    r"(?:[\"'`*)\]]{0,3}[ \t]{0,8}(?:(?P<sign>[:：=])|-+>|→|[(,?]|[-–—](?= ))|(?P<short>['’]s)\b"
    r"|\s(?:(?P<verb>is|was|are|be|ist|lautet|(?:c['’])?est|es|é|è|är|er|je|là|adalah)|(?P<to>to)|as|its|from|with"
    r"|use|used|using|try|tried|like|or|and)\b)"
    r"(?:[ ,:]{1,3}(?:now|really|just|still|simply|literally|actually|always|currently|usually|probably|either|set|to"
    r"|as|changed|reset|something|like|the word|it['’]?s|it is)\b){0,4}(?:[:.…*]{1,3}(?=\s))?\s{0,8}\*{0,2}",
    re.IGNORECASE,
)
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
_IN_CODE = re.compile(r"[\w(\[>@]|\.\w|[\"'\]]{0,2} ?(?:[+=!]=|=>)|\]|[\"'](?:: |,\s{1,30}[\"'])|: str\b")
_AS_ARGUMENT = re.compile(r"(?:\w[(._]|  \()\Z")
_IS_CODE = re.compile(r"[\w.]{1,60}\(['\")]|['\"]\w{1,20}\|")
_HAS_NUMBER = re.compile(r"\d{3}|\d[ -]\d|[A-Z]-[A-Z]|\b(?:one|two|three|four|five|six)[ ,-]")
_HAS_SIGN = re.compile(r"[\d@$!#%]")
_LOGS_IN_WITH = re.compile(r" (?:\w+ ){0,4}?(?:with|using|is):? ")
_KIND_OF_KEY = re.compile(
    r"(?i)(?P<mine>\b(?:my|our) )?"
    r"(?:api|access|secret|private|licen[cs]e|product|auth|setup|session|windows|backup|recovery|encryption)[ _-]\Z"
)
_IN_FOURS = re.compile(r"(?:[A-Z2-7]{4} ){3,7}[A-Z2-7]{4}\b")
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
    r"|wi-?fi|guard|banking|house|apartment|flat|buzzer|secret|atm|card|disarm|get in|texted"
    r"|porte|alarme|coffre|puerta|alarma|acceso|caja fuerte|porta|allarme|cancello|tür|tresor)\b",
    re.IGNORECASE,
)
_OTHER_CODE = re.compile(r"\b(?:zip|post(?:al)?|area|error|exit|status|country|dial\w*|source|tax|promo|qr).\Z", re.I)
_NO_LOCKS_CODE = re.compile(r" (?:of (?!(?:my|our|his|her|your|th\w+)\b)[a-z]|(?:review|base|style)\b)")
_REGULATION = re.compile(r"(?<!my )(?<!our )\b(?:building|safety|fire) \Z", re.IGNORECASE)
_EDITION = re.compile(r"(?! is \d|:)\D{1,12}(?:19|20)\d\d\b")
_GENERAL = re.compile(r"\b(?:an?|any|each|every|no|strong|good|weak|secure|which|what|whose|if the) (?:\w+ )?\Z", re.I)
_OWNED = re.compile(r"\b(?:my|our|the|his|her|their|your|\w+['’]s) (?:[\w-]+ ){0,3}\Z", re.IGNORECASE)
_CHANGED = re.compile(r"\b(?:chang|set|reset|updat|switch)\w* (?:[\w'’-]+ ){1,4}\Z", re.IGNORECASE)
_GIVEN = re.compile(
    r"(?:\b(?:with|uses?|using)(?: the)?|(?:\b(?:user|login)\w*(?::| is)? \S+|@\S+)(?:,| and)) \Z", re.IGNORECASE
)
_BARE_WORD = re.compile(
    r" (?!manager|reset|field|polic|protect|auth|hash|prompt|recover|generat|secur|sharing|stor"
    r"|login|valid|confirm|hint)"
    r"([A-Za-z]{4,30})(?<!ed)(?<!ly)(?=[.,;!]?(?:\n|\Z)|[.,;] | and )"
)
_UNMISTAKABLE = re.compile(
    r"(?<= )(?<!user )(?<! for )(?<! in )(?<! on )(?<! my )"
    r"[A-Za-z]{4,30}[!@#$%*]?(?:\d{2}|\d[A-Za-z!@#$%*]|(?<=[!@#$%*])[A-Za-z])"
)
_MANAGER = re.compile(r" manager (?:is|was) \w+(?:[.,]|\Z| and | but )")
_TRIED = re.compile(r"\b(?:typed|entered)(?: in)? (?=[^.\n]*\b(?:wrong|incorrect|invalid) \Z)")
_NEXT_LINE = re.compile(r"\n([^\s,;|]{6,64})(?=\n|\Z)")
_PROMPT = re.compile(r"(?:\[sudo\]|@\S+'s|\b(?:Enter|Retype)(?: \w+){0,2}) \Z")
_NO_OUTPUT = re.compile(r"[\w.-]{1,64}+[!$%^&*][\w!$%^&*#.-]{0,64}+(?<!\$)[ \t\r]*(?:\n|\Z)")
_ALONE = re.compile(rf"(?:{QUOTED.pattern}|\S{{1,200}}+)(?:(?<=[.,])|\r|{_CLAUSE_END.pattern})")
_AT_A_SITE = re.compile(r"(?i)\b(?:which|what|reset|change|forgot|recover)(?: your| my)? \Z")
_OTHER_PIN = re.compile(
    r"\b(?:I|we|to|gpio|rolling|bowling|hair|safety|enamel|header|analog|digital) \Z", re.IGNORECASE
)
_FOR_WHAT = re.compile(r"(?: (?:for|to|on|of|at|in|I|we|für|vom|d[aeou]l?|van)(?: [\w'’.@:/-]+){1,6})?")
_MINE_ABROAD = re.compile(r"(?i)\b(?:mein|mi|minha|mon|mijn|mitt|min|moje) (?:\w+-)?\Z")


def find(scan: Scan) -> Iterator[Span]:
    text = scan.text
    for cue, start, end in scan.cues.get(_CUES, ()):
        yield from _beside(text, cue, start, end)
    if not text.isascii() and b"??" in scan.plain:
        for found in _IN_OTHER_SCRIPT.finditer(text):
            if could_be_password(found["value"]) and (
                is_odd(found["value"]) or (found["is"] and found["value"].isalpha())
            ):
                yield found.span("value")


def _beside(text: str, cue: str, start: int, end: int) -> Iterator[Span]:
    after = text[end : end + _REACH]
    before = text[max(0, start - 70) : start]
    if _IN_CODE.match(after) or (after.startswith((",", ")")) and _AS_ARGUMENT.search(before[-3:])):
        return
    if cue in _OPENS:
        if (cue != "to get" or after.startswith(" in")) and (number := _USED.search(text, max(0, start - 30), start)):
            yield number.span(1)
    elif cue in _NUMBERS or cue in _CODES:
        if _HAS_NUMBER.search(before[-45:] + after):
            yield from _number(text, cue, start, end, before)
    elif cue in _KEYS and (_WIFI.search(before[-9:]) or (cue == "pass" and _GIVEN.search(before))):
        yield from _password(text, cue, start, end, before)
    elif cue in _KEYS:
        if _HAS_SIGN.search(after, 0, 80) and (cue != "cookie" or after[0] == " "):  # A header is judged as code.
            yield from _key(text, cue, end, before)
    elif cue in _LOGINS:
        # "My wifi is AX3000" names a router or a network.
        pair = _PAIR.match(text, end) or (not cue.startswith("wi") and _LOGS_IN_WITH.match(text, end))
        if pair and (value := _value(text, pair.end(), is_mixed, quoted=False)):
            yield value
    elif cue != "maiden name" or re.search(r"(?i)(?:mother|mum|mom)['’]?s \Z", before):  # One's own is a plain fact.
        yield from _password(text, cue, start, end, before)
        if cue in ("passcode", "pass code"):
            yield from _number(text, "pin", start, end, before)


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
    if (line := _NEXT_LINE.match(text, end)) and is_mixed(line[1]) and not is_placeholder(line[1]):
        yield line.span(1)
    if text[end : end + 1] == " " and (value := _value(text, end + 1 + _in_brackets(text, end), is_odd, True)):
        yield value
    elif (word := _BARE_WORD.match(text, end)) and _GIVEN.search(before) and word[1].lower() not in ORDINARY:
        yield word.span(1)
    sentence = re.split(r"[.!?]\s|\n", text[end : end + _REACH])[0]
    for token in _UNMISTAKABLE.finditer(sentence):
        if value := _value(text, end + token.start(), is_mixed, quoted=False):
            yield value
    if (tried := _TRIED.search(before)) and (
        value := _value(text, start - len(before) + tried.end(), is_mixed, quoted=False)
    ):
        yield value
    first = True
    for between, link in _links(text, end):
        if link["sign"] and not between and (link["sign"] == "=" or _IS_CODE.match(text, link.end())):
            return  # An assignment, which is judged as code.
        if link[0].startswith("):\n"):
            return  # The head of a function.
        if "\n" in link[0] and not (_NO_OUTPUT if _PROMPT.search(before) else _ALONE).match(text, link.end()):
            return  # A terminal seldom shows what was typed, and a line that goes on is about something else.
        close = first and bool(_FOR_WHAT.fullmatch(between))
        stated = close and bool(
            link["sign"] or link["verb"] or link["short"] or (link["to"] and _CHANGED.search(before))
        )
        # "The password to the shed is…" has not yet come to the point at "to".
        first = first and not (stated or link["verb"] or link["sign"])
        of_site = link["to"] or cue == "passwords" or _AT_A_SITE.search(before)
        is_secret = is_mixed if not stated else is_odd if of_site else is_odd_or_host
        value = _value(text, link.end(), is_secret, quoted=stated)
        # Without knowing a language's ordinary words, only "my password is" is a safe sign in it.
        plain = stated and link["verb"] != "are" and (cue not in ABROAD or link["sign"] or _MINE_ABROAD.search(before))
        plain = plain or link["verb"] == "lautet"
        if value := value or (_words(text, link, before) if plain else None):
            yield value
    if (found := _BEFORE.search(before)) and (value := _value(text, start - len(before) + found.start(), is_odd, True)):
        yield value


def _in_brackets(text: str, end: int) -> bool:
    return bool(re.compile(r" \(\w{1,60}\)(?!\w)").match(text, end))


def _key(text: str, cue: str, end: int, before: str) -> Iterator[Span]:
    kind = _KIND_OF_KEY.search(before[-20:])
    named = cue != "key" or kind or "SSID" in before
    stated = kind and kind["mine"] and text.startswith(" is ", end)  # Then even words are no mere name of a key.

    def is_key(value: str) -> bool:
        if cue in ("pass", "clave"):
            return is_mixed(value)
        if named:
            a_name = not stated and re.search(r"[a-z]{4}[_.-][a-z]{4}|\A[a-z]+-\d", value)
            return len(value) >= 10 and is_mixed(value) and not a_name
        return len(value) >= 24 and is_mixed(value) and is_random(value)

    if re.search(r"(?i)(?:public|boarding|season|palabras?|\bto)[ _]\Z", before[-10:]) or IN_ARN.search(before):
        return
    places = [link.end() for between, link in _links(text, end, 40) if _FOR_WHAT.fullmatch(between)]
    for place in (end + 1, *places) if text[end : end + 1] == " " else places:
        if value := _value(text, place, is_key, quoted=False):
            yield value
        elif named and (groups := _IN_FOURS.match(text, place)):
            yield groups.span()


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
        elif certain and cue in _CODES and (value := _value(text, place, is_mixed, quoted=False)):
            yield value
        elif certain and cue in _CODES and (groups := _GROUPS.match(text, place)):
            yield groups.span()


def _value(text: str, at: int, is_secret: Callable[[str], bool], quoted: bool) -> Span | None:
    """The value that begins here. With `quoted`, quotation marks are enough to make it one."""
    if found := QUOTED.match(text, at):
        group = found.lastindex or 0
        inside = found[group]
        taken = could_be_password(inside) and (quoted or (" " not in inside and is_secret(inside)))
        return found.span(group) if taken else None
    if not (found := _TOKEN.match(text, at)):
        return None
    token = re.split(r"[&;](?=\w+=)|</", found[0])[0].rstrip(".,;:?)'’*}")
    if not is_secret(token.rstrip("!")) or is_placeholder(token) or is_placeholder(found[0]):
        return None
    if token[0].isdigit() and (number := _NUMBER.match(text, at)):
        return at, max(number.end(1), at + len(token))
    return None if token.isdigit() and len(token) < 13 else (at, at + len(token))


def _words(text: str, link: re.Match[str], before: str) -> Span | None:
    """A password made of plain words, which only its place in the sentence gives away."""
    found, mine = _PLAIN_WORDS.match(text, link.end()), _OWNED.search(before) or _GIVEN.search(before)
    if not found or _GENERAL.search(before) or not (link["sign"] or mine or len(before) < 20):
        return None
    if (
        "\n" in link[0]
        or re.search(r"[a-z]Pass", found[0])
        or (link["sign"] and re.search(r"=|\*\*\s*\Z|:\*\*", link[0]))
    ):
        return None  # A form's next field, a variable in code, or a heading in a list of advice.
    words = found[0].split(" ")
    kept = next((index for index, word in enumerate(words) if word.lower() in ORDINARY), len(words))
    if len(words) > 3 and words[0] == "correct" and ORDINARY.isdisjoint(words[1:]):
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
    if (describes and words[0].islower()) or (link["to"] and kept > 1) or is_placeholder(words[0]):
        return None
    return found.start(), end
