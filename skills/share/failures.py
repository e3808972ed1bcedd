"""Each way in which fetching a share fails, and what to do about it."""

from skills.core.errors import Blocked

SAVE_IT = "open the link in your own browser, save the page and import that file"
HOW_TO_SAVE = (
    "Once the chat shows:\n"
    "Computer: Ctrl+S or ⌘S, and choose Complete page, Single file or Web Archive.\n"
    "Android: in Chrome's menu, tap the download arrow.\n"
    "iPhone: in Safari, Share, Options, Web Archive, Save to Files."
)


def deleted(name: str) -> Blocked:
    return Blocked(
        "share_deleted",
        f"{name} says that this share does not exist. It was deleted, or the link is cut short. "
        "Check the link, or ask its owner to share the chat again.",
    )


def sign_in(name: str) -> Blocked:
    return Blocked(
        "sign_in",
        f"{name} wants a sign-in or consent before it shows this share, and I never sign in. "
        f"Ask for a public link, or {SAVE_IT}. {HOW_TO_SAVE}",
    )


def challenge(name: str) -> Blocked:
    return Blocked(
        "bot_challenge",
        f"{name} answered with a check for bots, and I do not try to pass those. Instead, {SAVE_IT}. {HOW_TO_SAVE}",
    )


def timed_out(name: str, seconds: float) -> Blocked:
    return Blocked(
        "time_out", f"{name} did not give me the whole share within {seconds:g} seconds. Try again later, or {SAVE_IT}."
    )


def changed_layout(name: str) -> Blocked:
    return Blocked(
        "changed_layout",
        f"I found no conversation in this share. {name} may have changed its layout. "
        f"Update Hearthkeep, or import {name}'s own export of the chat.",
    )


def unreachable(name: str, cause: str) -> Blocked:
    return Blocked(
        "unreachable", f"I could not reach {name} ({cause}). Check this machine's connection and try again later."
    )


def led_away(name: str) -> Blocked:
    return Blocked(
        "led_away",
        f"The link led away from {name}'s share pages, so I did not follow it. Check the link, or {SAVE_IT}.",
    )


def too_large() -> Blocked:
    return Blocked(
        "too_large", "This share is larger than I read. Share a shorter part, or import the provider's export."
    )
