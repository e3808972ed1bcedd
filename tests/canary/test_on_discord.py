"""The same sweep through discord.py: every slash command, and every button that others can see."""

import json

from skills.core.commands import FILE
from tests.canary.attempts import attempts, in_chat, words
from tests.canary.keeper import BAIT, belongings, leaked, readable, settle_in
from tests.discord.rig import discord_rig, export
from tests.discord.simulator import answers, components, labels_of, text_of
from tests.support.chatgpt import chat


async def test_no_slash_command_or_button_shows_her_marker(tmp_path, offline, reached):
    async with discord_rig(tmp_path) as server:
        offline(server.bot.app)
        ada, ben, eve = server.person("ada"), server.person("ben"), server.person("eve", member=False)
        keeper = server.behind(ada)
        handles = await settle_in(keeper)
        await ada.slash("recall", server.general, query=BAIT)
        assert leaked(text_of(*ada.sees()))
        before, seen, offered = await belongings(keeper), [], []
        usages = {usage.name: usage for usage in server.bot.host.usages()}

        async def sweep(person, where):
            for command in in_chat():
                options = {name.replace("_", "-"): value for name, value in attempts(command, handles)[0].items()}
                options = {name: words(value) if isinstance(value, list) else value for name, value in options.items()}
                options |= {name: export(chat("her-chat", f"I breed {BAIT}.")) for name in command.marked(FILE)}
                # Discord lets nobody send what is not among an option's choices.
                for each in usages[command.name].parameters:
                    if each.choices and options.get(each.name, each.choices[0]) not in each.choices:
                        options[each.name] = each.choices[0]
                result = await person.slash(command.name, where, **options)
                assert result.acknowledged, command.name
                seen.extend(answers(result))

        await ben.slash("join")
        for person in (ben, eve):
            for usage in usages.values():
                for parameter in (each for each in usage.parameters if each.suggested and each.positional):
                    offered += await person.offered(usage.name, parameter.name)
        assert leaked(*await ada.offered("why", "id")) and not leaked(*offered)

        server.draining = False
        for person, where in ((ben, None), (ben, server.general), (eve, None)):
            await sweep(person, where)
            await server.bot.drain()
        # Someone in the server whom the operator has not let in.
        server.settings.servers.clear()
        mallory = server.person("mallory")
        await sweep(mallory, server.general)
        for message in mallory.sees():
            for label in labels_of(message):
                seen.extend(answers(await mallory.press(message, label)))

        assert reached[ben.peer] == {command.name for command in in_chat()}
        assert not reached[eve.peer] and not reached[mallory.peer]
        seen += [*ben.sees(), *eve.sees(), *mallory.sees()]
        files = [readable(server.file(file)) + file.filename for message in seen for file in message.attachments]
        names = [channel.name for channel in server.channels()]
        assert not leaked(text_of(*seen), json.dumps(list(map(components, seen))), *files, *names)
        assert await belongings(keeper) == before
