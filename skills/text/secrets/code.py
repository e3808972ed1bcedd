"""Secrets in settings and code: assignments, addresses, calls, SQL, commands and cookies."""

import re
from collections.abc import Iterator

from skills.text.secrets.scan import Cues, Scan
from skills.text.secrets.values import (
    ABROAD,
    HOST,
    IN_ARN,
    QUOTED,
    could_be_password,
    is_dotted,
    is_mixed,
    is_odd,
    is_placeholder,
    is_random,
)
from skills.text.spans import Span

_STEMS = (b"pass", b"pw", b"secret", b"token", b"key ", b"auth", b"sess")
_DIRECTIVES = ("requirepass", "rootpw", "storePassword", "keyPassword")
_WHOLE_WORDS = Cues({"psk", "salt", "sid", "hash", "appid", *_DIRECTIVES, *ABROAD})
# Each begins with one rare character, which is the quickest kind of pattern.
_NAME_ENDS = re.compile(rb":(?<=(?i:word|sswd|pass|rase|cret|oken|.key|data|..pw|.pwd|auth|...['\"]|(?<=riza)tion):)")
_CALL = re.compile(rb"\(\s?['\"]")
_OPTION = re.compile(rb"-(?<= -)[a-z-]")
_NAME_BEFORE = re.compile(r"[\w.$-]{0,50}")  # Matched backwards.
_GIVES = re.compile(
    r"""(?P<rest>[\w-]{0,30}+) (?:
        (?:\\?["'`])?(?:\[\d{0,3})?\]? (?::\ ?(?i:&?str(?:ing)?)(?=\ ?=))?
        (?P<sign>[ \t]{0,30}(?::=|=>|\??=(?!=)|:-(?=\S+\})|:(?!:))[ \t]{0,30})
      | (?:["']\]|["']\))? \ ?(?:[=!]==?|\|\||\?\?|or)\ ?(?=["']) | \.equals\((?=")
      | ["']? (?:\s{1,30}value[=:]\ ?|\ \{\s{1,30}default\ +=\ )
      | (?P<tag>["']?>)(?=[^<\n]{1,200}</) | (?P<pair>["'],\ ?)(?=["'])
      | ["'\]]{1,3}\)\.(?:send_?[kK]eys|type|fill)\( | (?P<call>\()
      | (?P<space>[ \t]{1,30})
    ) (?:["'`]?(?:Basic|Bearer|Token|Bot)\ (?=\S{8})|base64:|[bNr](?=["'])|\\(?="))?""",
    re.VERBOSE,
)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*")
# A name is judged by how it ends: DB_PASSWORD holds a password, and PASSWORD_FILE does not.
_END = (
    r"(?: (?:data|base|prod|production|dev|test|staging|live|local|value|str|plain|b|hex|raw|new|old|admin|root|db))*\Z"
)
_NO_SECRET = re.compile(
    r"\b(?:forgot|reset|show|hide|has|is|use|using|change|invalid|wrong|label|first|second|last|next|render|proxy"
    r"|fastcgi|uwsgi|grpc|boarding|season|public|pub|site|idempotency|commit|pad|eos|bos|unk|sep|cls|mask|page) \w+\Z"
)
_PASSWORD = re.compile(
    r"(?:passw(?:or)?d|pass ?(?:phrase|code)|pwd|\b(?:pw|psk|(?:db|root|admin|user|store|key|ssh|require)(?:pass|pw)"
    rf"|pass|{'|'.join(sorted(ABROAD))})){_END}"
)
_KEY = re.compile(
    r"(?:\w ?secret|(?:access|auth|api|bot|admin|secret|refresh|verify) ?token"
    r"|(?:api|secret|private|access|encryption|master|signing|auth|app"
    rf"|licen[cs]e|account|subscription|shared|admin) ?key|(?:api|password) hash){_END}"
)
_PERHAPS = re.compile(rf"(?:key|token|secret|\bauth|authorization|salt|sess(?:ion)? ?(?:id)?|\bsid|appid){_END}")
# Beside a random value it is enough that the word is somewhere in the name, as in TOKEN_FOR_SHOP.
_SOMEWHERE = re.compile(
    r"\b(?:api key|token|secret|password|cred(?:ential)?s?) (?!.*\b(?:ids?|arn|url|uri|name|file|path|addr\w*|mint)\b)"
)
_SERVICE_KEY = re.compile(r"(?<!CACHE)(?<!PRIMARY)(?<!FOREIGN)(?<!SORT)(?<!PARTITION)(?<!STORAGE)_KEY\Z|.(?i:token)\Z")
_BARE = re.compile(r"(?:(?![&;,][\w ]{1,30}=|</)[^\s\"'`]){1,300}(?:(?: [a-z]{4}){3}(?!\S))?")
_SETTER = re.compile(r"\b(?:define|put|set\w*|fill|type|add\w*|(?:get)?env|environ\.get)\( ?[\"'][#.]?\Z")
_DIRECTIVE = re.compile(r"(?:#define|ENV|ARG|setx?) \Z")
_OTHER_PASS = re.compile(r"(?i)\b(?:boarding|season|first|second|third|final|last|next|forward|backward) pass\Z")
_UNPACKS = re.compile(r"(?m)^[ \t]*\w+, \Z")  # As in "user, password = pair".
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z|#)")
_NEXT_OPTION = re.compile(r"[&; \"']|,\w")
_CODE_WORD = re.compile(r"(?i)pass|pw|secret|token|hash|key|input")

