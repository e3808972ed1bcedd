"""Grok's prod-grok-backend.json."""

import re
from collections.abc import Iterator

from adapters.exports.branches import branch
from adapters.exports.fields import Json, flag, identifier, moment, record, records, string, weight, word
from adapters.exports.reading import Reading
from adapters.exports.spans import without_spans
from adapters.exports.transcript import Transcript, link
from skills.core.ports.exports import Entry, Outcome
from store.records import Author

_ARTIFACT_TAG = re.compile(r"</?xaiArtifact\b[^<>]*>")


def matches(item: Json) -> bool:
    return isinstance(item.get("conversation"), dict) and "responses" in item


def read(item: Json, reading: Reading) -> Iterator[Entry]:
    about = item["conversation"]
    key = identifier(about.get("id"), about.get("conversation_id"))
    chat = Transcript("grok", key, string(about.get("title")))
    if flag(about.get("temporary")):
        yield chat.skip(Outcome.OPTED_OUT, "It was a private chat in Grok.")
        return
    chat.started_at, chat.url = moment(about.get("create_time")), link("https://grok.com/c/", key)
    responses = [record(each.get("response")) or each for each in records(item["responses"])]
    if all(moment(each.get("create_time")) for each in responses):
        responses.sort(key=lambda each: (moment(each.get("create_time")) or 0, not _is_human(each)))
    for response in _current(responses, identifier(about.get("leaf_response_id"))):
        text, said_at = string(response.get("message")), moment(response.get("create_time"))
        chat.noise += weight([response.get(field) for field in ("thinking_trace", "steps", "web_search_results")])
        if flag(response.get("is_control")):
            chat.noise += len(text)
        elif _is_human(response):
            chat.add(_key(response), Author.PERSON, text, said_at)
        else:
            chat.add(
                _key(response), Author.ASSISTANT, _ARTIFACT_TAG.sub("", without_spans(text, "grok:render")), said_at
            )
    yield chat.finish()


def _key(response: Json) -> str:
    return identifier(response.get("_id"), record(response.get("_id")).get("$oid"), response.get("response_id"))


def _is_human(response: Json) -> bool:
    return word(response.get("sender")) in ("human", "user")


def _current(responses: list[Json], leaf: str) -> list[Json]:
    """Regenerated replies are all in the file. A response whose parent is not there follows the one before it."""
    named = {identifier(response.get("parent_response_id")) for response in responses}
    # A regeneration that came back empty replaces nothing.
    responses = [each for each in responses if each.get("message") or _key(each) in named]
    by_key = {_key(response) or f"#{index}": response for index, response in enumerate(responses)}
    parents, previous, answered = {}, "", set()
    for key, response in by_key.items():
        parent = identifier(response.get("parent_response_id"))
        parents[key] = parent if parent in by_key else "" if key in answered else previous
        previous = key
        answered.add(parent)
    return [by_key[key] for key in branch(parents, leaf, lambda key: moment(by_key[key].get("create_time")))]
