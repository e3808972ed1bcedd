"""Card, bank and national numbers. Their check digits tell them from other numbers."""

import re
from collections.abc import Iterator
from importlib import import_module

from skills.text.secrets.scan import Cues, Scan, around
from skills.text.spans import Span

_DIGITS = bytes(ord("0") if byte in b"0123456789" else ord(" ") for byte in range(256))

# By the module of python-stdnum that checks them. Digits alone pass a check too often, so these need their name.
_NAMED = {
    "ar.cuit": "cuit, cuil",
    "at.vnr": "sozialversicherungsnummer, svnr",
    "au.tfn": "tfn, tax file number",
    "be.nn": "rijksregisternummer, niss, registre national",
    "br.cpf": "cpf",
    "ca.sin": "sin, social insurance, assurance sociale",
    "ch.ssn": "ahv, avs",
    "cl.rut": "rut",
    "cz.rc": "rodné",
    "de.idnr": "steuer id, steueridentifikationsnummer, identifikationsnummer, idnr",
    "dk.cpr": "cpr",
    "es.dni": "dni, nif",
    "es.nie": "nie",
    "fi.hetu": "hetu, henkilötunnus",
    "fr.nir": "sécurité sociale, sécu, nir",
    "gb.nhs": "nhs",
    "gb.utr": "utr",
    "ie.pps": "pps, ppsn",
    "il.idnr": "teudat zehut",
    "in_.aadhaar": "aadhaar, aadhar",
    "in_.pan": "pan",
    "nl.bsn": "bsn, burgerservicenummer",
    "no.fodselsnummer": "fødselsnummer, personnummer",
    "nz.ird": "ird",
    "pl.pesel": "pesel",
    "pt.nif": "nif",
    "ro.cnp": "cnp",
    "se.personnummer": "personnummer",
    "tr.tckimlik": "kimlik",
    "za.idnr": "id number",
}
_CHECKED_BY = {
    cue: [name for name in _NAMED if cue in _NAMED[name].split(", ")] for cue in ", ".join(_NAMED.values()).split(", ")
}
# These have no check digit.
_UNCHECKED = {
    **dict.fromkeys(("ssn", "social security"), r"\d{3}[ -]?\d\d[ -]?\d{4}"),
    **dict.fromkeys(("national insurance", "nino", "ni"), r"(?i)[A-Z]{2}(?: ?\d\d){3} ?[A-D]"),
    **dict.fromkeys(("passport number", "passport no"), r"[A-Z\d]{2}[A-Z\d]{0,3}\d{4,7}"),
    **dict.fromkeys(("account number", "account no", "acct", "kontonummer"), r"\d{8,17}"),
}
_CUES = Cues({*_CHECKED_BY, *_UNCHECKED})
_AFTER_NAME = re.compile(
    r"(?!\()[^\d\n]{1,40}?(?<![\w/])((?:[A-Z]{1,6} ?)?\d[\dA-Za-z]{0,18}(?:[ ./+-][\dA-Z]{1,13}\b){0,7})"
)
# These have a shape of their own.
_SHAPED = {
    "iban": r"(?i:[A-Z]{2}\d\d(?:[ \u00a0-]?[A-Z\d]{4}){2,7}(?:[ \u00a0-]?[A-Z\d]{1,3})?)",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "cn.ric": r"\d{6}(?:19|20)\d{9}[\dX]",
    "kr.rrn": r"\d{6}-[1-4]\d{6}",
}
_SHAPES = re.compile(rf"(?<![\w/-])(?:{'|'.join(f'({each})' for each in _SHAPED.values())})\b", re.ASCII)
_SOCIAL_SECURITY = re.compile(r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])")
_CARD = re.compile(
    r"(?<![\w/-])(?<!\d[.,])(?:[2-6]\d{12,18}|[2-6]\d{3}([ .\u00a0-]) ?(?:\d{4}\1 ?\d{4}\1 ?\d{4}|\d{6}\1\d{4,5}))"
    r"(?!\w|[.-]\d{5})",
    re.ASCII,
)
_CARD_WORD = re.compile(r"card|visa|amex|karte|carte|tarjeta|卡", re.IGNORECASE)
_OTHER_NUMBER = re.compile(r"\b(?:IMEI|ISBN|tracking|order|serial)\b(?: number| no\.| is)*\W{1,3}\Z", re.IGNORECASE)


def find(scan: Scan) -> Iterator[Span]:
    text, digits = scan.text, scan.plain.translate(_DIGITS)
    for cue, _, end in scan.cues.get(_CUES, ()):
        if found := _AFTER_NAME.match(text, end):
            yield from _checked(found, 1, _CHECKED_BY.get(cue, []), _UNCHECKED.get(cue))
    for start, end in around(digits, b"000", lambda at, _: digits.count(b"0", max(0, at - 7), at + 11) >= 7):
        for found in _SHAPES.finditer(text, start, end):
            yield from _checked(found, 0, [list(_SHAPED)[(found.lastindex or 0) - 1]])
        if b"0000" in digits[start:end]:
            yield from (found.span() for found in _SOCIAL_SECURITY.finditer(text, start, end))
            for found in _CARD.finditer(text, start, end):
                before = text[max(0, found.start() - 40) : found.start()]
                if _CARD_WORD.search(before) or (_is_card(found[0]) and not _OTHER_NUMBER.search(before)):
                    yield found.span()


def _checked(found: re.Match[str], group: int, modules: list[str], shape: str | None = None) -> Iterator[Span]:
    """The number, without any word after it that the pattern took for more of it."""
    number = found[group]
    while len(number) >= 8:
        if (shape and re.fullmatch(shape, number)) or any(_is_valid(each, number) for each in modules):
            yield found.start(group), found.start(group) + len(number)
            return
        number = number.rpartition(" ")[0]


def _is_valid(module: str, number: str) -> bool:
    options = {"check_country": False} if module == "iban" else {}  # Its lists of banks go out of date.
    return bool(import_module(f"stdnum.{module}").is_valid(number, **options))


def _is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    if digits[0] == "2" and not "22" <= digits[:2] <= "27":  # Years and timestamps begin with 20.
        return False
    return (len(digits) in (15, 16, 19) or digits[0] in "34") and _is_valid("luhn", digits)
