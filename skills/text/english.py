"""Lists of English words, by class."""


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
PETS = among("""dog cat puppy pup kitten rabbit hamster parrot budgie horse pony tortoise gecko labrador lab retriever
    spaniel terrier collie greyhound beagle poodle dachshund husky pug shepherd lurcher whippet""")
HABIT = among("""always never usually every each daily weekly monthly mornings evenings weekends weekdays mondays
    tuesdays wednesdays thursdays fridays saturdays sundays normally regularly nightly yearly whenever""")
MONTHS = in_order("january february march april may june july august september october november december")
WEEKDAYS = in_order("monday tuesday wednesday thursday friday saturday sunday")
NUMBERS = in_order("one two three four five six seven eight nine ten eleven twelve")

ASKING = among("""what whats how hows why where wheres when whens which who whos can could would should shall will do
    does did is are was any anything isnt""")
FINITE = among("""is are was were has have had isnt arent hasnt havent does doesnt dont cant can wont will runs lives
    works uses goes starts takes gets makes needs loves hates likes sells teaches plays turns keeps drives speaks eats
    owns studies wears prefers""")

GRAMMAR = (
    ME
    | ASKING
    | FINITE
    | among("""a an the this that these those it its he she they them his her their hes shes theyre you your youre am be
    been being to of in on at for from with by about as and but or so if because since not no just now still also
    there theres here some all more one want need like got going trying called named years year old use work live own
    run please""")
)
