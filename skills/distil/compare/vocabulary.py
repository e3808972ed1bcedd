"""Word lists for reading a claim: whom it is about, and whether it tells of a change."""

from skills.distil.wording import listed, stem


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _classes(groups: str) -> dict[str, str]:
    return {stem(word): group.split()[0] for group in groups.split(",") for word in group.split()}


PEOPLE = _classes(
    """partner wife husband spouse girlfriend boyfriend fiance fiancee hubby, son boy, daughter girl,
    child baby toddler twin teenager eldest youngest oldest, mother, father, parent, sister, brother, sibling,
    grandmother grandma gran granny nan nana, grandfather grandpa grandad granddad, grandson, granddaughter, aunt, uncle,
    cousin, niece, nephew, friend mate, colleague coworker, boss manager, neighbour neighbor, roommate flatmate housemate,
    stepson, stepdaughter, client, cofounder"""
)
PETS = stems("dog cat puppy kitten rabbit horse parrot hamster tortoise")
# A person may have one thing for each of these, so a work laptop does not replace a personal one.
SETTINGS = _classes(
    """work office company job, personal home hobby side, server vps nas, laptop, desktop pc, gaming, spare second backup,
    business, weekend, volunteer"""
)
OCCUPATIONS = stems(
    """accountant actor actuary administrator adviser advisor analyst apprentice architect artist assistant associate
    attorney auditor baker banker barber barista barrister bartender bookkeeper builder butcher carer caregiver carpenter
    cashier ceo cfo chef chemist cleaner clerk consultant contractor controller coordinator copywriter counsellor counselor
    courier cto curator dentist designer dev developer dietitian director dispatcher doctor driver economist editor
    electrician engineer executive farmer firefighter florist founder geologist gp hairdresser head hygienist illustrator
    inspector instructor intern interpreter janitor joiner journalist lawyer lead lecturer librarian machinist manager
    marketer mechanic midwife nanny nurse officer operator optician optometrist paralegal paramedic pharmacist
    photographer physician physio physiotherapist pilot planner plumber postdoc practitioner principal producer professor
    programmer psychologist radiographer realtor receptionist recruiter rep researcher scientist secretary solicitor
    specialist sre supervisor surgeon surveyor sysadmin teacher tech technician tester therapist trainer translator tutor
    roofer plasterer cook sparky trucker soldier midwife clinician underwriter vet veterinarian waiter waitress welder worker writer"""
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
    "diet": ("diet regimen", "diet meat carb vegetarian vegan"),
    "computer": ("laptop", "laptop desktop"),
    "vehicle": ("car motorbike", ""),
    "schooling": ("school", "daycare nursery preschool kindergarten homeschool school"),
    "studies": ("studies course", "degree phd masters thesis dissertation undergrad university"),
    "treatment": ("medicine", "dose mg pill tablet injection inhaler pump prescription"),
    "tone": ("length layout", "blunt gentle gentler harsh formal casual tone polite direct feedback sugarcoat"),
    "staff": ("team", "employee staff headcount"),
    "prices": ("", "charge rate price fee"),
    "gym": ("", "gym ymca fitness membership"),
}
FIELD_OF_TOPIC = {topic: name for name, (topics, _) in FIELDS.items() for topic in topics.split()}
FIELD_OF_WORD = {root: name for name, (_, words) in FIELDS.items() for root in stems(words)}
# Someone who lives in Scotland may live in Glasgow too.
REGIONS = stems(
    """uk england scotland wales ireland britain us usa america state united canada mexico brazil argentina chile colombia
    peru france germany spain portugal italy netherlands holland belgium switzerland austria poland czechia sweden norway
    denmark finland greece turkey romania hungary ukraine russia india pakistan bangladesh china japan korea taiwan vietnam
    thailand indonesia malaysia philippines australia zealand nigeria kenya ghana egypt morocco africa israel uae europe asia
    alabama alaska arizona arkansas california colorado connecticut florida georgia hawaii idaho illinois indiana iowa kansas
    kentucky louisiana maine maryland massachusetts michigan minnesota missouri montana nebraska nevada jersey carolina
    dakota ohio oklahoma oregon pennsylvania tennessee texas utah vermont virginia wisconsin wyoming ontario quebec alberta
    queensland yorkshire cornwall devon kent bavaria midwest countryside country suburb city town village centre center
    north south east west coast rural downtown"""
)
TIMES = stems(
    """january february march april may june july august september october november december spring summer autumn fall
    winter christmas easter today yesterday tomorrow ago last next year month week day moment while lately recently time"""
)
WEEKDAYS = stems("monday tuesday wednesday thursday friday saturday sunday")
# Words that say little about which fact a sentence states.
LIGHT = TIMES | stems(
    """use always usually mostly mainly every everything anything something thing stuff one prefer want need love enjoy
    keep give make take go put work live new old big small little good bad great proper total completely finally already
    again anymore longer more much many long remember note know mention say said tell told reminder way kind sort type
    ever even only daily regularly generally definitely honestly originally fully huge severe seriously properly strictly
    stand diagnosed answer around down back through after before time life whole don't"""
)
# Skipped when phrases are matched, so that "I have just moved over to York" is "I have moved to York".
ASIDES = listed("just now currently recently finally also still actually already really over officially mostly only")

