"""Tells English from other languages, which the head was not trained on."""

import re

from skills.distil.builtin.words import ORDERS, words
from skills.text.english import GRAMMAR, among

_FOREIGN = among("""
    el la los las una uno que qué por para con del es soy tengo estoy mi mis cómo como pero muy hola gracias puedes en y
    le les une des du je suis jai est et pour avec dans mon mes pas vous nous sur qui bonjour merci cest de un
    ich bin habe und der das ist nicht ein eine einen mit für mein meine wie kannst bitte wir auf zu mir von
    il di che sono ho non della mio mia gli ciao grazie puoi eu não uma um meu minha você sou tenho em com os obrigado
    ik het een van niet mijn voor zijn heb hoe wat jag och är att inte för har jeg og er ikke på det hvordan
    jestem mam nie się jak jest że czy na mój moja dla w z jsem jak se ve bir bu için ben benim nasıl mı ne
    saya aku dan yang untuk dengan tidak ini itu apa bisa tôi là và của không có bạn cho một
    olen ja että minun mitä hogy az egy nem vagyok sunt și este pentru ako ang ng mga sa hai hoon mera meri kya mein
    nina kwa ni""")
_ENGLISH = (GRAMMAR | ORDERS | among("thanks ok into than then out up get good best know new time people")) - among(
    "a i me no do so in an as on am was will my to we is also her by"
)
_SHARED = among("i my to we is in")  # Common in English, but words of other languages too.
_LETTER = re.compile(r"[^\W\d_]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
_ACCENT = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")


def is_foreign(text: str) -> bool:
    """Judged by how it opens: "Translate this:" before a page of French is English."""
    opening = text[:600]
    head = re.split(r"[:\n\"“]", opening, maxsplit=1)[0]
    return _foreign(opening) and not (len(head) < len(opening) and _english(words(head)) and not _foreign(head))


def _english(found: list[str]) -> float:
    return sum(1 if word in _ENGLISH else 0.5 if word in _SHARED else 0 for word in found)


def _foreign(text: str) -> bool:
    found = words(text)
    english = _english(found)
    foreign = len(_FOREIGN.intersection(found))
    if not text.isascii():
        other = len(_OTHER_SCRIPT.findall(text))
        if other > 0.3 * len(_LETTER.findall(text)) and other > 4 * english:
            return True
        if foreign or len(found) > 4:  # "Crème brûlée recipe" is English.
            foreign += sum(bool(_ACCENT.search(word)) for word in set(found))
    if foreign >= 2 and foreign > 1.5 * english:
        return True
    # A sentence of this length with none of English's small words is in some language that is not listed above.
    plain = re.fullmatch(r"[\w '’,.?!-]+", text) and text.count(",") < len(found) / 4
    return bool(plain) and len(found) >= 12 and not english and sum(map(str.isupper, text)) < 4
