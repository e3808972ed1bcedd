import json

import pytest

from adapters.exports import jsonstream
from adapters.exports.outline import front_matter
from tests.exports.invented import chatgpt, load

NOTES = [
    ("Я живу в Казани и работаю врачом.", "cp1251"),
    ("Я живу", "cp1251"),
    ("Я живу в Москве.", "cp1251"),
    ("私は東京に住んでいます。", "cp932"),
    *((words, "cp1252") for words in ("Café", "It costs £5.", "I don’t eat meat.", "Vivo en España con mi niño.")),
    *(("Zoë lives in 東京.", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
    ('Zoë wrote <meta charset="iso-8859-1"> there.', "utf-8"),
    ('I wrote <meta charset="utf-16"> there.', "utf-8"),
    ("BMW is Zoë’s employer.", "utf-8"),
]


@pytest.mark.parametrize(("words", "encoding"), NOTES)
def test_a_note_reads_in_the_encoding_that_it_was_saved_in(tmp_path, words, encoding):
    assert load(tmp_path, words.encode(encoding), "note.md").texts("pasted") == [words]


@pytest.mark.parametrize(("words", "encoding"), [(NOTES[0][0], "utf-8"), ("My café is in Zürich.", "cp1252")])
def test_the_first_accent_may_come_after_megabytes_of_ascii(tmp_path, words, encoding):
    chats = [*(chatgpt(str(n), "word " * 20_000) for n in range(30)), chatgpt("last", words)]
    assert load(tmp_path, json.dumps(chats, ensure_ascii=False).encode(encoding)).texts()[-1] == words


def test_a_block_may_end_inside_the_first_accent(tmp_path, monkeypatch):
    raw = json.dumps([chatgpt("a", "I don’t.")], ensure_ascii=False).encode()
    for into in (1, 2):
        monkeypatch.setattr(jsonstream, "_CHUNK", raw.index("’".encode()) + into)
        assert load(tmp_path, raw).texts() == ["I don’t."]


@pytest.mark.parametrize(
    ("block", "fields"),
    [
        ("Title: >\n  Two\n  lines\ncreated: 2026-03-01 # A Sunday", {"title": "Two lines", "created": "2026-03-01"}),
        ("tags:\n- clippings\n- web\nauthor:", {"tags": "clippings web", "author": ""}),
        ("title: 'It''s on'\nextra: {a: 1}", {"title": "It's on", "extra": ""}),
        ("title: Re: plans\nauthor: @someone", {"title": "Re: plans", "author": "@someone"}),
        ("Only words", {}),
    ],
)
def test_front_matter_is_read_even_if_it_is_not_yaml(block, fields):
    assert front_matter(f"---\n{block}\n---\nBody") == (fields, "Body")