_VALUE = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')"""
_ARGUMENT = r"""\s{0,30}+(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w$.]{1,60})\s?,"""
_WORD = rf"""(?:{_VALUE}|([^\s'"-][^\s'"]{{2,200}}))"""
# Where a password has no name: the words that must be in the text, and a pattern whose last group is the password.
_PLACES = {
    "login, authenticate, auth, httpbasicauth, basicauth, httpdigestauth, networkcredential, plaincredentials"
    ", passwordauthentication, usernamepasswordcredentials, signinwithemailandpassword, wifi, pw, jwt": (
        r"(?:\blogin|(?<!passport\.)authenticate|auth ?= ?|Auth|Credentials?|Authentication|AndPassword|WiFi\.begin"
        rf"|_pw_set|jwt\.(?:sign|verify|encode|decode))\((?:{_ARGUMENT}|\{{[^\n{{}}]{{0,100}}\}},)\s{{0,30}}{_VALUE}"
    ),
    "getconnection, mysqli, mysql, pdo, connect": (
        r"(?:getConnection|mysqli?_connect|new mysqli|new PDO|connect(?=\([^,]{1,99}, ?['\"]))"
        rf"\({_ARGUMENT}{_ARGUMENT}\s{{0,30}}{_VALUE}"
    ),
    "ssh, client": rf"\.connect\({_ARGUMENT} ?\d{{2,5}},{_ARGUMENT} ?{_VALUE}",
    "uid, user id": r"(?i);\s?(?:pwd|password)=(\{[^{}\n]{3,200}\})",
    "identified": (
        r"(?:IDENTIFIED (?:WITH \w+ )?BY "
        r"|(?i:\b(?:create user|alter user|grant (?:all|select|usage))\b[^;]{1,150}?\sidentified (?:with \w+ )?by ))"
        rf"(?:{_VALUE}|([\w#$]{{4,60}}))"
    ),
    "curl": r"\s(?:-u|--user) ?['\"]?[\w.@-]{1,60}:([^\s'\"]{3,200})",
    "mysql, mysqldump, mysqladmin, mariadb": rf"\b(?:mysql|mariadb)\w{{0,9}} (?:[^\n]{{0,200}}? )?-p{_WORD}",
    "sshpass, docker login, podman login, az login, oc login, mongo, mongosh, mongodump, mosquitto": (
        rf"\b(?:sshpass|(?:docker|az|oc|podman) login|mongo(?:sh|dump)?|mosquitto_[ps]ub(?=.{{0,200}} -P))"
        rf" (?:[^\n]{{0,200}}? )?-[pP] ?(?!\d{{1,5}}\b){_WORD}"
    ),
    "redis": rf"redis-cli (?:[^\n]{{0,200}}? )?-a {_WORD}",
    "zip -P, unzip, sqlcmd, ipmitool": rf"\b(?:zip|unzip|sqlcmd|ipmitool) (?:[^\n]{{0,200}}? )?-P {_WORD}",
    "ldapsearch, ldapadd, ldapmodify": rf"\bldap\w{{3,6}} (?:[^\n]{{0,200}}? )?-w {_WORD}",
    "net user, smbclient, add user": rf"(?:(?:\bnet user|ctl add_user) \S{{1,60}} (?!/)| -U ?\w{{1,60}}%){_WORD}",
    "ssid, wpa": (
        r"(?i)\bssid\b[^\n]{1,60}\n[ *-]{0,8}(?:\w+ )?key\**: ?\**([^\s\"]{8,63})|WIFI:\S{1,99};P:([^;]{8,63});"
        rf"|wpa_passphrase \S{{1,60}} {_WORD}"
    ),
    "xfreerdp, rar, z a, z x": rf"(?:\b(?:7z|rar|unrar) [ax] [^\n]{{0,200}}?-p|xfreerdp [^\n]{{0,200}}?/p:){_WORD}",
    "htpasswd": rf"htpasswd -\w{{0,3}}b\w{{0,3}} \S{{1,200}} \S{{1,60}} {_WORD}",
    "chpasswd, sudo": r"echo ['\"]?(?:\w{1,32}:)?([^\s'\"]{3,100})['\"]? ?\| ?(?:(?:sudo )?chpasswd|sudo -S)",
    "securestring": rf"ConvertTo-SecureString (?:-String )?{_VALUE}",
    "sqlplus, tcp, net use": r"sqlplus \w{1,30}/([^\s@]{3,60})|\w:(\S{3,60})@tcp\(|/user:\S{1,60} ([^\s/*]\S{2,60})",
    "snmp, privilege, enable secret": r"(?:snmp-server community|(?:privilege \d\d?|enable) secret(?: \d)?) (\S{4,99})",
    "password": (
        rf"(?:machine \S{{1,99}}\s+login|wifi connect) \S{{1,99}}\s+password {_WORD}"
        r"|(?m:^ ?(?:username \S{1,60} |enable )?password [057] (\S{4,99})$)"
    ),
}
_PATTERNS = {word: pattern for words, pattern in _PLACES.items() for word in words.split(", ")}
_PROGRAMS = Cues(_PATTERNS)
# After a host with a dot in it, or in a web address, digits and a slash are a port and a path.
_IN_ADDRESS = r"(?:(?<!http)(?<!https)://(?!localhost)[^\s:/.]{0,100}:|://[^\s:/]{0,100}:(?!\d{1,5}[/?#,)]))([^\s\"'<>]{1,200})@[\w\[]"
_AFTER_EMAIL = r"""\(["'][\w.+-]{1,60}@[\w.-]{3,60}["'], ?["']((?=[^\s"'@]{0,40}[A-Za-z]\d)[^\s"']{6,64})["']\)"""
_COOKIE_WORDS = Cues(["cookie", "cookies"])
_COOKIES = re.compile(r"(?i:cookies?)[\"']?(?: ?[:=]| ['\"])(?: ?\{[^{}]{0,4000}|[^\n]*)")
_COOKIE = re.compile(r"(?:=|[\"']: ?[\"'])([\w%.+/|:~-]{16,}=*)")


