from tests.support.household import text


async def test_every_long_list_can_be_read_to_its_end(sam):
    for number in range(11):
        await sam.has(f"My sister Ada has {number} bees")
        await sam.do(f"task add Feed hive {number}.")
    lasts = {
        "memories": "has 10 bees",
        "profile Ada": "has 0 bees",
        "board todo": "hive 0.",
        "conversations --limit 10": "Chat",
    }
    for line, last in lasts.items():
        first = await sam.do(line)
        assert first.title.endswith("(1 to 10)")
        assert {each.label for each in first.buttons} & {"Back", "Next"} == {"Next"}
        second = await sam.press(first, "Next")
        assert second.replaces and second.title.endswith("(11 to 11)") and last in text(second)
        assert not any(each in first.items for each in second.items)
        assert (await sam.press(second, "Back")).title == first.title


async def test_a_page_that_is_gone_gives_the_last_one(sam):
    ids = [await sam.has(f"I keep {number} bees") for number in range(11)]
    first = await sam.do("memories")
    await sam.do(f"reject {ids[0]}")
    assert len((await sam.press(first, "Next")).items) == 10
