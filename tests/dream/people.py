from store.records import Durability, Kind
from tests.forget.conftest import talk

PLAIN = (
    "I keep bees",
    "My sister is called Ana",
    "I speak Portuguese",
    "I am left-handed",
    "I play the cello",
    "My favourite film is Alien",
    "I was born in 1984",
    "I drive a Skoda",
    "I collect stamps",
)
PADDED = "Just so you know, I actually prefer metric units in recipes"


async def settled(member):
    """Enough memories that a few may be dropped."""
    await talk(member, "plain", "About me", ". ".join(PLAIN), facts=PLAIN)


async def untidy(member):
    """One case for each kind of line, by name."""
    await settled(member)
    ids = {
        "kept": await member.has("I have a beagle called Rufus", date="2024-01-01"),
        "repeat": await member.has("I have a beagle called Rufus.", date="2024-06-01"),
        "old": await member.has("I live in Leeds", date="2023-01-01"),
        "new": await member.has("I moved to Bristol and live there now", date="2025-01-01"),
        "passing": await member.has("I am training for a marathon", date="2021-01-01", durability=Durability.PASSING),
        "padded": await member.has(PADDED, kind=Kind.PREFERENCE),
        "waiting": await member.has("I grow chillies", "pending"),
    }
    await talk(member, "again", "Garden", "As said, I grow chillies.", facts=[(ids["waiting"], "I grow chillies")])
    return ids


async def state(member):
    """All that an undo must bring back."""
    return await member.memories("active", "pending", "superseded", "expired", "rejected")


async def lines(member):
    shown = [(await member.do(f"tidy show {part}")).data for part in ("cleaning", "promoting")]
    return {(each["action"], each["memory"]): each for part in shown for each in part}
