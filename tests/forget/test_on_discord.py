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
