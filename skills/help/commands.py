"""The help, drawn from the declarations."""

from typing import Annotated

from pydantic import Field

from skills.core.commands import COMMANDS, POSITIONAL, Arguments, Command, command
from skills.core.context import Visit
from skills.core.errors import Refusal
from skills.core.parsing import flag_name, synopsis
from skills.core.replies import Item, Reply, cmd, shortcut

LEADING = ("import", "review", "recall", "search", "forget")
SHORTCUTS = {"Get my export": "guide", "Review": "review", "My portrait": "profile", "My board": "board"}
TOPICS = ("Import", "Review", "Find", "Tidy", "Agents", "Board", "You", "Operator")
EXAMPLES = "“remember that I keep bees”, “what do you know about me?” or “remind me to ring Jo on Sunday at 6”."


class Help(Arguments):
    command: Annotated[str, POSITIONAL] = Field("", description="A command to explain, or a topic to list.")


def listed(*, local: bool) -> list[Command]:
    places = ("everywhere", "terminal") if local else ("everywhere",)
    return sorted((each for each in COMMANDS.values() if each.where in places), key=lambda c: TOPICS.index(c.topic))


def _explain(each: Command, local: bool) -> Item:
    usage = each.usage(local=local)
    lines = [cmd(synopsis(usage)), each.help]
    for parameter in usage.parameters:
        name = flag_name(parameter).removeprefix("--")
        choices = f" One of: {', '.join(parameter.choices)}." if len(parameter.choices) > 4 else ""
        lines.append(f"{name}: {parameter.help}{choices}")
    return Item("\n".join(lines))


def overview(*, local: bool) -> Reply:
    commands = listed(local=local)
    text = "\n".join(f"{cmd(name)}  {COMMANDS[name].help}" for name in LEADING if name in COMMANDS)
    facts = []
    for topic in TOPICS:
        names = dict.fromkeys(c.name.split()[0] for c in commands if c.topic == topic and c.name not in LEADING)
        facts += [(topic, ", ".join(names if local else map(cmd, names)))] if names else []
    shell = " From a shell, add --profile NAME to each, or start `hearthkeep chat`." if local else ""
    plain = f"Plain words work in {cmd('chat')} and {cmd('say')}:" if local else "Just tell me, in a direct message:"
    return Reply(
        f"{plain} {EXAMPLES}\n\n{text}\n\nThere are more. {cmd('help COMMAND')} explains any of them.{shell}",
        "Hearthkeep",
        facts=tuple(facts),
        buttons=() if local else tuple(shortcut(label, name) for label, name in SHORTCUTS.items()),
        private=False,
        data=[{"command": each.name, "help": each.help} for each in commands],
    )


@command("help", "List the commands, or explain one.", topic="You")
async def help_(ctx: Visit, args: Help) -> Reply:
    if not (name := args.command.lower().lstrip("/!")):
        return overview(local=ctx.local)
    commands = listed(local=ctx.local)
    found = [each for each in commands if name in (each.name, each.name.split()[0])]
    of_topic = [each for each in commands if name == each.topic.lower()]
    if not found and not of_topic:
        raise Refusal(f"I have no such command. {cmd('help')} lists them.")
    data = [{"command": each.name, "help": each.help} for each in found or of_topic]
    if not found:
        lines = (f"{cmd(each.name)}  {each.help}" for each in of_topic)
        return Reply("\n".join(lines), name.capitalize(), private=False, data=data)
    return Reply(items=tuple(_explain(each, ctx.local) for each in found), private=False, data=data)


@command("dismiss", "Leave things as they are.", topic="You", where="buttons")
async def dismiss(ctx: Visit, args: Arguments) -> Reply:
    return Reply("Nothing was changed.", private=False, replaces=True)
