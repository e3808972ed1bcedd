"""What a secret looks like, and what only stands in the place of one."""

import re

from skills.text.wording import listed

ABROAD = listed(
    "passwort kennwort zugangscode contraseña senha wachtwoord lösenord lösenordet adgangskode kodeord passord "
    "passordet salasana salasanani hasło haslo heslo şifre şifrem sifre jelszó jelszavam parola parool lozinka mdp"
) | {"mot de passe", "kata sandi", "mật khẩu", "palavra-passe"}
OTHER_SCRIPTS = (
    "密码|密碼|口令|密钥|パスワード|暗証番号|비밀번호|비번|[Пп]арол|[Кк]од доступа|[Пп]ин-?код|[Кк]од от"
    "|[Κκ]ωδικ|סיסמ|المرور|كلمة السر|رمز عبور|पासवर्ड|รหัสผ่าน"
)
QUOTED = re.compile(r"[\"“„«]([^\"“”»\n]{1,200})[\"”“»]|['‘]([^'’\n]{1,200})['’](?!\w)|`([^`\n]{1,200})`")
IN_ARN = re.compile(r"\barn:aws\S*\Z")  # Amazon's name for a secret does not open it.

_PLACEHOLDER = re.compile(
    r"""\[secret\]|\[forgotten\]|\$[{(]|\#\{|\{[{%]|<[?%]|%\(\w+\)|%[sdv]\Z|\$\d\Z|[:@][a-z_]+\Z|https?:|[~.]{0,2}/\w+/
    | arn:aws
    | (?:<.*>|<\D*|\[.*\]|\{[^;!@\#]*\}+[;,]?|\{.*[:\"'(].*\}|\(\D*\ \D*|%\w+%|[*x•.…_?\#-]+)\Z | [\[{][a-z_]+\Z
    | (?-i:\$[A-Z_][A-Z\d_]*|\$[a-z]+_\w+|\$\w*(?i:pass|pw|secret|token|key)\D*|\$env:\w+)\Z
    | (?:your|my|the|some|new|old|enter|db|user)?[ _-]?(?:\w+_)?pass(?:word)?(?:_[a-z_]+)?:?\ ?\Z
    | (?:your|insert|enter|replace|paste)(?:[ _-]|(?-i:[A-Z][a-z])|pass|api|token|secret|key) | .*(?:[ _-]here|xxxxx)\Z
    | \(?[a-z_]\w*(?:(?:\.|::|->)\w+)*[(\[](?:["'$]|(?!.*[)\]]\w)[^!@\#%]*\Z)
    | (?-i:[a-z]+_[a-z_]+(?:\.\w+)+\Z | [a-z_]{4,}\d?=\w | (?!.*\d[a-z])\w*[a-z](?:Token|Key|Type|Str)s?\Z)
    | (?:required|nullable)\| | .*\[(?:\^|a-z) | :?\*+\Z
    | [^@]+@[\w-]+\.[a-z.]+\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_TERM = re.compile(
    r"(?:sha|aes|md|rsa|utf|base|argon|pbkdf|wpa|oauth|fido|ipv|win(?:dows)?|ios|office|x|v|s|ec|log4j|tls|ps|iphone"
    r"|u?int|hs|rs|gpt|python|auth|ubuntu|rfc|erc|scram-sha|\w*sql)-?[\d.]{1,5}(?:[a-z]{1,2}|-\w+)?"
    r"|\(?\d+(?:-\d+)?\+?-[a-z-]+|[\d.]+(?:st|nd|rd|th|s|%|\+|days|chars|[mg]bps|ghz|[mg]b)|802\.11\w*"
    r"|[$£€¥]\d[\d.,]{0,6}|[12]fa|1password|\d{1,2}-\d\d?"
    r"|[\w-]+\.(?:ya?ml|json|txt|py|js|php|pem|key|env|conf|csv|kdbx|xlsx?|docx?|pdf)",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"[a-z_]+(?:\??\.[a-z_\\]+)+!?", re.IGNORECASE)
# Words joined by dots may be a password, unless they show a sign of being a variable or a file.
_REFERS = re.compile(
    r"""(?:self|this|cls|os|sys|process|req|request|res|response|args?|opts?|options|params|props|state|ctx|context|e
         |var|local|module|app|obj|row|item|user|account|db|conn|url|uri|parsed|kwargs|window|document|java|com|org)\.
    | .*(?:[_?\\]|(?-i:[a-z][A-Z])|passw|pwd|secrets|token|hash|cred|auth|config|settings|valid|error|label|field)
    | (?:.*\.)?(?:pass|pw|key|env|form|data|body|value|text|str(?:ing)?|length|get|name|login|input|required)(?:\.|!?\Z)
    | .*\.(?:html?|md|ini|cfg|toml|xml|sh|ts|exe|db|sql)\Z""",
    re.IGNORECASE | re.VERBOSE,
)
HOST = re.compile(r".*\.(?:com|org|net|io|edu|gov|co|uk|de|fr|ai|app|dev|local|log)\Z", re.IGNORECASE)
_WORDS = r"(?:[a-z]{1,24}+|[A-Z]{1,12}+(?![a-z]))?+(?:[A-Z][a-z]{2,14}+){0,6}+\d{0,4}+"
_NAME = re.compile(rf"{_WORDS}(?:[-_./:]{_WORDS})*+")
# What people say of a password, as opposed to what one might be.
ORDINARY = listed(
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
    strongest safest weakest await bool bytes data email enabled disabled hash input name
    argument flag option options parameter requires redacted self token username value
    nicht falsch zu sehr abgelaufen sicher richtig ungültig weg trop pas très expiré faible invalide oublié muy
    demasiado incorrecta correcta segura débil inválida muito não incorreta errada fraca troppo sbagliata
    scaduta niet te verlopen onjuist fout fel inte"""
)


