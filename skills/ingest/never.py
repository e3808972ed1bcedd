"""A person's `never` rules: words and topics that are kept out of the store altogether."""

import re
from collections.abc import Iterable

from skills.errors import Refusal
from skills.text import squeeze

# A word that ends in * stands for any ending.
TOPICS = {
    "finance": """
        finance*, financial*, salary, salaries, wage, wages, paycheck*, payslip*, pay raise, pay rise, income,
        I earn, I make $*, net worth, savings, debt, debts, loan, loans, mortgage*, overdraft*, bankrupt*,
        bank account*, my bank, bank balance, credit card*, credit score*, tax, taxes, irs, hmrc, pension*, 401k,
        401(k), ira, roth, invest, invests, invested, investing, investment*, my portfolio, stock market, stocks,
        index fund*, etf, etfs, dividend*, brokerage, crypto, cryptocurrenc*, bitcoin, iban, my rent, in rent,
        my budget, inheritance tax, I owe, we owe, money, my bonus, retirement fund*, alimony""",
    "health": """
        health, medical*, medicat*, medicine*, meds, diagnos*, symptom*, doctor, doctors, physician*, my gp,
        hospital, hospitals, hospitali*ed, clinic, surgery, surgeon*, therapy, therapist*, psychiatr*,
        psychologist*, prescri*, dose, doses, dosage, mg, illness*, disease*, disorder*, syndrome*, chronic*,
        cancer*, tumo*r, chemo, chemotherapy, diabet*, insulin, metformin, asthma*, allerg*, coeliac, celiac,
        intoleran*, epilep*, migraine*, arthritis, depress*, antidepress*, anxiety, panic attack*, adhd, autis*,
        bipolar, ptsd, ocd, insomnia, pregnan*, miscarriage*, ivf, fertility, menopaus*, hiv, blood pressure,
        blood sugar, blood test*, hypertension, cholesterol, thyroid*, hypothyroid*, heart attack*, injury,
        injuries, injured, disabilit*, addict*, rehab, sober, sertraline, ibuprofen, adderall, prozac, zoloft,
        ozempic, antibiotic*, back pain, knee pain, chest pain, dentist*, suicid*, dementia, alzheimer*, parkinson*,
        crohn*, ibs, eczema, multiple sclerosis, covid*, infection*, vaccin*, mri""",
    "relationships": """
        girlfriend*, boyfriend*, wife, husband*, spouse*, my partner*, fianc*, my ex, dating, tinder, divorc*,
        breakup, broke up, marriage*, married, an affair, sex, sexual*, gay, lesbian*, bisexual*, custody""",
    "politics": """
        politic*, election*, I vote*, voted, voting, democrat, democrats, republican*, labour party, tory, tories,
        left-wing, right-wing, socialis*, communis*, trade union*, activis*, protest, protests""",
    "religion": """
        religio*, church*, mosque*, synagogue*, pray, prays, prayer*, praying, christian, christians, christianity,
        catholic*, muslim*, islam*, jewish, judaism, hindu*, buddhis*, sikh*, atheis*, bible, quran, torah, ramadan,
        my faith, kosher, halal""",
    "legal": """
        lawyer*, attorney*, solicitor*, lawsuit*, sued, suing, court case*, court date*, in court, arrested,
        criminal record*, convict*, probation, parole, prison*, my visa, immigration, asylum, deport*, legal advice""",
}
_ALIASES = {"money": "finance", "finances": "finance", "financial": "finance", "medical": "health"}
_AMOUNT = r"[$€£¥₹] ?\d[\d,.]{0,12}(?:k\b|,\d{3}|\d{3})|\d[\d,.]{2,12} ?(?:dollars|euros|pounds|usd|eur|gbp)\b"
_SENTENCE = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？\n])")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
MOST_RULES = 200


def rule(text: str) -> str:
    """A rule as it is kept: a topic's name, or a word or phrase in lower case."""
    text = squeeze(text).strip("\"'“”").lower()
    if not any(character.isalnum() for character in text) or len(text) > 100:
        raise Refusal(f"A rule is a word, a phrase of up to 100 characters, or a topic: {', '.join(TOPICS)}.")
    return _ALIASES.get(text, text)


class Never:
    def __init__(self, rules: Iterable[str]) -> None:
        rules = [rule(each) for each in rules]
        terms = [squeeze(term) for each in rules if each in TOPICS for term in TOPICS[each].split(",")]
        starts = [re.escape(term.lower()).replace(r"\*", r"\w{0,20}").replace(r"\ ", r"\s+") for term in terms]
        words = [each for each in rules if each not in TOPICS]
        starts += [r"[\s_-]+".join(map(re.escape, each.split())) + "(?:e?s)?" for each in words]
        # Grouping by first letter saves trying every term at every word.
        by_letter: dict[str, list[str]] = {}
        for start in starts:
            cut = 2 if start.startswith("\\") else 1
            by_letter.setdefault(start[:cut], []).append(start[cut:])
        whole = "|".join(f"{letter}(?:{'|'.join(rests)})" for letter, rests in by_letter.items())
        patterns = [rf"(?<![^\W_])(?:{whole})(?![^\W_])"] if whole else []
        patterns += [re.escape(each) for each in words if _UNSPACED.search(each)]
        patterns += [_AMOUNT] if "finance" in rules else []
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def __bool__(self) -> bool:
        return self._pattern is not None

    def matches(self, text: str) -> bool:
        return self._pattern is not None and self._pattern.search(text.lower()) is not None

    def keep(self, text: str) -> tuple[str, int]:
        """The text without the sentences that match, and how many those were."""
        if not self.matches(text):
            return text, 0
        sentences = _SENTENCE.split(text)
        kept = "".join(
            "\n" * sentence.endswith("\n") if self.matches(sentence) else sentence for sentence in sentences
        ).strip()
        # A phrase can run over a line's end, where no one sentence holds it.
        return "" if self.matches(kept) else kept, max(1, sum(map(self.matches, sentences)))
