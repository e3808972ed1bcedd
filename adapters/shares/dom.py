"""Turns read from a page's markup: the last resort, since markup may hold only what was on the screen."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from adapters.shares.provider import IMAGE, Layout, assemble, paragraphs
from skills.core.ports.share_pages import NAMES, Role, Share, Turn
from skills.share import failures
from skills.share.turns import attached
from skills.text.markup import fenced
from skills.text.strings import squeeze

FROM_MARKUP = "I found no data behind this page, so I read what it showed. Turns or formatting may be missing."
_CHROME = "script, style, svg, template, noscript, .sr-only, .cdk-visually-hidden, model-thoughts, .thinking-container"
_CODE_BOX = 'code-block, [data-testid="code-block"]'
_KEPT = re.compile("\ue000(\\d+)\ue001")
_BRAND = re.compile(
    rf"^\W*(?:{'|'.join(NAMES.values())})(?: [-–|] |$)| [-–|] (?:Shared )?(?:{'|'.join(NAMES.values())})\b.*$"
)


def parse(markup: str) -> BeautifulSoup:
    # Not Python's own parser, whose time grows with the square of the number of unclosed tags.
    return BeautifulSoup(markup, "lxml")


def read(provider: str, layout: Layout, page: Tag, title: str) -> Share | None:
    try:
        turns = [Turn(role, _text(element, role, layout)) for role, element in _elements(page, layout)]
    except RecursionError:
        raise failures.changed_layout(NAMES[provider]) from None
    share = assemble(provider, _BRAND.sub("", squeeze(title)[:1000]), turns)
    if share is None:
        return None
    warnings = [FROM_MARKUP]
    if hollow := sum(not turn.text.strip() for turn in turns):
        warnings.append(f"The page left {hollow:,} of its {len(turns):,} turns blank.")
    return replace(share, warnings=tuple(warnings))


def _elements(page: Tag, layout: Layout) -> Iterator[tuple[Role, Tag]]:
    for element in _outermost(page, layout.turns):
        yield ("User" if element.css.match(layout.user) else "Assistant"), element


def _outermost(root: Tag, selector: str) -> list[Tag]:
    found = root.select(selector)
    matched = set(map(id, found))
    return [element for element in found if matched.isdisjoint(map(id, element.parents))]


def _text(turn: Tag, role: Role, layout: Layout) -> str:
    for element in _outermost(turn, _CHROME):
        element.extract()
    # Code, TeX and typed text are set aside, so that the converter cannot reflow or escape them.
    kept: list[str] = []

    def keep(element: Tag, text: str, block: bool = False) -> None:
        stand_in = Tag(name="p" if block else "span")
        stand_in.string = f"\ue000{len(kept)}\ue001"
        kept.append(text)
        element.replace_with(stand_in)

    for element in _outermost(turn, f"pre, {_CODE_BOX}"):
        keep(element, _code(element), block=True)
    for element in _outermost(turn, ".katex-display, .katex, [data-math], math"):
        source = element.select_one('annotation[encoding="application/x-tex"]') or element
        tex = str(element.get("data-math") or source.get_text()).strip()
        block = element.css.match(".katex-display, .math-block, math[display=block]")
        keep(element, f"$$\n{tex}\n$$" if block else f"${tex}$", block)
    for element in turn.select('span[class~="!font-mono"]'):
        element.name = "code"
    for element in _outermost(turn, ".artifact-block-cell"):
        keep(element, attached(next(element.stripped_strings, "")), block=True)
    previous = None
    for element in turn.select("img"):
        # One inside a link is the icon of a cited site, and one drawn twice has a blur behind it.
        is_picture = not element.find_parent("a") and element.get("src", "") != previous
        previous = element.get("src")
        keep(element, IMAGE if is_picture else "")
    for element in _outermost(turn, "button"):
        if not _KEPT.search(element.get_text()):
            element.extract()
    if role == "User":
        for element in _outermost(turn, ".whitespace-pre-wrap"):
            keep(element, _restored(_plain(element), kept), block=True)
    converter = MarkdownConverter(
        heading_style="ATX", bullets="-", escape_asterisks=role != "User", escape_underscores=False
    )
    bodies = (_outermost(turn, layout.body) if layout.body else []) or [turn]
    return _restored(paragraphs(converter.convert_soup(body).strip() for body in bodies), kept)


def _restored(text: str, kept: list[str]) -> str:
    def restore(found: re.Match[str]) -> str:
        line = text[text.rfind("\n", max(0, found.start() - 200), found.start()) + 1 : found.start()][:200]
        # Inside a list or a quote, every line of a block needs the same margin.
        margin = re.sub(r"[^>]", " ", line) if re.fullmatch(r"[ >\d.-]*", line) else ""
        number = int(found[1][:9])
        return kept[number].replace("\n", f"\n{margin}") if number < len(kept) else ""

    return _KEPT.sub(restore, text)


def _plain(element: Tag) -> str:
    for line_break in element.select("br"):
        line_break.replace_with("\n")
    return element.get_text()


def _code(box: Tag) -> str:
    code = box.select_one(".cm-content") or box.select_one("code") or box.select_one("pre") or box
    lines = code.select(".cm-line, .line")
    text = "\n".join(line.get_text().rstrip("\n") for line in lines) if lines else _plain(code)
    language = re.search(r"\blanguage-(\S+)", " ".join(code.get_attribute_list("class")))
    if language or code is box:
        return fenced(text, language[1] if language else "")
    # Otherwise the language is named only in the header above the code.
    for element in [code, *box.select("button")]:
        element.extract()
    header = next(box.stripped_strings, "")
    return fenced(text, header.lower() if " " not in header else "")
