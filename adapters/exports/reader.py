"""Takes each file of an export to the reader of its format, and keeps one failure from losing the rest."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from adapters.exports import chatgpt, formats, limits, members, team
from adapters.exports.archives import Contents, explain
from adapters.exports.fields import Json, identifier
from adapters.exports.files import READ_ERRORS, File
from adapters.exports.jsonstream import LOOKS_LIKE_JSON, Damage, Records, unfenced
from adapters.exports.notes import is_note
from adapters.exports.reading import Reading
from adapters.exports.transcript import label
from adapters.exports.why_empty import LIST_OF_CHATS, WHAT_TO_SEND, why
from skills.core.errors import Blocked, Refusal
from skills.core.ports.exports import Entry, Found, Outcome, Progress, Remark, Skipped, Unread, WhichAccount
from skills.core.ports.saved import Saved

log = logging.getLogger(__name__)


def read_all(
    paths: Sequence[tuple[Path, str]], account: str | None = None, scratch: Path | None = None
) -> Iterator[Entry]:
    """Everything in some files, folders or archives. It blocks, and holds one conversation at a time.

    Each path comes with what the person called it. Nested archives are unpacked in `scratch`. Raises Refusal if
    nothing at all can be read, and WhichAccount, before anything is yielded, for a Team export.
    """
    with Contents(scratch) as contents:
        for path, name in paths:
            contents.gather(path, name)
        reading = Reading(contents.files, contents.vaults, team.choose(contents.files, account), account, scratch)
        # Until something has been read, failures and remarks may turn out to be the reason for a refusal.
        held: list[Entry] = [_failed(name, reason) for _, name, reason in contents.unreadable]
        export = _Export(reading, {root for root, _, _ in contents.unreadable}, contents.unopened)
        anything = False
        for entry in export.entries([name for _, name in paths]):
            if not anything and (
                isinstance(entry, Found | Saved) or (isinstance(entry, Skipped) and entry.source != "file")
            ):
                anything = True
                yield from held
            if anything or isinstance(entry, Progress):
                yield entry
            else:
                held.append(entry)
        if not anything:
            causes = [f"I could not read {each.key}. {each.reason}" for each in held if isinstance(each, Skipped)]
            causes += [each.text for each in held if isinstance(each, Remark)]
            cause = " ".join(list(dict.fromkeys(causes))[:3]) or export.why_nothing(0, paths[0][1])
            raise Refusal(" ".join([cause, *(str(each) for each in held if isinstance(each, Unread))]))


def _failed(name: PurePosixPath, reason: str) -> Skipped:
    return Skipped(Outcome.FAILED, "file", label(name.name), reason)


def _known(item: Json) -> bool:
    return any(each.matches(item) for each in formats.RECORDS)


def _log_opened_by(item: object) -> formats.LogFormat | None:
    return next((each for each in formats.LOGS if isinstance(item, dict) and each.matches(item)), None)


class _Export:
    def __init__(self, reading: Reading, heard: set[int], unopened: list[PurePosixPath]) -> None:
        self.reading = reading
        self.unread = list(unopened)
        self.heard = heard  # The roots that have given anything, if only a failure.
        self.recognised: set[int] = set()  # The roots that hold an export or a log.
        self.total = sum(file.size for file in reading.files) or 1
        self.done = 0
        self.shown = 0.0

    def entries(self, names: list[str]) -> Iterator[Entry]:
        loose: list[File] = []
        # A database may ask whose chats to take, and that must come before anything else.
        for file in sorted(self.reading.files, key=lambda file: file.name.suffix.lower() not in (".db", ".sqlite")):
            yield from self._guarded(file, self._file(file, loose))
            self.done -= file.size if loose and loose[-1] is file else 0
        for file in loose:
            if (
                file.alone
                or file.root not in self.recognised
                or self.reading.in_vault(file)
                or formats.stands_out(file)
            ):
                yield from self._guarded(file, self._loose(file))
            else:
                self._pass_over(file)
        for root, name in enumerate(names if len(names) > 1 else []):
            if root in self.heard or root in self.recognised:
                continue
            if any(file.alone for file in self.reading.files if file.root == root):
                yield _failed(PurePosixPath(name), self.why_nothing(root, name))
            else:  # Such as the zip of account details that comes with Claude's others.
                yield Remark(f"{label(name)} holds no conversations, memories or notes.")
        for gatherer in self.reading.gatherers.values():
            yield from gatherer.finish()
        if unread := sorted(filter(members.may_hold_chats, self.unread), key=lambda name: name.suffix == ".md"):
            yield Unread([label("/".join(name.parts[1:][-2:]) or name.name) for name in unread])
        yield Progress(1.0)

    def _pass_over(self, file: File) -> None:
        if file.size > len("[]\r\n") and not file.alone:
            self.unread.append(file.name)

    def _guarded(self, file: File, entries: Iterable[Entry]) -> Iterator[Entry]:
        try:
            for entry in entries:
                self.heard.add(file.root)
                yield entry
                done = min(1.0, (self.done + file.position) / self.total)
                if done >= self.shown + 0.002:
                    self.shown = done
                    yield Progress(done)
        except (Blocked, WhichAccount):
            raise
        except (Refusal, *READ_ERRORS) as error:
            self.heard.add(file.root)
            yield _failed(file.name, explain(error))
        except Exception as error:
            log.warning("A reader failed on a file with %s", type(error).__name__)
            yield _failed(file.name, "It is laid out in a way that I do not know.")
        self.done += file.size

    def _file(self, file: File, loose: list[File]) -> Iterator[Entry]:
        whole = file.head()
        # A note among others may well begin with a sample of JSON.
        head = whole if is_note(file, whole) and not file.alone else unfenced(whole)
        for each in formats.FILES:
            if each.matches(file, head):
                self.recognised |= {file.root} if each.is_export else set()
                yield from each.read(file, self.reading)
                return
        linking = is_note(file, head) and head.lstrip().startswith("[[")
        if head.lstrip().startswith("<") and chatgpt.PAGE_DATA.search(head):
            lists = (each.name for each in self.reading.files if LIST_OF_CHATS.fullmatch(each.name.name))
            if file.alone or all(name.parent != file.name.parent for name in lists):  # Beside those it is a copy.
                yield from self._records(file, head, loose, surely_json=True, after=chatgpt.PAGE_DATA)
        elif LOOKS_LIKE_JSON.match(head) and not linking:
            yield from self._records(file, head, loose, surely_json=file.alone and head == whole)
        elif LIST_OF_CHATS.fullmatch(file.name.name) and not file.alone:
            yield _failed(file.name, "It is empty or is not JSON. Download the export again.")
        else:
            loose.append(file)

    def _loose(self, file: File) -> Iterator[Entry]:
        head = file.head()
        for each in formats.LOOSE:
            if each.matches(file, head):
                taken = False
                for entry in each.read(file, self.reading):
                    taken = True
                    yield entry
                if taken:
                    return
        self._pass_over(file)

    def _records(
        self, file: File, head: str, loose: list[File], *, surely_json: bool, after: re.Pattern[str] | None = None
    ) -> Iterator[Entry]:
        strays: list[Skipped] = []
        recognised = damaged = False
        failed, self.reading.file = 0, file
        with file.stream() as text:
            for number, item in enumerate(Records(text, _known, after), 1):
                found = next((each for each in formats.RECORDS if isinstance(item, dict) and each.matches(item)), None)
                if found and isinstance(item, dict):
                    recognised = True
                    self.recognised |= {file.root} if found.is_export else set()
                    yield from self._record(found, item, number)
                elif number == 1 and (whole := _log_opened_by(item)):
                    self.recognised.add(file.root)
                    yield from whole.read(file, self.reading)
                    return
                elif isinstance(item, Damage):
                    damaged = True
                    strays.append(_failed(file.name, item.reason))
                else:
                    strays.append(_failed(file.name, f"Record {number:,} is not laid out as a conversation."))
                if recognised:
                    yield from strays
                    failed += len(strays)
                    strays.clear()
                    if failed > limits.FAULTS:
                        raise Refusal("Too much of it is damaged to read the rest. Download the export again.")
                elif len(strays) > limits.FAULTS:
                    break  # It is something else, however long it is.
        if recognised:
            return
        if damaged and (
            surely_json or LIST_OF_CHATS.fullmatch(file.name.name) or re.search('"(mapping|chat_messages)"', head)
        ):
            yield next(stray for stray in strays if not stray.reason.startswith("Record"))
        elif strays and LIST_OF_CHATS.fullmatch(file.name.name) and not file.alone:
            yield _failed(file.name, f"Its JSON is not laid out as any export that I know. {WHAT_TO_SEND}")
        else:
            loose.append(file)

    def _record(self, found: formats.RecordFormat, item: Json, number: int) -> list[Entry]:
        try:
            return list(found.read(item, self.reading))
        except Refusal:
            raise
        except Exception as error:
            log.warning("A reader failed on record %d with %s", number, type(error).__name__)
            key = label(identifier(item.get("id"), item.get("uuid"), number))
            return [Skipped(Outcome.FAILED, "unknown", key, "It is laid out in a way that I do not know.")]

    def why_nothing(self, root: int, name: str) -> str:
        if root in self.recognised:
            return f"That export holds no conversations, instructions or memories. {WHAT_TO_SEND}"
        return why(name, [file for file in self.reading.files if file.root == root])
