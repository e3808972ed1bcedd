"""What an import tells at its end: counts for anyone, and on request a file with a line for each conversation."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from skills.core.errors import Refusal
from skills.core.jobs import Job
from skills.core.ports.exports import Outcome
from skills.core.replies import Reply, cmd, spell
from skills.distil import report as distilled
from skills.ingest.batches import OUTSIDE_DATES, OVER_LIMIT, UNPLACED, UNREAD, Line
from skills.ingest.payload import ImportOptions
from skills.text.strings import count

HEADING = "Hearthkeep import report"
_TEXT = {"person": "yours", "pasted": "pasted", "assistant": "replies", "noise": "machine noise, left out"}
_OUTCOMES = {each.value: each.replace("_", " ") for each in Outcome}
_PASSED_OVER = {OUTSIDE_DATES: "outside the dates", OVER_LIMIT: "over the limit"}
_COLUMNS = ("source", "conversation", "date", "title", "outcome", "reason")


def _parts(tally: Counter[str], words: Mapping[str, str]) -> str:
    return ", ".join(f"{tally[key]:,} {label}" for key, label in words.items() if tally[key])


def _shares(tally: Counter[str]) -> str:
    if not (characters := sum(tally[key] for key in _TEXT)):
        return ""
    percent = {key: round(100 * tally[key] / characters) for key in _TEXT if tally[key]}
    percent[max(percent, key=tally.__getitem__)] += 100 - sum(percent.values())
    return f"{characters:,} characters: " + ", ".join(f"{n or 'under 1'}% {_TEXT[key]}" for key, n in percent.items())


def why_nothing(tally: Counter[str]) -> str:
    parts = _parts(tally, _OUTCOMES | _PASSED_OVER)
    advice = "Widen the dates." if tally[OUTSIDE_DATES] else "Check that this is the export that you meant."
    return f"Nothing was imported: {parts or 'your never rules cover all of it'}. {advice}"


def reply(job: Job) -> Reply:
    state, options = job.state, ImportOptions.of(job.task)
    tally = Counter[str](state.get("intake", {}))
    outcomes = {outcome.value: tally[outcome] for outcome in Outcome}
    found, dry = sum(outcomes.values()), options.dry_run
    parts = _parts(tally, _OUTCOMES | ({Outcome.IMPORTED: "new"} if dry else {}))
    others = {"instructions": "set of instructions", "summary": "saved memory"}
    plurals = {"instructions": "sets of instructions"}
    facts = {
        "Conversations": f"{found:,} found: {parts}" if found else "",
        "Not looked at": _parts(tally, _PASSED_OVER),
        "Not read": count(tally[UNREAD], "file") if tally[UNREAD] else "",
        "Left out": f"{count(tally[UNPLACED], 'message')} of a kind that I do not know" if tally[UNPLACED] else "",
        "Also read": ", ".join(
            f"{count(tally[form], noun, plurals.get(form, ''))} ({tally[f'new_{form}']:,} new)"
            for form, noun in others.items()
            if tally[form]
        ),
        "Text": _shares(tally),
        "Secrets blanked": f"{tally['secrets']:,}" if tally["secrets"] else "",
        "Sentences kept out": _parts(tally, {"never": "by your never rules", "forgotten": "forgotten before"}),
        "Restored": state.get("restored", ""),
        "Next": f"{cmd('distil')} finds the memories in it." if options.no_distil and not dry else "",
        "Memories": distilled.summary(state) if state.get("restored") or not (dry or options.no_distil) else "",
    }
    data = {
        "conversations": {"found": found} | outcomes,
        "memories": distilled.counts(state),
        "passed_over": {key: tally[key] for key in _PASSED_OVER},
        UNREAD: tally[UNREAD],
        UNPLACED: tally[UNPLACED],
        "also_read": {"instructions": tally["instructions"], "saved_memories": tally["summary"]},
        "characters": {key: tally[key] for key in _TEXT},
        "kept_out": {key: tally[key] for key in ("secrets", "never", "forgotten")},
        "dry_run": dry,
    }
    if dry:
        title = "Dry run: nothing was stored"
    else:
        title = "Import done, with failures" if tally[Outcome.FAILED] else "Import done"
    return distilled.reply(job, title, ((label, value) for label, value in facts.items() if value), data)


def check_target(path: Path) -> None:
    """Refuse a report's path now, rather than after the work. Only an earlier report is ever written over."""
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent} for the report. Make it, or name another.")
    if path.is_char_device() or not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(100)
        if not start or HEADING.encode() in start:
            return
    raise Refusal(f"{path} exists and is not a report of mine, so I will not write over it. Name another file.")


def note(journal: Path, length: int, lines: Iterable[Line]) -> int:
    """Add to the lines so far, which end at `length`: any after that are from a step that was never committed."""
    with journal.open("ab") as file:
        file.truncate(length)
        for line in lines:
            title = line.conversation.title if line.conversation else ""
            row = (
                line.source,
                line.key,
                line.date,
                title,
                line.outcome,
                spell(line.reason, str, "hearthkeep {}".format),
            )
            length += file.write(json.dumps(dict(zip(_COLUMNS, row, strict=True))).encode() + b"\n")
    return length


def write(path: Path, summary: Reply, journal: Path) -> None:
    rows = [json.loads(line) for line in journal.read_bytes().splitlines()] if journal.exists() else []
    if path.suffix.lower() == ".json":
        text = json.dumps({"report": HEADING, **summary.data, "each": rows}, indent=1, ensure_ascii=False)
    else:
        table = [_COLUMNS, ("---",) * len(_COLUMNS), *([_cell(row[name]) for name in _COLUMNS] for row in rows)]
        facts = (f"- {label}: {value}" for label, value in summary.facts)
        text = "\n".join(
            [f"# {HEADING}", "", f"{summary.title}.", "", *facts, "", *(f"| {' | '.join(row)} |" for row in table)]
        )
    try:
        path.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise Refusal(
            f"The import is stored, but I cannot write {path}: {error.strerror}. Mend that and retry."
        ) from error


def _cell(value: str | None) -> str:
    return "".join(f"\\{each}" if each in "\\|`*[]<>&" else each for each in value or "")
