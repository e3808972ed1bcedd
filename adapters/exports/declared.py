"""The sources that need no reader of their own. `shapes.py` says what each field means.

Each also gives its line in `guide` and in docs/exports.md.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from adapters.exports import saved_chats
from adapters.exports.fields import Json, array, identifier, moment, record, records
from adapters.exports.harness import Harness
from adapters.exports.shapes import Shape
from skills.core.ports.exports import Source

_TEXT_BLOCKS = "message.content[?type=='text'].text || message.content"

DEEPSEEK = Shape(
    about=Source(
        "deepseek",
        "DeepSeek",
        "Settings, Data, Export data.",
        taken="The newest branch",
        left_out="Thinking; search results; attachments",
    ),
    signs="mapping != null && contains(keys(@), 'inserted_at') || mapping.*.message.fragments[]",
    messages="mapping.* | [?message]",
    key="id",
    title="title",
    started="inserted_at",
    role="",
    text="message.fragments[?type=='REQUEST'].content",
    reply="message.fragments[?type=='RESPONSE' || type=='TEMPLATE_RESPONSE'].content",
    parent="parent != 'root' && parent",
    time="message.inserted_at",
    not_replied=re.compile(r"\[(?:citation|reference):\d+\]"),
)


def _by_time(field: str, messages: Iterable[Json]) -> list[Json]:
    return sorted(messages, key=lambda each: (moment(each.get(field)) or 0, each.get("role") != "user"))


PERPLEXITY = Shape(
    about=Source(
        "perplexity",
        "Perplexity",
        "ask its privacy team for your data, and send the conversations JSON. Or save each thread as JSON with a "
        "browser exporter, and zip them.",
        taken="Questions and answers",
        left_out="Sources; suggested questions; the spreadsheet in its own export",
    ),
    signs="entries[?query_str] || context_uuid && entries[?query] || metadata && conversations[?query]",
    messages="entries || conversations",
    key="metadata.thread_id || context_uuid || entries[0].context_uuid",
    title="metadata.thread_title || thread_metadata.title || context_title || entries[0].thread_title",
    started="metadata.thread_created_at || thread_metadata.created_at || created_at",
    arrange=partial(_by_time, "entry_created_datetime"),
    role="",
    text="query || query_str",
    reply="answer || (blocks[].markdown_block | [?answer].answer | [0])"
    " || (blocks[].markdown_block | [?chunks].chunks | [0][?type(@)=='string'] | @ && join('', @))",
    id="uuid || entry_uuid || backend_uuid",
    time="timestamp || entry_created_datetime || created_at || entry_updated_datetime || updated_datetime",
)

AI_STUDIO = Shape(
    about=Source(
        "ai-studio",
        "Google AI Studio",
        "in Google Drive, download the folder Google AI Studio.",
        taken="Each saved chat",
        left_out="Thinking; system instructions; attachments; what was never sent",
    ),
    signs="chunkedPrompt",
    messages="chunkedPrompt.chunks",
    title="file",
    text="text || parts[?!thought].text",
    time="createTime",
    hidden="isThought",
)


LE_CHAT = Shape(
    about=Source(
        "le-chat",
        "Le Chat",
        "in your Mistral account's settings, choose Export.",
        taken="The newest version of each message",
        left_out="Thinking; tool calls; references; attachments",
    ),
    signs="chatId && role && createdAt",
    key="chatId",
    arrange=partial(_by_time, "createdAt"),
    text="content || contentChunks[?type=='text' && _context.type!='reasoning'].text",
    time="createdAt",
)

OPEN_WEBUI = Shape(
    about=Source(
        "open-webui",
        "Open WebUI",
        "Settings, Data Controls, Export Chats.",
        taken="The branch on screen",
        left_out="Thinking; tool calls; other users' chats",
    ),
    signs="chat.history.messages != null || history.messages.*.childrenIds || chat.models && chat.messages",
    messages="chat.history.messages.* || history.messages.* || chat.messages",
    key="id || chat.id",
    title="title || chat.title",
    started="created_at || chat.timestamp || timestamp",
    owner="user_id",
    leaf="chat.history.currentId || history.currentId",
    text="content[?type=='text'].text || content || output[?type=='message'].content[].text",
    parent="parentId",
    not_replied=re.compile(r'<details type="\w+".*?(?:</details>|\Z)', re.DOTALL),
)


def _with_children(messages: Iterable[Json]) -> Iterator[Json]:
    waiting = list(messages)[::-1]
    while waiting:
        yield (message := waiting.pop())
        waiting += records(message.get("children"))[::-1]


LIBRECHAT = Shape(
    about=Source(
        "librechat",
        "LibreChat",
        "in each chat, choose Export and the type json. Zip the files.",
        taken="The newest branch",
        left_out="Thinking; tool calls; errors",
    ),
    signs="conversationId && (messagesTree || messages[?messageId])",
    messages="messagesTree || messages",
    key="conversationId",
    title="title",
    arrange=_with_children,
    role="isCreatedByUser && 'user' || 'assistant'",
    text="content[?type=='text'].not_null(text.value, text) || text",
    id="messageId",
    parent="parentMessageId != '00000000-0000-0000-0000-000000000000' && parentMessageId",
    time="createdAt",
    hidden="error",
    not_replied=re.compile(r"\A:::thinking\n.*?\n:::", re.DOTALL),
)


def _selected(messages: Iterable[Json]) -> Iterator[Json]:
    for message in messages:
        versions = {str(number): each for number, each in enumerate(records(message.get("versions")))}
        yield versions.get(identifier(message.get("currentlySelected"))) or next(reversed(versions.values()), {})


LM_STUDIO = Shape(
    about=Source(
        "lm-studio",
        "LM Studio",
        "zip the folder ~/.lmstudio/conversations.",
        taken="The selected version of each message",
        left_out="Thinking; tool calls; the system prompt",
    ),
    signs="messages[0].versions || tokenCount != null && clientInput != null",
    messages="messages",
    key="createdAt",
    title="name",
    started="createdAt",
    arrange=_selected,
    text="([content, steps[?style.type!='thinking'].content[]][] | [?type=='text' && !isStructural].text) || content",
)

EXPORTERS_JSON = Shape(
    about=Source(
        saved_chats.SOURCE,
        "Saved chats",
        "send the Markdown, text or JSON that a browser exporter or an Obsidian plug-in wrote, or a zip of them.",
        taken="Each turn under its speaker, loose or in a vault; a share's turns, unclaimed",
        left_out="Thinking; tool output; pictures; the exporter's own lines",
    ),
    signs="(exporter || url || metadata.powered_by || metadata.link || title && !started_at)"
    " && messages[?content || say]",
    messages="messages",
    title="title || metadata.title",
    address="url || metadata.link",
    place=saved_chats.place,
    role="author || role",
    text="content || say",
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
    harness=Harness(spans=("system-reminder",)),
)


def _replayed(lines: Iterable[Json]) -> Iterable[Json]:
    """The log only grows, so it also holds the orders that took messages back."""
    messages: dict[str, Json] = {}
    for number, line in enumerate(lines):
        if isinstance(whole := record(line.get("$set", line)).get("messages"), list):
            messages = {identifier(each.get("id"), f"{number}.{n}"): each for n, each in enumerate(records(whole))}
        elif "type" in line:
            messages[identifier(line.get("id"), f"{number}.")] = line
        while identifier(line.get("$rewindTo")) in messages:
            messages.popitem()
        for removed in array(record(line.get("$patch")).get("removeIds")):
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

CURSOR = Shape(
    about=Source(
        "cursor",
        "Cursor",
        "zip the agent-transcripts folders under ~/.cursor/projects.",
        taken="What you typed, and replies, from agent transcripts",
        left_out="Tool calls; attached context; subagents; the editor's own database",
    ),
    signs="role && message.content && !type",
    text=_TEXT_BLOCKS,
    harness=Harness(
        around="user_query",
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
    role="type=='user.message' && 'user' || type=='assistant.message' && 'assistant'",
    text="data.content",
    hidden="agentId || data.parentToolCallId || data.isAutopilotContinuation || data.source && data.source!='user'",
    harness=Harness(spans=("current_datetime", "reminder", "system_notification", "skill-context")),
)

_IN_A_GROUP = re.compile(
    r'"(?:is_group_chat": true|group_subject"|group_channel")|^\[from: |^\[\w+ (?:Guild |[^\]\n]*(?:id:-|@g\.us|#))'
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
    role="type=='message' && message.role",
    text=_TEXT_BLOCKS,
    hidden="message.model=='delivery-mirror' || message.model=='gateway-injected'"
    " || message.provenance.kind && message.provenance.kind!='external_user'",
    anothers=_not_the_owners,
    harness=Harness(
        spans=("relevant-memories",),
        machine=re.compile(
            r"Read HEARTBEAT\.md|\[cron:|A new session was started via|Pre-compaction memory flush|GatewayRestart:"
            r"|\[(?:Subagent |System Message|Queued announce|OpenClaw |Inter-session)|<<<BEGIN_"
            r"|OpenClaw runtime context|A (?:scheduled reminder|background task|subagent task|cron job)\b"
            r"|An async command you ran"
        ),
        notes=re.compile(
            r"""^[\w ]{1,60}\ \(untrusted[^()\n]{0,100}\):\n```(?s:.*?)(?:\n```|\Z)
            | ^\[Chat\ messages\ since\ your\ last\ reply(?s:.*)(?:\[Current\ message\ -\ respond\ to\ this\]|\Z)
            | \[Replying\ to\ (?s:.*?)(?:\[/Replying\]|\Z) | ^Untrusted\ context\ \(metadata(?s:.*)
            | ^System(?:\ \(untrusted\))?:\ .* | ^To\ send\ an\ image\ back,.*
            | \[(?:message_id|media\ attached[\ \d/]*|from):[^\[\]\n]*\]
            | ^\[(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix|WebChat|\w+\ [^\[\]\n]*\d\d:\d\d)[^\[\]\n]*\]
            """,
            re.MULTILINE | re.VERBOSE,
        ),
    ),
    not_replied=re.compile(r"\[\[\s*reply_to[^\[\]\n]*\]\]|</?final>|\A(?:HEARTBEAT_OK|NO_REPLY)\s*\Z"),
)

SHAPES = (
    *(DEEPSEEK, PERPLEXITY, AI_STUDIO, LE_CHAT, OPEN_WEBUI, LIBRECHAT, LM_STUDIO),
    *(OPENCODE, GEMINI_CLI, CURSOR, COPILOT_CLI, OPENCLAW, EXPORTERS_JSON),
)
