"""What `doctor` says of share links."""

from adapters.shares.locate import HOW_TO_GET_ONE
from adapters.shares.settings import ShareSettings
from skills.core.errors import Blocked
from skills.core.hooks import Finding


async def examine(settings: ShareSettings) -> list[Finding]:
    """Starts the browser, allowed to reach no host at all."""
    from playwright.async_api import Error

    from adapters.shares.browser import Chromium

    chromium = Chromium(settings)
    try:
        async with chromium.window(()) as window:
            await window.new_page()
            version = window.browser.version if window.browser else ""
            return [Finding("Share links", True, f"Chromium {version} starts.")]
    except Blocked as trouble:
        return [Finding("Share links", False, trouble.message.partition(HOW_TO_GET_ONE)[0].strip(), HOW_TO_GET_ONE)]
    except Error:
        return [Finding("Share links", False, "The browser starts but cannot open a page.", HOW_TO_GET_ONE)]
    finally:
        await chromium.close()
