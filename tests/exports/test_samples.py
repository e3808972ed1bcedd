"""Real files that other people published, with the number of chats and of typed messages in each."""

import pytest

from skills.core.errors import Refusal
from tests.exports.invented import collect, read
from tests.support.shared import shared

COUNTS = {
    "chatgpt/sanand0/india-map-with-khargone.json": (1, 7),
    "chatgpt/sanand0/node-js-network-libraries.json": (1, 2),
    "chatgpt/sanand0": (6, 13),
    "chatgpt/openwebui-importer": (1, 5),
    "claude/openwebui-importer": (85, 5),
    "claude/claude-chat-viewer": (1, 2),
    "claude/pdp-connect": (0, 0),
    "grok/openwebui-importer": (1, 5),
    "claude-code/ai-sessions": (1, 3),
    "codex/ai-sessions": (1, 3),
    "claude-code/spotter/258c7280-ae70-4798-800f-63464d01a85d.jsonl": (1, 4),
    "claude-code/spotter/short.jsonl": (1, 1),
    "claude-code/spotter/tool_heavy.jsonl": (1, 2),
    "claude-code/spotter": (3, 7),
    "gemini/ai-chat-history-manager": (1, 9),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name):
    result = collect(read(shared(f"samples/exports/{name}")))
    chats = sum(each.form == "chat" for each in result.conversations) + len(result.skipped)
    assert (chats, len(result.texts())) == COUNTS[name]


def test_a_log_without_messages_is_refused():
    with pytest.raises(Refusal, match="no conversations"):
        collect(read(shared("samples/exports/claude-code/episodic-memory")))


def test_all_of_them_at_once():
    result = collect(read(shared("samples/exports")))
    assert "failed" not in result.outcomes and not result.unplaced
