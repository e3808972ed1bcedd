"""The words of `prompt` and `guide`."""

PROMPT = """\
I am moving to another tool. List every memory you have stored about me, and my custom instructions.

Copy each one word for word. Do not shorten, merge, reword or guess, and add nothing from this chat. \
Leave out passwords, keys and card numbers.

Give each one of these kinds:
instruction: how I want you to behave
identity: who I am, where I live, my people
career: my work and skills
project: something I am making
decision: something I have settled
preference: what I like or dislike
environment: my tools and devices
procedure: how I do something, step by step
temporary: true only for a while

Answer in one code block, one memory to a line, oldest first, in this form:
[YYYY-MM-DD] [kind] The memory. | confidence: high | destination: user profile | reason: why it belongs there

The date is when you saved it. Write [unknown] if you cannot tell.
Confidence is high, medium or low: how sure you are that it is still true.
The destination is user profile, agent memory, skill, project note, scheduled task or archive.
If two memories disagree, list both and put [contradiction] after the kind of each.

End with the line MORE REMAIN: yes or MORE REMAIN: no. If I then say "continue", go on where you stopped."""

GUIDES = {
    "chatgpt": "ChatGPT: Settings, Data controls, Export data. The link comes by email, which can take days, and "
    "lasts 24 hours. A download from privacy.openai.com works too. Saved memories are often missing from both.",
    "claude": "Claude: Settings, Privacy, Export data. If you get a manifest file, open its links while signed in, and "
    "download the conversations, memories and projects zips. On a Team plan, only the primary owner can export.",
    "gemini": "Gemini: at takeout.google.com, deselect all and choose My Activity, not Gemini. Under the data "
    "included, keep only Gemini Apps. Under formats, JSON gives better dates than HTML.",
    "grok": "Grok: at accounts.x.ai/data, download your account data. Grok inside X has another export, which I do "
    "not read.",
    "claude-code": "Claude Code: zip the folder ~/.claude/projects. On the bot's own machine, hearthkeep import "
    "--claude-code finds it. Claude Code deletes logs after 30 days unless told otherwise.",
    "codex": "Codex: zip the folder ~/.codex/sessions.",
    "hermes": "Hermes: stop it, then zip state.db and the memories folder from ~/.hermes. Leave out .env, which "
    "holds your keys.",
    "notes": "Notes: zip an Obsidian vault with its .obsidian folder, an OpenClaw workspace or Memory Porter's files.",
}
