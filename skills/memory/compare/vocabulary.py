"""Word lists for reading a claim: whom it is about, and which of its words matter."""

from skills.text.wording import grouped, listed, stem


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _classes(groups: str) -> dict[str, str]:
    return {stem(word): name for word, name in grouped(groups).items()}


PEOPLE = _classes(
    """partner wife husband spouse girlfriend boyfriend fiance fiancee hubby, son boy, daughter girl, child baby
    toddler twin teenager eldest youngest oldest, mother, father, parent, sister, brother, sibling, grandmother
    grandma gran granny nan nana, grandfather grandpa grandad granddad, grandson, granddaughter, aunt, uncle,
    cousin, niece, nephew, friend mate, colleague coworker, boss manager, neighbour neighbor, roommate flatmate
    housemate, stepson, stepdaughter, client, cofounder"""
)
PETS = stems("dog cat puppy kitten rabbit horse parrot hamster tortoise")
# A person may have one thing for each of these, so a work laptop does not replace a personal one.
SETTINGS = _classes(
    """work office company job, personal home hobby side, server vps nas, laptop, desktop pc, gaming, spare second
    backup, business, weekend, volunteer unpaid ngo"""
)
OCCUPATIONS = stems(
    """accountant actor actuary administrator adviser advisor analyst apprentice architect artist assistant
    associate attorney auditor baker banker barber barista barrister bartender bookkeeper builder butcher carer
    caregiver carpenter cashier ceo cfo chef chemist cleaner clerk consultant contractor controller coordinator
    copywriter counsellor counselor courier cto curator dentist designer dev developer dietitian director dispatcher
    doctor driver economist editor electrician engineer executive farmer firefighter florist founder geologist gp
    hairdresser head hygienist illustrator inspector instructor intern interpreter janitor joiner journalist lawyer
    lead lecturer librarian machinist manager marketer mechanic midwife nanny nurse officer operator optician
    optometrist paralegal paramedic pharmacist photographer physician physio physiotherapist pilot planner plumber
    postdoc practitioner principal producer professor programmer psychologist radiographer realtor receptionist
    recruiter rep researcher scientist secretary solicitor specialist sre supervisor surgeon surveyor sysadmin
    teacher tech technician tester therapist trainer translator tutor roofer plasterer cook sparky trucker soldier
    midwife clinician underwriter vet veterinarian waiter waitress welder worker writer"""
)
# Broad fields, each with its topics and its other words. A change in one most likely replaces a fact in the same.
FIELDS = {
    "home": (
        "home dwelling tenure household",
        "townhouse flat condo neighbourhood neighborhood suburb village downtown",
    ),
    "work": (
        "employer occupation",
        "job career employer firm company agency startup charity nonprofit hospital ward freelance qualified payroll",
    ),
    "diet": ("diet regimen", "diet meat chicken carb vegetarian vegan"),
    "computer": ("laptop", "laptop desktop"),
    "phone": ("phone", ""),
    "commute": ("commute", ""),
    "vehicle": ("car motorbike", ""),
    "schooling": ("school", "daycare nursery preschool kindergarten homeschool school"),
    "studies": ("studies course", "degree phd masters thesis dissertation undergrad university"),
    "treatment": ("medicine", "dose mg pill tablet injection inhaler pump prescription"),
    "tone": ("length layout", "blunt gentle gentler harsh formal casual tone polite direct feedback sugarcoat"),
    "staff": ("team", "employee staff headcount"),
    "prices": ("", "charge rate fee"),
    "gym": ("", "gym ymca fitness membership"),
}
FIELD_OF_TOPIC = {topic: name for name, (topics, _) in FIELDS.items() for topic in topics.split()}
FIELD_OF_WORD = {root: name for name, (_, words) in FIELDS.items() for root in stems(words)}
# Someone who lives in Scotland may live in Glasgow too.
REGIONS = stems(
    """uk england scotland wales ireland britain us usa america state united canada mexico brazil argentina chile
    colombia peru france germany spain portugal italy netherlands holland belgium switzerland austria poland czechia
    sweden norway denmark finland greece turkey romania hungary ukraine russia india pakistan bangladesh china japan
    korea taiwan vietnam thailand indonesia malaysia philippines australia zealand nigeria kenya ghana egypt morocco
    africa israel uae europe asia alabama alaska arizona arkansas california colorado connecticut florida georgia
    hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    missouri montana nebraska nevada jersey carolina dakota ohio oklahoma oregon pennsylvania tennessee texas utah
    vermont virginia wisconsin wyoming ontario quebec alberta queensland yorkshire cornwall devon kent bavaria
    midwest countryside country suburb city town village centre center north south east west coast rural downtown"""
)
TIMES = stems(
    """january february march april may june july august september october november december spring summer autumn
    fall winter christmas easter today yesterday tomorrow ago last next year month week day moment while lately
    recently time"""
)
WEEKDAYS = stems("monday tuesday wednesday thursday friday saturday sunday")
# Words that say little about which fact a sentence states.
LIGHT = TIMES | stems(
    """use always usually mostly mainly every everything anything something thing stuff one prefer want need love
    enjoy keep give make take go put work live new old big small little good bad great proper total completely
    finally already again anymore longer more much many long remember note know mention say said tell told reminder
    way kind sort type ever even only daily regularly generally definitely honestly originally fully huge severe
    seriously properly strictly stand diagnosed answer around down back through after before time life whole"""
)
ADDING = listed("also another other too")
# Skipped when phrases are matched, so that "I have just moved over to York" is "I have moved to York".
ASIDES = listed("just now currently recently finally also still actually already really over officially mostly only")
