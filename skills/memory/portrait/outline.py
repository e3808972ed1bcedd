"""The portrait's sections and lines in their order, and how much each sort of fact matters to an assistant."""

from dataclasses import dataclass

from skills.memory.showing import last_said
from skills.text import portraits
from store.records import SELF, YEAR, Durability, Kind, Memory

BASICS, ORDERS, CARE, HOUSEHOLD, HOME, WORK, PROJECTS, TOOLS, OTHERS, REST = SECTIONS = portraits.SECTIONS


@dataclass(frozen=True)
class Slot:
    label: str
    section: str
    worth: float
    fall: float = 0.85  # What each further fact on the line is worth, beside the one before. Breadth beats depth.
    core: bool = False


SLOTS = {
    "name": Slot("Name", BASICS, 0.99, 0.95, core=True),
    "age": Slot("Age", BASICS, 0.7, 0.7),
    "background": Slot("Background", BASICS, 0.64, 0.88),
    "language": Slot("Languages", BASICS, 0.66),
    "contact": Slot("Contact", BASICS, 0.2),
    "answers": Slot("Instructions", ORDERS, 0.95, 0.98, core=True),
    "allergy": Slot("Allergies", CARE, 0.94, 1.0, core=True),
    "diet": Slot("Diet", CARE, 0.9, 0.88, core=True),
    "health": Slot("Health", CARE, 0.76, 0.93),
    "people": Slot("Family and friends", HOUSEHOLD, 0.78, 0.8, core=True),
    "pet": Slot("Pets", HOUSEHOLD, 0.76, 0.75, core=True),
    "home": Slot("Home", HOME, 0.84, 0.72, core=True),
    "vehicle": Slot("Transport", HOME, 0.56, 0.75),
    "job": Slot("Work", WORK, 0.83, 0.82, core=True),
    "study": Slot("Study", WORK, 0.76, 0.86),
    "skill": Slot("Skills", WORK, 0.56),
    "project": Slot("Projects", PROJECTS, 0.75, 0.93),
    "device": Slot("Devices", TOOLS, 0.62, 0.88),
    "software": Slot("Software", TOOLS, 0.62, 0.9),
    "event": Slot("Coming up", REST, 0.6, 0.9),
    "hobby": Slot("Hobbies", REST, 0.62),
    "food": Slot("Food", REST, 0.5),
    "decision": Slot("Decisions", REST, 0.46),
    "routine": Slot("Habits", REST, 0.46),
    "taste": Slot("Tastes", REST, 0.45),
    "travel": Slot("Travel", REST, 0.44),
    "money": Slot("Money", REST, 0.42),
    "possession": Slot("Belongings", REST, 0.38),
    "other": Slot("Also", REST, 0.4),
}
# For a memory that has no topic.
_BY_KIND = {Kind.CAREER: "job", Kind.PROJECT: "project", Kind.ENVIRONMENT: "software", Kind.PREFERENCE: "taste"}
# What it is worth to know that someone exists. The first three share the person's home, as a rule.
CLOSENESS = {"partner": 0.88, "child": 0.87, "pet": 0.78, "parent": 0.62, "sibling": 0.54, "colleague": 0.52}
DISTANT = 0.5
AT_HOME = ("partner", "child", "pet")
LEAST_IN_CORE = 0.55  # Leaves out the long tail of a line, such as the fourth thing about a job.


def topic_of(memory: Memory) -> str:
    """The key in SLOTS of the line that it belongs on, if it is about its owner."""
    topic = memory.topic or _BY_KIND.get(memory.kind, "other")
    if memory.kind == Kind.INSTRUCTION:
        return "name" if topic == "name" else "answers"
    if memory.kind == Kind.TEMPORARY:
        return "event"
    if topic == "event":
        topic = "other"
    if memory.kind == Kind.PROJECT and topic not in ("study", "language", "job", "contact", "health", "diet"):
        return "project"
    if memory.kind == Kind.DECISION and topic not in ("diet", "allergy", "software", "device", "project", "contact"):
        return "decision"
    if memory.kind == Kind.PROCEDURE and topic not in ("contact", "health", "allergy"):
        return "routine"
    return topic if topic in SLOTS else "other"


def worth(memory: Memory, relation: str) -> float:
    """What a fact of this sort is worth, when it is about the owner (SELF) or that sort of person."""
    own = SLOTS[topic_of(memory)].worth
    if relation == SELF:
        return own
    closeness = CLOSENESS.get(relation, DISTANT)
    if relation in ("partner", "child") and memory.topic in ("allergy", "diet"):
        return own - 0.01
    return closeness * (1.0 if memory.topic in ("people", "pet", "name", "age", "allergy", "health") else own)


def freshness(memory: Memory, newest: float) -> float:
    """Up to 1, by how often and how lately it came up and how sure it is."""
    years = max(0.0, newest - (last_said(memory) or newest)) / YEAR
    fading = 0.93 if memory.durability == Durability.LASTING and memory.kind != Kind.PROJECT else 0.8
    often = len({each.conversation_id for each in memory.evidence}) or 1
    return float(fading**years * (1 - 0.15 / often**0.5) * (0.9 + 0.1 * memory.confidence))


def weighed(value: float, fresh: float) -> float:
    """The more a fact matters, the less its age does: an old allergy still comes before a new hobby."""
    sway = min(1.0, max(0.02, (0.86 - value) * 4))
    return value * (1 - sway * (1 - fresh))
