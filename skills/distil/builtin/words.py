"""English word classes. They let what the head learnt about a daughter carry over to a nephew."""

import re

_WORD = re.compile(r"[^\W_]+|[?!:]")
_APOSTROPHES = str.maketrans("", "", "'’`")


def words(text: str) -> list[str]:
    """Lower case and without apostrophes, so that "I'm" and "im" are one word."""
    return _WORD.findall(text.lower().translate(_APOSTROPHES))


def in_order(listing: str) -> list[str]:
    return listing.split()


def among(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


ME = among("i im ive id ill my me mine myself we weve our ours us")
WOMEN = among("""wife daughter mum mom mam mother sister gran grandma granny grandmother nan nana aunt auntie niece
    girlfriend gf fiancee fiancée granddaughter stepdaughter stepmum stepmom missus girl""")
MEN = among("""husband hubby son dad father brother grandad granddad grandpa grandfather uncle nephew boyfriend bf
    fiance fiancé grandson stepson stepdad lad boy""")
PEOPLE = among("""partner spouse kid child baby toddler teenager youngest eldest oldest cousin friend boss manager
    supervisor advisor colleague coworker roommate flatmate housemate neighbour neighbor landlord cofounder ex
    therapist doctor teacher tutor mentor""")
GROUPS = among("kids children twins parents sons daughters boys girls grandkids grandchildren inlaws family siblings")
PETS = among("""dog cat puppy pup kitten rabbit hamster parrot budgie horse pony tortoise gecko labrador lab retriever
    spaniel terrier collie greyhound beagle poodle dachshund husky pug shepherd lurcher whippet""")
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
HABIT = among("""always never usually every each daily weekly monthly mornings evenings weekends weekdays mondays
    tuesdays wednesdays thursdays fridays saturdays sundays normally regularly nightly yearly whenever""")
FLEETING = among("today tonight yesterday tomorrow earlier accidentally suddenly keeps")
MONTHS = in_order("january february march april may june july august september october november december")
WEEKDAYS = in_order("monday tuesday wednesday thursday friday saturday sunday")
NUMBERS = in_order("one two three four five six seven eight nine ten eleven twelve")

ASKING = among("""what whats how hows why where wheres when whens which who whos can could would should shall will do
    does did is are was any anything isnt""")
ORDERS = among("""write give make tell show explain list suggest recommend help create generate draft find put add
    remove keep leave skip use try fix check rewrite redo turn convert translate summarise summarize describe provide
    include change compare plan please pls plz let lets send sort tidy shorten take do go stop avoid answer reply
    respond ask remind warn call assume act pretend imagine say mention pick choose work design build outline
    calculate review improve suggest bear note remember need want looking wondering""")
IRREGULAR_PAST = among("""got bought sold left quit went had gave took made built ran lost won met grew began became
    broke chose did found kept put set spent swore taught wrote paid learnt""")
FINITE = among("""is are was were has have had isnt arent hasnt havent does doesnt dont cant can wont will runs lives
    works uses goes starts takes gets makes needs loves hates likes sells teaches plays turns keeps drives speaks eats
    owns studies wears prefers""")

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

GRAMMAR = (
    ME
    | ASKING
    | FINITE
    | among("""a an the this that these those it its he she they them his her their hes shes theyre you your youre am be
    been being to of in on at for from with by about as and but or so if because since not no just now still also
    there theres here some all more one want need like got going trying called named years year old use work live own
    run please""")
)
