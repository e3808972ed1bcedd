"""The HTML file of a share: one page that runs nothing and asks for nothing."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import count
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from adapters.shares import maths
from skills.core.ports.share_pages import Share, Turn
from skills.share.markdown import DEEPEST, contained

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
# A lone dollar opens maths only if it hugs its content, which keeps "$5 or $10" as prose.
_MATH = re.compile(
    r"\\\(.{1,1000}?\\\)|\\\[.{1,1000}?\\\]|\$\$[^$]{1,1000}\$\$|\$(?!\s)[^$\n]{1,300}(?<!\s)\$(?!\w)", re.S
)
_BREAK = re.compile(r"<br ?/?>")
_MOST_FORMULAS = 20_000  # In one page. Any more stay as TeX, which takes no time.
_TAGS = {
    "a", "blockquote", "br", "code", "em", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p", "pre", "s", "strong",
    "table", "tbody", "td", "th", "thead", "tr", "ul",
}  # fmt: skip
_ATTRIBUTES = {"a": {"href"}, "code": {"class"}, "ol": {"start"}, "td": {"style"}, "th": {"style"}}
_ATTRIBUTES |= dict.fromkeys(maths.TAGS, maths.ATTRIBUTES)


def render(share: Share, retrieved: str) -> str:
    heading, url = escape(share.heading), escape(share.link.url if share.link else "")
    warnings = "".join(f'<p class="warning">{escape(warning)}</p>\n' for warning in share.warnings)
    formulas = count()
    return f"""<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Hearthkeep">
<title>{heading}</title>
<style>
{files(__package__).joinpath("page.css").read_text("utf-8")}</style>
</head>
<body>
<header>
<h1>{heading}</h1>
<p>Source: <a href="{url}" rel="noopener noreferrer">{url}</a><br>
Retrieved: {escape(retrieved)}</p>
{warnings}</header>
<main>
{"".join(_section(turn, formulas) for turn in share.turns)}</main>
</body>
</html>
"""


def _section(turn: Turn, formulas: Iterator[int]) -> str:
    parser = _PROMPTS if turn.role == "User" else _ANSWERS
    tokens = parser.parse(contained(turn.text))
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, max(3, int(token.tag[1]) + 1))}"  # Below the page's title and the role.
    body = nh3.clean(
        parser.renderer.render(tokens, parser.options, {"formulas": formulas}),
        tags=_TAGS | maths.TAGS,
        attributes=_ATTRIBUTES,
        filter_style_properties={"text-align"},
        url_schemes={"http", "https", "mailto"},
        url_relative="deny",
    )
    if turn.role == "User":
        body = body.replace("<p>", '<p class="whitespace-pre-wrap">')
    return f'<section data-role="{turn.role}">\n<h2>{turn.role}</h2>\n<div dir="auto">\n{body}</div>\n</section>\n'


def _inline_math(state: StateInline, silent: bool) -> bool:
    """TeX is set aside first. Markdown would take its backslashes and underscores for markup."""
    found = _MATH.match(state.src, state.pos, state.posMax) or _BREAK.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        state.push("hardbreak" if found.re is _BREAK else "math", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _block_math(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()

    closing = {"$$": "$$", "\\[": "\\]"}.get(line(start))
    if closing is None:
        return False
    last = next((number for number in range(start + 1, min(end, start + 100)) if line(number) == closing), None)
    if last is None:
        return False
    if not silent:
        state.push("math_block", "", 0).content = state.getLines(start + 1, last, state.sCount[start], False)
        state.line = last + 1
    return True


def _draw_math(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    written, alone = tokens[index].content, tokens[index].type == "math_block"
    edge = 2 if written.startswith(("\\", "$$")) else 1
    tex, block = (written, True) if alone else (written[edge:-edge], written.startswith(("\\[", "$$")))
    if next(env["formulas"]) < _MOST_FORMULAS and (drawn := maths.typeset(tex.strip(), block)):
        return f"<p>{drawn}</p>\n" if alone else drawn
    code = f'<code class="math">{escape(written)}</code>'
    return f"<pre>{code}</pre>\n" if alone else code


def _draw_image(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """A link, because a picture would be a request to someone's server each time the file is opened."""
    image = tokens[index]
    label = f"[Image: {image.content}]" if image.content else "[Image]"
    return f'<a href="{escape(str(image.attrGet("src")))}">{escape(label)}</a>'


# Chat apps show a prompt as it was typed, but for its code.
_PROMPTS = MarkdownIt("zero").enable(["fence", "backticks"])
_ANSWERS = MarkdownIt("js-default", {"breaks": True, "maxNesting": DEEPEST})
_ANSWERS.inline.ruler.before("escape", "math", _inline_math)
_ANSWERS.block.ruler.before("fence", "math", _block_math, {"alt": ["paragraph"]})
_ANSWERS.add_render_rule("math", _draw_math)
_ANSWERS.add_render_rule("math_block", _draw_math)
_ANSWERS.add_render_rule("image", _draw_image)
