from tests.discord.rig import cards, discord_rig
from tests.discord.simulator import kept, labels_of, text_of
from tests.dream.people import untidy


async def test_a_dream_is_applied_and_one_of_its_memories_forgotten_through_discord(tmp_path):
    async with discord_rig(tmp_path) as server:
        ada = server.person("ada")
        ids = await untidy(server.behind(ada))
        await ada.slash("dream", server.general)
        (cleaning,) = [each for each in ada.sees() if "Apply all 4" in labels_of(each)]
        assert "Undo all" in labels_of((await ada.press(cleaning, "Apply all 4")).response)
        assert cards(ada) and any("metric" in text_of(each) for each in kept(ada.sees()))

        preview = await ada.slash("forget", server.general, ids=f"{ids['padded']} {ids['waiting']}")
        await server.restart()
        report = await ada.press(preview.response, "Forget")

        assert "it is gone" in text_of(report.response)
        assert not any(word in text_of(each) for each in kept(ada.sees()) for word in ("metric", "chillies"))
        assert not server.home.holds("metric") and not server.home.holds("chillies")


async def test_answers_in_direct_messages_go_and_a_typed_preview_never_stays(tmp_path):
    async with discord_rig(tmp_path) as server:
        ada = server.person("ada")
        wumpus = await server.behind(ada).has("I keep a wumpus")
        for number in range(10):
            await server.behind(ada).has(f"I own hive {number}")
        await ada.slash("why", id=wumpus)
        await ada.say("search wumpus")
        await ada.say(f"{server.env.bot.user.mention} recall wumpus", server.general)
        for turns in range(2):
            page = (await ada.slash("memories")).response
            await (ada.press(page, "Next") if turns else ada.slash("whoami"))
        assert sum("wumpus" in text_of(each) for each in kept(ada.inbox)) >= 4

        await ada.say(f"/forget {wumpus}")
        unpressed = ada.inbox[-1]
        await ada.say(f"/forget {wumpus}")
        offer = ada.inbox[-1]
        assert "wumpus" not in text_of(offer)
        (preview,) = (await ada.press(offer, "Show")).followups
        assert "shown once" in text_of(*(await ada.press(offer, "Show")).followups)
        await ada.press(preview, "Forget")
        assert "erased something since" in text_of(*(await ada.press(unpressed, "Show")).followups)

        left = text_of(*(each for each in kept(ada.sees()) if each.author.bot))
        assert "wumpus" not in left and "Accounts" in left
