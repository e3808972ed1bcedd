"""Real Chromium, served by request interception, on a resolver that knows no outside name."""

import shlex
import shutil
from urllib.parse import unquote

from tests.support.peers import missing


def offline_chromium(folder, *switches, rules=""):
    """Interception does not see redirects. With this program even those cannot leave the machine."""
    chromium = shutil.which("chromium")
    if chromium is None:
        missing("Chromium")
    switches = [f"--host-resolver-rules={rules}MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *switches]
    program = folder / "chromium"
    program.write_text(f'#!/bin/sh\nexec {shlex.join([chromium, *switches])} "$@"\n')
    program.chmod(0o755)
    return program


class Sites:
    """Answers what it has been given, and aborts all else."""

    def __init__(self):
        self.answers, self.asked = {}, []

    def serve(self, url, body="", status=200, headers=None):
        """A body of None never answers. The query is not part of the match."""
        self.answers[unquote(url)] = (body, status, headers or {})

    async def prepare(self, window):
        await window.route("**/*", self._answer)

    async def _answer(self, route):
        self.asked.append(route.request)
        answer = self.answers.get(unquote(route.request.url.partition("?")[0]))
        if answer is None:
            await route.abort()
        elif answer[0] is not None:
            await route.fulfill(
                body=answer[0], status=answer[1], headers={"content-type": "text/html; charset=utf-8"} | answer[2]
            )
