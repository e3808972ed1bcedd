"""English word classes. They let what the head learnt about a daughter carry over to a nephew."""

import re

from skills.text.english import (
    HABIT,
    MEN,
    MONTHS,
    NUMBERS,
    PEOPLE,
    PETS,
    WEEKDAYS,
    WOMEN,
    among,
)

_WORD = re.compile(r"[^\W_]+|[?!:]")
_APOSTROPHES = str.maketrans("", "", "'’`")


def words(text: str) -> list[str]:
    """Lower case and without apostrophes, so that "I'm" and "im" are one word."""
    return _WORD.findall(text.lower().translate(_APOSTROPHES))


GROUPS = among("kids children twins parents sons daughters boys girls grandkids grandchildren inlaws family siblings")
HEALTH = among("""allergic allergy allergies intolerant intolerance diagnosed diagnosis diabetes diabetic asthma
    asthmatic adhd autism autistic dyslexia dyslexic dyspraxia depression anxiety bipolar ocd ptsd epilepsy epileptic
    migraine migraines arthritis cancer chemo chemotherapy coeliac celiac crohns colitis ibs eczema psoriasis thyroid
    hypothyroidism hypertension cholesterol dementia alzheimers parkinsons pregnant pregnancy ivf miscarriage menopause
    perimenopause endometriosis pcos fibromyalgia insomnia apnea apnoea sciatica tinnitus deaf wheelchair disabled
    disability medication medications meds insulin inhaler epipen antidepressants statins anaphylaxis
    psychiatrist sober sobriety alcoholic addiction hiv disorder syndrome disease injury
    anemia anaemia anemic anaemic gout lupus sclerosis pacemaker transplant prediabetic colorblind colourblind""")
MONEY = among("""salary income earn wage wages mortgage debt debts loan loans overdraft savings pension
    401k investments bankrupt bankruptcy inheritance owe owes
    alimony paycheck payslip""")
ROLES = among("""engineer developer programmer designer teacher nurse doctor student manager founder ceo cto owner
    director analyst consultant scientist researcher professor lecturer lawyer solicitor accountant architect writer
    author artist photographer musician chef electrician plumber carpenter mechanic driver therapist coach freelancer
    freelance marketer recruiter pharmacist paramedic midwife technician administrator assistant officer intern
    specialist entrepreneur agent dentist vet librarian journalist translator editor farmer apprentice retired""")
VENTURES = among("""company business startup agency firm shop store brand clinic studio restaurant cafe bakery
    nonprofit charity channel podcast blog newsletter thesis dissertation novel saas consultancy""")
DEVICES = among("""laptop macbook thinkpad iphone ipad android pixel galaxy phone desktop pc nas router server mac
    linux ubuntu debian fedora arch windows macos proxmox raspberry synology tablet kindle printer camera""")
TASK_THINGS = among("""error errors exception bug function table column columns row rows array list string variable
    file files code script query dataframe field button class method output input text sentence paragraph question
    questions answer example prompt page cell sheet""")
LIKING = among("""love loves like likes hate hates prefer prefers enjoy enjoys adore dislike favourite favorite fan
    loathe detest obsessed passionate""")
FLEETING = among("today tonight yesterday tomorrow earlier accidentally suddenly keeps")
ORDERS = among("""write give make tell show explain list suggest recommend help create generate draft find put add
    remove keep leave skip use try fix check rewrite redo turn convert translate summarise summarize describe provide
    include change compare plan please pls plz let lets send sort tidy shorten take do go stop avoid answer reply
    respond ask remind warn call assume act pretend imagine say mention pick choose work design build outline
    calculate review improve suggest bear note remember need want looking wondering""")
IRREGULAR_PAST = among("""got bought sold left quit went had gave took made built ran lost won met grew began became
    broke chose did found kept put set spent swore taught wrote paid learnt""")

_CLASSES = {
    "KIN": WOMEN | MEN | PEOPLE | GROUPS,
    "PET": PETS - {"lab"},
    "HEALTH": HEALTH,
    "MONEY": MONEY,
    "ROLE": ROLES,
    "VENTURE": VENTURES,
    "DEVICE": DEVICES,
    "THING": TASK_THINGS,
    "LIKE": LIKING - {"like"},
    "HABIT": HABIT,
    "FLEETING": FLEETING,
    "MONTH": frozenset(MONTHS) - {"may"},
    "DAY": frozenset(WEEKDAYS),
    "NUMBER": frozenset(NUMBERS[1:]),
}
CLASS_OF = {word: name for name, members in _CLASSES.items() for word in members}
