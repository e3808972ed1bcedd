"""What two claims, or a claim and its quote, are compared by: stems, names, numbers, denials."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache


def grouped(groups: str) -> dict[str, str]:
    """For "a b, c d": each word, with the first of its group."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


NOTHING: frozenset[str] = frozenset()  # Shared, as an index holds several empty sets for each memory.

_MARKS = {0x2018: "'", 0x2019: "'", 0x02BC: "'", 0x60: "'", 0xB4: "'"}
_HAN = "\u3400-\u9fff\uf900-\ufaff"
_UNSPACED = "\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Kana, Thai, Lao, Burmese, Khmer.
_LETTER = f"(?:[^\\W\\d_{_HAN}{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"  # Indic vowel signs are not \w.
_TOKEN = re.compile(
    r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|[$£€¥₹]|[A-Za-z]+\d[A-Za-z\d]*|"
    f"\\d+(?:[.,:]\\d+)*(?:(?:st|nd|rd|th|k)\\b)?|{_LETTER}+(?:'{_LETTER}+)?[+#]*|[{_HAN}]|[{_UNSPACED}]+"
    r"|[.,;:!?()\n。、—–]"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_DENIAL_AFTER = re.compile("ない|ません|なかっ|なく|않|못|없|아니|아닙")  # Japanese and Korean deny after the verb.
_FULL_STOPS = frozenset(".!?\n。:")
_PAUSES = _FULL_STOPS | frozenset(",;()、—–")
_JOINS = listed("and but because so since although though while whereas which who if when aber pero mais mas но 但")

FILLERS = listed(
    """a an the i me my mine myself we us our ours you your he him his she her hers it its they them
    their theirs themselves user users person this that these those there here am is are was were be
    been being have has had having do does did doing will would shall should can could may might
    must of in on at to for from by with as into about over up out off than then and or but so
    because since if when while which who whom whose what where how why though although also too
    very really just quite pretty actually basically currently still now some any all both each own
    owns owned got get gets id please btw fyi ok okay oh well hi hey thanks thank lot bit like likes
    named called such via per etc el la los las un una unos y o de del en con por para que es mi
    mis su sus yo tengo tiene usuario usuaria le les une des du et je j suis est ai mon mes sa ses
    dans avec pour au aux il elle utilisateur utilisatrice der das den dem ein eine einen einem und
    ich ist habe mein meine meinen sein seine mit zu von bei nutzer benutzer eu sou meu minha um uma
    em com na usuario sono mio di che ho ha utente ik mijn het een я мы мой моя мои у меня в на и с
    это он она пользователь 我 的 了 是 在 有 和 也 很 们 他 她 用 户 一 个 私 僕 は が を に の で と も です ます"""
)
_ALSO_NAMES = listed("will may al el")
DENIALS = listed(
    """not no never none nothing nobody neither nor without cannot non nicht kein keine keinen keinem keiner nie
    niemals ohne nunca ni sin jamas tampoco pas jamais sans aucun aucune nao nem sem mai senza niet geen nooit
    zonder inte ikke aldrig ei nem degil yok tidak bukan khong не нет ни никогда без ні δεν لا ليس لست لم لن לא אין
    नहीं 不 没 沒 无 無 别 안"""
)
# Words that turn a thing down without a "not", so that "avoids meat" can rest on "I don't eat meat".
REFUSALS = listed(
    """avoid avoids avoiding dislike dislikes hate hates hated refuse refuses stop stopped stops quit quits gave
    given unable allergic intolerant free lacks lack skip skips omit omits rather instead against former formerly
    ex"""
)
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro", "¥": "yen", "₹": "rupe"}
_APOSTROPHES = {
    word.replace("'", ""): word
    for word in listed(
        """i'm i've we've you've they've they're you're he's she's there's that's what's don't doesn't didn't can't
        won't isn't aren't wasn't weren't haven't hasn't hadn't couldn't wouldn't shouldn't"""
    )
}
_NUMBERS = {
    word: str(value)
    for row in (
        "zero - two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen",
        "- - twice",
        "- - dos tres cuatro cinco seis siete ocho nueve diez",
        "- - deux trois quatre cinq - sept huit neuf dix",
        "- - zwei drei vier funf sechs sieben acht neun zehn",
        "- - два три четыре пять шесть семь восемь девять десять",
        "- - 二 三 四 五 六 七 八 九 十",
        "- - 两",
    )
    for value, word in enumerate(row.split())
    if word not in ("-", "sept")
}
_TENS = {
    word: 20 + 10 * place
    for place, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"])
}
_NUMBERS |= {word: str(value) for word, value in _TENS.items()} | {"hundred": "100", "thousand": "1000"}
_FORMS = grouped(
    """child children kid kids, mother mum mom mam mummy mommy, father dad daddy, grandmother grandma granny, run
    ran, buy bought, sell sold, teach taught, drive drove, write wrote written, speak spoke, eat ate eaten, take
    took taken, go went goes gone going, make made, build built, choose chose chosen, leave left, ride rode, swim
    swam, pay paid, keep kept, begin began, sing sang, drink drank, use uses using used, wife wives, learn learnt
    study studying, bike bicycle bikes, vegetarian veggie, allergy allergic allergies, diabetes diabetic, dyslexia
    dyslexic, autism autistic, therapy therapist, favourite favorite, colour color colours colors, flat apartment,
    university uni, doctor dr, answer reply replies response responses"""
)


@dataclass(frozen=True, slots=True)
class Wording:
    words: tuple[str, ...]  # Every word and pause in order, in lower case and without accents.
    stems: frozenset[str]  # Of the words that carry meaning; numbers are apart.
    names: frozenset[str]  # Stems of the words with a capital that no sentence start explains.
    numbers: frozenset[str]
    denied: frozenset[str]  # The stem that each "not" bears on.
    negative: bool  # It denies or refuses something.


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Enough of an English word to match its other forms. Other languages are matched by `alike`."""
    word = _FORMS.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)]
            if len(word) > 3 and word[-1] == word[-2] and word[-1] not in "lsf":
                word = word[:-1]
            return word
    return word[:-1] if len(word) > 3 and word.endswith("e") else word


def alike(one: str, other: str) -> bool:
    """Whether two stems are forms of one word, in a language whose endings we don't know."""
    if one == other or any(map(str.isdigit, one + other)):
        return one == other
    shorter = min(len(one), len(other))
    if "\uac00" <= one[0] <= "\ud7af":  # A Korean block is a whole syllable.
        return one[:2] == other[:2] or (shorter == 1 and one[0] == other[0])
    shared = max(4 if one.isascii() else 3, shorter - 2)
    return shorter >= shared and one[:shared] == other[:shared]


@lru_cache(maxsize=50_000)
def _plain(token: str) -> tuple[str, ...]:
    """A token as lower-case words: "Don't" is do, not; a run of kana is its pairs of letters."""
    word = token.casefold()
    word = _APOSTROPHES.get(word, word)
    if _IS_UNSPACED(word):
        pieces = _DENIAL_AFTER.split(word)
        pairs = tuple(piece[at : at + 2] for piece in pieces for at in range(max(1, len(piece) - 1)) if piece)
        return (*pairs, "not", ",") if len(pieces) > 1 else pairs
    if not word.isascii():
        if _DENIAL_AFTER.search(word):
            return ("not", ",")
        if word[0] < "\u0400":
            word = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    if "'" not in word:
        return (word,)
    left, right = word.split("'")
    if right == "t" and left.endswith("n"):
        return ({"can": "can", "won": "will"}.get(left, left[:-1]) or "do", "not")
    if right in ("s", "m", "re", "ve", "ll", "d"):
        return (left, {"s": "'s", "m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}[right])
    return (right,) if len(left) <= 2 else (left,)  # l'école; İzmir'de.


def ends_clause(word: str) -> bool:
    return word in _PAUSES or word in _JOINS


def number(word: str) -> str | None:
    """One spelling for 1,200, 1.200 and 1200, for 5k and 5000, and for two and 2. None for any other word."""
    if not word[0].isdigit():
        return _NUMBERS.get(word)
    digits = re.sub(r"[.,](?=\d{3}(?!\d))|:00$|[a-z]+$", "", word).replace(",", ".")
    if word.endswith("k") and re.fullmatch(r"\d{1,9}(\.\d+)?", digits):
        return str(round(float(digits) * 1000))
    return digits.lstrip("0") or "0"


def read(text: str) -> Wording:
    words: list[str] = []
    stems, names, numbers, denied = set[str](), set[str](), set[str](), set[str]()
    opening, denying, negative = True, False, False
    last = ""  # The clause's latest stem: what "Ich rauche nicht" denies.
    for token in (*_TOKEN.findall(unicodedata.normalize("NFKC", text.translate(_MARKS))), "."):
        for word in _plain(token):
            if ends_clause(word):
                if denying and last:
                    denied.add(last)
                denying, last = False, ""
            elif word in DENIALS:
                denying = negative = True
            elif "@" in word:
                numbers.add(word)  # Like a number, an address is right only when it is exact.
            elif word in _CURRENCIES:
                stems.add(_CURRENCIES[word])
                names.add(_CURRENCIES[word])
            elif word[0].isdigit():
                numbers.add(number(word) or word)
            elif word in _NUMBERS or (word == "one" and words and words[-1] in _TENS):
                value = int(_NUMBERS.get(word, 1))
                if value < 10 and words and words[-1] in _TENS:
                    numbers.discard(_NUMBERS[words[-1]])
                    value += _TENS[words[-1]]
                numbers.add(str(value))
            elif denying and word in ("only", "just") and words[-1] == "not":
                denying = False
            elif (word not in FILLERS and word != "'s") or (not opening and token.istitle() and word in _ALSO_NAMES):
                root = stem(word)
                repeated = root in stems  # "I drink tea but don't drink coffee" denies the coffee.
                stems.add(root)
                last = last if last and "\u3040" <= word[0] <= "\u309f" else root  # Hiragana spell a verb's ending.
                negative = negative or word in REFUSALS
                if token[-1].isdigit() or (
                    not token.islower() and token.lower() != token and not (opening and token[1:].islower())
                ):
                    names.add(root)
                if denying and not repeated and word not in ("longer", "ever", "even", "more", "much"):
                    denied.add(root)
                    denying = False
            words.append(word)
        opening = token in _FULL_STOPS
    a, b, c, d = (frozenset(each) or NOTHING for each in (stems, names, numbers, denied))
    return Wording(tuple(words), a, b, c, d, negative)
