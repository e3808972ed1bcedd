"""The agents whose logs need no reader of their own, and what each files under the person's role."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from adapters.exports.fields import Json, array, identifier, record, records
from adapters.exports.harness import Harness
from adapters.exports.logs import words
from adapters.exports.shapes import Shape
from skills.core.ports.exports import Source

_TEXT_BLOCKS = "message.content[?type=='text'].text || message.content"
# What Cursor and OpenCode send for a button, a command or a finished task. Their Markdown exports hold it too.
CANNED = re.compile(
    r"Briefly inform the user about the task|Perform any necessary follow-up actions|Execute the selected diff-tab"
    r"|Please analyze this codebase and create an AGENTS\.md|Create or update `AGENTS\.md` for this repository\.\n"
)

OPENCODE = Shape(
    about=Source(
        "opencode",
        "OpenCode",
        "stop it, then zip opencode.db from ~/.local/share/opencode. What opencode export prints works too.",
        taken="What you typed, and replies, from `opencode.db` (version 1 or 2) or an export",
        left_out="Tool calls; thinking; text that OpenCode added; compaction summaries; subagents",
    ),
    signs="info.id && (messages[0].info || info.time && messages != null)",
    messages="messages",
    key="info.id",
    title="info.title",
    started="info.time.created",
    folder="info.directory",
    unattended="info.parentID",
    role="info.role",
    text="parts[?type=='text' && !synthetic && !ignored].text",
    id="info.id",
    time="info.time.created",
    hidden="info.role=='assistant' && info.summary",
    harness=Harness(spans=("system-reminder",), machine=CANNED),
)


def _is_snapshot(message: Json) -> bool:
    parts = records(message.get("content"))
    return message.get("type") == "user" and "<state_snapshot>" in words([each | {"type": "text"} for each in parts])


def _replayed(lines: Iterable[Json]) -> Iterable[Json]:
    """The log only grows, so it also holds the orders that took messages back. Compression gives such orders too."""
    messages: dict[str, Json] = {}
    compressed = False
    for number, line in enumerate(lines):
        whole = record(line.get("$set", line)).get("messages")
        new = records(whole) or ([line] if "type" in line else [])
        compressed = compressed or any(map(_is_snapshot, new))
        if isinstance(whole, list) and not compressed:
            messages.clear()
        messages |= {identifier(each.get("id"), f"{number}.{n}"): each for n, each in enumerate(new)}
        while identifier(line.get("$rewindTo")) in messages:
            messages.popitem()
        for removed in array(record(line.get("$patch")).get("removeIds")) if not compressed else ():
            messages.pop(identifier(removed), None)
    return messages.values()


GEMINI_CLI = Shape(
    about=Source(
        "gemini-cli",
        "Gemini CLI",
        "zip the folder ~/.gemini/tmp.",
        taken="What you typed; replies",
        left_out="Tool calls; thinking; referenced files; what you rewound; subagents",
    ),
    signs="sessionId && (projectHash || startTime)",
    key="sessionId",
    title="summary",
    started="startTime",
    unattended="kind=='subagent'",
    arrange=_replayed,
    role="type",
    text="displayContent[].text || displayContent || content[?!thought].text || content",
    harness=Harness(
        spans=("session_context", "state_snapshot", "hook_context"),
        machine=re.compile(
            r"This is the Gemini CLI\. We are setting up|System: |I ran the following shell command:"
            r"|Here (?:is|are) the user's editor context|Here is a summary of changes in the user's editor|/[\w:-]+\Z"
        ),
        ending="--- Content from referenced files ---",
    ),
)

_STAMP = re.compile(r"<timestamp>\w+, (\w{3} [\d, :]+[AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>")


def _stamped(lines: Iterable[Json]) -> Iterator[Json]:
    """Its only dates are those that it tells the model."""
    for line in lines:
        if line.get("role") == "user" and (found := _STAMP.search(words(record(line.get("message")).get("content")))):
            when, sign, hours, minutes = found.groups("")
            with suppress(ValueError):
                written = f"{when} {sign or '+'}{hours:0>2}{minutes:0>2}"
                line["timestamp"] = datetime.strptime(written, "%b %d, %Y, %I:%M %p %z").timestamp()
        yield line


CURSOR = Shape(
    about=Source(
        "cursor",
        "Cursor",
        "zip the agent-transcripts folders under ~/.cursor/projects.",
        taken="What you typed, and replies, from agent transcripts",
        left_out="Tool calls; attached context; subagents; the editor's own database",
    ),
    signs="role && message.content && !type",
    arrange=_stamped,
    text=_TEXT_BLOCKS,
    harness=Harness(
        around="user_query",
        machine=CANNED,
        spans=(
            "user_info",
            "attached_files",
            "system_reminder",
            "timestamp",
            "rules",
            "open_and_recently_viewed_files",
        ),
        quoting=re.compile(r"(?:.*\n+)?Implement the plan as specified"),
    ),
    not_replied=re.compile(r"\[REDACTED\]"),
)

COPILOT_CLI = Shape(
    about=Source(
        "copilot-cli",
        "Copilot CLI",
        "zip the folder ~/.copilot/session-state.",
        taken="What you typed; replies",
        left_out="Tool calls; skills; autopilot's prompts; subagents",
    ),
    signs="data && (type=='session.start' || type=='user.message')",
    key="data.sessionId",
    started="data.startTime",
    folder="data.context.cwd",
    role="type=='user.message' && 'user' || type=='assistant.message' && 'assistant' || type",
    text="data.content",
    hidden="agentId || data.parentToolCallId || data.isAutopilotContinuation || data.source && data.source!='user'",
    harness=Harness(spans=("current_datetime", "reminder", "system_notification", "skill-context")),
)

_IN_A_GROUP = re.compile(
    r'"(?:is_group_chat": ?true|group_subject"|group_channel")|^\[from: |^\[\w+ (?:Guild |[^\]\n]*(?:id:-|@g\.us|#))'
    r"|^\[Current message - respond",
    re.MULTILINE,
)


def _not_the_owners(line: Json, text: str) -> bool:
    message = record(line.get("message"))
    owner = record(message.get("__openclaw")).get("senderIsOwner", message.get("senderIsOwner"))
    return owner is False or (not owner and bool(_IN_A_GROUP.search(text)))


OPENCLAW = Shape(
    about=Source(
        "openclaw",
        "OpenClaw",
        "zip the workspace and agents folders from ~/.openclaw. Leave out the sessions of other people.",
        taken="`MEMORY.md`, `USER.md` and daily notes, as summaries; sessions, as files or in its database; what "
        "was said in groups, as pasted text",
        left_out="The agent's persona files and dreams; heartbeats; scheduled jobs; channel details; deleted sessions",
    ),
    signs="type=='session' && id && (version || cwd)",
    key="id",
    started="timestamp",
    unattended="unattended",  # Only its database says so.
    role="type=='message' && message.role || type",
    text=_TEXT_BLOCKS,
    hidden="message.model=='delivery-mirror' || message.model=='gateway-injected'"
    " || message.provenance.kind && message.provenance.kind!='external_user'",
    anothers=_not_the_owners,
    harness=Harness(
        spans=("relevant-memories",),
        machine=re.compile(
            r"Read HEARTBEAT\.md|\[cron:|A new session was started via|Pre-compaction memory flush|GatewayRestart:"
            r"|\[(?:Subagent |System Message|Queued announce|OpenClaw |Inter-session)|<<<BEGIN_"
            r"|OpenClaw runtime (?:context|event)|A (?:scheduled reminder|background task|subagent task|cron job)\b"
            r"|An async command you ran"
        ),
        notes=re.compile(
            r"""^(?:.{0,120}:(?:\ ⟦openclaw:ctx⟧)?\n)?<active_memory_plugin>(?s:.*?)(?:</active_memory_plugin>|\Z)
            | ^(?:Untrusted\ context\ \(metadata|Context:\ ⟦openclaw:ctx⟧)(?s:.*)
            | ^.{1,120}(?:\(untrusted[^()\n]{0,100}\):|⟦openclaw:ctx⟧)\n
              (?:```(?s:.*?)(?:\n```|\Z) | .*(?:\n.+|\n+\#\d.*)*+)
            | <<<BEGIN_OPENCLAW_(?s:.*?)(?:<<<END_OPENCLAW_\w+>>>|\Z) | ^Delivery:\ .*`message`\ tool.*
            | ^\[Chat\ messages\ since\ your\ last\ reply(?s:.*)(?:\[Current\ message\ -\ respond\ to\ this\]|\Z)
            | \[Replying\ to\ (?s:.*?)(?:\[/Replying\]|\Z)
            | ^System(?:\ \(untrusted\))?:\ .* | ^To\ send\ an\ image\ back,.*
            | \[(?:message_id|media\ attached[\ \d/]*|from):[^\[\]\n]*\]
            | ^\[(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix|WebChat|\w+\ [^\[\]\n]*\d\d:\d\d)[^\[\]\n]*\]
            """,
            re.MULTILINE | re.VERBOSE,
        ),
    ),
    not_replied=re.compile(r"\[\[\s*reply_to[^\[\]\n]*\]\]|</?final>|\A(?:HEARTBEAT_OK|NO_REPLY)\s*\Z"),
)