def find(scan: Scan) -> Iterator[Span]:
    text, plain = scan.text, scan.plain
    named = [start for _, start, _ in scan.cues.get(_WHOLE_WORDS, ())]
    # Looking inside words is slow, and prose has no need of it.
    signs = "=" in text or "_" in text or "<" in text
    if signs or _NAME_ENDS.search(plain) or _CALL.search(plain) or _OPTION.search(plain):
        named += [at for stem in _STEMS for at in scan.places(stem)]
    for at in named:
        if (gives := _GIVES.match(text, at)) and (value := _assigned(text, gives)):
            yield value
    patterns = {_PATTERNS[word] for word, _, _ in scan.cues.get(_PROGRAMS, ())}
    if "@" in text:
        patterns |= {_IN_ADDRESS, _AFTER_EMAIL}
    for pattern in patterns:
        for found in re.finditer(pattern, text):
            if could_be_password(found[found.lastindex or 0]):
                yield found.span(found.lastindex or 0)
    if _COOKIE_WORDS in scan.cues:
        for line in _COOKIES.finditer(text):
            yield from (each.span(1) for each in _COOKIE.finditer(text, *line.span()) if is_random(each[1]))


def _assigned(text: str, gives: re.Match[str]) -> Span | None:
    """The value that a name is given, if the name and the value together make it a secret."""
    backwards = text[max(0, gives.start() - 70) : gives.start()][::-1]
    head = (_NAME_BEFORE.match(backwards) or [""])[0]
    name, before = head[::-1] + gives["rest"], backwards[len(head) :][::-1]
    if gives["space"] and not _takes_next_word(name, before):
        return None
    parts = " ".join(_PARTS.findall(name)).lower()
    if (gives["pair"] and not _SETTER.search(before)) or (gives["call"] and not re.match(r"PASSWORD\Z|.*set", name)):
        return None
    is_password = _PASSWORD.search(parts)
    is_key = _KEY.search(parts) or (name in ("SECRET", "secret") and not re.search(r"\w \Z", before))
    if (
        (_UNPACKS.search(before) and gives["sign"] == " = ")
        or IN_ARN.search(before)
        or _OTHER_PASS.search(before + name)
    ):
        return None
    if not (is_password or is_key or _PERHAPS.search(parts) or _SOMEWHERE.search(parts)) or _NO_SECRET.search(parts):
        return None
    quoted = QUOTED.match(text, gives.end())
    if not (found := quoted or (None if gives["call"] else _BARE.match(text, gives.end()))):
        return None
    start, whole = found.start(found.lastindex or 0), found[found.lastindex or 0]
    value = whole.rstrip("\\") if quoted else whole.rstrip(".,;:)}]\\") if whole[0] not in "([{" else whole
    if not could_be_password(value) or (not quoted and is_placeholder(whole)) or value.lower() == name.lower():
        return None
    if gives["sign"] == ": " and re.search(r"\w \Z", before) and HOST.match(value) and not is_odd(value):
        return None  # A sentence, which may be saying where to go.
    if is_random(value) and not re.search(r"\w\(.*\)\Z|\A/|\|.*[:|]|\A\^", value):
        taken = bool(is_password or is_key or re.fullmatch(r"[\w+/=%.~:|-]+", value))
    elif not (is_password or is_key):
        taken = (
            len(value) >= 10
            and is_mixed(value)
            and bool(_SERVICE_KEY.search(name) or ("sess" in parts and value.isalnum()))
        )
    elif quoted:
        taken = not re.search(r"\A[/#.]\D|\A\^|\A[A-Z].* .* .* |\A\D*(?i:[_-](?:key|token))", value)
    else:
        taken = _is_literal(text, gives, name, value) and not (name[0] == "$" and value[0] == "$")
    return (start, start + len(value)) if taken and (is_password or len(value) >= 8) else None


