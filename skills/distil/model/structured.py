"""JSON to and from a chat model, whatever its job."""

import json
import re
from typing import Any

STRING, INTEGER = {"type": "string"}, {"type": "integer"}

# Local servers read <|im_end|>, <start_of_turn> and [INST] in a message as the end of it.
_CONTROL = re.compile(r"<(?=[|｜/\w<])|\[(?=/?[A-Z_]{3,}\])")
# Some chat templates open the thoughts themselves, so that the answer only closes them.
_THOUGHTS = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)|\A(?!\s*[{\[`]).*?</think>", re.DOTALL)
_OPENING = re.compile(r'\{(?=\s*")|\A\s*(?:```\w*\s*)?\[')


class Unreadable(Exception):
    """The answer is not the JSON that was asked for."""


def object_of(fields: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object with exactly these fields, in this order."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def list_of(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def escaped(value: object) -> str:
    """JSON that no chat template mistakes for its own markup."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def after_thoughts(answer: str) -> str:
    return _THOUGHTS.sub("", answer, count=1)


def answer_with(name: str, answer: str) -> dict[str, Any]:
    """The object that has this field. Thoughts, fences and talk around it are passed over.

    A list that stands alone is taken for the field's value.
    """
    answer = after_thoughts(answer)
    if not (opening := re.search(rf'\{{(?=\s*"{name}")', answer) or _OPENING.search(answer)):
        raise Unreadable
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(answer, opening.end() - 1)
    except (ValueError, RecursionError):
        raise Unreadable from None
    found: dict[str, Any] = value if isinstance(value, dict) else {name: value}
    if name not in found:
        raise Unreadable
    return found


def entries(name: str, answer: str) -> list[Any]:
    """The list in an answer of the form {name: [...]}."""
    if not isinstance(found := answer_with(name, answer)[name], list):
        raise Unreadable
    return found
