"""A person who uses matrix-js-sdk, which Element Web is built on. element.cjs is the other half."""

import asyncio
import json
import os
from bisect import insort
from collections import defaultdict
from pathlib import Path

from tests.matrix.people import ENCRYPTION, Screen, Seen
from tests.support.peers import installed
from tests.support.waiting import until


class Element(Screen):
    def __init__(self, account):
        """`account` is a Person who has registered and is not listening."""
        self.id, self.peer, self._login = account.id, account.peer, account.client
        self.seen = []
        self.notified = defaultdict(list)  # By sender, the texts and edits for which the account's push rules ring.
        self._ids = set()
        self._edits = defaultdict(list)
        self._results = asyncio.Queue()

    async def __aenter__(self):
        programs, login = installed("matrix-js"), self._login
        self._process = await asyncio.create_subprocess_exec(
            programs / "node",
            "--liftoff-only",  # Optimising the WebAssembly takes longer than it saves here.
            Path(__file__).with_suffix(".cjs"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"NODE_PATH": str(programs.parent / "node_modules")},
        )
        self._reading = asyncio.create_task(self._read())
        await self.call("open", login.homeserver, self.id, login.device_id, login.access_token)
        return self

    async def __aexit__(self, *_):
        self._process.stdin.close()
        await self._process.wait()
        await self._reading

    async def _read(self):
        async for line in self._process.stdout:
            if "event" in (output := json.loads(line)):
                self._note(**output["event"])
            else:
                self._results.put_nowait(output)
        self._results.put_nowait({"error": "Node.js has ended."})

    def _note(self, id, at, room, sender, encrypted, content, relation, notifies):
        """Events come in any order: the library also fetches a thread by itself, newest first."""
        if "body" not in content or content["msgtype"] == "m.bad.encrypted" or id in self._ids:
            return
        self._ids.add(id)
        if notifies:
            self.notified[sender].append(content["body"])
        if "m.new_content" in content:
            insort(self._edits[relation["event_id"]], (at, content["m.new_content"]), key=lambda edit: edit[0])
        else:
            self.seen.append(Seen(room, id, sender, encrypted, [content | {"m.relates_to": relation or {}}]))
        for seen in self.seen:
            seen.versions[1:] = [version for _, version in self._edits[seen.id]]

    async def call(self, *call):
        self._process.stdin.write(json.dumps(call).encode() + b"\n")
        output = await self._results.get()
        assert "error" not in output, output["error"]
        return output["result"]

    async def room_with(self, bot, *guests, encrypted=True):
        options = {"invite": [each.id for each in (bot, *guests)], "initial_state": [ENCRYPTION] if encrypted else []}
        room = await self.call("createRoom", options)
        for guest in guests:
            await guest.join(room)
        await until(lambda: self.call("hasJoined", room, bot.id))
        return room

    async def send(self, room, content, thread=None):
        return await self.call(
            "send", room, thread, "m.room.message", {"msgtype": "m.text", "m.mentions": {}} | content
        )

    async def say(self, room, text, thread=None):
        return await self.send(room, {"body": text}, thread)

    async def reply(self, message, text):
        relation = {"m.in_reply_to": {"event_id": message.id}}
        mentions = {"user_ids": [message.sender]}
        return await self.send(message.room, {"body": text, "m.relates_to": relation, "m.mentions": mentions})

    async def mention(self, room, user, text):
        pill = f'<a href="https://matrix.to/#/{user}">The Keep</a>: {text}'
        content = {"body": f"The Keep: {text}", "format": "org.matrix.custom.html", "formatted_body": pill}
        return await self.send(room, content | {"m.mentions": {"user_ids": [user]}})

    async def edit(self, room, event, text):
        new, relation = {"msgtype": "m.text", "body": text}, {"rel_type": "m.replace", "event_id": event}
        return await self.send(room, {"body": f"* {text}", "m.new_content": new, "m.relates_to": relation})

    async def react(self, message, key):
        relation = {"rel_type": "m.annotation", "event_id": message.id, "key": key}
        return await self.call("send", message.room, None, "m.reaction", {"m.relates_to": relation})

    async def drop(self, room, name, text, caption=None):
        content = {"msgtype": "m.file", "body": caption or name, "filename": name}
        return await self.send(room, content | {"url": await self.call("upload", text)})
