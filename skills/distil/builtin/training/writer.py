"""The writer's lesson: a fact's labels, and the edits that turn the person's words into its wording."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from skills.distil.builtin import outputs as out
from skills.distil.builtin.training.corpus import Chat, Mark, answered
from skills.distil.builtin.training.framing import framed
from skills.distil.builtin.training.network import padded
from skills.distil.builtin.windows import LINE, Role, Spell, Turn, View, Word, in_context, words_of

UNKNOWN = -100
_ARTICLE = re.compile(r"(?<= )an? ")
_PART = re.compile(r"\{[^}]*\}(?:['’]s)?|\w{1,40}(?:['’]\w{1,12})?|[^\w\s]")


@dataclass
class Edits:
    """By the place of a word's first piece. The view's last piece takes the phrase that ends the sentence."""

    kept: dict[int, str] = field(default_factory=dict)  # As the wording spells it.
    phrases: dict[int, str] = field(default_factory=dict)
    referent: dict[int, str] = field(default_factory=dict)
    first: int | None = None  # The word that opens the sentence, whose capital says nothing.


def _key(word: str) -> str:
    return re.sub("['’]", "", word.lower()) or "'"


def _phrase(parts: Sequence[str]) -> str:
    words = (re.sub(r"\{.*\}", "{}", part).lower().replace("’", "'") for part in parts)
    return " ".join("a" if word == "an" else word for word in words)


def align(view: View, wording: str) -> Edits | None:
    """None if the wording borrows earlier words that are out of view."""
    said = view.judged()
    wording = re.sub(r"([^\w\s])\1+", r"\1", wording)  # A run of one sign is one word, as in "C++".
    parts = _PART.findall(wording.rstrip(". "))
    edits, done = Edits(), 0
    matcher = SequenceMatcher(None, [_key(word.text) for word, _ in said], list(map(_key, parts)), autojunk=False)
    for here, there, size in matcher.get_matching_blocks():
        edits.phrases[said[here][1] if size else len(view.pieces) - 1] = _phrase(parts[done:there])
        edits.kept |= {said[here + step][1]: parts[there + step] for step in range(size)}
        edits.first = said[here][1] if size and not there else edits.first
        done = there + size
    if borrowed := re.search(r"\{(.*)\}", wording):
        wanted = _PART.findall(borrowed[1])
        earlier = [each for each in view.words if each[1] in (Role.EARLIER, Role.ASSISTANT)]
        runs = (earlier[at : at + len(wanted)] for at in reversed(range(len(earlier))))
        run = next((run for run in runs if [_key(word.text) for word, *_ in run] == list(map(_key, wanted))), None)
        if not run:
            return None
        edits.referent = {at: part for (_, _, at), part in zip(run, wanted, strict=True)}
        edits.first = run[0][2] if wording.startswith("{") else edits.first
    return edits


@dataclass
class Fact:
    pieces: list[int]
    types: list[int]
    judged: list[float]
    worth: float
    labels: list[int]  # Kind, topic, subject, and the places of the name and of the referent's two ends.
    flags: list[float]
    starts: list[float]  # Where a word begins.
    by_word: list[list[int]]  # For each piece: dropped, case, apostrophe, phrase before.
    joins: list[int]  # For a dropped word, the place of the next that is kept.

    @staticmethod
    def loss(outputs: Tensor, rows: Sequence["Fact"]) -> Tensor:
        def summed(scores: Tensor, wanted: Tensor) -> Tensor:
            return cross_entropy(scores.flatten(0, -2), wanted.flatten(), reduction="sum")

        def either(scores: Tensor, wanted: Tensor) -> Tensor:
            losses = binary_cross_entropy_with_logits(scores, wanted.clamp(min=0).float(), reduction="none")
            return (losses * (wanted >= 0)).sum()

        judged = padded([row.judged for row in rows], 0.0)[..., None]
        whole = (outputs * judged).sum(1) / judged.sum(1)
        labels = torch.tensor([row.labels for row in rows]).T
        pointing = outputs + (padded([row.starts for row in rows], 0.0)[..., None] - 1) * 1e4
        total = either(whole[:, out.FLAG], torch.tensor([row.flags for row in rows]))
        total += 2 * either(whole[:, out.WORTH.start], torch.tensor([row.worth for row in rows]))
        total += summed(pointing[..., out.NAME.start], labels[3])
        for columns, wanted in zip((out.KIND, out.TOPIC, out.SUBJECT), labels, strict=False):
            total += 0.7 * summed(whole[:, columns], wanted)
        if outputs.shape[2] > out.NAME.stop:
            drop, case, apostrophe, phrase = (padded([row.by_word[at] for row in rows], UNKNOWN) for at in range(4))
            joins = padded([row.joins for row in rows], 0)[..., None].expand(-1, -1, out.MOST_PHRASES)
            phrases = outputs[..., out.PHRASE_BEFORE].scatter_add(1, joins, outputs[..., out.PHRASE_INSTEAD])
            total += either(outputs[..., out.DROP.start], drop) + summed(phrases, phrase)
            total += 0.5 * summed(outputs[..., out.CASE], case) + summed(outputs[..., out.APOSTROPHE], apostrophe)
            total += sum(summed(pointing[..., out.REFERENT.start + end], labels[4 + end]) for end in range(2))
        return total / 100


def wording_of(chat: Chat, mark: Mark) -> str | None:
    if chat.language != "en" or mark.wording in (None, "?"):
        return None
    return chat.turns[mark.turn].text[mark.start : mark.end].rstrip("!") if mark.wording == "=" else mark.wording


def phrases(chats: Sequence[Chat], spell: Spell) -> list[str]:
    """What the wordings of at least three conversations put in. The first is the empty phrase."""
    seen = Counter[str]()
    for chat in chats:
        used = {""}
        for mark in chat.marks:
            wording = wording_of(chat, mark)
            if wording and (edits := align(in_context(chat.turns, mark.turn, mark.start, mark.end, spell), wording)):
                used.update(edits.phrases.values())
        seen.update(sorted(used))
    return [phrase for phrase, times in seen.most_common(out.MOST_PHRASES) if times > 2]


def labelled(view: View, mark: Mark, wording: str | None, known: Sequence[str]) -> Fact:
    size = len(view.pieces)
    kind, *rest = mark.labels
    full = len(rest) > 1 and rest[0] in out.TOPICS and rest[1].partition(":")[0] in out.SUBJECTS
    worth = {"drop": 0.0, "maybe": 0.5}.get(kind, 1.0)
    labels = [out.KINDS.index(kind) if worth == 1 else UNKNOWN, *[UNKNOWN] * 5]
    flags = [float(flag in rest[2:]) if full else UNKNOWN for flag in out.FLAGS]
    if full:
        subject, _, name = rest[1].partition(":")
        named = (
            at for word, _, at in reversed(view.words) if name and _key(word.text) in (_key(name), _key(name) + "s")
        )
        labels[1:4] = out.TOPICS.index(rest[0]), out.SUBJECTS.index(subject), next(named, 0)
    starts, judged, joins = [1.0] + [0.0] * (size - 1), [0.0] * size, [0] * size
    for word, role, at in view.words:
        starts[at] = 1.0
        judged[at : at + len(word.pieces)] = [float(role is Role.JUDGED)] * len(word.pieces)
    drop, case, apostrophe, phrase = by_word = [[UNKNOWN] * size for _ in range(4)]
    if wording and (edits := align(view, wording)):
        for at in (*edits.kept, size - 1):
            wanted = edits.phrases.get(at, "")
            phrase[at] = known.index(wanted) if wanted in known else UNKNOWN
        # A drop whose replacement cannot be said would teach the writer to leave a hole.
        sayable = all(each in known for each in edits.phrases.values())
        for _, at in view.judged():
            drop[at] = int(at not in edits.kept) if sayable or at in edits.kept else UNKNOWN
            joins[at] = 0 if at in edits.kept else min((kept for kept in edits.kept if kept > at), default=size - 1)
        for word, _, at in view.words:
            if spelt := edits.kept.get(at) or edits.referent.get(at):
                if at != edits.first:
                    case[at] = _case(word, spelt)
                added = "'" in spelt and not re.search("['’]", word.text) and len(spelt) - spelt.index("'") - 1
                apostrophe[at] = added if added < out.APOSTROPHES else 0
        if edits.referent:
            labels[4:] = min(edits.referent), max(edits.referent)
    return Fact(
        view.pieces, view.types, judged, worth, labels, flags, starts, [list(map(int, each)) for each in by_word], joins
    )


def _case(word: Word, spelt: str) -> int:
    said, wanted = (re.sub("['’]", "", each) for each in (word.text, spelt))
    return next((index for index, change in enumerate(out.CASES) if change(said) == wanted), 0)


def _sloppy(chat: Chat, mark: Mark) -> tuple[list[Turn], Mark]:
    """The same words as typed on a phone: no capitals and no apostrophes."""
    text = chat.turns[mark.turn].text
    start, end = (len(_typed(text[:at])) for at in (mark.start, mark.end))
    return [Turn(_typed(each.text), each.reply) for each in chat.turns], replace(mark, start=start, end=end)


def _typed(text: str) -> str:
    return re.sub("['’]", "", text.lower())


def _without_article(turns: Sequence[Turn], mark: Mark, chance: random.Random) -> tuple[list[Turn], Mark]:
    """As typed by someone whose own language has none: "I am student"."""
    text, reply = turns[mark.turn]
    cuts = [found.span() for found in _ARTICLE.finditer(text, mark.start + 1, mark.end)]
    start, end = chance.choice(cuts) if cuts else (0, 0)
    shorter = [*turns[: mark.turn], Turn(text[:start] + text[end:], reply)]
    return shorter, replace(mark, end=mark.end - (end - start))


def _overshot(turns: Sequence[Turn], mark: Mark, spell: Spell, chance: random.Random) -> Mark:
    """With some words too many at an end, as the finder may hand it over."""
    text = turns[mark.turn].text
    if chance.random() < 0.4:
        extra = words_of(text, 0, spell, 0, mark.start)[-chance.choice((1, 1, 2)) :]
    else:
        extra = words_of(text, 0, spell, mark.end)[: chance.choice((1, 1, 2, 3, 4, 5))]
    if not extra or any(word.text in ".?!" + LINE for word in extra):
        return mark
    return replace(mark, start=min(mark.start, extra[0].start), end=max(mark.end, extra[-1].end))


def facts(chats: list[Chat], spell: Spell, known: Sequence[str], chance: random.Random) -> Iterator[Fact]:
    """One pass. Those that point at earlier words count twice."""
    for chat in answered([*chats, *framed(chats, chance)], chance):
        for given in chat.marks + chat.lures:
            wording = wording_of(chat, given)
            for _ in range(2 if "{" in (wording or "") else 1):
                turns, mark = _sloppy(chat, given) if wording and chance.random() < 0.2 else (chat.turns, given)
                if wording and chance.random() < 0.08:
                    turns, mark = _without_article(turns, mark, chance)
                if chance.random() < 0.18:
                    mark = _overshot(turns, mark, spell, chance)
                view = in_context(turns, mark.turn, mark.start, mark.end, spell)
                if wording and chance.random() < 0.15:
                    # As `remember` gives it: the finished sentence and nothing else.
                    alone = re.sub("[{}]", "", wording)
                    fact = labelled(in_context([Turn(alone)], 0, 0, len(alone), spell), mark, alone, known)
                    yield replace(fact, worth=UNKNOWN)
                elif view.judged():
                    yield labelled(view, mark, wording, known)