def _takes_next_word(name: str, before: str) -> bool:
    if name.startswith("-"):
        return not before.endswith("the ")
    compound = "_" in name or name in _DIRECTIVES
    return compound and bool(_DIRECTIVE.search(before) or before.rstrip(" \t")[-1:] in ("", "\n"))


def _is_literal(text: str, gives: re.Match[str], name: str, value: str) -> bool:
    """Whether a value without quotation marks is meant as it stands. In code it would be a variable."""
    ends_line = _LINE_END.match(text, gives.end() + len(value))
    sign = gives["sign"] or ""
    setting = (name.isupper() or name[0] == "-") and (
        sign in ("=", ":-") or (ends_line and "_" in name and "=" not in sign)
    )
    if setting or gives["tag"]:
        return not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|/\S*", value)
    if re.fullmatch(r"[A-Za-z]\w*(?:\.\w+)+", value) and (value[0].islower() or is_dotted(value)):
        # Code has spaces around its sign, or a comma or bracket after the value.
        return bool(ends_line) and " =" not in sign and is_dotted(re.sub(r"\d", "x", value))
    if is_odd(value):
        variable = re.fullmatch(r"[a-z]+(?:_[a-z]+)+\d?|(?:new|hash)\w+|password\d|\d{1,3}", value)
        return not variable and value[0] not in "/!&" and value[0].isascii()
    among_options = sign == "=" and _NEXT_OPTION.match(text, gives.end() + len(value))
    named = re.match(r"[a-z]+[A-Z]|passwd\Z", value) or (" =" in sign and _CODE_WORD.search(value))
    plain = len(value) > 3 and value.strip("()").isalpha() and not named
    return plain and bool(ends_line or among_options or name[0] == "-")
