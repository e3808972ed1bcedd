"""Buttons, menus and forms. Each holds only a token, so none needs the process that drew it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import discord
from discord import ui

from adapters.discord.markdown import fitted
from adapters.discord.slash import MOST_CHOICES
from skills.core.replies import Button, Prompt
from skills.text.strings import clean, shorten

LONGEST_INPUT = 4000
_FORM = "filled:"
_STYLES = {"yes": discord.ButtonStyle.success, "no": discord.ButtonStyle.danger, "plain": discord.ButtonStyle.secondary}


def _action(button: Button) -> str:
    # A form has to be the first answer to a press, so the bot must know not to defer before it asks the host.
    return f"{'form' if button.opens_form else 'press'}:{button.token}"


def distinct(buttons: Iterable[Button], seen: Counter[str]) -> tuple[Button, ...]:
    """Buttons that do the same share a token, and Discord refuses a message in which an id occurs twice."""
    marked = []
    for button in buttons:
        marked.append(replace(button, token=f"{button.token}:{seen[button.token]}") if seen[button.token] else button)
        seen[button.token] += 1
    return tuple(marked)


def _dispatch(interaction: discord.Interaction, *actions: str) -> None:
    tokens = [action.split(":")[1] for action in actions]
    interaction.client.dispatch("press", interaction, tokens, any(each.startswith("form:") for each in actions))


class Press(ui.DynamicItem[ui.Button[ui.LayoutView]], template=r"(press|form):.*"):
    @classmethod
    def of(cls, button: Button) -> Self:
        return cls(ui.Button(label=shorten(button.label, 80), style=_STYLES[button.style], custom_id=_action(button)))

    @classmethod
    async def from_custom_id(cls, interaction: discord.Interaction, item: Any, match: re.Match[str], /) -> Self:
        return cls(item)

    async def callback(self, interaction: discord.Interaction) -> None:
        _dispatch(interaction, self.custom_id)


class Menu(ui.DynamicItem[ui.Select[ui.LayoutView]], template=r"menu:\d+"):
    """Buttons for which a message has no room."""

    @classmethod
    def of(cls, index: int, placeholder: str, entries: Sequence[tuple[str, Button]]) -> Self:
        options = [discord.SelectOption(label=fitted(label, 100), value=_action(button)) for label, button in entries]
        return cls(ui.Select(custom_id=f"menu:{index}", placeholder=shorten(placeholder, 150), options=options))

    @classmethod
    async def from_custom_id(cls, interaction: discord.Interaction, item: Any, match: re.Match[str], /) -> Self:
        return cls(item)

    async def callback(self, interaction: discord.Interaction) -> None:
        _dispatch(interaction, self.item.values[0])


class Ticks(ui.DynamicItem[ui.Select[ui.LayoutView]], template=r"ticks:\d+"):
    """The boxes of a checklist. Changing one presses its button."""

    @classmethod
    def of(cls, index: int, placeholder: str, buttons: Sequence[Button]) -> Self:
        options = [
            discord.SelectOption(label=fitted(each.tick, 100), value=_action(each), default=each.ticked)
            for each in buttons
        ]
        bounds: dict[str, Any] = {"min_values": 0, "max_values": len(options)}
        return cls(
            ui.Select(custom_id=f"ticks:{index}", placeholder=fitted(placeholder, 150), options=options, **bounds)
        )

    @classmethod
    async def from_custom_id(cls, interaction: discord.Interaction, item: Any, match: re.Match[str], /) -> Self:
        return cls(item)

    async def callback(self, interaction: discord.Interaction) -> None:
        ticked, before = self.item.values, {option.value: option.default for option in self.item.options}
        changed = [value for value in ticked if not before.get(value)]
        # An app that still shows an earlier version of the menu says nothing of the boxes that it does not have.
        if before.keys() >= set(ticked):
            changed += [value for value, was in before.items() if was and value not in ticked]
        _dispatch(interaction, *changed)


def modal(prompt: Prompt, token: str) -> ui.Modal:
    form = ui.Modal(title=shorten(prompt.title, 45), custom_id=_FORM + token)
    for field in prompt.inputs:
        control: ui.Item[ui.Modal]
        if 0 < len(field.choices) <= MOST_CHOICES:
            options = [discord.SelectOption(label=each, default=each == field.value) for each in field.choices]
            control = ui.Select(custom_id=field.name, options=options, required=field.required)
        else:
            style = discord.TextStyle.paragraph if field is prompt.inputs[0] else discord.TextStyle.short
            control = ui.TextInput(
                custom_id=field.name, default=field.value or None, required=field.required, style=style
            )
        form.add_item(ui.Label(text=shorten(field.label, 45), component=control))
    # discord.py would keep a live form until it is sent back, which a dismissed one never is.
    form.stop()
    return form


def filled(data: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
    """The token and values of a form that was sent back."""
    return data["custom_id"].removeprefix(_FORM), dict(_values(data["components"]))


def _values(labels: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    for label in labels:
        control = label["component"]
        yield control["custom_id"], clean(control.get("value") or "".join(control.get("values") or ()))
