"""Every source as `guide` and the manual describe it. A declared one brings its own description."""

from adapters.exports.declared import SHAPES
from skills.core.ports.exports import Source

SOURCES = (
    Source(
        "chatgpt",
        "ChatGPT",
        "Settings, Data controls, Export data. The link comes by email, which can take days, and lasts 24 hours. A "
        "download from privacy.openai.com works too. Saved memories are often missing from both: copy their list from "
        "Settings, Personalization, Manage memories, and send me that.",
        taken="The branch on screen, also from `chat.html` alone; voice transcripts; Deep Research reports; the newest "
        "custom instructions, as your words; saved memories, as a summary",
        left_out="Chats marked not to be remembered; tool output; citation markers; attachments; group chats",
        met="2024 and 2025",
        also=("OpenAI",),
    ),
    Source(
        "claude",
        "Claude",
        "Settings, Privacy, Export data. If you get a manifest file, open its links while signed in, and download the "
        "conversations, memories and projects zips. On a Team plan, only the primary owner can export.",
        taken="The newest branch; attachments, as pasted text; project instructions; memories, as a summary",
        left_out="Injected memory blocks; thinking and tool blocks; project documents; starter projects; design chats",
        met="Conversations of 2025",
        also=("Anthropic",),
    ),
    Source(
        "gemini",
        "Gemini",
        "at takeout.google.com, deselect all and choose My Activity, not Gemini. Under the data included, keep only "
        "Gemini Apps. Under formats, JSON gives better dates than HTML.",
        taken="My Activity as JSON or HTML, in any language; Workspace conversations",
        left_out="Other products; feedback; location",
    ),
    Source(
        "grok",
        "Grok",
        "at accounts.x.ai/data, download your account data. Grok inside X has another export, which I do not read.",
        taken="The newest branch",
        left_out="Private chats; thinking; search results",
        met="2025",
    ),
    Source(
        "copilot",
        "Microsoft Copilot",
        "at account.microsoft.com/privacy, open Copilot and export all activity history.",
        taken="The activity history's CSV. Chats with the same title become one",
        left_out="Photos; suggestion links",
    ),
    Source(
        "claude-code",
        "Claude Code",
        "zip the folder ~/.claude/projects. On the bot's own machine, hearthkeep import --claude-code finds it. Claude "
        "Code deletes logs after 30 days unless told otherwise.",
        taken="What you typed, also mid-turn or in refusing a tool call; replies; memory files, as a summary; a slash "
        "command's arguments, accepted plans and headless prompts, as pasted text",
        left_out="Tool results; hooks; scheduled tasks; subagents; compaction summaries",
        met="Yes",
    ),
    Source(
        "codex",
        "Codex",
        "zip the folder ~/.codex/sessions.",
        taken="What you typed or answered; replies; accepted plans and headless prompts, as pasted text",
        left_out="Start-up and IDE context; heartbeats; goals; review prompts; subagents; what a fork replays, if its "
        "parent is imported with it",
        met="Yes",
    ),
    Source(
        "hermes",
        "Hermes",
        "stop it, then zip state.db and the memories folder from ~/.hermes. Leave out .env, which holds your keys. "
        "The file from hermes sessions export works too.",
        taken="`MEMORY.md` and `USER.md`, as summaries; `state.db`, session files and `hermes sessions export`",
        left_out="Scheduled jobs; compaction summaries; recalled context; what others said in the channel",
        met="All but session files",
    ),
    *(shape.about for shape in SHAPES),
    Source(
        "notes",
        "Notes",
        "zip an Obsidian vault with its .obsidian folder, an OpenClaw workspace or Memory Porter's files.",
        taken="An Obsidian vault's notes, as your words; clippings, what a model wrote and other Markdown, as pasted "
        "text; Memory Porter's memories, as a summary",
        left_out="Comments and embeds; what Memory Porter archived, what has lapsed and what you rejected there",
        also=("Obsidian", "Memory Porter"),
    ),
)
