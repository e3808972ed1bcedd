"""The sources that need no reader of their own. `shapes.py` says what each field means.

Each also gives its line in `guide` and in docs/exports.md.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from adapters.exports import saved_chats
from adapters.exports.declared_agents import COPILOT_CLI, CURSOR, GEMINI_CLI, OPENCLAW, OPENCODE
from adapters.exports.fields import Json, identifier, moment, records
from adapters.exports.shapes import Shape
from skills.core.ports.exports import Source

DEEPSEEK = Shape(
    about=Source(
        "deepseek",
        "DeepSeek",
        "Settings, Data, Export data.",
        taken="The newest branch; from a browser exporter's raw JSON, the branch on screen",
        left_out="Thinking; search results; attachments",
    ),
    signs="mapping != null && contains(keys(@), 'inserted_at') || mapping.*.message.fragments[]"
    " || data.biz_data.chat_messages[?fragments]",
    messages="data.biz_data.chat_messages[].{id: message_id, parent: parent_id, message: @}"
    " || (mapping.* | [?message])",
    key="id || data.biz_data.chat_session.id",
    title="title || data.biz_data.chat_session.title",
    started="inserted_at || data.biz_data.chat_session.inserted_at",
    leaf="data.biz_data.chat_session.current_message_id",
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
        also=("Mistral",),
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
        taken="Each turn under its speaker, loose or in a vault; a share's turns, unclaimed; a JSON list of "
        "messages with `role` and `content`",
        left_out="Thinking; tool output; pictures; the exporter's own lines",
    ),
    signs="(exporter || url || metadata.powered_by || metadata.link || title && !started_at)"
    " && messages[?content || say]",
    messages="messages",
    title="title || metadata.title",
    address="url || metadata.link",
    place=saved_chats.place,
    role="author || role",
    text="content[?type=='text' || type=='input_text' || type=='output_text'].text || content || say",
)

SHAPES = (
    *(DEEPSEEK, PERPLEXITY, AI_STUDIO, LE_CHAT, OPEN_WEBUI, LIBRECHAT, LM_STUDIO),
    *(OPENCODE, GEMINI_CLI, CURSOR, COPILOT_CLI, OPENCLAW, EXPORTERS_JSON),
)
