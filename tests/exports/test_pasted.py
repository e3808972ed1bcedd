import pytest

from adapters.exports import pasted
from skills.core.errors import Refusal
from skills.ingest.guides import PROMPT
from skills.text.strings import day
from tests.exports.invented import collect, load

OURS = """Here you go.
```text
## Identity
- [2025-03-04] Lives in Oslo. | confidence: high | destination: User Profile | reason: Said often.
## Career
- None stored.
## Decision
- [unknown] [contradiction] Chose SQLite | for now. | confidence: low | destination: project note | reason: Changed.
```
MORE REMAIN: yes"""

LAYOUTS = [
    "Sure! Here is everything:\n```\n[2025-03-04] - Lives in Oslo.\n[date unknown] – Likes tea.\n```\nThat is all.",
    "```\n**Identity**\n[2025-03-04] — Lives in Oslo.\n\nPreferences:\n[unknown] - Likes tea.\n[unknown] - Likes tea.",
    "1. [2025-03-04]. Lives in Oslo.\n\n2. Likes tea.",
    "1. Identity\n• March 4, 2025 - Lives in Oslo.\n2. Preferences\n• [long-term] Likes tea.",
    '1. Demographics Information\n* Lives in Oslo.\n    * Evidence: Said "I live in Oslo". Date: [2025-03-04].\n'
    '2. Interests & Preferences\n* Likes tea.\n    * Evidence: "tea". Date: [unknown].\n\nImported from: ChatGPT',
    "* Lives in Oslo.\n  * Beleg: „Oslo“. Datum: [04.03.2025].\n* Likes tea.\nImportiert aus: ChatGPT",
    "### Identity\n- Lives in Oslo.\n  - Date: 2025-03-04\n  - **Confidence:** high\n- Likes tea.\n  - Date: unknown",
    'Demographics Information\nLives in Oslo.\nEvidence: "Oslo". Date: [2025-03-04].\nLikes tea.\nEvidence: "tea".',
    '* Lives in Oslo. Evidence: Said "Oslo". Date: [2025-03-04].\n* Likes tea.\n* No information available.',
    '1. Dati anagrafici\n* Lives in Oslo.\n  * Prova: "Oslo". Data: [2025-03-04].\n2. Gusti e interessi\n* Likes tea.',
    "| Date | Memory |\n|---|---|\n| 2025-03-04 | Lives in Oslo. |\n| unknown | Likes tea. |",
    '```json\n[{"date": "2025-03-04", "memory": "Lives in Oslo."},\n {"date": null, "memory": "Likes tea."}]\n```',
    "> \\[2025-03-04\\] - Lives in Oslo. [cite: 3]\n> `[unknown]` - Likes **tea**.",
    "```[2025-03-04T10:00:00Z] - Lives\nin Oslo.\n[unknown] - Likes tea.```",
    "```\n2025-03-04 Lives in Oslo.\n[unknown] - Likes tea.\n```\nNotes:\n- Dates are rough.\n\nI can:\n1. Sort them",
    f"{PROMPT}\n\n[2025-03-04] Lives in Oslo.\n[unknown] Likes tea.",
]


def test_the_layout_of_our_own_prompt():
    result = collect(pasted.parse(OURS))
    first, second = result.messages("summary")
    assert (first.text, first.author, day(first.said_at)) == ("Lives in Oslo.", "assistant", "2025-03-04")
    assert first.hints == {
        "kind": "identity",
        "confidence": "high",
        "destination": "user profile",
        "reason": "Said often.",
    }
    assert (second.text, second.hints["contradicts"]) == ("Chose SQLite | for now.", "yes")
    assert result.remarks == [pasted.MORE_REMAIN]


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize("name", ["message.txt", "saved.md"])
def test_the_layouts_of_vendors_prompts_need_no_model(tmp_path, text, name):
    result = load(tmp_path, text, name)
    found = [(each.text, day(each.said_at)) for each in result.messages("summary")]
    assert (found, result.remarks) == ([("Lives in Oslo.", "2025-03-04"), ("Likes tea.", None)], [])


def test_claudes_own_memory_as_prose():
    text = "Here is my memory:\n\n**Work context**\n\nAnna is a vet.\n\n**Personal context**\n\nShe rows."
    assert pasted.is_reply(text)
    assert collect(pasted.parse(text)).memories == ["Anna is a vet.", "She rows."]


@pytest.mark.parametrize(
    ("ending", "more"),
    [
        ("This is not the complete set; more entries remain.", True),
        ("Would you like me to continue?", True),
        ("This is the complete set. No more memories remain.", False),
        ("There are additional memories that didn't fit.", True),
        ("This is the complete set, though my view of past chats may be incomplete.", False),
        ("**More remain:** no", False),
    ],
)
def test_it_says_when_more_remain(ending, more):
    assert bool(collect(pasted.parse(f"[unknown] - Has more books left to read.\n{ending}")).remarks) == more


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I'm sorry, but I don't have any stored memories about you.\n- Check your settings.", "no memories to list"),
        ("List every memory you have stored about me.\n- Jobs\n[YYYY-MM-DD] - Entry here.", "the prompt itself"),
        ("There are no stored memories here.\n\n1. Open the settings", "no memories to list"),
        (PROMPT, "the prompt itself"),
        ("Hello there, how are you?", "no list of memories"),
    ],
)
def test_what_is_not_an_answer_is_refused(text, cause):
    assert not pasted.is_reply(text)
    with pytest.raises(Refusal, match=cause):
        pasted.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "Here is what I remember:\n\nLives in Oslo.\n\nLikes tea.",
        "I don't have dates for my memories, but here they are:\n- Lives in Oslo.\n- Likes tea.",
        "I remember:\n- **Identity**\n  - Lives in Oslo.\n- **Tastes**\n  - Likes tea.",
        "From memory.\n## Identity\n- Lives in Oslo.\n## Tastes\n- Likes tea.\n\nWould you like me to change any?",
    ],
)
def test_an_answer_with_no_dates_saved_under_any_name(tmp_path, text):
    assert load(tmp_path, text, "answer.txt").memories == ["Lives in Oslo.", "Likes tea."]