def is_placeholder(value: str) -> bool:
    """Whether it is a variable, a call, a path or a gap to fill in."""
    return bool(_PLACEHOLDER.match(value) or (_DOTTED.fullmatch(value) and not is_dotted(value)))


def is_dotted(value: str) -> bool:
    """Words joined by dots, as in blue.kettle.morning, and not two sentences that lack a space."""
    if len(value) < 6 or not _DOTTED.fullmatch(value) or _REFERS.match(value) or _TERM.fullmatch(value):
        return False
    first, second, *more = value.split(".")
    runs_on = first.lower() in ORDINARY or first.endswith("ed") or (second.istitle() and second.lower() in ORDINARY)
    return bool(more) or not runs_on


def is_mixed(value: str) -> bool:
    """Letters with digits or signs, as in no ordinary word."""
    odd = re.search(r"\d|[A-Za-z][@$!#%^*][A-Za-z]", value)
    return len(value) >= 6 and bool(odd and re.search("[A-Za-z]", value)) and not _TERM.fullmatch(value)


def is_odd(value: str) -> bool:
    odd = re.search(r"\d|\w[@$!#%^*+]|[@$#%]\w", value) or (is_dotted(value) and not HOST.match(value))
    return len(value) >= 4 and bool(odd) and not _TERM.fullmatch(value)


def is_odd_or_host(value: str) -> bool:
    """For what a password is said to be. Anywhere else, kettle.net is the site that it is for."""
    return is_odd(value) or is_dotted(value)


def is_random(value: str) -> bool:
    """Long, and not made of words and small numbers as a name is."""
    return len(value) >= 16 and " " not in value and not _NAME.fullmatch(value)


def could_be_password(value: str) -> bool:
    """For a value that stands where only a password would."""
    words = value.lower().strip("()").split()
    said = ORDINARY.issuperset(words) or (len(words) > 1 and re.search("pass(?:w|ph)", value, re.IGNORECASE))
    return len(value) > 2 and value == value.strip() and not (said or is_placeholder(value) or _TERM.fullmatch(value))