# Phrases, written as in topics.toml. A change replaces something. Something new may only be an addition.
CHANGES = """switch, swap, (changed|moving|migrate|converted|upgrade|downgrade|transferred|rewrote|pushed|bumped) (|_|_ _|_ _ _|_ _ _ _) (to|onto),
    renewed, deferred, tapered, (my|an) ex, after the (rewrite|switch|move|migration|change), (am|is|are) back at, moved on,
    since (joining|leaving|moving|switching), replace, instead, no longer, no more, any more, anymore, these days, nowadays, (gone|went) (up|down), increased, raised,
    reduced, lowered, doubled, halved, (up|down) to #, grown to, traded, rewrote, renamed, rescheduled, postponed, ditch, upgraded,
    (took|taken|came|come) (|me) off, gone to, moved, rebuilt, ported, extended, slipped, delayed, brought (|_|_ _) forward,
    (go|went|gone|going|am|are|is) back (to|on|in), come (round|around) to, for good, from here on, at last, used to be, after all,
    (is|are) over, changed, not (had|touched) (a|_) (|_) since, scrap that, changed my mind, (gave|given|give) up, quit, wiped"""
NEWS = """new, bought, got (a|an|myself|my), started, began, joined, went, gone, picked up, arrived, installed, put in,
    again, as of, passed, went in house, adopted, opened, took up, taken up, this year, last (week|month), got (|_) installed, qualified, from on, going forward, became, become"""
ENDINGS = """(quit|stop|sold|left|leaving|cancel|cancelled|canceled|dropped|ditched|abandoned|replaced|traded|traded in|closed|
    wiped|deleted|scrapped|shelved|rehomed|swapped|finished|lost|uninstalled|retired|binned|dumped|chucked|axed|dropping|ditching|outgrew|outgrown|crashed|totalled) ~,
    (packed|jacked|packing) in ~, (,|.) off ~, off the ~, (bailed|given up|gave up) on ~, kicked the ~, (gave|given|give|giving) (up|up on|away) ~,
    no (longer|more) ~, (switch|move|migrate|change|graduate|retire|resign|away|upgrade) (from|off) ~, instead of ~, used to ~,
    (pull|drop|move) out of ~, cut out ~, (me|came|come|am|weaned|tapered) off ~, moved on from ~, deferred ~, got rid of ~, done with ~, shut down ~, paid off ~,
    (broke|split) up with ~, step (down|away) (as|from) ~, put ^ (down|to sleep), not ~ (anymore|any more|any longer|these days)"""
DEATHS = """died, passed away, (was|got|been) (stolen|put down|put to sleep|cancelled|sold|written off), (is|are) (gone|dead|over), is my ex,
    (closed|shut) down, folded, (broke|split) up, fell through, ended, has closed"""
REFUSALS = """can not (stand|bear|abide) ~, (not|never|no|without|hate|dislike|avoid|cannot|dont|cant|nicht|kein|keine|pas|nao|не|不) ~, (rather than|than) ~,
    prefer (_|_ _) (to|over) ~"""
WISHES = """(think|thinking) (of|about), considering, might, maybe, (want|hope|plan|like|love) to, wish, one day, someday,
    saving (for|up), dream, looking (at|for|to), tempted"""
PASTS = "used to, grew up, i was born, when i was (a|young|little|at|in), as a (child|teenager), previously, formerly, originally, i (lived|worked|studied|was a)"