@pytest.mark.parametrize(
    "text",
    ["| Date | Text |\n|---|---|\n| 2025-03-04 | Dug. |", "> [!note] Dig.\n\n> [!tip] Sow.", "[1] Ames\n[2] Bell"],
)
def test_a_note_is_not_taken_for_an_answer(tmp_path, text):
    assert load(tmp_path, text, "garden.md").memories == []


def test_an_undated_memory_does_not_borrow_anothers_date():
    assert collect(pasted.parse(LAYOUTS[0])).conversations[0].started_at is None


NAMED = ["Suresh wants ChatGPT to remember his bees.", "Suresh's son is called Per.", "Suresh has a poor memory."]
BARE = ["Keeps bees.", "Has a son called Per.", "Is saving for a canoe."]
FRENCH = ["Élève des abeilles dans son jardin.", "A un fils qui s'appelle Per.", "Économise pour acheter un canoë."]


@pytest.mark.parametrize(
    ("name", "entries", "above", "below"),
    [
        ("list.txt", NAMED, "", ""),
        ("list.md", NAMED, "# From ChatGPT\n", ""),
        ("message.txt", BARE, "Saved memories\nChatGPT tries to remember your chats.\nLearn more\n", "\nDelete all"),
        ("liste.txt", FRENCH, "", ""),
        ("a.txt", FRENCH, "Éléments mémorisés\nChatGPT essaie de tout retenir. En savoir plus\n", "\nTout supprimer"),
        ("记忆.txt", ["养蜜蜂。", "有一个儿子。"], "保存的记忆\n", "\n全部删除"),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_the_list_from_manage_memories(tmp_path, name, entries, above, below, gap):
    assert load(tmp_path, above + gap.join(entries) + below, name).memories == entries


def test_that_list_can_be_pasted_into_the_chat():
    assert pasted.is_reply("\n".join(["Saved memories", *BARE, "Delete all"]))
    assert pasted.is_reply("\n".join(FRENCH), expected=True)
    assert not pasted.is_reply("\n".join(FRENCH))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", {"used": 3, "memories": [{"id": 1, "content": each, "gizmo": None} for each in BARE]}),
        ("a.json", [{"id": 1, "content": each, "updated_at": "2025-03-04"} for each in BARE]),
        ("memories.json", BARE),
        ("message.txt", "".join(f"\x1b[32m[unknown] - {each}\x1b[0m\n" for each in BARE)),
    ],
)
def test_memories_as_json_or_from_a_terminal(tmp_path, name, content):
    assert load(tmp_path, content, name).memories == BARE


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("memories.md", "I grew up by the sea.\n\nMy father had a boat.\n\nWe sailed in June."),
        ("story.md", "The rain had stopped.\n\nA door opened on the quay.\n\nNobody came out."),
    ],
)
def test_a_diary_or_a_story_is_no_such_list(tmp_path, name, text):
    assert load(tmp_path, text, name).texts("pasted") == [text]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.md", "# ChatGPT memories\n\n- Keeps bees.\n- Rows a scull."),
        ("list.jsonl", '{"id": "1", "content": "Keeps bees."}\n{"id": "2", "content": "Rows a scull."}\n'),
    ],
)
def test_a_list_is_known_by_its_title_or_its_fields(tmp_path, name, content):
    assert load(tmp_path, content, name).memories == ["Keeps bees.", "Rows a scull."]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("list.csv", 'memory,date\n"Rows, mostly at dawn.",2025-01-01\nKeeps bees.,\n'),
        (
            "list.csv",
            "\ufeffMemories;\r\n\r\nCreated;Saved memory\r\n2025-01-01;Rows, mostly at dawn.\r\n;Keeps bees.\r\n",
        ),
        ("memories.tsv", 'id\ttext\n1\t"Rows, mostly\nat dawn."\n\t\n2\tKeeps bees.'),
        ("list.csv", "```csv\nMemory\nRows, mostly at dawn.\nKeeps bees.\n```"),
        ("list.csv", "date,memory\n2025-01-01,Rows, mostly at dawn.\n2025-01-02,Keeps bees.,\n"),
        ("memories.csv", '"Rows, mostly at dawn."\nKeeps bees.'),
    ],
)
def test_a_spreadsheet_of_memories(tmp_path, name, table):
    assert load(tmp_path, table, name).memories == ["Rows, mostly at dawn.", "Keeps bees."]


@pytest.mark.parametrize(
    "table",
    [
        "id,text\n1,Nice shoes.\n2,Too small.",
        "host,cpu,memory\nhive,4,16 GB\nshed,2,8 GB",
        "host,memory\nhive,high\nshed,low",
    ],
)
def test_another_spreadsheet_is_no_list_of_memories(tmp_path, table):
    with pytest.raises(Refusal, match="not an export"):
        load(tmp_path, table, "table.csv")
