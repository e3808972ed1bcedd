"""Finding a browser."""

import shutil
from pathlib import Path

from adapters.shares.settings import ShareSettings
from skills.core.errors import Blocked

HOW_TO_GET_ONE = (
    "Install Chromium (on Debian: apt install chromium), or run `playwright install chromium` in Hearthkeep's "
    "environment, or set shares.browser to the program's path."
)
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


def system_browser(settings: ShareSettings) -> Path | None:
    """None leaves it to Playwright's own."""
    if settings.browser is None:
        return next((Path(found) for program in _PROGRAMS if (found := shutil.which(program))), None)
    if found := shutil.which(settings.browser.expanduser()):
        return Path(found)
    raise no_browser(f"shares.browser names {settings.browser}, which is not a program")


def no_browser(cause: str) -> Blocked:
    return Blocked(
        "no_browser",
        f"I need a browser to open share links, but {cause}. {HOW_TO_GET_ONE} "
        "Until then, save the page in your own browser and import that file.",
    )
