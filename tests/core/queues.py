"""Memories that wait for review."""


async def waiting(member, number, **fields):
    return [await member.has(f"I own bicycle number {n}", "pending", **fields) for n in range(number)]


async def with_details(sam):
    """As after an import: the details were found first, and no card is out yet."""
    platforms, sam.home.app.platforms = sam.home.app.platforms, {}
    await waiting(sam, 11)
    await sam.has("My name is Sam", "pending", topic="name")
    await sam.has("I am vegetarian", "pending", topic="diet")
    sam.home.app.platforms = platforms
    await sam.home.bot.do_chores()
    await sam.home.bot.drain()
